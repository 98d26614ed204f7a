kinds:
  cook: {fields: {skills: set of [bake, fry], age: int}}
