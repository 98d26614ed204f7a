"""Goals: when they begin and end, which one is pursued, and how plans meet a changing world."""

import itertools

import pytest
from programs import run, troupe, write_world

HOUSE = """
world:
  player: {kind: person, at: room}
  fields: {ring: bool, calm: {type: bool, start: true}, axe: {type: bool, start: true}}
kinds:
  place: {}
  person: {fields: {wood: int, fire: bool, fed: bool, answered: int, worry: int, naps: int}}
entities:
  room: {kind: place}
  ned: {kind: person, at: room}
actions:
  chop: {by: person, needs: world.axe, effects: wood += 2, takes: 1s}
  light: {by: person, needs: wood >= 5, effects: [wood -= 5, fire = true], takes: 1s}
  cook: {by: person, needs: fire, effects: fed = true, takes: 1s}
  answer: {by: person, needs: world.ring, effects: [world.ring = false, answered += 1], takes: 0.5s}
  nap: {by: person, effects: naps += 1, takes: 1s}
goals:
"""
EAT = "  eat: {for: person, want: fed, priority: 1}\n"
DOOR = "  door: {for: person, want: not world.ring, priority: 2}\n"
REST = "  rest: {for: person, do: nap}\n"


def ticks(events):
    return [event["tick"] for event in events]


def done(session, actor="ned"):
    return [(event["tick"], event["action"]) for event in session.find("done", actor=actor)]


def actions(session, actor="ned"):
    return [action for _, action in done(session, actor)]


def test_needs_are_chained_to_effects_without_a_gap():
    session = run(HOUSE + EAT, 200)
    assert done(session) == [(20, "chop"), (40, "chop"), (60, "chop"), (80, "light"), (100, "cook")]
    assert (ticks(session.find("goal")), ticks(session.find("met"))) == ([0], [100])


def test_a_goal_outlasts_its_when_but_not_its_while():
    goal = "  eat: {for: person, when: world.ring, while: world.calm, want: fed}"
    script = "5 host set world.ring = true\n6 host set world.ring = false\n30 host set world.calm = false"
    session = run(HOUSE + goal, 200, script)
    assert (ticks(session.find("goal")), ticks(session.find("dropped"))) == ([5], [30])
    assert done(session) == [(25, "chop")]
    assert ticks(session.find("stop")) == [30]
    assert not session.find("fail")


def test_a_goal_begins_again_after_its_cooldown():
    session = run(HOUSE + "  rest: {for: person, do: nap, cooldown: 2s}", 150)
    assert ticks(session.find("goal")) == [0, 60, 120]
    assert ticks(session.find("met")) == [20, 80, 140]


def test_do_sees_to_the_needs_of_its_action():
    session = run(HOUSE + "  dine: {for: person, do: cook, cooldown: 1m}", 200)
    assert actions(session) == ["chop", "chop", "chop", "light", "cook"]


def test_a_more_urgent_goal_interrupts_and_the_other_resumes():
    session = run(HOUSE + EAT + DOOR, 200, "30 host set world.ring = true")
    assert done(session)[:4] == [(20, "chop"), (40, "answer"), (60, "chop"), (80, "chop")]
    assert ticks(session.find("goal", goal="eat")) == [0]
    assert session.entities["ned"]["fed"]


def test_a_tie_goes_to_the_goal_being_pursued_and_then_to_the_first_begun():
    goals = """
  door: {for: person, want: not world.ring, priority: worry}
  sleep: {for: person, when: not world.calm, want: naps >= 1, priority: 1}
"""
    script = "0 host set world.ring = true\n3 host set world.calm = false\n5 host set ned.worry = 1"
    assert actions(run(HOUSE + goals, 100, script)) == ["nap", "answer"]
    script = "1 host set world.calm = false\n2 host set world.ring = true\n2 host set ned.worry = 1"
    eat_first = goals + EAT.replace("priority: 1", "priority: 5")
    assert actions(run(HOUSE + eat_first, 200, script))[-2:] == ["nap", "answer"]


def test_a_keep_is_never_met_and_holds_lesser_goals_back():
    keep = "  stay_warm: {for: person, when: world.calm, keep: fire, priority: 1}\n"
    session = run(HOUSE + keep + REST, 330, "150 host set ned.fire = false\n300 host set world.calm = false")
    assert actions(session) == ["chop", "chop", "chop", "light", "chop", "chop", "light", "nap"]
    assert not session.find("met", goal="stay_warm")
    assert ticks(session.find("dropped", goal="stay_warm")) == [300]


