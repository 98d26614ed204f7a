"""Times every command as a user calls it, on a world and on ones ten and a hundred times as large."""

import os
import subprocess
import time
from pathlib import Path

from measuring import scratch_folder
from programs import TROUPE
from servers import serve

SIZES = (10, 100, 1000)
TICKS = 1200
RUNS = 3

RULES = """
world: {player: {kind: person, at: home_0}}
kinds:
  place: {fields: {exits: set of place, loaves: int}}
  person:
    fields:
      home: place
      bread: int
      hunger: {type: int, min: 0, max: 100, drifts: {to: 100, by: 5, every: 1s}}
      memories: {meals: int}
actions:
  walk: {by: person, with: {to: place}, needs: to in at.exits, effects: at = to, takes: 1s, verbs: [go $to]}
  buy: {by: person, needs: at.loaves > 0, effects: [at.loaves -= 1, bread += 1], verbs: [buy]}
  eat: {by: person, needs: [at = home, bread > 0], effects: [bread -= 1, hunger = 0, memories.meals += 1]}
goals:
  dine: {for: person, when: hunger >= 50, want: hunger < 20}
dialogue:
  thanks: {for: person, on: eat, lines: ["Meal number $memories.meals."]}
"""


def write_town(households):
    """Each household has a home, a street, a bakery, and someone who walks there when hungry."""
    lines = ["entities:"]
    for n in range(households):
        neighbours = f"street_{(n + 1) % households}, street_{(n - 1) % households}"
        lines += [
            f"  home_{n}: {{kind: place, exits: [street_{n}]}}",
            f"  street_{n}: {{kind: place, exits: [home_{n}, bakery_{n}, {neighbours}]}}",
            f"  bakery_{n}: {{kind: place, exits: [street_{n}], loaves: 1000}}",
            f"  person_{n}: {{kind: person, at: home_{n}, home: home_{n}, hunger: {(50 + n * 7) % 100}}}",
        ]
    folder = Path(f"town_{households}")
    folder.mkdir()
    (folder / "rules.yaml").write_text(RULES)
    (folder / "town.yaml").write_text("\n".join(lines))
    return folder


def measure(arguments, stdin=""):
    """The least wall time of a few runs, in ms, and the peak memory in MB."""
    runs = []
    for run in range(RUNS):
        Path("stdin").write_text(stdin)
        with open("stdin") as source:
            start = time.monotonic()
            command = [TROUPE, *(str(word).replace("RUN", str(run)) for word in arguments)]
            process = subprocess.Popen(
                command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        runs.append((1000 * (time.monotonic() - start), usage.ru_maxrss / 1024))
    return min(runs)


def time_commands(town):
    recording = f"{town}_0.db"
    Path("script.txt").write_text("0 ann join\n" + "0 ann look\n0 ann go street 0\n0 ann go home 0\n" * 25)
    figures = {
        "`new`": measure(["new", f"{town}_new_RUN"]),
        "`check`": measure(["check", town]),
        "`plan`": measure(["plan", town, "person_0", "dine"]),
        "`run --quiet`": measure(["run", town, "--ticks", TICKS, "--quiet"]),
        "`run --json --script --dump`": measure(
            ["run", town, "--ticks", TICKS, "--json", "--script", "script.txt", "--dump", "-"]
        ),
        "`run --db`": measure(["run", town, "--ticks", TICKS, "--quiet", "--db", f"{town}_RUN.db"]),
        "`sessions`": measure(["sessions", recording]),
        "`replay`": measure(["replay", recording]),
        "`replay --at --dump`": measure(["replay", recording, "--at", 777, "--dump", "-"]),
        "`replay --verify`": measure(["replay", recording, "--verify"]),
        "`why --at`": measure(["why", recording, "person_0", "--at", 777]),
        "`why --field`": measure(["why", recording, "person_0", "--field", "bread"]),
        "`fork --at`": measure(["fork", recording, "--at", 777, "--session", 1]),
        "`prune --before`": measure(["prune", f"{town}_RUN.db", "--before", 777, "--session", 1]),
        "`play WORLD`: host, join, look, leave": measure(["play", town, "--db", f"{town}_play.db"], "look\n"),
    }
    with serve(town, "--db", f"{town}_live.db") as server:
        figures["`play URL`: join, look, leave"] = measure(["play", server.url, "--name", "ann"], "look\n")
        figures["the host's `reload`"] = measure(["play", server.host_url], "reload\n")
    return figures


def main():
    columns = [time_commands(write_town(size)) for size in SIZES]
    print("| households | " + " | ".join(f"{size:,}" for size in SIZES) + " | last tenfold step |")
    print("|---|" + "--:|" * (len(SIZES) + 1))
    for label in columns[0]:
        cells = [f"{column[label][0]:.0f} ms, {column[label][1]:.0f} MB" for column in columns]
        print(f"| {label} | {' | '.join(cells)} | {columns[-1][label][0] / columns[-2][label][0]:.1f}x |")
    print(
        f"\nWall time and peak memory of the whole process, the best of {RUNS}, on a town of rooms. "
        f"A household is three rooms and an NPC who fetches bread; runs and recordings are {TICKS:,} "
        "ticks long. Memory below about 20 MB is that of the process that starts the command."
    )


if __name__ == "__main__":
    with scratch_folder():
        main()
