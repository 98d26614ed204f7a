"""What each client is sent, and what becomes of its commands."""

import shutil
import signal
import sqlite3
from pathlib import Path

import pytest
from peers import Peer, host, player, spectator, token_of
from programs import json_lines, troupe, write_world
from servers import Server, serve, wait_until

INN = Path(__file__).with_name("inn.yaml")
TRANSPORTS = [(False, False), (False, True), (True, False), (True, True)]
each_transport = pytest.mark.parametrize(("tls", "websocket"), TRANSPORTS, ids=["tcp", "ws", "tls", "wss"])


@pytest.fixture
def inn():
    with serve(INN) as server:
        yield server


@each_transport
def test_a_player_joins_acts_and_sees_the_outcome(tls, websocket):
    with serve(INN, *["--tls"] * tls) as server:
        ann = player(server, "ann", websocket=websocket)
        assert [m["type"] for m in ann.messages] == ["welcome", "status", "schema", "snapshot"]
        assert ann.messages[-1]["you"] == ann.entities["ann"]["id"]
        assert set(ann.entities) == {"world", "ann", "hall", "cellar", "mara"}
        assert ann.command("ring")["actor"] == "ann"
        assert ann.entities["ann"]["coins"] == 1 and "ann rings." in ann.heard("tell")
        ann.send(type="command", id=2, action="walk", **{"with": {"to": "cellar"}})
        assert ann.expect("ack", id=2)["ok"] and "smuggler" in ann.entities and "mara" not in ann.entities
        assert any(command.startswith("go to") for command in ann.ask("suggest")["value"])
        server.process.send_signal(signal.SIGINT)
        assert ann.refusal()["code"] == "stopping"


def test_a_player_can_have_the_end_of_each_command_marked_among_the_events(inn):
    ann = player(inn, "ann", {"mark_acks": True})
    ann.catch_up()
    ann.events.clear()
    ann.start("look")
    ann.command("inventory")
    assert [e.get("id", e["event"]) for e in ann.events][-3:] == [1, "tell", 2]


def test_each_gets_their_own_language(inn):
    ann, bert = player(inn, "ann"), player(inn, "bert", {"language": "de-AT"})
    bert.command("ring")
    ann.catch_up()
    assert (ann.entities["hall"]["title"], bert.entities["hall"]["title"]) == ("the hall", "die Halle")
    assert "bert rings." in ann.heard("tell") and "bert klingelt." in bert.heard("tell")
    assert b"Halle" not in ann.received


def test_no_byte_sent_holds_anothers_secret(inn):
    ann, bob, watcher, boss = player(inn, "ann"), player(inn, "bob"), spectator(inn), host(inn)
    boss.command('set ann.memories.password = "swordfish"')
    boss.command('set world.vault_code = "open sesame"')
    boss.command("set mara.follows = spectre")
    boss.command("set ann.allegiance = turncoat")
    for probe in [
        "look",
        "examine ann",
        "examine mara",
        "inventory",
        "help",
        "talk to the grey",
        "go to old",
    ]:
        bob.expect("ack", id=bob.start(probe))
    bob.command("set bob.coins = 99", ok=False)
    bob.ask("suggest")
    for question in ["why", "history", "search", "timeline"]:
        assert "error" in bob.ask(question, actor="ann", field="memories.password")
        assert "error" in watcher.ask(question, actor="ann", field="memories.password")
    ann.command("go to cellar")
    ann.command("say the cask is hollow")
    late = player(inn, "carl")
    for peer in (ann, bob, watcher, boss, late):
        peer.catch_up()

    hosts_only = [b"sesame", b"vault_code", b"allegiance", b"turncoat", b"spectre", b"Grey Lady"]
    anns = [b"swordfish"]
    in_the_cellar = [b"brandy", b"Tobias", b"smuggler"]
    keys = [inn.host_key.encode(), token_of("ann").encode()]
    for secret in hosts_only + anns + in_the_cellar:
        assert secret in boss.received
    for secret in hosts_only + anns + in_the_cellar + keys:
        assert secret not in bob.received and secret not in late.received
    for secret in hosts_only + anns + keys + [b"password"]:
        assert secret not in watcher.received
    assert all(secret not in ann.received for secret in hosts_only)
    assert ann.entities["ann"]["memories.password"] == "swordfish"
    assert "follows" not in bob.entities["mara"] and "follows" not in watcher.entities["mara"]

    boss.command("set spectre.hidden = false")
    for peer in (bob, watcher):
        peer.catch_up()
        assert peer.entities["mara"]["follows"] == peer.entities["spectre"]["id"]


