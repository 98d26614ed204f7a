kinds:
  person:
    glyph: #
    color: #ff0000
entities:
  ada: {kind: person, title: Ada, the first, description: Tall.}
actions:
  wave:
    by: person
    needs: [distance(self, ada) < 2]
    cost: 1
    cost: 2
dialogue:
  hello:
    for: person
    on: wave
    lines:
      - She said: go away
      - You are #1 with me.
      - We are in room # five.
      - Fine.  # a comment
      - !Hola amigo
      - text: [Well, hello there]
