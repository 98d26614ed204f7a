# A Tiled map with pictures, and with secrets that they must not give away.
world: {title: The Yard, description: A walled yard., player: {kind: guest}}
map: {tiled: yard.tmj}
kinds:
  guest: {image: "tiles.svg#xywh=96,0,16,16", sight: 5, speed: 10}
  chest: {fields: {open: bool}}
  mimic: {is: chest, seen_as: chest}
  trap: {hidden: true}
  ghost: {image: ghost.svg, hidden: true}
entities:
  boo: {kind: ghost, pos: [2, 1]}
actions:
  open:
    by: guest
    with: {box: chest}
    needs: not box.open
    goto: box
    effects: [box.open = true, 'box.image = "tiles.svg#xywh=112,0,16,16"']
    verbs: [open $box]
    tell_self: You open $box.
