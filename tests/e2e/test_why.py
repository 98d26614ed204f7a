"""`troupe why` on recordings, made by this engine or another."""

import pytest
from programs import troupe, write_world
from recordings import TOWER, VISIT, answer, entities_at, record, replayed, sessions, sql

SHOP = """
world: {player: {kind: person, pos: [1, 1]}}
map: {size: [9, 9]}
kinds:
  person:
    speed: 10
    fields:
      coins: {type: int, start: 3}
      age: int
      rank: int
      luck: int
      friends: set of person
      calm: {type: int, drifts: {to: 2, by: 1, every: 1s}}
  moth: {speed: 10, roam: {prefer: [{highest: random(9)}]}}
entities:
  bo: {kind: person, pos: [5, 5]}
  cy: {kind: person, pos: [6, 6]}
  moth: {kind: moth, pos: [7, 7]}
actions:
  pay: {by: person, with: {to: person}, effects: [to.coins += 1, to.friends += self], verbs: [pay $to]}
rules:
  birthday: {for: bo, when: coins > 3, effects: age += 1}
dialogue:
  boast: {for: bo, when: age > 0, lines: [Older!], after: rank = 7}
"""
SHOPPING = "0 ann join\n10 ann pay bo\n50 host set bo.luck = 4\n60 host set remove cy\n"


def test_goals_and_plan_at_any_moment():
    record(TOWER, 900, VISIT)
    early = answer("why", "test.db", "ada", "--at", 2)
    assert (early["tick"], early["goals"][0]["goal"], early["goals"][0]["state"]) == (2, "read_up", "pursued")
    assert early["plan"][-1]["action"] == "read"
    assert all(step["serves"] for step in early["plan"])
    stuck = answer("why", "test.db", "ada", "--at", 100)["goals"][0]
    assert stuck["state"] == "stuck"
    text = troupe("why", "test.db", "Ada", "--at", 100).stdout
    assert stuck["reason"] in text
    assert "coax_crossly" in troupe("why", "test.db", "greta").stdout


@pytest.mark.parametrize(
    ("entity", "field", "expected"),
    [
        (
            "bo",
            "coins",
            {
                "tick": 11,
                "value": 4,
                "cause": "action",
                "by": "ann",
                "name": "pay",
                "effect": "to.coins += 1",
            },
        ),
        ("bo", "friends", {"tick": 11, "value": ["ann"], "cause": "action", "place": "world.yaml:20"}),
        ("bo", "age", {"tick": 11, "cause": "rule", "by": "bo", "name": "birthday"}),
        ("bo", "rank", {"cause": "dialogue", "name": "boast"}),
        ("bo", "luck", {"tick": 50, "cause": "host"}),
        ("bo", "calm", {"value": 2, "cause": "drift"}),
        ("moth", "pos", {"cause": "movement"}),
        ("ann", "doing", {"tick": 11, "cause": "step"}),
        ("ann", "coins", {"tick": 0, "cause": "start"}),
        ("ann", "age", {"tick": 0, "cause": "start"}),
    ],
)
def test_who_last_changed_a_field(entity, field, expected):
    record(write_world(SHOP), 100, SHOPPING)
    assert expected.items() <= answer("why", "test.db", entity, "--field", field)["change"].items()


def test_a_later_change_does_not_count():
    record(write_world(SHOP), 100, SHOPPING)
    assert answer("why", "test.db", "bo", "--field", "coins", "--at", 10)["change"]["value"] == 3
    assert "at tick 11, from 3 to 4. ann did it" in troupe("why", "test.db", "bo", "--field", "coins").stdout


JUGS = """
world: {fields: {jugs: int}}
kinds: {farmer: {fields: {done: bool}}}
entities: {a: {kind: farmer}, b: {kind: farmer}, c: {kind: farmer}}
actions: {press: {by: farmer, effects: [world.jugs += 1, done = true]}}
goals: {work: {for: farmer, want: done}}
"""


def test_all_who_added_in_one_tick_are_named():
    record(write_world(JUGS), 5, "")
    change = answer("why", "test.db", "world", "--field", "jugs")["change"]
    assert (change["by"], change["others"]) == ("c", ["a", "b"])
    assert change["text"].endswith("It was also changed by a and b, earlier in that tick.")


