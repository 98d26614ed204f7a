actions:
  walk:
    by: ai
    label: {de: gehen}
    with: {to: place}
    needs:
      - check: to in self.at.exits
        else: {en: The way there leads past the crash site., de: Der Weg dorthin führt über die Absturzstelle.}
    effects: self.at = to
    takes: 6s
    verbs: {en: [go $to, go to $to], de: [geh $to, geh zu $to, geh zum $to, geh zur $to]}

  # Tier 1: iron.
  mine:
    by: ai
    label: {de: graben}
    needs:
      - {check: self.at = crash_site, else: {en: The iron is at the crash site., de: Das Eisen liegt an der Absturzstelle.}}
    effects: memories.items.iron_ore += 1
    takes: 1s
    verbs: {en: [mine, mine ore], de: [grabe, grabe erz, erz abbauen]}
    tell_self: {en: You break off a lump of ore., de: Du brichst einen Brocken Erz heraus.}
  smelt:
    by: ai
    label: {de: schmelzen}
    needs:
      - {check: smelt_iron_ingot in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - {check: memories.items.iron_ore >= 1, else: {en: I have no ore., de: Ich habe kein Erz.}}
    effects: [memories.items.iron_ore -= 1, memories.items.iron_ingot += 1, mood.hope += 15]
    takes: 2s
    verbs: {en: [smelt, smelt ore], de: [schmilz, schmilz erz, erz schmelzen]}
    tell_self: {en: An ingot drops from the furnace., de: Ein Barren fällt aus dem Ofen.}
  fill_furnace:
    by: ai
    label: {de: Ofen füllen}
    needs:
      - {check: memories.menus.furnace >= 1, else: {en: I should open the furnace first., de: Ich sollte erst den Ofen öffnen.}}
      - {check: smelt_iron_ingot in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - {check: memories.items.iron_ore >= 5, else: {en: A full load is 5 ore., de: Eine volle Ladung sind 5 Erz.}}
    effects: [memories.items.iron_ore -= 5, memories.items.iron_ingot += 5, mood.hope += 5]
    takes: 10s
    verbs: {en: [fill furnace], de: [fülle ofen]}
    tell_self: {en: Five ingots lie cooling in a row., de: Fünf Barren kühlen in einer Reihe ab.}
  hammer:
    by: ai
    label: {de: hämmern}
    needs:
      - {check: handcraft_iron_ingot in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - {check: memories.items.iron_ore >= 2, else: {en: That takes 2 ore., de: Dafür brauche ich 2 Erz.}}
    effects: [memories.items.iron_ore -= 2, memories.items.iron_ingot += 1, mood.fear -= 20]
    takes: 3s
    verbs: {en: [hammer, hammer ore], de: [hämmere, hämmere erz]}
    tell_self: {en: You beat an ingot into shape. It steadies you., de: Du schlägst einen Barren zurecht. Das beruhigt.}
  make_screws:
    by: ai
    label: {de: Schrauben machen}
    needs:
      - {check: screw in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - {check: memories.items.iron_ingot >= 1, else: {en: I have no ingot., de: Ich habe keinen Barren.}}
    effects: [memories.items.iron_ingot -= 1, memories.items.screw += 6]
    takes: 5s
    verbs: {en: [make screws], de: [mach schrauben]}
    tell_self: {en: You cut six screws., de: Du schneidest sechs Schrauben.}
  build_drill:
    by: ai
    label: {de: Bohrer bauen}
    needs:
      - {check: drill in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - check: memories.items.iron_ingot >= 3 and memories.items.screw >= 6
        else: {en: A drill takes 3 ingots and 6 screws., de: Ein Bohrer braucht 3 Barren und 6 Schrauben.}
    effects: [memories.items.iron_ingot -= 3, memories.items.screw -= 6, memories.buildings.drill += 1, mood.hope += 10]
    takes: 15s
    verbs: {en: [build drill], de: [baue bohrer]}
    tell: {en: $self sets a drill turning., de: $self setzt einen Bohrer in Gang.}
    tell_self: {en: The drill bites into the ground., de: Der Bohrer frisst sich in den Boden.}
  build_assembler:
    by: ai
    label: {de: Werkbank bauen}
    needs:
      - {check: assembler in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - check: memories.items.iron_ingot >= 6 and memories.items.screw >= 12
        else: {en: An assembler takes 6 ingots and 12 screws., de: Eine Werkbank braucht 6 Barren und 12 Schrauben.}
    effects: [memories.items.iron_ingot -= 6, memories.items.screw -= 12, memories.buildings.assembler += 1, mood.hope += 10]
    takes: 20s
    verbs: {en: [build assembler], de: [baue werkbank]}
    tell: {en: $self raises an assembler., de: $self errichtet eine Werkbank.}
    tell_self: {en: The assembler flexes its arms., de: Die Werkbank streckt ihre Arme.}

  # Tier 2: copper.
  mine_copper:
    by: ai
    label: {de: Kupfer graben}
    needs:
      - {check: wire in recipes, else: {en: I would not know what to look for., de: "Ich wüsste nicht, wonach ich suchen soll."}}
      - {check: self.at = ridge, else: {en: The copper is on the ridge., de: Das Kupfer liegt auf dem Grat.}}
    effects: memories.items.copper += 2
    takes: 8s
    verbs: {en: [mine copper], de: [grabe kupfer, kupfer abbauen]}
    tell_self: {en: You pry out two pieces of copper., de: Du löst zwei Stücke Kupfer heraus.}
  make_wire:
    by: ai
    label: {de: Draht machen}
    needs:
      - {check: wire in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - {check: memories.items.copper >= 2, else: {en: That takes 2 copper., de: Dafür brauche ich 2 Kupfer.}}
    effects: [memories.items.copper -= 2, memories.items.wire += 4]
    takes: 8s
    verbs: {en: [make wire], de: [mach draht]}
    tell_self: {en: You draw four lengths of wire., de: Du ziehst vier Stücke Draht.}
  make_circuit:
    by: ai
    label: {de: Platine machen}
    needs:
      - {check: circuit in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - {check: not afraid, else: {en: My arms are shaking too much., de: Meine Arme zittern zu sehr.}}
      - check: memories.items.wire >= 3 and memories.items.iron_ingot >= 1
        else: {en: A circuit takes 3 wire and 1 ingot., de: Eine Platine braucht 3 Draht und 1 Barren.}
    effects: [memories.items.wire -= 3, memories.items.iron_ingot -= 1, memories.items.circuit += 1, mood.hope += 5]
    takes: 12s
    verbs: {en: [make circuit], de: [mach platine]}
    tell_self: {en: You solder a circuit., de: Du lötest eine Platine.}
  build_solar_panel:
    by: ai
    label: {de: Solarmodul bauen}
    needs:
      - {check: solar_panel in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - check: memories.items.circuit >= 1 and memories.items.iron_ingot >= 3
        else: {en: A panel takes 1 circuit and 3 ingots., de: Ein Solarmodul braucht 1 Platine und 3 Barren.}
    effects: [memories.items.circuit -= 1, memories.items.iron_ingot -= 3, memories.buildings.solar_panel += 1, mood.hope += 15]
    takes: 20s
    verbs: {en: [build panel, build solar panel], de: [baue solarmodul]}
    tell: {en: $self unfolds a solar panel., de: $self entfaltet ein Solarmodul.}
    tell_self: {en: The panel turns to face the sun., de: Das Modul dreht sich zur Sonne.}
  build_beacon:
    by: ai
    label: {de: Sender bauen}
    needs:
      - {check: beacon in recipes, else: {en: I do not know how yet., de: Ich weiß noch nicht wie.}}
      - {check: memories.buildings.beacon = 0, else: {en: One is enough., de: Einer genügt.}}
      - {check: self.at = ridge, else: {en: It has to stand on the ridge., de: Er muss auf dem Grat stehen.}}
      - check: memories.items.circuit >= 3 and memories.items.iron_ingot >= 4 and memories.items.screw >= 6
        else:
          en: A beacon takes 3 circuits, 4 ingots and 6 screws.
          de: Ein Sender braucht 3 Platinen, 4 Barren und 6 Schrauben.
    effects:
      - memories.items.circuit -= 3
      - memories.items.iron_ingot -= 4
      - memories.items.screw -= 6
      - memories.buildings.beacon += 1
    takes: 30s
    verbs: {en: [build beacon], de: [baue sender]}
    tell: {en: $self lights a beacon., de: $self schaltet einen Sender ein.}
    tell_self: {en: A red light begins to blink., de: Ein rotes Licht beginnt zu blinken.}

  # Menus. A game with graphics would report these when the player opens a window.
  open_furnace:
    by: ai
    label: {de: Ofen öffnen}
    effects: memories.menus.furnace += 1
    verbs: {en: [open furnace], de: [öffne ofen]}
  open_blueprints:
    by: ai
    label: {de: Baupläne öffnen}
    needs:
      - {check: memories.buildings.assembler >= 1, else: {en: Only an assembler could read them., de: Nur eine Werkbank könnte sie lesen.}}
    effects: memories.menus.blueprints += 1
    verbs: {en: [open blueprints], de: [öffne baupläne]}
  think:
    by: ai
    label: {de: nachdenken}
    verbs: {en: [think, hint], de: [denk nach, hinweis]}
