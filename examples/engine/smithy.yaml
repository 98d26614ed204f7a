# Troupe decides what the smith does. The game engine moves him, and knows whether the door is jammed.
world:
  title: The Smithy
  player: {kind: customer, at: shop}

kinds:
  place:
    fields:
      exits: set of place
  hearth:
    fields: {lit: bool}
  customer:
    fields: {swords: int}
  smith:
    fields: {ore: int, swords: int}

entities:
  shop: {kind: place, title: the shop, exits: [yard]}
  yard: {kind: place, title: the yard, exits: [shop, mine]}
  mine: {kind: place, title: the mine, exits: [yard]}
  brom: {kind: smith, title: Brom, at: shop}
  forge: {kind: hearth, title: the forge, at: shop}

actions:
  walk:
    by: smith
    with: {to: place}
    needs: to in self.at.exits
    effects: self.at = to
    takes: host
  dig:
    by: smith
    needs: self.at = mine
    effects: ore += 1
    takes: host
  hammer:
    by: smith
    needs: [self.at = forge.at, forge.lit, ore >= 1]
    effects: [ore -= 1, swords += 1]
    takes: host
  buy:
    by: customer
    with: {seller: smith}
    needs: [seller.at = self.at, seller.swords >= 1]
    effects: [seller.swords -= 1, swords += 1]
    verbs: [buy from $seller]

goals:
  keep_stock: {for: smith, want: swords >= 1}

dialogue:
  thanks:
    for: smith
    on_seeing: buy
    lines: ["Mind the edge, $actor."]
