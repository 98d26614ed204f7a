entities:
  a: {kind: person
  b: {kind: person}
