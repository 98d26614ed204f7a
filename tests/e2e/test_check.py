"""`troupe check`, `new` and `schema`: files as authors really write them, and limits."""

import json
import os
import re
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml
from programs import ROOT, WORLDS, json_lines, run, troupe, write_world

BAD_WORLDS = ROOT / "tests" / "bad_worlds"
SCHEMA = ROOT / "schema" / "world.schema.json"
SAMPLES = sorted(path for path in WORLDS.iterdir() if path.is_dir())
SMALL = """\
kinds:
  person: {fields: {coins: int, awake: bool}}
entities:
  zoë:
    kind: person
    title: Zoë   # who she is
    coins: 3
    awake: true
"""


def refusal(world):
    return troupe("check", world, status=2).stderr


def test_run_warns_of_a_map_without_walls_and_of_nothing_less():
    layer = "<objectgroup><object id='1' type='lamp'/></objectgroup>"
    write_world(f"<map width='2' height='2' tilewidth='8' tileheight='8'>{layer}</map>", "m.tmx")
    (warning,) = troupe("run", write_world("map: {tiled: m.tmx}"), "--ticks", 0).stderr.splitlines()
    assert "warning: this map has no walls" in warning
    assert troupe("run", write_world("map: {tiled: m.tmx, walls: []}"), "--ticks", 0).stderr == ""
    assert "`lamp`" in troupe("check", "world.yaml").stderr


@pytest.mark.parametrize("expected", sorted(BAD_WORLDS.glob("*.expected")), ids=lambda path: path.stem)
def test_every_fault_is_reported_at_its_place(expected, monkeypatch):
    monkeypatch.chdir(BAD_WORLDS)
    world = expected.stem if Path(expected.stem).is_dir() else expected.stem + ".yaml"
    done = troupe("check", world, status=0 if expected.stem == "warnings" else 2)
    assert done.stderr + done.stdout == expected.read_text()


@pytest.mark.parametrize("world", SAMPLES, ids=lambda path: path.name)
def test_the_samples_have_no_warnings(world):
    assert troupe("check", world).stderr == ""


def test_json_has_each_diagnostic_and_a_summary():
    write_world("world: {languages: [en, de, en-GB], title: Inn}\nkinds: {a: {}}\n")
    phrases, warning, kind, summary = json_lines(troupe("check", "world.yaml", "--json").stdout)
    assert kind["message"] == "the kind `a` is not translated into `de`"
    assert warning == {
        "event": "warning",
        "file": "world.yaml",
        "line": 1,
        "column": 44,
        "message": "`title` is not translated into `de`",
        "language": "de",
    }
    assert summary["ok"] and summary["holds"]["kinds"] == 1
    assert summary["untranslated"] == {"de": 2 + int(phrases["message"].split()[0]), "en-GB": 0}
    error, summary = json_lines(troupe("check", "nowhere", "--json", status=2).stdout)
    assert (error["event"], error["file"], summary["ok"]) == ("error", "nowhere", False)


def test_other_commands_print_the_same_errors():
    world = write_world("entities: {a: {kind: b}}\n")
    assert troupe("run", world, "--ticks", 1, status=2).stderr == refusal(world)


def test_files_load_in_path_order_without_hidden_ones_and_backups():
    write_world("kinds: {a: {}}", "w/kinds.yml")
    for name in ["b.yaml", "a/z.YAML", "a.yaml", "c/d/e.yaml"]:
        write_world(f"entities: {{{re.sub(r'[/.]', '_', name)}: {{kind: a}}}}", f"w/{name}")
    for name in [".hidden.yaml", ".git/x.yaml", "b.yaml~", "#b.yaml#", "b.yaml.bak", "notes.txt"]:
        write_world("not: [a world", f"w/{name}")
    write_world("# nothing yet\n", "w/empty.yaml")
    os.symlink("..", "w/c/loop")
    assert list(run(Path("w"), 0).entities) == ["world", "a_yaml", "a_z_YAML", "b_yaml", "c_d_e_yaml"]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + SMALL.encode(),
        SMALL.replace("\n", "\r\n").encode(),
        SMALL.replace("\n", "\r").encode(),
        SMALL.replace("\n", "  \n\n").rstrip().encode(),
        SMALL.encode("utf-16"),
        f"%YAML 1.1\n---\n{SMALL}...\n---\n".encode(),
        SMALL.replace("true", "Yes").replace("3", '"+3"').encode(),
        json.dumps(yaml.safe_load(SMALL), indent="\t").encode(),
    ],
    ids=["bom", "crlf", "cr", "blanks", "utf16", "markers", "spelling", "json"],
)
def test_a_file_as_people_save_it_gives_the_same_world(data):
    Path("saved.yaml").write_bytes(data)
    assert run(Path("saved.yaml"), 0).entities == run(SMALL, 0).entities


