# A stealth level: take the key, open the vault, take the jewel, and get back to the van.
world:
  title: The Heist
  player: {kind: thief, floor_plan: [van, key, jewel, vault_door, closet, vase]}
  fields:
    alarm: bool

map:
  rows:
    - "#########################"
    - "#V.P#.............#.....#"
    - "#...#.a.........b.#..J..#"
    - "#.................D.....#"
    - "#...#..C....G.....#######"
    - "#####.............#.....#"
    - "#K..#.#####.####..#.R.S.#"
    - "#.....c.H.......d.......#"
    - "#...#........F....#.....#"
    - "#########################"
  legend:
    {P: player, V: van, K: key, J: jewel, D: vault_door, C: closet, F: vase,
     G: gus, H: hana, R: rex, S: sam, a: post_a, b: post_b, c: post_c, d: post_d}

kinds:
  spot: {glyph: ".", fields: {next: spot}}
  noise: {title: a crash, glyph: "!", color: yellow}
  item: {color: yellow}
  cover: {glyph: C, color: brown, solid: true}
  lure: {glyph: F, color: cyan, fields: {broken: bool}}
  door: {glyph: +, fields: {locked: {type: bool, start: true}}, solid: locked}
  exit: {glyph: V, color: green}
  thief:
    glyph: "@"
    speed: 5 if outcome = playing else 0
    sight: 12
    fields:
      floor_plan: set of entity  # lets commands name what is out of sight
      outcome: [playing, won, caught]
  guard:
    glyph: G
    color: red
    sight: 4
    speed: 6 if world.alarm else 2
    fields:
      post: spot  # the next stop of the round; none for the reserves
      mood:
        suspicion: {type: int, min: 0, max: 100, drifts: {to: 0, by: 5, every: 1s}}

entities:
  van: {kind: exit, title: the van}
  key: {kind: item, title: the vault key, glyph: k}
  jewel: {kind: item, title: the jewel, glyph: "*"}
  vault_door: {kind: door, title: the vault door}
  closet: {kind: cover, title: the closet}
  vase: {kind: lure, title: the vase}
  post_a: {kind: spot, hidden: true, next: post_b}
  post_b: {kind: spot, hidden: true, next: post_a}
  post_c: {kind: spot, hidden: true, next: post_d}
  post_d: {kind: spot, hidden: true, next: post_c}
  gus: {kind: guard, title: Gus, post: post_b}
  hana: {kind: guard, title: Hana, post: post_d}
  rex: {kind: guard, title: Rex}
  sam: {kind: guard, title: Sam}

actions:
  sneak: {by: thief, with: {to: entity}, needs: [outcome = playing, to in floor_plan], goto: to, verbs: [go to $to]}
  take:
    by: thief
    with: {thing: item}
    needs: [outcome = playing, {check: thing.at = none, else: That is taken.}]
    goto: thing
    effects: thing.at = self
    verbs: [take $thing]
    tell: $self takes $thing.
  unlock:
    by: thief
    with: {d: door}
    needs: [outcome = playing, d.locked, {check: key.at = self, else: You need the key.}]
    goto: d
    takes: 1s
    effects: d.locked = false
    verbs: [unlock $d]
    tell: $self unlocks $d.
  hide:
    by: thief
    with: {c: cover}
    needs: [outcome = playing, {check: "not any(sees(g, self) for g in guard)", else: Not while they are watching.}]
    goto: c
    effects: [self.at = c, hidden = true]
    verbs: [hide in $c]
    tell: $self slips into $c.
  come_out:
    by: thief
    needs: self.at != none
    effects: pos = self.tile
    verbs: [come out]
  throw:
    by: thief
    with: {l: lure}
    needs: [outcome = playing, not l.broken, {check: "sees(self, l)", else: You have no clear throw.}]
    effects: [l.broken = true, spawn noise near l]
    verbs: [throw stone at $l]
    tell: A stone shatters $l.
  escape:
    by: thief
    needs: [outcome = playing, {check: jewel.at = self, else: Not without the jewel.}]
    goto: van
    effects: outcome = won
    verbs: [escape]
  patrol: {by: guard, needs: post != none, goto: post, takes: 2s, effects: post = post.next}
  inspect: {by: guard, with: {n: noise}, goto: n, takes: 12s, effects: remove n}
  arrest: {by: guard, with: {t: thief}, needs: not t.hidden, goto: t, effects: t.outcome = caught}

goals:
  round: {for: guard, when: post != none, do: patrol}
  listen: {for: guard, with: {n: noise}, when: [post != none, "distance(self, n) <= 14"], do: inspect, priority: 1}
  chase: {for: guard, with: {t: thief}, while: [world.alarm, not t.hidden, t.outcome = playing], want: t.outcome = caught, priority: 2}

rules:
  # Being seen raises suspicion; at 100 the alarm brings everyone.
  notice: {for: guard, every: 250ms, when: "any(sees(self, t) for t in thief if t.outcome = playing)", effects: mood.suspicion += 10}
  sound_alarm: {for: guard, when: mood.suspicion >= 100, effects: world.alarm = true}
  all_clear: {for: world, when: "world.alarm and all(g.mood.suspicion <= 50 for g in guard)", effects: world.alarm = false}
  # `goto` takes a thief out of the closet, but does not undo `hidden`.
  step_out: {for: thief, when: hidden and self.at = none, effects: hidden = false}

dialogue:
  briefing: {for: thief, on: join, fire: once, heard_by: self, lines: ["Key, vault, jewel, van. Stay out of sight."]}
  huh: {for: guard, when: mood.suspicion >= 30, lines: ["Who is there?"]}
  shout: {for: guard, when: mood.suspicion >= 100, heard_by: all, cooldown: 10s, lines: [Intruder!]}
  victory: {for: thief, when: outcome = won, heard_by: self, lines: [The jewel is yours. You win.]}
  defeat: {for: thief, when: outcome = caught, heard_by: self, lines: [Caught. You lose.]}
