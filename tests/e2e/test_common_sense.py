"""Everyday situations, written as an author would write them first: commitment, reach, doors and claims."""

import itertools
import json
import math

import pytest
from programs import WORLDS, run, troupe, write_world


def first(session, event, **details):
    return session.find(event, **details)[0]["tick"]


def done(session, actor):
    return [" ".join([e["action"], *map(str, e["with"].values())]) for e in session.find("done", actor=actor)]


NEEDS = """
kinds:
  place: {fields: {exits: set of place}}
  man:
    fields:
      hunger: {type: int, start: 50, min: 0, max: 1000, drifts: {to: 1000, by: 2, every: 2s}}
      thirst: {type: int, start: 50, min: 0, max: 1000, drifts: {to: 1000, by: 3, every: 3s}}
      alarm: bool
goals:
  fed: {for: man, when: hunger >= 50, want: hunger < 10, priority: hunger%s}
  quenched: {for: man, when: thirst >= 50, want: thirst < 10, priority: thirst}
"""
ON_A_MAP = """
map: {size: [41, 1]}
entities:
  table: {kind: place, pos: [0, 0]}
  well: {kind: place, pos: [40, 0]}
  bo: {kind: man, pos: [20, 0]}
actions:
  eat: {by: man, goto: table, takes: 5s, effects: hunger = 0}
  drink: {by: man, goto: well, takes: 5s, effects: thirst = 0}
  hush: {by: man, effects: alarm = false}
"""


def test_two_rising_needs_are_met_one_after_the_other():
    session = run(NEEDS % "" + ON_A_MAP, 600)
    assert done(session, "bo") == ["eat", "drink"] and not session.find("stop")


def test_they_are_in_rooms_too():
    rooms = "".join(
        f"  r{n}: {{kind: place, exits: [r{max(n - 1, 0)}, r{min(n + 1, 10)}]}}\n" for n in range(11)
    )
    world = f"""
entities:
  bo: {{kind: man, at: r5}}
{rooms}actions:
  walk: {{by: man, with: {{to: place}}, needs: to in at.exits, effects: at = to, takes: 1s}}
  eat: {{by: man, needs: at = r0, takes: 5s, effects: hunger = 0}}
  drink: {{by: man, needs: at = r10, takes: 5s, effects: thirst = 0}}
"""
    steps = done(run(NEEDS % "" + world, 900), "bo")
    assert [step for step in steps if not step.startswith("walk")] == ["eat", "drink"]


@pytest.mark.parametrize(
    "commitment, thirst, breaks_off",
    [("", 70, False), ("", 200, True), (", commitment: 5", 70, True), (", commitment: 500", 200, False)],
)
def test_only_a_far_more_urgent_goal_breaks_off_a_step(commitment, thirst, breaks_off):
    script = f"0 host set bo.hunger = 56\n120 host set bo.thirst = {thirst}"
    world = (NEEDS % commitment).replace("by: 3, every: 3s", "by: 1, every: 1h")
    assert [event["tick"] for event in run(world + ON_A_MAP, 150, script).find("stop")] == [120] * breaks_off


@pytest.mark.parametrize("priority", ["60", "hunger + 1"])
def test_a_goal_that_has_just_begun_interrupts_at_once(priority):
    world = NEEDS % "" + f"  quiet: {{for: man, want: not alarm, priority: {priority}}}\n" + ON_A_MAP
    assert first(run(world, 150, "100 host set bo.alarm = true"), "start", action="hush") == 100


def test_why_says_that_a_goal_waits_for_the_running_step():
    run(NEEDS % "" + ON_A_MAP, 130, "120 host set bo.thirst = 70", "--db", "bo.db")
    assert (
        "fed is in the middle of a step, which only a priority above" in troupe("why", "bo.db", "bo").stdout
    )


