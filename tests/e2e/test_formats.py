"""A recording of every format opens whole, and only writing to it changes its format."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from peers import host
from programs import ROOT, json_lines, troupe
from recordings import TOWER, bound_by_permissions, entities_at, record, replayed, sessions, sql
from servers import Server

GOLDEN = ROOT / "tests" / "golden" / "recordings"
STORED = sorted(GOLDEN.glob("*.db"))
PRESENT = [(len(STORED),)]
ONLY_IN_REPLAY = {"goal", "met", "dropped", "replan", "start", "done", "fail", "stop", "rule"}


def copy_as_after_a_crash(stored):
    """Leaves all of the recording in the -wal."""
    with closing(sqlite3.connect("original.db")) as source, closing(sqlite3.connect("live.db")) as live:
        shutil.copy(stored, "original.db")
        live.executescript("PRAGMA page_size = 2048; PRAGMA journal_mode = WAL")
        source.backup(live)
        for suffix in ("", "-wal"):
            shutil.copy(f"live.db{suffix}", f"test.db{suffix}")
    assert Path("test.db").stat().st_size < Path("test.db-wal").stat().st_size


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request):
    return request.param


@pytest.fixture(params=["closed", "crashed"])
def printed(request, stored):
    """Puts the recording in test.db, and gives the events and the state that its `run` printed."""
    if request.param == "closed":
        shutil.copy(stored, "test.db")
    else:
        copy_as_after_a_crash(stored)
    *events, last = json_lines(stored.with_suffix(".jsonl").read_text())
    return events, last


def assert_plays(events, last, *options):
    for then, now in zip(events, replayed(*options), strict=False):
        assert then.items() <= now.items()  # a later version may print more keys
    assert len(replayed(*options)) >= len(events)
    assert entities_at(last["tick"], *options) == last["entities"]


def views():
    return [sql(f"SELECT * FROM {view} WHERE session = 1") for view in ("events", "lines", "commands")]


def test_reading_gives_all_and_keeps_the_format(stored, printed):
    events, last = printed
    assert_plays(events, last)
    assert len(replayed()) == len(events)
    troupe("why", "test.db", "keeper")
    assert "It last changed at tick" in troupe("why", "test.db", "ann", "--field", "coins").stdout
    logged = [row for row in sql("SELECT tick, event FROM events") if row[1] not in ONLY_IN_REPLAY]
    assert logged == [(e["tick"], e["event"]) for e in events if e["event"] not in ONLY_IN_REPLAY]
    assert all(views())
    assert sql("PRAGMA user_version") == [(STORED.index(stored) + 1,)]


def test_a_read_only_one_plays_and_is_unchanged(printed):
    events, _ = printed
    before = Path("test.db").read_bytes()
    for path in Path().glob("test.db*"):
        os.chmod(path, 0o444)
    assert len(json_lines(bound_by_permissions("replay", "test.db", "--json").stdout)) == len(events)
    bound_by_permissions("why", "test.db", "keeper")
    assert Path("test.db").read_bytes() == before


def test_forking_migrates_it_and_keeps_all(printed):
    events, last = printed
    troupe("fork", "test.db", "--at", 9999, status=2)
    before, rows = sql("PRAGMA user_version"), views()
    troupe("prune", "test.db", "--before", 9999, status=2)
    assert sql("PRAGMA user_version") == before
    troupe("fork", "test.db", "--at", last["tick"])
    assert sql("PRAGMA user_version") == PRESENT and views() == rows
    assert_plays(events, last, "--session", 1)
    assert entities_at(last["tick"])["ann"]["coins"] == last["entities"]["ann"]["coins"]


def test_rule_events_are_found_on_both_sides_of_resuming_and_then_pruned(printed):
    events, last = printed
    with Server("serve", "--db", "test.db", "--resume") as server:
        boss = host(server)
        boss.command("step 200")
        rules = [event for event in replayed() if event["event"] == "rule"]
        assert rules[0]["tick"] < last["tick"] < rules[-1]["tick"]
        assert boss.ask("search", event="rule")["value"] == {"events": rules, "next": None}
        marks = boss.ask("timeline")["value"]["marks"]
        assert sum(mark["count"] for mark in marks if mark["event"] == "rule") == len(rules)
    assert_plays(events, last)
    troupe("prune", "test.db", "--before", last["tick"] + 50)
    assert sessions()[0]["first_tick"] == last["tick"] + 50
    troupe("replay", "test.db", "--verify")


def test_the_present_format_has_a_stored_recording():
    record(TOWER, 1)
    assert sql("PRAGMA user_version") == PRESENT


# format_1.db is older than the first release, whose `join` events have more keys.
@pytest.mark.parametrize(
    "recording", [GOLDEN.parent / "engine_1.db", *STORED[1:]], ids=lambda path: path.name
)
def test_a_stored_recording_is_the_same_when_simulated_again(recording):
    shutil.copy(recording, "test.db")
    assert "Ticks 0 to 200 of session 1 are the same" in troupe("replay", "test.db", "--verify").stdout
    troupe("fork", "test.db", "--at", 100)
    assert entities_at(100) == entities_at(100, "--session", 1)
