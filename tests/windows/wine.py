"""The zip for Windows, unpacked under a name with spaces and other scripts, and run by Wine."""

import json
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

from programs import ROOT

ODD_NAME = "Мой мир 世界 é"


def windows_path(path):
    return "Z:" + str(Path(path).resolve()).replace("/", "\\")


def wine(program, *arguments, status=0):
    """Output is decoded without any change to its line ends."""
    done = subprocess.run(
        ["wine", program, *map(str, arguments)], stdin=subprocess.DEVNULL, capture_output=True, timeout=120
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr + done.stdout[-2000:]
    return done


@dataclass
class Package:
    folder: Path

    @classmethod
    def unpack(cls, into):
        archive = max(ROOT.glob("build/troupe-*-windows-*.zip"), key=lambda path: path.stat().st_mtime)
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(into)
        return cls((into / archive.stem).rename(into / ODD_NAME))

    @property
    def program(self):
        return self.folder / "bin/troupe.exe"

    def troupe(self, *arguments, status=0):
        return wine(self.program, *arguments, status=status)

    def json(self, *arguments):
        return [json.loads(line) for line in self.troupe(*arguments, "--json").stdout.splitlines()]

    def compile(self, source, library, *flags):
        """As a game would: with the zip's headers and import library."""
        program = self.folder / "bin" / f"{source.stem}.exe"
        options = ["-I", self.folder / "include", "-L", self.folder / "lib", f"-l{library}", *flags]
        subprocess.run(["x86_64-w64-mingw32-gcc-posix", source, "-o", program, *options], check=True)
        return program
