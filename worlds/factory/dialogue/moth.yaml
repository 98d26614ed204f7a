# Of the dialogues on `talk`, the one with the most conditions that hold is played.
dialogue:
  moth.broken:
    for: moth
    on: talk
    heard_by: other
    lines:
      en:
        - Tick. Tick. Wing loose. Cannot fly. Tick.
        - {speaker: other, text: I could fix that with four screws.}
      de:
        - Tick. Tick. Flügel lose. Kann nicht fliegen. Tick.
        - Mit vier Schrauben könnte ich das richten.
    choices:
      repair:
        text: {en: Hold still., de: Halt still.}
        when: other.memories.items.screw >= 4
        effects: [other.memories.items.screw -= 4, other.memories.friends += self, other.mood.hope += 20]
        then: moth.thanks
      leave: {text: {en: I will come back., de: Ich komme wieder.}}

  moth.thanks:
    for: moth
    with: {other: ai}
    heard_by: other
    lines:
      en: [Oh. Oh! Both wings. I had forgotten what level was like.]
      de: ["Oh. Oh! Beide Flügel. Ich wusste gar nicht mehr, was gerade ist."]
    choices:
      copper:
        text: {en: "Have you seen any copper?", de: "Hast du irgendwo Kupfer gesehen?"}
        when: other.memories.menus.blueprints >= 1
        then: moth.copper
      leave: {text: {en: Fly carefully., de: Flieg vorsichtig.}}

  moth.chat:
    for: moth
    on: talk
    when: self in other.memories.friends
    heard_by: other
    lines:
      en:
        - text: ["Hello, $other!", Still level., "I flew a whole circle today."]
      de:
        - text: ["Hallo, $other!", Immer noch gerade., "Heute bin ich einen ganzen Kreis geflogen."]
    choices:
      copper:
        text: {en: "Have you seen any copper?", de: "Hast du irgendwo Kupfer gesehen?"}
        when: [other.memories.menus.blueprints >= 1, wire not in other.recipes]
        then: moth.copper
      leave: {text: {en: Just looking in., de: Ich wollte nur nach dir sehen.}}

  moth.comfort:
    for: moth
    on: talk
    when: [self in other.memories.friends, other.afraid]
    heard_by: other
    lines:
      en: [It is only dust. I counted four hundred storms in here and every one of them ended.]
      de: ["Es ist nur Staub. Ich habe hier drin vierhundert Stürme gezählt, und jeder ging vorbei."]
    after: other.mood.fear = 0

  moth.copper:
    for: moth
    with: {other: ai}
    heard_by: other
    before: other.recipes += wire
    lines:
      en:
        - The green in the ridge. I saw it on the way down, very briefly.
        - {speaker: other, text: "Then I will mine copper there, and make wire."}
      de:
        - Das Grüne im Grat. Ich habe es beim Absturz gesehen, ganz kurz.
        - Dann grabe ich dort Kupfer und mache Draht.
