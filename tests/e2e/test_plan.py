"""`troupe plan`: what plans can do, how they are explained, and the faults that other planners have had."""

import json
import shutil
from pathlib import Path

import pytest
from programs import WORLDS, run, troupe, write_world

TOWER = WORLDS / "tower"
COMPLETE_SEARCHES = ["auto", "optimal", "greedy"]


def world(fields, actions, goal, start="", rest=""):
    """One actor, `ann`, with one goal, `aim`. Each action is the inside of a flow map."""
    listed = "".join(f"  {name}: {{by: person, {body}}}\n" for name, body in actions.items())
    write_world(rest, "world/rest.yaml")
    return write_world(
        f"kinds:\n  person: {{fields: {{{fields}}}}}\n"
        f"entities:\n  ann: {{kind: person, {start}}}\n"
        f"goals:\n  aim: {{for: ann, {goal}}}\n"
        f"actions:\n{listed}",
        "world/world.yaml",
    ).parent


def plan(path, *options, actor="ann", goal="aim", status=0):
    return json.loads(troupe("plan", path, actor, goal, "--json", *options, status=status).stdout)


def steps(found):
    return [" ".join([step["action"], *map(str, step["with"].values())]) for step in found["steps"]]


def test_ada_finds_the_way_to_the_file():
    found = plan(TOWER, actor="ada", goal="read_up")
    assert (found["found"], found["cost"], found["optimal"]) == (True, 16, True)
    wanted = ["take blue_card", "ride foyer_2", "take red_card", "walk archive", "read the_file"]
    assert [step for step in steps(found) if step in wanted] == wanted
    assert found["expanded"] > 0 and found["search_us"] > 0 and found["prepare_us"] > 0


def test_each_step_is_shown_with_the_need_that_it_serves():
    lines = [" ".join(line.split()) for line in troupe("plan", TOWER, "ada", "read_up").stdout.splitlines()]
    assert lines[0] == "ada, read_up: cost 16, the cheapest"
    assert lines[2] == "2. take(blue_card) for step 12: to.lock = none or to.lock.at = self"
    assert lines[16] == "16. read(the_file) for the goal: the_file in memories.knows"


def test_without_a_plan_the_chain_leads_to_the_need_that_nothing_meets():
    shutil.copytree(TOWER, "tower")
    building = Path("tower/building.yaml")
    building.write_text(building.read_text().replace("red key card, at: office", "red key card"))
    found = plan("tower", actor="ada", goal="read_up", status=1)
    assert [link.split()[0] for link in found["chain"][:4]] == [
        "read_up",
        "read(the_file)",
        "walk(archive)",
        "take(red_card)",
    ]
    assert "card.at is none" in found["reason"] and found["cost"] is None
    assert found["chain"][-1] in troupe("plan", "tower", "ada", "read_up", status=1).stdout


@pytest.mark.parametrize("search", COMPLETE_SEARCHES)
def test_the_whole_goal_holds_at_the_end_though_a_step_undoes_a_part(search):
    actions = {"wash": "effects: clean = true", "dig": "effects: [dug = true, clean = false]"}
    path = world("clean: bool, dug: bool", actions, "want: [clean, dug]")
    assert steps(plan(path, "--search", search)) == ["dig", "wash"]


@pytest.mark.parametrize("search", [*COMPLETE_SEARCHES, "shallow"])
def test_needs_that_can_be_met_in_one_order_only_are(search):
    actions = {
        "shoes": "effects: shod = true",
        "socks": "needs: not shod, effects: socked = true",
        "leave": "needs: [shod, socked], effects: out = true",
    }
    path = world("shod: bool, socked: bool, out: bool", actions, "want: out")
    assert steps(plan(path, "--search", search)) == ["socks", "shoes", "leave"]


@pytest.mark.parametrize("search", [*COMPLETE_SEARCHES, "shallow"])
def test_five_wood_takes_three_chops(search):
    path = world("wood: int", {"chop": "effects: wood += 2"}, "want: wood >= 5")
    assert steps(plan(path, "--search", search)) == ["chop"] * 3


@pytest.mark.parametrize("search", ["auto", "optimal", "shallow"])
@pytest.mark.parametrize(("cost", "expected"), [(3, ["both"]), (5, ["one", "other"])])
def test_the_cheaper_total_wins(search, cost, expected):
    actions = {
        "one": "effects: a = true, cost: 2",
        "other": "effects: b = true, cost: 2",
        "both": f"effects: [a = true, b = true], cost: {cost}",
    }
    path = world("a: bool, b: bool", actions, "want: [a, b]")
    assert sorted(steps(plan(path, "--search", search))) == expected


