dialogue:
  tier2.awakening:
    set: tier2
    priority: 5
    when: played(tier1.first_drill) > 0
    lines:
      en:
        - Four more arms. And with them, a part of my memory that I had not missed.
        - I was cargo. I was on my way to somebody.
        - text: The assembler has blueprints. I should open them.
          until: memories.menus.blueprints >= 1
        - Wire, circuits, a beacon. All of it copper, and I have never seen any.
        - Something is ticking in the wreck. Perhaps it has.
      de:
        - Vier Arme mehr. Und mit ihnen ein Stück Gedächtnis, das ich nicht vermisst hatte.
        - Ich war Fracht. Ich war auf dem Weg zu jemandem.
        - Die Werkbank hat Baupläne. Ich sollte sie öffnen.
        - Draht, Platinen, ein Sender. Alles aus Kupfer, und ich habe noch nie welches gesehen.
        - Im Wrack tickt etwas. Vielleicht weiß es mehr.
