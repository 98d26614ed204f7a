"""`min` and `max` over members, `best` and `pick`."""

import json
from collections import Counter

import pytest
from programs import run, troupe, write_world

WORLD = """
kinds:
  person:
    fields: {coins: int, x: number, friends: set of person, idol: person,
      tastes: "set of [tea, ale]", note: text}
  club: {fields: {friends: set of person}}
entities:
  ann: {kind: person, coins: -1, friends: [bo], tastes: [ale], at: inn}
  bo: {kind: person, coins: 5}
  cy: {kind: person, coins: 9}
  di: {kind: person, coins: 9}
  inn: {kind: club, friends: [ann]}
"""


def after(effect):
    return run(
        WORLD + f"rules: {{once: {{for: ann, when: 'true', effects: {json.dumps(effect)}}}}}", 1
    ).entities["ann"]


@pytest.mark.parametrize(
    ("field", "expression", "value"),
    [
        ("x", "max(p.coins for p in person)", 9),
        ("x", "min(p.coins / 2 for p in person if p != self)", 2.5),
        ("x", "max(p.coins for p in self.at.friends)", -1),
        ("x", "max(p.coins for p in bo.friends)", 0),
        ("idol", "best(p for p in person by p.coins)", "cy"),
        ("idol", "best(p for p in person by p.coins / 100)", "cy"),
        ("idol", "best(p for p in person if p.coins > 0 by -p.coins)", "bo"),
        ("idol", "best(p for p in bo.friends by 1)", None),
        ("idol", "pick(friends)", "bo"),
        ("idol", "pick(p for p in person if p.coins > 9)", None),
        ("note", '"$(pick(tastes))"', "ale"),
    ],
)
def test_it_gives(field, expression, value):
    assert after(f"{field} = {expression}")[field] == value


def test_pick_is_even():
    world = WORLD + "rules: {r: {for: ann, every: 1 tick, effects: 'pick(person).x += 1'}}"
    people = run(world, 4000).entities
    counts = Counter({name: people[name]["x"] for name in ("ann", "bo", "cy", "di")})
    assert counts.total() == 4000
    assert 900 < min(counts.values()) <= max(counts.values()) < 1100


def test_a_rule_wakes_when_the_best_changes():
    world = (
        WORLD
        + "rules: {r: {for: ann, when: best(p for p in person by p.coins) = bo, effects: x = world.tick}}"
    )
    assert run(world, 9, "5 host set bo.coins = 10").entities["ann"]["x"] == 5


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("best(p for p in person) = bo", "best(x for x in KIND by NUMBER)"),
        ("any(p.coins > 1 for p in person by p.coins)", "`by` fits only in"),
        ("pick(person) = bo", "`pick` is only for effects"),
        ("max(p for p in person) = 1", "must be a number"),
    ],
)
def test_a_mistake_is_named(condition, message):
    world = write_world(WORLD + f"rules: {{r: {{for: ann, when: '{condition}'}}}}")
    assert message in troupe("check", world, status=2).stderr


def test_pick_takes_a_list():
    effects = "['pick([ann, bo, cy]).x += 1', 'tastes += pick([tea, ale])']"
    people = run(WORLD + f"rules: {{r: {{for: di, every: 1 tick, effects: {effects}}}}}", 300).entities
    assert all(70 < people[name]["x"] < 130 for name in ("ann", "bo", "cy"))
    assert people["di"]["tastes"] == ["tea", "ale"]
