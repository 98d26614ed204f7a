"""The filter of an action's `nearest` or `best`: in later steps of a plan, as a step comes up, and in it."""

import pytest
from programs import run

CHOP = "with: {t: nearest tree if t.wood > 0}, goto: t, effects: [t.wood -= 1, wood += 1]"
FELL = (
    "with: {t: nearest tree if not t.sacred}, goto: t, needs: t.wood > 0, effects: [t.wood -= 1, wood += 1]"
)


def forest(chop, goal="want: wood >= 3", entities="", actions="", rest="", width=20):
    return f"""
map: {{size: [{width}, 3]}}
kinds:
  tree: {{fields: {{wood: {{type: int, start: 1}}, sacred: bool, keeper: elf}}}}
  cutter: {{fields: {{wood: int, stored: int, warm: bool}}}}
  elf: {{}}
entities:
  t1: {{kind: tree, pos: [3, 1]}}
  t2: {{kind: tree, pos: [9, 1]}}
  t3: {{kind: tree, pos: [15, 1]}}
  al: {{kind: cutter, pos: [0, 0]}}
  {entities}
actions:
  chop: {{by: cutter, {chop}}}
  {actions}
goals:
  g: {{for: cutter, {goal}}}
{rest}
"""


def done(result):
    return [" ".join([event["action"], *event["with"].values()]) for event in result.find("done")]


def wood(result):
    return [result.entities[tree]["wood"] for tree in ("t1", "t2", "t3")]


@pytest.mark.parametrize("search", ["auto", "optimal", "greedy", "shallow"])
@pytest.mark.parametrize("choice", ["nearest tree if t.wood > 0", "best tree if tree.wood > 0 by -t.pos.x"])
def test_a_plan_moves_on_from_what_it_has_used_up(search, choice):
    chop = CHOP.replace("nearest tree if t.wood > 0", choice)
    result = run(forest(chop, f"want: wood >= 3, search: {search}"), 200)
    assert done(result) == ["chop t1", "chop t2", "chop t3"]
    assert not result.find("fail") and not result.find("replan")


def test_the_same_holds_among_many_trees():
    trees = "\n  ".join(f"far{x}: {{kind: tree, pos: [{x}, 1]}}" for x in range(20, 220))
    result = run(forest(CHOP, entities=trees, width=220), 200)
    assert done(result) == ["chop t1", "chop t2", "chop t3"]


def test_a_plan_finds_all_of_those_that_pass_however_far_apart():
    trees = "\n  ".join(
        f"far{x}: {{kind: tree, pos: [{x}, 1], wood: {int(x % 50 == 0)}}}" for x in range(20, 220)
    )
    result = run(forest(CHOP, "want: wood >= 7", entities=trees, width=220), 1500)
    chopped = ["t1", "t2", "t3", "far50", "far100", "far150", "far200"]
    assert done(result) == [f"chop {tree}" for tree in chopped]


def test_there_is_no_plan_for_more_than_there_is():
    result = run(forest(CHOP, "want: wood >= 4"), 200)
    assert result.find("stuck") and wood(result) == [1, 1, 1]


def test_two_actors_do_not_both_take_the_last():
    result = run(forest(CHOP + ", takes: 1s", "want: wood >= 1", "bo: {kind: cutter, pos: [0, 2]}"), 200)
    assert wood(result) == [0, 0, 1] and len(result.find("met")) == 2


def test_a_player_does_not_take_what_has_run_out_meanwhile():
    world = forest(CHOP + ", takes: 2s, verbs: chop", "want: true")
    world += "world: {player: {kind: cutter, pos: [2, 1]}}"
    result = run(world, 100, "0 ann join\n0 ann chop\n10 host set t1.wood = 0\n")
    assert result.find("fail", actor="ann") and wood(result) == [0, 1, 1]


def test_a_plan_foresees_that_another_action_spoils_the_filter():
    bless = "bless: {by: cutter, effects: [t1.sacred = true, t2.sacred = true, warm = true]}"
    world = forest(FELL + ", cost: 1 if warm else 5", "want: [warm, wood >= 1]", actions=bless)
    assert done(run(world, 200)) in (["chop t1", "bless"], ["bless", "chop t3"])


