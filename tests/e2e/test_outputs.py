"""Nothing that a command writes replaces its inputs, a recording, or another of its outputs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import TROUPE, WORLDS, troupe
from recordings import sessions
from servers import serve


@pytest.fixture(autouse=True)
def files(scratch):
    shutil.copytree(WORLDS / "village", "village")
    Path("script.txt").touch()
    Path("sub").mkdir()
    for db in ("own.db", "other.db"):
        troupe("run", "village", "--ticks", 5, "--db", db)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(*arguments):
    before = contents()
    done = troupe(*arguments, status=2)
    assert "would overwrite" in done.stderr and not done.stdout
    assert contents() == before


def spellings(path):
    """Other ways to name a file, which need not exist."""
    for link in ("soft", "hard"):
        Path("sub", link).unlink(missing_ok=True)
    os.symlink(f"../{path}", "sub/soft")
    yield from (path, f"sub/../{path}", Path(path).resolve(), "sub/soft")
    if os.path.exists(path):
        os.link(path, "sub/hard")
        yield "sub/hard"


def world_files():
    return [path for path in Path("village").rglob("*") if path.suffix in (".yaml", ".tmj")]


@pytest.mark.parametrize("option", ["--dump", "--png"])
def test_a_dump_or_picture_replaces_no_recording_and_no_input(option):
    for victim in ("own.db", "own.db-wal", "own.db-shm", "other.db", "other.db-wal"):
        for path in spellings(victim):
            assert_refused("replay", "own.db", option, path)
    for victim in ("script.txt", "other.db", "new.db", "new.db-wal", *world_files()):
        for path in spellings(victim):
            assert_refused("run", "village", "--script", "script.txt", "--db", "new.db", option, path)


def test_two_outputs_are_not_one_file():
    for path in spellings("out"):
        assert_refused("run", "village", "--dump", "out", "--png", path)
        assert_refused("replay", "own.db", "--dump", path, "--png", "out")
    with open("out", "w") as out:
        assert subprocess.run([TROUPE, "run", "village", "--dump", "out"], stdout=out).returncode == 2


def test_a_recording_replaces_no_input_and_no_part_of_another():
    Path("village/empty.yaml").touch()
    for path in spellings("village/empty.yaml"):
        assert_refused("run", "village", "--db", path)
        assert_refused("serve", "village", "--db", path, "--listen", "127.0.0.1:0")
    assert_refused("run", "village", "--script", "script.txt", "--db", "script.txt")
    assert_refused("run", "village", "--db", "other.db-wal")
    Path("notes-wal").write_text("0 ann join\n")
    assert_refused("run", "village", "--script", "notes-wal", "--db", "notes")
    shutil.copy("other.db", "game-wal")
    assert_refused("run", "village", "--db", "game")


def test_the_files_of_a_running_server_are_safe():
    with serve(Path("village")):
        for path in (*spellings("troupe.db-wal"), "troupe.db", "troupe.db-shm"):
            assert "would overwrite" in troupe("replay", "own.db", "--dump", path, status=2).stderr
    assert len(sessions("troupe.db")) == 1


def test_earlier_dumps_and_pictures_and_devices_may_be_written_to():
    for ticks in (1, 2):
        troupe("run", "village", "--ticks", ticks, "--dump", "village/state.json", "--png", "map.png")
        assert Path("village/state.json").read_text().startswith(f'{{"tick":{ticks},')
    troupe("replay", "own.db", "--dump", os.devnull, "--png", os.devnull)
    assert '{"tick":1,' in troupe("run", "village", "--ticks", 1, "--dump", "/dev/stdout").stdout


def test_a_new_world_replaces_nothing():
    before = contents()
    for path in ("village", "own.db"):
        assert subprocess.run([TROUPE, "new", path], capture_output=True).returncode == 2
    assert contents() == before
