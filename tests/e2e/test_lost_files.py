"""A recording that is deleted, moved or copied in part loses nothing in silence."""

import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from peers import host, player
from programs import TROUPE, troupe, write_world
from recordings import TOWER, answer, bound_by_permissions, record, sessions, sql, ticking_world
from servers import PATIENCE, Server, serve, wait_until

WORLD = ticking_world(npcs=3)
DB = "saves/game.db"


@pytest.fixture(autouse=True)
def folder(scratch):
    Path("saves").mkdir()


def coins(db):
    return answer("replay", db, "--dump", "-")["entities"]["ann"]["coins"]


def dig(ann, times):
    for _ in range(times):
        ann.command("dig")


def new_path(text):
    return re.findall(r"the whole recording is now in (.*)", text)[-1]


def replace_with_another():
    record(TOWER, 7, db="tower.db")
    os.replace("tower.db", DB)


MISHAPS = {
    "deleted": lambda: os.remove(DB),
    "wal deleted": lambda: os.remove(f"{DB}-wal"),
    "shm deleted": lambda: os.remove(f"{DB}-shm"),
    "folder deleted": lambda: (os.rename("saves", "gone"), shutil.rmtree("gone")),
    "moved": lambda: os.rename(DB, "moved.db"),
    "folder moved": lambda: os.rename("saves", "moved"),
    "replaced": replace_with_another,
}
LEFT_BEHIND = {"wal deleted": DB, "shm deleted": DB, "moved": "moved.db", "folder moved": "moved/game.db"}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_server_goes_on_in_a_copy_and_says_so(mishap):
    Path("saves/game-rescued-1.db").write_text("mine")
    with serve(WORLD, "--db", DB) as server:
        ann, boss = player(server, "ann"), host(server)
        dig(ann, 2)
        assert boss.ask("search", event="ack")["value"]["events"]
        MISHAPS[mishap]()
        dig(ann, 2)
        path = new_path(server.errors)
        assert new_path(boss.until(lambda: boss.heard("warning"))[0]) == path
        assert not ann.heard("warning")
        assert len(boss.ask("search", event="ack")["value"]["events"]) == 4
        assert "from 3 to 4" in boss.ask("why", actor="ann", field="coins")["value"]["text"]
        troupe("serve", "--db", path, "--resume", "--listen", "127.0.0.1:0", status=3)
        server.kill()
    assert coins(path) == 4
    with Server("serve", "--db", path, "--resume") as resumed:
        assert resumed.host_key == server.host_key
        dig(player(resumed, "ann"), 1)
    assert coins(path) == 5
    troupe("replay", path, "--verify")
    assert all(mine.read_text() == "mine" for mine in Path().glob("*/game-rescued-1.db") if str(mine) != path)
    if mishap == "replaced":
        assert sessions(DB)[0]["last_tick"] == 7
    if old := LEFT_BEHIND.get(mishap):
        assert path in troupe("sessions", old, status=2).stderr
        assert answer("recover", old) == {"recovered": True}
        assert coins(old) >= 2


def test_a_paused_server_notices_too_again_and_again():
    with serve(WORLD, "--db", DB) as server:
        dig(player(server, "ann"), 1)
        host(server).command("pause")
        os.remove(DB)
        wait_until(lambda: "now in" in server.errors)
        os.remove(new_path(server.errors))
    assert server.errors.count("now in") == 2
    assert coins(new_path(server.errors)) == 1


def test_two_servers_on_one_file_each_save_their_session():
    with serve(WORLD, "--db", DB) as first, serve(WORLD, "--db", DB) as second:
        players = [player(first, "ann"), player(second, "ann")]
        os.remove(DB)
        for ann in players:
            dig(ann, 1)
    for number, server in enumerate((first, second), 1):
        state = answer("replay", new_path(server.errors), "--session", number, "--dump", "-")
        assert state["entities"]["ann"]["coins"] == 1


def test_a_run_goes_on_in_a_copy():
    command = [TROUPE, "run", write_world(ticking_world()), "--ticks", "4000", "--db", DB]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()  # it cannot end until the rest is read
        os.remove(DB)
        _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    assert sessions(new_path(errors))[0]["last_tick"] == 4000
    troupe("replay", new_path(errors), "--verify")


def test_a_server_with_nowhere_to_save_stops_and_acknowledges_no_more():
    with serve(WORLD, "--db", DB) as server:
        ann = player(server, "ann")
        Path("state/troupe/recordings").touch()
        os.rename("saves", "moved")
        ann.start("dig")
        assert server.process.wait(PATIENCE) == 3
        with pytest.raises((EOFError, ConnectionError, AssertionError)):
            ann.expect("ack")
        server.stop()
    assert "cannot be saved" in server.errors