@pytest.mark.parametrize("count", [2, 3, 7])
def test_the_lonely_finish_their_chats(count):
    world = f"""
kinds:
  npc: {{fields: {{lonely: {{type: int, start: 30, min: 0, max: 100, drifts: {{to: 100}}}}}}}}
entities: {{npc: {{kind: npc, count: {count}}}}}
actions:
  chat: {{by: npc, with: {{friend: npc}}, together: friend, takes: 3s,
    effects: [lonely = 0, friend.lonely = 0]}}
goals:
  company: {{for: npc, when: lonely >= 30, do: chat, priority: lonely}}
"""
    session = run(world, 560)
    assert not session.find("stop") and all(session.find("done", actor=f"npc_{n + 1}") for n in range(count))


HUNT = """
world: {player: {kind: hero, pos: [2, 0]}, fields: {gap: int}}
map: {size: [120, 3]}
kinds:
  hero: {speed: 4, fields: {bitten: int, home: bool}}
  dog: {speed: %d}
entities:
  bo: {kind: hero, pos: [8, 1]}
  rex: {kind: dog, pos: [0, 1]}
actions:
  go_home: {by: hero, goto: "[119, 1]", effects: home = true}
  bite: {by: dog, with: {prey: hero}, goto: prey,
    effects: [prey.bitten += 1, "world.gap = distance(self, prey)"], %s}
goals:
  walk: {for: hero, want: home}
  hunt: {for: dog, want: bo.bitten >= 3}
"""


@pytest.mark.parametrize(
    "keys",
    [
        "takes: 0.5s",
        'takes: 0.5s, needs: "distance(self, prey) <= 1"',
        'takes: 2s, needs: "prey.bitten < 9 and 2 > distance(prey, self)"',
        'takes: 3 ticks, needs: "distance(self, prey) <= 1.5"',
    ],
)
def test_a_fast_dog_bites_a_walking_man(keys):
    session = run(HUNT % (8, keys), 400)
    assert session.entities["bo"]["bitten"] == 3 and session.entities["world"]["gap"] == 1
    assert not session.find("fail")


def test_a_bite_fails_if_its_prey_has_got_away_and_is_tried_again_at_once():
    world = (HUNT % (1, "takes: 2s")).replace("pos: [0, 1]", "pos: [7, 1]")
    session = run(world, 44, "", "--db", "hunt.db")
    assert (
        session.find("fail")[0]["reason"] == "It is out of reach." and session.entities["bo"]["bitten"] == 0
    )
    assert (
        session.entities["rex"]["doing"] == "bite"
        and "Set aside" not in troupe("why", "hunt.db", "rex").stdout
    )


def test_a_need_on_the_distance_that_the_walk_does_not_meet_is_a_failure():
    session = run(HUNT % (8, 'reach: 5, needs: "distance(self, prey) <= 2"'), 100)
    assert (
        "It needs distance(rex, bo) <= 2" in session.find("fail")[0]["reason"]
        and len(session.find("fail")) < 4
    )


def world_of(rows, actions, want="water", kinds="", entities="", goal=""):
    return f"""
map:
  rows: {json.dumps(rows)}
  legend: {{b: bo, W: well, D: door, L: {{kind: door, locked: true}}, k: key, l: loaf, R: rock, S: sentry}}
kinds:
  door: {{fields: {{open: bool, locked: bool}}, solid: not open}}
  spring: {{solid: true}}
  rock: {{solid: true}}
  sentry: {{solid: not bribed, yields: false, roam: {{skip: "true"}}, fields: {{bribed: bool}}}}
  key: {{}}
  loaf: {{}}
  man: {{fields: {{water: bool, fed: bool, keys: int}}{kinds}}}
entities: {{well: {{kind: spring}}, bo: {{kind: man}}{entities}}}
actions:
{"".join(f"  {name}: {{by: man, {keys}}}{chr(10)}" for name, keys in actions.items())}
goals:
  aim: {{for: bo, {goal or f"want: {want}"}}}
"""


