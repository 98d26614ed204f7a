kinds: {tree: {}}
entities:
  oak: {kind: tree}
  elm: {kind: tree, pos: [9, 9]}
map:
  rows:
    - "#O.?"
    - "#O."
    - #..#
  legend: {O: oak, T: tre, ab: floor}
scatter:
  - {kind: tree, count: 1, range: 3}
  - {kind: tree, around: ok, spacing: 0, keep_from: {wood: 1}}