@pytest.mark.parametrize("source", [os.devnull, "tower.db", DB])
def test_writing_over_the_file_stops_the_server_which_saves_the_present(source):
    record(TOWER, 7, db="tower.db")
    record(TOWER, 7, db=DB)
    written = Path(source).read_bytes()
    with serve(WORLD, "--db", DB) as server:
        dig(player(server, "ann"), 2)
        boss = host(server)
        boss.command("pause")
        boss.ask("timeline")
        Path(DB).write_bytes(written)
        assert server.process.wait(PATIENCE) == 3
        server.stop()
    assert Path(DB).read_bytes() == written and not Path(f"{DB}-wal").exists()
    assert coins(re.search(r"can be resumed from (.*)", server.errors)[1]) == 2


COMMANDS = [
    ["sessions", "copy.db"],
    ["replay", "copy.db"],
    ["replay", "copy.db", "--verify"],
    ["why", "copy.db", "ada"],
    ["fork", "copy.db", "--at", 0],
    ["prune", "copy.db", "--before", 1],
    ["serve", "--db", "copy.db", "--resume", "--listen", "127.0.0.1:0"],
    ["run", TOWER, "--db", "copy.db"],
]


def assert_copy_is_refused(commands=COMMANDS[:1]):
    shutil.copy(DB, "copy.db")
    for command in commands:
        errors = troupe(*command, status=2).stderr
        assert "copy.db-wal" in errors and "troupe recover" in errors
    assert Path("copy.db").stat().st_size and not Path("copy.db-wal").exists()


def test_a_copy_without_its_wal_is_refused_until_it_is_recovered():
    record(write_world(WORLD), 50, db=DB)
    with Server("serve", "--db", DB, "--resume") as server:
        assert_copy_is_refused()
        dig(player(server, "ann"), 2)
        server.kill()
    assert_copy_is_refused(COMMANDS)
    assert Path("copy.db").read_bytes() == Path(DB).read_bytes()
    os.chmod("copy.db", 0o444)
    assert "-wal" in bound_by_permissions("sessions", "copy.db", status=2).stderr
    os.chmod("copy.db", 0o644)
    shutil.copy(DB, "whole.db")
    shutil.copy(f"{DB}-wal", "whole.db-wal")
    assert answer("recover", "whole.db") == {"recovered": False} and coins("whole.db") == 2
    assert answer("recover", "copy.db") == {"recovered": True}
    assert sessions("copy.db")[0]["last_tick"] == 50
    troupe("replay", "copy.db", "--verify")


def test_a_copy_is_refused_after_any_checkpoint():
    with serve(WORLD, "--db", DB) as server:
        assert_copy_is_refused()
        ann, boss = player(server, "ann"), host(server)
        size = Path(DB).stat().st_size
        while Path(DB).stat().st_size == size:
            boss.command("step 20")
        assert_copy_is_refused()
        boss.command("resume")
        for checkpoint in (
            lambda: sql("PRAGMA wal_checkpoint(TRUNCATE)", db=DB),
            lambda: troupe("prune", DB, "--before", 1),
            lambda: record(TOWER, 5, db=DB),
        ):
            checkpoint()
            dig(ann, 1)
            assert_copy_is_refused()


def test_proper_copies_open_and_so_do_copies_of_those():
    def copy_and_check(source, name, expected):
        with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(f"{name}.db")) as copy:
            live.backup(copy)
            live.execute(f"VACUUM INTO '{name}-vacuumed.db'")
        assert coins(f"{name}.db") == coins(f"{name}-vacuumed.db") == expected

    with serve(WORLD, "--db", DB) as server:
        dig(player(server, "ann"), 1)
        copy_and_check(DB, "first", 1)
    for name in ("first", "first-vacuumed"):
        with Server("serve", "--db", f"{name}.db", "--resume") as server:
            dig(player(server, "ann"), 1)
            copy_and_check(f"{name}.db", f"{name}-second", 2)
    shutil.copy(DB, "copy.db")
    assert coins("copy.db") == 1


@pytest.mark.parametrize("opener", [sessions, lambda db: sql("SELECT * FROM events", db=db)])
def test_after_a_crash_any_program_may_fold_the_wal_into_the_file(opener):
    with serve(WORLD, "--db", DB) as server:
        dig(player(server, "ann"), 2)
        server.kill()
    opener(DB)
    assert not Path(f"{DB}-wal").exists()
    assert coins(DB) == 2
