"""Times the terminal client in a pseudo-terminal: its first screen, and the CPU that it then uses."""

import os
import re
import select
import statistics
import time
from pathlib import Path

from measuring import cpu_seconds, scratch_folder, villages
from programs import CLIENT, TROUPE, WORLDS
from servers import serve
from terminals import Terminal

ONLINE = "●".encode()  # drawn with the first screen that shows the world
RUNS = 5
WATCHED_SECONDS = 3


def drain(terminal, seconds, until=None):
    """Reads without emulating a terminal, which would cost more than the client does."""
    deadline = time.monotonic() + seconds
    output = b""
    while (left := deadline - time.monotonic()) > 0 and not (until and until in output):
        if select.select([terminal.master], [], [], left)[0]:
            output += os.read(terminal.master, 1 << 16)
    assert not until or until in output, output


def first_screen_ms(*command):
    times = []
    for _ in range(RUNS):
        start = time.monotonic()
        with Terminal(*command) as terminal:
            drain(terminal, 60, ONLINE)
            times.append(1000 * (time.monotonic() - start))
    return statistics.median(times)


def row(label, link, *options, cpu_target=""):
    joining = first_screen_ms(CLIENT, link, *options)
    with Terminal(CLIENT, link, *options) as terminal:
        drain(terminal, 60, ONLINE)
        drain(terminal, 0.5)
        before = cpu_seconds(terminal.process.pid)
        drain(terminal, WATCHED_SECONDS)
        cpu = 100 * (cpu_seconds(terminal.process.pid) - before) / WATCHED_SECONDS
        memory = int(
            re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{terminal.process.pid}/status").read_text())[1]
        )
    print(
        f"| {label} | {joining:.0f} ms | 200 ms | {cpu:.2f}% | {cpu_target} | {memory / 1024:.0f} MB |",
        flush=True,
    )


def main():
    print("| joining | first screen | target | CPU afterwards | target | memory |\n|---|--:|--:|--:|--:|--:|")
    Path("empty.yaml").write_text("world: {player: {kind: guest}}\nkinds: {guest: {}}")
    with serve(Path("empty.yaml")) as server:
        row("a world in which nothing happens", server.url, "--name", "ann", cpu_target="about 0")
    for world in ("tower", "village"):
        with serve(WORLDS / world, "--db", f"{world}.db") as server:
            row(f"the {world}", server.url, "--name", "ann")
    for npcs in (10_000, 100_000):
        with serve(villages(npcs), "--db", f"{npcs}.db") as server:
            row(f"{npcs:,} NPCs, as a player", server.url, "--name", "ann")
            row(f"{npcs:,} NPCs, as a spectator of all", server.url, "--spectate")
    hosting = first_screen_ms(TROUPE, "play", WORLDS / "tower", "--name", "ann", "--db", "play.db")
    print(f"| `troupe play worlds/tower`, which starts its server too | {hosting:.0f} ms | | | | |")
    print(
        f"\nThe first screen is the median of {RUNS} wall times from starting `troupe-client` in an 80x24 "
        "pseudo-terminal until it has drawn the world, over loopback; it includes the wait for the server's "
        f"next tick. CPU is the client's share of one core over {WATCHED_SECONDS} s, with no key pressed."
    )


with scratch_folder():
    main()
