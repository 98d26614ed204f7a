"""What the benchmarks of the clients share."""

import contextlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

from programs import BUILD, troupe


@contextlib.contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder)
        yield


def villages(npcs):
    """Writes a world of that many NPCs, whose players have `sight: 16`."""
    folder = Path(f"villages-{npcs}")
    subprocess.run([BUILD / "tests/village_bench", "--write", folder, str(npcs)], check=True)
    return folder


def spread_out(server, world, count):
    """Makes the bots' characters, and has the host deal them out among the villages."""
    halls = re.findall(r"kind: town, pos: \[(\d+), (\d+)\]", (world / "land.yaml").read_text())
    places = [halls[number * len(halls) // count] for number in range(count)]
    troupe("bots", server.url, "--count", count, "--seconds", 1, "--pause", 3_600_000)
    moves = [f"set bot{number}.pos = [{int(x) - 2}, {y}]" for number, (x, y) in enumerate(places, 1)]
    answers = troupe("play", server.host_url, "--json", stdin="\n".join(moves)).stdout
    assert '"ok":false' not in answers, answers


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9
