"""The map, as authors meet it through `troupe run` and `replay`."""

import struct
from pathlib import Path

import pytest
from programs import WORLDS, run, troupe

VAULT = """
map:
  rows:
    - "A..#...#..."
    - "...D...D..C"
    - "...#...#..."
  legend: {".": floor, "#": wall, A: ann, D: door, C: chest}
kinds:
  door: {fields: {open: bool}, solid: not open}
  box: {solid: true}
  thief: {fields: {rich: bool}}
entities:
  ann: {kind: thief}
  chest: {kind: box}
goals:
  get_rich: {for: thief, want: rich}
actions:
  loot: {by: thief, goto: chest, effects: rich = true}
"""
OPENING = "  open_door: {by: thief, with: {door: door}, goto: door, effects: door.open = true}\n"


def png_size(path):
    data = Path(path).read_bytes()
    assert data.startswith(b"\x89PNG\r\n\x1a\n")
    return struct.unpack(">II", data[16:24])


def test_doors_on_the_way_are_opened_in_turn():
    result = run(VAULT + OPENING, 200)
    done = [(event["action"], event["with"].get("door")) for event in result.find("done")]
    assert done == [("open_door", "door_1"), ("open_door", "door_2"), ("loot", None)]


def test_a_door_that_cannot_be_opened_leaves_the_actor_stuck_until_it_is():
    result = run(VAULT, 200, "50 host set door_1.open = true\n100 host set door_2.open = true\n")
    assert result.find("stuck")[0]["tick"] == 0
    assert [event["tick"] > 100 for event in result.find("done", action="loot")] == [True]


def test_one_who_is_shut_in_finds_the_nearest_once_the_way_is_open():
    world = """
    map: {size: [200, 200]}
    kinds: {rock: {solid: true}, well: {}, cow: {fields: {watered: bool}}}
    entities:
      daisy: {kind: cow, pos: [0, 0]}
      east: {kind: rock, pos: [1, 0]}
      south: {kind: rock, pos: [0, 1]}
      far_well: {kind: well, pos: [70, 0]}
    goals: {drink: {for: cow, want: watered}}
    actions: {sip: {by: cow, with: {well: nearest well}, goto: well, effects: watered = true}}
    """
    result = run(world, 600, "20 host set remove east\n")
    assert result.find("stuck", actor="daisy")
    assert result.entities["daisy"]["watered"]


def test_a_scatter_without_room_says_how_many_fitted():
    world = "map: {size: [3, 2]}\nkinds: {tree: {}}\nscatter: [{kind: tree, count: 9}]\n"
    (warning,) = run(world, 0).find("warning")
    assert "only 6 of 9 tree" in warning["text"]


def test_run_and_replay_draw_the_same_picture():
    picture = ["--png", "run.png", "--layer", "farmers"]
    troupe("run", WORLDS / "village", "--ticks", 400, "--quiet", "--db", "v.db", *picture)
    troupe("replay", "v.db", "--at", 400, "--png", "replay.png", "--layer", "farmers")
    troupe("replay", "v.db", "--at", 400, "--png", "plain.png")
    assert png_size("run.png") == png_size("plain.png") == (72 * 16, 40 * 16)
    assert Path("run.png").read_bytes() == Path("replay.png").read_bytes() != Path("plain.png").read_bytes()


@pytest.mark.parametrize(
    ("world", "options", "message"),
    [("tower", [], "this world has none"), ("village", ["--layer", "foes"], "enemy")],
)
def test_a_picture_that_cannot_be_drawn_is_refused(world, options, message):
    done = troupe("run", WORLDS / world, "--ticks", 1, "--png", "out.png", *options, status=2)
    assert message in done.stderr
    assert not Path("out.png").exists()


