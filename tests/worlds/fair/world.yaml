# A busy fair that uses every key of senses, beliefs and memories.
world:
  player: {kind: visitor, pos: [1, 1]}
map:
  rows:
    - "........................"
    - "..#####.......#####....."
    - "..#c..D.......D..c#....."
    - "..#...#...c...#...#..g.."
    - "..#####.......#####....."
    - "........................"
    - ".....#.........#........"
    - ".....#....c....#....c..."
    - ".....#.........#........"
    - "........................"
  legend: {D: door, c: chest, g: gus}
kinds:
  door: {fields: {open: bool}, solid: not open, opaque: not open}
  chest: {fields: {open: bool, coins: {type: int, start: 2}}, conceals: not open}
  ware: {}
  person:
    conceals: true
    remembers: 3
    sight: 5
    aware: doing != nap
    learns: [person.pos, ware.at, chest.open, chest.coins, person.friends]
    knows: [guard.pos]
    forgets: 20s
    fields:
      loot: ware
      friends: set of person
      heard: position
      mood: {unease: {type: int, max: 9, drifts: {to: 0, every: 2s}}}
  visitor: {is: person, field_of_view: 180}
  local: {is: person}
  rogue: {is: local}
  guard: {is: local, sight: 7, field_of_view: 120, remembers: 5}
  theft: {is: deed, of: steal, lasts: 40s, title: $actor stole $ware, fields: {avenged: bool}}
  clatter: {is: deed, lasts: 10s}
entities:
  gus: {kind: guard}
scatter:
  - {kind: local, count: 6}
  - {kind: rogue, count: 3}
  - {kind: ware, count: 6}
actions:
  stroll: {by: local, goto: "[random(24), random(10)]", takes: random(20) ticks}
  nap: {by: person, takes: 2s, verbs: [nap]}
  open_door: {by: person, with: {d: door}, goto: d, needs: not d.open, effects: d.open = true, verbs: [open $d]}
  unlid: {by: person, with: {c: chest}, goto: c, needs: not c.open, effects: c.open = true, verbs: [unlid $c]}
  take_coin: {by: local, with: {c: chest}, goto: c, needs: [c.open, c.coins > 0], effects: c.coins -= 1}
  steal:
    by: person
    with: {ware: ware}
    goto: ware
    needs: [loot = none, ware.at not in person]
    effects: [ware.at = self, loot = ware]
    noise: 9
    verbs: [steal $ware]
  stash:
    by: person
    with: {c: chest}
    goto: c
    needs: [loot != none, c.open]
    effects: [loot.at = c, loot = none, c.open = false]
    verbs: [stash in $c]
  gossip:
    by: person
    with: {t: theft, p: person}
    goto: p
    needs: [t in memories.deeds, p != self]
    effects: [p.memories.deeds += t, inform p of t.actor.pos, inform p of t.ware.at, inform self of gus.friends from p, friends += p]
    verbs: [tell $p of $t]
  slander:
    by: rogue
    with: {p: nearest local}
    goto: p
    effects:
      - spawn theft as t with actor = p and ware = loot and time = world.tick - 5s
      - memories.deeds += t
      - inform p that gus.pos = [0, 9]
  arrest:
    by: guard
    with: {t: theft}
    goto: t.actor
    effects: [t.avenged = true, t.actor.loot.pos = tile, t.actor.loot = none, forget t.actor.pos]
goals:
  wander: {for: local, do: stroll}
  rest: {for: local, do: nap, priority: 1, cooldown: 17s}
  beg: {for: local, with: {c: best chest if c.coins > 0 by age(c)}, do: take_coin, priority: 1, cooldown: 13s}
  pilfer: {for: rogue, with: {ware: nearest ware if ware.at not in person}, do: steal, priority: 3, cooldown: 6s}
  hide_loot: {for: rogue, want: loot = none, priority: 2}
  lie: {for: rogue, when: loot != none, do: slander, priority: 4, cooldown: 15s}
  chat:
    for: local
    with: {t: theft, p: nearest person if t not in p.memories.deeds and age(p.pos) < 5s}
    when: [t in memories.deeds, t.actor != self]
    want: t in p.memories.deeds
    priority: 2
    cooldown: 5s
  justice:
    for: guard
    with: {t: theft}
    when: [t in memories.deeds, t.actor != self]
    want: t.avenged
    priority: 5
rules:
  swing: {for: door, every: 7s, effects: open = false}
  refill: {for: chest, every: 11s, effects: coins += 1}
  worry: {for: person, with: {t: theft}, when: t in memories.deeds, effects: mood.unease += 2}
  listen:
    for: person
    on_hearing: steal
    effects: [heard = where, spawn clatter as c with where = heard, memories.deeds += c]
dialogue:
  rumour:
    for: local
    on: talk
    with: {t: theft}
    when: t in memories.deeds
    lines:
      - text: $t, says $(source(t)). I know of $(count(w for w in ware if w.at in chest)) in chests.
        effects: other.memories.deeds += t
