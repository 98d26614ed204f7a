"""The tower, played as its visitors would."""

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
