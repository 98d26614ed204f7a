"""The largest villages on a live server: with bots, without, asked `why`, and reloaded.

scale_bench.py [bots] [alone] [why] [reload]
"""

import json
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from measuring import cpu_seconds, scratch_folder, spread_out, villages
from peers import Peer, player
from programs import TROUPE, troupe
from servers import serve, wait_until

NPCS, BOTS, MORE_NPCS = 100_000, 1000, 200_000
WARM_UP_TICKS, TICKS_AFTER_RELOAD, SECONDS = 200, 40, 30
PLAYERS, TICK = 'troupe_clients{role="player"}', "troupe_tick"
PHASES = ("commands", "actions", "movement", "story", "agents", "perception", "recording", "sending")
ACTOR = "soldier_1"


class Span:
    """What a server's metrics say of the time that an action takes."""

    def __init__(self, server, action):
        before = server.metrics()
        cpu, began = cpu_seconds(server.process.pid), time.monotonic()
        action()
        self.seconds = time.monotonic() - began
        cpu = cpu_seconds(server.process.pid) - cpu
        self.growth = {name: value - before[name] for name, value in server.metrics().items()}
        self.ticks = self.growth[TICK]
        self.cpu_ms = 1000 * cpu / self.ticks

    def bound(self, histogram, share):
        """The least bucket that holds that share of the samples, as text."""
        for name, count in self.growth.items():
            bucket = re.fullmatch(f'troupe_{histogram}_bucket{{le="(.*)"}}', name)
            if bucket and count >= share * self.growth[f"troupe_{histogram}_count"]:
                return f"under {1000 * float(bucket[1]):g} ms"
        raise AssertionError(f"there is no histogram {histogram}")

    def mean_ms(self, histogram):
        count = self.growth[f"troupe_{histogram}_count"]
        return 1000 * self.growth[f"troupe_{histogram}_sum"] / max(count, 1)


def row(what, measured, target=""):
    print(f"| {what} | {measured} | {target} |", flush=True)


def warm_up(server):
    wait_until(lambda: time.sleep(0.5) or server.metrics()[TICK] >= WARM_UP_TICKS)


def host_in_a_corner(server):
    """A host who looks through a player's eyes, and so is not sent the whole world in each tick."""
    ann = player(server, "ann")
    boss = Peer(server)
    boss.skims = True
    boss.hello(role="host", key=server.host_key).expect("snapshot")
    boss.command("view ann")
    return ann, boss