def test_steps_that_have_become_needless_are_skipped():
    session = run(HOUSE + EAT, 200, "10 host set ned.fire = true")
    assert done(session) == [(30, "cook")]


def test_an_action_that_is_still_wanted_goes_on_through_a_new_plan():
    session = run(HOUSE + EAT, 200, "30 host set ned.wood = 0\n50 host set ned.wood += 1")
    assert done(session) == [(20, "chop"), (40, "chop"), (60, "chop"), (80, "light"), (100, "cook")]
    assert len(session.find("start", action="chop")) == 3
    assert not session.find("stop")


def test_a_plan_whose_later_step_breaks_is_given_up_at_once():
    world = HOUSE.replace("needs: fire,", "needs: [fire, world.calm],") + EAT
    session = run(world, 200, "10 host set world.calm = false")
    assert ticks(session.find("stuck")) == [10]
    assert not session.find("done")


def test_no_step_is_taken_towards_a_plan_that_cannot_be_finished():
    session = run(HOUSE.replace("needs: fire,", "needs: [fire, world.ring],") + EAT, 200)
    [stuck] = session.find("stuck")
    assert "world.ring" in stuck["reason"]
    assert not session.find("start")


def test_two_actions_that_need_each_other_are_stuck_at_once():
    assert ticks(run(HOUSE.replace("needs: world.axe", "needs: fire") + EAT, 200).find("stuck")) == [0]


def test_a_stuck_actor_says_so_once_turns_to_its_next_goal_and_picks_up_again():
    noise = "".join(f"{tick} host set ned.wood = {tick % 4}\n" for tick in range(1, 50))
    script = f"0 host set world.axe = false\n{noise}105 host set world.axe = true"
    session = run(HOUSE + EAT + REST, 300, script)
    assert ticks(session.find("stuck")) == [0]
    assert done(session)[:6] == [*((tick, "nap") for tick in range(20, 101, 20)), (125, "chop")]
    assert session.entities["ned"]["fed"]


def test_stuck_is_reported_again_only_after_the_goal_has_had_a_plan():
    goal = "  eat: {for: person, while: world.calm, want: fed}"
    script = """0 host set world.axe = false
5 host set world.calm = false
10 host set world.calm = true
50 host set world.axe = true
55 host set world.axe = false"""
    assert ticks(run(HOUSE + goal, 200, script).find("stuck")) == [0, 55]


def test_an_impossible_number_ends_in_stuck():
    world = HOUSE + "  odd: {for: person, want: wood * wood = 7, priority: 1}\n" + REST
    session = run(world.replace("wood += 2", "wood += 2 + naps"), 400)
    assert len(session.find("stuck")) == 1
    assert "nap" in actions(session)


SHORE = """
world: {fields: {bridge: bool}}
kinds:
  person: {fields: {across: bool, hailed: bool, rested: int}}
entities:
  ned: {kind: person}
actions:
  hail: {by: person, expects: across = true, timeout: 1s}
  walk_round: {by: person, needs: world.bridge, effects: across = true, cost: 9, takes: 3s}
  rest: {by: person, effects: rested += 1}
goals:
  cross: {for: person, want: not not across, priority: 1}
  idle: {for: person, do: rest}
"""


def test_a_failing_step_is_set_aside_for_longer_each_time_and_the_actor_is_not_stuck():
    session = run(SHORE, 1200)
    starts, failures = ticks(session.find("start")), ticks(session.find("fail"))
    assert [start - failures[i] for i, start in enumerate(starts[1:])] == [20, 40, 80, 160, 320, 320]
    assert not session.find("stuck")
    assert session.entities["ned"]["rested"] == 0


def test_success_forgives_earlier_failures():
    session = run(SHORE, 260, "105 host set ned.across = true\n200 host set ned.across = false")
    assert ticks(session.find("start", action="hail")) == [0, 40, 100, 200, 240]


def test_another_way_is_taken_while_a_step_is_set_aside():
    assert done(run(SHORE, 80, "0 host set world.bridge = true")) == [(80, "walk_round")]
    assert done(run(SHORE, 250, "190 host set world.bridge = true")) == [(250, "walk_round")]


TALK = "dialogue: {hello: {for: person, on: talk, lines: [Yes?]}}\n"


def test_a_conversation_holds_an_actor_until_bye():
    session = run(HOUSE + EAT + TALK, 300, "0 ann join\n30 ann talk to ned\n100 ann bye")
    assert done(session)[:2] == [(20, "chop"), (120, "chop")]
    assert session.entities["ned"]["fed"]


