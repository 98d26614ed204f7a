"""The factory sample, played to its end."""

import re
import shutil
from pathlib import Path

import pytest
from peers import Peer
from programs import WORLDS, run, troupe
from servers import serve

FACTORY = WORLDS / "factory"
WALKTHROUGH = (FACTORY / "walkthrough.txt").read_text()
TEN_MINUTES = 12000


def test_it_is_fully_translated_and_nothing_in_it_is_dead():
    done = troupe("check", FACTORY)
    assert "0 errors, 0 warnings" in done.stdout


@pytest.mark.parametrize(("language", "last_words"), [("en", "The end."), ("de", "Ende.")])
def test_the_walkthrough_hears_both_tiers_and_ends_within_ten_minutes(language, last_words):
    result = run(FACTORY, TEN_MINUTES, WALKTHROUGH, "--lang", language)
    assert result.find("ack", ok=False) == []
    heard = {e["dialogue"] for e in result.find("say")}
    files = [path for tier in ("tier1", "tier2") for path in (FACTORY / "dialogue" / tier).iterdir()]
    assert heard >= {name for path in files for name in re.findall(r"tier\d\.\w+", path.read_text())}
    assert len(heard & {"mood.load_flat", "mood.load_cheerful", "mood.load_afraid"}) >= 2
    [end] = result.find("say", text=last_words)
    assert end["tick"] > TEN_MINUTES / 2
    assert all(e["audio"] for e in result.find("say", dialogue="storm.warning"))


def test_the_first_ore_grants_the_recipes_before_the_line_once_per_player_ever():
    script = """
0 ann join
0 ann mine
0 ann until played(tier1.discover_iron_ingot) > 0
0 ann smelt
0 ann leave
600 ann join
600 ann mine
700 bob join
700 bob mine
"""
    result = run(FACTORY, 1100, script)
    lines = result.find("say", text="Iron. I know what to do with iron.")
    assert [e["actor"] for e in lines] == ["ann", "bob"]
    assert result.find("ack", ok=False) == []
    just_before = run(FACTORY, lines[0]["tick"] - 1, script)
    assert sorted(just_before.entities["ann"]["recipes"]) == ["handcraft_iron_ingot", "smelt_iron_ingot"]


def test_it_can_be_played_in_german():
    script = "0 jan join de\n0 jan grabe\n0 jan öffne ofen\n0 jan geh zum Wrack\n0 jan denk nach"
    result = run(FACTORY, 900, script, "--lang", "de")
    assert result.find("ack", ok=False) == []
    assert result.entities["jan"]["at"] == "wreck"
    assert result.find("say", dialogue="hint.ore") or result.find("say", dialogue="hint.ingots")


OPENING = {
    "en": [
        "Power is back. I do not know where I am.",
        "There is ore here. I could mine it.",
        "That worked.",
        "Iron. I know what to do with iron.",
        "Heat it until it gives in.",
    ],
    "de": [
        "Der Strom ist wieder da. Ich weiß nicht, wo ich bin.",
        "Hier liegt Erz. Ich könnte es abbauen.",
        "Das hat geklappt.",
        "Eisen. Damit kann ich etwas anfangen: erhitzen, bis es nachgibt.",
    ],
}


def host_of(server):
    return Peer(server).enter(role="host", key=server.host_key)


def heard(player):
    """What it has been told, but for what comes with the passing of time."""
    player.catch_up()
    timed = ("storm.warning", "mood.panic", "hint.reminder")
    return [
        (e["actor"], e["text"]) for e in player.events if e["event"] == "say" and e["dialogue"] not in timed
    ]


def test_two_players_each_hear_only_their_own_ai_in_their_own_language():
    with serve(FACTORY) as server:
        ann = Peer(server).enter("ann", language="en")
        jan = Peer(server).enter("jan", language="de")
        ann.command("mine")
        jan.command("grabe")
        host_of(server).command("speed 10")
        ann.until(lambda: OPENING["en"][-1] in ann.heard("say"))
        jan.until(lambda: OPENING["de"][-1] in jan.heard("say"))
        assert heard(ann) == [("ann", text) for text in OPENING["en"]]
        assert heard(jan) == [("jan", text) for text in OPENING["de"]]


def test_after_a_crash_and_an_edit_the_tutorial_goes_on_and_nothing_is_said_twice():
    world = Path(shutil.copytree(FACTORY, "factory"))
    with serve(world) as server:
        ann = Peer(server).enter("ann")
        host_of(server).command("speed 10")
        ann.until(lambda: len(ann.heard("say")) == 2)
        ann.command("look")
        server.kill()
    (world / "dialogue" / "a_new.yaml").write_text(
        "dialogue: {added: {set: tier1, priority: -1, when: memories.items.iron_ore >= 1, lines: [New.]}}"
    )
    with serve(world, "--resume") as server:
        ann = Peer(server).enter("ann")
        ann.command("mine")
        host_of(server).command("speed 10")
        ann.until(lambda: "New." in ann.heard("say"))
        assert heard(ann) == [("ann", text) for text in [*OPENING["en"][2:], "New."]]
