"""A recording opens in a read-only folder, whatever wrote it last and whoever was reading it then."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from peers import host, player
from programs import ROOT, TROUPE, json_lines, troupe, write_world
from recordings import TOWER, UNPRIVILEGED, bound_by_permissions, record, sessions, sql, ticking_world
from servers import PATIENCE, Server, serve, wait_until

WORLD = ticking_world(npcs=2)
DB = Path("test.db")


@contextmanager
def read_only_folder():
    before = {path: path.read_bytes() for path in Path().glob("test.db*")}
    for path in before:
        path.chmod(0o444)
    Path().chmod(0o555)
    yield
    Path().chmod(0o755)
    for path in before:
        path.chmod(0o644)
    assert {path: path.read_bytes() for path in Path().glob("test.db*")} == before


def assert_is_finished():
    assert list(Path().glob("test.db*")) == [DB]
    with read_only_folder():
        query = [
            *UNPRIVILEGED,
            "sqlite3",
            DB,
            "SELECT max(last_tick) FROM sessions; SELECT count(*) FROM events",
        ]
        done = subprocess.run(query, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        listed = json_lines(bound_by_permissions("sessions", DB, "--json").stdout)
        assert int(done.stdout.split()[0]) == max(session["last_tick"] for session in listed)


def crash():
    with serve(WORLD, "--db", DB) as server:
        player(server, "ann").command("dig")
        server.kill()


def test_every_command_reads_a_finished_recording():
    record(TOWER, 50)
    with read_only_folder():
        for command in (["replay"], ["replay", "--verify"], ["replay", "--dump", "-"], ["why", "ada"]):
            assert bound_by_permissions(command[0], DB, *command[1:]).stdout


def test_every_command_that_writes_leaves_it_finished():
    for command in [
        ["run", write_world(WORLD), "--ticks", 50, "--db", DB],
        ["fork", DB, "--at", 20],
        ["prune", DB, "--session", 2],
        ["prune", DB, "--before", 10],
        ["recover", DB],
    ]:
        troupe(*command)
        assert_is_finished()
    with Server("serve", "--db", DB, "--resume") as server:
        assert "value" in host(server).ask("timeline")  # which opens a second connection
    assert_is_finished()


@pytest.mark.parametrize("command", [["recover"], ["fork", "--at", 5]])
def test_one_from_an_earlier_version_is_unchanged_by_reading_and_finished_by_writing(command):
    shutil.copy(min((ROOT / "tests/golden/recordings").glob("*.db")), DB)
    sql("PRAGMA journal_mode = WAL")
    before = DB.read_bytes()
    assert sessions() and DB.read_bytes() == before
    troupe(command[0], DB, *command[1:])
    assert_is_finished()


@pytest.mark.parametrize("has_shm", [True, False])
def test_a_crashed_one_opens_whole_and_is_finished_by_a_reader_who_may_write(has_shm):
    crash()
    if not has_shm:
        os.remove("test.db-shm")
    with read_only_folder():
        dump = json_lines(bound_by_permissions("replay", DB, "--json", "--dump", "-").stdout)
        assert dump[-1]["entities"]["ann"]["coins"] == 1
        bound_by_permissions("replay", DB, "--verify")
        assert "work on a copy" in bound_by_permissions("recover", DB, status=3).stderr
    sessions()
    assert_is_finished()


def test_recover_finishes_one_that_crashed_during_a_checkpoint():
    crash()
    with closing(sqlite3.connect(DB)) as writer:
        mark = int.from_bytes(DB.read_bytes()[40:44])
        writer.execute(f"PRAGMA schema_version = {mark}")
        crashed = {path: path.read_bytes() for path in (DB, Path("test.db-wal"))}
    for path, content in crashed.items():
        path.write_bytes(content)
    assert "is whole" in troupe("recover", DB).stdout
    assert_is_finished()


def test_a_wal_that_may_not_be_read_is_named():
    crash()
    os.chmod("test.db-wal", 0)
    errors = bound_by_permissions("sessions", DB, status=2).stderr
    assert "-wal" in errors and "owner and permissions" in errors


@pytest.mark.parametrize("reader_is_first", [True, False])
def test_a_reader_that_outlasts_the_server_sees_all_and_finishes_the_file(reader_is_first):
    record(write_world(WORLD), 5)
    reader = Server("replay", DB, "--serve") if reader_is_first else None
    with Server("serve", "--db", DB, "--resume") as server:
        reader = reader or Server("replay", DB, "--serve")
        watcher = host(reader)
        dug = player(server, "ann").command("dig")["tick"]
        wait_until(lambda: watcher.command(f"seek {dug}") and watcher.catch_up() >= dug)
    with reader:
        watcher.command("pause")
        watcher.command("seek 1000000")
        assert watcher.catch_up() == sessions()[0]["last_tick"] and watcher.entities["ann"]["coins"] == 1
    assert_is_finished()


def test_another_programs_reader_does_not_keep_the_server_from_stopping():
    with serve(WORLD, "--db", DB) as server, closing(sqlite3.connect(DB)) as reader:
        player(server, "ann").command("dig")
        assert reader.execute("SELECT count(*) FROM sessions").fetchall() == [(1,)]
        assert server.stop() == 0
        assert ("dig",) in reader.execute("SELECT command FROM commands").fetchall()
    troupe("recover", DB)
    assert_is_finished()


def test_several_writers_start_on_a_finished_file_at_once():
    record(write_world(WORLD), 5)
    command = [TROUPE, "run", "world.yaml", "--ticks", "5", "--db", DB, "--quiet"]
    assert [run.wait(PATIENCE) for run in [subprocess.Popen(command) for _ in range(4)]] == [0] * 4
    assert len(sessions()) == 5


def test_a_writer_waits_for_another_programs_query_and_keeps_no_reader_out():
    record(write_world(WORLD), 5)
    command = [TROUPE, "run", "world.yaml", "--ticks", "5", "--db", DB, "--quiet"]
    with closing(sqlite3.connect(DB)) as reader:
        reader.executescript("BEGIN; SELECT * FROM sessions")
        writer = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "test.db: waiting for another program" in writer.stderr.readline()
        assert len(sessions()) == 1 and writer.poll() is None
    assert writer.communicate(timeout=PATIENCE) == (None, "") and writer.returncode == 0
    assert len(sessions()) == 2
