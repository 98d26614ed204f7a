world: {title: Two}
kinds:
  person: {title: {fr: on}, fields: {coins: bool}}
actions:
  wave: {tell_self: {de: Hallo}, verbs: {dee: [winke]}}
dialog: {}