DRAW = {"draw": "goto: well, effects: water = true"}
OPEN = DRAW | {"open": "with: {d: door}, goto: d, needs: not d.locked, effects: d.open = true"}
KEYS = OPEN | {
    "unlock": "with: {d: door}, goto: d, needs: keys > 0, effects: [d.locked = false, keys -= 1]",
    "take": "with: {k: key}, goto: k, effects: [keys += 1, remove k]",
}


def steps_in(rows, actions, ticks=600, **more):
    session = run(world_of(rows, actions, **more), ticks)
    assert not session.find("fail")
    return done(session, "bo")


@pytest.mark.parametrize("reach, gap", [(3, 3), (6, 6), ("2 + 2", 4)])
def test_a_bow_is_shot_from_its_reach(reach, gap):
    session = run(
        world_of(["b.........W"], {"draw": f"goto: well, reach: {reach}, effects: water = true"}), 100
    )
    assert session.entities["bo"]["water"] and session.entities["bo"]["pos"] == [10 - gap, 0]


def test_it_reaches_over_a_gate_but_not_through_a_wall():
    shoot = {"draw": "goto: well, reach: 4, effects: water = true"}
    assert steps_in(["b...L.W"], shoot) == ["draw"]
    assert steps_in(["b...#.W"], shoot) == []


@pytest.mark.parametrize(
    "keys, message", [("reach: 2", "has no `goto`"), ("goto: well, reach: 0", "at least 1")]
)
def test_a_reach_that_makes_no_sense_is_refused(keys, message):
    assert message in troupe("check", write_world(world_of(["bW"], {"draw": keys})), status=2).stderr


def test_nothing_is_reached_between_two_walls():
    assert steps_in(["b.#.", ".#W#", "..#."], DRAW) == []
    assert steps_in(["b...", ".#W#", "..#."], DRAW) == ["draw"]


def test_the_side_door_is_opened_when_the_gate_is_locked():
    assert steps_in(["b..L..W", "...#...", "...#...", "...D..."], OPEN) == ["open door_2", "draw"]


def test_and_when_its_key_is_further_off():
    rows = ["k" + "." * 30 + "b..L..W", "." * 34 + "#...", "." * 34 + "D..."]
    assert steps_in(rows, KEYS) == ["open door_2", "draw"]


def test_but_not_when_the_key_is_at_hand():
    rows = ["kb.L..W", *["...#..."] * 20, "...D..."]
    assert steps_in(rows, KEYS) == ["take key_1", "unlock door_1", "open door_1", "draw"]


@pytest.mark.parametrize("locked", [12, 90])
def test_the_one_door_among_many_that_can_be_opened_is_found(locked):
    rows = ["b..L..W", *["...#..k", "...L..."] * locked, "...#...", "...D..."]
    assert steps_in(rows, KEYS, 2500) == [f"open door_{locked + 2}", "draw"]


def test_one_key_is_spent_on_the_way_that_takes_only_one():
    rows = ["kb.L.L.W", "...###..", "...###..", "...###..", "...L...."]
    assert steps_in(rows, KEYS) == ["take key_1", "unlock door_3", "open door_3", "draw"]


def test_a_near_door_is_opened_rather_than_a_long_way_walked():
    assert steps_in(["b" + "." * 40, "D" + "#" * 39 + ".", "." * 41, "W" + "#" * 40], OPEN) == [
        "open door_1",
        "draw",
    ]


def test_a_short_way_is_walked_rather_than_a_dear_door_opened():
    dear = OPEN | {"open": OPEN["open"] + ", cost: 30"}
    assert steps_in(["b...", "D##.", "....", "W###"], dear) == ["draw"]


def test_a_gate_is_opened_by_its_lever_elsewhere():
    pull = DRAW | {"pull": "goto: lever, effects: gate.open = true"}
    entities = ", gate: {kind: door, pos: [8, 0]}, lever: {kind: rock, pos: [0, 0]}"
    assert steps_in(["....b.....W"], pull, entities=entities) == ["pull", "draw"]