def test_only_a_pressing_goal_with_a_plan_ends_a_conversation():
    script = "0 ann join\n30 ann talk to ned\n50 host set world.ring = true\n100 ann bye"
    assert done(run(HOUSE + EAT + DOOR + TALK, 115, script)) == [(20, "chop"), (110, "answer")]
    pressing = DOOR.replace("priority: 2", "priority: 2, pressing: true")
    assert done(run(HOUSE + EAT + pressing + TALK, 85, script))[1:] == [(60, "answer"), (80, "chop")]
    hopeless = "  luck: {for: person, want: worry = 7, pressing: true, priority: 9}\n"
    assert done(run(HOUSE + EAT + hopeless + TALK, 115, script)) == [(20, "chop")]


def test_goals_never_move_a_player():
    session = run(HOUSE + EAT, 200, "0 ann join\n50 ann leave")
    assert not session.find("goal", actor="ann")
    assert not session.find("start", actor="ann")


CAMP = """
world: {fields: {food: int, carried: {type: int, start: 3}}}
kinds:
  cook: {fields: {fed: bool}}
entities:
  ned: {kind: cook}
actions:
  gather: {by: cook, effects: world.food += 3, takes: 1s}
  eat: {by: cook, needs: world.food >= 3, effects: [world.food -= 3, fed = true]}
goals:
  dine: {for: cook, want: fed, counts_on: world.food += world.carried, search: SEARCH}
"""


@pytest.mark.parametrize("search", ["auto", "optimal", "greedy", "shallow"])
def test_an_actor_waits_for_what_it_counts_on_until_that_falls(search):
    world = CAMP.replace("SEARCH", search)
    arrives = run(world, 100, "50 host set world.food = 3\n50 host set world.carried = 0")
    assert done(arrives) == [(51, "eat")]
    falls = run(world, 100, "50 host set world.carried = 0")
    assert done(falls) == [(70, "gather"), (71, "eat")]
    assert not any(session.find(event) for session in (arrives, falls) for event in ("fail", "stuck"))


FIELD = """
map: {size: [40, 9]}
kinds:
  rat: {fields: {hp: {type: int, start: 3}}}
  cat: {fields: {reach: {type: int, start: 2}}}
entities:
  tom: {kind: cat, pos: [10, 4]}
  first: {kind: rat, pos: [20, 4]}
  second: {kind: rat, pos: [30, 4]}
  here: {kind: marker, pos: [12, 4]}
  closer: {kind: marker, pos: [11, 4]}
actions:
  bite: {by: cat, with: {prey: nearest rat}, effects: prey.hp -= 1, takes: 1s}
goals:
  hunt: {for: cat, with: {prey: nearest rat}, while: "CLOSE", want: prey.hp = 0}
rules:
  die: {for: rat, when: hp = 0, effects: remove self}
""".replace("kinds:", "kinds:\n  marker: {}")


@pytest.mark.parametrize(
    "close",
    [
        "distance(self, prey) <= 2",
        "distance(prey, self) < 3",
        "reach >= distance(self, prey) and reach > 0",
        "not distance(self, prey) > 2",
    ],
)
def test_a_goals_nearest_binds_when_it_begins_and_stays(close):
    script = "10 host set second.pos = here.pos\n15 host set first.pos = closer.pos"
    session = run(FIELD.replace("CLOSE", close), 200, script)
    assert [(e["tick"], e["with"]["prey"]) for e in session.find("goal")] == [(10, "second"), (70, "first")]
    assert [e["with"]["prey"] for e in session.find("done")] == ["second"] * 3 + ["first"] * 3


def test_removing_what_a_goal_names_ends_it():
    world = FIELD.replace("CLOSE", "true").replace("want: prey.hp = 0", "want: prey.hp < 0")
    session = run(world, 30, "10 host set remove first")
    assert [(e["tick"], e["with"]) for e in session.find("dropped")] == [(10, {"prey": "first"})]
    assert session.find("goal", tick=10)[0]["with"] == {"prey": "second"}


def test_an_actor_roams_only_while_it_has_nothing_to_do():
    world = """
map: {size: [40, 40]}
world: {fields: {halt: bool}}
kinds: {dog: {speed: 20, roam: {}}}
entities: {rex: {kind: dog, pos: [20, 20]}}
goals: {sit: {for: dog, when: world.halt, keep: true}}
"""
    script = "20 host set world.halt = true\n60 host set world.halt = false"
    places = [run(world, tick, script).entities["rex"]["pos"] for tick in (5, 6, 21, 40, 59, 64, 65)]
    moved = [before != after for before, after in itertools.pairwise(places)]
    assert (moved[0], moved[2], moved[3], moved[5]) == (True, False, False, True)


