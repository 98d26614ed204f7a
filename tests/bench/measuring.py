"""What the benchmarks of the clients share."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from programs import BUILD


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


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9
