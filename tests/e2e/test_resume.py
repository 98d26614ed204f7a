"""Servers that stop, crash, fill their disk or reload, and go on."""

import os
import random
import resource
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from peers import Peer, host, player, token_of
from programs import WORLDS, troupe, write_world
from recordings import TOWER, answer, entities_at, record, replayed, sessions, sql
from servers import Server, serve, wait_until

DB = ("--db", "test.db")
KILLS = 200 if "TROUPE_SOAK" in os.environ else 4
BARD = """
world: {player: {kind: guest, at: inn}}
kinds:
  room: {}
  guest: {}
  bard: {fields: {begun: int, ended: int, tipped: bool, woken: int}}
entities:
  inn: {kind: room}
  bard: {kind: bard, at: inn}
dialogue:
  ballad:
    for: bard
    when: tipped
    fire: once
    before: begun += 1
    lines: [{text: One., length: 1s}, {text: Two., length: 1s}, {text: Three., length: 1s}]
    after: ended += 1
"""


def resume(*options, **more):
    return Server("serve", *options, *DB, "--resume", **more)


def last_tick():
    return sessions()[-1]["last_tick"]


def play_on(ticks, *options):
    with resume(*options) as server:
        director = host(server)
        director.command("pause")
        director.command(f"step {ticks}")


def spoken():
    return [event["text"] for event in replayed() if event["event"] == "say"]


def keep_busy(server, chance):
    """Sends commands until it is time to kill the server. Returns those that were acknowledged."""
    director, scout = host(server), player(server, "ann")
    director.command(f"speed {chance.choice([1, 30, 1000])}")
    for _ in range(chance.randint(1, 12)):
        ids = [
            director.start(f"set hall.wood += {chance.randint(0, 2)}") for _ in range(chance.randint(1, 9))
        ]
        scout.start(chance.choice(["north", "south", "east", "west", "look"]))
        director.expect("ack", id=chance.choice(ids))
    time.sleep(chance.choice([0, 0.002, 0.05]) * chance.random())
    server.kill()
    acks = []
    for who, peer in (("host", director), ("ann", scout)):
        with suppress(EOFError, OSError):
            while True:
                peer.receive()
        peer.close()
        acks += [
            (who, m["tick"], m["command"])
            for m in peer.messages
            if m["type"] == "ack" and "speed" not in m["command"]
        ]
    return acks


