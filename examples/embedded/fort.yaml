# Troupe decides where the guard goes. The game moves her, and knows that the bridge is up.
world:
  title: The Fort
  player: {kind: visitor, pos: [1, 1]}

map:
  rows:
    - "G......T"
    - "........"
    - "..H....."
  legend: {".": floor, G: gate, T: tower, H: hild}

kinds:
  post: {}
  visitor: {}
  guard:
    fields: {checked: set of post}

entities:
  gate: {kind: post}
  tower: {kind: post}
  hild: {kind: guard, title: Hild}

actions:
  march:
    by: guard
    with: {to: post}
    effects: checked += to
    takes: host

goals:
  do_the_round: {for: guard, want: [gate in checked, tower in checked]}

dialogue:
  all_clear:
    for: guard
    when: count(checked) = 2
    lines: [All is well.]
