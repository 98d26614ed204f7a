# Gullwick: its map, its things, and the daily round of its people.
world:
  title: The Silver Herring
  description: A ten-minute mystery for one to four players. Somebody in Gullwick is a thief, and somebody else is a liar.
  image: art/cover.svg
  phrases: {and: and}
  dialogue: {lingers: false}
  fields:
    phase: [night, day, dusk]
    began: {type: int, seen_by: host}
    gathering: {type: place, seen_by: host}
    # Players can name all of these before they have seen them.
    directory: set of entity
  derived:
    clock: world.seconds - began
    # The whole town meets at dawn, at noon and in the evening.
    timetable: well if clock < 40 else quay if clock >= 240 and clock < 280 else tavern if clock >= 520 else none

map: {tiled: gullwick.tmj}

kinds:
  place: {glyph: "+", color: cyan, fields: {room: {type: int, start: 2, seen_by: host}}}
  water: {solid: true, hidden: true}
  door:
    image: art/door.svg
    glyph: "'"
    color: brown
    fields: {open: bool}
    solid: not open
    opaque: not open
  barrel: {description: Big enough to hide in., glyph: "0", color: brown, image: art/barrel.svg, solid: true, conceals: true}
  furniture: {solid: true}
  gangway: {solid: world.phase = night}
  item: {color: yellow}
  bun: {is: item, title: a bun, description: One coin. Nobody stays cross with a mouth full of bun., glyph: o, image: art/bun.svg}

  person:
    conceals: true
    remembers: 32
    speed: 0 if sentence > 0 else 5
    fields:
      coins: {type: int, start: 2, min: 0, seen_by: self, label: coins}
      sentence: {type: int, min: 0, drifts: {to: 0}, label: seconds in the stocks}
  resident:
    is: person
    sight: 5 if world.phase = night else 8
    aware: doing != sleep
    learns: [person.pos]
    fields:
      bed: {type: position, seen_by: host}
      works_at: place
      haunt: {type: place, seen_by: host}
      temper: {type: int, start: 60, seen_by: host}
      hunger: {type: int, min: 0, seen_by: host, drifts: {to: 100, every: 3s}}
      loneliness: {type: int, seen_by: host, drifts: {to: 100, by: 3}}
      opinion: {type: int per person, seen_by: host, drifts: {to: 0, every: 4s}}
      mood:
        cheer: {type: int, start: 40, min: 0, max: 100, label: cheer, drifts: {to: temper - hunger / 3, every: 2s}}
    derived:
      post: haunt if world.phase = night else world.gathering if world.gathering != none else works_at

entities:
  chapel: {kind: place, title: the chapel, image: art/chapel.svg, description: "Glass everywhere, and a velvet cushion with a fish-shaped dent."}
  well: {kind: place, title: the well, image: art/well.svg, aliases: [square], room: 4, description: Gullwick comes here for water and leaves with opinions.}
  tavern: {kind: place, title: the Drowned Rat, image: art/tavern.svg, aliases: [tavern, pub], description: The beer is named after the sign.}
  shop: {kind: place, title: the shop, image: art/shop.svg, description: "Buns, boots and everything between. Winnie's ledger says who bought what."}
  quay: {kind: place, title: the quay, image: art/quay.svg, description: Crates wait to be hauled. It pays a coin a time.}
  nets: {kind: place, title: the net racks, image: art/nets.svg, description: Mostly holes.}
  boatyard: {kind: place, title: the boatyard, image: art/boatyard.svg, description: Half a boat. It has been half a boat for years.}
  garden: {kind: place, title: the garden, image: art/garden.svg, description: Cabbages and bees.}
  stocks: {kind: place, title: the stocks, image: art/stocks.svg, description: Worn smooth by the innocent and the guilty alike.}
  rain_barrel: {kind: barrel, title: the rain barrel}
  tar_barrel: {kind: barrel, title: the tar barrel}
  salt_barrel: {kind: barrel, title: the salt barrel}
  pickle_barrel: {kind: barrel, title: the pickle barrel}
  apple_barrel: {kind: barrel, title: the apple barrel, description: "Big enough to hide in, and well out of sight."}
  counter: {kind: furniture, title: the counter, image: art/counter.svg, glyph: "=", color: brown}
  gangway: {kind: gangway, title: the gangway, image: art/gangway.svg, glyph: "=", color: brown}

actions:
  open:
    by: person
    with: {door: door}
    needs: {check: not door.open, else: It is open already.}
    goto: door
    effects: door.open = true
    verbs: [open $door]
  sleep: {by: resident, goto: bed, takes: 10m, label: asleep}
  loiter:
    by: resident
    with: {spot: place}
    goto: "[spot.tile.x + random(2 * spot.room + 1) - spot.room, spot.tile.y + random(2 * spot.room - 1) - spot.room + 1]"
    takes: (4 + random(6)) s
    label: passing the time
  work: {by: resident, goto: works_at, takes: 8s, effects: coins += 1, label: working}
  eat: {by: resident, needs: coins >= 1, goto: shop, takes: 3s, effects: [coins -= 1, hunger = 0], label: off for a bun}
  gossip:
    by: resident
    with: {friend: resident}
    goto: friend
    reach: 2
    takes: 2s
    label: gossiping
    effects:
      - friend.memories.deeds += n for n in news if would_tell(n)
      - loneliness = 0
  potter:
    by: shopkeeper
    goto: "[counter.tile.x, counter.tile.y - 2]"
    takes: 8s
    label: minding the shop
    effects: facing = north if facing = south else south
    tell: '$select(facing, north: "$self turns to her oven.", other: "$self turns back to the counter.")'

goals:
  go_to_bed: {for: resident, while: world.phase != day, do: sleep, priority: 5}
  keep_hours: {for: suspect, with: {spot: place}, while: [spot = post, world.phase != dusk], do: loiter, priority: 10}
  get_fed: {for: suspect, when: hunger >= 50, while: world.phase = day, want: hunger < 50, priority: hunger}
  have_a_chat:
    for: suspect
    with: {friend: nearest suspect if has_news_for(suspect)}
    when: loneliness >= 36 or self = world.liar
    while: [world.phase = day, "sees(self, friend)"]
    do: gossip
    priority: 20 + loneliness / 2
  mind_the_shop: {for: shopkeeper, while: world.phase = day, do: potter, priority: 10}
  serve_time: {for: resident, when: sentence > 0, keep: sentence > 0, priority: 200}

functions:
  # Nobody spreads a story against themselves.
  would_tell: {with: {n: news}, is: n in self.memories.deeds and (n.actor != self or n.kind = lead)}
  has_news_for: {with: {friend: resident}, is: any(n not in friend.memories.deeds for n in news if would_tell(n))}

rules:
  settle_in: {for: resident, when: bed = none, effects: [bed = pos, hunger = random(45), mood.cheer = temper, world.directory += self]}
  ring_the_bell: {for: world, when: gathering != timetable, effects: gathering = timetable}
  signpost: {for: world, when: well not in directory, effects: [directory += p for p in place, directory += b for b in barrel]}
  show_open: {for: door, when: open, effects: image = "art/doorway.svg"}
  show_shut: {for: door, when: not open, effects: image = "art/door.svg"}
  swing_shut:
    for: door
    every: 3s
    when: [open, world.phase = night, "not any(distance(self, p) <= 5 and p.doing != sleep for p in person)"]
    effects: open = false
  restock: {for: counter, every: 5s, when: count(b for b in bun if b.at = self) < 3, effects: spawn bun in self}
