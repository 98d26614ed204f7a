"""The harbour, as its players meet it."""

import re
import xml.etree.ElementTree as ET

from detective import HARBOUR, Detective, visit
from german import other_words, words_of
from programs import json_lines, run, troupe

DAWN = "until world.phase = day"
CALM = "until world.clock > 45"  # the crowd has left the square
UNWATCHED = "until not any(sees(r, self) for r in resident)"
WATCHED = "until sees(winnie, self) and winnie.facing = south"


def play(ticks, *options, **commands):
    script = "".join(f"0 {name} {line}\n" for name, lines in commands.items() for line in lines)
    return run(HARBOUR, ticks, script, "--threads", 1, *options)


def told(result, player):
    lines = (e for e in result.events if e["event"] in ("say", "tell") and player in e["listeners"])
    return "\n".join(e["text"] for e in lines)


def arrested(result):
    return re.findall(r"(?:informed that|Got you,) (\w+)", told(result, "ann"))


def test_a_detective_names_the_thief_from_what_a_player_is_told():
    thieves = set()
    for seed in (1, 2, 3):
        detective = Detective(seed)
        thief, verdict = detective.solve()
        assert f"silver polish! {thief}, how could you?" in verdict
        assert detective.interviews > 3
        thieves.add(thief)
    assert len(thieves) == 3


def test_the_constable_arrests_an_innocent_on_a_rumour_that_leads_back_to_the_liar():
    result = play(1400, "--db", "town.db", ann=["join"])
    world = result.entities["world"]
    (arrest,) = result.find("done", action="arrest")
    assert arrested(result) == [world["scapegoat"].title()] != [world["thief"].title()]
    story = troupe("why", "town.db", "tuck", "--deed", arrest["with"]["t"], "--at", arrest["tick"]).stdout
    assert "told tuck, in the action report" in story
    assert f"{world['liar']} made it up" in story


def test_a_theft_that_nobody_sees_goes_unpunished():
    result = play(
        3200, ann=["join", DAWN, "go to shop", CALM, UNWATCHED, "steal bun", "find tuck", "journal"]
    )
    assert "You remember: ann stole a bun" in told(result, "ann")
    assert result.find("ack", command="find tuck", ok=True)
    assert "ann" not in arrested(result)


def test_a_theft_that_is_seen_is_reported_and_punished():
    result = play(
        3200, ann=["join", DAWN, "go to shop", CALM, WATCHED, "steal bun", "until sentence > 0", "n", "i"]
    )
    assert any(e["text"].endswith("tells Constable Tuck that ann stole a bun.") for e in result.find("tell"))
    assert "ann" in arrested(result)
    assert "You carry a bun" not in told(result, "ann")
    assert result.find("ack", command="n", ok=False)


def test_a_thief_who_hides_unseen_is_forgotten():
    escape = ["steal bun", "hide in the apple barrel", "wait 95", "s", "find tuck", "i"]
    result = play(4400, ann=["join", DAWN, "go to shop", CALM, WATCHED, *escape])
    assert result.find("goal", actor="tuck", goal="justice", **{"with": {"t": "theft_2"}})
    assert "ann" not in arrested(result)
    assert "You carry a bun" in told(result, "ann")


def test_a_lie_puts_another_player_in_the_stocks_and_turns_people_against_them():
    lie = ["find agnes", "tell agnes that bob did it"]
    result = play(
        2600,
        ann=["join", DAWN, "go to well", CALM, *lie],
        bob=["join", DAWN, "go to stocks", "until sentence > 0", "until sentence = 0", *visit("agnes")],
    )
    assert "bob" in arrested(result)
    assert "I have heard about you." in told(result, "bob")


def test_two_wrong_names_close_the_case_and_a_latecomer_gets_the_next():
    first = play(0).entities["world"]
    wrong = [f"accuse {first['liar']}", f"accuse {first['scapegoat']}"]
    script = "".join(f"0 ann {line}\n" for line in ["join", DAWN, *wrong]) + "1000 bob join"
    result = run(HARBOUR, 2400, script)
    assert f'signed "{first["thief"].title()}"' in told(result, "ann")
    assert re.search(r"(?s)just missed a crime.*stolen again", told(result, "bob"))
    assert result.entities["ann"]["guesses"] == 2
    assert result.entities["world"]["thief"] != first["thief"]


def test_the_german_is_complete():
    (summary,) = json_lines(troupe("check", HARBOUR, "--json").stdout)
    assert (summary["warnings"], summary["untranslated"]) == (0, {"de": 0})


def test_a_case_is_played_in_german_and_replays():
    thief = play(0).entities["world"]["thief"]
    commands = [
        *[
            "join de",
            DAWN,
            "geh zum Brunnen",
            "schau",
            "untersuche Brunnen",
            "geh zum Laden",
            "wer trägt Holzschuhe",
        ],
        *["kaufe ein Brötchen", "warte 10", "finde Hob", "sprich mit Hob", "wähle Brötchen", "wähle bemerkt"],
        *[
            "wähle Leute",
            "wähle Guten Tag",
            "durchsuche das Salzfass",
            "versteck dich",
            "Tagebuch",
            "denk nach",
        ],
        *["warte 10", f"beschuldige {thief}"],
    ]
    result = play(2800, "--lang", "de", "--db", "fall.db", ann=commands)
    assert not result.find("ack", ok=False)
    assert "Ein dreifaches Hoch auf ann!" in told(result, "ann")
    targets = " ".join(target.text or "" for target in ET.parse(HARBOUR / "de.xlf").findall(".//{*}target"))
    german = {"ann", *words_of(re.sub(r"\{.*?\}|\$[\w.]+", "", targets))}
    assert other_words(told(result, "ann"), german) == set()
    assert "are the same" in troupe("replay", "fall.db", "--verify", "--threads", 2).stdout
