"""`troupe play` off a terminal, `troupe bots`, and the examples."""

import json
import re
import socket
import subprocess
import sys
import threading
from itertools import islice
from pathlib import Path

import pytest
from programs import BUILD, CLIENT, ROOT, TROUPE, WORLDS, json_lines, troupe, write_world
from quiet_worlds import FIELD, INN
from relays import Relay
from servers import PATIENCE, serve, wait_until


@pytest.fixture
def inn():
    with serve(INN) as server:
        yield server


def play(link, text, *options, name="ann"):
    return json_lines(troupe("play", link, "--name", name, "--json", *options, stdin=text).stdout)


def acks(events):
    return [(event["command"], event["ok"]) for event in events if event["event"] == "ack"]


def start(link, name="ann"):
    command = [TROUPE, "play", link, "--name", name, "--json"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, text=True, bufsize=1, **pipes)


def holds(server, condition):
    return acks(json_lines(troupe("play", server.host_url, "--json", stdin=f"expect {condition}").stdout))[0][
        1
    ]


def test_each_line_gets_one_ack_in_order():
    events = play(write_world(INN), "go to taproom\nfly\ntalk to olga\nbeg")
    assert acks(events) == [("go to taproom", True), ("fly", False), ("talk to olga", True), ("beg", True)]
    first = next(event for event in events if event["event"] == "ack")
    assert {"tick", "event", "actor", "command", "ok"} <= first.keys()
    assert first["actor"] == "ann"
    assert "ann begs." in [event.get("text") for event in events]
    assert "ann begs." in troupe("replay", "troupe.db").stdout


@pytest.mark.parametrize(("closing", "status"), [("<&-", 0), (">&-", 3), ("2>&-", 0)])
def test_play_copes_with_a_closed_standard_stream(closing, status):
    command = ["sh", "-c", f'"$0" play "$1" --name ann {closing}', TROUPE, write_world(INN)]
    assert subprocess.run(command, input=b"look\n", timeout=PATIENCE).returncode == status


def test_acks_stand_where_their_commands_ended(inn):
    events = play(inn.url, "fly\nsay one\nswim\nsay two\n" * 5)
    told = [event.get("command") or event["text"] for event in events if event["event"] in ("ack", "chat")]
    assert told == ["fly", "one", "say one", "swim", "two", "say two"] * 5
    assert [event["tick"] for event in events] == sorted(event["tick"] for event in events)


def test_the_hosts_acks_keep_the_order_of_its_lines(inn):
    lines = ["pause", "set olga.at = porch", "speed 2", "step", "resume"]
    done = troupe("play", inn.host_url, "--json", stdin="\n".join(lines))
    assert acks(json_lines(done.stdout)) == [(line, True) for line in lines]


def test_plain_lines_tell_the_story_in_the_players_language(inn):
    done = troupe("play", inn.url, "--name", "ann", "--lang", "de_AT.UTF-8", stdin="go to taproom\n")
    assert done.stdout.splitlines() == ["the porch", "ann geht weiter.", "the taproom", "It smells of hops."]


def test_lines_that_cannot_be_sent_are_refused_in_their_turn(inn):
    lines = b"\xef\xbb\xbfBEG\r\n\r\nsay \xff\r\n" + b"x" * 100_000 + b"\r\nbeg"
    done = subprocess.run([CLIENT, inn.url, "--json"], input=lines, capture_output=True, timeout=PATIENCE)
    answers = [event for event in json_lines(done.stdout.decode()) if event["event"] == "ack"]
    assert [answer["ok"] for answer in answers] == [True, True, False, False, True]
    assert "UTF-8" in answers[2]["error"]
    assert "too long" in answers[3]["error"]


def test_more_commands_than_the_window_all_run(inn):
    assert acks(play(inn.url, "inventory\n" * 150)) == [("inventory", True)] * 150


def test_a_command_whose_ack_was_lost_is_carried_out_once(inn):
    with Relay(inn) as relay, start(relay.url) as client:
        client.stdin.write("beg\n")
        wait_until(lambda: '"ack"' in client.stdout.readline())
        relay.losing_answers = True
        client.stdin.write("beg\nbeg\n")
        wait_until(lambda: holds(inn, "ann.coins = 3"))
        relay.cut()
        relay.mend()
        client.stdin.close()
        assert acks(json_lines(client.stdout.read())) == [("beg", True)] * 2
    assert client.returncode == 0
    assert holds(inn, "ann.coins = 3")


