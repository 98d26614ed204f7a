"""A recording played to clients, with the host's controls."""

import shutil
import wave
from pathlib import Path

import pytest
from peers import host, player, spectator
from programs import TROUPE, WORLDS, troupe, write_world
from recordings import TOWER, VISIT, entities_at, record, sql
from servers import Server, serve
from terminals import END, HOME, Terminal


def theatre(*options):
    return Server("replay", "test.db", "--serve", *options)


def places(peer):
    names = {entity["id"]: name for name, entity in peer.entities.items()}
    return {name: names.get(entity.get("at")) for name, entity in peer.entities.items()}


def recorded_places(tick):
    return {name: entity["at"] for name, entity in entities_at(tick).items()}


def test_it_plays_to_the_end_once_someone_watches():
    events = record(TOWER, 900, VISIT)
    with theatre() as server:
        director = host(server)
        director.command("speed 1000")
        director.expect("status", tick=900)
        assert director.heard("say") == [event["text"] for event in events if event["event"] == "say"]
        assert places(director) == recorded_places(900)
        assert player(server, "bo").welcome["role"] == "spectator"
        director.command("set ada.at = lobby", ok=False)


def test_seeking_stepping_and_jumping_to_an_actors_next_event():
    events = record(TOWER, 900, VISIT)
    with theatre("--at", 700) as server:
        director, watcher = host(server), spectator(server)
        assert director.catch_up() == 700
        for command, tick in [
            ("seek 19", 19),
            ("step", 20),
            ("seek 99999", 900),
            ("seek -5", 0),
            ("seek 300", 300),
        ]:
            director.command(command)
            for peer in (director, watcher):
                assert peer.catch_up() == tick
                assert places(peer) == recorded_places(tick)
        director.command("next ada")
        assert director.catch_up() == min(
            e["tick"] for e in events if e.get("actor") == "ada" and e["tick"] > 300
        )
        assert "no later event" in director.command("next lobby", ok=False)["error"]
        director.command("seek soon", ok=False)


def test_one_players_view():
    record(TOWER, 900, VISIT)
    with theatre("--at", 25) as server:
        director = host(server)
        director.command("view ann")
        director.catch_up()
        assert places(director)["ann"] == "security"
        assert "boris" not in director.entities
        director.command("seek 5")
        director.catch_up()
        assert places(director)["ann"] == "lobby"
        director.command("view")
        director.catch_up()
        assert "boris" in director.entities


def test_the_inspectors_questions():
    events = record(TOWER, 900, VISIT)
    with theatre("--at", 100) as server:
        director = host(server)
        assert (
            director.ask("why", actor="ada")["value"]["text"]
            == troupe("why", "test.db", "ada", "--at", 100).stdout
        )
        history = director.ask("history", actor="red_card", field="at", to=500)["value"]
        assert history == {"points": [[0, "office"], [5, None], [500, "office"]], "complete": True}
        found = director.ask("search", actor="ada", event="done", limit=1000)["value"]
        assert found == {
            "events": [e for e in events if e["event"] == "done" and e["actor"] == "ada"],
            "next": None,
        }
        [chat] = director.ask("search", text="HELLO th", event="chat")["value"]["events"]
        assert chat["tick"] == 60
        timeline = director.ask("timeline")["value"]
        assert (timeline["first"], timeline["last"]) == (0, 900)
        assert [(sum(mark["count"] for mark in timeline["marks"]),)] == sql("SELECT count(*) FROM events")
        assert "needs a `field`" in director.ask("history", actor="ada")["error"]


def test_layers_come_from_the_stored_world():
    record(WORLDS / "village", 100)
    with theatre("--at", 50) as server:
        assert max(host(server).ask("layer", name="farmers")["value"]["values"]) >= 100


def test_sounds_come_from_the_file_but_sources_do_not():
    world = "kinds: {bell: {}}\nentities: {bell: {kind: bell}}\n"
    write_world(
        world + "dialogue: {ring: {for: bell, when: true, lines: [{text: Dong., audio: dong.wav}]}}\n",
        "inn/world.yaml",
    )
    with wave.open("inn/dong.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(range(256)) * 10)
    dong = Path("inn/dong.wav").read_bytes()
    [line] = record("inn", 5)
    shutil.rmtree("inn")
    [(source,)] = sql("SELECT file FROM sources WHERE path = 'world.yaml'")
    with theatre() as server:
        assert server.get(f"/audio/{line['audio']}") == dong
        with pytest.raises(OSError, match="404"):
            server.get(f"/audio/{source}")


def test_it_follows_a_session_that_is_being_recorded_through_a_reload():
    world = "kinds: {jar: {fields: {beans: int}}}\nentities: {jar: {kind: jar}}\n"
    with serve(world, "--db", "test.db") as live:
        director = host(live)
        director.command("set jar.beans = 1")
        with theatre() as server:
            watcher = host(server)
            watcher.command("speed 100")
            write_world(world.replace("beans: int", "lid: bool, beans: int"))
            director.command("reload")
            director.command("set jar.lid = true")
            watcher.until(lambda: watcher.entities.get("jar", {}).get("lid"))
            assert watcher.entities["jar"]["beans"] == 1
            watcher.command("seek 0")
            watcher.command("pause")
            assert watcher.count("schema") >= 3


def test_on_a_terminal_it_opens_the_client():
    record(TOWER, 900, VISIT)
    with Terminal(TROUPE, "replay", "test.db", "--at", 59, rows=100) as terminal:
        terminal.wait_for("The Tower", "paused")
        terminal.press(".")
        terminal.wait_for("hello there")
        terminal.press(END)
        terminal.enter("/why ada")
        terminal.wait_for("tick 900", "small_talk")
        terminal.press(HOME)
        terminal.enter("/quit")
        assert terminal.exit_status() == 0
