"""What an author is told about a map, and what Troupe makes of the names that are usual in Tiled."""

import json

import pytest
from peers import host
from programs import troupe, write_world
from servers import serve

KINDS = "kinds: {person: {fields: {coins: int}}, press: {}}\n"
PLAYER = "world: {player: {kind: person}}\n"
TILED = "map: {tiled: m.tmx, walls: []}\n"


def save_map(inside):
    write_world(f"<map width='5' height='1' tilewidth='8' tileheight='8'>{inside}</map>", "m.tmx")


def objects(*all_attributes):
    """One on each tile, from the left."""
    inside = "".join(f"<object id='{x + 1}' x='{8 * x}' {each}/>" for x, each in enumerate(all_attributes))
    return f"<objectgroup>{inside}</objectgroup>"


def warnings_of_run(world):
    return troupe("run", write_world(world), "--ticks", 0).stderr


def entities_after(world, script=""):
    script = write_world("0 ann join\n" + script, "script.txt")
    done = troupe("run", write_world(world), "--script", script, "--ticks", 30, "--quiet", "--dump", "-")
    return json.loads(done.stdout)["entities"]


def test_players_without_a_start_are_warned_of():
    world = KINDS + PLAYER + "map: {size: [5, 5]}\n"
    assert "world.yaml:2:9: warning: players have no start" in warnings_of_run(world)
    assert "`pos: [1, 1]`" in troupe("check", "world.yaml").stderr
    save_map(objects("name='Goblin' type='SpawnPoint'"))
    assert "call an object `player` in Tiled" in warnings_of_run(KINDS + PLAYER + TILED)
    for mended in [
        KINDS + PLAYER,
        world.replace("kind: person", "kind: person, pos: [1, 1]"),
        world.replace("kind: person", "kind: person, pos: none"),
        world.replace("person: {", "person: {start: {pos: [1, 1]}, "),
        world
        + "rules: {arrive: {for: person, on: join, effects: 'pos = inn.pos'}}\n"
        + "entities: {inn: {kind: press, pos: [1, 1]}}",
    ]:
        assert warnings_of_run(mended) == ""


@pytest.mark.parametrize(
    ("marks", "x"),
    [
        (["name='Enemy Spawn'", "name='Player Start' type='SpawnPoint'"], 1),
        (["name='Spawn Point'", "name='Spawn 2'"], 0),
        (["name='Spawn Point'", "type='player_spawn'"], 1),
        (["name='Player Start'", "name='player'"], 1),
    ],
)
def test_the_likeliest_object_is_the_start(marks, x):
    save_map(objects(*marks))
    assert entities_after(KINDS + PLAYER + TILED)["ann"]["pos"] == [x, 0]
    assert troupe("check", "world.yaml").stderr.count("warning") == 1


def test_a_start_in_the_yaml_wins_over_a_likely_object():
    save_map(objects("name='Player Start'"))
    for where, start in [
        ("kind: person", "kind: person, pos: [3, 0]"),
        ("person: {", "person: {start: {pos: [3, 0]}, "),
    ]:
        world = (KINDS + PLAYER + TILED).replace(where, start)
        assert entities_after(world)["ann"]["pos"] == [3, 0]


def test_run_shows_likely_slips_and_no_other_strays():
    tiles = "<tileset firstgid='1'><tile id='0' type='Presss'/><tile id='1' type='grass'/></tileset>"
    layer = "<layer width='5' height='1'><data encoding='csv'>1,2,0,0,0</data></layer>"
    save_map(tiles + layer + objects("name='Pipp'", "name='camera'"))
    warnings = warnings_of_run(KINDS + TILED + "entities: {pip: {kind: person}}").splitlines()
    assert [line.split("; ")[1] for line in warnings] == ["did you mean `press`?", "did you mean `pip`?"]


def test_a_reload_shows_slips_before_losses_and_says_when_they_are_undone():
    save_map(objects("name='pip' type='person'"))
    with serve(KINDS + "map: {tiled: m.tmx}", "--watch") as server:
        boss = host(server)
        boss.command("set pip.coins = 3")
        save_map(objects("name='pip' type='persom'"))
        boss.until(lambda: len(boss.heard("warning")) == 2)
        slips, losses = boss.heard("warning")
        assert "did you mean `person`?" in slips and "has no walls" in slips and "would lose" in losses
        save_map(objects("name='pip' type='person'"))
        boss.until(lambda: "in order again" in boss.heard("warning")[-1])
    assert (
        server.errors.index("did you mean")
        < server.errors.index("would lose")
        < server.errors.index("in order again")
    )


@pytest.mark.parametrize(("tile_class", "is_seen"), [("water", True), ("wall", False)])
def test_a_solid_kind_blocks_the_way_but_not_the_view(tile_class, is_seen):
    tiles = f"<tileset firstgid='1'><tile id='0' type='{tile_class}'/></tileset>"
    layer = "<layer width='5' height='1'><data encoding='csv'>0,0,1,0,0</data></layer>"
    save_map(tiles + layer + objects("name='player'"))
    world = """
map: {tiled: m.tmx}
kinds: {person: {speed: 10, sight: 9, fields: {saw: bool}}, water: {solid: true}}
entities: {pip: {kind: person, pos: [4, 0]}}
rules: {notice: {for: person, when: "self != pip and sees(self, pip)", effects: saw = true}}
"""
    ann = entities_after(PLAYER + world, "1 ann east\n10 ann east\n20 ann east\n")["ann"]
    assert (ann["pos"], ann.get("saw", False)) == ([1, 0], is_seen)


def test_a_property_that_is_a_key_of_the_kind_is_explained():
    speed = "<properties><property name='Speed' value='3'/></properties>"
    save_map(f"<objectgroup><object id='1' type='person'>{speed}</object></objectgroup>")
    assert "`speed` is a key of a kind" in troupe("check", write_world(KINDS + TILED)).stderr
