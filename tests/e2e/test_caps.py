"""A list or a search that stops at one of the limits of docs/limits.md says so."""

import json

import pytest
from peers import host, player
from programs import CLIENT, TROUPE, run, troupe, write_world
from recordings import record
from servers import Server, serve
from terminals import Terminal

HALL = """
world: {player: {kind: person, at: hall}}
kinds: {room: {}, person: {fields: {rung: int}}, thing: {}}
dialogue:
  greet: {for: person, on: talk, lines: [Hello.]}
actions:
  ring: {by: person, effects: rung += 1, verbs: [ring the bell of the tower of the king]}
  lift: {by: person, with: {it: thing}, effects: rung += 1, verbs: [lift $it]}
  dial: {by: person, with: {n: 1..100000}, needs: n * rung = 7, effects: rung += 1, verbs: [dial $n]}
entities:
  hall: {kind: room}
"""


def hall_with(count, entry):
    return HALL + "".join(f"  e{i}: {{{entry.format(i)}, at: hall}}\n" for i in range(count))


def play(world, command):
    """Gives all that a player is told in answer to a command."""
    result = run(world, 5, f"0 ann join\n1 ann {command}\n")
    return "\n".join(event.get("text") or event.get("error", "") for event in result.events)


def test_a_crowd_of_one_title_hides_nobody_from_the_suggestions():
    world = (
        hall_with(40, "kind: person, title: a guard") + "  king: {kind: person, title: the king, at: hall}"
    )
    with serve(write_world(world)) as server:
        assert {"talk to king", "examine king"} <= {*player(server, "ann").ask("suggest")["value"]}


@pytest.mark.parametrize(("count", "has_more"), [(16, False), (17, True)])
def test_look_says_when_it_leaves_someone_out(count, has_more):
    told = play(hall_with(count, "kind: person, title: Guest {}"), "look")
    assert told.count("talk to Guest") == 16
    assert ("talk to …" in told, " and more." in told) == (has_more, has_more)


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("lift", "box 7 or another?"),
        ("look", "lift box 2, lift THING"),
        ("dial", "too many things"),
        ("lift" + " box" * 24, "more than 24 words"),
        ("wait 3601", "1 to 3600 seconds"),
    ],
)
def test_a_command_past_a_limit_is_told_so(command, answer):
    assert answer in play(hall_with(20, "kind: thing, title: box {}"), command)


def test_any_number_of_articles_may_be_left_out():
    assert run(HALL, 5, "0 ann join\n1 ann ring bell of tower of king\n").entities["ann"]["rung"] == 1


def test_a_message_that_is_cut_short_shows_it():
    words = ", ".join(f"word_{i}_{'x' * 180}" for i in range(8))
    world = write_world(
        f"kinds: {{k: {{fields: {{f: [{words}]}}}}}}\nentities: {{e: {{kind: k, f: no_such}}}}"
    )
    assert troupe("check", world, status=2).stderr.splitlines()[0].endswith("x…")
    for padding in ("", "x"):
        assert troupe("sessions", padding + "é" * 600, status=2).stderr.endswith("é…\n")


