"""Worlds that are large enough for shredded blobs, and for recording and saving on several threads."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from peers import host
from programs import ROOT, troupe, write_world
from recordings import entities_at, record, replayed, sessions, sql
from servers import serve, wait_until


def swarm(moths):
    """Moths flutter about, and each is replaced after a while."""
    return f"""
world: {{player: {{kind: visitor, pos: [1, 1]}}}}
map: {{size: [200, 200]}}
kinds:
  visitor: {{sight: 8}}
  lamp: {{}}
  moth:
    speed: 20
    fields: {{age: int}}
    roam: {{prefer: [{{highest: random(100)}}]}}
entities: {{lamp: {{kind: lamp, pos: [100, 100]}}}}
scatter: [{{kind: moth, count: {moths}, around: lamp, range: 99}}]
rules:
  grow: {{for: moth, every: (5 + random(10)) ticks, effects: age += random(4)}}
  die: {{for: moth, when: age > 5, effects: [remove self, spawn moth near self]}}
"""


def population_events(events):
    return [event for event in events if event["event"] in ("spawn", "remove")]


def test_spawns_and_removals_that_share_rows_are_each_in_the_view():
    printed = record(write_world(swarm(900)), 60, "0 ann join\n9 host set ann.pos = [100, 101]\n")
    expected = population_events(printed)
    rows = sql("SELECT tick, event, actor, details, listeners FROM events WHERE event IN ('spawn', 'remove')")
    assert [{"tick": row[0], "event": row[1], **json.loads(row[3])} for row in rows] == expected
    assert {row[2] for row in rows} == {None} and {row[4] for row in rows} == {"[]", '["ann"]'}
    assert sql("SELECT count(*) FROM event_log")[0][0] < len(expected) / 4
    positions = sql("SELECT tick, position FROM events")
    assert positions == sorted(set(positions))
    gone = next(event for event in expected if event["event"] == "remove")
    assert f"was removed at tick {gone['tick']}" in troupe("why", "test.db", gone["entity"], status=2).stderr


def test_they_are_searched_and_counted():
    with serve(swarm(300), "--db", "test.db", "--seed", 1) as server:
        boss = host(server)
        boss.command("step 60")
        expected = population_events(replayed())
        for event in ("spawn", "remove"):
            found = boss.ask("search", event=event, limit=10000)["value"]["events"]
            assert found == [each for each in expected if each["event"] == event] != []
        counted = Counter()
        for mark in population_events(boss.ask("timeline")["value"]["marks"]):
            counted[mark["event"]] += mark["count"]
    assert counted == Counter(event["event"] for event in expected)


def test_pruning_within_a_shredded_block_keeps_the_rest():
    printed = record(write_world(swarm(900)), 60)
    before = entities_at(50)
    troupe("prune", "test.db", "--before", 33)
    assert replayed() == [event for event in printed if event["tick"] >= 33]
    assert entities_at(50) == before
    troupe("replay", "test.db", "--verify")


def test_a_stored_recording_with_shredded_blobs_plays():
    """The figures are those of the `run` that made it."""
    shutil.copy(ROOT / "tests" / "golden" / "shredded.db", "test.db")
    assert Counter(event["event"] for event in replayed()) == {"rule": 3931, "spawn": 492, "remove": 492}
    for tick, sums in {25: [94462, 90730], 40: [94483, 90414]}.items():
        places = [entity["pos"] for entity in entities_at(tick).values() if entity["kind"] == "moth"]
        assert [sum(axis) for axis in zip(*places, strict=True)] == sums


@pytest.mark.threads
def test_it_is_recorded_questioned_and_reloaded_while_it_runs():
    world = write_world(swarm(5100))
    with serve(world, "--db", "test.db", "--threads", 3, "--keep", "2s") as server:
        boss = host(server)
        boss.skims = True
        wait_until(lambda: boss.catch_up() > 22)
        assert "At tick" in boss.ask("why", actor="lamp", tick=boss.catch_up())["value"]["text"]
        Path(world).write_text(swarm(5100).replace("lamp: {}", "lamp: {fields: {watts: int}}"))
        reload, edit = boss.start("reload"), boss.start("set lamp.watts = 40")
        assert boss.expect("ack", id=reload)["ok"] and boss.expect("ack", id=edit)["ok"]
        assert [segment["reason"] for segment in sessions()[0]["segments"]][-1] == "reload"
        assert server.metrics()["troupe_keyframe_seconds_count"] > 0
        boss.start("reload")  # stopping must wait for it, or drop it
    assert entities_at(sessions()[0]["last_tick"])["lamp"]["watts"] == 40
    troupe("replay", "test.db", "--verify", "--threads", 1)
