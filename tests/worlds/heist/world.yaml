# A thief takes a gem from a vault while a guard walks his round.
world:
  title: The Vault
  player: {kind: thief}
  fields: {outcome: [playing, escaped, caught]}

map:
  rows: |
    ###############
    #@....#.......#
    #.C...#.a...b.#
    #.....D...G..$#
    #X....#.d...c.#
    #.....#.......#
    ###############
  legend:
    "@": player
    C: crate
    D: door
    G: warden
    X: way_out
    $: gem
    a: post_a
    b: post_b
    c: post_c
    d: post_d

kinds:
  post: {hidden: true, fields: {next: post}}
  exit: {glyph: ">"}
  loot: {glyph: $, color: yellow}
  crate: {glyph: "=", solid: true}
  door: {glyph: +, solid: not open, fields: {open: bool}}
  thief:
    glyph: "@"
    speed: 2 if sneaking else 5
    sight: 12
    fields: {sneaking: bool}
  guard:
    glyph: G
    color: red
    speed: 6 if state = hunting else 2
    sight: 8 if state = hunting else 3
    fields:
      state: [patrolling, hunting]
      next_post: post
      quarry: thief
      rounds: int
      mood:
        suspicion: {type: int, min: 0, max: 100, drifts: {to: 0, by: 10, every: 1s}}

entities:
  warden: {kind: guard, next_post: post_a}
  way_out: {kind: exit}
  gem: {kind: loot}
  post_a: {kind: post, next: post_b}
  post_b: {kind: post, next: post_c}
  post_c: {kind: post, next: post_d}
  post_d: {kind: post, next: post_a}

actions:
  patrol:
    by: guard
    goto: next_post
    effects: [next_post = next_post.next, rounds += 1 if next_post = post_d]
    takes: 1s
  seize:
    by: guard
    needs: quarry != none and not quarry.hidden
    goto: quarry
    effects: world.outcome = caught
    tell: $self seizes $quarry.
  open_door:
    by: entity
    with: {door: door}
    needs: not door.open
    goto: door
    effects: door.open = true
    verbs: [open $door]
  sneak: {by: thief, effects: sneaking = not sneaking, verbs: [sneak]}
  hide:
    by: thief
    with: {crate: crate}
    goto: crate
    effects: [at = crate, hidden = true]
    verbs: [hide in $crate]
  come_out:
    by: thief
    needs: at.kind = crate
    effects: [pos = at.tile, hidden = false]
    verbs: [come out]
  steal:
    by: thief
    with: {loot: loot}
    goto: loot
    effects: loot.at = self
    verbs: [steal $loot]
  escape:
    by: thief
    needs: {check: gem.at = self, else: Not without the gem.}
    goto: way_out
    effects: world.outcome = escaped if world.outcome = playing
    verbs: [escape]

goals:
  walk_the_round: {for: guard, do: patrol}
  hunt: {for: guard, while: state = hunting, want: world.outcome = caught, priority: 1}

rules:
  notice:
    for: guard
    with: {thief: thief}
    every: 0.25s
    when: sees(self, thief)
    effects:
      - mood.suspicion += 4 if thief.sneaking else 30
      - quarry = thief
  alarm: {for: guard, when: mood.suspicion >= 80, effects: state = hunting}
  give_up: {for: guard, when: mood.suspicion = 0, effects: [state = patrolling, quarry = none]}

dialogue:
  challenge: {for: guard, when: state = hunting, lines: ["Stop, thief!"]}
