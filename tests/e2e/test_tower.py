"""The tower, played as its visitors would."""

import random

import pytest
from programs import WORLDS, run

TOWER = WORLDS / "tower"
STAFF = ("ada", "boris", "greta")
TOPICS = ["the_signal", "the_file", "the_plan"]
MINUTE = 1200


def follow(name, tick=0):
    """The script of a visitor who does what Greta asks."""
    commands = [
        "join",
        "until greta.doing = beckon and greta.at = foyer_1",
        "go to first floor",
        "until greta.doing = beckon and greta.at = lift and lift.doors = open and lift.stop = foyer_1",
        "enter elevator",
        "until greta.at = foyer_3 and lift.doors = open and lift.stop = foyer_3",
        "leave elevator",
        "until greta.at = meeting_room",
        "go to meeting room",
    ]
    return "".join(f"{tick} {name} {command}\n" for command in commands)


def explained(session):
    return [event["with"]["topic"] for event in session.find("done", action="explain")]


def in_meeting(session, *names):
    return all(session.entities[name]["at"] == "meeting_room" for name in names)


def test_alone_ada_reads_the_file_and_the_staff_meet():
    session = run(TOWER, 60 * MINUTE)
    assert "the_file" in session.entities["ada"]["memories"]["knows"]
    assert in_meeting(session, *STAFF)
    assert not session.find("stuck")
    assert session.events[-1]["tick"] < 2 * MINUTE


def test_without_the_red_card_ada_is_stuck_once_and_goes_for_it_when_it_is_back():
    script = """0 host set red_card.at = none
2000 host expect ada.at = meeting_room and the_file not in ada.memories.knows
2001 host set red_card.at = office"""
    session = run(TOWER, 4 * MINUTE, script)
    [stuck] = session.find("stuck")
    assert (stuck["actor"], stuck["goal"]) == ("ada", "read_up")
    assert "card" in stuck["reason"]
    assert session.find("start", actor="ada", tick=2001)
    assert "the_file" in session.entities["ada"]["memories"]["knows"]
    assert in_meeting(session, *STAFF)


def test_losing_the_red_card_midway_is_noticed_at_once():
    session = run(TOWER, 2 * MINUTE, "50 host set red_card.at = none")
    assert [(e["tick"], e["actor"]) for e in session.find("stuck")] == [(50, "ada")]
    assert in_meeting(session, *STAFF)


def test_a_visitor_who_dawdles_is_coaxed_and_then_crossly():
    session = run(TOWER, 3 * MINUTE, "0 ann join")
    said = [event["dialogue"] for event in session.find("say", actor="greta")]
    assert said[0] == "greeting"
    assert said.index("coax") < said.index("coax_crossly")
    assert not session.find("stuck")


@pytest.mark.parametrize("arrival", [0, 137, 3000])
def test_a_visitor_who_follows_learns_everything_in_order(arrival):
    session = run(TOWER, arrival + 4 * MINUTE, follow("ann", arrival))
    assert explained(session) == TOPICS
    assert sorted(session.entities["ann"]["memories"]["knows"]) == sorted(TOPICS)
    assert in_meeting(session, "ann", *STAFF)
    assert not session.find("ack", ok=False)


def test_talking_to_ada_holds_her_errand_and_bye_resumes_it():
    session = run(TOWER, 3 * MINUTE, "0 ann join\n5 ann talk to ada\n400 ann bye")
    steps = [event["tick"] for event in session.find("done", actor="ada")]
    assert steps[0] == 420
    assert "the_file" in session.entities["ada"]["memories"]["knows"]


def test_when_the_visitor_leaves_greta_goes_back_up():
    session = run(TOWER, 4 * MINUTE, "0 ann join\n700 ann leave")
    assert session.find("dropped", actor="greta", tick=700)
    assert in_meeting(session, *STAFF)


@pytest.mark.parametrize("second", [0, 800, 3000])
def test_two_visitors_both_hear_the_meeting(second):
    session = run(TOWER, second + 3 * MINUTE, follow("ann") + follow("bob", second))
    for name in ("ann", "bob"):
        assert sorted(session.entities[name]["memories"]["knows"]) == sorted(TOPICS)
    assert explained(session) == TOPICS * (2 if second == 3000 else 1)
    assert not session.find("say", dialogue="coax_crossly")


def test_greta_goes_on_at_once_when_a_dawdler_comes_at_last():
    script = follow("ann").replace("0 ann until greta.doing = beckon and greta.at = foyer_1\n", "")
    script = "0 ann join\n" + script.replace("0 ann join\n", "").replace("0 ann", "2400 ann")
    session = run(TOWER, 4 * MINUTE, script)
    assert [e for e in session.find("start", actor="greta") if 2400 <= e["tick"] <= 2425]
    assert explained(session) == TOPICS


MISCHIEF = [
    *(f"go to {room}" for room in ("lobby", "security", "corridor", "meeting room")),
    *(f"{verb} {floor} floor" for verb in ("go to", "press") for floor in ("first", "second", "third")),
    *("press button", "enter elevator", "leave elevator", "talk to greta", "talk to ada", "1", "bye"),
]


@pytest.mark.parametrize("seed", range(6))
def test_whatever_visitors_do_the_staff_settle_once_they_have_gone(seed):
    dice = random.Random(seed)
    mischief = [
        f"{tick} {dice.choice(['ann', 'bob'])} {dice.choice(MISCHIEF)}" for tick in range(1, 3000, 12)
    ]
    script = ["0 ann join", "0 bob join", *mischief, "3500 ann leave", "3500 bob leave"]
    session = run(TOWER, 6000, "\n".join(script))
    assert "the_file" in session.entities["ada"]["memories"]["knows"]
    assert in_meeting(session, *STAFF)
    assert session.events[-1]["tick"] < 5500


def test_the_doors_wait_for_a_visitor_who_takes_five_seconds_to_type():
    lines = follow("ann").splitlines()
    script = [slow for line in lines for slow in ([line, "0 ann wait 5"] if "until" in line else [line])]
    session = run(TOWER, 4 * MINUTE, "\n".join(script))
    assert not session.find("ack", ok=False)
    assert explained(session) == TOPICS


def test_a_visitor_who_has_arrived_is_told_who_is_missing_and_is_not_sent_back():
    session = run(TOWER, 4 * MINUTE, follow("ann") + "300 bob join")
    [arrival] = [e["tick"] for e in session.find("done", actor="ann") if e["with"] == {"to": "meeting_room"}]
    heard = [e["text"] for e in session.find("say") if e["tick"] >= arrival and "ann" in e["listeners"]]
    assert heard == ["Take a seat, ann. We cannot begin without bob."]


def test_a_visitor_who_has_heard_it_all_holds_up_no_later_meeting():
    session = run(TOWER, 6 * MINUTE, follow("ann") + "2900 ann go to third floor\n" + follow("bob", 3000))
    assert sorted(session.entities["bob"]["memories"]["knows"]) == sorted(TOPICS)
