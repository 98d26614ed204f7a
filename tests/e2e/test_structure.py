"""What docs/architecture.md says of the source holds."""

import re
from collections import defaultdict

from programs import ROOT

SYSTEMS = [
    "space",
    "perception",
    "beliefs",
    "effects",
    "actions",
    "triggers",
    "dialogue",
    "planner",
    "agents",
]
SOURCES = {
    path.relative_to(ROOT): path.read_text()
    for folder in ("proto", "server", "client/lib", "client/term")
    for path in sorted((ROOT / folder).rglob("*.[ch]"))
}
DEFINITION = re.compile(
    r"^\} (\w+);|^typedef (?!struct \w+ \w+;)[^{\n]*[ *)](\w+);|^typedef enum.*\} (\w+);"
    r"|^typedef [\w ]+ \*?(\w+)\(.*;|^struct (\w+) \{",
    re.MULTILINE,
)


def includes():
    for path, text in SOURCES.items():
        for folder, header in re.findall(r'#include "server/(\w+)/(.*)"', text):
            yield path, folder, header


def test_a_layer_includes_only_those_before_it():
    layers = re.findall(r"server/(\w+)", (ROOT / "CMakeLists.txt").read_text())
    upwards = [
        f"{path} includes {folder}/{header}"
        for path, folder, header in includes()
        if path.parts[0] != "server" or layers.index(folder) > layers.index(path.parts[1])
    ]
    assert not upwards


def test_a_system_is_behind_one_header():
    intrusions = [
        f"{path} includes {folder}/{header}"
        for path, folder, header in includes()
        if folder in SYSTEMS and folder != path.parts[1] and header != f"{folder}.h"
    ]
    assert not intrusions


def test_each_type_is_defined_once():
    places = defaultdict(set)
    for path, text in SOURCES.items():
        for names in DEFINITION.findall(text):
            places["".join(names)].add(str(path).replace("_windows.c", "_posix.c"))  # never built together
    assert not {name: paths for name, paths in places.items() if len(paths) > 1}
