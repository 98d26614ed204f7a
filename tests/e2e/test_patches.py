"""Patching a world under its saves: renaming, maps, refusals and the host's steps."""

import json
import time
from pathlib import Path

import pytest
from peers import host
from programs import ROOT, WORLDS, run, troupe, write_world
from recordings import TOWER, answer, entities_at, record, replayed, sessions, sql
from servers import Server, serve

DB = ("--db", "test.db")


def last_tick():
    return sessions()[-1]["last_tick"]


def fork(world, *options):
    """Gives the entities under the edited world."""
    troupe("fork", "test.db", "--at", last_tick(), "--world", write_world(world), *options)
    return entities_at(last_tick())


def refusal(world):
    before = Path("test.db").read_bytes()
    refused = troupe("fork", "test.db", "--at", last_tick(), "--world", write_world(world), status=2)
    assert Path("test.db").read_bytes() == before
    assert "--accept-losses" in refused.stderr
    return refused.stderr


def play(world, *commands, ticks=5):
    record(write_world(world), ticks, "".join(f"1 {command}\n" for command in commands))


def play_on(*commands):
    with Server("serve", *DB, "--resume") as server:
        director = host(server)
        for command in (*commands, "pause", "step 5"):
            director.command(command)
    troupe("replay", "test.db", "--verify")
    return entities_at(last_tick())


def holder(fields, more=""):
    return f"kinds: {{k: {{fields: {{{fields}}}}}}}\nentities: {{e: {{kind: k{more}}}}}\n"


@pytest.mark.parametrize(
    ("old", "effect", "new", "expected"),
    [
        ("a: int", "a = 3", "c: {type: int, was: [b, a]}, a: int", {"c": 3, "a": 0}),
        ("a: int, b: int", "a = 3", "a: {type: int, was: b}, b: {type: int, was: a}", {"a": 0, "b": 3}),
        ("a: int", "a = 3", "g: {a: {type: int, was: a}}", {"g": {"a": 3}}),
        ("a: int", "a = 3", "g: {b: {type: int, was: a}}", {"g": {"b": 3}}),
        ("g: {a: int}", "g.a = 3", "b: {type: int, was: g.a}", {"b": 3}),
        ("g: {a: int}", "g.a = 3", 'h: {was: "f, g", b: {type: int, was: a}}', {"h": {"b": 3}}),
        ("g: {was: int}", "g.was = 3", "g: {was: int, b: bool}", {"g": {"was": 3, "b": False}}),
        ("q: [open, done]", "q = done", "q: [open, {over: {was: done}}, done]", {"q": "over"}),
        (
            "s: 'set of [a, b]'",
            "s += b",
            "t: {type: 'set of [a, c]', was: [s, {c: b}]}",
            {"t": ["c"]},
        ),
        ("t: 'int per [a, b]'", "t[b] = 2", "t: {type: 'int per [c, a]', was: {c: b}}", {"t": {"c": 2}}),
    ],
)
def test_values_follow_a_renaming_and_only_once(old, effect, new, expected):
    play(holder(old), f"host set e.{effect}")
    for comment in ("", "# saved again\n"):
        assert expected.items() <= fork(holder(new) + comment)["e"].items()


def test_a_list_of_names_goes_by_the_old_worlds_own():
    play(holder("b: {type: int, was: a}, a: int"), "host set e.b = 1", "host set e.a = 2")
    entity = fork(holder("c: {type: int, was: [a, b]}, a: int"))["e"]
    assert (entity["c"], entity["a"]) == (1, 2)


