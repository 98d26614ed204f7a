# Who lives in Gullwick. No two suspects dress alike, so a coat, a hat and shoes name one of them.
kinds:
  garment: {fields: {wearers: {type: set of suspect, seen_by: host}}}
  suspect:
    is: resident
    label: resident
    fields:
      coat: {type: garment, label: coat}
      hat: {type: garment, label: hat}
      shoes: {type: garment, label: shoes}
  constable: {is: resident, speed: 6}
  shopkeeper: {is: resident, field_of_view: 180}

rules:
  keep_ledger: {for: garment, when: count(wearers) = 0, effects: "wearers += s for s in suspect if self in [s.coat, s.hat, s.shoes]"}

entities:
  red_coat: {kind: garment, title: a red coat}
  blue_coat: {kind: garment, title: a blue coat}
  green_coat: {kind: garment, title: a green coat}
  cap: {kind: garment, title: a woollen cap}
  straw_hat: {kind: garment, title: a straw hat}
  top_hat: {kind: garment, title: a top hat}
  clogs: {kind: garment, title: clogs}
  boots: {kind: garment, title: squeaky boots}

  tuck: {kind: constable, title: Constable Tuck, image: art/tuck.svg, glyph: T, color: white, works_at: stocks, temper: 90,
    description: "The law. He believes what he sees, and, alas, what he is told."}
  winnie: {kind: shopkeeper, title: Winnie, image: art/winnie.svg, glyph: W, color: pink, works_at: shop, temper: 90,
    description: "Keeps the shop. She turns to her oven now and then, and trusts you."}
  ulm: {kind: person, title: Old Ulm, image: art/ulm.svg, aliases: [ferryman], glyph: U, color: gray,
    description: The ferryman. He has seen it all and was not impressed.}

  agnes: {kind: suspect, title: Agnes, image: art/agnes.svg, glyph: A, color: red,
    coat: red_coat, hat: cap, shoes: clogs, works_at: nets, temper: 60,
    description: "Mends nets, and unpicks reputations."}
  barnaby: {kind: suspect, title: Barnaby, image: art/barnaby.svg, glyph: B, color: blue,
    coat: blue_coat, hat: straw_hat, shoes: boots, works_at: tavern, temper: 70,
    description: "Landlord of the Drowned Rat. Waters the beer and the geraniums from one can."}
  cora: {kind: suspect, title: Cora, image: art/cora.svg, glyph: C, color: green,
    coat: green_coat, hat: cap, shoes: boots, works_at: boatyard, temper: 20,
    description: "Builds boats. Spends words as if they were nails."}
  dunstan: {kind: suspect, title: Dunstan, image: art/dunstan.svg, glyph: D, color: blue,
    coat: blue_coat, hat: top_hat, shoes: clogs, works_at: chapel, temper: 45,
    description: "The sexton. He looks at you as though measuring."}
  effie: {kind: suspect, title: Effie, image: art/effie.svg, glyph: E, color: red,
    coat: red_coat, hat: straw_hat, shoes: boots, works_at: quay, temper: 65,
    description: "Sells fish. Can be heard in Norway."}
  fitch: {kind: suspect, title: Fitch, image: art/fitch.svg, glyph: F, color: green,
    coat: green_coat, hat: top_hat, shoes: clogs, works_at: well, temper: 55,
    description: "A poet. It is not thought to be catching."}
  greer: {kind: suspect, title: Greer, image: art/greer.svg, glyph: G, color: blue,
    coat: blue_coat, hat: cap, shoes: boots, works_at: tavern, temper: 60,
    description: "A retired captain whom nobody has ever seen on water."}
  hob: {kind: suspect, title: Hob, image: art/hob.svg, glyph: H, color: green,
    coat: green_coat, hat: straw_hat, shoes: clogs, works_at: quay, temper: 15,
    description: "Catches eels, and prefers them."}
  isolde: {kind: suspect, title: Isolde, image: art/isolde.svg, glyph: I, color: red,
    coat: red_coat, hat: top_hat, shoes: boots, works_at: garden, temper: 60,
    description: "Four times a widow, and still an optimist."}
  jory: {kind: suspect, title: Jory, image: art/jory.svg, glyph: J, color: blue,
    coat: blue_coat, hat: cap, shoes: clogs, works_at: boatyard, temper: 85,
    description: "Cora's apprentice. Nine fingers, all of them keen."}
  kit: {kind: suspect, title: Kit, image: art/kit.svg, glyph: K, color: green,
    coat: green_coat, hat: top_hat, shoes: boots, works_at: boatyard, temper: 25,
    description: "Imports things. Chiefly at night."}
  lobelia: {kind: suspect, title: Lobelia, image: art/lobelia.svg, glyph: L, color: red,
    coat: red_coat, hat: straw_hat, shoes: clogs, works_at: garden, temper: 70,
    description: "Keeps bees, and consults them."}
  mungo: {kind: suspect, title: Mungo, image: art/mungo.svg, glyph: M, color: red,
    coat: red_coat, hat: top_hat, shoes: clogs, works_at: well, temper: 55,
    description: "The doctor. Several of his patients are alive."}
  nell: {kind: suspect, title: Nell, image: art/nell.svg, glyph: N, color: blue,
    coat: blue_coat, hat: straw_hat, shoes: clogs, works_at: nets, temper: 50,
    description: "Foretells the weather with her knee."}
  osric: {kind: suspect, title: Osric, image: art/osric.svg, glyph: O, color: blue,
    coat: blue_coat, hat: top_hat, shoes: boots, works_at: quay, temper: 20,
    description: "Collects the harbour dues. Has no other hobbies."}
  prue: {kind: suspect, title: Prue, image: art/prue.svg, glyph: P, color: green,
    coat: green_coat, hat: straw_hat, shoes: boots, works_at: chapel, temper: 25,
    description: "The schoolmistress. You are already standing up straighter."}
  quill: {kind: suspect, title: Quill, image: art/quill.svg, glyph: Q, color: red,
    coat: red_coat, hat: cap, shoes: boots, works_at: tavern, temper: 65,
    description: "The tavern's cook. Was never a pirate, and brings it up a lot."}
  rook: {kind: suspect, title: Rook, image: art/rook.svg, glyph: R, color: green,
    coat: green_coat, hat: cap, shoes: clogs, works_at: nets, temper: 55,
    description: "The rat-catcher. Something moves in his pocket."}