def test_after_kill_9_every_acknowledged_command_is_there():
    acknowledged = []
    for seed in range(KILLS):
        fresh = seed % 10 == 0
        server = serve(WORLDS / "village", *DB, "--seed", seed) if fresh else resume()
        acknowledged = ([] if fresh else acknowledged) + keep_busy(server, random.Random(seed))
        listed = sessions()[-1]
        assert listed["last_tick"] >= max(tick for _, tick, _ in acknowledged)
        assert len(listed["segments"]) == 1, "resuming was not exact"
        stored = sql("SELECT who, ack_tick, command FROM commands WHERE session = ?", listed["session"])
        for ack in acknowledged:
            stored.remove(ack)
        troupe("replay", "test.db", "--verify")
    assert sql("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("name", ["tower", "factory", "village"])
def test_a_resumed_fork_does_what_the_session_did(name):
    events = record(WORLDS / name, 1500)
    troupe("fork", "test.db", "--at", 123)
    play_on(600)
    end = last_tick()
    assert replayed() == [event for event in events if 123 < event["tick"] <= end]
    assert entities_at(end) == entities_at(end, "--session", 1)


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_dialogue_goes_on_and_runs_its_effects_once(how):
    server = serve(BARD, *DB)
    director = host(server)
    director.command("set bard.tipped = true")
    director.until(lambda: director.heard("say"))
    director.command("pause")
    getattr(server, how)()
    play_on(100)
    bard = entities_at(last_tick())["bard"]
    assert (bard["begun"], bard["ended"], spoken()) == (1, 1, ["One.", "Two.", "Three."])


@pytest.mark.parametrize("stopped_at", [10, 100])
@pytest.mark.parametrize("change", ["world", "engine"])
def test_what_was_said_once_stays_said(change, stopped_at):
    record(write_world(BARD), stopped_at, "1 host set bard.tipped = true\n")
    if change == "engine":
        sql("UPDATE segments SET engine = 0")
        play_on(100)
    else:
        play_on(
            100, write_world(BARD.replace("dialogue:", "dialogue:\n  aside: {for: bard, lines: [Ahem.]}"))
        )
    bard = entities_at(last_tick())["bard"]
    assert (bard["begun"], bard["ended"], spoken()) == (1, 1, ["One.", "Two.", "Three."])
    assert [segment["reason"] for segment in sessions()[0]["segments"]] == ["start", "resume"]
    troupe("replay", "test.db", "--verify")


@pytest.mark.threads
def test_a_recording_that_spans_reloads_plays_and_verifies():
    with serve(BARD, *DB) as server:
        director, ann = host(server), player(server, "ann")
        director.command("set bard.tipped = true")
        edited = BARD.replace("woken: int}", "woken: int, age: {type: int, start: 70}}")
        write_world(edited + "rules: {wake: {for: bard, when: tipped, effects: woken += 1}}\n")
        director.command("reload")
        write_world(edited.replace("kind: bard,", "kind: bard, title: Orm,"))
        director.command("speed 20")
        director.until(lambda: director.entities["bard"].get("woken"))
        director.command("reload")
        ann.until(lambda: "Three." in ann.heard("say"))
        live = troupe("why", server.host_url, "bard", "--field", "age").stdout
    _, first, second = (segment["tick"] for segment in sessions()[0]["segments"])
    assert "age" not in entities_at(first)["bard"]
    assert entities_at(first + 1)["bard"]["age"] == 70
    assert f"when the world was edited, after tick {first}" in live
    assert [entities_at(tick)["bard"]["title"] for tick in (second, second + 1)] == ["bard", "Orm"]
    assert entities_at(last_tick())["bard"]["woken"] == 1
    assert spoken() == ["One.", "Two.", "Three."]
    troupe("replay", "test.db", "--verify")


def test_names_stay_with_their_tokens_but_no_secret_is_stored():
    with serve(TOWER, *DB, "--tls") as server:
        player(server, "ann").command("go to security")
        host(server, token="the token of the host").command("set ada.mood.patience = 5")
    stored = Path("test.db").read_bytes()
    for secret in (token_of("ann"), server.key, server.host_key, "the token of the host", "PRIVATE KEY"):
        assert secret.encode() not in stored
    troupe("fork", "test.db", "--at", last_tick())
    [(kept,)] = sql("SELECT value FROM memos WHERE name = 'ann' AND session = 2")
    with resume() as server:
        assert Peer(server).hello("ann", token=kept).refusal()["code"] == "name_taken"
        player(server, "ann").command("go to lobby")


def test_one_server_writes_a_session_while_others_read_it():
    with serve(TOWER, *DB) as server:
        ack = player(server, "ann").command("go to security")
        for command in (
            ["serve", *DB, "--resume", "--listen", "127.0.0.1:0"],
            ["prune", "test.db", "--session", 1],
        ):
            assert "another server is recording session 1" in troupe(*command, status=3).stderr
        assert sessions()[0]["recording"]
        assert entities_at(ack["tick"])["ann"]["at"] == "security"
        troupe("replay", "test.db", "--verify")
        with serve(WORLDS / "factory", *DB) as second:
            player(second, "bo").command("look")
        assert "is being recorded" in troupe("prune", "test.db", "--session", 1, "--before", 5).stderr
        host(server).command("set ada.mood.patience = 5")
    assert [session["recording"] for session in sessions()] == [False, False]
    troupe("replay", "test.db", "--verify", "--session", 1)


@pytest.mark.threads
def test_why_asks_a_running_server():
    with serve(TOWER, *DB) as server:
        director = host(server)
        director.command("set red_card.at = none")
        director.until(lambda: director.heard("stuck"))
        director.command("pause")
        live = answer("why", server.host_url, "ada")
        assert live["goals"][0]["state"] == "stuck"
        assert answer("why", server.host_url, "ada", "--at", live["tick"]) == live
        assert answer("why", server.host_url, "red_card", "--field", "at")["change"]["cause"] == "host"
        assert "did you mean `ada`" in troupe("why", server.host_url, "adda", status=2).stderr
        assert not troupe("why", server.url, "ada", status=2).stdout
    assert answer("why", "test.db", "ada") == live
    troupe("why", server.host_url, "ada", status=3)


@pytest.mark.threads
def test_acks_wait_for_the_disk():
    with serve(TOWER, *DB) as server, closing(sqlite3.connect("test.db", timeout=30)) as other:
        director = host(server)
        other.execute("BEGIN IMMEDIATE")
        waiting = director.start('set boris.title = "Bob"')
        director.until(lambda: director.entities["boris"]["title"] == "Bob")
        seen = director.catch_up()
        wait_until(lambda: director.catch_up() > seen + 3)
        assert not director.count("ack")
        other.rollback()
        assert director.expect("ack", id=waiting)["ok"]


def test_a_server_on_a_full_disk_acknowledges_only_what_it_stored():
    room = 300_000
    server = serve(TOWER, *DB, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    director = host(server)
    director.command("speed 50")
    acks = []
    with suppress(EOFError, OSError, AssertionError):
        while True:
            acks.append(director.command("set ada.mood.patience -= 1")["tick"])
    server.process.wait(60)
    assert server.stop() == 3
    assert "test.db: the disk is full" in server.errors
    assert acks and set(acks) <= {tick for (tick,) in sql("SELECT ack_tick FROM commands")}
    play_on(20)
    troupe("replay", "test.db", "--verify")