def test_a_field_called_was_comes_first():
    assert run(holder("was: int", ", was: 4"), 1).entities["e"]["was"] == 4


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (holder("b: {type: int, was: a}, c: {type: int, was: a}"), "ambiguous"),
        (holder("g: {was: f, x: int}, h: {was: f, x: int}"), "ambiguous"),
        (holder("q: {type: [b, c], was: {b: a, c: a}}"), "ambiguous"),
        (holder("q: {type: [b, c], was: {a: b}}"), "has no word `a`"),
        (holder("b: {was: a}"), "type"),
        (holder("b: {type: text, was: title}"), "built in"),
        ("kinds: {b: {was: a}, c: {was: [a]}}", "ambiguous"),
        (
            "kinds: {k: {fields: {b: {type: int, was: a}}}, l: {is: k, fields: {c: {type: int, was: a}}}}",
            "ambiguous",
        ),
        ("kinds: {k: {}}\nentities: {b: {kind: k, count: 2, was: a}, c: {kind: k, was: a_2}}", "ambiguous"),
        (
            holder("") + "dialogue: {b: {for: e, was: a, lines: x}, c: {for: e, was: a, lines: x}}",
            "ambiguous",
        ),
    ],
)
def test_check_refuses_a_bad_was(world, words):
    assert words in troupe("check", write_world(world), status=2).stderr


CELLAR = """
world: {player: {kind: guest, at: hall}}
kinds:
  room: {}
  guest: {}
  rat: {}
  keeper: {fields: {trust: int, gifts: int, quest: [open, done], price: int}}
entities:
  hall: {kind: room}
  olga: {kind: keeper, at: hall}
  boss: {kind: rat, at: hall}
rules:
  gift: {for: keeper, when: trust > 0, fire: once, effects: gifts += 1}
  unfired: {for: keeper, when: trust > 99, fire: once, effects: gifts += 1}
dialogue:
  hello: {for: keeper, on_seeing: join, lines: [{text: Hi., length: 1 ticks}]}
"""
EVENING = (
    "ann join",
    "host set olga.trust = 5",
    "host set olga.quest = done",
    "host set spawn rat",
    "host set remove boss",
)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("trust", "friendship"),
        ("done", "over"),
        ("olga", "helga"),
        ("rat", "mouse"),
        ("gift:", "present:"),
        ("hello", "greet"),
        ("boss", "king"),
    ],
)
def test_a_renaming_without_was_is_refused_with_a_hint(old, new):
    play(CELLAR, *EVENING)
    assert f"is now `{new.strip(':')}`, give that `was: {old.strip(':')}`" in refusal(
        CELLAR.replace(old, new)
    )
    fork(CELLAR.replace(old, new), "--accept-losses")


def test_what_loses_nothing_goes_through_and_can_be_put_back():
    play(CELLAR, *EVENING)
    fork(CELLAR[: CELLAR.index("  boss:")].replace(", price: int", ""))
    fork(CELLAR)
    entities = play_on()
    assert entities["olga"]["gifts"] == 1 and "boss" not in entities


def test_spawned_entities_and_their_counter_follow_their_kind():
    play(CELLAR, "host set spawn rat", "host set spawn rat", "host set remove rat_2")
    fork(CELLAR.replace("rat: {}", "mouse: {was: rat}").replace("kind: rat", "kind: mouse"))
    assert [name for name in play_on("set spawn mouse") if "_" in name] == ["mouse_1", "mouse_3"]


def test_another_world_is_refused_but_another_engine_is_not():
    record(TOWER, 100, "0 ann join\n")
    before = Path("test.db").read_bytes()
    troupe("serve", WORLDS / "village", *DB, "--resume", "--listen", "127.0.0.1:0", status=2)
    assert "another world" in troupe("play", WORLDS / "village", *DB, "--resume", stdin="", status=2).stderr
    assert Path("test.db").read_bytes() == before
    sql("UPDATE segments SET engine = 0")
    assert fork_unedited() == entities_at(100, "--session", 1)


def fork_unedited():
    assert not answer("fork", "test.db", "--at", 100)["exact"]
    return entities_at(100)