SHUT = OPEN | {"close": "with: {d: door}, goto: d, needs: d.open, effects: d.open = false"}


@pytest.mark.parametrize("length", [4, 150])
def test_a_door_is_shut_from_the_inside(length):
    actions = SHUT | {"draw": "goto: well, needs: not gate.open, effects: water = true"}
    rows = ["b" + "." * 2 * length + "W"]
    entities = f", gate: {{kind: door, pos: [{length}, 0]}}"
    assert steps_in(rows, actions, 2000, entities=entities) == ["open gate", "close gate", "draw"]
    entities = f", gate: {{kind: door, open: true, pos: [{length}, 0]}}"
    assert steps_in(rows, actions, 2000, entities=entities) == ["close gate", "draw"]


def test_and_from_the_outside_by_one_who_leaves():
    actions = SHUT | {"rest": "goto: bed, needs: [water, not gate.open], effects: fed = true"}
    entities = ", bed: {kind: rock, pos: [0, 0]}, gate: {kind: door, pos: [6, 0]}"
    steps = steps_in(["..b.......W"], actions, entities=entities, want="fed")
    assert steps == ["open gate", "draw", "close gate", "rest"]


def test_an_airlock_is_passed_one_door_at_a_time():
    actions = SHUT | {
        "open": "with: {d: door}, goto: d, needs: not any(e.open for e in door), effects: d.open = true"
    }
    assert steps_in(["b..D...D.W"], actions) == ["open door_1", "close door_1", "open door_2", "draw"]


def test_a_lever_that_opens_one_gate_and_shuts_the_next_is_not_pulled_for_ever():
    swap = "with: {r: rock}, goto: r, effects: [inner.open = not inner.open, outer.open = not outer.open]"
    gates = ", inner: {kind: door, pos: [4, 1]}, outer: {kind: door, open: true, pos: [8, 1]}"
    with_two = ["#R####R####", "b.........W"]
    assert steps_in(with_two, DRAW | {"pull": swap}, entities=gates) == ["pull rock_1", "pull rock_2", "draw"]
    session = run(world_of(["#R#########", with_two[1]], DRAW | {"pull": swap}, entities=gates), 200)
    assert session.find("stuck") and not done(session, "bo")


def test_doors_in_a_row_are_opened_in_order():
    assert steps_in(["b.D.D.D.W"], OPEN) == ["open door_1", "open door_2", "open door_3", "draw"]


@pytest.mark.parametrize("search", ["auto", "shallow"])
@pytest.mark.parametrize("parameter", ["loaf", "nearest loaf"])
@pytest.mark.parametrize("pantry", ["lL", "l#"], ids=["locked", "walled"])
def test_the_loaf_in_the_open_is_eaten(parameter, pantry, search):
    eat = OPEN | {"eat": f"with: {{l: {parameter}}}, goto: l, effects: [fed = true, remove l]"}
    assert steps_in([pantry + "b.......lW"], eat, goal=f"want: fed, search: {search}") == ["eat loaf_2"]


def test_a_goal_about_the_nearest_loaf_takes_the_next():
    eat = OPEN | {"eat": "with: {l: loaf}, goto: l, effects: [fed = true, remove l]"}
    goal = "with: {l: nearest loaf}, when: not fed, do: eat"
    assert steps_in(["llLb......DlW"], eat, goal=goal) == ["open door_2", "eat loaf_3"]


def test_the_loaf_behind_a_long_wall_is_further_off():
    eat = {"eat": "with: {l: loaf}, goto: l, effects: [fed = true, remove l]"}
    assert steps_in(["l#b......lW", *[".#........."] * 12, "..........."], eat, want="fed") == ["eat loaf_2"]


def test_a_rock_is_smashed_only_where_it_bars_the_only_way():
    smash = DRAW | {"smash": "with: {r: rock}, goto: r, effects: remove r"}
    assert steps_in(["b.R..W"], smash) == ["smash rock_1", "draw"]
    assert steps_in(["b.R..W", "......"], smash) == ["draw"]


