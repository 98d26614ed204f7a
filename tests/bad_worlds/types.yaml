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
      - coins
      - home
      - coins = true
      - posture < 1
      - home = ada
      - friends = none
      - trust > 1
      - coins[ada] > 1
      - trust[lobby] > 1
      - coins.x > 1
      - ada in lobby
      - lobby in friends
      - 1 in coins
      - (1 if scared else true)
      - sum(p for p in person) > 1
      - all(person)
      - random(3) = 1
      - min(1) = 1
      - sqrt(coins)
      - coins > 99999999999
      - world.seconds > 3s
      - self.pos = [1, 2]
      - self.kind > 1
      - count(x for x in coins) > 0