@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", "\r\n")])
def test_columns_count_characters(start, end):
    lines = ["kinds: {ä: {fields: {ö: int}}}", "rules: {ü: {for: ä, when: ö > 1 and üü}}"]
    Path("w.yaml").write_bytes((start + end.join(lines)).encode())
    assert refusal("w.yaml").startswith("w.yaml:2:37: unknown name `üü`")


def test_other_encodings_are_refused_at_their_place():
    Path("w.yaml").write_bytes(SMALL.encode("latin-1"))
    assert re.match(r"w\.yaml:4:\d+: .*save the file as UTF-8", refusal("w.yaml"))


def test_an_authors_text_cannot_steer_the_terminal():
    assert "\x1b" not in refusal(write_world('"\\e[2Jkinds": {}'))


def test_an_empty_folder_is_no_world():
    Path("w").mkdir()
    assert "holds no .yaml" in refusal("w")


def test_audio_outside_the_folder_is_refused():
    Path("secret.wav").write_text("secret")
    lines = "kinds: {a: {}}\ndialogue: {d: {for: a, every: 1s, lines: [{text: Hi, audio: %s}]}}"
    for path in ["../secret.wav", "x/../../secret.wav", Path("secret.wav").resolve()]:
        write_world(lines % path, "w/world.yaml")
        assert "outside the world's folder" in refusal("w")
    os.symlink("../secret.wav", "w/link.wav")
    write_world(lines % "link.wav", "w/world.yaml")
    assert "link to outside" in refusal("w")
    shutil.copy("secret.wav", "w")
    write_world(lines % "secret.wav", "w/world.yaml")
    assert "is not audio" in refusal("w")


def test_rows_and_legend_place_entities():
    entities = run(
        """
world: {player: {kind: tree}}
kinds: {tree: {fields: {wood: int}}}
entities: {hall: {kind: tree}, tree_2: {kind: tree}}
map:
  rows: |
    #T.é
    H @T
  legend: {T: tree, é: {kind: tree, wood: 5}, H: hall, "@": player}
""",
        0,
        "0 ann join",
    ).entities
    places = {name: (entity["pos"], entity["wood"]) for name, entity in entities.items() if entity.get("pos")}
    assert places == {
        "hall": ([0, 1], 0),
        "tree_1": ([1, 0], 0),
        "tree_3": ([3, 0], 5),
        "tree_4": ([3, 1], 0),
        "ann": ([2, 1], 0),
    }


def rule(condition, derived=""):
    kinds = f"kinds: {{a: {{fields: {{n: int}}, derived: {{{derived}}}}}}}\n"
    return kinds + f"rules: {{r: {{for: a, when: '{condition}'}}}}"


def doubling(first):
    return f"d0: {first}, " + ", ".join(f"d{i + 1}: d{i} + d{i}" for i in range(60))


