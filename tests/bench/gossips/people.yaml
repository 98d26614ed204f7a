# Townsfolk who stroll, pilfer what they have seen, and tell each other who took what.
# minds_bench adds the map and the scatter.
kinds:
  ware: {}
  person:
    sight: 8
    conceals: true
    remembers: 16
    learns: [person.pos, ware.at]
    forgets: 1m
    fields: {loot: ware, unease: {type: int, drifts: {to: 0, every: 10s}}}
  pilferer: {is: person}
  theft: {is: deed, of: steal, lasts: 2m}
actions:
  stroll:
    by: person
    goto: "[tile.x + random(21) - 10, tile.y + random(21) - 10]"
    takes: (20 + random(60)) ticks
    effects: [loot.pos = tile, loot = none]
  steal:
    by: pilferer
    with: {w: ware}
    goto: w
    needs: w.at = none
    effects: [w.at = self, loot = w]
    noise: 4
  gossip:
    by: person
    with: {t: theft, p: person}
    goto: p
    reach: 3
    takes: 1s
    effects: [p.memories.deeds += t, inform p of t.actor.pos]
goals:
  wander: {for: person, do: stroll}
  pilfer:
    for: pilferer
    with: {w: nearest ware if ware.at = none}
    do: steal
    priority: 2
    cooldown: 30s
  spread_the_word:
    for: person
    with:
      t: best theft if theft in memories.deeds and theft.actor != self by theft.time
      p: nearest person if sees(self, person) and t not in person.memories.deeds
    do: gossip
    priority: 1
    cooldown: 15s
rules:
  worry: {for: person, with: {t: theft}, when: t in memories.deeds, effects: unease += 1}