def test_a_sentry_is_dealt_with():
    bribe = DRAW | {"bribe": "with: {s: sentry}, goto: s, effects: s.bribed = true"}
    assert steps_in(["b.S..W"], bribe) == ["bribe sentry_1", "draw"]


@pytest.mark.parametrize(
    "rows, actions, reason",
    [
        (["b.#.W"], OPEN, "draw needs a way to well"),
        (["b.R.W"], OPEN, "draw needs rock_1 out of the way"),
        (["b.D.W"], DRAW, "draw needs door_1 out of the way"),
        (["b.L.W"], OPEN, "open(door_1) needs not door_1.locked"),
    ],
)
def test_having_no_way_is_being_stuck_for_that_reason(rows, actions, reason):
    session = run(world_of(rows, actions), 200)
    assert len(session.find("stuck")) == 1 and reason in session.find("stuck")[0]["reason"]
    assert not session.find("fail")


@pytest.mark.parametrize(
    "change", ["door_1.open = true", "door_1.pos = [2, 1]", "well.pos = [0, 1]", "bo.pos = [4, 1]"]
)
def test_a_walker_goes_on_in_the_tick_in_which_the_way_clears(change):
    session = run(world_of(["b.L....W", "..#....."], DRAW), 600, f"500 host set {change}")
    assert session.entities["bo"]["water"] and first(session, "start") <= 530


def test_a_door_that_shuts_on_the_way_is_opened_without_a_pause():
    script = "0 host set door_1.open = true\n5 host set door_1.open = false"
    session = run(world_of(["b......D..W"], OPEN), 60, script)
    assert done(session, "bo") == ["open door_1", "draw"]


def test_a_job_that_is_walled_in_does_not_hold_up_a_lesser_one():
    world = world_of(["l#.b.lW"], {"eat": "with: {l: loaf}, goto: l, effects: remove l"},
                     goal="with: {l: loaf}, do: eat, priority: 9 - l.tile.x")  # fmt: skip
    assert first(run(world, 100), "done") < 20


WELL = """
map: {size: [210, 3]}
kinds:
  spring: {}
  man: {fields: {water: bool, thirsty: bool}}
entities:
  well: {kind: spring, pos: [0, 0]}
  far: {kind: man, pos: [200, 0], thirsty: true}
  %s
actions:
  draw: {by: man, with: {w: %s}, goto: w, claims: w, takes: 1s, effects: water = true}
goals:
  drink: {for: man, when: thirsty, want: water}
"""


@pytest.mark.parametrize("parameter", ["spring", "nearest spring"])
@pytest.mark.parametrize("x", [1, 12])
def test_a_claim_from_afar_keeps_nobody_waiting(parameter, x):
    session = run(
        WELL % (f"near: {{kind: man, pos: [{x}, 0]}}", parameter), 1100, "5 host set near.thirsty = true"
    )
    assert first(session, "done", actor="near") <= 26 + 5 * x and first(session, "done", actor="far") < 1030


def test_those_who_are_there_take_turns_before_one_who_is_not():
    script = "".join(f"5 host set near_{n}.thirsty = true\n" for n in (1, 2, 3))
    session = run(WELL % ("near: {kind: man, count: 3, pos: [1, 0]}", "spring"), 100, script)
    assert [(e["tick"], e["actor"]) for e in session.find("done")] == [
        (25, "near_1"),
        (45, "near_2"),
        (65, "near_3"),
    ]


def test_one_who_was_overtaken_waits_on_arriving():
    session = run(
        WELL % ("near: {kind: man, pos: [1, 0]}", "spring"), 1100, "985 host set near.thirsty = true"
    )
    assert first(session, "start", actor="far") == first(session, "done", actor="near") == 1005