def test_what_leaves_view_changes_and_comes_back_is_not_stale(inn):
    ann, boss = player(inn, "ann"), host(inn)
    boss.command("set mara.coins = 5")
    ann.command("go to cellar")
    boss.command("set mara.coins = 0")
    boss.command("set mara.follows = smuggler")
    boss.command("set spawn person in hall")
    boss.command("set remove person_1")
    ann.command("go to hall")
    assert set(ann.entities) == {"world", "ann", "hall", "cellar", "mara", "smuggler"}
    assert "coins" not in ann.entities["mara"]
    assert ann.entities["smuggler"].keys() == {"id", "kind", "name", "title"}


def test_one_who_joins_while_changes_are_pending_gets_each_once(inn):
    boss = host(inn)
    boss.command("speed 10")
    ringer = player(inn, "ringer")
    for _ in range(60):
        ringer.start("ring")
    late = [spectator(inn) if i % 2 else player(inn, f"late{i}") for i in range(10)]
    ringer.expect("ack", id=60)
    for peer in late:
        peer.catch_up()
        assert peer.entities["world"]["rung"] == peer.entities["ringer"]["coins"] == 60


def test_a_new_connection_takes_over_from_one_that_seems_alive(inn):
    old, boss = player(inn, "ann"), host(inn)
    old.command("talk to mara")
    old.until(lambda: old.heard("choices"))

    old.start("ring")
    boss.until(lambda: boss.entities["ann"].get("coins"))

    new = player(inn, "ANN", {"token": token_of("ann"), "tick": 0})
    assert old.refusal() | {"message": ""} == {
        "type": "error",
        "code": "replaced",
        "message": "",
        "retry": False,
    }
    assert new.welcome["name"] == "ann" and new.welcome["last_command"] == 2
    new.send(type="command", id=2, text="ring")
    assert new.expect("ack", id=2)["ok"]
    new.command("look")
    boss.catch_up()
    assert new.heard("say") == ["What will it be?"]
    assert new.entities["ann"]["coins"] == 1 and not boss.heard("leave")


def test_open_choices_go_to_the_connection_that_takes_over(inn):
    old = player(inn, "ann")
    old.command("talk to mara")
    old.until(lambda: old.heard("choices"))
    new = player(inn, "ann", {"tick": old.tick})
    new.until(lambda: new.heard("choices"))
    assert [choice["text"] for choice in new.events[-1]["choices"]] == ["Ale.", "Wine."]
    assert not new.heard("say")
    new.command("2")


def test_a_load_repeats_a_yarn_line_and_its_options():
    world = write_world(
        "world: {player: {kind: guest, at: shop}, dialogue: {pace: player}}\n"
        "kinds: {room: {}, guest: {}, clerk: {}}\n"
        "entities: {shop: {kind: room}, penny: {kind: clerk, at: shop}}\n",
        "shop/world.yaml",
    )
    write_world(
        "title: Hub\nfor: penny\non: talk\n---\nPenny: [b]Well?[/b] #calm\n-> Nothing.\n===\n", "shop/a.yarn"
    )
    with serve(world.parent) as server:
        ann, boss = player(server, "ann"), host(server)
        for command, event in [("talk to penny", "say"), ("next", "choices")]:
            ann.command(command)
            ann.catch_up()
            first = [each for each in ann.events if each["event"] == event][-1]
            boss.last_command += 1
            boss.send(type="command", id=boss.last_command, load=boss.ask("save")["value"])
            ann.expect("snapshot")
            ann.events.clear()
            ann.catch_up()
            assert [each | {"tick": 0} for each in ann.events] == [first | {"tick": 0}]


