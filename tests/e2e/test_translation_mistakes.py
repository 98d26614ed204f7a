"""What goes wrong between a world and its translators: edits, tools, and slips of the pen."""

import re
import subprocess
from pathlib import Path

import pytest
from programs import run, troupe, write_world
from test_translation import JAPANESE, checked, edit, fill, read_by_player, units

FERRY = """
world:
  player: {kind: guest, at: pier, coins: 5}
  fields: {weather: [clear, foggy]}
kinds:
  room: {}
  guest: {fields: {coins: int}}
  npc: {fields: {head: [clear, drunk]}}
entities:
  pier: {kind: room}
  ferryman: {kind: npc, title: Ferryman, at: pier}
  witch: {kind: npc, title: Witch, at: pier}
actions:
  count: {by: guest, verbs: [count], tell_self: '$plural(coins, one: "a coin", other: "$coins coins")'}
dialogue:
  way: {for: ferryman, on: talk, lines: [Which way?, Right., Got it?, Right.]}
"""
HUB = """title: Hub
for: witch
on: talk
---
Witch: It is [wave]you[/wave]. #line:you
Witch: [plural value={$coins} one="A coin" other="% coins"/]. #line:coins
Narrator: She nods. #line:nod
===
"""
POLISH = {
    "entities/witch/title": "Wiedźma",
    "entities/ferryman/title": "Przewoźnik",
    "words/clear": "pogodnie",
    "phrases/look": "patrz",
    "phrases/examine": "zbadaj",
    "dialogue/way/lines/1": "Którędy?",
    "dialogue/way/lines/2": "W prawo.",
    "dialogue/way/lines/3": "Jasne?",
    "dialogue/way/lines/4": "Jasne.",
}
FILE = "inn/pl.xlf"
COUNT = "actions/count/tell_self"


def ferry(targets=None):
    write_world(FERRY, "inn/world.yaml")
    write_world(HUB, "inn/hub.yarn")
    troupe("translate", "inn", "pl")
    fill(lambda unit: (POLISH | (targets or {})).get(unit.xmlelement.get("id")), FILE)
    return Path("inn")


def warnings():
    return [message for message in checked()[0] if "not translated into" not in message]


def to_review():
    return checked()[1]["to_review"].get("pl", 0)


@pytest.mark.parametrize("name", ["way", "renamed"])
@pytest.mark.parametrize(
    ("lines", "expected", "unclear"),
    [
        ("Which way?, Right., Got it?, Right.", "Którędy? W prawo. Jasne? Jasne.", 0),
        ("Got it?, Right.", "Jasne? Jasne.", 0),
        ("Which way?, Right.", "Którędy? W prawo.", 0),
        ("Which way?, Got it?, Right.", "Którędy? Jasne? Jasne.", 0),
        ("Got it?, Right., Which way?, Right.", "Jasne? Jasne. Którędy? W prawo.", 0),
        ("Right.", "Jasne.", 1),
    ],
)
def test_equal_lines_are_told_apart_by_their_neighbours(name, lines, expected, unclear):
    world = ferry()
    edit("Which way?, Right., Got it?, Right.", lines)
    edit("  way:", f"  {name}:")
    for _ in range(2):
        assert " ".join(read_by_player(world, "talk to ferryman", "pl")) == expected
        assert to_review() == unclear
        troupe("translate", world, "pl")


def test_review_marks_and_ids_come_back_from_po():
    world = ferry({"line:nod": "Kiwa głową."})
    edit("Which way?", "Which way now?")
    troupe("translate", world, "pl")
    subprocess.run(["xliff2po", "--progress=none", FILE, "pl.po"], check=True)
    assert re.findall(r'fuzzy\nmsgid "(.+)"', Path("pl.po").read_text()) == ["Which way now?"]
    subprocess.run(["po2xliff", "--progress=none", "pl.po", FILE], check=True)
    assert to_review() == 1
    edit("She nods.", "She nods twice.", "inn/hub.yarn")
    troupe("translate", world, "pl")
    marked = [id for id, unit in units(FILE).items() if unit.isfuzzy()]
    assert marked == ["dialogue/way/lines/1", "line:nod"]
    assert "unused/1" not in units(FILE)


def test_a_new_text_borrows_the_translation_of_the_same_words_for_review():
    world = ferry()
    edit("weather: [clear,", "weather: [{clear: {label: clear}},")
    troupe("translate", world, "pl")
    found = [(unit.target, unit.isfuzzy()) for unit in units(FILE).values() if unit.source == "clear"]
    assert found == [("pogodnie", True), ("pogodnie", False)]


