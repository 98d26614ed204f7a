"""A file that cannot be used gets one clear line, and what it held is unharmed."""

import os
import resource
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from programs import TROUPE, WORLDS, troupe
from recordings import TOWER, VISIT, bound_by_permissions, record, replayed, sessions, sql

READERS = [
    ["sessions", "test.db"],
    ["replay", "test.db"],
    ["replay", "test.db", "--verify"],
    ["why", "test.db", "ada"],
]
CHANGERS = [
    ["fork", "test.db", "--at", 5],
    ["prune", "test.db", "--before", 5],
    ["serve", "--db", "test.db", "--resume", "--listen", "127.0.0.1:0"],
]
RECORDERS = [
    ["run", TOWER, "--ticks", 5, "--db", "test.db"],
    ["serve", TOWER, "--db", "test.db", "--listen", "127.0.0.1:0"],
]
FILE = Path("test.db")


def assert_refused(commands, words, status, run=troupe):
    before = FILE.read_bytes()
    for command in commands:
        [line] = run(*command, status=status).stderr.splitlines()
        assert "test.db" in line and words in line
        assert FILE.read_bytes() == before
    assert [path.name for path in Path().glob("test.db*")] == ["test.db"]


def test_a_missing_file_is_not_made():
    for command in READERS + CHANGERS:
        assert "test.db: No such file" in troupe(*command, status=2).stderr
    assert not FILE.exists()
    assert "No such file" in troupe("run", TOWER, "--ticks", 1, "--db", "nowhere/test.db", status=2).stderr
    assert "directory" in troupe("sessions", ".", status=2).stderr


@pytest.mark.parametrize("content", [b"x", b"Dear diary,\n" * 500])
def test_a_file_that_is_no_database(content):
    FILE.write_bytes(content)
    assert_refused(READERS + CHANGERS + RECORDERS, "not a Troupe recording", 2)


def test_an_empty_file():
    FILE.touch()
    assert_refused(READERS + CHANGERS, "empty", 2)


def test_another_programs_database():
    sql("CREATE TABLE sessions (id, cookie)")
    assert_refused(READERS + CHANGERS + RECORDERS, "not a Troupe recording", 2)


def test_a_newer_format():
    record(TOWER, 10)
    sql("PRAGMA user_version = 99")
    assert_refused(READERS + CHANGERS + RECORDERS, "use a newer Troupe", 2)


@pytest.mark.parametrize("kept", [50, 2048, 20000, -2048, -1])
def test_a_truncated_file(kept):
    record(TOWER, 600, VISIT)
    FILE.write_bytes(FILE.read_bytes()[:kept])
    assert_refused(READERS + CHANGERS[:1] + RECORDERS[:1], "damaged or cut short", 2)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("blocks", "deltas"),
        ("blocks", "events"),
        ("keyframes", "state"),
        ("keyframes", "parts"),
        ("segments", "schema"),
        ("files", "data"),
    ],
)
def test_one_wrong_byte_is_noticed(table, column):
    record(TOWER, 600, VISIT)
    [(row, blob)] = sql(f"SELECT rowid, {column} FROM {table} ORDER BY length({column}) DESC LIMIT 1")
    damaged = bytearray(blob)
    damaged[len(blob) // 2] ^= 0x10
    sql(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", bytes(damaged), row)
    assert_refused([["replay", "test.db", "--verify"]], "damaged", 2)


def test_a_locked_file_can_be_played_but_not_written():
    events = record(TOWER, 10)
    with closing(sqlite3.connect(FILE)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "another program has locked" in troupe(*RECORDERS[0], status=3).stderr
        assert replayed() == events
    assert len(sessions()) == 1


@pytest.mark.parametrize("protected", ["test.db", "."])
def test_a_read_only_file_or_folder_can_be_played_but_not_written(protected):
    record(TOWER, 10)
    os.chmod(protected, 0o555)
    for command in READERS:
        assert bound_by_permissions(*command).stdout
    assert_refused(CHANGERS + RECORDERS, "read-only", 3, bound_by_permissions)
    os.chmod(protected, 0o755)


@pytest.mark.parametrize("room", [0, 40_000, 400_000])
def test_a_full_disk_keeps_what_was_stored(room):
    earlier = record(TOWER, 600, VISIT)
    Path("script.txt").write_text(
        "".join(f"{tick} host set hall.food += 1\n" for tick in range(0, 40000, 10))
    )
    done = subprocess.run(
        [
            TROUPE,
            "run",
            WORLDS / "village",
            "--ticks",
            "40000",
            "--script",
            "script.txt",
            "--db",
            FILE,
            "--quiet",
        ],
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 3
    assert "test.db: the disk is full" in done.stderr
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert replayed("--session", 1) == earlier
    if sessions()[-1]["last_tick"] >= 0:
        troupe("replay", "test.db", "--verify")
