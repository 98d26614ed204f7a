"""Troupe as it is installed: away from the checkout, with only what the package holds."""

import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from programs import BUILD, ROOT, json_lines, write_world

PACKAGE_BUILD = os.environ.get("TROUPE_PACKAGE_BUILD")


def call(*command, stdin=""):
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr + done.stdout
    return done.stdout


def hosts_plays_and_replays(prefix):
    program = prefix / "bin/troupe"
    played = call(
        program,
        "play",
        prefix / "share/troupe/worlds/tower",
        "--name",
        "ann",
        "--json",
        stdin="go security\n",
    )
    assert [event["ok"] for event in json_lines(played) if event["event"] == "ack"] == [True]
    assert "the security desk" in call(program, "replay", "troupe.db")
    call(program, "replay", "troupe.db", "--verify")


def builds_against_the_library(prefix):
    source = prefix / "share/troupe/examples/engine/engine.c"
    (description,) = prefix.glob("**/troupe-client.pc")
    call("cc", source, "-o", "engine", *call("pkg-config", "--cflags", "--libs", description).split())
    Path("CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.22)
        project(game C)
        find_package(Troupe 0.1 REQUIRED)
        add_executable(game {source})
        target_link_libraries(game Troupe::client)"""
    )
    call("cmake", "-B", "game", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", "game")
    flags = call("pkg-config", "--cflags", "--libs", description.with_name("troupe.pc")).split()
    call("cc", prefix / "share/troupe/examples/embedded/embedded.c", "-o", "embedded", *flags, "-lm")


def dead_links(folder):
    """Those in the folder's pages that lead to no file in it."""
    dead = []
    for page in folder.rglob("*.md"):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r'(?:\]\(|^\[[^]]+\]: |(?:src|href)=")([^\s")#]+)', prose, re.MULTILINE):
            path = (page.parent / unquote(target)).resolve()
            if ":" not in target and not (path.exists() and path.is_relative_to(folder.resolve())):
                dead.append(f"{page.relative_to(folder)}: {target}")
    return dead


def has_the_whole_manual(prefix):
    assert set(os.listdir(ROOT / "docs")) == set(os.listdir(prefix / "share/doc/troupe/docs"))
    assert dead_links(prefix) == []


def test_the_manual_takes_along_whatever_it_links_to():
    files = {
        "README.md": "[a](docs/a.md#top) and [the web](https://example.org/unlinked.c)",
        "CHANGELOG.md": "",
        "docs/a.md": 'One; [two [2]](../x/b.md), ![](../x/c%20d.png "C")\n\n[e]: ../y\n[gone](../gone.c)',
        "x/b.md": '[back](../README.md) <img src="deep/f.png"> [out](../../outside.c)',
        "x/c d.png": "",
        "x/deep/f.png": "",
        "y/g.md": "[h](../h.c)",
        "h.c": "",
    }
    for name, text in (files | {"unlinked.c": "", "../outside.c": ""}).items():
        write_world(text, f"source/{name}")
    settings = {
        "source": Path("source").resolve(),
        "CMAKE_INSTALL_PREFIX": Path.cwd(),
        "destination": "a/doc",
    }
    call(
        "cmake",
        *(f"-D{key}={value}" for key, value in settings.items()),
        "-P",
        ROOT / "packaging/manual.cmake",
    )
    assert {str(path) for path in Path("a").rglob("*") if path.is_file()} == {
        f"a/doc/{name}" for name in files
    }
    assert sorted(dead_links(Path("a/doc"))) == ["docs/a.md: ../gone.c", "x/b.md: ../../outside.c"]


def test_cmake_install(tmp_path):
    prefix = tmp_path / "prefix"
    call("cmake", "--install", BUILD, "--prefix", prefix)
    hosts_plays_and_replays(prefix)
    has_the_whole_manual(prefix)
    assert "ticks" in (prefix / "share/man/man1/troupe-run.1").read_text()

    def completions(*words):
        script = f"""source {prefix}/share/bash-completion/completions/troupe
            COMP_WORDS=(troupe {" ".join(words)}) COMP_CWORD={len(words)}
            _troupe {prefix}/bin/troupe; echo "${{COMPREPLY[@]}}" """
        return call("bash", "-c", script).split()

    assert completions("pl") == ["plan", "play"]
    assert completions("run", "--sc") == ["--script"]


@pytest.mark.skipif(
    not PACKAGE_BUILD, reason="TROUPE_PACKAGE_BUILD names no folder that scripts/package filled"
)
def test_the_debian_package(tmp_path):
    (package,) = Path(PACKAGE_BUILD).glob("troupe_*.deb")
    assert "libwebsockets-evlib-uv" in call("dpkg-deb", "--field", package, "Depends")
    call("dpkg-deb", "--extract", package, "root")
    prefix = tmp_path / "root/usr"
    hosts_plays_and_replays(prefix)
    builds_against_the_library(prefix)
    has_the_whole_manual(prefix)
    assert (prefix / "share/troupe/javascript/lib/index.js").is_file()


@pytest.mark.skipif(not os.environ.get("TROUPE_SOAK"), reason="builds everything again")
def test_a_fresh_clone(tmp_path):
    call("git", "clone", "--quiet", ROOT.as_uri(), "clone")
    assert "lobby" in call("clone/scripts/play", "tower", "--name", "bob", stdin="look\n")
    call("cmake", "--install", "clone/build", "--prefix", tmp_path / "prefix")
    call("rm", "-rf", "clone")
    hosts_plays_and_replays(tmp_path / "prefix")
