# A market town whose people keep to the hours of the day. An hour is five seconds.
world:
  title: Market Day
  player: {kind: traveller, at: square, coins: 10}
  fields:
    hour: {type: int, start: 5}
    day: {type: int, start: 1}
    weather: [sun, rain]
  derived:
    night: hour >= 22 or hour < 6
    market_hours: hour >= 8 and hour < 17

kinds:
  place: {fields: {exits: set of place}}
  stall:
    fields:
      keeper: trader
      sells: [fish, bread]
      stock: {type: int, min: 0}
      source: place
    derived:
      open: keeper.at = at and world.market_hours
      price: 2 + (2 if stock <= 2 else 0) + (1 if world.weather = rain else 0)
  person:
    fields:
      coins: {type: int, min: 0}
      bag: int per [fish, bread]
      home: place
  traveller: {is: person}
  townsperson:
    is: person
    fields:
      mood:
        hunger: {type: int, min: 0, max: 100, drifts: {to: 100, by: 1, every: 1s}}
  trader:
    is: townsperson
    fields:
      pitch: stall
      crate: bool
      memories: {regulars: int per person}

entities:
  square: {kind: place, exits: [quay, lane]}
  quay: {kind: place, exits: [square]}
  lane: {kind: place, exits: [square, cottage, bakehouse]}
  cottage: {kind: place, exits: [lane]}
  bakehouse: {kind: place, exits: [lane]}
  fish_stall: {kind: stall, at: square, keeper: finn, sells: fish, source: quay}
  bread_stall: {kind: stall, at: square, keeper: bess, sells: bread, source: bakehouse}
  finn: {kind: trader, title: Finn, at: cottage, home: cottage, pitch: fish_stall, coins: 5}
  bess: {kind: trader, title: Bess, at: bakehouse, home: bakehouse, pitch: bread_stall, coins: 5}
  villager: {kind: townsperson, count: 3, at: cottage, home: cottage, coins: 20, mood: {hunger: 30}}

rules:
  clock:
    for: world
    every: 5s
    effects: hour = (hour + 1) % 24
  dawn:
    for: world
    when: hour = 4
    effects:
      - day += 1
      - weather = rain if random(3) = 0 else sun
      - s.stock = 0 for s in stall if s.sells = fish

actions:
  walk:
    by: person
    with: {to: place}
    needs: to in at.exits
    effects: at = to
    takes: 1s
    verbs: [go to $to]
  fetch:
    by: trader
    needs: at = pitch.source
    effects: crate = true
    takes: 2s
  unpack:
    by: trader
    needs: [crate, at = pitch.at]
    effects: [crate = false, pitch.stock += 6]
  buy:
    by: person
    with: {stall: stall}
    needs:
      - at = stall.at
      - {check: stall.open, else: $stall is closed.}
      - {check: stall.stock > 0, else: Sold out.}
      - {check: coins >= stall.price, else: That costs $stall.price.}
    effects:
      - coins -= stall.price
      - stall.keeper.coins += stall.price
      - stall.stock -= 1
      - bag[stall.sells] += 1
      - stall.keeper.memories.regulars[self] += 1
    claims: stall
    takes: 1s
    verbs: [buy from $stall]
    tell: $self buys $stall.sells.
  eat:
    by: townsperson
    with: {food: [fish, bread]}
    needs: bag[food] > 0
    effects:
      - bag[food] -= 1
      - mood.hunger = 0

goals:
  sleep: {for: townsperson, when: world.night, keep: at = home, priority: 5}
  restock: {for: trader, when: pitch.stock = 0 and world.hour < 15, want: pitch.stock > 0, priority: 4}
  dine: {for: townsperson, when: mood.hunger >= 50, want: mood.hunger < 10, priority: 3}
  mind_stall: {for: trader, when: world.hour >= 7 and world.hour < 17, keep: at = pitch.at, priority: 2}

dialogue:
  cry:
    for: trader
    when: pitch.open and pitch.stock > 0
    cooldown: 30s
    lines:
      - text: ["Fresh $pitch.sells!", "Only $pitch.price coins!"]
  regular:
    for: trader
    on_seeing: buy
    when: stall = pitch and memories.regulars[actor] >= 2
    fire: once
    lines: ["Back again, $actor?"]
