"""Runs the built programs."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TROUPE_BUILD", ROOT / "build")).resolve()
TROUPE = BUILD / "bin" / "troupe"
CLIENT = BUILD / "bin" / "troupe-client"
WORLDS = ROOT / "worlds"


def troupe(*arguments, status=0, stdin=None):
    done = subprocess.run(
        [TROUPE, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == status, done.stderr + done.stdout[-2000:]
    return done


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def write_world(text, name="world.yaml"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@dataclass
class Run:
    events: list
    entities: dict

    def find(self, event, **details):
        return [e for e in self.events if e["event"] == event and details.items() <= e.items()]


def run(world, ticks, script="", *options, status=0):
    """Simulates a world, given as a path or as YAML, and returns its events and last state."""
    path = world if isinstance(world, Path) else write_world(world)
    Path("script.txt").write_text(script)
    arguments = ["run", path, "--ticks", ticks, "--script", "script.txt", "--json", "--dump", "-"]
    *events, dump = json_lines(troupe(*arguments, *options, status=status).stdout)
    return Run(events, dump["entities"])