@pytest.mark.parametrize("search", COMPLETE_SEARCHES)
def test_a_plan_that_cannot_be_finished_is_not_begun(search):
    actions = {"fetch": "effects: flour = true", "bake": "needs: [flour, oven], effects: bread = true"}
    path = world("flour: bool, oven: bool, bread: bool", actions, "want: bread")
    found = plan(path, "--search", search, status=1)
    assert found["steps"] == [] and "bake needs oven" in found["reason"]


@pytest.mark.parametrize("search", COMPLETE_SEARCHES)
def test_actions_that_need_each_other_are_told_at_once(search):
    actions = {"hatch": "needs: egg, effects: hen = true", "lay": "needs: hen, effects: egg = true"}
    path = world("egg: bool, hen: bool", actions, "want: hen")
    found = plan(path, "--search", search, status=1)
    assert found["expanded"] <= 1 and "go round in a circle" in found["reason"]


@pytest.mark.parametrize("search", COMPLETE_SEARCHES)
@pytest.mark.parametrize(
    ("field", "want", "reason"),
    [
        ("wood: int", "wood = 5", "ran out of budget"),
        ("wood: {type: int, max: 40}", "wood > 40", "the `max` of wood is 40"),
        ("wood: {type: int, max: 40}", "wood = 5", "no order of steps"),
    ],
)
def test_an_impossible_number_ends_within_the_budget(search, field, want, reason):
    actions = {"chop": "effects: wood += 2", "burn": "needs: wood >= 4, effects: wood -= 4"}
    path = world(field, actions, f"want: {want}")
    found = plan(path, "--search", search, "--budget", 200_000, status=1)
    assert reason in found["reason"] and found["work"] < 250_000


def test_a_large_quantity_is_planned_and_explained():
    actions = {"chop": "effects: logs += 2", "saw": "needs: logs >= 3, effects: [logs -= 3, planks += 1]"}
    found = plan(world("logs: int, planks: int", actions, "want: planks >= 2000"))
    assert found["cost"] == 5000


def test_greedy_does_not_eat_when_full():
    actions = {
        "work": "needs: vigour >= 10, effects: [gold += 1, vigour -= 10]",
        "eat": "effects: vigour += 30",
    }
    path = world("gold: int, vigour: {type: int, min: 0, max: 90}", actions, "want: gold >= 900")
    assert plan(path, "--search", "greedy")["cost"] <= 1250


def test_a_step_may_be_taken_only_to_make_others_cheaper():
    actions = {"hone": "effects: sharp = true", "chop": "effects: wood += 1, cost: 1 if sharp else 4"}
    path = world("sharp: bool, wood: int", actions, "want: wood >= 2")
    found = plan(path)
    assert steps(found) == ["hone", "chop", "chop"] and found["steps"][0]["serves"] == "a lower cost"
    assert [event["action"] for event in run(path, 10).find("done")] == ["hone", "chop", "chop"]


def test_no_step_but_the_last_breaks_while():
    actions = {"sprint": "effects: [far += 1, breath -= 1]", "rest": "effects: breath += 1"}
    path = world("far: int, breath: int", actions, "want: far = 3, while: breath > 0", "breath: 2")
    assert sorted(steps(plan(path))) == ["rest", "sprint", "sprint", "sprint"]


def test_a_do_goal_sees_to_the_needs_of_its_action():
    actions = {"fill": "effects: full = true", "pour": "with: {cup: 1..3}, needs: full"}
    path = world("full: bool", actions, "do: pour, with: {cup: 2..3}")
    assert steps(plan(path)) == ["fill", "pour 2"]
    assert steps(plan(path, "--with", "cup=3")) == ["fill", "pour 3"]


def test_a_goal_can_want_a_count():
    actions = {
        "build": "needs: logs >= 1, effects: [logs -= 1, spawn hut with owner = self]",
        "fell": "with: {tree: tree}, effects: [remove tree, logs += 1]",
    }
    rest = "kinds: {hut: {fields: {owner: person}}, tree: {}}\nentities: {tree: {kind: tree, count: 3}}"
    path = world(
        "logs: int",
        actions,
        "want: [count(h for h in hut if h.owner = self) = 2, count(tree) = 0]",
        rest=rest,
    )
    assert sorted(step.split()[0] for step in steps(plan(path))) == ["build"] * 2 + ["fell"] * 3


