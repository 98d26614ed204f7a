"""The shared libraries as a game's build and process meet them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import BUILD, ROOT, run, troupe, write_world

CLIENT_PACKAGES = [
    "msgpack",
    "msgpack-c",
    "jansson",
    "openssl",
    "libssl",
    "libcrypto",
    "libutf8proc",
    "libuv",
    "libxxhash",
]


def call(*command, status=0, **environment):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=900, env=os.environ | environment
    )
    assert (done.returncode != 0) == (status != 0), done.stderr + done.stdout
    return done.stdout + done.stderr


@pytest.mark.parametrize("library", ["libtroupe.so", "libtroupe-client.so"])
def test_only_the_public_functions_are_exported(library):
    symbols = call("nm", "-D", "--defined-only", "--format=just-symbols", BUILD / "lib" / library).split()
    assert [symbol for symbol in symbols if not symbol.startswith("troupe_")] == []
    assert "troupe_poll" in symbols and ("troupe_host" in symbols) == (library == "libtroupe.so")


def write_game(library, source):
    """A C++ game that fetches the checkout's files from a git repository."""
    if not Path("troupe").exists():
        for folder in ("cmake", "proto", "server", "client/lib", "client/web/dist", "schema"):
            shutil.copytree(ROOT / folder, Path("troupe", folder))
        shutil.copy(ROOT / "CMakeLists.txt", "troupe")
        git = ["git", "-C", "troupe", "-c", "user.name=game", "-c", "user.email=game@example.org"]
        for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Troupe"]):
            call(*git, *command)
    write_world(source, "game/game.cpp")
    write_world(
        f"""cmake_minimum_required(VERSION 3.22)
        project(game CXX)
        include(FetchContent)
        FetchContent_Declare(troupe GIT_REPOSITORY {Path("troupe").resolve().as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(troupe)
        add_executable(game game.cpp)
        target_link_libraries(game PRIVATE {library})
        install(TARGETS game)""",
        "game/CMakeLists.txt",
    )


def build_and_install(**environment):
    """Returns the names of the installed files."""
    call("cmake", "-G", "Ninja", "-S", "game", "-B", "built", "-DCMAKE_BUILD_TYPE=None", **environment)
    call("cmake", "--build", "built")
    call("cmake", "--install", "built", "--prefix", "prefix")
    return {path.name.split(".so")[0] for path in Path("prefix").rglob("*") if not path.is_dir()}


def test_a_subproject_asks_only_for_what_the_game_links():
    Path("packages").mkdir()
    for folder in call("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
        for package in CLIENT_PACKAGES:
            if Path(folder, f"{package}.pc").exists():
                shutil.copy(Path(folder, f"{package}.pc"), "packages")
    few = {"PKG_CONFIG_LIBDIR": str(Path("packages").resolve())}
    source = """#include <troupe/client.h>
        int main() {
          TroupeOptions options{};
          return troupe_poll(troupe_connect(&options))->type != TROUPE_ENDED;
        }"""
    write_game("Troupe::client", source)
    assert build_and_install(**few) == {"game", "libtroupe-client"}
    call("built/game", ASAN_OPTIONS="detect_leaks=0")
    write_game("Troupe::troupe", source)
    assert "missing::" in call("cmake", "built", status=1, **few)


def test_a_subproject_runs_a_session_under_the_games_locale():
    numbers = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    Path("locales").mkdir()
    Path("commas.txt").write_text(numbers)
    Path("ascii.txt").write_text("CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n")
    call("localedef", "-c", "-f", "./ascii.txt", "-i", "./commas.txt", "./locales/commas", status=1)
    write_game(
        "Troupe::troupe",
        r"""#include <clocale>
        #include <cstdio>
        #include <cstring>
        #include <troupe/host.h>
        int main() {
          std::setlocale(LC_NUMERIC, "commas");
          const char *yaml = "world: {fields: {heat: {type: number, start: 1.5}}}";
          TroupeFile file = {"world.yaml", yaml, std::strlen(yaml)};
          TroupeHostOptions options{};
          options.files = &file;
          options.file_count = 1;
          TroupeClient *host = troupe_host(&options);
          troupe_command(host, "set world.heat += 0.25");
          troupe_advance(host, 0.05);
          while (troupe_poll(host)) {}
          std::printf("%.2f", troupe_get(host, TROUPE_WORLD, "heat").real);
          troupe_close(host);
        }""",
    )
    assert build_and_install() == {"game", "libtroupe"}
    assert call("built/game", LOCPATH=str(Path("locales").resolve())) == "1,75"


YARD = """
map: {size: [4, 3]}
kinds: {dog: {fields: {age: int}}}
entities: {a: {kind: dog, pos: [1, 1]}}
"""


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("set a.pos = [-3, 2]", "[-3, 2] is off the map, which is 4 by 3"),
        ("set a.pos = [1, 2, 3]", "a position is two whole numbers"),
        ("set a.age = [-1, 2]", "off the map"),
        ('set "Ann Lee".age = 1', 'there is no entity `"Ann Lee"`'),
        ("set @99.age = 1", "there is no entity `@99`"),
        ('spawn dog {"age": "old"}', "for `age`, this must be"),
        ("spawn dgo", "did you mean `dog`?"),
        ("spawn world", "cannot be spawned"),
    ],
)
def test_a_hosts_mistake_is_named(command, complaint):
    Path("script.txt").write_text(f"0 host {command}\n")
    assert (
        complaint in troupe("run", write_world(YARD), "--script", "script.txt", "--ticks", 1, status=2).stderr
    )


def test_a_script_spawns_and_names_by_id():
    script = '0 host spawn dog {"age": 3, "at": "a"}\n1 host set @3.age += 1\n2 host set remove @2\n'
    entities = run(YARD, 3, script).entities
    assert entities["dog_1"]["age"] == 4 and "a" not in entities
