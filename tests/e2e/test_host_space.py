"""`space: host` as an author meets it. tests/unit/host_space_test.c has the geometry."""

import pytest
from programs import run, troupe, write_world

YARD = """
world:
  space: host
  bounds: {from: [-40, -2, -40], to: [40, 10, 40]}
  player: {kind: thief, pos: [5, 3, -2.5]}
kinds:
  vase: {}
  thief: {}
  guard:
    sight: 2.5
    remembers: 4
    fields: {heard: position, posts: set of position, checked: set of position}
  smashing: {is: deed, of: smash}
entities:
  vase: {kind: vase, pos: [5.5, 3, -2.5]}
  gus: {kind: guard, pos: [5, 0, -2.5]}
  hal: {kind: guard, pos: [5, 3, -0.5]}
actions:
  smash: {by: thief, goto: vase, noise: 3.5, verbs: [smash]}
  throw: {by: thief, with: {spot: position}, playable: true, effects: vase.pos = spot}
  check: {by: guard, with: {spot: position}, goto: spot, effects: checked += spot}
goals:
  patrol: {for: guard, with: {post: position}, when: post in posts, want: post in checked}
rules:
  listen: {for: guard, on_hearing: smash, effects: heard = where}
"""


def test_one_on_the_floor_below_hears_where_it_was_and_one_beside_it_remembers():
    done = run(YARD, 10, "0 ann join\n0 ann smash")
    assert done.entities["gus"]["heard"] == [5, 3, -2.5]
    assert done.entities["hal"]["heard"] is None
    assert done.entities["smashing_1"]["where"] == [5, 3, -2.5]


def test_a_walk_to_a_position_leads_to_its_action():
    done = run(YARD, 10, "0 host set gus.posts += [-3.3, 0.05, 2]\n5 host done 1")
    (walk,) = done.find("start", action="goto")
    assert walk["with"] == {"to": [-3.3, 0.05, 2], "target": None, "reach": 1, "then": "check"}
    assert done.entities["gus"]["checked"] == [[-3.3, 0.05, 2]]


def test_a_player_gives_a_position_as_data():
    done = run(YARD, 10, '0 ann join\n0 ann do throw {"spot": [-1.5, 2.25, 7]}\n0 ann north')
    assert done.entities["vase"]["pos"] == [-1.5, 2.25, 7]
    assert "no compass" in done.find("ack", ok=False)[0]["error"]


def test_an_expression_stops_at_the_bounds():
    done = run(YARD, 3, "0 host set vase.pos = [gus.pos.x * 100, gus.pos.y + 0.52, -gus.pos.z]")
    assert done.entities["vase"]["pos"] == [40, 0.5, 2.5]


def test_a_flat_world_has_two_numbers():
    world = """
world: {space: host, bounds: {from: [-500, -500], to: [500, 500]}, fields: {gap: number}}
kinds: {pin: {}}
entities: {a: {kind: pin, pos: [-300.05, 2]}, b: {kind: pin, pos: [-297.05, 6]}}
"""
    done = run(world, 2, "0 host set world.gap = distance(a, b)")
    assert (done.entities["a"]["pos"], done.entities["world"]["gap"]) == ([-300.05, 2], 5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "[5.5, 3, -2.5]",
            "[5.5, 30, -2.5]",
            "[5.5, 30, -2.5] is outside `world.bounds`, which reach from [-40, -2,",
        ),
        ("[5.5, 3, -2.5]", "[5.5]", "a position is two or three numbers"),
        ("heard = where", "'heard = [0, 0, 41]'", "[0, 0, 41] is outside `world.bounds`"),
        ("to: [40, 10, 40]", "to: [40, -2, 40]", "each must be greater"),
        ("to: [40, 10, 40]", "to: [40, 10, 4000000]", "at most 1000000"),
        ("  space: host\n", "", "`bounds` is only for `space: host`"),
        ("sight: 2.5", "speed: 2", "`speed` is for a map of tiles"),
        ("rules:", "map: {size: [3, 3]}\nrules:", "`map` is for a map of tiles"),
        ("playable: true", "verbs: [throw $spot]", "players cannot type `spot`"),
        ("  check: {", "  goto: {", "`goto` is the step of walking"),
        ("heard: position", "heard: position, way_cost: int", "needs the built-in `way_cost`"),
    ],
)
def test_what_does_not_fit_is_refused(old, new, message):
    assert message in troupe("check", write_world(YARD.replace(old, new)), status=2).stderr
