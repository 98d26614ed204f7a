kinds:
  room: {fields: {exits: set of room}}
  card: {}
  person:
    fields:
      coins: int
      posture: [standing, seated]
      nickname: text
      home: room
      friends: set of person
      trust: int per person
      mood: {fear: int}
    derived: {scared: mood.fear >= 50}
entities:
  lobby: {kind: room}
  ada: {kind: person}
actions:
  act:
    by: person
    effects:
      - scared = true
      - coins > 1
      - coins
      - posture += 1
      - posture = none
      - friends = ada
      - friends += lobby
      - trust = 1
      - doing = none
      - away = true
      - ada = self
      - remove world
      - remove 3
      - spawn persn
      - spawn entity
      - spawn person with coin = 1
      - spawn person with friends = [ada]
      - p.friends = [] for p in person
      - nickname = "a $coins" if scared else "b"
      - nickname = "$conis"
      - home = ada
      - coins + 1 = 2
