"""Words that players really type."""

import pytest
from programs import run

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
