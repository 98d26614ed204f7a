"""The zip for Windows, under Wine, against a build for Linux."""

import os
import re
import shutil
import signal
import subprocess
import wave
from pathlib import Path

import pytest
import servers
from peers import host, player, spectator
from programs import ROOT, WORLDS, troupe, write_world
from servers import PATIENCE, wait_until
from wine import ODD_NAME, Package, windows_path, wine

HERE = Path(__file__).parent
SAMPLES = sorted(path.name for path in WORLDS.iterdir())
OF_WINDOWS = r"api-ms-win-.*|advapi32|bcrypt|crypt32|iphlpapi|kernel32|shell32|shlwapi|user32|userenv|ws2_32"
INN = """
world: {player: {kind: guest}, fields: {heat: {type: number, start: 1.5}}}
kinds: {guest: {}}
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return Package.unpack(tmp_path_factory.mktemp("zip"))


@pytest.fixture
def serve(package, monkeypatch):
    """Starts `troupe.exe ARGUMENTS`, which Ctrl-C must stop cleanly at the end."""
    launcher = write_world(f'#!/bin/sh\nexec wine "{package.program}" "$@"\n', "troupe.sh")
    launcher.chmod(0o755)
    monkeypatch.setattr(servers, "TROUPE", launcher.resolve())
    started = []
    yield lambda *arguments: started.append(servers.Server(*arguments)) or started[-1]
    assert [one.stop(signal.SIGINT) for one in started if not one.process.stdout.closed] in ([], [0])


def dump(binary):
    return subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", binary], text=True)


def test_the_zip_has_each_dll_that_windows_lacks_and_no_other(package):
    binaries = [*package.folder.glob("bin/*.dll"), package.program]
    needed = {name.lower() for one in binaries for name in re.findall(r"(?i)DLL Name: (.*)\.dll", dump(one))}
    shipped = {path.stem for path in package.folder.glob("bin/*.dll")} - {"libtroupe", "libtroupe-client"}
    assert {name for name in needed if not re.fullmatch(OF_WINDOWS, name)} == shipped
    for name in ("LICENSE", "licences/libsndfile.txt", "docs/engines.md", "lib/libtroupe.def"):
        assert (package.folder / name).stat().st_size


def test_each_library_exports_its_headers_functions_and_no_other(package):
    def declared(*headers):
        text = "".join((package.folder / "include/troupe" / header).read_text() for header in headers)
        return set(re.findall(r"\btroupe_\w+", re.sub("//.*", "", text)))

    def exported(library):
        table = dump(package.folder / "bin" / library).split("[Ordinal/Name Pointer] Table")[1]
        return set(re.findall(r"\] (\w+)", table.split("\n\n")[0]))

    assert exported("libtroupe-client.dll") == declared("client.h")
    assert exported("libtroupe.dll") == declared("client.h", "host.h")


@pytest.mark.parametrize("name", [lambda: ODD_NAME, lambda: windows_path(f"a b/{ODD_NAME}") + "\\"])
def test_a_new_world_checks_and_runs(package, name):
    folder = name()
    assert ODD_NAME in package.troupe("new", folder).stdout
    assert "not empty" in package.troupe("new", folder, status=2).stderr
    package.troupe("check", folder)
    package.troupe("check", f"{folder}\\world.yaml")
    recording = f"{folder}\\100% #1 {ODD_NAME}.db"
    package.troupe("run", folder, "--ticks", 400, "--script", f"{folder}\\test.txt", "--db", recording)
    package.troupe("replay", recording, "--verify")
    assert "would overwrite" in package.troupe("replay", recording, "--dump", recording, status=2).stderr
    package.troupe("translate", folder, "de")
    assert len(list(Path().glob(f"**/{ODD_NAME}/de.xlf"))) == 1


def test_mistakes_name_the_file_and_the_cause(package):
    write_world("entities: {a: {kind: nope}}", f"{ODD_NAME}/sub/ü.yaml")
    checked = package.troupe("check", ODD_NAME, status=2)
    assert f"{ODD_NAME}/sub/ü.yaml:1" in checked.stdout + checked.stderr
    assert "ü.db: no such file" in package.troupe("replay", "ü.db", status=2).stderr
    assert "did you mean --ticks?" in package.troupe("run", ODD_NAME, "--tixks", status=2).stderr


def test_play_says_that_the_browser_is_the_client(package):
    for where in (WORLDS / "tower", "troupe://127.0.0.1:1"):
        assert re.search("no terminal client.*browser", package.troupe("play", where, status=2).stderr)


@pytest.mark.parametrize("world", SAMPLES)
def test_both_systems_give_the_same_bytes_and_verify_each_others_recordings(package, world):
    Path("script.txt").write_text("0 ann join\n5 ann look\n9 ann inventory\n")
    common = ["--ticks", 1200, "--seed", 7, "--script", "script.txt", "--json", "--dump", "-", "--threads", 2]
    there = package.troupe("run", windows_path(package.folder / "worlds" / world), *common, "--db", "w.db")
    assert there.stdout == troupe("run", WORLDS / world, *common, "--db", "l.db").stdout
    troupe("replay", "w.db", "--verify")
    package.troupe("replay", "l.db", "--verify")


def test_a_picture_on_standard_output_is_not_changed(package):
    arguments = ["run", WORLDS / "village", "--ticks", 1, "--seed", 1, "--quiet", "--png"]
    troupe(*arguments, "linux.png")
    piped = subprocess.check_output(["wine", package.program, *map(str, arguments), "-"])
    assert piped == Path("linux.png").read_bytes()


@pytest.mark.parametrize("world", SAMPLES)
def test_files_with_windows_line_ends_mean_the_same(package, world):
    shutil.copytree(WORLDS / world, "crlf")
    for path in Path("crlf").rglob("*"):
        if path.suffix in (".yaml", ".yarn", ".ron", ".xlf", ".tmj", ".txt"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    Path("crlf.txt").write_bytes(b"# a visit\r\n0 ann join\r\n\r\n5 ann look\r\n")
    Path("lf.txt").write_bytes(b"# a visit\n0 ann join\n\n5 ann look\n")
    common = ["--ticks", 600, "--seed", 7, "--json", "--script"]
    there = package.troupe("run", "crlf", *common, "crlf.txt")
    assert there.stdout == troupe("run", WORLDS / world, *common, "lf.txt").stdout


def test_numbers_are_read_and_shown_alike(package):
    starts = ["1e-7", "0.1", "16777217.0", "3.4e38", "-1.17549e-38", "123456.789", "2.5", "1e10"]
    fields = ", ".join(f"n{i}: {{type: number, start: {start}}}" for i, start in enumerate(starts))
    effects = ", ".join(f"world.n{i} = world.n{i} / 3 + sqrt({i}.0) * world.n0" for i in range(len(starts)))
    world = write_world(
        f"world: {{fields: {{{fields}}}}}\nrules: {{r: {{for: world, every: 1s, effects: [{effects}]}}}}"
    )
    for ticks in (0, 100):
        arguments = ["run", world, "--ticks", ticks, "--seed", 1, "--json", "--dump", "-"]
        assert package.troupe(*arguments).stdout == troupe(*arguments).stdout


@pytest.mark.parametrize("ending", ["wav", "flac", "ogg", "opus", "mp3"])
def test_a_sound_is_as_long_as_on_linux(package, ending):
    world = write_world(
        "kinds: {bird: {}}\nentities: {a: {kind: bird}}\n"
        f"dialogue: {{song: {{for: a, when: true, lines: [{{text: Tweet., audio: ü.{ending}}}]}}}}"
    )
    with wave.open("plain.wav", "wb") as plain:
        plain.setparams((1, 2, 48000, 0, "NONE", ""))
        plain.writeframes(bytes(range(256)) * 1000)
    subprocess.run(["sndfile-convert", "plain.wav", f"ü.{ending}"], check=True)
    arguments = ["run", world, "--ticks", 20, "--seed", 1, "--json"]
    there = package.troupe(*arguments).stdout
    assert '"audio"' in there and there == troupe(*arguments).stdout


@pytest.mark.parametrize("options", [[], ["--tls"]])
@pytest.mark.parametrize("websocket", [False, True])
def test_each_transport_carries_a_player(serve, options, websocket):
    server = serve("serve", WORLDS / "tower", *options)
    ann = player(server, "Änn", websocket=websocket)
    ann.command("go to security")
    ann.close()
    assert server.stop(signal.SIGINT) == 0
    troupe("replay", "troupe.db", "--verify")
    assert "Änn" in troupe("replay", "troupe.db").stdout


def test_the_viewer_plays_in_a_browser(serve):
    server = serve("serve", WORLDS / "tower")
    subprocess.run(
        ["node", ROOT / "client/web/tests/visit.js", server.web_url], check=True, timeout=2 * PATIENCE
    )


def test_more_browsers_than_windows_can_wait_for_in_one_call(serve):
    server = serve("serve", write_world(INN), "--no-record")
    watchers = [spectator(server, websocket=True) for _ in range(100)]
    for watcher in watchers:
        watcher.catch_up()
    assert server.stop(signal.SIGINT) == 0  # though none of them hangs up


def test_a_session_has_one_recorder_and_outlives_a_crash(package, serve):
    server = serve("serve", write_world(INN), "--db", f"{ODD_NAME}.db")
    host(server).command("set world.heat = 4")
    assert [one["recording"] for one in package.json("sessions", f"{ODD_NAME}.db")] == [True]
    again = ["serve", "world.yaml", "--db", f"{ODD_NAME}.db", "--resume"]
    assert "another server" in package.troupe(*again, "--listen", "127.0.0.1:0", status=3).stderr
    server.kill()
    resumed = serve(*again)
    assert resumed.host_key == server.host_key
    assert host(resumed).entities["world"]["heat"] == 4


def test_a_saved_file_is_reloaded(serve):
    write_world(INN, f"{ODD_NAME}/world.yaml")
    watcher = host(serve("serve", ODD_NAME, "--watch"))
    write_world("entities: {newcomer: {kind: guest}}", f"{ODD_NAME}/ещё/more.yaml")
    wait_until(lambda: watcher.catch_up() and "newcomer" in watcher.entities)


def test_bots_play_on_a_linux_server_over_tls(package, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    with servers.serve(WORLDS / "tower", "--tls", "--no-record") as server:
        package.troupe("bots", server.url, "--count", 3, "--seconds", 1)
    assert list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local/troupe/secret"))
    assert "cannot reach 127.0.0.1" in package.troupe("bots", server.url, "--count", 1, status=3).stderr


def test_the_examples_build_and_run(package):
    examples = package.folder / "examples"
    embedded = package.compile(examples / "embedded/embedded.c", "troupe")
    assert "Hild says: All is well." in wine(embedded, os.path.relpath(ROOT / "examples/embedded")).stdout
    engine = package.compile(examples / "engine/engine.c", "troupe-client")
    with servers.serve(examples / "engine") as server:
        assert "Brom says: Mind the edge, ann." in wine(engine, server.host_url).stdout


def test_a_game_hosts_records_and_survives_running_out_of_memory(package):
    write_world(INN, "мир 世界/world.yaml")
    shares_locale = f"-specs={ROOT}/cmake/ucrt.specs"
    printed = wine(package.compile(HERE / "game.c", "troupe", shares_locale)).stdout.splitlines()
    assert printed[0] == "175 hundredths, point ," and "memory" in printed[1]
    for session in (1, 2):
        troupe("replay", "игра.db", "--session", session, "--verify")
