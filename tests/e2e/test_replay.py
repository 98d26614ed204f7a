"""Playing, verifying, querying and pruning recordings."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import ROOT, WORLDS, json_lines, run, troupe
from recordings import TOWER, VISIT, answer, entities_at, record, replayed, sessions, sql

SCRIPTS = {
    "tower": VISIT,
    "factory": "0 ann join de\n90 ann mine\n150 ann mine\n",
    "village": "0 ann join\n3 ann north\n",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_recording_plays_as_it_ran_and_verifies(name):
    world = WORLDS / name
    assert record(world, 1000, SCRIPTS[name], "--seed", 9) == replayed()
    for tick in (0, 1, 333, 1000):
        script = "".join(line for line in SCRIPTS[name].splitlines(True) if int(line.split()[0]) <= tick)
        assert entities_at(tick) == run(world, tick, script, "--seed", 9).entities
    assert answer("replay", "test.db", "--verify", "--threads", 3)["verified"]


@pytest.mark.skipif("TROUPE_OTHER_BUILD" not in os.environ, reason="needs a build by another compiler")
@pytest.mark.parametrize("name", SCRIPTS)
def test_another_build_plays_and_verifies_it_alike(name):
    def other(*arguments):
        program = Path(os.environ["TROUPE_OTHER_BUILD"]) / "bin" / "troupe"
        return subprocess.run(
            [program, *map(str, arguments)], capture_output=True, text=True, check=True
        ).stdout

    events = record(WORLDS / name, 2000, SCRIPTS[name])
    assert json_lines(other("replay", "test.db", "--json")) == events
    assert json.loads(other("replay", "test.db", "--at", 777, "--dump", "-"))["entities"] == entities_at(777)
    other("replay", "test.db", "--verify")
    other("run", WORLDS / name, "--ticks", 2000, "--script", "script.txt", "--db", "other.db", "--quiet")
    troupe("replay", "other.db", "--verify")
    assert replayed(db="other.db") == events


def test_plain_lines_and_languages_are_those_of_run():
    Path("script.txt").write_text(SCRIPTS["factory"])
    arguments = ["run", WORLDS / "factory", "--ticks", 400, "--script", "script.txt"]
    english = troupe(*arguments, "--db", "test.db", "--lang", "en").stdout
    german = troupe(*arguments, "--lang", "de").stdout
    assert english != german
    assert troupe("replay", "test.db").stdout == troupe(*arguments).stdout
    assert troupe("replay", "test.db", "--lang", "en").stdout == english
    assert troupe("replay", "test.db", "--lang", "de").stdout == german


def test_playing_starts_after_the_chosen_tick():
    events = record(TOWER, 300, "0 ann join\n")
    assert replayed("--at", 20) == [event for event in events if event["tick"] > 20]
    assert "runs from 0 to 300" in troupe("replay", "test.db", "--at", 301, status=2).stderr


def test_pictures_are_those_of_run():
    record(WORLDS / "village", 900, "", "--png", "live.png", "--layer", "enemy")
    troupe("replay", "test.db", "--png", "played.png", "--layer", "enemy")
    assert Path("played.png").read_bytes() == Path("live.png").read_bytes()


def test_verify_names_the_first_tick_and_field_that_differ():
    record(TOWER, 600, VISIT)
    sql("UPDATE command_log SET text = 'set red_card.at = lobby' WHERE tick = 500")
    found = answer("replay", "test.db", "--verify", status=1)
    difference = {
        "verified": False,
        "tick": 500,
        "field": "red_card.at",
        "recorded": "office",
        "simulated": "lobby",
    }
    assert difference.items() <= found.items()
    assert "at tick 500, red_card.at is office" in troupe("replay", "test.db", "--verify", status=1).stdout
    assert answer("replay", "test.db", "--verify", "--at", 499)["verified"]


def test_verify_compares_events_too():
    record(TOWER, 600, VISIT)
    sql("UPDATE command_log SET text = 'say goodbye' WHERE tick = 60")
    found = answer("replay", "test.db", "--verify", status=1)
    assert found["tick"] == 60
    assert "hello there" in found["recorded"]


def test_sessions_add_up_and_share_their_files():
    record(TOWER, 600, VISIT, "--seed", 4)
    files = sql("SELECT count(*) FROM files")
    first = replayed()
    record(TOWER, 50)
    assert sql("SELECT count(*) FROM files") == files
    listed = [(s["session"], s["title"], s["seed"], s["last_tick"], s["players"]) for s in sessions()]
    assert listed == [(1, "The Tower", 4, 600, ["ann"]), (2, "The Tower", 1, 50, [])]
    assert replayed("--session", 1) == first
    assert "there is no session 3" in troupe("replay", "test.db", "--session", 3, status=2).stderr


def test_the_file_alone_is_enough():
    shutil.copytree(WORLDS / "factory", "world")
    events = record("world", 300, SCRIPTS["factory"], db="odd #name?%20.db")
    shutil.rmtree("world")
    assert sorted(path.name for path in Path().glob("odd*")) == ["odd #name?%20.db"]
    os.rename("odd #name?%20.db", "test.db")
    assert replayed() == events
    troupe("replay", "test.db", "--verify")


def test_an_idle_hour_is_small():
    troupe("run", TOWER, "--ticks", 72000, "--db", "test.db", "--quiet")
    assert Path("test.db").stat().st_size < 100_000


def test_the_documented_queries_answer():
    events = record(TOWER, 4000, VISIT)
    heard, mistakes, stuck = re.findall(
        r"```sql\n(.*?)```", (ROOT / "docs" / "recordings.md").read_text(), re.S
    )
    assert (60, "ann", "hello there") in sql(heard)
    assert any(speaker == "greta" and "You must be ann" in text for _, speaker, text in sql(heard))
    refusal = next(event for event in events if event.get("command") == "juggle")
    assert sql(mistakes) == [("juggle", refusal["error"], 1)]
    expected = [(e["tick"], e["actor"], e["goal"], e["reason"]) for e in events if e["event"] == "stuck"]
    assert expected and sql(stuck) == expected


def test_the_views_hold_outcomes_players_steps_and_every_language():
    events = record(WORLDS / "factory", 400, SCRIPTS["factory"])
    acks = [(e["tick"], e["command"], e["ok"]) for e in events if e["event"] == "ack"]
    assert sql("SELECT ack_tick, command, ok FROM commands WHERE command = 'mine'") == acks
    for language in ("en", "de"):
        spoken = [(e["text"],) for e in replayed("--lang", language) if e["event"] == "say"]
        assert spoken and sql("SELECT text FROM lines WHERE language = ?", language) == spoken
    record(TOWER, 600, VISIT, db="tower.db")
    assert sql("SELECT DISTINCT actor FROM events WHERE event = 'done'", db="tower.db") == [("ann",)]


def test_pruning_drops_history_and_gives_space_back():
    events = record(WORLDS / "village", 6000, SCRIPTS["village"])
    later = entities_at(5000)
    size = Path("test.db").stat().st_size
    assert answer("prune", "test.db", "--before", 4321)["first_tick"] == 4321
    assert Path("test.db").stat().st_size < size
    assert replayed() == [event for event in events if event["tick"] >= 4321]
    assert entities_at(5000) == later
    assert sql("SELECT count(*) FROM events WHERE tick < 4321") == [(0,)]
    troupe("replay", "test.db", "--verify")
    troupe("replay", "test.db", "--at", 4320, status=2)
    troupe("prune", "test.db", "--before", 6001, status=2)
    troupe("prune", "test.db", status=2)


def test_dropping_a_session_leaves_its_fork_and_nothing_of_its_own():
    record(TOWER, 600, VISIT)
    troupe("fork", "test.db", "--at", 200)
    forked = entities_at(200, "--session", 1)
    record(WORLDS / "village", 100)
    for number in (1, 3):
        troupe("prune", "test.db", "--session", number)
    assert [session["session"] for session in sessions()] == [2]
    assert entities_at(200) == forked
    assert sql("SELECT count(*) FROM files") == [(len(list(TOWER.glob("**/*.yaml"))),)]
    assert b"hello there" not in Path("test.db").read_bytes()
