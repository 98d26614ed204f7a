"""Departed players, long texts, large worlds and floods: none may grow without bound or hold up the rest."""

import sqlite3
from contextlib import closing

from peers import host, player, spectator
from programs import WORLDS, run, troupe
from servers import serve

CORRIDOR = """
world: {player: {kind: hero, pos: [0, 0]}}
map: {size: [4, 1]}
kinds:
  hero: {solid: true, fields: {coins: int}}
  item: {}
  wolf: {fields: {prey: hero}}
entities: {wolf: {kind: wolf, pos: [3, 0]}, lamp: {kind: item}}
rules:
  scent: {for: wolf, every: 1 tick, effects: prey = nearest(hero)}
  drop: {for: hero, on: leave, effects: spawn item near self}
dialogue:
  farewell: {for: hero, on: leave, lines: [Bye.]}
"""


def test_a_departed_player_is_not_there():
    script = """
0 ann join
0 ann e
0 host set lamp.at = ann
10 bob join
20 ann leave
21 host expect item_1.pos = [2, 0] and wolf.prey = bob and not sees(bob, ann) and not sees(bob, lamp)
21 host expect count(hero) = 2 and ann.pos = [1, 0] and lamp.at = ann
22 bob look
22 bob e
40 ann join
41 host expect bob.pos = [1, 0] and ann.pos = [0, 0] and sees(bob, lamp)
"""
    result = run(CORRIDOR, 45, script)
    assert result.find("say", text="Bye.")[0]["listeners"] == ["bob"]
    assert result.find("tell", text="You see item 1, wolf.")


def test_only_the_host_is_sent_departed_players():
    with serve(CORRIDOR) as server:
        ann, bob, watcher, boss = (
            player(server, "ann"),
            player(server, "bob"),
            spectator(server),
            host(server),
        )
        boss.command("set lamp.at = ann")
        ann.close()
        for peer in bob, watcher:
            peer.until(lambda peer=peer: peer.heard("leave"))
            assert "lamp" not in peer.entities and "pos" not in peer.entities.get("ann", {})
            peer.until(lambda peer=peer: "ann" not in peer.entities)  # once the wolf no longer names her
        boss.until(lambda: boss.entities["ann"].get("away"))
        player(server, "ann")
        for peer in bob, watcher:
            peer.until(lambda peer=peer: {"ann", "lamp"} <= peer.entities.keys())


def test_the_meeting_starts_after_thousands_have_left():
    visits = "".join(f"{i // 10} p{i} join\n{i // 10} p{i} leave\n" for i in range(5000))
    script = visits + "500 ann join\n500 host set ann.at = meeting_room\n"
    assert "the_plan" in run(WORLDS / "tower", 3000, script, "--quiet").entities["ann"]["memories"]["knows"]


def test_npcs_leave_departed_players_alone_unless_asked_for():
    world = """
world: {player: {kind: guest}}
kinds: {guest: {fields: {taxed: bool, filed: bool}}, clerk: {fields: {coins: int, files: int}}}
entities: {clerk: {kind: clerk}}
actions:
  tax: {by: clerk, with: {p: guest}, needs: not p.taxed, effects: [coins += 1, p.taxed = true]}
  file: {by: clerk, with: {p: guest}, needs: [p.away, not p.filed], effects: [files += 1, p.filed = true]}
goals:
  collect: {for: clerk, want: coins >= 1, when: world.tick > 5}
  tidy: {for: clerk, want: files >= 1, when: world.tick > 5}
"""
    guests = run(world, 60, "0 ann join\n1 ann leave\n30 bob join\n").entities
    assert [(guests[name]["taxed"], guests[name]["filed"]) for name in ("ann", "bob")] == [
        (False, True),
        (True, False),
    ]