@pytest.mark.parametrize(
    ("want", "more"),
    [
        ("t1.wood = 0", ""),
        ("t1.wood = 0", "far: {kind: tree, count: 200, pos: [19, 1]}"),
        ("all(t.wood = 0 for t in tree)", ""),
    ],
)
def test_what_the_goal_names_must_pass_the_filter_too(want, more):
    world = forest(FELL, f"want: {want}", more).replace("pos: [3, 1]", "pos: [3, 1], sacred: true")
    result = run(world, 200)
    assert wood(result) == [1, 1, 1] and "t1.sacred" in result.find("stuck")[0]["reason"]


@pytest.mark.parametrize(
    ("start", "test", "remedy", "step"),
    [
        ("sacred: true", "not t.sacred", "with: {t: tree}, effects: t.sacred = false", "free t1"),
        ("keeper: eli", "t.keeper = none", "with: {e: elf}, effects: remove e", "free eli"),
    ],
)
def test_a_plan_makes_what_the_goal_names_pass(start, test, remedy, step):
    chop, free = FELL.replace("not t.sacred", test), f"free: {{by: cutter, {remedy}, takes: 1s}}"
    world = forest(chop, "want: t1.wood = 0", "eli: {kind: elf}", free)
    result = run(world.replace("pos: [3, 1]", f"pos: [3, 1], {start}"), 100, "5 host set t1.wood = 2\n")
    assert done(result) == [step, "chop t1", "chop t1"]


@pytest.mark.parametrize("search", ["auto", "shallow"])
def test_the_rest_of_a_filter_counts_as_a_step_comes_up_and_not_once_it_is_under_way(search):
    world = forest(FELL + ", takes: 1s", f"want: wood >= 2, search: {search}")
    result = run(world, 200, "2 host set [t1.sacred = true, t2.sacred = true]\n")
    assert done(result) == ["chop t1", "chop t3"] and not result.find("fail") and not result.find("stop")


def test_a_replan_names_the_part_of_the_filter_that_fails():
    chop = CHOP.replace("t.wood > 0", "t.wood > 0 and not t.sacred")
    result = run(forest(chop, "want: wood >= 2"), 200, "2 host set t2.sacred = true\n")
    (replan,) = result.find("replan")
    assert replan["reason"].startswith("step 1, chop(t2), needs not t2.sacred")
    assert done(result) == ["chop t1", "chop t3"]


def test_a_mark_that_the_step_clears_does_not_break_it_off():
    chop = "with: {t: nearest tree if not t.sacred}, takes: 1s, effects: [t.sacred = false, wood += 1]"
    mark = "rules: {mark: {for: cutter, on: start chop, effects: t.sacred = true}}"
    result = run(forest(chop, "want: wood >= 1", rest=mark), 30)
    assert done(result) == ["chop t1"] and not result.find("fail")


def test_a_range_counts_from_where_the_actor_chooses():
    chop = "with: {t: 'nearest tree if distance(self, t) <= 4'}, goto: t, needs: wood = 0, effects: wood = 1"
    store = "store: {by: cutter, goto: t3, effects: [stored += wood, wood = 0]}"
    result = run(forest(chop, "want: stored >= 2", actions=store), 400)
    assert done(result) == ["chop t1", "store"] * 2


def test_what_the_goal_names_is_not_chased_out_of_range():
    chop = "with: {t: 'nearest tree if distance(self, t) <= 4'}, goto: t, effects: t.wood = 0"
    result = run(forest(chop, "want: t3.wood = 0"), 200, "100 host set al.pos = t3.pos\n")
    assert result.find("stuck") and result.find("start")[0]["tick"] >= 100 and wood(result) == [1, 1, 0]


@pytest.mark.parametrize("test", ["distance(self, t) <= 2", "t.sacred"])
def test_a_plan_spawns_what_passes(test):
    chop = f"with: {{t: 'nearest tree if {test}'}}, goto: t, effects: wood += 1"
    plant = "plant: {by: cutter, effects: spawn tree near self with sacred = true}"
    result = run(forest(chop, "want: wood >= 1", actions=plant), 100)
    assert [event["action"] for event in result.find("done")] == ["plant", "chop"]
