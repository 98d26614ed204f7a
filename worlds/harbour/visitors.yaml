# The players, and what they can do.
world:
  player: {kind: visitor, glyph: "@", color: yellow, image: art/detective.svg}

kinds:
  visitor:
    is: person
    sight: 4 if world.phase = night else 9
    speed: 0 if sentence > 0 else 7
    fields:
      guesses: {type: int, start: 2, min: 0, label: accusations left}
      solved: {type: int, label: cases solved}

functions:
  willing: {with: {v: visitor}, is: "self.mood.cheer + self.opinion[v] >= 25"}
  i_am: {with: {who: resident}, is: self = who}
  is_news_to: {with: {v: visitor, n: news}, is: n != none and n not in v.memories.deeds}
  # These look into the player's journal, which no resident could.
  knows_of: {with: {v: visitor, g: garment}, is: truth(any(c.garment = g for c in clue if c in v.memories.deeds))}
  misfit:
    with: {v: visitor, t: theft}
    is: truth(best(c for c in clue if c in v.memories.deeds and t in v.memories.deeds and t.actor not in c.garment.wearers by c.time))
  fresh_lead:
    with: {v: visitor}
    is: best(l for l in lead if l in self.memories.deeds and l.actor != self and truth(l not in v.memories.deeds) by age(l.actor))

actions:
  think: {by: visitor, verbs: [think, hint]}
  find:
    by: visitor
    with: {who: resident}
    needs: {check: world.phase != night, else: The ferry has not tied up yet.}
    goto: who
    reach: 2
    verbs: [find $who, go to $who]
    tell_self: You find $who.
  walk:
    by: visitor
    with: {spot: place}
    needs: {check: world.phase != night, else: The ferry has not tied up yet.}
    goto: spot
    verbs: [go to $spot]
    tell_self: You come to $spot. $spot.description
  look_up:
    by: visitor
    with: {g: garment}
    needs: {check: "sees(self, counter)", else: Winnie's ledger is in the shop.}
    goto: counter
    verbs: [look up $g, who wears $g]
    tell_self: Winnie's ledger shows that she sold $g to $g.wearers.
  accuse:
    by: visitor
    with: {who: suspect}
    needs:
      - {check: world.phase = day, else: There is no case to answer just now.}
      - {check: guesses > 0, else: Tuck has stopped listening to you. You can still help a friend.}
    goto: tuck
    reach: 3
    verbs: [accuse $who]
    effects:
      - guesses -= 1 if who != world.thief
      - who.opinion[self] -= 60
      - solved += 1 if who = world.thief
      - world.sleuth = self if who = world.thief
      - world.phase = dusk if who = world.thief
      - world.began = world.seconds if who = world.thief

  haul: {by: visitor, goto: quay, takes: 4s, effects: coins += 1, verbs: [haul crates, work], tell_self: You haul a crate and earn a coin.}
  buy:
    by: visitor
    with: {ware: bun}
    needs: [ware.at = counter, {check: coins >= 1, else: "You have no coin. Haul crates, or forget your upbringing."}]
    goto: counter
    effects: [coins -= 1, ware.at = self]
    verbs: [buy $ware]
    tell_self: You buy $ware.
  steal:
    by: visitor
    with: {ware: item}
    needs: {check: ware.at = counter, else: That is not lying about.}
    goto: counter
    effects: ware.at = self
    verbs: [steal $ware]
    tell: $self slips $ware up a sleeve.
    tell_self: You slip $ware up your sleeve.
  shut:
    by: visitor
    with: {door: door}
    needs: {check: door.open, else: It is shut already.}
    goto: door
    effects: door.open = false
    verbs: [shut $door, close $door]
  hide:
    by: visitor
    with: {barrel: nearest barrel}
    goto: barrel
    effects: at = barrel
    verbs: [hide, hide in $barrel]
    tell: $self climbs into $barrel.
    tell_self: You climb into $barrel and think like a herring.
  stow:
    by: visitor
    with: {thing: item, barrel: barrel}
    needs: {check: thing.at = self, else: You are not carrying that.}
    goto: barrel
    effects: thing.at = barrel
    verbs: [put $thing in $barrel]
    tell_self: You push $thing to the bottom of $barrel.
  search:
    by: visitor
    with: {barrel: barrel}
    goto: barrel
    takes: 1s
    effects: i.at = self for i in item if i.at = barrel
    verbs: [search $barrel]
    tell_self: You plunge an arm into $barrel, up to the shoulder.
  share:
    by: visitor
    with: {who: person, d: deed}
    needs: [d in memories.deeds, who != self, "sees(self, who)"]
    goto: who
    effects: who.memories.deeds += d
    verbs: [tell $who about $d]
    tell: $self whispers to $who.
    tell_self: You tell $who that $d.
  slander:
    by: visitor
    with: {who: person, victim: person}
    needs: [who != self, victim != who, "sees(self, who)", {check: world.phase = day and victim != ulm, else: Nobody would believe that.}]
    goto: who
    effects: [spawn theft as t with actor = victim and ware = herring, memories.deeds += t, who.memories.deeds += t]
    verbs: [tell $who that $victim did it]
    tell: $self whispers to $who.
    tell_self: You tell $who that you saw $victim take the Herring. You hardly blush.

rules:
  find_herring:
    for: visitor
    when: [herring.at = self, "not knows_of(self, world.thief.coat)"]
    effects: [spawn clue as c with garment = world.thief.coat, memories.deeds += c]

dialogue:
  Found: {when: herring.at = self}
