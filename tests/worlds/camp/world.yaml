# Numbers, positions, functions, named spawns, choices among members, drift by expressions and a daily schedule.
world:
  title: Camp
  player: {kind: camper, pos: [1, 1]}
  derived: {hour: world.tick / 25 % 24, night: hour >= 20 or hour < 5}

map:
  rows:
    - ".........."
    - "...#......"
    - "...#...#.."
    - ".......#.."
    - ".........."

functions:
  share: {with: {who: camper}, is: "who.hunger / max(1.0, sum(c.hunger for c in camper))"}

kinds:
  berry:
    fields:
      ripeness: {type: number, max: 3, drifts: {to: 3, by: 0.125, every: (4 + random(8)) ticks}}
  moth: {fields: {charm: number, reigns: int}}
  camper:
    sight: 4
    fields:
      bed: position
      patches: set of position
      asleep: bool
      appetite: {type: number, start: 1}
      hunger: {type: number, min: 0, max: 40, drifts: {to: 40, by: 0 if asleep else appetite}}
      planted: berry
      idol: camper

entities:
  ida: {kind: camper, pos: [0, 0], bed: [2, 2], patches: [[8, 1], [5, 3]], appetite: 1.25}
  moths: {kind: moth, count: 40}
  tom: {kind: camper, pos: [9, 4], bed: [4, 2], patches: [[0, 4]], appetite: 0.7}

actions:
  plant:
    by: camper
    with: {spot: position}
    needs: [spot in patches, not asleep]
    goto: spot
    effects: [spawn berry as seed near spot, planted = seed, seed.ripeness += appetite / 2]
  eat:
    by: camper
    with: {food: berry}
    needs: [food.ripeness > 1.5, not asleep]
    goto: food
    effects: [hunger -= 4 * food.ripeness, remove food]
    verbs: eat $food
  lie_down: {by: camper, goto: bed, effects: asleep = true}

goals:
  sow: {for: camper, when: not world.night, want: planted != none}
  dine: {for: camper, when: hunger > 8, want: hunger < 5.5, priority: round(10 * share(self))}
  sleep: {for: camper, while: world.night, want: asleep, priority: 20}

rules:
  flutter: {for: world, every: 7 ticks, effects: pick(moth).charm += 0.25}
  crown: {for: moth, when: "self = best(m for m in moth by m.charm)", effects: reigns += 1}
  dawn:
    for: camper
    when: world.hour = 5
    effects:
      - asleep = false
      - idol = best(c for c in camper if c != self by -c.hunger)
      - "pick(berry).ripeness = max(b.ripeness for b in berry)"
