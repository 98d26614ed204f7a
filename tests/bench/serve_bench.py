"""Times `troupe serve`: starting, joining, commands, reloading, stopping and idling."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from peers import Peer, player
from programs import BUILD, WORLDS
from servers import serve

IDLE_SECONDS = 10


def cpu_seconds(server):
    tasks = Path(f"/proc/{server.process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def milliseconds(action):
    start = time.monotonic()
    result = action()
    return (time.monotonic() - start) * 1000, result


def join(server, **hello):
    peer = Peer(server)
    peer.skims = True
    elapsed, snapshot = milliseconds(lambda: peer.hello(**hello).expect("snapshot"))
    return peer, f"{elapsed:.0f} ({snapshot['size'] / 1000:,.0f} KB)"


def time_world(name, world):
    started, server = milliseconds(lambda: serve(world, "--db", f"{world.name}.db", "--seed", 1))
    ann, as_player = join(server, name="ann")
    looks = [milliseconds(lambda: ann.command("look"))[0] for _ in range(9)]
    ann.close()
    boss, as_host = join(server, role="host", key=server.host_key)
    boss.command("pause")
    (world / "more.yaml").write_text("kinds: {added_later: {}}")
    reloaded, _ = milliseconds(lambda: boss.command("reload"))
    boss.close()
    stopped, _ = milliseconds(server.stop)
    figures = [
        f"{started:.0f}",
        as_player,
        as_host,
        f"{statistics.median(looks):.0f}",
        f"{reloaded:.0f}",
        f"{stopped:.0f}",
    ]
    print(f"| {name} | {' | '.join(figures)} |")


def time_idling():
    with serve(WORLDS / "tower") as server:
        boss = Peer(server).enter(role="host", key=server.host_key)
        boss.command("step 1000")
        boss.command("resume")
        ann = player(server, "ann")
        before = cpu_seconds(server), time.monotonic(), ann.catch_up()
        time.sleep(IDLE_SECONDS)
        after = cpu_seconds(server), time.monotonic(), ann.catch_up()
    cpu, seconds, ticks = (late - early for early, late in zip(before, after, strict=True))
    print("\n| an idle tower with two clients | measured | target |\n|---|---|---|")
    print(f"| share of a core | {100 * cpu / seconds:.2f}% | under 1% |")
    print(f"| ticks a second | {ticks / seconds:.1f} | 20 |")


def main():
    print("| ms | start | join as player | join as host | `look` until its ack | reload | stop |")
    print("|---|---|---|---|---|---|---|")
    time_world("the tower", Path(shutil.copytree(WORLDS / "tower", "tower")))
    for npcs in (1000, 10_000, 100_000):
        subprocess.run(
            [BUILD / "tests" / "village_bench", "--write", f"village{npcs}", str(npcs)], check=True
        )
        time_world(f"a village of {npcs:,} NPCs", Path(f"village{npcs}"))
    time_idling()
    print(
        "\nWall time on loopback, from starting the program to its first line, and from a hello"
        " to the whole snapshot (with its size). A player's join and commands wait for the next tick,"
        " which is up to 50 ms away."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_STATE_HOME"] = folder
        main()
