"""Dialogue across edits, and what onlookers can answer."""

import pytest
from peers import host
from programs import run, troupe, write_world
from recordings import entities_at, record, replayed, sessions
from servers import Server

LESSON = """
kinds:
  tutor: {fields: {locked: bool, ready: bool}}
entities:
  ada: {kind: tutor}
dialogue:
  lesson:
    for: ada
    when: true
    fire: once
    before: locked = true
    after: locked = false
    lines:
      - {text: One., length: 5 ticks}
      - {text: Two., length: 5 ticks}
      - {text: Three., length: 5 ticks, until: ready}
      - {text: Four., length: 5 ticks}
"""
ONE = "      - {text: One., length: 5 ticks}\n"
TWO = "      - {text: Two., length: 5 ticks}\n"


def edit_at(tick, old, new):
    """Goes on for a second under the edit, and gives the lines said since, and Ada."""
    assert old in LESSON
    record(write_world(LESSON), tick)
    troupe("fork", "test.db", "--at", tick, "--world", write_world(LESSON.replace(old, new)))
    server = Server("serve", "--db", "test.db", "--resume")
    director = host(server)
    director.command("pause")
    for _ in range(20):
        director.command("step")
    server.stop()
    troupe("replay", "test.db", "--verify")
    said = [event["text"] for event in replayed() if event["event"] == "say"]
    return said, entities_at(sessions()[-1]["last_tick"])["ada"]


@pytest.mark.parametrize(
    ("tick", "old", "new", "rest"),
    [
        (7, ONE, "", ["Three."]),
        (7, TWO, "", ["Three."]),
        (7, ONE, "      - Zero.\n" + ONE, ["Three."]),
        (7, "Two.", "Second.", ["Three."]),
        (30, ONE + TWO, "", []),
        (30, TWO, TWO + "      - And a half.\n", []),
    ],
)
def test_an_edit_neither_repeats_a_line_nor_skips_an_until(tick, old, new, rest):
    said, ada = edit_at(tick, old, new)
    assert (said, ada["locked"]) == (rest, True)


def test_a_dialogue_that_is_deleted_midway_still_runs_its_after():
    said, ada = edit_at(7, LESSON[LESSON.index("dialogue:") :], "")
    assert (said, ada["locked"]) == ([], False)


def test_onlookers_answer_a_start_a_join_and_a_leave():
    world = """
world: {player: {kind: guest, at: hall}}
kinds: {room: {}, guest: {}, guard: {}}
entities: {hall: {kind: room}, near: {kind: guard, at: hall}, far: {kind: guard}}
actions:
  steal: {by: guest, with: {from: room}, takes: 5s, verbs: [rob $from]}
dialogue:
  hello: {for: guard, on_seeing: join, lines: [Hello $actor]}
  halt: {for: guard, on_seeing: start steal, lines: [Not $from]}
  goodbye: {for: guard, on_seeing: leave, lines: [Bye $actor]}
"""
    said = run(world, 300, "0 ann join\n50 ann rob hall\n200 ann leave\n").find("say")
    assert [(e["tick"], e["actor"], e["text"]) for e in said] == [
        (0, "near", "Hello ann"),
        (50, "near", "Not hall"),
        (200, "near", "Bye ann"),
    ]


SHOP = """
world: {player: {kind: guest, at: shop}}
kinds: {room: {}, guest: {fields: {coins: int}}, clerk: {}, ware: {}}
entities:
  shop: {kind: room}
  ada: {kind: clerk, at: shop}
  boss: {kind: clerk, at: shop}
  hat: {kind: ware, at: shop}
  lamp: {kind: ware, at: shop}
actions:
  point: {by: guest, with: {ware: ware}, verbs: [point at $ware]}
dialogue:
  sold: {for: boss, lines: [The $ware is $other's.], after: other.coins -= 1}
  sure: {for: clerk, heard_by: other, lines: [Sure?], choices: {yes: {text: Yes., then: sold}}}
  pitch: {for: ada, on_seeing: point, heard_by: actor, lines: [Nice.],
          choices: {buy: {text: Buy., then: sure}}}
  hello: {for: ada, on: talk, lines: [Hello.],
          choices: {a: {text: A., then: secret}, b: {text: B., then: muse}}}
  secret: {for: clerk, fire: once, lines: [The other door.]}
  muse: {for: guest, lines: [I am $self.]}
"""


def lines_in_shop(script):
    result = run(SHOP, 400, "0 ann join\n0 bob join\n" + script)
    return [(event["actor"], event["text"]) for event in result.find("say")], result.entities


def test_a_sequel_uses_earlier_parameters_undeclared_and_may_have_another_speaker():
    said, entities = lines_in_shop("0 bob point at lamp\n50 bob 1\n100 bob 1\n")
    assert (said[-1], entities["bob"]["coins"]) == (("boss", "The lamp is bob's."), -1)
    assert lines_in_shop("0 bob talk to ada\n0 bob choose 2\n")[0][-1] == ("bob", "I am bob.")


def test_a_sequel_that_does_not_name_the_player_is_once_for_all():
    said, _ = lines_in_shop(
        "0 ann talk to ada\n0 ann choose 1\n100 ann bye\n110 bob talk to ada\n110 bob choose 1\n"
    )
    assert [text for _, text in said] == ["Hello.", "The other door.", "Hello."]


def test_a_hundred_quick_deeds_each_get_their_line_and_reward():
    world = (
        SHOP + "  reward: {for: guest, on: point, lines: [{text: Oh., length: 1s}], after: coins += 1}\n"
    ).replace("on_seeing: point", "on_seeing: join")
    world = world.replace("The $ware is", "It is").replace("heard_by: actor, ", "")
    result = run(world, 2100, "0 ann join\n" + "0 ann point at hat\n" * 100)
    assert result.entities["ann"]["coins"] == len(result.find("say", dialogue="reward")) == 100


def test_why_does_not_credit_one_listener_with_what_another_heard():
    world = SHOP.replace("on: talk,", "on: talk, fire: once,")
    record(write_world(world), 99, "0 ann join\n0 bob join\n0 bob talk to ada\n0 bob choose b\n")
    answer = troupe("why", "test.db", "ada").stdout
    assert "hello(ann) has not played" in answer and "hello(bob) has played once" in answer
