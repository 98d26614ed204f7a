"""Completes the package for Unity in a folder that holds it, and the installed libraries of each system.

unity.py FOLDER
"""

import hashlib
import shutil
import sys
from pathlib import Path

# Which editor loads a library, and which players get it.
PLUGIN = """PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: {system}
  - first:
      Standalone: {player}
    second:
      enabled: 1
      settings:
        CPU: x86_64
"""
PLAYERS = {"Linux": "Linux64", "Windows": "Win64"}


def add_libraries(stage, package):
    libraries = {"Linux": stage.glob("linux/**/libtroupe.so"), "Windows": stage.glob("windows/bin/*.dll")}
    for system, files in libraries.items():
        folder = package / "Plugins" / system
        folder.mkdir(parents=True)
        for file in files:
            if file.stem != "libtroupe-client":
                shutil.copy(file, folder)
        shutil.copytree(stage / system.lower() / "licences", package / "Licences~" / system)
    shutil.copy(stage / "linux/LICENSE", package / "LICENSE.md")
    shutil.copy(stage / "linux/LICENSE.unicode", package / "Licences~")


def describe(package, path):
    """Unity passes over what has no .meta file in a package that it cannot write to."""
    name = path.relative_to(package)
    guid = hashlib.sha256(f"troupe/{name}".encode()).hexdigest()[:32]
    text = f"fileFormatVersion: 2\nguid: {guid}\n"
    if path.is_dir():
        text += "folderAsset: yes\n"
    elif name.parts[0] == "Plugins":
        text += PLUGIN.format(system=name.parts[1], player=PLAYERS[name.parts[1]])
    Path(f"{path}.meta").write_text(text)


def main(stage):
    package = stage / "package"
    add_libraries(stage, package)
    for path in sorted(package.rglob("*")):
        if not path.relative_to(package).parts[0].endswith("~"):
            describe(package, path)


main(Path(sys.argv[1]))
