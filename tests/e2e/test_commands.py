"""What players, hosts and scripts can say in a session."""

from pathlib import Path

import pytest
from programs import WORLDS, run, troupe, write_world

SHOP = """
world: {languages: [en, de], player: {kind: person, at: shop}}
kinds:
  room: {}
  item: {fields: {price: int, cost: {type: int, seen_by: host}}}
  person: {fields: {coins: {type: int, start: 5}, pose: [standing, seated]}}
entities:
  shop: {kind: room, title: the shop, description: Dusty shelves.}
  cellar: {kind: room}
  red: {kind: item, title: {en: the red apple, de: der rote Apfel}, at: shop, price: 2, cost: 77}
  green: {kind: item, title: the green apple, aliases: [granny], at: shop}
  nail: {kind: item, title: a nail, count: 3, at: shop}
  gem: {kind: item, title: the gem, at: shop, hidden: true}
  wine: {kind: item, title: the wine, at: cellar}
actions:
  take:
    by: person
    with: {it: item}
    needs: {check: it.at = self.at, else: {en: It is not lying here., de: Das liegt hier nicht.}}
    effects: it.at = self
    takes: 1s
    verbs: {en: [take $it, pick up the $it], de: [nimm $it]}
  drop: {by: person, with: {it: item}, needs: it.at = self, effects: it.at = self.at, verbs: [drop $it, drop]}
  tip: {by: person, with: {n: 1..3}, effects: coins -= n, verbs: [tip $n coins]}
  pose: {by: person, with: {way: [standing, seated]}, effects: pose = way, verbs: [be $way]}
"""


def play(*commands, world=SHOP, options=()):
    return run(world, 200, "".join(f"0 ann {command}\n" for command in ("join", *commands)), *options)


def answers(result):
    return [ack.get("error", True) for ack in result.find("ack")]


def told(result):
    return "\n".join(event["text"] for event in result.find("tell"))


@pytest.mark.parametrize(
    "command",
    [
        "take red",
        "TAKE The Red Apple!",
        "pick up red",
        "pick up the red app",
        "nimm den rote Apfel",
        'do take {"it":"red"}',
    ],
)
def test_wordings_of_one_step(command):
    result = play(command)
    assert [(ack["tick"], ack["ok"]) for ack in result.find("ack")] == [(20, True)]
    assert result.entities["red"]["at"] == "ann"


def test_a_vague_command_is_asked_about_and_the_next_line_answers():
    result = play("take apple", "green")
    assert answers(result) == ["Which do you mean: the red apple or the green apple?", True]
    assert result.entities["green"]["at"] == "ann"


def test_what_a_verb_leaves_out_is_asked_for():
    result = play("take", "red", "tip 2")
    assert answers(result)[:2] == ["Which do you mean: the red apple, the green apple or a nail?", True]
    assert "Did you mean" in answers(result)[2]


def test_each_player_is_answered_in_their_own_language():
    script = "0 ann join\n0 uwe join de\n0 ann take red\n30 ann take red\n30 uwe take red\n40 host kick uwe"
    result = run(SHOP, 50, script)
    assert answers(result) == [True, "It is not lying here.", "Das liegt hier nicht.", True]
    assert [ack["actor"] for ack in result.find("ack")] == ["ann", "ann", "uwe", "host"]
    assert result.find("leave", entity="uwe", kind="person")


def test_needs_settle_what_words_leave_open():
    result = play("take granny", "take apple", "take nail", "drop nail", "drop red", "drop")
    assert answers(result) == [True] * 6
    assert {result.entities[name]["at"] for name in ("red", "green", "nail_1")} == {"shop"}


def test_numbers_and_words_as_parameters():
    result = play("tip 2 coins", "tip 9 coins", "be seated")
    assert answers(result) == [True, "That takes a number from 1 to 3.", True]
    assert (result.entities["ann"]["coins"], result.entities["ann"]["pose"]) == (3, "seated")


def test_what_is_hidden_or_elsewhere_reads_like_what_does_not_exist():
    result = play("take gem", "take wine", "take unicorn", 'do take {"it":"gem"}', 'do take {"it":"unicorn"}')
    refusals = answers(result)
    assert refusals[:3] == [f'You see no "{name}" here.' for name in ("gem", "wine", "unicorn")]
    assert refusals[3] == refusals[4]


def test_a_refusal_is_in_the_readers_language():
    assert answers(play("take red", "take red", options=("--lang", "de-AT")))[1] == "Das liegt hier nicht."


def test_looking_shows_what_may_be_seen_and_done():
    text = told(play("look", "examine red apple", "take red", "inventory", "help"))
    for expected in (
        "You are in the shop. Dusty shelves.",
        "take green apple",
        "price: 2",
        "You carry the red apple.",
    ):
        assert expected in text
    assert "take ITEM" in text
    assert not any(secret in text for secret in ("gem", "wine", "77"))


