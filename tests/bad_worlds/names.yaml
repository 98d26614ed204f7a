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
    needs:
      - coin > 1
      - self.at = loby
      - self.mood.fera > 1
      - fear > 1
      - posture = seatd
      - posture = lying
      - self.at.exit = none
      - ada.exits = none
      - exits = none
      - person = self
      - doing = akt
      - played(nothing) > 0
      - cuont(person) > 1
      - self.kind = persn
      - self.tile.enemy > 0
      - nickname = Bob
      - mood > 1
      - world.tik > 1
      - any(p.coins > 0 for p in persons)
      - '"x" in aliases'
