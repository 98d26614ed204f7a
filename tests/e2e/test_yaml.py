"""YAML and JSON as other programs write them: null, anchors and aliases, and escapes."""

import json
import random
from pathlib import Path

import pytest
import yaml
from programs import run, troupe, write_world

KINDS = """
kinds:
  cat: {title: a cat, glyph: c, fields: {hp: {type: int, start: 9}, pal: cat, toys: "set of [ball, yarn]"}}
  rock: {}
"""


def entities(text):
    return run(text, 0).entities


def findings(text, status=2):
    return troupe("check", write_world(text), status=status).stderr.splitlines()


@pytest.mark.parametrize("null", ["null", "Null", "NULL", "~"])
def test_null_is_the_same_as_no_key(null):
    keys = ", ".join(f"{key}: {null}" for key in ("title", "description", "hp", "pal", "toys", "at", "image"))
    write_world("<svg/>", "cat.svg")
    kinds = KINDS.replace("glyph: c", "image: cat.svg")
    absent = entities(kinds + "entities: {tom: {kind: cat}}")
    assert absent["tom"]["title"] == "a cat" and absent["tom"]["hp"] == 9
    assert entities(kinds + f"entities: {{tom: {{kind: cat, {keys}}}}}\nrules: {null}") == absent


def test_null_is_text_in_quotes_as_a_key_and_as_a_glyph():
    world = entities(
        KINDS
        + """
entities:
  null: {kind: cat, title: "null", description: '~', glyph: ~}
  tom: {kind: cat, glyph: null}
map: {rows: ["~."], legend: {~: rock}}
"""
    )
    assert [world["null"][key] for key in ("title", "description", "glyph")] == ["null", "~", "~"]
    assert world["tom"]["glyph"] == "c" and world["rock_1"]["pos"] == [0, 0]


def test_null_is_no_word_of_a_list():
    assert "write `none` for no word" in findings("kinds: {a: {fields: {mood: [null, calm]}}}")[0]


def test_true_and_false_may_have_capitals_in_an_expression():
    world = """
kinds: {lamp: {fields: {lit: {type: bool, start: True}, hot: bool, answer: [Maybe, False]}}}
entities: {lamp: {kind: lamp}}
rules: {r: {for: lamp, when: [hot == False, TRUE], effects: [lit = False, hot = True, answer = False]}}
"""
    lamp = run(world, 2).entities["lamp"]
    assert (lamp["lit"], lamp["hot"], lamp["answer"]) == (False, True, "False")
    joined = findings(world.replace("lit = False, hot", "lit = False and hot"))
    assert "does not join effects" in joined[0]


def test_aliases_and_merge_keys():
    world = entities(
        KINDS
        + """
x-templates:
  cat: &cat {kind: cat, hp: 3, title: &name Tom, toys: &toys [ball]}
  old: &old {hp: 1, description: Grey.}
  water: &water ~
entities:
  a: *cat
  b: {hp: 5, <<: *cat, title: null}
  c: {<<: [*old, *cat], glyph: *water, toys: [yarn]}
  d: {<<: &inline {kind: cat, hp: 7}, hp: 8, title: *name, toys: *toys, description: *water}
  e: *inline
"""
    )
    assert [world[name]["hp"] for name in "abcde"] == [3, 5, 1, 8, 7]
    assert [world[name]["title"] for name in "abcde"] == ["Tom", "a cat", "Tom", "Tom", "a cat"]
    assert [world[name]["toys"] for name in "acd"] == [["ball"], ["yarn"], ["ball"]]
    assert (world["c"]["glyph"], world["c"]["description"]) == ("~", "Grey.")
    assert world["d"].get("description") == world["a"].get("description")


def test_another_file_adds_to_one_use_of_an_anchor_alone():
    write_world(KINDS + "entities: {a: &cat {kind: cat}, b: *cat}", "w/a.yaml")
    write_world("entities: {a: {hp: 1}}", "w/b.yaml")
    assert [run(Path("w"), 0).entities[name]["hp"] for name in "ab"] == [1, 9]


@pytest.mark.parametrize("seed", range(3))
def test_merging_gives_what_another_reader_gives(seed):
    dice = random.Random(seed)
    lines = ["  e0: &e0 {kind: cat}"]
    for number in range(1, 60):
        own = {"hp": dice.randrange(99), "title": f"t{number}", "pal": f"e{number}", "toys": "[ball]"}
        entries = [
            f"{key}: {dice.choice([own[key], '~'])}" for key in dice.sample(list(own), dice.randrange(4))
        ]
        entries.append(f"<<: [{', '.join(f'*e{dice.randrange(number)}' for _ in range(dice.randint(1, 3)))}]")
        dice.shuffle(entries)
        lines.append(f"  e{number}: &e{number} {{{', '.join(entries)}}}")
    text = KINDS + "entities:\n" + "\n".join(lines)
    assert entities(text) == entities(json.dumps(yaml.safe_load(text)))


