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
  bob: {kind: persn}
  cy: {title: Cy}
  di: {knid: person}
  blue-card: {kind: card}
  self: {kind: card}
  eve: {kind: person, coin: 1, coins: many, posture: lying, home: ada, friends: {ada: 1}, trust: [ada], mood: 3}
  fay: {kind: person, at: loby, scared: true, doing: none, pos: [1, 1], nickname: [a], title: {de: Fee}}
  guard: {kind: person, count: 2}
  guard_2: {kind: person}
  crowd: {kind: person, count: 99999999}
