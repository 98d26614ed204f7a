"""Holds bots with `sight: 16` in villages of 10,000 NPCs, with the server on the same machine."""

import json
import subprocess
import sys
import time

from measuring import cpu_seconds, scratch_folder, spread_out, villages
from programs import TROUPE
from servers import serve, wait_until

NPCS = 10_000
SECONDS = 12
PLAYERS, TICK = 'troupe_clients{role="player"}', "troupe_tick"


def row(world, count, crowded):
    with serve(world, "--db", f"{count}-{crowded}.db") as server:
        if not crowded:
            spread_out(server, world, count)
            wait_until(lambda: not server.metrics()[PLAYERS])
        command = [TROUPE, "bots", server.url, "--count", str(count), "--seconds", str(SECONDS), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as bots:
            while bots.poll() is None and server.metrics()[PLAYERS] < count:
                time.sleep(0.2)
            before = (time.monotonic(), cpu_seconds(server.process.pid), server.metrics()[TICK])
            time.sleep(SECONDS - 1)
            after = (time.monotonic(), cpu_seconds(server.process.pid), server.metrics()[TICK])
            report = json.load(bots.stdout)
    seconds, cpu, ticks = (last - first for first, last in zip(before, after, strict=True))
    quick = report["one_tick_ms"]
    assert not report["lost"] and not report["reconnections"], report
    print(
        f"| {count:,}, {'all in sight of each other' if crowded else 'spread over the map'} "
        f"| {ticks / seconds:.1f} | 20 | {quick['p50']:.0f} ms | {quick['p99']:.0f} ms | 150 ms "
        f"| {report['commands'] / report['seconds']:,.0f} "
        f"| {report['received_per_bot_second'] / 1000:.1f} kB/s "
        f"| {1000 * cpu / ticks:.1f} ms | {100 * report['cpu_seconds'] / report['seconds']:.0f}% |",
        flush=True,
    )


def main(counts):
    print(
        "| bots | ticks a second | target | one-tick command, median | p99 | target | commands a second ",
        end="",
    )
    print("| to each bot | server CPU a tick | bots' CPU |\n" + "|---" + "|--:" * 9 + "|")
    world = villages(NPCS)
    for count in counts:
        for crowded in (False, True):
            row(world, count, crowded)
    print(
        f"\n`troupe bots` plays for {SECONDS} s against `troupe serve`, which simulates and records "
        f"{NPCS:,} NPCs, over loopback TCP. Latency is wall time from sending `inventory` to its "
        "acknowledgement, which waits for the next tick and for the disk. "
        "The bots' CPU is a share of one core."
    )


with scratch_folder():
    main([int(count) for count in sys.argv[1:]] or [2000])