def test_a_text_stops_at_its_limit_and_says_so():
    world = """
kinds: {scribe: {fields: {log: {type: text, start: ab}, tries: int}}}
entities: {scribe: {kind: scribe}}
rules: {double: {for: scribe, every: 1 tick, effects: ['log = "$log$log"', tries += 1]}}
"""
    result = run(world, 100)
    assert len(result.entities["scribe"]["log"]) == 65536 and result.entities["scribe"]["tries"] == 100
    [warning] = result.find("warning")
    assert "`log` longer than the limit of 65536 bytes" in warning["text"]


def test_texts_that_are_freed_and_reused_are_recorded_right():
    world = """
kinds: {crier: {fields: {news: text, first: text}}}
entities: {crier: {kind: crier, count: 50}}
rules:
  cry: {for: crier, every: 1 tick, effects: 'news = "$self cries $(world.tick % 400) over the roofs"'}
  keep: {for: crier, every: 700 ticks, effects: first = news}
"""
    result = run(world, 2000, "", "--quiet", "--db", "long.db")
    assert result.entities["crier_7"]["first"] == "crier 7 cries 200 over the roofs"
    troupe("replay", "long.db", "--verify")
    assert (
        '"crier 7 cries 300 over the roofs"'
        in troupe("replay", "long.db", "--at", 1234, "--dump", "-").stdout
    )
    assert "roofs" in troupe("why", "long.db", "crier_7", "--field", "first").stdout


def town(rooms):
    titles = ["the street" if i % 2 else f"Room {i}" for i in range(rooms)]
    streets = "".join(
        f"  r{i}: {{kind: room, title: {titles[i]}, exits: [r{(i + 1) % rooms}]}}\n" for i in range(rooms)
    )
    return f"""
world: {{player: {{kind: person, at: r{rooms - 4}}}}}
kinds: {{room: {{fields: {{exits: set of room}}}}, item: {{}}, person: {{}}}}
entities:
  coin: {{kind: item, count: 200, at: r{rooms - 4}}}
{streets}
actions:
  go: {{by: person, with: {{to: room}}, needs: to in self.at.exits, effects: self.at = to, verbs: [go $to]}}
"""


def test_every_exit_of_a_large_town_can_be_named():
    script = "0 ann join\n0 ann look\n0 ann go street\n0 ann go room 8\n0 ann go room 2998\n"
    script += '9 host set r2999.title = "the quay"\n10 ann go quay\n10 ann go\n'
    result = run(town(3000), 20, script)
    assert result.find("tell", text="You can: go street.")
    assert [ack["ok"] for ack in result.find("ack", actor="ann")] == [True, True, False, True, True, True]
    assert result.entities["ann"]["at"] == "r0"


def test_a_player_who_asks_for_much_work_waits_and_others_do_not():
    with serve(town(3000)) as server:
        greedy, ann, boss = player(server, "greedy"), player(server, "ann"), host(server)
        boss.command("pause")
        ids = [greedy.start("go room") for _ in range(60)]
        greedy.catch_up()
        last = ann.start("look")
        ann.catch_up()
        paused = boss.command("resume")["tick"]
        assert ann.expect("ack", id=last)["tick"] == paused + 1
        assert greedy.expect("ack", id=ids[-1])["tick"] > paused + 3
    troupe("replay", "troupe.db", "--verify")


def test_refusals_past_a_quota_are_counted_and_not_stored():
    with serve(town(10)) as server:
        ann = player(server, "ann")
        for number in range(100):
            assert "understand" in ann.command(f"juggle {number} " + "x" * 1900, ok=False)["error"]
        ann.command("go street")
        ann.start("wait")
        assert "one at a time" in ann.command("juggle", ok=False)["error"]
        ann.command("stop")
    troupe("replay", "troupe.db", "--verify")
    with closing(sqlite3.connect("troupe.db")) as db:
        [(stored,)] = db.execute("SELECT count(*) FROM commands WHERE command LIKE 'juggle%'")
        [(counted,)] = db.execute("SELECT sum(count) FROM unstored_refusals WHERE who = 'ann'")
        assert stored <= 8 and stored + counted == 101
        assert db.execute("SELECT ok FROM commands WHERE command = 'go street'").fetchall() == [(1,)]