def mine(rows):
    return f"""
map: {{rows: {json.dumps(rows)}, legend: {{m: miner, w: porter, V: vein, E: east}}}}
kinds:
  vein: {{}}
  rock: {{solid: true}}
  man: {{solid: true}}
  miner: {{is: man}}
  porter: {{is: man, fields: {{through: bool}}}}
entities: {{east: {{kind: rock}}}}
actions:
  dig: {{by: miner, with: {{v: nearest vein}}, goto: v, claims: v, takes: 1s}}
  cross: {{by: porter, goto: east, effects: through = true}}
goals:
  work: {{for: miner, do: dig}}
  pass: {{for: porter, want: through}}
"""


def test_one_who_works_without_a_break_does_not_starve_the_next():
    session = run(mine(["m.m....V", ".......E"]), 1000)
    assert min(len(done(session, miner)) for miner in ("miner_1", "miner_2")) > 15


def test_one_who_finds_every_vein_taken_says_so():
    world = mine(["m.....mV", ".......E"]).replace("takes: 1s", "takes: 60s")
    session = run(world.replace("do: dig", "do: dig, when: world.tick > 20 or self = miner_2"), 100)
    assert session.find("stuck")[0]["reason"] == "no vein is free, and dig needs some vein"


def test_one_who_makes_way_finishes_its_work_and_holds_nobody_up():
    session = run(mine(["#####V#####", "www..m....E"]), 150)
    assert not session.find("fail")
    assert done(session, "miner_1") and all(done(session, f"porter_{n}") == ["cross"] for n in (1, 2, 3))


def test_a_farmer_of_the_village_flees_when_attacked():
    script = "".join(f"0 host set soldier_{n}.hp = 0\n" for n in (1, 2))
    stab = run(WORLDS / "village", 2400, script).find("done", action="stab")[0]
    session = run(WORLDS / "village", stab["tick"] + 20, script)
    goblin, farmer = stab["actor"], stab["with"]["prey"]
    assert first(session, "goal", actor=farmer, goal="flee") == stab["tick"]
    assert math.dist(session.entities[farmer]["pos"], session.entities[goblin]["pos"]) >= 2


def test_its_player_gathers_delivers_and_builds():
    commands = ["join", "build", "gather food", "chop", "deliver", *["chop", "deliver"] * 3, "build house"]
    script = "".join(f"0 host set farmer_{n}.hp = 0\n" for n in (1, 2, 3)) + "".join(
        f"0 ann {c}\n" for c in commands
    )
    session = run(WORLDS / "village", 600, script)
    assert done(session, "ann")[-1] == "build_house" and "house_1" in session.entities
    assert (session.entities["hall"]["food"], session.entities["hall"]["wood"]) == (3, 0)


@pytest.mark.parametrize("towers", [1, 20])
def test_stairs_lead_from_floor_to_floor_of_a_map(towers):
    entities = {"bo": {"kind": "man", "pos": [1, 0]}, "well": {"kind": "thing", "pos": [2, 6]}}
    for tower, floor in itertools.product(range(towers), range(3)):
        x, y = 8 * tower, 2 * floor
        entities[f"up{tower}_{floor}"] = {"kind": "stair", "pos": [x + 6, y], "leads": [x + 1, y + 2]}
        entities[f"down{tower}_{floor}"] = {"kind": "stair", "pos": [x, y + 2], "leads": [x + 5, y]}
    world = {
        "map": {"rows": [".......#" * towers, "########" * towers] * 4},
        "kinds": {
            "thing": {},
            "stair": {"fields": {"leads": "position"}},
            "man": {"fields": {"water": "bool"}},
        },
        "entities": entities,
        "actions": {
            "climb": {"by": "man", "with": {"s": "stair"}, "goto": "s", "effects": "pos = s.leads"},
            "draw": {"by": "man", "goto": "well", "effects": "water = true"},
        },
        "goals": {"drink": {"for": "man", "want": "water"}},
    }
    session = run(json.dumps(world), 200)
    assert done(session, "bo") == ["climb up0_0", "climb up0_1", "climb up0_2", "draw"]
    assert not session.find("fail")
