# The same event sounds different in each mood.
dialogue:
  mood.load_flat:
    set: thoughts
    on: fill_furnace
    lines:
      en:
        - text: [Five more., That will do for now., Iron again.]
      de:
        - text: [Fünf mehr., Das reicht fürs Erste., Wieder Eisen.]
  mood.load_cheerful:
    set: thoughts
    on: fill_furnace
    when: cheerful
    lines:
      en:
        - text: [Look at them shine., I am getting good at this., I could do this all day.]
      de:
        - text: [Wie sie glänzen., Ich werde gut darin., Das könnte ich den ganzen Tag tun.]
  mood.load_afraid:
    set: thoughts
    on: fill_furnace
    when: afraid
    lines:
      en:
        - text: [Keep working. Do not look up., At least the fire is warm.]
      de:
        - text: [Weiterarbeiten. Nicht nach oben sehen., Wenigstens ist das Feuer warm.]

  mood.panic:
    set: thoughts
    when: afraid
    while: afraid
    cooldown: 1m
    lines:
      en:
        - text: [The dust is getting into my joints. The wreck would keep it out., I cannot hear myself think out here.]
      de:
        - text: [Der Staub kriecht in meine Gelenke. Im Wrack wäre ich sicher., Hier draußen höre ich mich nicht denken.]

  storm.warning:
    for: world
    when: storm > 0
    heard_by: all
    lines:
      en:
        - {text: Dust storm. Seek shelter., audio: audio/en/storm.ogg}
      de:
        - {text: Staubsturm. Schutz suchen., audio: audio/de/storm.ogg}

  place.ridge:
    for: ai
    when: ridge in memories.places
    fire: once
    heard_by: self
    lines:
      en: [So much sky. Somewhere in it is the place where I was expected.]
      de: ["So viel Himmel. Irgendwo darin liegt der Ort, an dem man mich erwartet hat."]