def test_the_host_gets_the_whole_list_and_may_accept_it():
    names = [f"a_rather_long_name_for_a_field_{number}" for number in range(60)]
    with serve(holder(", ".join(f"{name}: int" for name in names)), *DB) as server:
        director = host(server)
        for name in names:
            last = director.start(f"set e.{name} = 1")
        director.expect("ack", id=last)
        write_world(holder("other: bool"))
        assert "reload accept" in director.command("reload", ok=False)["error"]
        [warning] = director.heard("warning")
        assert all(f"e.{name} " in warning and f"e.{name} " in server.errors for name in names)
        director.command("reload accept")
        director.command("set e.other = true")
    troupe("replay", "test.db", "--verify")


def test_a_file_that_is_briefly_empty_wipes_nothing():
    write_world("kinds: {k: {}}", "w/a.yaml")
    story = """
entities: {e: {kind: k}}
dialogue: {d: {for: e, when: true, lines: [{text: Hi., until: e.hidden}, Bye.]}}
"""
    write_world(story, "w/b.yaml")
    with serve(Path("w"), "--watch", *DB) as server:
        director = host(server)
        write_world("", "w/b.yaml")
        time.sleep(0.5)
        write_world(story.replace("Bye.", "Farewell."), "w/b.yaml")
        assert server.next_line()["event"] == "reloaded"
        director.command("set e.hidden = true")
        director.until(lambda: "Farewell." in director.heard("say"))
    assert [event["text"] for event in replayed() if event["event"] == "say"] == ["Hi.", "Farewell."]
    assert len(sessions()[0]["segments"]) == 2


def dungeon(*rows):
    return f"""
world: {{player: {{kind: hero}}}}
kinds:
  hero: {{solid: true}}
  chest: {{fields: {{gold: {{type: int, start: 9}}}}}}
  door: {{solid: true, fields: {{knocks: int}}}}
map: {{rows: {json.dumps(rows)}, legend: {{c: chest, d: door, "@": player}}}}
"""


def chests(entities):
    return {tuple(each["pos"]): (name, each["gold"]) for name, each in entities.items() if "gold" in each}


LOOTING = ("ann join", "host set chest_1.gold = 1", "host set remove chest_2", "host set door_1.knocks = 2")
ROOM = ("#####", "#@.c#", "#c.c#", "##d##")


def test_a_chest_that_is_added_earlier_appears_and_the_others_keep_their_state():
    play(dungeon(*ROOM), *LOOTING, "host set spawn chest with pos = [2, 2]")
    assert chests(fork(dungeon("#####", "#@cc#", "#c.c#", "##d##"))) == {
        (2, 1): ("chest_1", 9),
        (3, 1): ("chest_2", 1),
        (3, 2): ("chest_4", 9),
        (2, 2): ("chest_5", 9),
    }
    play_on()


def test_everything_shifts_with_new_rows_and_columns():
    play(dungeon(*ROOM), *LOOTING)
    entities = fork(dungeon("...c..", *("." + row for row in ROOM), "......"))
    assert chests(entities) == {(3, 0): ("chest_1", 9), (4, 2): ("chest_2", 1), (4, 3): ("chest_4", 9)}
    assert (entities["ann"]["pos"], entities["door_1"]["pos"]) == ([2, 2], [3, 4])
    assert fork(dungeon(*ROOM)) == entities_at(5, "--session", 1)


def test_a_moved_door_keeps_its_state_and_a_player_makes_way():
    play(dungeon(*ROOM), *LOOTING)
    entities = fork(dungeon("#####", "#d.c#", "#c@c#", "#####"))
    assert (entities["door_1"]["pos"], entities["door_1"]["knocks"]) == ([1, 1], 2)
    assert entities["ann"]["pos"] == [2, 1]


def test_only_a_chest_that_play_has_changed_is_a_loss():
    play(dungeon(*ROOM), *LOOTING)
    assert "chest_1 is dropped" in refusal(dungeon("#####", "#@..#", "#c.c#", "##d##"))
    assert chests(fork(dungeon("#####", "#@.c#", "#...#", "##d##"))) == {(3, 1): ("chest_1", 1)}