def test_a_spawned_actor_pursues_its_goals_at_once():
    session = run(HOUSE + EAT, 110, "7 host set spawn person in room")
    assert ticks(session.find("met", actor="person_1")) == [107]


def test_a_goal_that_waits_for_the_clock_starts_on_the_tick():
    session = run(HOUSE.replace("needs: world.axe", "needs: world.seconds >= 2") + EAT, 50)
    assert (ticks(session.find("stuck")), ticks(session.find("start"))) == ([0], [40])


def test_a_step_that_has_been_spoken_is_done_though_its_dialogue_ends_the_goal():
    world = HOUSE.replace("goals:", "  toast: {by: person, takes: dialogue, effects: naps += 1}\ngoals:")
    world += """  cheer: {for: person, while: world.calm, do: toast}
dialogue: {speech: {for: person, on: start toast, lines: [To us.], after: world.calm = false}}"""
    session = run(world, 100)
    assert session.entities["ned"]["naps"] == 1
    assert not session.find("stop")


def test_a_step_is_done_when_a_rule_brings_what_it_expects():
    world = HOUSE.replace("goals:", "  order: {by: person, expects: fed = true, effects: worry += 1}\ngoals:")
    world += EAT + "rules: {serve: {for: person, when: world.ring, effects: fed = true}}"
    assert done(run(world, 20, "9 host set world.ring = true")) == [(10, "order")]


def test_a_goal_with_many_bindings_begins_once_for_each():
    world = """
kinds: {smith: {}, pot: {fields: {whole: bool}}}
entities: {ned: {kind: smith}, pot: {kind: pot, count: 50}}
actions: {mend: {by: smith, with: {pot: pot}, effects: pot.whole = true}}
goals: {repair: {for: smith, with: {pot: pot}, want: pot.whole, cooldown: 1s}}
"""
    session = run(world, 60, "5 host set pot_1.whole = false")
    pots = [f"pot_{number}" for number in [*range(1, 51), 1]]
    assert [event["with"]["pot"] for event in session.find("goal")] == pots
    assert [event["with"]["pot"] for event in session.find("met")] == pots
    assert session.find("goal")[-1]["tick"] == 21


@pytest.mark.threads
def test_a_crowd_does_the_same_on_any_number_of_threads():
    world = HOUSE.replace("ned: {kind: person,", "ned: {kind: person, count: 400,") + EAT + DOOR + REST
    world = world.replace("takes: 1s}", "takes: (1 + random(9)) ticks}")
    script = "9 host set world.ring = true\n12 host set world.axe = false\n25 host set world.axe = true"
    alone, *others = [run(world, 60, script, "--threads", threads) for threads in (1, 2, 8)]
    assert len(alone.find("met", goal="eat")) > 200
    assert others == [alone, alone]


@pytest.mark.parametrize(
    ("narrowed", "plain"),
    [
        ("distance(self, thief) <= 3", "not distance(self, thief) > 3"),
        ("thief.foe = self", "not thief.foe != self"),
    ],
)
def test_bindings_found_through_an_index_are_those_that_trying_all_would_find(narrowed, plain):
    world = """
map: {size: [40, 40]}
kinds:
  guard: {speed: 7, roam: {}, fields: {n: int}}
  thief: {speed: 9, roam: {}, fields: {foe: guard}}
scatter:
  - {kind: guard, count: 10, around: [20, 20], range: 19}
  - {kind: thief, count: 50, around: [20, 20], range: 19}
rules: {eye: {for: thief, every: 0.5s, effects: foe = nearest(guard)}}
goals: {spot: {for: guard, with: {thief: thief}, while: "NEAR", want: n < 0}}
"""
    session = run(world.replace("NEAR", narrowed), 150)
    assert len(session.find("dropped")) > 10
    assert session == run(world.replace("NEAR", plain), 150)


def test_a_crowd_of_hopeless_searches_holds_up_neither_easy_nor_middling_ones():
    world = """
kinds: {person: {fields: {wood: int, stone: int}}, dreamer: {is: person}}
entities: {dreamer: {kind: dreamer, count: 30}, ned: {kind: person}, mason: {kind: person}}
actions:
  chop: {by: person, effects: wood += 2}
  burn: {by: person, needs: wood >= 4, effects: [wood -= 4, stone += 1]}
goals:
  dream: {for: dreamer, want: [wood * wood = 5, stone >= 1]}
  easy: {for: ned, want: stone >= 1}
  middling: {for: mason, want: wood * stone = 1800}
"""
    session = run(world, 45)
    assert session.find("start", actor="ned")[0]["tick"] <= 1
    assert session.find("start", actor="mason")
    assert 1 <= len(session.find("stuck")) < 30


