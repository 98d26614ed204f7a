"""The type `number`: its arithmetic, and its way through plans, edits and recordings."""

import json
import struct
from pathlib import Path

import pytest
from programs import json_lines, run, troupe, write_world

WORLD = """
kinds:
  thing: {fields: {weight: number}}
  person:
    fields: {x: number, n: int, hp: {type: int, start: 7}, note: text, share: number per thing}
    derived: {half: hp / 2}
entities:
  ann: {kind: person}
  stone: {kind: thing, weight: 1.25}
  feather: {kind: thing, weight: 1e-2}
"""


def after(*effects):
    return run(
        WORLD + f"rules: {{once: {{for: ann, when: 'true', effects: {json.dumps(effects)}}}}}", 1
    ).entities["ann"]


def single(real):
    return struct.unpack("f", struct.pack("f", real))[0]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1.5 + 2", 3.5),
        ("0.1 + 0.2", single(0.1) + single(0.2)),
        ("hp / 2", 3.5),
        ("half", 3),
        ("hp / 2 * 1.0 + min(hp / 4, 9)", 5.25),
        ("-7.5 % 2", 0.5),
        ("1.5 / 0", 0),
        ("sqrt(2)", 2**0.5),
        ("sqrt(-1)", 0),
        ("max(1, 2, 2.5)", 2.5),
        ("abs(-hp * 0.5)", 3.5),
        ("1 if hp < 0 else 0.5", 0.5),
        ("sum(t.weight for t in thing)", 1.26),
        ("300000000000000000000000000000000000000.0 * 9", 3.4028234663852886e38),
    ],
)
def test_a_number_is(expression, value):
    assert single(after(f"x = {expression}")["x"]) == single(value)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("hp / 2", 3),
        ("round(hp / 2)", 4),
        ("round(-2.5)", -3),
        ("floor(-0.5)", -1),
        ("floor(2147483647)", 2147483647),
        ("round(99999999999.0)", 2147483647),
        ("1 if hp / 2 > 3.4 and 3.5 = hp / 2 and hp / 2 = 3.5 and hp / 2 = 3 else 0", 1),
        ("(stone.weight) s", 25),
    ],
)
def test_an_int_is(expression, value):
    assert after(f"n = {expression}")["n"] == value


def test_additions_add_up_and_text_shows_six_digits():
    ann = after("x += 0.25", "x -= 1", "share[stone] += 0.1", 'note = "$(0.1 + 0.6) $(1000000.0 * hp)"')
    assert (ann["x"], ann["share"], ann["note"]) == (-0.75, {"stone": 0.1}, "0.7 7000000")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules: {r: {for: ann, when: 'true', effects: n = x}}", "use `round` or `floor`"),
        ("world: {fields: {y: {type: number, max: 1, start: 1.5}}}", "must be at most 1, not 1.5"),
        ("world: {fields: {y: {type: number, start: nan}}}", "expected a number"),
        ("world: {fields: {y: set of number}}", "this must be a kind"),
    ],
)
def test_a_mistake_is_named(text, message):
    assert message in troupe("check", write_world(WORLD + text), status=2).stderr


def test_a_kind_called_number_wins():
    world = "kinds: {number: {}, p: {fields: {lucky: number}}}\n"
    world += "entities: {six: {kind: number}, a: {kind: p, lucky: six}}"
    assert run(world, 1).entities["a"]["lucky"] == "six"


@pytest.mark.parametrize("search", ["auto", "optimal", "greedy"])
def test_a_plan_counts_fractions(search):
    world = """
kinds: {cook: {fields: {water: number, soup: {type: number, max: 50}}}}
entities: {bo: {kind: cook}}
actions:
  fetch: {by: cook, effects: water += 0.75}
  boil: {by: cook, needs: water >= 1.5, effects: [water -= 1.5, soup += 0.5]}
goals: {feast: {for: cook, want: soup >= 20}}
"""
    printed = troupe("plan", write_world(world), "bo", "feast", "--search", search, "--json").stdout
    assert json.loads(printed)["cost"] == 120


def test_a_recording_keeps_numbers_and_an_int_may_become_one():
    world = "world: {fields: {a: %s, b: number}}\n"
    world += "rules: {r: {for: world, every: 1 tick, effects: [a += 1, b += 0.1]}}"
    live = run(world % "int", 10, "", "--db", "test.db").entities["world"]
    troupe("replay", "test.db", "--verify")
    assert (
        json_lines(troupe("replay", "test.db", "--at", 10, "--dump", "-").stdout)[-1]["entities"]["world"]
        == live
    )
    edited = write_world(world % "number", "edited.yaml")
    troupe("fork", "test.db", "--at", 10, "--world", edited)
    forked = json_lines(troupe("replay", "test.db", "--at", 10, "--dump", "-").stdout)[-1]["entities"][
        "world"
    ]
    assert isinstance(forked["a"], float)
    assert forked == live


def test_a_tiled_property_has_its_fraction():
    crate = {
        "id": 1,
        "type": "thing",
        "x": 8,
        "y": 8,
        "properties": [{"name": "weight", "type": "float", "value": 0.35}],
    }
    layers = [{"type": "objectgroup", "name": "things", "objects": [crate]}]
    tiled = {
        "width": 2,
        "height": 2,
        "tilewidth": 16,
        "tileheight": 16,
        "orientation": "orthogonal",
        "layers": layers,
    }
    Path("map.json").write_text(json.dumps(tiled))
    assert run(WORLD + "map: {tiled: map.json}", 1).entities["thing_1"]["weight"] == 0.35