def check_map(objects, status=0):
    layer = {"type": "objectgroup", "objects": [{"x": 1, "y": 1} | each for each in objects]}
    grid = {"orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}
    write_world(json.dumps(grid | {"layers": [layer]}, indent=1), "yard/map.tmj")
    write_world("map: {tiled: map.tmj}\nkinds: {guard: {}}", "yard/world.yaml")
    return troupe("check", "yard", status=status).stderr


def test_a_slip_in_a_tiled_map_is_found_after_any_number_of_warnings():
    assert "did you mean `guard`?" in check_map([{"type": "camera"}] * 600 + [{"type": "gaurd"}])


def test_a_tiled_map_past_a_limit_is_told_so():
    assert "more than 1000 unknown names" in check_map([{"type": f"zone{i}"} for i in range(1001)])
    write_world(json.dumps({"object": {f"key{i}": 0 for i in range(65)}}), "yard/big.tj")
    assert "more than 64 keys" in check_map([{"template": "big.tj"}], status=2)


def test_a_renamed_rule_is_noticed_however_far_it_has_moved():
    start = "kinds: {elf: {fields: {gold: int}}}\nentities: {ada: {kind: elf}}\nrules:\n"
    gift = "  %s: {for: elf, when: gold >= 0, fire: once, effects: gold += 1}\n"
    others = "".join(f"  r{i}: {{for: elf, when: gold < 0, effects: gold += 1}}\n" for i in range(500))
    record(write_world(start + gift % "gift" + others), 5)
    edited = write_world(start + others + gift % "present")
    assert "`was: gift`" in troupe("fork", "test.db", "--at", 5, "--world", edited, status=2).stderr


@pytest.mark.parametrize(("elves", "complete"), [(499, True), (600, False)])
def test_the_timeline_says_when_it_has_not_counted_all(elves, complete):
    world = f"kinds: {{elf: {{}}}}\nentities: {{elf: {{kind: elf, count: {elves}}}}}\n"
    record(write_world(world + "dialogue: {hum: {for: elf, when: world.tick > 2, lines: [Hm.]}}"), 5)
    with Server("replay", "test.db", "--serve", "--at", 0) as server:
        assert host(server).ask("timeline")["value"]["complete"] == complete


@pytest.mark.parametrize(("lines", "warnings"), [(5, 0), (15, 1)])
def test_one_who_connects_again_is_told_if_lines_are_lost(lines, warnings):
    with serve(write_world(HALL)) as server:
        ann = player(server, "ann")
        tick = ann.command("look")["tick"]
        for _ in range(lines):
            ann.command("say " + "a" * 1900)
        again = player(server, "ann", hello={"tick": tick})
        again.catch_up()
        assert len(again.heard("warning")) == warnings
        assert (len(again.heard("chat")) < lines) == bool(warnings)


def test_the_side_pane_says_what_it_leaves_out():
    rooms = "".join(f"  r{i}: {{kind: room}}\n  t{i}: {{kind: thing, at: r{i}}}\n" for i in range(103))
    known = ", ".join(f"r{i}" for i in range(31))
    world = (
        "world: {fields: {known: {type: set of room, start: ["
        + known
        + "]}}}\n"
        + "kinds: {room: {}, thing: {}, ant: {}}\n"
        + "actions: {dig: {by: ant, takes: 1000s}}\ngoals: {work: {for: ant, do: dig}}\n"
        + f"map: {{rows: ['{'a' * 15}'], legend: {{a: ant}}}}\nentities:\n{rooms}"
    )
    with serve(write_world(world)) as server:
        host(server).command("step 5")
        with Terminal(CLIENT, server.host_url, "--plain", columns=400, rows=120) as boss:
            boss.enter("/status")
            boss.wait_for("r29, …", "not shown: places: 3", "dig; and 3 more")


def test_tab_completes_no_further_than_all_names_agree():
    world = HALL + "  guard: {kind: person, count: 300, at: hall}\n  gwen: {kind: person, at: hall}\n"
    with serve(write_world(world)) as server, Terminal(CLIENT, server.host_url) as boss:
        boss.wait_for("● connected")
        boss.press("/follow g\t")
        boss.wait_until(lambda: boss.rows[-2].strip().endswith("/follow guard_1"))


def test_a_line_that_is_too_long_is_not_sent_in_part():
    with serve(write_world(HALL)) as server, Terminal(CLIENT, server.url, "--name", "ann", rows=70) as ann:
        ann.wait_for("● connected")
        ann.enter("say " + "a" * 2100)
        ann.wait_for("2000")


def test_play_says_when_it_has_dropped_the_servers_messages():
    world = write_world(HALL)
    with Terminal(TROUPE, "play", world, "--name", "ann") as ann:
        ann.wait_for("● connected")
        write_world(hall_with(400, "kind: " + "k" * 190 + "{}"))
        ann.wait_for("world.yaml:")
        ann.enter("/quit")
        assert ann.exit_status() == 0
        assert b"earlier messages are left out" in ann.output


def test_sessions_counts_the_players_that_it_does_not_name():
    record(write_world(HALL), 2, "".join(f"0 guest{i} join\n" for i in range(7)))
    assert "and 2 more" in troupe("sessions", "test.db").stdout


ELF = "kinds: {elf: {fields: {n: int}}}\nentities: {ada: {kind: elf}}\n"


@pytest.mark.parametrize(("count", "has_more"), [(12, False), (13, True)])
def test_why_says_when_a_goal_has_more_bindings_than_it_lists(count, has_more):
    record(
        write_world(ELF + f"goals: {{g: {{for: elf, with: {{i: 1..{count}}}, when: n < 0, want: n = i}}}}"), 2
    )
    assert ("more bindings" in troupe("why", "test.db", "ada").stdout) == has_more


def test_a_full_queue_of_dialogue_is_reported():
    rule = "rules: {count: {for: elf, every: 1 ticks, effects: n += 1}}\n"
    result = run(
        ELF + rule + "dialogue: {hum: {for: elf, when: n % 2 = 1, lines: [{text: Hm., length: 9s}]}}", 60
    )
    assert ["copies of hum" in warning["text"] for warning in result.find("warning")] == [True]


def test_dialogues_that_go_on_at_the_next_tick_are_reported():
    empty = "".join(f"  d{i}: {{for: elf, when: n >= 0, after: n += 1}}\n" for i in range(300))
    result = run(ELF + "dialogue:\n" + empty, 5)
    assert result.entities["ada"]["n"] == 300
    assert "256 passes" in result.find("warning")[0]["text"]


def test_a_parameter_is_handed_down_any_number_of_sequels():
    step = "  d%d: {for: elf, %slines: [So.], choices: {go: {text: Go., then: d%d}}}\n"
    chain = "".join(step % (i, "" if i else "when: n = 0, with: {gift: 1..2}, ", i + 1) for i in range(300))
    world = "world: {player: {kind: elf}}\n" + ELF + "dialogue:\n" + chain
    troupe("check", write_world(world + "  d300: {for: elf, lines: [Take $gift.]}"))
