# A market town. An hour lasts five seconds, and the first day begins at 5:00.
world:
  title: Market Day
  languages: [en, de]
  player: {kind: visitor, at: square, coins: 12}
  derived:
    hour: (5 + world.seconds / 5) % 24
    day: 1 + (5 + world.seconds / 5) / 24

kinds:
  place: {}
  good:
    fields: {base: int}
  person:
    fields:
      coins: {type: int, min: 0}
      home: place
      paid: int  # for narration, which reads the state after the sale
      basket: int per good
  stall:
    fields:
      keeper: trader
      sells: good
      stock: {type: int, min: 0, max: 8}
      opens: int
      closes: int
      open: bool
    derived:
      due: world.hour >= opens and world.hour < closes
      price: sells.base + (8 - stock) / 2  # the emptier, the dearer
  trader:
    is: person
    fields: {stall: stall, flour: {type: int, min: 0, max: 4}}
  miller:
    is: person
    fields: {sacks: {type: int, min: 0, max: 3}}
  customer:
    is: person
    fields:
      likes: int per good  # the most that they will pay
      wage: int
  visitor:
    is: person
    fields:
      discount: int per stall
      snubbed: set of stall

entities:
  square: {kind: place, title: the square}
  mill: {kind: place, title: the mill}
  bakery: {kind: place, title: the bakery}
  cottages: {kind: place, title: the cottages}
  bread: {kind: good, base: 2}
  fish: {kind: good, base: 3}
  bread_stall: {kind: stall, title: the bread stall, at: square, keeper: berta, sells: bread, opens: 8, closes: 18}
  fish_stall: {kind: stall, title: the fish stall, at: square, keeper: finn, sells: fish, opens: 7, closes: 13}
  berta: {kind: trader, title: Berta, at: bakery, home: bakery, stall: bread_stall, coins: 6}
  finn: {kind: trader, title: Finn, at: cottages, home: cottages, stall: fish_stall}
  milo: {kind: miller, title: Milo, at: mill, home: mill}
  rosa: {kind: customer, title: Rosa, at: cottages, home: cottages, coins: 12, wage: 12, likes: {fish: 7, bread: 5}}
  paul: {kind: customer, title: Paul, at: cottages, home: cottages, coins: 4, wage: 4, likes: {bread: 4, fish: 2}}

actions:
  walk:
    by: person
    with: {to: place}
    needs: {check: self.at != to, else: You are there already.}
    effects: self.at = to
    takes: 2s
    verbs: [go to $to]
    tell: $self walks to $to.
  grind: {by: miller, needs: self.at = mill, effects: sacks += 1, takes: 4s}
  buy_flour:
    by: berta
    needs: [self.at = milo.at, milo.sacks > 0, coins >= 2]
    effects: [milo.sacks -= 1, flour += 1, coins -= 2, milo.coins += 2]
    tell: $self buys a sack of flour.
  bake: {by: berta, needs: [self.at = bakery, flour > 0], effects: [flour -= 1, "basket[bread] += 3"], takes: 2s}
  angle: {by: finn, needs: self.at = mill, effects: "basket[fish] += 3", takes: 2s}
  restock:
    by: trader
    needs: [self.at = stall.at, "basket[stall.sells] > 0"]
    effects: ["stall.stock += basket[stall.sells]", "basket[stall.sells] = 0"]
  open_up: {by: trader, needs: [self.at = stall.at, stall.due], effects: stall.open = true, tell: $self opens $stall.}
  shut: {by: trader, needs: self.at = stall.at, effects: stall.open = false, tell: $self closes $stall.}
  shop:
    by: customer
    with: {s: stall}
    needs: [self.at = s.at, s.open, s.stock > 0, coins >= s.price, "s.price <= likes[s.sells]"]
    effects: [s.stock -= 1, "basket[s.sells] += 1", coins -= s.price, s.keeper.coins += s.price, paid = s.price]
    takes: 1s
    tell: $self buys $s.sells for $paid.
  buy:
    by: visitor
    with: {g: good, s: stall}
    needs:
      - s.sells = g
      - {check: self.at = s.at and s.open and s.keeper.at = s.at, else: {en: Nobody is selling that here now., de: Das verkauft hier gerade niemand.}}
      - {check: s.stock > 0, else: {en: Sold out., de: Ausverkauft.}}
      - {check: "coins >= s.price - discount[s]", else: {en: You cannot afford it., de: Zu teuer für dich.}}
    effects:
      - s.stock -= 1
      - basket[g] += 1
      - coins -= s.price - discount[s]
      - s.keeper.coins += s.price - discount[s]
      - paid = s.price - discount[s]
      - discount[s] = 0
    verbs: [buy $g]
    tell: $self buys $g for $paid.

goals:
  mill_flour: {for: miller, when: world.hour >= 5 and world.hour < 17, want: sacks >= 3}
  close: {for: trader, when: not stall.due, want: not stall.open, priority: 4}
  supply: {for: trader, when: stall.stock <= 1, while: world.hour >= 5 and world.hour < stall.closes - 2, want: stall.stock >= 6, priority: 3}
  trade: {for: trader, when: stall.due, keep: [stall.open, self.at = stall.at], priority: 2}
  errand:
    for: customer
    with: {s: stall}
    while: [s.open, s.stock > 0, "s.price <= min(coins, likes[s.sells])"]
    want: basket[s.sells] >= 1
    priority: likes[s.sells]
  rest: {for: person, want: self.at = home, priority: -1}

rules:
  supper: {for: customer, when: world.hour = 22, effects: ["basket[g] = 0 for g in good", coins += wage]}
  forgive: {for: visitor, when: world.hour = 0, effects: "snubbed = []"}

dialogue:
  closed: {for: trader, on: talk, lines: ["Come to my stall between $stall.opens and $stall.closes."]}
  sulk: {for: trader, on: talk, when: stall in other.snubbed, priority: 1, lines: [Full price for you.]}
  pitch:
    for: trader
    on: talk
    when: stall.open and stall.stock > 0
    lines: ["Fresh $stall.sells, $stall.price coins!"]
    choices:
      polite: {text: "Could you take one off?", when: stall.stock >= 3, effects: "other.discount[stall] = 1", then: counter}
      rude: {text: "That is robbery!", effects: other.snubbed += stall, then: insulted}
      browse: {text: Just looking.}
  counter:
    for: trader
    with: {other: visitor}
    lines: ["For you, $(stall.price - other.discount[stall])."]
    choices:
      deal: {text: Deal.}
      push: {text: "One less still?", effects: ["other.discount[stall] = 2 if stall.stock >= 5 else 0"], then: last_word}
  last_word:
    for: trader
    with: {other: visitor}
    lines: ["$(stall.price - other.discount[stall]), and that is my last word."]
  insulted: {for: trader, lines: [Then shop elsewhere!]}
