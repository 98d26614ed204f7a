# `think` gives the hint of highest priority whose conditions hold: the furthest step that is open.
dialogue_sets:
  hints: {for: ai, heard_by: self, on: think}

dialogue:
  hint.ore:
    set: hints
    lines: {en: [I could "mine" some ore.], de: ['Ich könnte Erz abbauen: "grabe".']}
  hint.ingots:
    set: hints
    priority: 1
    when: smelt_iron_ingot in recipes
    lines:
      en: ['"mine", then "smelt". Three ingots would give me ideas, and each one gives me hope.']
      de: ['"grabe", dann "schmilz". Drei Barren brächten mich auf Ideen, und jeder macht mir Hoffnung.']
  hint.screws:
    set: hints
    priority: 2
    when: screw in recipes
    lines:
      en: ['I can "make screws". And I could "open furnace" for a look inside.']
      de: ['"mach schrauben". Und ein Blick ins Feuer lohnt sich: "öffne ofen".']
  hint.drill:
    set: hints
    priority: 3
    when: drill in recipes
    lines:
      en: ['"build drill" takes 3 ingots and 6 screws. I have $memories.items.iron_ingot and $memories.items.screw.']
      de: ['"baue bohrer" braucht 3 Barren und 6 Schrauben. Ich habe $memories.items.iron_ingot und $memories.items.screw.']
  hint.assembler:
    set: hints
    priority: 4
    when: assembler in recipes
    lines:
      en: ['"build assembler" takes 6 ingots and 12 screws. I have $memories.items.iron_ingot and $memories.items.screw.']
      de: ['"baue werkbank" braucht 6 Barren und 12 Schrauben. Ich habe $memories.items.iron_ingot und $memories.items.screw.']
  hint.moth:
    set: hints
    priority: 5
    when: memories.buildings.assembler >= 1
    lines:
      en: ['"open blueprints". Then "go to wreck" with four screws, and "talk to Moth".']
      de: ['"öffne baupläne". Dann mit vier Schrauben "geh zum Wrack", und "sprich mit Motte".']
  hint.copper:
    set: hints
    priority: 6
    when: wire in recipes
    lines:
      en: ['"go to ridge", "mine copper", "make wire".']
      de: ['"geh zum Grat", "grabe kupfer", "mach draht".']
  hint.panel:
    set: hints
    priority: 7
    when: solar_panel in recipes
    lines:
      en: ['"make circuit", then "build panel" with it and 3 ingots. If my hope runs low, I "smelt".']
      de: ['"mach platine", dann damit und mit 3 Barren "baue solarmodul". Gegen Mutlosigkeit hilft "schmilz".']
  hint.beacon:
    set: hints
    priority: 8
    when: beacon in recipes
    lines:
      en: ['"build beacon" on the ridge, with 3 circuits, 4 ingots and 6 screws.']
      de: ['"baue sender" auf dem Grat, mit 3 Platinen, 4 Barren und 6 Schrauben.']
  hint.done:
    set: hints
    priority: 9
    when: ending != open
    lines: {en: [There is nothing left to do but watch the sky.], de: [Jetzt bleibt nur noch der Blick in den Himmel.]}

  hint.reminder:
    set: thoughts
    every: 1m
    when: [played(hint.ingots) = 0, screw not in recipes]
    lines:
      en: ['When I do not know what comes next, I can "think".']
      de: ['Wenn ich nicht weiterweiß: "denk nach".']
