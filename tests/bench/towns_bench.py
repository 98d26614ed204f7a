"""What an errand costs in towns of many shapes, at one size and at ten times that."""

import json
import resource
from pathlib import Path

import towns
from measuring import scratch_folder
from programs import troupe

SIZES = (200, 2000)


def cpu_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = troupe(*arguments).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def microseconds_each(town, ticks):
    path = Path("town.yaml")
    options = ["--threads", 1, "--quiet", "--dump", "-"]
    path.write_text(json.dumps(town))
    busy, dump = cpu_seconds("run", path, "--ticks", ticks, *options)
    path.write_text(json.dumps(town | {"goals": {}}))
    idle, _ = cpu_seconds("run", path, "--ticks", ticks, *options)
    people = [entity for entity in json.loads(dump)["entities"].values() if entity["kind"] == "person"]
    assert all(person["done"] for person in people)
    return f"{(busy - idle) / len(people) * 1e6:,.0f} ({len(people):,})"


def main():
    print("| errand | µs for each NPC, and how many | in a town ten times the size |\n|---|--:|--:|")
    for shape in towns.SHAPES:
        figures = [microseconds_each(shape(size), 400 + 2 * size) for size in SIZES]
        print(f"| {shape.__doc__} | {' | '.join(figures)} |")
    print("\nCPU time on one thread to plan and do the errand, beyond that of the same town without goals.")


if __name__ == "__main__":
    with scratch_folder():
        main()