def test_the_last_write_of_a_tick_is_not_given_as_the_only_one():
    record(write_world(JUGS), 9, "7 host set world.jugs = 20\n7 host set world.jugs += 1\n")
    assert "had already changed it to 20." in troupe("why", "test.db", "world", "--field", "jugs").stdout


def test_one_cell_of_a_set():
    record(write_world(SHOP), 100, SHOPPING + "70 host set bo.friends += bo\n")
    assert answer("why", "test.db", "bo", "--field", "friends")["change"]["tick"] == 70
    change = answer("why", "test.db", "bo", "--field", "friends[ann]")["change"]
    assert {"key": "ann", "value": True, "tick": 11, "name": "pay"}.items() <= change.items()
    assert "bo.friends[moth] is false" in troupe("why", "test.db", "bo", "--field", "friends[moth]").stdout
    assert "no `nobody`" in troupe("why", "test.db", "bo", "--field", "friends[nobody]", status=2).stderr
    assert "no set or table" in troupe("why", "test.db", "bo", "--field", "coins[ann]", status=2).stderr


def test_a_derived_field_names_what_it_reads():
    record(write_world(SHOP.replace("    speed: 10\n", "    derived: {rich: coins > 3}\n")), 5)
    assert "derived from `coins > 3`" in troupe("why", "test.db", "bo", "--field", "rich", status=2).stderr


def test_unknown_names_get_help():
    record(write_world(SHOP), 100, SHOPPING)
    assert "did you mean `moth`" in troupe("why", "test.db", "motth", status=2).stderr
    assert "did you mean `coins`" in troupe("why", "test.db", "bo", "--field", "coin", status=2).stderr
    assert "cy was removed at tick 60" in troupe("why", "test.db", "cy", status=2).stderr
    troupe("why", "test.db", "cy", "--at", 59)


def test_another_engine_that_does_the_same_is_only_noted():
    record(TOWER, 600, VISIT)
    sql("UPDATE segments SET engine = 0")
    verified = answer("replay", "test.db", "--verify")
    assert (verified["verified"], verified["engine"]) == (True, 0)
    assert "may not be the ones held then" in troupe("why", "test.db", "ada", "--at", 100).stdout
    assert "plans are made anew" in troupe("fork", "test.db", "--at", 100).stderr


@pytest.mark.parametrize("engine", ["0", "engine"])
def test_an_engine_that_does_otherwise_invents_no_past(engine):
    """A command that is read differently stands in for a change in the simulation."""
    events = record(TOWER, 600, VISIT)
    recorded = entities_at(550)
    sql(f"UPDATE segments SET engine = {engine}")
    sql("UPDATE command_log SET text = 'set red_card.at = ada' WHERE tick = 5")
    assert replayed() == events
    assert ("need not be a fault" in troupe("replay", "test.db", "--verify", status=1).stdout) == (
        engine == "0"
    )

    report = answer("why", "test.db", "ada", "--at", 100)
    assert (report["explained"], report["goals"], report["plan"]) == (False, [], [])
    assert any("is stuck on read_up" in line for line in report["lines"])
    change = answer("why", "test.db", "red_card", "--at", 510, "--field", "at")["change"]
    assert (change["tick"], change["cause"]) == (500, None)

    assert "at tick 5, red_card.at is none in the recording" in troupe("fork", "test.db", "--at", 550).stderr
    forked = entities_at(550)
    for entity in (*recorded.values(), *forked.values()):
        del entity["doing"]
    assert forked == recorded
    assert sessions()[-1]["segments"][0]["losses"]


def test_sources_that_no_longer_load_need_a_corrected_world():
    events = record(TOWER, 600, VISIT)
    sql("DELETE FROM sources WHERE path = 'building.yaml'")
    assert replayed() == events
    assert "does not load the recorded world" in troupe("replay", "test.db", "--verify", status=1).stdout
    assert not answer("why", "test.db", "ada")["explained"]
    assert "name a corrected world" in troupe("fork", "test.db", "--at", 300, status=2).stderr
    troupe("fork", "test.db", "--at", 300, "--world", TOWER)
    assert entities_at(300)["ada"]["at"] == entities_at(300, "--session", 1)["ada"]["at"]
