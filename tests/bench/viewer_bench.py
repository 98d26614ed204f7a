"""Times the browser viewer in Chromium."""

import subprocess

from measuring import scratch_folder, villages
from programs import ROOT

NPCS = 3420  # with their trees, sheep and houses, 10,000 entities

if __name__ == "__main__":
    with scratch_folder():
        subprocess.run(["node", ROOT / "client/web/tests/bench.js", villages(NPCS).resolve()], check=True)
