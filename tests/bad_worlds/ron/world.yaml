world: {player: {kind: ai}}
kinds:
  ai: {fields: {recipes: "set of [screw]", memories: {items: {iron_ore: int}}}}