def test_an_error_names_both_the_anchor_and_the_alias():
    text = """\
kinds: {cat: {fields: {hp: int}}, rock: {}}
x-alive: &alive {hp: 3}
x-test: &hurt hp < mximum
entities:
  tom: {kind: cat, <<: *alive}
  stone: {kind: rock, <<: *alive}
  nobody: {kind: *alive}
rules: {a: {for: cat, when: *hurt, effects: hp = 1}, b: {for: cat, when: *hurt, effects: hp = 2}}
"""
    assert findings(text)[:3] == [
        "world.yaml:2:18: `rock` has no field `hp` (used by `*alive` at line 6)",
        "world.yaml:3:20: unknown name `mximum` (used by `*hurt` at line 8)",
        "world.yaml:7:18: `kind` takes a name, not a map",
    ]


def laughs(levels, first):
    lines = [f"x-{level + 1}: &a{level + 1} [{f'*a{level}, ' * 10}]" for level in range(levels)]
    return "\n".join([f"x-0: &a0 {first}", *lines])


FAULTS = {
    "misspelt": (
        "x-a: &base {}\nkinds: {a: *bsae}",
        "2:12: `*bsae` is an alias, but",
        "did you mean `base`?",
    ),
    "later": ("kinds: {a: *b, c: &b {}}", "1:12: `*b` is an alias, but this file has no anchor `&b` before"),
    "endless": ("kinds: &all {a: *all}", "1:17: `*all` stands inside its own anchor"),
    "no map": ("x-a: &n 3\nkinds: {<<: *n}", "1:9: `<<` takes a map", "`*n` at line 2"),
    "twice": ("x-a: &a {}\nkinds: {<<: *a, <<: *a}", "2:17: a map has one `<<`"),
    "own key twice": ("x-a: &a {k: {}}\nkinds: {<<: *a, k: {}, k: {}}", "2:24: `k` is given twice"),
    "key": ("x-a: &a {}\nkinds: {*a : {}}", "2:9: a key must be a plain name"),
    "dotted holder": (".base: &a {}\nkinds: {k: *a}", "1:1: unknown key `.base`", "call it `x-base`"),
    "holder": (
        "base: &a {}\nkinds: {k: *a}",
        "1:1: unknown key `base`; if it only holds anchors, call it `x-base`",
    ),
    "comma": ("x-a: &a {}\nkinds: {k: {<<: *a glyph: x}}", "did not find expected ',' or '}'"),
    "tag": ("world: {title: !!str 3}", "1:16: YAML's tags are not read"),
    "after an anchor": ("world:\n  title: &t She said: go", 'put the value in quotes: "She said: go"'),
    "values": (laughs(9, "ha"), "past the limit of 2000000 values"),
    "text": (laughs(3, "ha" * 50000), "64 MiB of text"),
    "depth": (f"x-a: &a {'[' * 40}{']' * 40}\nx-b: {'[' * 40}*a{']' * 40}", "2:46: this alias expands past"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_bad_alias_is_refused(name):
    text, *parts = FAULTS[name]
    first = findings(text)[0]
    assert all(part in first for part in parts), first


def test_text_that_starts_with_an_ampersand_is_warned_of():
    warning = findings("world:\n  title: &Co and Sons\n", status=0)[0]
    assert warning.endswith('that no alias uses; if this is text, put it in quotes: "&Co and Sons"')


@pytest.mark.parametrize(
    "options", [{}, {"indent": "\t"}, {"separators": (",", ":")}, {"ensure_ascii": False}]
)
def test_a_world_from_json_dumps(options):
    tom = {"kind": "cat", "glyph": "🐈", "title": "𝒯om 😀😀 é/\\ud83d\\ude00", "description": None}
    world = {"kinds": {"cat": {}, "rock": None}, "entities": {"tom": tom}}
    world["map"] = {"rows": ["🪨."], "legend": {"🪨": "rock"}}
    found = run(write_world(json.dumps(world, **options), "world.json"), 0).entities
    assert (found["tom"]["glyph"], found["tom"]["title"]) == (tom["glyph"], tom["title"])
    assert found["rock_1"]["pos"] == [0, 0]


def test_a_surrogate_pair_is_an_escape_only_in_double_quotes():
    pair = r"\ud83d\uDE00"
    text = KINDS + f"entities:\n  a: {{kind: cat, title: \"{pair}\", description: '{pair} {pair}'}}\n"
    assert [entities(text)["a"][key] for key in ("title", "description")] == ["😀", f"{pair} {pair}"]
    assert findings(f'world: {{title: "{pair}", titel: x}}')[0].startswith("world.yaml:1:32: unknown key")
    assert "invalid Unicode character" in findings(r'world: {title: "\ud83d"}')[0]


def test_a_whole_number_may_have_a_point():
    assert entities(KINDS + "entities: {a: {kind: cat, hp: -12.00}}")["a"]["hp"] == -12
    assert "expected a whole number" in findings(KINDS + "entities: {a: {kind: cat, hp: 12.05}}")[0]


def test_what_other_languages_put_around_json_is_named():
    world = json.dumps({"world": {"title": "A"}}, indent=1)
    assert "a comment starts with `#`" in findings(f"// made by a script\n{world}")[0]
    assert "Markdown" in findings(f"```json\n{world}\n```")[0]


def test_ron_takes_a_space_that_was_copied_from_a_web_page():
    write_world("world: {player: {kind: cat}}" + KINDS, "w/world.yaml")
    ron = '(metadata:\u00a0(id: "hi", conditions: []), dialogue: {"en": [(text: "Hi.")]})'
    write_world(ron, "w/hi.d_group.ron")
    assert run(Path("w"), 3, "0 ann join").find("say", text="Hi.")