PAST_LIMITS = {
    "nesting": ("kinds: " + "[" * 100000, "limit of 64 levels"),
    "brackets": (rule("(" * 100000), "limit of 100"),
    "signs": (rule("not " * 10000), "limit of 100"),
    "chain": (rule("n" + " + n" * 10000 + " > 0"), "limit of 400 levels"),
    "choices": (rule("true if n = 1 else " * 10000 + "false"), "limit of 400 levels"),
    "derived": (rule("d60 > 0", doubling("n")), "limit of 20000 parts"),
    "folded": (rule("d60 > 0", doubling("1")), "limit of 20000 parts"),
    "length": (rule("n" + " " * 300000 + "> 0"), "limited to 256 KiB"),
    "loops": (rule("any(" * 30 + "true" + " for x in a)" * 30), "limit of 23"),
    "entities": (
        "kinds: {a: {}}\nentities: {b: {kind: a}, c: {kind: a, count: 2000000}}",
        "2000000 entities",
    ),
    "map": ("map: {size: [30000, 30000]}", "at most 67108864 tiles"),
    "huge map": ("map: {size: [99999999999999999999, 99999999999999999999]}", "sides from 1 to 32768"),
    "range": ("kinds: {a: {}}\nactions: {b: {by: a, with: {n: 0..2000000000}}}", "at most 1000000"),
    "lineage": (
        "kinds:\n" + "".join(f"  k{i}: {{is: k{i + 1}}}\n" for i in range(40)) + "  k40: {}",
        "15 levels",
    ),
    "errors": ("entities:\n" + "".join(f"  e{i}: {{kind: k{i}}}\n" for i in range(20000)), "more errors"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused(name):
    text, message = PAST_LIMITS[name]
    assert message in refusal(write_world(text))


def test_huge_files_and_deep_ron_are_refused():
    with open("huge.yaml", "wb") as file:
        file.truncate(1 << 32)
    assert "larger than the limit" in refusal("huge.yaml")
    write_world("[]," * 1000001, "m.tmj")
    assert "1000000 objects" in refusal(write_world("map: {tiled: m.tmj}"))
    write_world(f"<map><polygon points='{'0,0 ' * 1000000}'/></map>", "m.tmx")
    assert "1000000 objects" in refusal(write_world("map: {tiled: m.tmx}"))
    write_world("<a>" * 65 + "<a/>", "m.tmx")
    assert "64 levels" in refusal(write_world("map: {tiled: m.tmx}"))
    assert "limit of 64 levels" in refusal(write_world("Some(" * 100000, "deep.d_group.ron"))


def test_new_writes_a_world_that_passes_its_own_script():
    troupe("new", "games/cottage")
    assert troupe("check", "games/cottage").stderr == ""
    troupe("run", "games/cottage", "--ticks", 400, "--script", "games/cottage/test.txt")
    assert json.loads(Path("games/cottage/world.schema.json").read_text()) == json.loads(SCHEMA.read_text())


def test_new_overwrites_nothing():
    mine = write_world("mine", "w/world.yaml")
    assert "not empty" in troupe("new", "w", status=2).stderr
    assert "as a folder" in troupe("new", mine, status=2).stderr
    assert mine.read_text() == "mine"


def test_the_schema_is_current():
    assert troupe("schema").stdout == SCHEMA.read_text(), "run: troupe schema > schema/world.schema.json"


class EditorLoader(yaml.SafeLoader):
    """Reads YAML as editors do, to whom `on` and `no` are words."""


EditorLoader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value, node.value)
)


def test_the_schema_accepts_the_samples_and_refuses_typos():
    schema = json.loads(SCHEMA.read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    files = [*WORLDS.rglob("*.yaml"), ROOT / "server" / "cli" / "starter" / "world.yaml"]
    assert len(files) > 10
    for file in files:
        validator.validate(yaml.load(file.read_text(), EditorLoader))
    validator.validate(yaml.safe_load("x-a: &a {clock: null}\nworld: {<<: *a}"))
    for wrong in [
        "kind: {}",
        "actions: {a: {need: x}}",
        "goals: {a: {search: fast}}",
        "kinds: {a: {fields: {b: {type: int, mx: 1}}}}",
        "dialogue: {a: {lines: [{texts: Hi}]}}",
    ]:
        assert not validator.is_valid(yaml.safe_load(wrong)), wrong


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
        for inner in schema.values():
            yield from keys_in(inner)


def test_the_manual_names_every_key():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("language*.md"))
    assert [key for key in keys_in(json.loads(SCHEMA.read_text())) if f"`{key}`" not in manual] == []


def test_a_timeout_that_limits_nothing_is_pointed_out():
    world = write_world("kinds: {p: {}}\nactions:\n  nap: {by: p, takes: 9s, timeout: 2s}")
    assert ":3:36: warning: `timeout` limits only a wait" in troupe("check", world).stderr
