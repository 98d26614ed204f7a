"""What is stored and when, how much room it takes, `--keep` and `--no-record`."""

import json
from pathlib import Path

import pytest
from peers import host, player
from programs import troupe, write_world
from recordings import TOWER, VISIT, answer, record, replayed, sessions, sql, ticking_world
from servers import Server, serve, wait_until

HOUR = 72000


def size(db="test.db"):
    return sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", db=db)[0][0]


def step(boss, ticks):
    for _ in range(ticks // 1000):
        boss.command("step 1000")


@pytest.mark.parametrize("control", ["pause", "step", "step 7"])
def test_the_tick_at_which_the_clock_stands_is_stored(control):
    with serve(ticking_world(), "--db", "test.db") as server:
        boss = host(server)
        boss.until(lambda: boss.tick >= 20)
        boss.command(control)
        tick = boss.catch_up()
        assert sql("SELECT last_tick FROM sessions") == [(tick,)]
        assert answer("fork", "test.db", "--at", tick)["tick"] == tick


@pytest.mark.parametrize("effects", ["n += 1", "n = random(10)", "n += 1, with: {r: room}"])
def test_an_hour_of_rules_takes_under_a_megabyte(effects):
    world = write_world(ticking_world(f"every: 1s, effects: {effects}"))
    troupe("run", world, "--ticks", HOUR, "--db", "test.db", "--quiet")
    assert size() < 1_000_000


def test_so_it_does_when_it_is_served():
    with serve(ticking_world(), "--db", "test.db") as server:
        step(host(server), HOUR)
    assert Path("test.db").stat().st_size < 1_000_000


def test_rare_rule_events_are_found_though_sql_lacks_them():
    events = record(write_world(ticking_world("every: 150001 ticks, effects: n += 1", npcs=3)), 160000)
    assert [event["tick"] for event in events] == [150001] * 3 and not sql("SELECT * FROM events")
    assert "in the rule beat" in troupe("why", "test.db", "ada", "--field", "n").stdout
    with Server("replay", "test.db", "--serve", "--at", 0) as server:
        boss = host(server)
        assert boss.ask("search", event="rule")["value"] == {"events": events, "next": None}
        assert boss.ask("search", event="rule", actor="ada")["value"]["events"] == events[:1]
        assert boss.ask("timeline")["value"]["marks"] == [{"tick": 150001, "event": "rule", "count": 3}]
        boss.command("next ada")
        assert boss.catch_up() == 150001


def test_the_view_of_events_has_each_ack_in_full():
    script = VISIT + '70 ann say "grüß" \\ dich\n70 ann xyzzy\n70 ann look\n'
    acks = [event for event in record(TOWER, 600, script) if event["event"] == "ack"]
    expected = [{k: v for k, v in ack.items() if k not in ("tick", "event", "actor")} for ack in acks]
    assert [json.loads(d) for (d,) in sql("SELECT details FROM events WHERE event = 'ack'")] == expected
    assert sql("SELECT count(*) FROM commands WHERE ok IS NULL") == [(0,)]


@pytest.mark.parametrize(("keep", "ticks"), [("1s", 20), ("90s", 1800), ("2m", 2400), ("0.1h", 7200)])
def test_a_run_keeps_at_least_the_duration(keep, ticks):
    events = record(write_world(ticking_world(npcs=3)), 20000, "", "--keep", keep)
    first = sessions()[0]["first_tick"]
    assert ticks <= 20000 - first <= ticks * 1.25 + 500
    assert replayed() == [event for event in events if event["tick"] >= first]
    troupe("replay", "test.db", "--verify")


def test_a_server_that_keeps_a_duration_levels_off_and_can_be_read_all_the_while():
    world = ticking_world("every: 5 ticks, effects: n = random(1000)", npcs=20)
    record(TOWER, 10)
    with serve(world, "--db", "test.db", "--keep", "60s") as server:
        player(server, "ann").command("dig")
        boss = host(server)
        step(boss, 5000)
        early = size()
        write_world(world.replace("1000", "999"))
        boss.command("reload")
        step(boss, 25000)
        assert size() < early * 1.5
        boss.command("speed 200")
        boss.command("resume")
        with Server("replay", "test.db", "--serve") as theatre:
            watcher = host(theatre)
            for _ in range(10):
                watcher.command("seek 0")
                assert boss.ask("search", event="rule", limit=1)["value"]["events"]
                assert "in the rule beat" in boss.ask("why", actor="ada", field="n")["value"]["text"]
                troupe("replay", "test.db", "--verify")
        server.kill()
    tower, kept = sessions()
    assert tower["first_tick"] == 0 and len(kept["segments"]) == 1
    assert kept["first_tick"] > 25000 and kept["last_tick"] - kept["first_tick"] >= 1200
    with Server("serve", "--db", "test.db", "--resume") as server:
        player(server, "ann").command("dig")
    assert answer("replay", "test.db", "--dump", "-")["entities"]["ann"]["coins"] == 2
    troupe("replay", "test.db", "--verify")


def test_keeping_less_than_there_is_shrinks_the_file():
    world = write_world(ticking_world("every: 1s, effects: n = random(100000)"))
    troupe("run", world, "--ticks", HOUR, "--db", "test.db", "--quiet")
    before = size()
    with Server("serve", "--db", "test.db", "--resume", "--keep", "1s") as server:
        boss = host(server)
        wait_until(lambda: boss.command("step 20") and sessions()[0]["first_tick"] > HOUR)
    assert Path("test.db").stat().st_size < before / 3


def test_a_server_that_records_nothing():
    with serve(ticking_world(npcs=3), "--no-record") as server:
        ann, boss = player(server, "ann"), host(server)
        ann.command("dig")
        write_world(ticking_world(npcs=3).replace("coins += 1", "coins += 10"))
        boss.command("reload")
        ann.command("dig")
        boss.command("expect ann.coins = 11")
        boss.command("ban ann")
        boss.command("pause")
        assert "At tick" in troupe("why", server.host_url, "ada").stdout
        assert "--no-record" in troupe("why", server.host_url, "ada", "--at", 0, status=2).stderr
        for question in ("search", "timeline", "history"):
            assert "--no-record" in boss.ask(question)["error"]
        assert server.metrics()["troupe_entities"] > 3
    assert {path.suffix for path in Path().rglob("*") if path.is_file()} == {".yaml", ".log"}


@pytest.mark.parametrize("options", [["--db", "x.db"], ["--keep", "1h"], ["--resume"], ["--session", 1]])
def test_options_that_need_a_recording_clash_with_no_record(options):
    errors = troupe("serve", TOWER, "--no-record", *options, status=2).stderr
    assert f"--no-record does not go with {options[0]}" in errors


@pytest.mark.parametrize("duration", ["", "30", "h", "0s", "-1h", "1w", "nanh", "1h30m", "1001d"])
def test_a_bad_duration_is_refused(duration):
    assert "such as 90s" in troupe("serve", TOWER, f"--keep={duration}", status=2).stderr
    assert "--keep goes with --db" in troupe("run", TOWER, "--keep", "1h", status=2).stderr
    assert not list(Path().glob("*.db"))
