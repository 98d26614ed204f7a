dialogue:
  tier1.unlock_drill:
    set: tier1
    when: memories.items.screw >= 1
    before: recipes += drill
    lines:
      en:
        - Screws. I remember now. I was never meant to dig with my own arms.
        - Three ingots and six screws, and I can build a drill.
      de:
        - Schrauben. Jetzt weiß ich es wieder. Ich war nie dafür gedacht, selbst zu graben.
        - Drei Barren und sechs Schrauben, dann baue ich einen Bohrer.

  # A small tutorial of its own: it waits at `until` while other dialogues play.
  tier1.first_drill:
    set: tier1
    when: memories.buildings.drill >= 1
    lines:
      en:
        - text: Listen to that. Ore, and I am not even looking. I will let a pile grow.
          until: memories.items.iron_ore >= 3
        - If a machine can dig for me, another can build for me.
        - An assembler. Six ingots, twelve screws.
      de:
        - Hör dir das an. Erz, und ich sehe nicht einmal hin. Ich lasse einen Haufen wachsen.
        - Wenn eine Maschine für mich graben kann, kann eine andere für mich bauen.
        - Eine Werkbank. Sechs Barren, zwölf Schrauben.
    after: recipes += assembler