@pytest.mark.parametrize(
    ("id", "target", "message"),
    [
        (COUNT, '$plural(coins, one: "a", other: "$coins")', "lacks `few`, `many`, which `pl` needs"),
        (COUNT, '$plural(coins, 1: "a", few: "b", many: "c", other: "$coins")', None),
        ("line:coins", '[plural value={$coins} one="a" few="b" many="c"/]', "lacks `other`"),
        ("line:coins", '[plural value={$coins} one="a" few="b" many="c" other="d"/]', None),
        ("line:coins", '[plural value={$coins} one="" few="" many="" other="" dwa=""/]', "`dwa` is not"),
        ("line:coins", '[mnoga value={$coins} one="a"/]', "the original has no `[mnoga]`"),
        ("line:you", "To [fala]ty[/fala].", "the original has no `[fala]`"),
        ("line:you", "[i]To[/i] [wave]ty[/wave].", None),
        ("line:you", "Przewoźnik: To ty.", "but the line is said by `Witch`"),
        ("line:nod", "Ferryman: Kiwa.", "but the line is said by `Narrator`"),
        ("line:you", "Powiem tak: to ty.", "is read as words of the line"),
        ("actions/count/verbs", "Patrz", "hides the built-in command `look`"),
        ("actions/count/verbs", "policz, licz", "is read as one verb"),
        ("entities/witch/aliases", "wiedźmę, wiedźmy", "is read as one alias"),
        ("phrases/inventory", "patrz", "stands for both `look` and `inventory`"),
        ("phrases/inventory", "ekwipunek, e", "is read as one command"),
    ],
)
def test_a_slip_gets_one_warning(id, target, message):
    ferry({id: target})
    assert [message in warning for warning in warnings()] == ([True] if message else [])


def test_a_note_lists_the_plural_forms_of_the_language():
    ferry()
    for id in (COUNT, "line:coins"):
        note = units(FILE)[id].getnotes("developer")
        assert note.endswith("Plural forms: one (as for 1), few (as for 2), many (as for 0), other.")


@pytest.mark.parametrize(
    ("id", "target", "name", "text"),
    [
        ("line:you", "Wiedźma：To ty.", "Wiedźma", "To ty."),
        ("line:you", "Witch: Powiem tak: to ty.", "Witch", "Powiem tak: to ty."),
        ("line:you", "Powiem tak: to ty.", "Witch", "Powiem tak: to ty."),
        ("line:you", "O 10:30.", "Witch", "O 10:30."),
        ("line:nod", "Narratorka：Kiwa: tak.", "Narratorka", "Kiwa: tak."),
    ],
)
def test_a_speaker_is_told_from_the_words(id, target, name, text):
    result = run(ferry({id: target}), 300, "0 ann join\n0 ann talk to witch", "--lang", "pl")
    assert (name, text) in [(line["name"], line["text"]) for line in result.find("say")]


def test_an_entity_without_aliases_can_be_given_case_forms():
    world = ferry({"entities/witch/aliases": "wiedźmę\nwiedźmie"})
    assert units(FILE)["entities/witch/aliases"].source == "(other names for Witch)"
    assert read_by_player(world, "zbadaj wiedźmę", "pl")[0].startswith("This is Wiedźma.")
    assert not any("aliases" in message for message in checked()[0])


def test_a_language_that_the_world_lacks_is_named():
    world = ferry()
    Path("s.txt").write_text("0 ann join\n0 ann look\n")
    for tag, count in [("jp", 1), ("pl-PL", 0), ("en-GB", 0)]:
        notices = troupe("run", world, "--ticks", 3, "--script", "s.txt", "--lang", tag).stderr
        assert notices.count(f"no language `{tag}`, so this is in `en`; it has `en`, `pl`") == count


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("鍵を調べる。", "This is 古い鍵."),
        ("鍵　を　調べる", "This is 古い鍵."),
        ("「鍵」 を調べる！", "This is 古い鍵."),
        ("剣 を調べる", 'You see no "剣" here.'),
        ("を調べる", "I don't understand"),
        ("りんご2を調べる", "This is りんご 2."),
        ("りんご２を取る", "取 りんご 2"),
    ],
)
def test_built_in_commands_are_as_lenient_as_verbs(typed, told):
    apples = "entities:\n  apple: {kind: apple, count: 3, at: room}"
    text = JAPANESE.replace("entities:", apples).replace(
        "item: {}", "item: {}, apple: {is: item, label: りんご}"
    )
    (answer,) = read_by_player(write_world(text), typed, "ja", 3)
    assert answer.startswith(told)