@pytest.mark.threads
def test_a_crowd_moves_alike_on_any_number_of_threads():
    world = """
    map: {size: [300, 60]}
    kinds:
      rock: {solid: true}
      well: {}
      wolf:
        speed: 20
        emits: {fear: {strength: 9, radius: 2, decay: 50}}
        roam: {skip: wolf in tile, prefer: [{lowest: tile.fear + random(3)}]}
      cow: {avoid: tile.fear, fields: {watered: bool}}
    scatter:
      - {kind: rock, count: 1500}
      - {kind: well, count: 40}
      - {kind: wolf, count: 1600}
      - {kind: cow, count: 300}
    goals: {drink: {for: cow, want: watered}}
    actions: {sip: {by: cow, with: {well: nearest well}, goto: well, effects: watered = true}}
    """
    one, many = (run(world, 40, "", "--threads", threads) for threads in (1, 4))
    assert one.find("done")
    assert one == many


@pytest.mark.parametrize("roam", ["", "roam: {skip: 'true'}, "], ids=["lasting", "roaming"])
def test_a_long_way_goes_round_dangers(roam):
    wolves = ", ".join(f"w{x}: {{kind: wolf, pos: [{x}, {18 + x % 7}]}}" for x in range(20, 290, 23))
    world = f"""
    map: {{size: [300, 41]}}
    kinds:
      well: {{}}
      wolf: {{{roam}emits: {{fear: {{strength: 100, radius: 6, decay: 20}}}}}}
      cow: {{speed: 20, avoid: tile.fear, fields: {{watered: bool, scared: bool}}}}
    entities: {{spring: {{kind: well, pos: [299, 20]}}, bess: {{kind: cow, pos: [0, 20]}}, {wolves}}}
    goals: {{drink: {{for: cow, want: watered}}}}
    actions: {{sip: {{by: cow, goto: spring, effects: watered = true}}}}
    rules: {{fright: {{for: cow, when: self.tile.fear > 0, effects: scared = true}}}}
    """
    bess = run(world, 420).entities["bess"]
    assert bess["watered"] and not bess["scared"]


def test_a_player_of_the_village_can_hunt_down_a_goblin():
    script = "0 ann join\n0 ann until count(goblin) > 0\n0 ann fight goblin 1\n0 ann fight goblin 1\n"
    result = run(WORLDS / "village", 520, script)
    assert len(result.find("done", actor="ann", action="fight")) == 2
    assert result.find("remove", entity="goblin_1")


CROWD = """
kinds:
  box: {solid: true}
  carter:
    solid: hp > 0
    fields: {hp: {type: int, start: 3}, laden: bool, loads: int}
  hero: {solid: true}
entities: {mill: {kind: box}, barn: {kind: box}}
actions:
  load: {by: carter, needs: not laden, goto: mill, takes: 1s, effects: laden = true}
  unload: {by: carter, needs: laden, goto: barn, takes: 1s, effects: [laden = false, loads += 1]}
  strike: {by: carter, with: {foe: carter}, needs: foe != self, goto: foe, effects: foe.hp = 0}
"""
LEGEND = "  legend: {c: carter, M: mill, B: barn}\n"


def crowd_world(rows, goal):
    return CROWD + f"goals: {{haul: {goal}}}\nmap:\n  rows: {rows}\n" + LEGEND


@pytest.mark.parametrize(
    "rows",
    [
        [".c.########.c.", "Mc..........cB", ".c.########.c."],
        ["ccc#...", "M......", "ccc#..B"],
        ["####c.c####", "M...c.c...B", "####c.c####"],
    ],
    ids=["corridor", "doorway", "dead ends"],
)
def test_six_solid_carters_all_deliver_and_harm_nobody(rows):
    result = run(crowd_world(rows, "{for: carter, want: loads >= 3}"), 2400)
    carters = [entity for entity in result.entities.values() if entity["kind"] == "carter"]
    assert [(carter["loads"], carter["hp"]) for carter in carters] == [(3, 3)] * 6


def test_one_who_idles_in_the_only_doorway_is_pushed_aside():
    world = crowd_world(["...#...", "...c..M", "B..#..."], "{for: first, want: laden}")
    result = run(world.replace("{mill:", "{first: {kind: carter, pos: [0, 1]}, mill:"), 80)
    assert [event["action"] for event in result.find("done")] == ["load"]


def test_a_field_may_be_called_yields():
    world = "kinds: {farm: {fields: {yields: int}}}\nentities: {acre: {kind: farm, yields: 5}}\n"
    assert run(world, 0).entities["acre"]["yields"] == 5
