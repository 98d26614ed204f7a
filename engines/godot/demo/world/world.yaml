# Godot has the walls, the ways and the eyes. This file has what the guards make of them.
world:
  title: The moonstone
  space: host
  bounds: {from: [-30, -3, -24], to: [30, 9, 24]}
  player: {kind: thief}
  dialogue: {pace: player, timeout: never}

kinds:
  thief:
    fields: {caught: bool, coins: {type: int, start: 3}}
  gem: {}
  fence: {}
  post:
    fields: {beat: guard, checked: int}
  nook:
    fields: {searched: int}
  guard:
    sight: host
    learns: [thief.pos]
    fields: {heard: position}

entities:
  gus: {kind: guard, title: Gus}
  hild: {kind: guard, title: Hild}
  mara: {kind: fence, title: Mara}
  moonstone: {kind: gem, title: the moonstone, pos: [9, 1.5, -6.8]}
  west_post: {kind: post, beat: gus, count: 3}
  east_post: {kind: post, beat: hild, count: 3}
  nook: {kind: nook, count: 6}

actions:
  steal:
    by: thief
    needs:
      - {check: moonstone.at = none, else: You have it already.}
    effects: moonstone.at = self
    noise: 16
    playable: true
    tell_self: You lift the moonstone, and a bell rings!
  patrol: {by: guard, with: {p: post}, goto: p, reach: 0.5, takes: host, effects: p.checked = world.tick}
  investigate: {by: guard, goto: heard, takes: host, effects: heard = none}
  search: {by: guard, with: {n: nook}, goto: n, reach: 0.5, takes: host, effects: n.searched = world.tick}
  chase: {by: guard, with: {t: thief}, goto: t, reach: 1.2, effects: t.caught = true}

goals:
  keep_watch:
    for: guard
    with: {p: best post if p.beat = self by -p.checked}
    when: pos != none
    do: patrol
    cooldown: 0s
  follow_noise: {for: guard, when: heard != none, want: heard = none, priority: 1}
  look_for:
    for: guard
    with: {t: thief, n: nearest nook if n.searched = 0 or world.tick - n.searched > 20s}
    when: [t.pos = none, age(t) < 15s]
    do: search
    cooldown: 0s
    priority: 2
  arrest:
    for: guard
    with: {t: thief}
    while: t.pos != none
    want: t.caught
    priority: 3

rules:
  hear_the_bell: {for: guard, on_hearing: steal, effects: heard = where}
  throw_out:
    for: guard
    on: chase
    effects: [forget t.pos, "moonstone.pos = [9, 1.5, -6.8]"]

dialogue:
  alarm:
    for: guard
    with: {t: thief}
    when: sees(self, t)
    cooldown: 6s
    lines: ["Stop, thief!"]
  puzzled: {for: guard, on: start search, cooldown: 12s, lines: ["Where did you go?"]}
  gotcha: {for: guard, on: chase, interrupts: true, priority: 1, lines: ["Out you go."]}
