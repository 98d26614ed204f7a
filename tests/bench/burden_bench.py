"""What one player, or a long session, can cost a server: time in a large town, disk, and memory."""

import os
import subprocess
import time
from pathlib import Path

from measuring import cpu_seconds, scratch_folder
from peers import player, spectator
from programs import TROUPE, WORLDS, write_world
from servers import serve

REPEATS = 150
RATE = 40  # the most commands a second that a player may give

TOWN = """
world: {player: {kind: person, at: street_0}}
kinds:
  place: {fields: {exits: set of place}}
  item: {}
  person: {}
  trader: {is: person}
actions:
  go: {by: person, with: {to: place}, needs: to in at.exits, effects: at = to, verbs: [go $to]}
  take: {by: person, with: {it: item}, needs: it.at = at, effects: it.at = self, verbs: [take $it]}
  give:
    by: person
    with: {it: item, whom: trader}
    needs: [it.at = self, whom.at = at]
    effects: it.at = whom
    verbs: [give $it to $whom, give $whom $it]
entities:
"""

PASTURE = """
map: {size: [1000, 1000]}
kinds: {sheep: {emits: {smell: {strength: 10, radius: 2}}}}
scatter: [{kind: sheep, count: 100000}]
"""

CRIERS = """
kinds: {crier: {fields: {news: text}}}
entities: {crier: {kind: crier, count: 100}}
rules: {cry: {for: crier, every: 1s, effects: 'news = "$self says that it is $world.tick"'}}
"""


def town(rooms):
    """A ring of streets, with an item in every fifteenth and a trader in every thirtieth."""
    lines = [
        f"  street_{n}: {{kind: place, exits: [street_{(n + 1) % rooms}, street_{(n - 1) % rooms}]}}"
        for n in range(rooms)
    ]
    lines += [f"  apple_{n}: {{kind: item, at: street_{n}}}" for n in range(0, rooms, 15)]
    lines += [f"  seller_{n}: {{kind: trader, at: street_{n}}}" for n in range(0, rooms, 30)]
    return TOWN + "\n".join(lines)


def run(world, ticks, script=""):
    """CPU seconds and peak memory in MB."""
    Path("script.txt").write_text(script)
    arguments = [TROUPE, "run", world, "--ticks", str(ticks), "--script", "script.txt", "--quiet"]
    _, status, usage = os.wait4(subprocess.Popen(arguments).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def command_ms(server, peer, text):
    phase = 'troupe_phase_seconds_total{phase="commands"}'
    before = server.metrics()[phase]
    for number in [peer.start(text) for _ in range(30)]:
        peer.expect("ack", id=number)
    return (server.metrics()[phase] - before) * 1000 / 30


def question_ms(server, peer, what, **arguments):
    before = cpu_seconds(server.process.pid)
    for _ in range(REPEATS):
        assert "value" in peer.ask(what, **arguments)
    return (cpu_seconds(server.process.pid) - before) * 1000 / REPEATS


def flood(server, peer, text, seconds):
    """Gives a command as fast as the limit allows. Returns the ticks a second meanwhile."""
    first, began = peer.catch_up(), time.monotonic()
    while time.monotonic() - began < seconds:
        for number in [peer.start(text) for _ in range(RATE // 2)]:
            peer.expect("ack", id=number)
    return (peer.catch_up() - first) / (time.monotonic() - began)


def town_figures(rooms):
    commands = ["look", "give " + "e " * 900, "give e to e", "tkae apple", "go street"]
    with serve(town(rooms), "--db", f"town{rooms}.db") as server:
        times = [command_ms(server, player(server, f"p{n}"), text) for n, text in enumerate(commands)]
        times.append(question_ms(server, player(server, "ann"), "suggest"))
        rate = flood(server, player(server, "bob"), commands[1], 3)
    return [f"{ms:.3f}" for ms in times] + [f"{rate:.1f}"]


def refusals_mb_a_day():
    """The growth of the file between a short flood and a long one."""
    sizes = []
    for seconds in 5, 65:
        with serve(WORLDS / "tower", "--db", f"flood{seconds}.db") as server:
            flood(server, player(server, "ann"), "juggle " + os.urandom(950).hex(), seconds)
        sizes.append(Path(f"flood{seconds}.db").stat().st_size)
    return (sizes[1] - sizes[0]) * 24 * 60 / 1e6


def main():
    rows = ["`look`, ms", "`give e e e …` with 900 words, ms", "`give e to e`, ms", "a typo, ms"]
    rows += ["`go street`, which names every room, ms", "suggestions, ms", "ticks a second under a flood"]
    targets = ["under 0.2"] * 4 + ["", "under 0.2", "20"]
    hours = [run(write_world(CRIERS), 72000 * count)[1] for count in (1, 10)]
    visits = "".join(f"{n // 10} p{n} join\n{n // 10} p{n} leave\n" for n in range(10000))
    seconds, megabytes = run(WORLDS / "tower", 72000, visits)

    print("| rooms | 300 | 3,000 | 30,000 | target at 3,000 |\n|---|--:|--:|--:|--:|")
    for cells in zip(rows, *map(town_figures, (300, 3000, 30000)), targets, strict=True):
        print("| " + " | ".join(cells) + " |")

    print("\n| | measured | target |\n|---|--:|--:|")
    with serve(PASTURE, "--db", "pasture.db") as server:
        ms = question_ms(server, spectator(server), "layer", name="smell", x=400, y=400, width=40, height=25)
    print(f"| a spectator's heat map of 1,000 tiles, among 100,000 entities | {ms:.3f} ms | under 0.2 |")
    print(f"| a day of one player's refused commands, on disk | {refusals_mb_a_day():.0f} MB | under 50 |")
    print(
        f"| 100 NPCs' texts, new each second, at 1 and 10 hours | {hours[0]:.0f}, {hours[1]:.0f} MB | flat |"
    )
    print(f"| an hour of the tower, left by 10,000 players | {seconds:.1f} s, {megabytes:.0f} MB | |")
    print(
        "\nThe town has an item for every 15 rooms and a trader for every 30. A command's time is the"
        " `commands` phase, and a question's is the CPU time of the whole server. A flood is the longest of"
        " these commands at the rate limit. Memory below about 20 MB is that of the process that starts the"
        " run."
    )


if __name__ == "__main__":
    with scratch_folder():
        main()
