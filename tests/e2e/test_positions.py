"""`position` as a type, `[x, y]`, and `goto` a position."""

import json

import pytest
from peers import host, player
from programs import run, troupe, write_world
from servers import serve

WORLD = """
world: {player: {kind: person, pos: [0, 0]}}
map: {rows: ["......", "..#...", "......", "###D##", "......"], legend: {D: door}}
kinds:
  door: {fields: {open: bool}, solid: not open}
  person: {fields: {home: position, spots: set of position, n: {type: int, start: 2}, dug: int per position}}
entities:
  ann: {kind: person, pos: [0, 0], home: [5, 2], spots: [[4, 0], [0, 2]]}
"""
WALK = """actions:
  walk: {by: person, with: {to: position}, goto: to, verbs: march to $to, effects: 'dug[to] += 1'}
"""


def after(*effects):
    return run(
        WORLD + f"rules: {{r: {{for: ann, when: 'true', effects: {json.dumps(effects)}}}}}", 1
    ).entities["ann"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[n, n + 1]", [2, 3]),
        ("[home.x + 9, -n]", [5, 0]),
        ("self", [0, 0]),
        ("none", None),
        ("pick(p for p in spots if p.x > 0)", [4, 0]),
    ],
)
def test_a_position_is(expression, value):
    assert after(f"home = {expression}")["home"] == value


def test_a_pair_is_one_member_of_a_set():
    assert after("spots += [n, 0]", "spots -= [[4, 0], home]")["spots"] == [[2, 0], [0, 2]]
    assert [0, 0] in after("spots += self")["spots"]


@pytest.mark.parametrize(
    ("start", "goto", "end"),
    [
        ([0, 0], "home", [5, 2]),
        ([0, 0], "[4, n]", [4, 2]),
        ([1, 1], "[2, 2]", [2, 2]),
        ([0, 1], "[2, 1]", [1, 1]),
        ([5, 2], "home", [5, 2]),
    ],
)
def test_goto_ends_on_the_tile_unless_it_is_blocked(start, goto, end):
    world = WORLD.replace("pos: [0, 0], home", f"pos: {start}, home")
    world += (
        f"actions: {{go: {{by: ann, goto: {goto}, effects: n = 0}}}}\ngoals: {{g: {{for: ann, want: n = 0}}}}"
    )
    ann = run(world, 80).entities["ann"]
    assert (ann["pos"], ann["n"]) == (end, 0)


@pytest.mark.parametrize(
    "want", ["self.pos = home", "tile = [5, 2]", "distance(self, home) = 0", "tile in spots"]
)
def test_a_plan_walks_to_what_the_goal_names(want):
    session = run(WORLD + WALK + f"goals: {{g: {{for: ann, want: '{want}'}}}}", 80)
    assert session.find("met")
    assert [event["with"] for event in session.find("done")] in (
        [],
        [{"to": [0, 2] if "spots" in want else [5, 2]}],
    )
    assert session.entities["ann"]["pos"] == ([0, 2] if "spots" in want else [5, 2])


def test_a_plan_opens_the_door_on_the_way_to_a_position():
    world = WORLD + (
        "actions:\n"
        "  unlock: {by: ann, with: {it: door}, goto: it, effects: it.open = true}\n"
        "  leave: {by: ann, goto: [0, 4], effects: n = 0}\n"
        "goals: {g: {for: ann, want: n = 0}}"
    )
    assert [event["action"] for event in run(world, 200).find("done")] == ["unlock", "leave"]


def test_a_rule_has_a_binding_for_each_position_that_it_names():
    world = WORLD + "rules: {r: {for: ann, with: {p: position}, when: p in spots, effects: 'dug[p] += 1'}}"
    assert run(world, 5, "3 host set ann.spots += [1, 1]").entities["ann"]["dug"] == {
        "[4, 0]": 1,
        "[1, 1]": 1,
        "[0, 2]": 1,
    }


def test_a_recorded_walk_shows_its_position():
    world = write_world(WORLD + WALK + "goals: {g: {for: ann, want: 'dug[home] > 0'}}")
    printed = troupe("run", world, "--ticks", 80, "--db", "test.db").stdout
    assert "ann has done walk([5, 2])" in printed
    troupe("replay", "test.db", "--verify")
    assert "walking to [5, 2]" in troupe("why", "test.db", "ann", "--at", 8).stdout


def test_a_player_names_one():
    with serve(WORLD + WALK) as server:
        pat, boss = player(server, "pat"), host(server)
        for text, end in [
            ("march to 1, 0", (1, 0)),
            ('do walk {"to": [2, 0]}', (2, 0)),
            ('do walk {"to": "3 0"}', (3, 0)),
        ]:
            pat.command(text)
            boss.until(lambda end=end: end in boss.entities.get("pat", {}).get("dug", {}))
            assert boss.entities["pat"]["pos"] == end
        for text in ["march to 6 0", "march to 1", "march to -1 0", 'do walk {"to": [1, 2, 3]}']:
            pat.command(text, ok=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "goals: {g: {for: ann, with: {p: position}, want: tile = p}}",
            "`when` must say which positions `p`",
        ),
        ("actions: {a: {by: ann, goto: n}}", "must be an entity or a position"),
        ("actions: {a: {by: ann, goto: [9, 9]}}", "is off the map"),
        ("actions: {a: {by: ann, goto: [1, 2, 3]}}", "such as [3, 4]"),
    ],
)
def test_a_mistake_is_named(text, message):
    assert message in troupe("check", write_world(WORLD + text), status=2).stderr


@pytest.mark.parametrize(
    ("goto", "want"), [("door_1", "tile = door_1.tile"), ("[2, 1]", "self.pos = [2, 1]")]
)
def test_a_walk_that_ends_beside_the_wanted_tile_is_not_repeated(goto, want):
    session = run(
        WORLD + f"actions: {{go: {{by: ann, goto: {goto}}}}}\ngoals: {{g: {{for: ann, want: '{want}'}}}}", 200
    )
    assert len(session.find("done")) <= 1
    assert len(session.find("stuck")) == 1


def test_a_plan_takes_effects_to_happen_where_the_walk_ends():
    world = WORLD + "actions: {settle: {by: ann, goto: [4, 0], effects: home = tile}}\n"
    assert run(world + "goals: {g: {for: ann, want: 'home = [4, 0]'}}", 60).find("met")


def test_a_stored_position_is_shifted_with_the_map():
    world = "map: {rows: ['%s#.#.']}\nworld: {fields: {mark: position, marks: set of position}}"
    run(world % "", 2, "1 host set [mark = [1, 0], marks += [3, 0]]", "--db", "test.db")
    troupe("fork", "test.db", "--at", 2, "--world", write_world(world % "..", "wider.yaml"))
    forked = json.loads(troupe("replay", "test.db", "--at", 2, "--dump", "-").stdout)["entities"]["world"]
    assert (forked["mark"], forked["marks"]) == ([3, 0], [[5, 0]])


def test_an_explanation_shows_seconds_and_coordinates_as_they_are_read():
    failed = troupe(
        "run",
        write_world(WORLD),
        "--script",
        "/dev/stdin",
        stdin="200 host expect world.seconds = ann.home.x\n",
        status=1,
    )
    assert "(world.seconds is 10 and ann.home.x is 5)" in failed.stderr
