world: {languages: [en, de], player: {kind: guest, pos: [0, 0]}}
map: {rows: ["#..", "..."]}
kinds:
  guest: {}
  ghost: {}
  cook:
    fields:
      hope: {type: int, max: 100}
      pies: int
      tired: bool
      state: [calm, cross, asleep]
      skills: set of [bake, fry]
entities:
  marta: {kind: cook, title: Marta}
scatter:
  - {kind: cook, count: 9}
actions:
  cheer: {by: cook, effects: [hope += 10, state = cross, skills += bake, tired = true], takes: dialogue}
dialogue:
  too_high: {for: cook, when: hope > 100}
  never_set: {for: cook, when: pies >= 1}
  never_falls: {for: cook, when: hope < 0}
  never_asleep: {for: cook, when: state = asleep}
  never_learnt: {for: cook, when: fry in skills}
  contradiction: {for: cook, when: [hope > 50, tired and hope < 20]}
  orphan: {for: cook}
  nobody: {for: ghost, every: 1s}
  no_player: {for: cook, on: join}
  loud: {for: cook, on: talk, priority: 2}
  quiet: {for: cook, on: talk, when: tired}
  fine:
    for: cook
    when: [hope = 100, state = cross, bake in skills]
    lines:
      en: [{text: One., audio: one.ogg}, Two.]
      de: [Eins., ""]