@pytest.mark.parametrize("search", [*COMPLETE_SEARCHES, "shallow"])
@pytest.mark.parametrize("parameter", ["sword", "nearest sword"])
def test_what_a_step_makes_can_be_worked_on(search, parameter):
    actions = {
        "dig": "effects: ore += 1",
        "forge": "needs: ore >= 1, effects: [ore -= 1, spawn sword in self with edge = 3]",
        "hone": f"with: {{sword: {parameter}}}, needs: sword.at = self, effects: sword.edge += 1",
    }
    goal = f"want: any(s.edge >= 5 for s in sword), search: {search}"
    path = world("ore: int", actions, goal, rest="kinds: {sword: {fields: {edge: int}}}")
    assert steps(plan(path)) == ["dig", "forge", "hone new sword 1", "hone new sword 1"]
    assert [event["action"] for event in run(path, 10).find("done")] == ["dig", "forge", "hone", "hone"]


def test_a_sum_over_a_crowd_is_not_spelled_out():
    rest = "entities: {citizen: {kind: person, count: 20000, coins: 1}}"
    path = world(
        "coins: int",
        {"earn": "effects: coins += 1"},
        "want: sum(p.coins for p in person) >= 20002",
        rest=rest,
    )
    found = plan(path)
    assert steps(found) == ["earn", "earn"] and found["work"] < 1000


def test_an_effect_on_a_whole_crowd_is_worked_out_only_for_those_who_matter():
    rest = "entities: {citizen: {kind: person, count: 20000}}"
    actions = {"ring": "effects: p.awake = true for p in person"}
    found = plan(world("awake: bool", actions, "want: citizen_7.awake", rest=rest))
    assert steps(found) == ["ring"] and found["work"] < 1000


def test_what_is_counted_on_is_not_fetched():
    actions = {"fetch": "effects: food += 1", "cook": "needs: food >= 3, effects: fed = true"}
    path = world("food: int, fed: bool", actions, "want: fed, counts_on: food += 2")
    assert steps(plan(path)) == ["fetch", "cook"]


def test_effects_read_what_the_step_expected():
    actions = {"await": "expects: mail += 2, effects: read = mail"}
    assert steps(plan(world("mail: int, read: int", actions, "want: read = 2"))) == ["await"]


def test_random_counts_as_its_middle_value():
    assert (
        len(steps(plan(world("fish: int", {"cast": "effects: fish += random(7)"}, "want: fish >= 9")))) == 3
    )


def test_texts_can_be_wanted():
    actions = {"rename": "effects: 'nick = \"Red\"'", "joke": "effects: 'nick = \"Blue\"'"}
    assert steps(plan(world("nick: text", actions, "want: 'nick = \"Red\"'"))) == ["rename"]


def test_one_goes_where_one_can_see():
    actions = {"walk": "with: {to: room}, effects: self.at = to"}
    rest = "kinds: {room: {}, cat: {}}\n"
    rest += "entities: {hall: {kind: room}, attic: {kind: room}, tom: {kind: cat, at: attic}}"
    assert steps(plan(world("", actions, "want: 'sees(self, tom)'", "at: hall", rest))) == ["walk attic"]


def test_nobody_does_something_together_with_themselves():
    actions = {"dance": "with: {other: person}, together: other, effects: glad = true"}
    path = world("glad: bool", actions, "want: glad", rest="entities: {bo: {kind: person}}")
    assert steps(plan(path)) == ["dance bo"]


FIELD = """
kinds:
  person: {speed: 10}
  well: {solid: true}
  bush: {fields: {picked: bool}}
  gate: {solid: not open, fields: {open: bool}}
entities: {well: {kind: well}, near: {kind: bush}, far: {kind: bush}}
map:
  legend: {".": floor, "#": wall, A: ann, W: well, N: near, F: far, G: gate}
  rows:
"""


def field(*rows):
    return FIELD + "".join(f'    - "{row}"\n' for row in rows)


def test_each_goto_costs_the_way_from_the_one_before():
    actions = {"pick": "with: {bush: bush}, goto: bush, effects: bush.picked = true"}
    found = plan(world("", actions, "want: all(b.picked for b in bush)", rest=field("W.A..N......F")))
    assert steps(found) == ["pick near", "pick far"] and found["cost"] == 2 + 3 + 7


@pytest.mark.parametrize(("want", "expected"), [("berries >= 1", "pick near"), ("far.picked", "pick far")])
def test_nearest_stands_for_the_nearest_and_for_what_the_goal_names(want, expected):
    actions = {"pick": "with: {bush: nearest bush}, goto: bush, effects: [bush.picked = true, berries += 1]"}
    assert steps(plan(world("berries: int", actions, f"want: {want}", rest=field("W.A..N......F")))) == [
        expected
    ]


