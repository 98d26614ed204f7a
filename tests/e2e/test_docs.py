"""Runs the examples of the README and the manual.

A code block whose first line is a comment with a file's name, such as `# inn/world.yaml`, is written to
that file, and a world so written must load. The `$ troupe …` lines of a console block are run, and the
lines under each must be in its output; `…` stands for anything.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import ROOT, TROUPE, troupe, write_world

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) ([\w./-]+\.\w+)\n")


def check_command(command, expected):
    environment = os.environ | {"PATH": f"{TROUPE.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        command,
        shell=True,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    output = done.stdout + done.stderr
    assert done.returncode == 0 or (expected and done.returncode in (1, 2)), f"{command}\n{output}"
    for line in expected:
        pattern = ".*".join(re.escape(part.strip()) for part in line.split("…"))
        assert re.search(pattern, output), f"`{command}` does not print: {line}\n{output[-3000:]}"


def check_console(block):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *expected = example.strip().split("\n")
        if re.match(r"(.*\| *)?troupe |sqlite3 ", command):
            check_command(command, expected)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    shutil.copytree(ROOT / "worlds", "worlds")
    shutil.copytree(ROOT / "examples", "examples")
    worlds = set()
    for language, block in BLOCK.findall(page.read_text()):
        named = FILE_NAME.match(block)
        if named:
            path = write_world(block, named[1])
            if path.suffix in (".yaml", ".ron"):
                worlds.add(path.parts[0])
        elif language == "console":
            check_console(block)
    for world in worlds:
        troupe("check", world)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for target in re.findall(r"\]\(([^):#]+)[#)]", prose):
        assert Path(page.parent, target).exists(), target
