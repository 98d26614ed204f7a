"""What a player can count on in a conversation."""

import shutil
from pathlib import Path

import pytest
from peers import player
from programs import ROOT, run, troupe, write_world
from recordings import entities_at, record, replayed, sessions
from servers import Server, serve
from test_dialogue import COUNTED, STAGE, counts, line, offers, play, refusals, said, words

TALK = "0 ann join\n0 ann talk to ada\n"
SPEECH = f"lines: [{line('one')}, {line('two')}, {line('three')}]"
QUEST = f"""
  quest: {{for: ada, on: talk, fire: once, {COUNTED}, lines: [{line("hi")}, {line("help")}],
    choices: {{accept: {{text: Yes., effects: other.n += 1}}}}}}
"""


def cuts(result):
    return [(e["tick"], e["reason"]) for e in result.find("cut")]


def with_settings(settings, dialogue):
    return STAGE.replace("world:\n", f"world:\n  dialogue: {{{settings}}}\n", 1) + dialogue


def test_talking_again_and_again_pays_a_guarded_reward_once():
    dialogue = f"  d: {{for: ada, on: talk, when: other.n = 0, {SPEECH}, after: other.n += 100}}"
    result = play(dialogue, 200, TALK + "0 ann talk to ada\n5 ann talk to ada\n15 ann talk to ada")
    assert (words(result), result.entities["ann"]["n"]) == (["one", "two", "three"], 100)
    assert not result.find("tell")


@pytest.mark.parametrize(
    "payment",
    [
        f"{SPEECH}, after: [world.cue = 1, world.afters += 1]",
        f"lines: [{line('one')}, {line('two', 10, 'effects: [world.cue = 1, world.afters += 1]')}]",
        f"lines: [{line('one', 10, 'until: world.tick > 60')}], after: [world.cue = 1, world.afters += 1]",
        f"{SPEECH}, after: world.afters += 1",
    ],
)
def test_a_copy_in_the_queue_does_not_pay_again(payment):
    dialogue = f"""
  d: {{for: person, on: wave, when: world.cue = 0, {payment}}}
rules:
  paid: {{for: world, when: afters > 0, effects: cue = 1}}
"""
    assert counts(play(dialogue, 200, "0 ann join\n" + "0 ann wave\n" * 3))[1] == 1


def test_a_copy_for_another_speaker_does_not_pay_again():
    dialogue = f"""
  d: {{for: person, on_seeing: wave, heard_by: actor, when: world.cue = 0, {SPEECH},
    after: [world.cue = 1, world.afters += 1]}}
"""
    assert counts(play(dialogue, 200, "0 ann join\n0 ann wave"))[1] == 1


def test_a_queued_dialogue_whose_reason_passed_for_another_cause_still_plays():
    dialogue = f"  d: {{for: ada, when: world.cue = 1, {COUNTED}, lines: [{line('one')}]}}"
    script = "".join(f"{tick} host set world.cue = {tick % 2}\n" for tick in range(1, 7))
    assert counts(play(dialogue, 60, script)) == (3, 3)


@pytest.mark.parametrize("earlier", ["", "  early: {for: ada, on: talk, when: n = 0, lines: [early]}"])
def test_the_answer_to_talk_is_picked_when_the_speaker_is_free(earlier):
    dialogue = f"""
  bark: {{for: ada, when: world.cue = 0, lines: [{line("bark")}], after: n = 1}}
  late: {{for: ada, on: talk, when: n = 1, lines: [late]}}
{earlier}
"""
    assert said(play(dialogue, 60, "0 ann join\n2 ann talk to ada")) == [(0, "bark"), (10, "late")]


def test_a_sequel_is_picked_when_its_speaker_is_free():
    dialogue = f"""
  ask: {{for: ada, on: talk, choices: {{go: {{text: Go., then: [poor, rich]}}}}}}
  busy: {{for: bo, when: world.cue = 0, lines: [{line("busy")}], after: n = 1}}
  poor: {{for: bo, when: n = 0, lines: [poor]}}
  rich: {{for: bo, lines: [rich]}}
"""
    assert words(play(dialogue, 60, TALK + "0 ann choose go")) == ["busy", "rich"]


def test_a_speaker_whose_while_fails_is_cut_off_in_that_tick_and_is_free():
    dialogue = f"""
  shop: {{for: ada, on: talk, while: n = 0, {COUNTED}, {SPEECH}, choices: {{buy: {{text: Buy.}}}}}}
  cry: {{for: ada, when: n = 1, lines: [help]}}
"""
    result = play(dialogue, 99, TALK + "13 host set ada.n = 1\n50 ann 1")
    assert said(result) == [(0, "one"), (10, "two"), (13, "help")]
    assert (cuts(result), offers(result), counts(result)) == ([(13, "while")], [], (1, 0))


