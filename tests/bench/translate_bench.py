"""Times `troupe translate`, and loading a world with its XLIFF file."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from measuring import scratch_folder
from programs import TROUPE, WORLDS

RUNS = 3
UNTRANSLATED = re.compile(r'<source>([^<]*)</source>\s*<target state="needs-translation">')
LINES_IN_A_DIALOGUE = 10


def write_story(texts):
    folder = Path(f"story-{texts}")
    folder.mkdir()
    lines = ["kinds: {bard: {fields: {verse: int}}}", "dialogue:"]
    for number in range(texts):
        if number % LINES_IN_A_DIALOGUE == 0:
            lines.append(f"  tale_{number}:\n    for: bard\n    when: verse = {number}\n    lines:")
        ending = "says $self" if number % 5 == 0 else "they say"
        lines.append(f"      - On day {number} the caravan came over the pass at last, {ending}.")
    (folder / "world.yaml").write_text("\n".join(lines))
    return folder


def measure(*arguments, before=lambda: None):
    costs = []
    for _ in range(RUNS):
        before()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        _, status, usage = os.wait4(subprocess.Popen([TROUPE, *arguments], **quiet).pid, 0)
        assert status == 0, arguments
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    seconds, kilobytes = min(costs)
    return f"{seconds * 1000:,.0f} ms, {kilobytes / 1024:.0f} MB"


def translate_all(path):
    """Unit by unit, so that this process stays small: its size counts towards that of those it starts."""
    unit = ""
    with path.open() as old, path.with_suffix(".tmp").open("w") as new:
        for line in old:
            unit += line
            if line.startswith(("</trans-unit>", "</xliff>")):
                new.write(UNTRANSLATED.sub(r'<source>\1</source><target state="translated">\1 ¡', unit))
                unit = ""
    path.with_suffix(".tmp").replace(path)


def row(name, world):
    file = world / "fr.xlf"
    load = ("run", world, "--ticks", "0")
    cells = [
        name,
        measure(*load),
        measure("translate", world, "fr", before=lambda: file.unlink(missing_ok=True)),
    ]
    translate_all(file)
    cells += [measure("translate", world, "fr"), measure(*load), measure("check", world)]
    print("|", " | ".join(cells), f"| {file.stat().st_size / 1e6:.1f} MB |")


with scratch_folder():
    print("| world | load without XLIFF | first `translate` | updating | load with it | `check` | the file |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    row("the factory", shutil.copytree(WORLDS / "factory", Path("factory")))
    for count in (10_000, 100_000):
        row(f"{count:,} lines", write_story(count))
    print(f"\nCPU time and peak memory of the whole process, the best of {RUNS}. Loading is `run --ticks 0`.")