def test_commands_of_one_who_drops_are_finished_and_acknowledged_on_return(inn):
    ann, boss = player(inn, "ann"), host(inn)
    for text in ["doze", "ring", "fly"]:
        ann.start(text)
    ann.catch_up()
    ann.close()
    boss.until(lambda: boss.entities.get("ann", {}).get("away"))
    back = player(inn, "ann")
    for number, text in enumerate(["doze", "ring", "fly"], 1):
        back.send(type="command", id=number, text=text)
    back.command("look")
    assert {m["id"]: m["ok"] for m in back.messages if m["type"] == "ack"} == {
        1: True,
        2: True,
        3: False,
        4: True,
    }
    assert back.entities["ann"]["coins"] == 101 and "away" not in back.entities["ann"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_commands_names_bans_and_links_outlast_a_restart(how):
    first = serve(INN, "--tls")
    ann, boss = player(first, "ann"), host(first, token_of("engine"))
    player(first, "troll")
    boss.command("ban troll")
    boss.command("set world.rung += 10")
    ann.command("ring")
    boss.command("pause")
    ann.start("doze")
    ann.catch_up()
    boss.command("step")
    boss.ask("timeline")  # which waits for the disk
    first.stop(how)

    with Server("serve", "--resume", "--tls", listen=f"127.0.0.1:{first.port}") as second:
        assert (second.url, second.host_url) == (first.url, first.host_url)
        assert Peer(second).hello("ann", token=token_of("thief")).refusal()["code"] == "name_taken"
        assert Peer(second).hello("troll").refusal()["code"] == "banned"
        ann, boss = player(second, "ann"), host(second, token_of("engine"))
        assert ann.welcome["last_command"] == 2
        boss.send(type="command", id=2, text="set world.rung += 10")
        ann.send(type="command", id=1, text="ring")
        ann.send(type="command", id=2, text="doze")
        assert boss.expect("ack", id=2)["forgotten"] and ann.expect("ack", id=1)["forgotten"]
        assert ann.expect("ack", id=2)["ok"]
        ann.command("look")
        assert (ann.entities["ann"]["coins"], ann.entities["world"]["rung"]) == (101, 11)
    recording = Path("troupe.db").read_bytes()
    assert all(secret.encode() not in recording for secret in (token_of("ann"), first.key, first.host_key))
    troupe("replay", "troupe.db", "--verify")


@pytest.mark.threads
def test_an_ack_waits_for_the_disk(inn):
    ann = player(inn, "ann")
    ann.command("look")
    with sqlite3.connect("troupe.db", isolation_level=None, timeout=60) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        ann.start("ring")
        ann.until(lambda: ann.entities["ann"].get("coins"))
        since = ann.catch_up()
        wait_until(lambda: ann.catch_up() > since + 3)
        assert ann.count("ack") == 1
        blocker.execute("ROLLBACK")
    assert ann.expect("ack", id=2)["ok"]


CROWD = """
world: {player: {kind: person}}
kinds:
  person: {}
  mote:
    fields: {heat: int}
  herald: {}
entities:
  mote: {kind: mote, count: 40000}
  crier: {kind: herald}
dialogue:
  news: {for: herald, heard_by: all, lines: [{text: Hear ye!, length: 1 ticks}]}
"""


@pytest.mark.parametrize(("tls", "websocket"), [TRANSPORTS[0], TRANSPORTS[3]], ids=["tcp", "wss"])
def test_a_client_that_stalls_among_40000_entities_skips_ahead_and_misses_no_line(tls, websocket):
    with serve(CROWD, *["--tls"] * tls) as server:
        slow = spectator(server, receive_buffer=4096, websocket=websocket)
        driver = Peer(server).hello(role="host", key=server.host_key)
        driver.skims = True
        while not server.metrics()["troupe_skips_total"]:
            driver.command("set m.heat = random(1000000) for m in mote")
        driver.command("play news crier")
        driver.command("set remove mote_7")
        driver.command("set mote_9.heat = 9")
        slow.until(lambda: slow.count("snapshot") > 1)
        slow.catch_up()
        driver.command("pause")
        tick = driver.catch_up()
    assert slow.heard("say") == ["Hear ye!"]
    (dump,) = json_lines(troupe("replay", "troupe.db", "--at", tick, "--dump", "-", "--json").stdout)[-1:]
    truth = {name: entity.get("heat", 0) for name, entity in dump["entities"].items()}
    assert {name: entity.get("heat", 0) for name, entity in slow.entities.items()} == truth


def test_the_host_pauses_steps_and_looks_through_a_players_eyes(inn):
    ann, boss = player(inn, "ann"), host(inn)
    boss.command("  PAUSE ")
    paused_at = ann.expect("status", paused=True)["tick"]
    waiting = boss.start("set ann.coins = 7")
    newcomer = player(inn, "bob")
    assert newcomer.messages[-1]["you"] is None
    boss.command("step 3")
    assert boss.catch_up() == paused_at + 3 and boss.entities["ann"]["coins"] == 7
    boss.until(lambda: any(m.get("id") == waiting and m["type"] == "ack" for m in boss.messages))
    assert newcomer.expect("snapshot")["you"]

    assert boss.command("help")["actor"] == "host" and "set EFFECT" in boss.heard("tell")[-1]
    boss.command("view ann")
    ann.catch_up()
    assert boss.entities == ann.entities
    boss.command("view")
    assert "spectre" in boss.entities
    for wrong in [
        "view nobody",
        "speed 0",
        "speed fast",
        "speed nan",
        "step -1",
        "kick " + "ä" * 900,
        "ban a" + "ä" * 900,
        "ban",
    ]:
        assert boss.command(wrong, ok=False)["error"]
    assert ann.start("pause") and spectator(inn).command("resume", ok=False)
    boss.command("speed 2.5")
    boss.command("resume")
    assert ann.expect("status", paused=False)["speed"] == 2.5
    assert not ann.expect("ack")["ok"]


def test_kick_ban_and_unban(inn):
    troll, boss = player(inn, "troll"), host(inn)
    boss.command("kick Troll")
    assert troll.refusal()["code"] == "kicked"
    troll = player(inn, "troll")
    troll.start("wait 600")
    troll.start("ring")
    troll.catch_up()
    boss.command("step")
    boss.command("ban troll")
    boss.command("step")
    assert boss.entities["troll"]["away"] and "rung" not in boss.entities["world"]
    boss.command("resume")
    assert troll.refusal()["code"] == "banned"
    assert Peer(inn).hello("goblin", token=token_of("troll")).refusal()["code"] == "banned"
    boss.command("unban troll")
    player(inn, "troll").command("ring")


def test_an_engine_that_connects_late_gets_the_steps_that_wait_for_it():
    world = """
kinds: {smith: {fields: {forged: int}}}
entities: {wayland: {kind: smith}}
actions: {forge: {by: smith, effects: forged += 1, takes: host, timeout: 10m}}
goals: {work: {for: smith, want: forged >= 2}}
"""
    with serve(world) as server:
        first = host(server)
        (step,) = first.until(lambda: [e["id"] for e in first.events if e["event"] == "start"])
        first.command(f"done {step}")
        first.until(lambda: len(first.heard("start")) == 2)
        second = host(server)
        second.catch_up()
        assert [e["id"] for e in second.events] == [first.events[-1]["id"]] != [step]
        returning = Peer(server).enter(role="host", key=server.host_key, tick=second.tick)
        returning.catch_up()
        assert not returning.events
    with Server("serve", "--resume") as server:
        third = host(server)
        third.catch_up()
        assert [e["id"] for e in third.events] == [e["id"] for e in second.events]


@pytest.mark.threads
def test_the_host_asks_about_now_and_the_past(inn):
    ann, boss = player(inn, "ann"), host(inn)
    tick = ann.command("ring")["tick"]
    assert "mara" in boss.ask("why", actor="mara")["value"]["text"]
    assert "nobody" in boss.ask("why", actor="nobody")["error"]
    assert boss.ask("history", actor="ann", field="coins")["value"]["points"][-1] == [tick, 1]
    assert boss.ask("search", text="rings")["value"]["events"]
    assert boss.ask("timeline")["value"]["last"] >= tick
    assert "error" in boss.ask("nonsense") and "error" in boss.ask("layer", name="none")


def test_a_layer_gives_no_hidden_emitter_away():
    world = """
world: {player: {kind: scout, pos: [0, 0]}}
map: {size: [9, 1]}
kinds:
  scout: {sight: 2}
  fire: {emits: {heat: {strength: 8, radius: 1, decay: 50}}}
entities:
  camp: {kind: fire, pos: [2, 0]}
  ambush: {kind: fire, pos: [7, 0], hidden: true}
"""
    with serve(world) as server:
        assert host(server).ask("layer", name="heat")["value"]["values"] == [0, 4, 8, 4, 0, 0, 4, 8, 4]
        part = spectator(server).ask("layer", name="heat", x=3, width=100)["value"]
        assert part == {"x": 3, "y": 0, "width": 6, "height": 1, "values": [4, 0, 0, 0, 0, 0]}
        assert "error" in player(server, "ann").ask("layer", name="heat")
        assert "value" in player(server, "author", {"key": server.host_key}).ask("layer", name="heat")


@pytest.mark.threads
def test_reload_sends_a_new_schema_and_snapshot_and_a_broken_world_changes_nothing():
    world = Path(shutil.copy(INN, "inn.yaml"))
    with serve(world) as server:
        ann, boss = player(server, "ann"), host(server)
        ann.command("ring")
        world.write_text(INN.read_text().replace("coins: int", "coins: secret_typo"))
        assert "inn.yaml:" in boss.command("reload", ok=False)["error"]
        ann.command("ring")
        assert ann.count("schema") == 1 and ann.heard("warning") and b"secret_typo" not in ann.received
        world.write_text(
            INN.read_text().replace("coins: int", "luck: {type: int, start: 3}\n      coins: int")
        )
        boss.command("reload")
        ann.command("ring")
        assert ann.count("schema") == 2
        assert (ann.entities["ann"]["luck"], ann.entities["ann"]["coins"]) == (3, 3)
    troupe("replay", "troupe.db", "--verify")
