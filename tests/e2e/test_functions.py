"""A world's own functions."""

import json

import pytest
from programs import run, troupe, write_world

WORLD = """
kinds:
  person:
    fields: {coins: int, x: number, mood: [calm, cross], friends: set of person, note: text}
    derived: {richer: count(p for p in person if p.coins > coins)}
entities:
  ann: {kind: person, coins: 1, friends: [bo]}
  bo: {kind: person, coins: 5}
  cy: {kind: person, coins: 9}
functions:
  twice: {with: {n: int}, is: 2 * n}
  half: {with: {n: int}, is: n / 2}
  mix: {with: {a: number, b: number}, is: (a + b) / 2}
  above: {with: {level: int}, is: count(p for p in person if p.coins > level)}
  is_in: {with: {who: person, mood: [calm, cross]}, is: [who.mood = mood, who != self]}
  purse: {is: self.coins}
  circle: {with: {of: person}, is: of.friends}
  abs: {with: {n: int}, is: 42}
"""


def after(effect):
    return run(
        WORLD + f"rules: {{once: {{for: ann, when: 'true', effects: {json.dumps(effect)}}}}}", 1
    ).entities["ann"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("twice(1 + 2)", 6),
        ("twice(twice(coins))", 4),
        ("half(7)", 3),
        ("mix(1, 7 / 2)", 2.25),
        ("above(sum(p.coins for p in person) / 3)", 1),
        ("above(above(1))", 2),
        ("nearest(p for p in person if p.coins = 5).richer", 1),
        ("1 if is_in(bo, calm) and not is_in(self, calm) and not is_in(bo, cross) else 0", 1),
        ("purse()", 1),
        ("count(circle(self))", 1),
        ("abs(-1)", 42),
    ],
)
def test_a_call_gives(expression, value):
    assert after(f"x = {expression}")["x"] == value


def test_text_and_the_host_can_call_one():
    assert after('note = "$(twice(4))"')["note"] == "8"
    assert run(WORLD, 2, "1 host set bo.coins = twice(bo.coins)").entities["bo"]["coins"] == 10


def test_a_plan_sees_through_one():
    world = (
        WORLD
        + "actions: {work: {by: ann, effects: coins += 1}}\ngoals: {g: {for: ann, want: above(coins) = 1}}"
    )
    assert json.loads(troupe("plan", write_world(world), "ann", "g", "--json").stdout)["cost"] == 4


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("{is: f()}", "`f` calls itself"),
        ("{is: twice()}", "`twice` is written `twice(n)`"),
        ("{is: 'twice(1, 2)'}", "`twice` is written `twice(n)`"),
        ("{is: twice(ann)}", "must be a whole number"),
        ("{is: twcie(1)}", "did you mean `twice`?"),
        ("{is: purse}", "call it as `purse(…)`"),
        ("{is: coins}", "say whose: `self.coins`"),
        ("{is: above(random(9))}", "would draw it anew"),
        ("{with: {price: int}, is: pirce}", "did you mean `price`?"),
        ("{with: {s: set of person}, is: 1}", "this holds one value"),
        ("{with: {n: }, is: 1}", "a type is"),
        ("{with: {n: int}}", "`is`"),
    ],
)
def test_a_mistake_is_named_once(function, message):
    done = troupe("check", write_world(f"{WORLD}  f: {function}\n  g: {{is: f()}}\n"), status=2)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
