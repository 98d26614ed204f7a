"""Carrying a session over to an edited world, as `fork --world` shows it."""

from pathlib import Path

import pytest
from programs import WORLDS, troupe, write_world
from recordings import answer, entities_at, record, sessions

INN = """
world: {title: The Inn, languages: [en, de], player: {kind: person, at: bar}}
kinds:
  room: {fields: {exits: set of room}}
  rat: {}
  person:
    description: Someone.
    fields:
      coins: {type: int, start: 3}
      mood: {cheer: {type: int, start: 50}}
      pose: [standing, seated, asleep]
      skills: set of [cook, ride]
      home: room
      motto: text
entities:
  bar: {kind: room, title: the bar, exits: [yard]}
  yard: {kind: room, title: the yard}
  bo: {kind: person, title: Bo, at: bar, home: yard, motto: {en: Cheers, de: Prost}}
  cy: {kind: person, title: Cy, at: bar}
  old_rat: {kind: rat, at: yard}
"""
EVENING = """\
0 ann join
1 host set bo.coins = 40
1 host set bo.pose = asleep
1 host set bo.skills += cook
1 host set bo.skills += ride
1 host set cy.title = "Cy the Bold"
2 host set remove old_rat
3 host set spawn rat in bar
"""


def fork_under(*edits, world=INN, script=EVENING, loses=False):
    """Gives the entities after the edits, each (old text, new text), and the losses."""
    record(write_world(world), 10, script)
    for old, new in edits:
        assert old in world
        world = world.replace(old, new)
    fork = ["fork", "test.db", "--at", 10, "--world", write_world(world)]
    if loses:
        troupe(*fork, status=2)
        fork.append("--accept-losses")
    forked = answer(*fork)
    assert sessions()[-1]["segments"][0]["losses"] == forked["losses"]
    return entities_at(10), "\n".join(forked["losses"])


@pytest.mark.parametrize("name", ["tower", "factory", "village"])
def test_a_plain_fork_starts_from_that_very_state(name):
    record(WORLDS / name, 500, "0 ann join\n")
    forked = answer("fork", "test.db", "--at", 321, "--world", WORLDS / name)
    assert forked == {"session": 2, "parent": 1, "tick": 321, "exact": True, "losses": []}
    assert entities_at(321) == entities_at(321, "--session", 1)
    assert [(s["first_tick"], s["last_tick"], s["parent"]) for s in sessions()] == [
        (0, 500, None),
        (321, 321, 1),
    ]
    # Only the parent knows what led to that moment.
    fork, parent = (
        answer("why", "test.db", "ann"),
        answer("why", "test.db", "ann", "--session", 1, "--at", 321),
    )
    assert [fork["plan"], *(line.split()[:2] for line in fork["dialogue"])] == [
        parent["plan"],
        *(line.split()[:2] for line in parent["dialogue"]),
    ]
    troupe("replay", "test.db", "--verify")


def test_reordering_changes_nothing():
    entities, losses = fork_under(
        ("[standing, seated, asleep]", "[standing, asleep, seated]"),
        ("  rat: {}\n", ""),
        ("kinds:\n", "kinds:\n  rat: {}\n"),
        ("      home: room\n", ""),
        ("      coins:", "      home: room\n      coins:"),
    )
    assert entities == entities_at(10, "--session", 1)
    assert not losses


def test_what_is_new_gets_its_start_and_what_was_removed_stays_so():
    entities, losses = fork_under(
        ("      home: room\n", "      home: room\n      age: {type: int, start: 30}\n      friend: person\n"),
        ("title: Bo,", "title: Bo, age: 61, friend: di,"),
        ("exits: [yard]}", "exits: [yard, loft]}\n  loft: {kind: room}\n  di: {kind: person, at: loft}"),
    )
    assert [entities[name]["age"] for name in ("ann", "bo", "cy", "di")] == [30, 61, 30, 30]
    assert (entities["bo"]["friend"], entities["bo"]["coins"], entities["di"]["at"]) == ("di", 40, "loft")
    assert entities["bar"]["exits"] == ["yard", "loft"]
    assert "old_rat" not in entities
    assert entities["rat_1"]["at"] == "bar"
    assert not losses


def test_presentation_follows_the_files_unless_play_changed_it():
    entities, losses = fork_under(
        ("title: Bo,", "title: Old Bo, aliases: [barman],"),
        ("title: Cy,", "title: Cyril,"),
        ("Someone.", "A guest."),
        ("The Inn", "The Pub"),
    )
    assert [entities[name]["title"] for name in ("world", "bo", "cy")] == ["The Pub", "Old Bo", "Cy the Bold"]
    assert entities["bo"]["aliases"] == ["barman"]
    assert entities["ann"]["description"] == entities["cy"]["description"] == "A guest."
    assert losses == "cy.title keeps its value: its edited start is for new sessions"


def test_an_edited_start_is_taken_unless_play_has_changed_the_value():
    entities, losses = fork_under(("start: 3", "start: 7"), ("title: Cy,", "title: Cy, hidden: true,"))
    assert [entities[name]["coins"] for name in ("ann", "bo", "cy")] == [7, 40, 7]
    assert entities["cy"]["hidden"]
    assert losses == "bo.coins keeps its value: its edited start is for new sessions"


