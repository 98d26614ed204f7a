"""Runs the examples of the README and the manual.

A code block whose first line is a comment with a file's name, such as `# inn/world.yaml`, is written to
that file, and a world so written must load.

Every `$ ` line of a page runs in one bash, in a folder that has `worlds`, `examples` and `build`. It must
exit with 0, unless `$ echo $?` follows and shows another status. The lines under it must be found in its
output in that order, each within one line; `…` stands for anything.

Every link must lead to a file that exists and, if it has an anchor, to one of that file's headings.
"""

import contextlib
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from programs import BUILD, ROOT, TROUPE, troupe, write_world

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//|<!--) ([\w./-]+\.\w+)(?: -->)?\n")
PROMPT = re.compile(r"^[ \t>]*\$ ", re.MULTILINE)
HEADING = re.compile(r"^#+ +(.*\S)", re.MULTILINE)
LOCAL_LINK = re.compile(r"\]\(([^):]+)\)")
PATIENCE = 120


@dataclass
class Example:
    command: str
    expected: list
    status: int = 0


class Shell:
    """One bash, so that variables and background jobs last from one command to the next."""

    def __init__(self):
        self.commands_run = 0
        self.process = subprocess.Popen(
            ["bash", "-o", "pipefail"],
            env=os.environ | {"PATH": f"{TROUPE.parent}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, command):
        """Returns the exit status, and standard output mixed with standard error."""
        self.commands_run += 1
        output = Path(f".output-{self.commands_run}").resolve()
        line = f"eval {shlex.quote(command)} </dev/null &>{shlex.quote(str(output))}; echo $?"
        print(line, file=self.process.stdin, flush=True)
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], f"`{command}` does not end"
        return int(self.process.stdout.readline()), output.read_text()

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def read_examples(block):
    before, *parts = re.split(r"^\$ ", block, flags=re.MULTILINE)
    assert not before, f"a console block begins with a command, not: {before}"
    examples = []
    for part in parts:
        command, *expected = part.strip().split("\n")
        if command == "echo $?":
            (examples[-1].status,) = map(int, expected)
        else:
            examples.append(Example(command, expected))
    return examples


def check_example(shell, example):
    status, output = shell.run(example.command)
    assert status == example.status, f"`{example.command}` exits with {status}\n{output[-3000:]}"
    unread = iter(output.split("\n"))
    for expected in example.expected:
        pattern = ".*".join(re.escape(part.strip()) for part in expected.split("…"))
        found = any(re.search(pattern, line) for line in unread)
        assert found, f"`{example.command}` does not go on to print: {expected}\n{output[-3000:]}"


def check_page(text):
    worlds = set()
    prompts_run = 0
    with contextlib.closing(Shell()) as shell:
        for language, block in BLOCK.findall(text):
            if named := FILE_NAME.match(block):
                path = write_world(block, named[1])
                if path.suffix in (".yaml", ".ron"):
                    worlds.add(path.parts[0])
            elif language == "console":
                for example in read_examples(block):
                    check_example(shell, example)
                prompts_run += sum(line.startswith("$ ") for line in block.split("\n"))
        assert prompts_run, "the page runs no command"
        assert prompts_run == len(PROMPT.findall(text)), "a `$ ` line is indented, or not in a console block"
        assert shell.run("jobs -r") == (0, ""), "the page leaves a command running"
    for world in worlds:
        troupe("check", world)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    shutil.copytree(ROOT / "worlds", "worlds")
    shutil.copytree(ROOT / "examples", "examples")
    Path("build").symlink_to(BUILD)
    check_page(page.read_text())


@pytest.mark.parametrize(
    ("console", "prose", "complaint"),
    [
        ("$ echo no; false\nno", "", "exits with 1"),
        ("$ true\n$ echo $?\n1", "", "exits with 0"),
        ("$ false | cat", "", "exits with 1"),
        ("$ no-such-program", "", "exits with 127"),
        ("$ seq 2\n2\n1", "", "does not go on to print: 1"),
        ("$ echo once\nonce\nonce", "", "does not go on to print: once"),
        ("troupe --version", "", "begins with a command"),
        ("$ true", "```sh\n$ true\n```", "not in a console block"),
        ("$ sleep 60 &", "", "leaves a command running"),
        (None, "Only prose.", "runs no command"),
    ],
)
def test_a_wrong_example_fails(console, prose, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_page(f"```console\n{console}\n```\n{prose}\n" if console else prose)


def read_prose(page):
    return BLOCK.sub("", page.read_text())


def anchors_of(page):
    """The anchors that GitHub gives to the headings. It numbers those that repeat."""
    anchors = set()
    for heading in HEADING.findall(read_prose(page)):
        anchor = slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        anchors.add(anchor)
    return anchors


def dead_links(page):
    dead = []
    for link in LOCAL_LINK.findall(read_prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            dead.append(link)
    return dead


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert dead_links(page) == []


def test_a_dead_link_is_found():
    Path("other.md").write_text("# Keys\n## Waiting, with `until`\n## Keys\n```yaml\n# comment\n```\n")
    alive = ["other.md", "#here", "other.md#waiting-with-until", "other.md#keys-1", "https://example.org/#a"]
    dead = ["gone.md", "gone.md#keys", "#keys", "other.md#here", "other.md#keys-2", "other.md#comment"]
    page = Path("page.md")
    page.write_text("# Here\n" + " ".join(f"[text]({link})" for link in alive + dead))
    assert dead_links(page) == dead
