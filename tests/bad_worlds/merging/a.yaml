world: {title: One, languages: [en, de]}
kinds:
  person: {title: someone, fields: {coins: int}}
actions:
  wave: {by: person, tell: Hi}