def test_tiled_objects_go_by_their_ids():
    def draw(*objects):
        things = [{"id": id_, "type": "chest", "x": x * 8 + 4, "y": 4, "point": True} for id_, x in objects]
        layers = [{"type": "objectgroup", "name": "things", "objects": things}]
        size = {"width": 4, "height": 1, "tilewidth": 8, "tileheight": 8}
        write_world(json.dumps({"orientation": "orthogonal", "layers": layers} | size), "map.tmj")
        return "kinds: {chest: {fields: {gold: int}}}\nmap: {tiled: map.tmj}"

    play(draw((7, 0), (8, 1)), "host set chest_1.gold = 1", "host set chest_2.gold = 2")
    assert chests(fork(draw((9, 0), (8, 3), (7, 1)))) == {
        (0, 0): ("chest_1", 0),
        (3, 0): ("chest_2", 2),
        (1, 0): ("chest_3", 1),
    }


def test_scattered_and_spawned_entities_follow_their_own_starts():
    forest = """
kinds: {tree: {fields: {wood: {type: int, start: 1}}}}
map: {size: [4, 4]}
scatter: [{kind: tree, count: 2, wood: 5}]
"""
    play(forest, "host set tree_1.wood = 1", "host set spawn tree")
    for plain, scattered in ((2, 6), (3, 7)):
        entities = fork(
            forest.replace("start: 1", f"start: {plain}").replace("wood: 5", f"wood: {scattered}")
        )
        assert [entities[f"tree_{number}"]["wood"] for number in (1, 2, 3)] == [1, scattered, plain]


WORKSHOP = """
kinds: {smith: {}, tool: {}}
entities: {bo: {kind: smith}, anvil: {kind: tool}}
actions:
  forge: {by: smith, with: {on: tool}, takes: host}
goals:
  work: {for: smith, do: forge, when: world.tick < 2}
dialogue:
  hum: {for: smith, when: true, lines: [{text: Hm., length: 1m}], after: remove self}
"""


@pytest.mark.parametrize("how", ["keyframe", "simulated", "state alone"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("forge", "hammer"),
        ("bo: {kind: smith}, ", ""),
        (", anvil: {kind: tool}", ""),
        ("takes: host", "takes: 1s"),
        ("{on:", "{upon:"),
        (WORKSHOP[WORKSHOP.index("dialogue") :], ""),
    ],
)
def test_a_step_of_the_hosts_that_an_edit_cuts_ends_exactly_once(old, new, how):
    [start] = [event for event in record(write_world(WORKSHOP), 10) if event["event"] == "start"]
    if how == "state alone":
        sql("DELETE FROM sources")
    edited = write_world(WORKSHOP.replace(old, new))
    troupe("fork", "test.db", "--at", 10 if how == "keyframe" else 8, "--world", edited, "--accept-losses")
    fork(edited.read_text() + "# saved again\n")
    play_on()
    endings = [event for event in replayed() if event["event"] != "ack" and event.get("id") == start["id"]]
    if how == "state alone" or "anvil" not in old:
        assert [(event["event"], event["actor"], event["action"]) for event in endings] == [
            ("stop", "bo", "forge")
        ]
    else:
        assert [event["event"] for event in endings] == ["fail"]


def test_a_connected_host_hears_the_end_of_a_step_whose_actor_is_dropped():
    with serve(WORKSHOP, *DB) as server:
        director = host(server)
        write_world(WORKSHOP.replace("bo: {kind: smith}, ", ""))
        director.command("reload accept")
        director.until(lambda: director.heard("stop"))
    assert [(event["actor"], event["id"]) for event in director.events if event["event"] == "stop"] == [
        ("bo", 1)
    ]


def test_a_recording_of_the_first_format_takes_an_edit():
    golden = ROOT / "tests/golden/recordings"
    Path("test.db").write_bytes((golden / "format_1.db").read_bytes())
    before = entities_at(last_tick())
    assert fork((golden / "shop.yaml").read_text() + "# saved again\n") == before
    play_on()