def with_bots(world):
    with serve(world, "--db", "bots.db", "--seed", 1) as server:
        spread_out(server, world, BOTS)
        warm_up(server)
        command = [TROUPE, "bots", server.url, "--count", str(BOTS), "--seconds", str(SECONDS + 2), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as bots:
            wait_until(lambda: time.sleep(0.5) or server.metrics()[PLAYERS] == BOTS)
            span = Span(server, lambda: time.sleep(SECONDS))
            report = json.load(bots.stdout)
    assert not report["lost"] and not report["reconnections"], report
    row(f"{NPCS:,} NPCs and {BOTS:,} bots: ticks a second", f"{span.ticks / span.seconds:.1f}", 20)
    row("a tick, mean", f"{span.mean_ms('tick_seconds'):.1f} ms")
    phases = {name: span.growth[f'troupe_phase_seconds_total{{phase="{name}"}}'] for name in PHASES}
    row("its phases, ms", ", ".join(f"{name} {1000 * s / span.ticks:.1f}" for name, s in phases.items()))
    row("from due until sent, 99th percentile", span.bound("tick_latency_seconds", 0.99), "30 ms")
    row("the same, slowest", span.bound("tick_latency_seconds", 1), "50 ms")
    keyframes = span.growth["troupe_keyframe_seconds_count"]
    row(
        f"each of {keyframes:.0f} stages of keyframes, between ticks",
        f"{span.mean_ms('keyframe_seconds'):.0f} ms",
    )
    row("CPU time of all the server's threads, a tick", f"{span.cpu_ms:.1f} ms")
    quick = report["one_tick_ms"]
    row("a one-tick command until its ack, median and p99", f"{quick['p50']:.0f} and {quick['p99']:.0f} ms")


def alone():
    with serve(villages(MORE_NPCS), "--db", "alone.db", "--seed", 1) as server:
        warm_up(server)
        span = Span(server, lambda: time.sleep(SECONDS / 2))
    row(f"{MORE_NPCS:,} NPCs and no players: ticks a second", f"{span.ticks / span.seconds:.1f}", 20)
    row("a tick, mean", f"{span.mean_ms('tick_seconds'):.1f} ms")


def worst_tick(path):
    """The last before a keyframe, in the longest stretch between two."""
    with closing(sqlite3.connect(path)) as file:
        ticks = [tick for (tick,) in file.execute("SELECT tick FROM keyframes WHERE tick >= 0 ORDER BY 1")]
    length, last = max((later - earlier, later) for earlier, later in zip(ticks, ticks[1:], strict=False))
    return last, length


def seconds_of(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


def why(world):
    with serve(world, "--db", "why.db", "--seed", 1) as server:
        _, boss = host_in_a_corner(server)
        warm_up(server)
        now = seconds_of(lambda: boss.ask("why", actor=ACTOR)["value"])
        tick, length = worst_tick("why.db")
        before = Span(server, lambda: time.sleep(3))
        span = Span(server, lambda: boss.ask("why", actor=ACTOR, tick=tick)["value"])
    row(f"`why` among {NPCS:,} NPCs: live, about the present", f"{1000 * now:.1f} ms", "2 s")
    row(f"live, about the worst tick, {length} after a keyframe", f"{span.seconds:.2f} s", "2 s")
    row("the slowest tick meanwhile, from due until sent", span.bound("tick_latency_seconds", 1), "50 ms")
    means = (each.mean_ms("tick_seconds") for each in (span, before))
    row("the mean tick meanwhile, and just before", " and ".join(f"{mean:.0f} ms" for mean in means))
    stored = seconds_of(lambda: troupe("why", "why.db", ACTOR, "--at", tick))
    row("`troupe why` about that tick", f"{stored:.2f} s", "2 s")


def silence_of_reload(ann, boss):
    """The longest between two deltas, which a player who sees several villages gets in every tick."""
    ann.catch_up()
    schemas = ann.count("schema")
    boss.start("reload")
    times, deltas_since = [], 0
    while deltas_since < TICKS_AFTER_RELOAD:
        if ann.receive().get("type") == "delta":
            times.append(time.monotonic())
            deltas_since += ann.count("schema") > schemas
            boss.send(type="pong")  # it reads nothing meanwhile, and must not seem to be gone
    boss.catch_up()
    return max(later - earlier for earlier, later in zip(times, times[1:], strict=False))


# Each is made on top of those before it: a name, a file, and what is replaced with what.
EDITS = [
    ("a new kind", "rules.yaml", "kinds:\n", "kinds:\n  added_later: {}\n"),
    ("a number", "rules.yaml", "food >= 40, effects", "food >= 45, effects"),
    ("a line", "rules.yaml", "Help!", "Help me!"),
    ("an action", "rules.yaml", "foe.hp -= 4", "foe.hp -= 5"),
    ("a goal", "rules.yaml", "home.wood >= 40]", "home.wood >= 50]"),
    ("a new field", "rules.yaml", "      hp:", "      luck: {type: int, start: 3}\n      hp:"),
    ("a first value", "rules.yaml", "start: 12", "start: 15"),
    ("a new entity", "land.yaml", "entities:\n", "entities:\n  inn: {kind: house, pos: [3, 3]}\n"),
]


def reload(world):
    originals = {file: file.read_text() for file in world.glob("*.yaml")}
    rules = world / "rules.yaml"
    rules.write_text(originals[rules].replace("sight: 16", "sight: 80"))
    with serve(world, "--db", "reload.db", "--seed", 1) as server:
        ann, boss = host_in_a_corner(server)
        warm_up(server)
        for name, file, old, new in EDITS:
            text = (world / file).read_text()
            assert old in text, old
            (world / file).write_text(text.replace(old, new, 1))
            silence = silence_of_reload(ann, boss)
            row(f"reloading {NPCS:,} NPCs, {name}: the longest wait", f"{1000 * silence:.0f} ms", "250 ms")
    for file, text in originals.items():
        file.write_text(text)


def main(wanted):
    print("| a live server | measured | target |\n|---|---|---|")
    world = villages(NPCS)
    parts = {
        "bots": lambda: with_bots(world),
        "alone": alone,
        "why": lambda: why(world),
        "reload": lambda: reload(world),
    }
    for name in wanted or parts:
        parts[name]()
    print(
        f"\n`troupe serve` records, and is measured by `/metrics` after {WARM_UP_TICKS} ticks of warm-up. "
        f"`troupe bots` plays for {SECONDS} s on the same cores, spread over the map. A tick's time from due "
        "until sent includes any wait for the keyframe before it. All but the CPU time is wall time."
    )


with scratch_folder():
    main(sys.argv[1:])
