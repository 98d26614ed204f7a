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
      - coins >
      - (coins > 1
      - coins > 1)
      - 1 < coins < 5
      - scared && scared
      - home is none
      - coins += 1
      - nickname = "Bob
      - scared if scared
      - coins > 1 coins
      - any(p = q for p in person for q in person)
      - scared, scared
      - any(self.scared for self in person)
      - >-
        coins > 1 and
        coins < maximum
      - "nickname = \"é\" and  conis > 1"
