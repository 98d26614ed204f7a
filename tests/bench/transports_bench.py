"""Times the C client over each transport, directly and through nginx and Caddy."""

import contextlib
import json
import os
import subprocess
import sys
import time

from measuring import cpu_seconds, scratch_folder, villages
from programs import CLIENT, WORLDS, troupe
from proxies import Proxy
from servers import serve, wait_until

BOTS = 50
SECONDS = 4
WAYS = ["TCP", "WebSocket", "TLS", "WebSocket and TLS", "nginx", "caddy"]


@contextlib.contextmanager
def reached(world, way):
    """Gives the server, the players' link and the spectators'."""
    if way in ("nginx", "caddy"):
        with Proxy(way) as proxy, serve(world, "--no-record", "--public", proxy.url) as server:
            proxy.start(server.port, server.port)
            os.environ["SSL_CERT_DIR"] = str(proxy.folder)
            yield server, server.url, server.spectator_url
        return
    with serve(world, "--no-record", *["--tls"] * ("TLS" in way)) as server:
        if "WebSocket" in way:
            yield server, server.web_url, server.web_spectator_url
        else:
            yield server, server.url, server.spectator_url


def watch(server, link):
    """Returns the spectator's CPU for starting and for a tick, and the bytes of a tick."""
    command = [CLIENT, link, "--spectate", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as client:

        def sample():
            metrics = server.metrics()
            return cpu_seconds(client.pid), metrics["troupe_tick"], metrics["troupe_sent_bytes_total"]

        wait_until(lambda: server.metrics()['troupe_clients{role="spectator"}'])
        time.sleep(1)
        before = sample()
        time.sleep(SECONDS)
        cpu, ticks, sent = (last - first for first, last in zip(before, sample(), strict=True))
        client.kill()
    return before[0], cpu / ticks, sent / ticks


def row(label, world, way):
    with reached(world, way) as (server, link, spectator_link):
        starting, watching, size = watch(server, spectator_link)
        options = ["--count", BOTS, "--seconds", SECONDS, "--pause", 200, "--mirror", "--json"]
        bots = json.loads(troupe("bots", link, *options).stdout)
    assert not bots["lost"] and not bots["reconnections"], bots
    print(
        f"| {label} | {way} | {1000 * starting:.0f} ms | {1e6 * watching:.0f} µs | {size / 1000:.1f} kB "
        f"| {bots['join_ms']['p50']:.0f} ms | {bots['one_tick_ms']['p50']:.0f} ms "
        f"| {1e6 * bots['cpu_seconds'] / bots['commands']:.0f} µs |",
        flush=True,
    )


def main(sizes):
    print("| world | way | spectator's CPU, first second | CPU a tick | bytes a tick ", end="")
    print("| a bot joins in | one-tick command | bots' CPU a command |\n|---|---" + "|--:" * 6 + "|")
    worlds = {"the tower": WORLDS / "tower"} | {f"{npcs:,} NPCs": villages(npcs) for npcs in sizes}
    for label, world in worlds.items():
        for way in WAYS:
            row(label, world, way)
    print(
        f"\nOver loopback, `troupe-client` watches the whole world for {SECONDS} s, and then {BOTS} bots "
        "with mirrors play for as long. The bots' times are medians of wall time, and include the wait for "
        "a tick."
    )


with scratch_folder():
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000])
