# Constable Tuck acts on what he has seen or been told, and looks for people where he believes them to be.
functions:
  # The liar does not dare to face him, and leaves that to others.
  must_report:
    with: {t: theft}
    is: [t in self.memories.deeds, not t.punished, t.actor != self, self != tuck, self != world.liar, world.phase = day]

actions:
  look_round: {by: resident, with: {spot: place}, goto: spot, reach: 3, label: looking for the constable}
  report:
    by: resident
    with: {t: theft}
    needs: t in memories.deeds
    goto: tuck
    takes: 1s
    label: running to the constable
    effects: [tuck.memories.deeds += t, inform tuck of t.actor.pos]
    tell: "$self tells Constable Tuck that $t."
  arrest:
    by: constable
    with: {t: theft}
    goto: t.actor
    label: making an arrest
    effects:
      - t.punished = true
      - t.actor.pos = stocks.pos
      - t.actor.sentence = 150 if t.ware = herring and t.actor.kind = suspect else 15
      - remove b for b in bun if b.at = t.actor

goals:
  tell_on: {for: resident, with: {t: theft}, while: must_report(t), want: t in tuck.memories.deeds, priority: 45}
  look_for_tuck:
    for: resident
    with: {spot: best place by age(place)}
    while: [tuck.pos = none, any(t not in tuck.memories.deeds for t in theft if must_report(t))]
    do: look_round
    priority: 40
  justice:
    for: constable
    with: {t: theft}
    while: [t in memories.deeds, t.actor != self, world.phase = day]
    want: t.punished
    priority: 50
    pressing: true
  patrol: {for: constable, with: {spot: best place by age(place)}, while: world.phase = day, do: loiter, priority: 10}

rules:
  disapprove:
    for: resident
    with: {t: theft}
    when: [t in memories.deeds, t.actor.kind = visitor]
    effects: opinion[t.actor] -= 40
  pardon:
    for: constable
    when: retraction != none
    effects: [retraction.victim.sentence = 0, t.punished = true for t in theft if t.actor = retraction.victim]