@pytest.mark.parametrize(
    ("script", "heard"),
    [
        ("13 ann bye", ["hi", "help", "help"]),
        ("25 ann bye", ["hi", "help", "help"]),
        ("3 ann go yard\n20 ann go hall", ["hi", "hi", "help"]),
        ("13 ann leave\n900 ann join", ["hi", "help", "help"]),
        ("13 ann talk to bo", ["hi", "help", "help"]),
        ("", ["hi", "help", "help"]),
    ],
)
def test_a_once_only_quest_that_is_cut_off_goes_on_at_its_line(script, heard):
    result = play(
        QUEST, 1200, f"{TALK}{script}\n1000 ann talk to ada\n1000 ann choose accept\n1100 ann talk to ada"
    )
    assert (words(result), counts(result), result.entities["ann"]["n"]) == (heard, (1, 1), 1)
    assert len(cuts(result)) == 1


def test_a_dialogue_with_nothing_at_stake_starts_over():
    result = play(f"  d: {{for: ada, on: talk, {SPEECH}}}", 35, TALK + "13 ann bye\n20 ann talk to ada")
    assert words(result) == ["one", "two", "one", "two"]


@pytest.mark.parametrize("again", ["talk to ada", "recite"])
def test_a_dialogue_that_made_its_own_when_false_still_comes_to_its_after(again):
    cue = "for: ada, on: talk" if "talk" in again else "for: person, on: start recite"
    dialogue = f"  d: {{{cue}, when: world.befores = 0, {COUNTED}, {SPEECH}}}"
    result = play(dialogue, 99, f"0 ann join\n0 ann {again}\n13 ann stop\n13 ann bye\n20 ann {again}")
    assert (words(result), counts(result)) == (["one", "two", "two", "three"], (1, 1))


def test_the_reward_after_a_once_only_choice_is_not_lost():
    dialogue = f"""
  hub: {{for: ada, on: talk, choices: {{ask: {{text: Ask., fire: once, then: pay}}, no: {{text: No.}}}}}}
  pay: {{for: ada, {SPEECH}, after: world.afters += 1}}
"""
    script = "1 ann choose ask\n15 ann bye\n20 ann talk to ada\n60 ann talk to ada\n70 ann bye\n"
    result = play(dialogue, 99, TALK + script + "80 cy join\n80 cy talk to ada")
    assert (words(result), counts(result)[1]) == (["one", "two", "two", "three"], 1)
    assert [names for _, names in offers(result) if names] == [["ask", "no"], ["no"], ["ask", "no"]]


def test_a_conversation_does_not_own_what_it_did_not_start():
    result = play(f"  d: {{for: ada, when: n = 0, {COUNTED}, {SPEECH}}}", 60, TALK + "5 ann bye")
    assert (cuts(result), counts(result)) == ([], (1, 1))


def test_an_errand_outlasts_the_conversation_that_gave_it():
    dialogue = (
        f"  d: {{for: ada, on: talk, {COUNTED}, lines: [{line('go', 20, 'until: other.n = 1')}, good]}}"
    )
    result = play(dialogue, 99, TALK + "1 ann go yard\n40 ann wave")
    assert (cuts(result), counts(result)) == ([], (1, 1))


def test_a_step_that_stops_cuts_off_the_dialogue_that_times_it():
    dialogue = f"  poem: {{for: person, on: start recite, {COUNTED}, {SPEECH}}}"
    result = play(dialogue, 60, "0 ann join\n0 ann recite\n13 ann stop")
    assert (words(result), cuts(result), counts(result)) == (["one", "two"], [(13, "step")], (1, 0))


@pytest.mark.parametrize("keys", [COUNTED, "after: world.afters += 1"])
def test_what_when_fired_comes_back_by_itself(keys):
    dialogue = f"  d: {{for: ada, when: n = 0, while: world.cue = 0, {keys}, {SPEECH}}}"
    result = play(dialogue, 120, "13 host set world.cue = 1\n50 host set world.cue = 0")
    assert (words(result), counts(result)[1]) == (["one", "two", "two", "three"], 1)


def test_a_declined_question_does_not_nag_but_can_be_asked_for():
    dialogue = f"""
  d: {{for: ada, when: guest != none, heard_by: guest, fire: once, {COUNTED}, lines: [{line("well")}],
    choices: {{ok: {{text: Fine.}}}}}}
"""
    script = "0 ann join\n0 host set ada.guest = ann\n20 ann bye\n90 ann talk to ada\n90 ann choose ok"
    result = play(dialogue, 120, script)
    assert (said(result), cuts(result), counts(result)) == (
        [(0, "well"), (90, "well")],
        [(20, "declined")],
        (1, 1),
    )