@pytest.mark.parametrize("search", COMPLETE_SEARCHES)
@pytest.mark.parametrize("use", ["remove bush", "bush.picked = true"])
def test_the_next_nearest_stands_in_for_one_that_is_used_up(search, use):
    pick = "with: {bush: nearest bush if not bush.picked}, needs: not bush.picked, goto: bush, claims: bush"
    actions = {"pick": f"{pick}, effects: [berries += 2, {use}]"}
    rest = field("W.A..N..B..B.F").replace("G: gate", "B: bush")
    path = world("berries: int", actions, f"want: berries >= 5, search: {search}", rest=rest)
    assert run(path, 100).entities["ann"]["berries"] == 6
    assert search == "greedy" or steps(plan(path)) == ["pick near", "pick bush_1", "pick bush_2"]
    path = world("berries: int", actions, f"want: berries >= 9, search: {search}", rest=rest)
    assert plan(path, status=1)["steps"] == []


def test_a_gate_that_bars_the_way_becomes_a_need():
    actions = {
        "draw": "goto: well, effects: water = true",
        "unbar": "with: {gate: gate}, goto: gate, effects: gate.open = true",
    }
    path = world("water: bool", actions, "want: water", rest=field("N..#...", "A..G..W", "F..#..."))
    found = plan(path)
    assert steps(found) == ["unbar gate_1", "draw"] and found["steps"][0]["serves"] == "gate_1 out of the way"
    assert run(path, 60).entities["ann"]["water"]


def test_a_goto_brings_the_actor_near():
    actions = {
        "approach": "goto: well",
        "drink": "needs: 'distance(self, well) <= 1', effects: quenched = true",
    }
    path = world("quenched: bool", actions, "want: quenched", rest=field("N.A....W.F"))
    assert steps(plan(path)) == ["approach", "drink"]
    assert run(path, 60).entities["ann"]["quenched"]


def test_shallow_sets_out_for_a_goal_beyond_its_depth():
    actions = {"chop": "effects: logs += 1", "build": "needs: logs >= 9, effects: [logs -= 9, huts += 1]"}
    path = world("logs: int, huts: int", actions, "want: huts = 2, search: shallow, depth: 2")
    assert steps(plan(path))[0] == "chop"
    assert len(run(path, 60).find("done")) == 20


def test_shallow_keeps_what_the_rest_of_the_goal_needs():
    actions = {
        "burn": "needs: key, effects: [warm = true, key = false]",
        "knit": "effects: warm = true, cost: 3",
        "climb": "effects: up = true",
        "unlock": "needs: [key, up], effects: inside = true",
    }
    fields = "key: bool, warm: bool, up: bool, inside: bool"
    path = world(fields, actions, "want: [warm, inside], search: shallow, depth: 1", "key: true")
    assert run(path, 20).find("met")


def test_shallow_delivers_what_it_carries_though_there_is_no_more():
    actions = {"deliver": "needs: load > 0, effects: [stock += load, load = 0]"}
    path = world("load: int, stock: int", actions, "want: stock >= 40, search: shallow", "load: 3, stock: 15")
    assert steps(plan(path)) == ["deliver"]


@pytest.mark.parametrize("want", ["gold >= 2000", "gold >= 300 and vigour = 100"])
def test_shallow_does_not_waver_between_places(want):
    actions = {
        "left": "needs: place != shop, effects: place = shop if place = mill else mill",
        "right": "needs: place != school, effects: place = school if place = mill else mill",
        "work": "needs: [place = mill, vigour >= 20], effects: [gold += 5 + skill, vigour -= 10]",
        "train": "needs: [place = school, gold >= 12], effects: [skill += 1, gold -= 10]",
        "buy": "needs: [place = shop, gold >= 2], effects: [food += 1, gold -= 2]",
        "eat": "needs: food >= 1, effects: [food -= 1, vigour += 30]",
    }
    fields = "place: [shop, mill, school], gold: int, skill: int, food: int"
    fields += ", vigour: {type: int, min: 0, max: 100, start: 100}"
    assert run(world(fields, actions, f"want: {want}, search: shallow"), 1000).find("met")


def test_shallow_has_no_plan_if_no_line_helps():
    path = world("wood: int", {"burn": "effects: wood -= 1"}, "want: wood >= 5, search: shallow")
    assert "wood >= 5" in plan(path, status=1)["reason"]


