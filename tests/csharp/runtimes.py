"""Builds a console program against the C# package, and runs it on libtroupe."""

import os
import shutil
import subprocess

from programs import BUILD, ROOT

PACKAGE = ROOT / "engines/csharp"
ENVIRONMENT = {
    "LD_LIBRARY_PATH": str(BUILD / "lib"),
    "DOTNET_NOLOGO": "1",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}
NO_FEEDS = "<configuration><packageSources><clear/></packageSources></configuration>"


def call(*command):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, env=os.environ | ENVIRONMENT
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_for_mono(sources, folder):
    """From the package's source, as Unity does. Returns the command that runs it."""
    compiler = ["mcs", "-optimize", "-warnaserror", "-langversion:7.2"]
    library, program = folder / "Troupe.dll", folder / "Game.exe"
    call(*compiler, "-unsafe", "-target:library", f"-out:{library}", *PACKAGE.glob("Runtime/*.cs"))
    call(*compiler, f"-reference:{library}", f"-out:{program}", *sources)
    return ["mono", program]


def build_for_dotnet(sources, folder):
    """With the sample's project, which builds the package for .NET Standard 2.1."""
    game = shutil.copytree(PACKAGE, folder / "package") / "Samples~/Fort"
    (game / "Fort.cs").unlink()
    for source in sources:
        shutil.copy(source, game)
    (folder / "nuget.config").write_text(NO_FEEDS)
    options = ["-c", "Release", "-warnaserror", "--disable-build-servers", "-p:UseAppHost=false"]
    call("dotnet", "build", game, "-o", folder / "out", *options)
    return ["dotnet", folder / "out/Fort.dll"]


RUNTIMES = {"Mono": build_for_mono, ".NET": build_for_dotnet}