def test_sets_are_merged_cell_by_cell():
    world = INN.replace("title: Cy,", "title: Cy, skills: [cook],")
    entities, _ = fork_under(
        ("exits: [yard]}", "exits: []}"),
        ("title: the yard", "title: the yard, exits: [bar]"),
        ("skills: [cook]", "skills: [cook, ride]"),
        world=world,
        script="1 host set bar.exits += bar\n1 host set cy.skills -= cook\n",
    )
    assert (entities["bar"]["exits"], entities["yard"]["exits"]) == (["bar"], ["bar"])
    assert entities["cy"]["skills"] == ["ride"]


def test_places_follow_the_files_but_players_stay():
    entities, _ = fork_under(("person, at: bar", "person, at: yard"), ("Cy, at: bar", "Cy, at: yard"))
    assert (entities["ann"]["at"], entities["cy"]["at"]) == ("bar", "yard")


def test_nothing_follows_into_itself_or_into_what_was_removed():
    entities, losses = fork_under(
        ("Bo, at: bar", "Bo, at: cy"),
        ("rat, at: yard", "rat, at: bar"),
        ("di: {kind: rat, at: bar}", "di: {kind: rat, at: yard}"),
        world=INN + "  di: {kind: rat, at: bar}\n",
        script="1 host set cy.at = bo\n1 host set remove yard\n",
    )
    assert [entities[name]["at"] for name in ("bo", "cy", "old_rat", "di")] == ["bar", "bo", "bar", "bar"]
    assert "inside itself" in losses and "removed in play" in losses


def test_values_that_no_longer_fit_are_listed():
    entities, losses = fork_under(
        ("start: 3}", "start: 3, max: 10}"),
        ("seated, asleep]", "seated]"),
        ("[cook, ride]", "[ride]"),
        ("{cheer: {type: int, start: 50}}", "{cheer: bool}"),
        ("      motto: text\n", ""),
        (", motto: {en: Cheers, de: Prost}", ""),
        loses=True,
    )
    bo = entities["bo"]
    assert (bo["coins"], bo["pose"], bo["skills"], bo["mood"]) == (10, "standing", ["ride"], {"cheer": False})
    assert sorted(line.split()[0] for line in losses.splitlines()) == [
        "bo.coins",
        "bo.mood.cheer",
        "bo.motto",
        "bo.pose",
        "bo.skills",
    ]
    assert entities_at(10, "--session", 1)["bo"]["motto"] == "Cheers"


def test_entities_and_kinds_that_are_gone_take_their_references_along():
    entities, losses = fork_under(
        ("  yard: {kind: room, title: the yard}\n", ""),
        ("[yard]", "[]"),
        ("home: yard", "home: bar"),
        ("  rat: {}\n", ""),
        ("  old_rat: {kind: rat, at: yard}\n", ""),
        loses=True,
    )
    assert sorted(entities) == ["ann", "bar", "bo", "cy", "world"]
    assert (entities["bar"]["exits"], entities["bo"]["home"]) == ([], "bar")
    assert "yard is dropped" in losses
    assert "rat_1 is dropped" in losses


def test_an_entity_may_change_its_kind():
    entities, _ = fork_under(
        ("  rat: {}\n", "  rat: {}\n  keeper: {is: person, fields: {keys: {type: int, start: 2}}}\n"),
        ("bo: {kind: person", "bo: {kind: keeper"),
    )
    assert (entities["bo"]["kind"], entities["bo"]["coins"], entities["bo"]["keys"]) == ("keeper", 40, 2)


def test_texts_follow_their_languages():
    entities, _ = fork_under(("[en, de]", "[de, fr, en]"))
    assert (entities["bo"]["motto"], entities["cy"]["title"]) == ("Prost", "Cy the Bold")


def test_whoever_loses_their_tile_moves_to_the_nearest():
    field = """
map: {rows: ["....", "....", "...."], legend: {".": floor, "#": wall}}
kinds: {cow: {}}
entities: {daisy: {kind: cow, pos: [0, 0]}, rosie: {kind: cow, pos: [0, 1]}}
"""
    script = "1 host set daisy.pos = [3, 2]\n1 host set rosie.pos = [1, 1]\n"
    entities, losses = fork_under(('["....", "....", "...."]', '["...", ".#."]'), world=field, script=script)
    assert (entities["daisy"]["pos"], entities["rosie"]["pos"]) == ([2, 1], [1, 0])
    assert "daisy.pos (and 1 more) moves" in losses


@pytest.mark.parametrize(
    ("edit", "words"), [("  ann: {kind: person}\n", "a player's name"), ("  ed: {kind: persno}\n", "person")]
)
def test_a_world_that_cannot_take_the_session_changes_nothing(edit, words):
    record(write_world(INN), 10, EVENING)
    before = Path("test.db").read_bytes()
    assert words in troupe("fork", "test.db", "--at", 10, "--world", write_world(INN + edit), status=2).stderr
    assert Path("test.db").read_bytes() == before