def test_a_mistyped_command_gets_the_nearest():
    assert answers(play("tkae red apple", "lok")) == [
        "I don't understand that. Did you mean `take red apple`?",
        "I don't understand that. Did you mean `look`?",
    ]


def test_stop_calls_off_the_step_and_what_is_queued():
    result = run(SHOP, 60, "0 ann join\n0 ann take red\n0 ann take green\n5 ann stop\n")
    assert [(ack["tick"], ack["ok"]) for ack in result.find("ack")] == [(5, False), (5, False), (5, True)]
    assert result.entities["red"]["at"] == "shop"


def test_until_holds_later_commands_back():
    script = "0 ann join\n0 ann until coins = 9\n0 ann leave\n30 host set ann.coins = 9\n"
    assert [event["tick"] for event in run(SHOP, 60, script).find("leave")] == [31]


def test_a_removed_player_can_start_again():
    result = run(SHOP, 9, "0 ann join\n1 host set remove ann\n2 ann look\n3 ann join\n4 ann look\n")
    assert [ack["ok"] for ack in result.find("ack")] == [True, False, True]


def test_expect_comes_after_everything_of_its_tick():
    run(SHOP, 5, "5 host expect red.price = 3\n5 host set red.price = 3\n")


@pytest.mark.parametrize(
    ("script", "status", "message"),
    [
        (
            "3 host expect red.price = 9",
            1,
            "s.txt:1:1: at tick 3, this does not hold: red.price = 9 (red.price is 2)",
        ),
        ("0 ann join\n0 ann until false\n0 ann expect true", 1, "s.txt:3:1:"),
        ("10 host expect true", 1, "s.txt:1:1: at tick 9, the run ends before this `expect`"),
        ("0 ann join\n0 ann until false\n0 ann expect true\n3 host kick ann", 1, "s.txt:3:1:"),
        ("\n3 host set red.prise = 9", 2, "price"),
        ("3 host sett red.price = 9", 2, "did you mean `set`"),
        ("0 red join", 2, "in use"),
        ("0 ann join\n1 anne look", 2, "did you mean `ann`"),
        ("ann join", 2, "s.txt:1:1: a line begins with its tick"),
        ("0 ann", 2, "no command"),
    ],
)
def test_a_scripts_faults_name_their_line(script, status, message):
    Path("s.txt").write_text(script)
    assert (
        message in troupe("run", write_world(SHOP), "--ticks", 9, "--script", "s.txt", status=status).stderr
    )


def test_a_script_as_people_save_it():
    clean = run(SHOP, 60, "0 ann join\n0 ann take red\n30 host set red.price = 4\n")
    messy = run(
        SHOP, 60, "\ufeff# A test\r\n\r\n30\tHOST  set red.price = 4 # up\r\n 0 ann JOIN \r\n0 Ann take red"
    )
    assert (messy.entities, answers(messy)) == (clean.entities, [True, True])


def test_under_turns_time_passes_only_with_commands():
    world = SHOP.replace("world: {", "world: {clock: turns, ")
    run(world, 9000, "0 ann join\n500 ann take red\n9000 host expect world.tick = 21 and red.at = ann\n")
    run(world, 100, "0 ann join\n500 host expect true\n", status=1)


def test_the_compass_walks_at_the_kinds_speed():
    world = "world: {player: {kind: scout, pos: [0, 1]}}\nmap: {size: [4, 2]}\nkinds: {scout: {speed: 4}}"
    result = play("e", "go north", "n", "EAST", world=world)
    assert answers(result) == [True, True, "The way is blocked.", True]
    assert result.entities["ann"]["pos"] == [2, 0]
    assert result.find("ack")[1]["tick"] == 9


def test_every_command_has_help_with_an_example():
    listed = troupe("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in listed.split("\n")]
    assert len(commands) >= 12
    for command in commands:
        text = troupe(command, "--help").stdout
        assert "--json" in text
        assert f"troupe {command}" in text.split("Example:")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "did you mean `run`"),
        (["run"], "too few arguments"),
        (["run", WORLDS / "tower", "--tciks", "1"], "did you mean --ticks"),
        (["run", WORLDS / "tower", "--ticks", "-1"], "whole number"),
        (["run", WORLDS / "tower", "--script", "missing.txt"], "missing.txt"),
        (["run", "nowhere"], "nowhere"),
    ],
)
def test_bad_usage_gets_one_line(arguments, message):
    assert [message in line for line in troupe(*arguments, status=2).stderr.splitlines()] == [True]