def test_a_client_outlives_a_restart_of_the_server():
    with serve(INN) as first, start(first.url) as client:
        client.stdin.write("beg\n")
        wait_until(lambda: '"ack"' in client.stdout.readline())
        first.kill()
        client.stdin.write("beg\n")
        client.stdin.close()
        with serve(INN, "--resume", listen=f"127.0.0.1:{first.port}") as second:
            assert acks(json_lines(client.stdout.read())) == [("beg", True)]
            assert holds(second, "ann.coins = 2")


def test_what_waits_for_an_old_session_is_refused_in_a_new_one(inn):
    with serve(INN, "--db", "new.db") as new, Relay(inn) as relay, start(relay.url) as client:
        client.stdin.write("beg\n")
        wait_until(lambda: '"ack"' in client.stdout.readline())
        relay.losing_answers = True
        client.stdin.write("beg\n" * 70)  # the last few find no room in the window, and are never sent
        wait_until(lambda: holds(inn, "ann.coins > 1"))
        relay.server_port = new.port
        relay.cut()
        relay.mend()
        events = (json.loads(line) for line in client.stdout)
        answers = list(islice((event for event in events if event["event"] == "ack"), 70))
        assert acks(answers) == [("beg", False)] * 70
        assert "new session" in answers[0]["error"]
        client.stdin.write("beg\n")
        client.stdin.close()
        assert acks(events) == [("beg", True)]
        assert holds(new, "ann.coins = 1")


def test_a_refused_reload_is_reported_once():
    world = write_world(INN)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([TROUPE, "play", world, "--host"], text=True, bufsize=1, **pipes) as client:
        client.stdin.write("help\n")
        wait_until(lambda: "Commands:" in client.stdout.readline())
        world.with_suffix(".new").write_text(INN.replace("kind: thing, title", "kind: thnig, title"))
        world.with_suffix(".new").replace(world)
        wait_until(lambda: "thnig" in client.stderr.readline())  # the edit itself is a reload
        client.stdin.write("reload\n")
        client.stdin.close()
        assert client.stdout.read().count("thnig") == 1
        assert client.stderr.read().count("thnig") == 1


def test_whatever_the_server_logs_is_reported_once():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [TROUPE, "play", write_world(INN), "--host"], text=True, bufsize=1, **pipes
    ) as client:
        client.stdin.write("help\n")
        wait_until(lambda: "Commands:" in client.stdout.readline())
        Path("troupe.db").unlink()
        client.stdin.write("step\n")
        wait_until(Path("troupe-rescued-1.db").exists)
        client.stdin.write("step\n")
        client.stdin.close()
        assert (client.stdout.read() + client.stderr.read()).count("troupe-rescued-1.db") == 1


def test_a_name_is_kept_by_the_users_secret(inn, monkeypatch, tmp_path):
    play(inn.url, "beg")
    play(inn.url.replace("127.0.0.1", "localhost"), "beg")
    assert holds(inn, "ann.coins = 2")
    assert (tmp_path / "state/troupe/secret").stat().st_mode & 0o077 == 0
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another"))
    assert "ann" in troupe("play", inn.url, "--name", "ann", stdin="beg", status=2).stderr


def test_tls_trusts_only_the_pinned_certificate():
    with serve(INN, "--tls") as server, Relay(server) as relay:
        assert acks(play(relay.url, "beg")) == [("beg", True)]
        assert server.key.encode() not in relay.to_server
        link, pin = server.url.split("&pin=")
        wrong = troupe("play", f"{link}&pin={pin[::-1]}", "--name", "bob", stdin="beg", status=2)
        assert "certificate" in wrong.stderr
        assert "certificate" in troupe("play", link, "--name", "bob", stdin="beg", status=2).stderr
        assert server.key not in wrong.stderr


