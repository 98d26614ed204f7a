# The case. Each night the seed picks a thief, a liar, and those who cannot sleep. What they see and hear is up to the simulation.
world:
  fields:
    thief: {type: suspect, seen_by: host}
    liar: {type: suspect, seen_by: host}
    scapegoat: {type: suspect, seen_by: host}
    cache: {type: barrel, seen_by: host}
    sleuth: {type: visitor, seen_by: host}

kinds:
  # A witness keeps a clue until asked for it. News goes round by itself.
  clue: {is: deed, title: the thief wore $garment, fields: {garment: garment}}
  glimpse: {is: clue, fields: {near: place}}
  footsteps: {is: clue}
  news: {is: deed}
  lead: {is: news, title: $actor was up last night and noticed something}
  confession: {is: news, title: $actor lied about $victim, fields: {victim: person}}
  theft: {is: news, of: steal, title: $actor stole $ware, lasts: 1h if ware = herring else 90s, fields: {punished: bool}}

  resident:
    fields:
      hint: {type: lead, seen_by: host}
    derived:
      seen: best(c for c in glimpse if c in memories.deeds by c.time)
      heard: best(c for c in footsteps if c in memories.deeds by c.time)
      rumour: best(t for t in theft if t in memories.deeds and t.ware = herring by -t.time)
      scandal: best(t for t in theft if t in memories.deeds and t != rumour by t.time)
      retraction: best(c for c in confession if c in memories.deeds by c.time)

entities:
  herring: {kind: item, title: the Silver Herring, glyph: "%", image: art/herring.svg, at: chapel, description: The luck of Gullwick. It squints.}

actions:
  smash_case: {by: suspect, needs: herring.at = chapel, goto: chapel, takes: 2s, noise: 13, effects: herring.at = self}
  invent_a_story:
    by: suspect
    effects: [spawn theft as t with actor = world.scapegoat and ware = herring and time = world.tick - 20s, memories.deeds += t]
  stash: {by: suspect, with: {barrel: barrel}, needs: herring.at = self, goto: barrel, takes: 1s, effects: herring.at = barrel}

goals:
  heist:
    for: suspect
    when: [self = world.thief, world.clock >= 7]
    while: world.phase = night
    want: herring.at = world.cache
    priority: 100
  cover_up: {for: suspect, when: [self = world.liar, world.phase = day, rumour = none], do: invent_a_story, priority: 100}

rules:
  pick_thief:
    for: world
    when: [phase = night, thief = none]
    effects: [thief = pick(suspect), cache = pick(b for b in barrel if b != apple_barrel)]
  pick_liar:
    for: world
    when: [thief != none, liar = none]
    effects: liar = pick(s for s in suspect if s != thief)
  pick_scapegoat:
    for: world
    when: [liar != none, scapegoat = none]
    effects:
      - scapegoat = pick(s for s in suspect if s != liar and s.coat != thief.coat and s.hat != thief.hat)
      - s.haunt = pick([well, stocks, tavern, quay, nets, boatyard, garden]) for s in suspect if s != thief and s != liar and random(5) < 3

  # It is too dark for faces.
  catch_a_glimpse:
    for: suspect
    when: [herring.at = world.thief, world.phase = night, self != world.thief, seen = none, heard = none, "sees(self, world.thief)"]
    effects:
      - spawn glimpse as c with garment = (world.thief.hat if random(5) = 0 else world.thief.coat) and near = nearest(place)
      - memories.deeds += c
  hear_footsteps:
    for: suspect
    on_hearing: smash_case
    effects: [spawn footsteps as c with garment = world.thief.shoes, memories.deeds += c]

  dawn:
    for: world
    when: [phase = night, herring.at = cache, thief.doing = sleep, thief.pos = thief.bed]
    effects: [phase = day, began = world.seconds, d.open = true for d in door]
  drop_hints:
    for: suspect
    when: [world.phase = day, seen != none or heard != none]
    effects: [spawn lead as l with actor = self, memories.deeds += l]
  take_offence:
    for: suspect
    with: {t: theft}
    when: [t in memories.deeds, t.actor = self]
    effects: mood.cheer -= 30
  time_is_up:
    for: world
    when: [phase = day, "clock >= 600 or (any(not v.away for v in visitor) and all(v.guesses = 0 or v.away for v in visitor))"]
    effects: [phase = dusk, began = world.seconds]
  nightfall:
    for: world
    when: [phase = dusk, clock >= 35]
    effects:
      - phase = night
      - began = world.seconds
      - thief = none
      - liar = none
      - scapegoat = none
      - sleuth = none
      - herring.at = chapel
      - remove d for d in deed
      - s.haunt = none for s in suspect
      - v.pos = ulm.pos for v in visitor
      - v.guesses = 2 for v in visitor
  amnesty: {for: person, when: [world.phase != day, sentence > 0], effects: sentence = 0}

# What sets off these nodes of story.yarn.
dialogue:
  Dawn: {when: world.phase = day}
  Dusk: {when: [world.phase = dusk, self = world.thief]}
  LastCall: {when: [world.phase = day, world.clock >= 480]}
