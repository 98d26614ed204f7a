"""Times the browser viewer in Chromium."""

import subprocess

from measuring import scratch_folder, villages
from programs import ROOT

if __name__ == "__main__":
    with scratch_folder():
        subprocess.run(["node", ROOT / "client/web/tests/bench.js", villages(10_000).resolve()], check=True)