def test_what_cannot_be_joined_gets_one_clear_line():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        link = f"troupe://127.0.0.1:{unused.getsockname()[1]}"
        assert "Connection refused" in troupe("play", link, stdin="", status=3).stderr
        assert "0 of the bots" in troupe("bots", link, status=3).stderr
        assert "host link" in troupe("play", link, "--host", stdin="", status=2).stderr
        assert "--db" in troupe("play", link, "--db", "x.db", stdin="", status=2).stderr
    assert "world.yaml:1:1" in troupe("play", write_world("wrold: {}"), stdin="", status=2).stderr
    assert "nowhere" in troupe("play", "nowhere", stdin="", status=2).stderr


def test_another_kind_of_server_is_named_as_such():
    def answer():
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            while connection.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        link = f"troupe://127.0.0.1:{listener.getsockname()[1]}"
        assert "not a Troupe server" in troupe("play", link, stdin="", status=3).stderr


def test_the_client_links_no_simulation_and_no_sqlite():
    symbols = subprocess.check_output(["nm", CLIENT], text=True)
    assert "troupe_poll" in symbols
    assert not [name for name in ("sqlite3_", "session_tick", "world_load", "yaml_") if name in symbols]


def test_the_shared_library_exports_exactly_its_header():
    listing = subprocess.check_output(
        ["nm", "-D", "--defined-only", BUILD / "lib/libtroupe-client.so"], text=True
    )
    exported = {line.split()[-1] for line in listing.splitlines() if " T " in line}
    header = (ROOT / "client/lib/include/troupe/client.h").read_text()
    assert exported == set(re.findall(r"\b(troupe_\w+)\(", header))


@pytest.mark.parametrize(
    ("world", "options"), [(WORLDS / "tower", []), (FIELD, ["--mirror"])], ids=["rooms", "map"]
)
def test_bots_play_and_report(world, options):
    with serve(world) as server:
        done = troupe("bots", server.url, "--count", 20, "--seconds", 1, "--pause", 20, "--json", *options)
    report = json.loads(done.stdout)
    assert (report["bots"], report["join_ms"]["count"], report["lost"]) == (20, 20, 0)
    assert (
        report["commands"] == report["one_tick_ms"]["count"] + report["other_ms"]["count"] > report["refused"]
    )
    assert report["join_ms"]["p50"] <= report["join_ms"]["p99"] == report["join_ms"]["max"]
    recorded = json_lines(troupe("replay", "troupe.db", "--json").stdout)
    assert len(acks(recorded)) >= report["commands"]


def test_the_engine_example_drives_its_smith():
    with serve(ROOT / "examples/engine") as server:
        told = subprocess.check_output(
            [BUILD / "examples/example-engine", server.host_url], text=True, timeout=PATIENCE
        )
    assert [line.strip() for line in told.splitlines() if line.startswith("brom")][:8] == [
        *("brom: walk yard", "brom: walk mine", "brom: that did not work", "brom: walk mine"),
        *("brom: dig", "brom: walk yard", "brom: walk shop", "brom: hammer"),
    ]
    assert "ann has 1 swords" in told
    assert "Brom says: Mind the edge, ann." in told


def run_python_example(link, *commands):
    program = [sys.executable, ROOT / "examples/python/client.py", link, "ann", *commands]
    *events, entities = json_lines(subprocess.check_output(program, text=True, timeout=PATIENCE))
    assert [event["ok"] for event in events if event.get("type") == "ack"] == [True] * len(commands)
    return events, entities


@pytest.mark.parametrize("options", [[], ["--tls"]])
def test_the_python_example_mirrors_rooms(options):
    with serve(INN, *options) as server:
        events, entities = run_python_example(server.url, "take lamp", "beg", "beg", "go to taproom")
    assert "ann walks to the taproom." in [event.get("text") for event in events]
    ann = entities["ann"]
    assert (ann["coins"], ann["mood.cheer"], ann["at"]) == (2, 20, entities["taproom"]["id"])
    assert entities["lamp"]["at"] == ann["id"]
    assert entities["olga"]["title"] == "Olga"
    assert entities["taproom"]["exits"] == {str(entities["porch"]["id"]): True}


def test_the_python_example_mirrors_a_map():
    with serve(FIELD) as server:
        _, entities = run_python_example(server.url, "east", "southeast", "north")
    assert (entities["ann"]["pos"], entities["wayside"]["glyph"]) == ([102, 50], "祠")