@pytest.mark.parametrize(
    ("keys", "heard"),
    [
        ("interrupts: true, priority: 1", [(10, "two"), (13, "help"), (18, "two"), (28, "three")]),
        ("interrupts: true", [(10, "two"), (20, "three"), (30, "help")]),
        ("priority: 1", [(10, "two"), (20, "three"), (30, "help")]),
    ],
)
def test_only_a_higher_priority_that_interrupts_cuts_in(keys, heard):
    dialogue = f"""
  tale: {{for: ada, on: talk, {COUNTED}, {SPEECH}}}
  cry: {{for: ada, when: n = 1, {keys}, lines: [{line("help", 5)}]}}
"""
    result = play(dialogue, 60, TALK + "13 host set ada.n = 1")
    assert (said(result)[1:], counts(result)) == (heard, (1, 1))


def test_a_player_who_drops_comes_back_to_the_same_line_once_the_speaker_is_free():
    script = "13 ann leave\n20 cy join\n20 cy talk to ada\n30 ann join\n45 cy bye\n45 ann choose 1"
    result = play(QUEST, 99, TALK + script)
    assert said(result) == [(0, "hi"), (10, "help"), (20, "hi"), (30, "help"), (45, "help")]
    assert result.entities["ann"]["n"] == 1


def test_a_player_who_drops_comes_back_to_the_same_question():
    result = play(QUEST, 99, TALK + "30 ann leave\n40 ann join\n50 ann 1")
    assert offers(result) == [(20, ["accept"]), (30, []), (40, ["accept"]), (50, [])]
    assert (words(result), cuts(result), counts(result)) == (["hi", "help"], [], (1, 1))


def test_a_restart_brings_the_same_question():
    with serve(write_world(STAGE + QUEST), "--db", "test.db") as server:
        ann = player(server, "ann")
        ann.command("talk to ada")
        ann.until(lambda: any(event.get("choices") for event in ann.events))
    with Server("serve", "--db", "test.db", "--resume") as server:
        ann = player(server, "ann")
        ann.until(lambda: any(event.get("choices") for event in ann.events))
        ann.command('choose {"name": "accept", "dialogue": "quest"}')
    last = entities_at(sessions()[-1]["last_tick"])
    assert (last["ann"]["n"], last["world"]["befores"], last["world"]["afters"]) == (1, 1, 1)


@pytest.mark.parametrize(("tick", "fork_at"), [(15, None), (40, None), (40, 12), (40, 35)])
def test_a_conversation_that_the_first_release_saved_goes_on(tick, fork_at):
    shutil.copy(ROOT / f"tests/golden/talk_1_at_{tick}.db", "test.db")
    if fork_at:
        assert "dropped" not in troupe("fork", "test.db", "--at", fork_at).stderr
    with Server("serve", "--db", "test.db", "--resume") as server:
        ann = player(server, "ann")
        ann.command("choose 2")
    last = entities_at(sessions()[-1]["last_tick"])
    assert (last["ann"]["n"], last["world"]["befores"], last["world"]["afters"]) == (2, 1, 1)
    heard = [e["text"] for e in replayed() if e["event"] == "say"]
    assert heard.count("one") <= 1 and heard.count("three") <= 1


SHOP = f"""
  d:
    for: ada
    on: talk
    lines: [{line("well")}]
    choices:
      axe: {{text: Axe., when: world.cue = 1, effects: other.n = 1}}
      rope: {{text: Rope., when: world.cue < 2, effects: other.n = 2}}
      cap: {{text: Cap., effects: other.n = 3}}
"""


def test_a_choice_keeps_its_number_while_the_offer_changes():
    script = (
        "20 host set world.cue = 1\n30 host set world.cue = 2\n35 ann 1\n40 host set world.cue = 0\n45 ann 1"
    )
    result = play(SHOP, 60, TALK + script)
    numbers = [{c["name"]: c["number"] for c in e["choices"]} for e in result.find("choices")]
    assert numbers == [
        {"rope": 1, "cap": 2},
        {"axe": 3, "rope": 1, "cap": 2},
        {"cap": 2},
        {"rope": 1, "cap": 2},
        {},
    ]
    assert (refusals(result), result.entities["ann"]["n"]) == (["That is no longer possible."], 2)


