"""Words that players really type."""

import re

import pytest
from programs import ROOT, run, troupe, write_world

ATTIC = """
world: {player: {kind: guest, pos: [1, 1]}}
map: {size: [3, 3]}
kinds: {guest: {}, toy: {}}
entities:
  t1: {kind: toy, title: the jack-in-the-box, pos: [0, 0]}
  t2: {kind: toy, title: der Kellerschlüssel, pos: [0, 0]}
  t3: {kind: toy, title: 青い鍵, pos: [0, 0]}
  t4: {kind: toy, title: the monkey, pos: [0, 0]}
  t5: {kind: toy, title: the keyring, pos: [0, 0]}
actions:
  take: {by: guest, with: {toy: toy}, effects: toy.at = self, verbs: [take $toy, pick-up $toy]}
  dial: {by: guest, with: {toy: -5..5}, verbs: [dial $toy]}
"""


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        ("take box", "t1"),
        ("pick-up Jack-in-the-Box", "t1"),
        ("take schlüssel", "t2"),
        ("take 鍵", "t3"),
        ("take key", "t5"),
        ("dial -3", -3),
    ],
)
def test_any_part_of_a_title_names_a_thing_and_a_beginning_comes_first(command, meant):
    (done,) = run(ATTIC, 2, f"0 ann join\n0 ann {command}\n").find("done")
    assert done["with"] == {"toy": meant}


@pytest.mark.parametrize("command", ["south-east", "go South East"])
def test_a_direction_may_be_two_words(command):
    assert run(ATTIC, 9, f"0 ann join\n0 ann {command}\n").entities["ann"]["pos"] == [2, 2]


def test_a_command_that_lacks_its_object_says_so():
    acks = run(ATTIC, 1, "0 ann join\n0 ann talk to\n0 ann talk with monkey\n").find("ack")
    assert [ack.get("error") for ack in acks] == ["Name someone or something after `talk to`.", None]


GERMAN = ATTIC.replace("world: {", "world: {languages: [en, de], phrases: {%s}, ")


def test_built_in_commands_and_answers_are_in_each_players_language():
    phrases = """
  south: {de: Süden}, talk_to: {de: sprich mit}, stop: {de: halt}, wait: {de: warte},
  no_answer: {de: Keine Antwort.}, not_here: {en: "No $what.", de: "Kein $what, 100%s."},
  not_talking: {de: Mit wem?}, stopped: {de: Halt.}"""
    script = """
0 ann join de
0 bob join
0 ann SÜDEN
0 ann Sprich  mit monkey
10 ann bye
10 ann bye
10 ann x hut
10 bob x hat
10 bob süden
11 ann warte 9
12 ann halt
"""
    result = run(GERMAN % phrases, 20, script)
    assert result.entities["ann"]["pos"] == [1, 2]
    assert [event["text"] for event in result.find("tell")] == ["Keine Antwort."]
    errors = [ack["error"] for ack in result.find("ack", ok=False)]
    assert errors[:3] + errors[4:] == ["Mit wem?", "Kein hut, 100%s.", "No hat.", "Halt."]


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("you_sea: x", "did you mean `you_see`?"),
        ("you_see: {de: Da.}", "`$what`"),
        ("look: $what", "`$what`"),
    ],
)
def test_a_wrong_phrase_is_refused(phrase, message):
    assert message in troupe("check", write_world(GERMAN % phrase), status=2).stderr


def test_every_phrase_is_one_that_the_engine_says_and_the_manual_lists():
    table = ROOT / "server" / "world" / "phrases.c"
    patterns = (
        "server/**/*.c",
        "proto/**/*.c",
        "client/**/*.c",
        "client/web/*/src/*.ts",
        "client/web/src/**/*.ts",
    )
    code = "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern) if path != table)
    manual = (ROOT / "docs" / "phrases.md").read_text()
    phrases = re.findall(r'\{"(\w+)",\s+(?:\.english =\s+)?("(?:[^"\\]|\\.)*")', table.read_text())
    assert len(phrases) > 50
    assert [
        name for name, english in phrases if english not in code and english[:-1] + ':"' not in code
    ] == []
    assert [name for name, _ in phrases if f"`{name}`" not in manual] == []


def test_a_player_sees_and_steps_out_of_something_on_the_map_unless_held():
    script = "0 ann join\n1 host set ann.at = t4\n2 ann look\n2 ann south\n"
    result = run(ATTIC, 20, script)
    assert any("the keyring" in event["text"] for event in result.find("tell") if "You see" in event["text"])
    assert (result.entities["ann"]["at"], result.entities["ann"]["pos"]) == (None, [0, 1])
    held = run(ATTIC.replace("guest: {}", "guest: {speed: 4 if self.at = none else 0}"), 20, script)
    assert held.find("ack", ok=False)[0]["error"] == "You cannot move."