def test_an_estimate_steers_shallow():
    actions = {"left": "effects: x -= 1", "right": "effects: x += 1"}
    path = world("x: int", actions, "want: x * x = 400, search: shallow, estimate: abs(x + 20)")
    assert steps(plan(path)) == ["left"] * 4


def town(streets, bakery):
    """A ring of streets with one bakery. Ann lives in the first."""
    actions = {
        "walk": "with: {to: place}, needs: to in at.exits, effects: at = to",
        "buy": "needs: at.loaves > 0, effects: [at.loaves -= 1, bread += 1]",
    }
    rest = "kinds: {place: {fields: {exits: set of place, loaves: int}}}\nentities:\n"
    for n in range(streets):
        exits = f"s{(n + 1) % streets}, s{(n - 1) % streets}"
        rest += f"  s{n}: {{kind: place, exits: [{exits}], loaves: {int(n == bakery)}}}\n"
    return world("bread: int", actions, "want: bread > 0", "at: s0", rest)


def test_an_errand_nearby_takes_the_same_work_in_a_town_of_any_size():
    small, large = (plan(town(streets, 3)) for streets in (1000, 20000))
    assert steps(large) == ["walk s1", "walk s2", "walk s3", "buy"]
    assert small["work"] == large["work"] < 5000


@pytest.mark.parametrize("search", COMPLETE_SEARCHES)
def test_an_errand_across_town_is_planned_too(search):
    assert plan(town(1000, 400), "--search", search)["cost"] == 401


def test_too_many_possible_steps_are_refused_only_where_all_must_be_weighed():
    actions = {"tie": "with: {a: knot, b: knot, c: knot}, effects: tied += 1"}
    path = world(
        "tied: int",
        actions,
        "want: tied = 1",
        rest="kinds: {knot: {}}\nentities: {knot: {kind: knot, count: 999}}",
    )
    assert (
        "too many possible steps"
        in plan(path, "--search", "optimal", "--budget", 4_000_000, status=1)["reason"]
    )
    assert len(steps(plan(path))) == 1


def test_steps_that_cannot_matter_are_not_looked_at():
    actions = {
        "tie": "with: {a: knot, b: knot, c: knot}, effects: tied += 1",
        "nap": "effects: rested = true",
    }
    rest = "kinds: {knot: {}}\nentities: {knot: {kind: knot, count: 999}}"
    assert plan(world("tied: int, rested: bool", actions, "want: rested", rest=rest))["work"] < 100


def test_a_goal_that_holds_has_nothing_to_do():
    assert "nothing to do" in troupe("plan", TOWER, "greta", "attend").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["adda", "read_up"], 2, "did you mean `ada`?"),
        (["ada", "readup"], 2, "did you mean `read_up`?"),
        (["boris", "read_up"], 2, "is a goal for ada"),
        (["ada", "read_up", "--search", "best"], 2, "auto, optimal, greedy or shallow"),
        (["ada", "read_up", "--budget", "0"], 2, "budget"),
        (["lift", "answer_call", "--with", "flor=foyer_1"], 2, "NAME=VALUE"),
        (["lift", "answer_call", "--with", "floor"], 2, "NAME=VALUE"),
        (["lift", "answer_call", "--with", "floor=lobby"], 2, "cannot have"),
        (["greta", "bring_guest"], 1, "nothing fits"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(arguments, status, message):
    assert message in troupe("plan", TOWER, *arguments, status=status).stderr


@pytest.mark.parametrize("count", [3, 4, 7])
def test_a_plan_works_on_as_many_new_things_as_it_needs(count):
    actions = {
        "forge": "effects: spawn sword in self",
        "hone": "with: {blade: sword}, needs: blade.at = self, effects: blade.sharp = true",
    }
    want = f"want: count(s for s in sword if s.sharp) >= {count}"
    path = world("ore: int", actions, want, rest="kinds: {sword: {fields: {sharp: bool}}}")
    assert plan(path)["cost"] == 2 * count
    assert run(path, 60).find("met")


@pytest.mark.parametrize("count", [64, 65, 130])
def test_a_goal_over_many_is_met_through_nearest(count):
    actions = {"cut": "with: {tree: nearest tree if not tree.cut}, effects: tree.cut = true"}
    rest = f"kinds: {{tree: {{fields: {{cut: bool}}}}}}\nentities: {{tree: {{kind: tree, count: {count}}}}}"
    assert plan(world("ore: int", actions, "want: all(t.cut for t in tree)", rest=rest))["cost"] == count
