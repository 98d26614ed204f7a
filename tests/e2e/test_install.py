"""Troupe as it is installed: away from the checkout, with only what the package holds."""

import os
import subprocess
from pathlib import Path

import pytest
from programs import BUILD, ROOT, json_lines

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


def test_cmake_install(tmp_path):
    prefix = tmp_path / "prefix"
    call("cmake", "--install", BUILD, "--prefix", prefix)
    hosts_plays_and_replays(prefix)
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


@pytest.mark.skipif(not os.environ.get("TROUPE_SOAK"), reason="builds everything again")
def test_a_fresh_clone(tmp_path):
    call("git", "clone", "--quiet", ROOT.as_uri(), "clone")
    assert "lobby" in call("clone/scripts/play", "tower", "--name", "bob", stdin="look\n")
    call("cmake", "--install", "clone/build", "--prefix", tmp_path / "prefix")
    call("rm", "-rf", "clone")
    hosts_plays_and_replays(tmp_path / "prefix")
