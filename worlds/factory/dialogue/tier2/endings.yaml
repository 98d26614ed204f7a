dialogue:
  tier2.signal:
    set: tier2
    priority: 20
    when: memories.buildings.beacon >= 1
    lines:
      en:
        - {text: Beacon online., audio: audio/en/beacon.ogg, post_delay: 1s}
        - It can carry one sentence. What do I tell them?
      de:
        - {text: Sender in Betrieb., audio: audio/de/beacon.ogg}
        - Er kann einen einzigen Satz tragen. Was sage ich ihnen?
    choices:
      rescue:
        text: {en: Come and get me., de: Holt mich hier ab.}
        then: ending.rescued
      settle:
        text: {en: Come and stay. There is room., de: Kommt und bleibt. Hier ist Platz.}
        when: mood.hope >= 50
        then: ending.settled

  ending.rescued:
    for: ai
    heard_by: self
    lines:
      en:
        - {text: "An answer. Eleven days, they say.", pre_delay: 3s}
        - I will leave the drill running. Someone else may fall here.
        - The end.
      de:
        - Eine Antwort. Elf Tage, sagen sie.
        - Den Bohrer lasse ich laufen. Vielleicht stürzt hier noch jemand ab.
        - Ende.
    after: ending = rescued

  ending.settled:
    for: ai
    heard_by: self
    lines:
      en:
        - {text: An answer. They ask what they should bring., pre_delay: 3s}
        - Nothing. I am a factory.
        - The end.
      de:
        - Eine Antwort. Sie fragen, was sie mitbringen sollen.
        - Nichts. Ich bin eine Fabrik.
        - Ende.
    after: ending = settled