ATTIC = """
kinds: {room: {}, thing: {}, npc: {fields: {fed: bool}}}
entities:
  hall: {kind: room}
  attic: {kind: room}
  chest: {kind: thing, at: attic, hidden: %s}
  purse: {kind: thing, at: chest}
  coin: {kind: thing, at: purse}
  ann: {kind: npc, at: hall}
actions:
  walk: {by: npc, with: {to: room}, effects: self.at = to}
  eat: {by: npc, effects: fed = true}
goals:
  lunch: {for: npc, want: fed, priority: -1}
  find: {for: npc, want: 'sees(self, coin)'}
"""


def test_a_plan_sees_into_nested_containers():
    assert actions(run(ATTIC % "false", 20), "ann") == ["walk", "eat"]


def test_a_goal_to_see_into_a_hidden_container_is_stuck():
    session = run(ATTIC % "true", 20)
    assert actions(session, "ann") == ["eat"]
    assert session.find("stuck", goal="find")


def test_a_plan_walks_round_a_wall_to_see():
    world = """
map: {rows: ["a.#..", "..#.c", "....."], legend: {a: ann, c: coin}}
kinds: {thing: {}, npc: {sight: 3}}
entities: {ann: {kind: npc}, coin: {kind: thing}}
actions: {approach: {by: npc, with: {it: thing}, goto: it}}
goals: {find: {for: npc, want: 'sees(self, coin)'}}
"""
    assert run(world, 60).find("met", goal="find")


def test_sight_may_depend_on_what_another_kind_sees_but_not_on_itself():
    world = """
map: {size: [9, 9]}
kinds: {owl: {}, npc: {sight: "9 if sees(%s, self) else 1", fields: {n: int}}}
entities: {hoot: {kind: owl, pos: [5, 5]}, ann: {kind: npc, pos: [0, 0]}}
actions: {count: {by: npc, effects: n += 1}}
goals: {find: {for: npc, want: [n > 0, 'sees(self, hoot)']}}
"""
    assert run(world % "hoot", 5).find("met", goal="find")
    assert "`sight` cannot use `sees`" in troupe("check", write_world(world % "ann"), status=2).stderr


def diner(hunger, rest=""):
    return f"""
kinds: {{person: {{fields: {{hunger: {hunger}}}}}, nurse: {{}}}}
entities: {{ida: {{kind: person, hunger: 50}}, nan: {{kind: nurse}}}}
actions:
  eat: {{by: person, effects: hunger = 0, takes: 2s}}
  feed: {{by: nurse, effects: ida.hunger = 0, takes: 1s}}
goals:
  lunch: {{for: person, when: hunger >= 50, want: hunger = 0}}
{rest}
"""


@pytest.mark.parametrize(
    ("hunger", "rest", "meals"),
    [
        ("{type: int, drifts: {to: 100}}", "", [40]),
        ("{type: int, drifts: {to: 100, every: 1 tick}}", "", [40, 129]),
        ("int", "rules: {crave: {for: person, on: eat, effects: hunger += 1}}", [40]),
        ("int", "rules: {crave: {for: person, when: hunger = 0, effects: hunger = 1}}", [40]),
        ("int", "rules: {crave: {for: person, every: 1 tick, effects: hunger += 1}}", [40, 129]),
    ],
)
def test_a_goal_is_met_though_drift_or_a_rule_undoes_it_in_the_same_tick(hunger, rest, meals):
    result = run(diner(hunger, rest), 150)
    assert [event["tick"] for event in result.find("met")] == meals
    assert [event["tick"] for event in result.find("start")] == [tick - 40 for tick in meals]


@pytest.mark.parametrize(
    ("rest", "script"),
    [("  care: {for: nurse, do: feed, cooldown: 1h}", ""), ("", "20 host set ida.hunger = 0")],
)
def test_the_same_holds_when_someone_else_meets_it(rest, script):
    result = run(diner("{type: int, drifts: {to: 100, every: 1 tick}}", rest), 60, script)
    assert [event["tick"] for event in result.find("met", actor="ida")] == [20]
    assert not result.find("done", actor="ida")