@pytest.mark.parametrize(
    ("command", "got"),
    [
        ("5 ann 1", 0),
        ('5 ann choose {"name": "cap"}', 0),
        ("5 ann choose 1", 2),
        ("5 ann choose cap", 3),
        ("5 ann choose axe", 0),
        ('20 ann choose {"name": "cap"}', 3),
        ('20 ann choose {"name": "cap", "dialogue": "other"}', 0),
        ('20 ann choose {"number": 1}', 0),
    ],
)
def test_only_choose_waits_for_an_offer(command, got):
    result = play(SHOP, 60, TALK + command)
    assert (result.entities["ann"]["n"], len(refusals(result))) == (got, int(not got))


def test_a_number_that_waited_behind_another_command_picks_nothing():
    with serve(write_world(STAGE + SHOP)) as server:
        ann = player(server, "ann")
        ann.start("talk to ada")
        ann.start("wait 1")
        ann.command("1", ok=False)
        ann.command("1")


def test_choose_comes_before_a_worlds_own_verb_only_in_a_dialogue():
    world = STAGE.replace("[wave]", "[choose cap]") + SHOP
    result = run(world, 60, "0 ann join\n0 ann choose cap\n5 ann talk to ada\n5 ann choose cap")
    assert (len(result.find("done", action="wave")), result.entities["ann"]["n"]) == (1, 3)


@pytest.mark.parametrize(("timeout", "told"), [("2s", [60]), ("never", [])])
def test_a_player_is_told_of_a_timeout(timeout, told):
    result = run(with_settings(f"timeout: {timeout}", QUEST), 2000, TALK)
    assert [e["tick"] for e in result.find("tell", text="The conversation is over.")] == told


def test_each_next_ends_one_line():
    result = play(QUEST, 30, TALK + "0 ann next\n0 ann next\n9 ann next")
    assert (said(result), offers(result)) == ([(0, "hi"), (1, "help")], [(2, ["accept"])])
    assert refusals(result) == ["There is no line that you can skip."]


@pytest.mark.parametrize(("heard_by", "second"), [("here", 10), ("other", 3)])
def test_next_does_not_take_a_line_from_others(heard_by, second):
    dialogue = f"  d: {{for: ada, on: talk, heard_by: {heard_by}, {SPEECH}}}"
    assert said(play(dialogue, 12, "0 cy join\n" + TALK + "2 cy next\n3 ann next"))[1] == (second, "two")


def test_at_the_players_pace_each_line_waits_for_next():
    result = run(
        with_settings("pace: player", QUEST), 300, "0 cy join\n" + TALK + "100 ann next\n200 ann choose 1"
    )
    assert (said(result), counts(result)) == ([(0, "hi"), (100, "help")], (1, 1))
    assert all(e["waits"] for e in result.find("say"))


def test_a_when_only_guards_a_dialogue_that_a_then_names():
    dialogue = """
  hub: {for: ada, on: talk, lines: [hub], then: [confess, shrug]}
  confess: {for: ada, when: other.n > 0, lines: [confess]}
  shrug: {for: ada, lines: [shrug]}
"""
    assert words(play(dialogue, 200, TALK + "60 ann wave\n100 ann talk to ada")) == [
        "hub",
        "shrug",
        "hub",
        "confess",
    ]


def test_a_line_has_its_own_when_and_effects():
    lines = "[{text: a, when: n = 1}, {text: b$n, effects: n += 1}, {text: c, when: n = 1}]"
    assert words(play(f"  d: {{for: ada, when: world.cue = 0, lines: {lines}}}", 99)) == ["b1", "c"]


def test_played_counts_for_the_listener_and_not_for_a_bystander():
    dialogue = f"""  d: {{for: ada, on: talk, lines: [{line('"$(played(d)) $(played(d, other))"')}]}}"""
    script = "0 cy join\n" + TALK + "20 ann talk to ada\n40 ann bye\n41 cy talk to ada"
    assert words(play(dialogue, 60, script)) == ["0 0", "1 1", "2 0"]


def test_sequels_without_lines_that_lead_to_each_other_are_stopped():
    result = play("  a: {for: ada, on: talk, then: b}\n  b: {for: ada, then: a}", 200, TALK)
    assert ["without a line" in e["text"] for e in result.find("warning")] == [True]


def test_an_unknown_key_beside_text_is_named():
    world = write_world(STAGE + "  d: {for: ada, lines: [{text: Hi, unless: x}]}")
    assert "unknown key `unless`" in troupe("check", world, status=2).stderr


def test_why_says_whose_set_it_read():
    world = STAGE.replace("n: int,", "n: int, knows: 'set of [theft, plot]',").replace(
        "bo: {kind: person,", "bo: {kind: person, knows: [theft],"
    )
    record(write_world(world + "  d: {for: ada, when: plot in bo.knows or n > 0, lines: [a]}"), 1)
    assert "plot is not in bo.knows" in troupe("why", Path("test.db"), "ada").stdout
