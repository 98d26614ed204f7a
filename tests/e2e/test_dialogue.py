"""Dialogue, through `troupe run`."""

import hashlib
import itertools
import shutil
import struct
import wave
from pathlib import Path

import pytest
from programs import ROOT, run, write_world

STAGE = """
world:
  languages: [en, de]
  player: {kind: person, at: hall}
  fields: {cue: int, befores: int, afters: int}
kinds:
  room: {}
  person: {fields: {n: int, guest: person}}
entities:
  hall: {kind: room}
  yard: {kind: room}
  ada: {kind: person, at: hall}
  bo: {kind: person, at: hall}
actions:
  go: {by: person, with: {to: room}, effects: self.at = to, takes: 5 ticks, verbs: [go $to]}
  wave: {by: person, effects: n += 1, verbs: [wave]}
  recite: {by: person, takes: dialogue, verbs: [recite]}
dialogue:
"""
COUNTED = "before: world.befores += 1, after: world.afters += 1"


def line(text, ticks=10, more=""):
    return f"{{text: {text}, length: {ticks} ticks{more and ', ' + more}}}"


def play(dialogue, ticks, script="", language="en"):
    return run(STAGE + dialogue, ticks, script, "--lang", language)


def said(result):
    return [(e["tick"], e["text"]) for e in result.find("say")]


def words(result):
    return [e["text"] for e in result.find("say")]


def counts(result):
    return result.entities["world"]["befores"], result.entities["world"]["afters"]


def offers(result):
    return [(e["tick"], [choice["name"] for choice in e["choices"]]) for e in result.find("choices")]


def refusals(result):
    return [e["error"] for e in result.find("ack", ok=False)]


def test_a_line_lasts_a_second_and_a_tick_per_character_unless_it_says_otherwise():
    delayed = line("b", 7, "pre_delay: 3 ticks, post_delay: 2 ticks")
    result = play(f"  d: {{for: ada, when: n = 0, lines: [süß, {delayed}, c]}}", 60)
    assert said(result) == [(0, "süß"), (26, "b"), (35, "c")]
    assert [e["ticks"] for e in result.find("say")] == [23, 7, 21]


def test_a_line_lasts_as_long_as_its_audio_which_only_its_own_language_gets():
    lines = "{en: [{text: a, audio: a.wav}, b], de: [eins, zwei]}"
    world = write_world(f"{STAGE}  d: {{for: ada, when: n = 0, lines: {lines}}}", "voiced/world.yaml").parent
    with wave.open("voiced/a.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 12000))
    english, german = (run(world, 40, "", "--lang", language).find("say") for language in ("en", "de"))
    assert english[0]["audio"] == hashlib.sha256(Path("voiced/a.wav").read_bytes()).hexdigest()
    assert not german[0].get("audio")
    assert [e["tick"] for e in english] == [e["tick"] for e in german] == [0, 30]


# An MP3 without a header also plays the silence that its encoder added.
@pytest.mark.parametrize(
    ("name", "ticks"),
    [("piped.flac", 20), ("header.mp3", 20), ("quiet_start.mp3", 24), ("loud_start.mp3", 24)],
)
def test_audio_is_measured_whatever_its_header_says(name, ticks):
    shutil.copy(ROOT / "tests" / "audio" / name, name)
    result = play(f"  d: {{for: ada, when: n = 0, lines: [{{text: a, audio: {name}}}, b]}}", 40)
    assert said(result) == [(0, "a"), (ticks, "b")]


@pytest.mark.parametrize(("whole", "data"), [(0, 0), (36, 0), (0xFFFFFFFF, 0xFFFFFFFF)])
def test_a_wav_from_a_pipe_lasts_to_the_end_of_its_file(whole, data):
    header = struct.pack("<4sI8sIHHIIHH", b"RIFF", whole, b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16)
    with open("piped.wav", "wb") as sound:
        sound.write(header + struct.pack("<4sI2s4sI", b"note", 1, b"x", b"data", data) + b"hum!" * 4000)
    result = play("  d: {for: ada, when: n = 0, lines: [{text: a, audio: piped.wav}, b]}", 40)
    assert said(result) == [(0, "a"), (20, "b")]


def test_dialogues_that_fire_on_one_tick_play_in_turn_by_priority_and_none_is_lost():
    dialogue = "".join(
        f"  d{i}: {{for: ada, when: n = 0, priority: {i % 3}, {COUNTED}, lines: [{line(f'l{i}')}]}}\n"
        for i in range(30)
    )
    result = play(dialogue, 300)
    order = sorted(range(30), key=lambda i: -(i % 3))
    assert said(result) == [(10 * place, f"l{i}") for place, i in enumerate(order)]
    assert counts(result) == (30, 30)


def test_a_listener_hears_one_speaker_at_a_time_the_most_urgent_first():
    result = play(
        f"""
  low: {{for: ada, when: world.cue = 1, heard_by: guest, lines: [{line("low")}]}}
  high: {{for: bo, when: world.cue = 1, priority: 1, heard_by: guest, lines: [{line("high")}]}}
""",
        40,
        "0 ann join\n1 host set p.guest = ann for p in person\n2 host set world.cue = 1",
    )
    assert said(result) == [(2, "high"), (12, "low")]


def test_the_best_match_is_by_priority_then_conditions_then_least_recently_played():
    dialogue = """
  plain_a: {for: person, on: wave, lines: [a]}
  plain_b: {for: person, on: wave, lines: [b]}
  special: {for: person, on: wave, when: n >= 4, lines: [special]}
  more_special: {for: person, on: wave, when: n >= 5 and self.at = hall, lines: [more]}
  urgent: {for: person, on: wave, when: n = 6, priority: 1, lines: [urgent]}
"""
    script = "0 ann join\n" + "".join(f"{40 * i} ann wave\n" for i in range(6))
    assert words(play(dialogue, 260, script)) == ["a", "b", "a", "special", "more", "urgent"]


@pytest.mark.parametrize("event", ["on: talk", "on_seeing: wave"])
def test_a_once_only_dialogue_wins_a_tie_for_each_player(event):
    dialogue = f"""
  again: {{for: ada, {event}, lines: [again]}}
  first: {{for: ada, {event}, fire: once, lines: [first]}}
"""
    command = "talk to ada" if "talk" in event else "wave"
    visits = enumerate(["ann", "ann", "cy", "cy"])
    script = "".join(f"{50 * i} {who} {command}\n{50 * i + 40} {who} bye\n" for i, who in visits)
    assert words(play(dialogue, 200, "0 ann join\n0 cy join\n" + script)) == ["first", "again"] * 2


def test_a_once_only_dialogue_loses_to_one_with_more_conditions():
    dialogue = """
  first: {for: person, on: wave, fire: once, lines: [first]}
  special: {for: person, on: wave, when: n = 1, lines: [special]}
"""
    assert words(play(dialogue, 99, "0 ann join\n0 ann wave\n40 ann wave")) == ["special", "first"]


def test_a_spent_dialogue_makes_way_for_the_next_best():
    dialogue = """
  first: {for: person, on: wave, priority: 1, fire: once, lines: [first]}
  later: {for: person, on: wave, lines: [later]}
"""
    result = play(dialogue, 99, "0 ann join\n0 ann wave\n0 ann wave\n0 ann wave")
    assert words(result) == ["first", "later", "later"]


def test_a_dialogue_sees_a_condition_that_a_rule_undoes_at_once():
    dialogue = """
  d: {for: bo, when: world.cue = 1, lines: [seen]}
rules:
  reset: {for: world, when: cue = 1, effects: cue = 0}
"""
    assert words(play(dialogue, 9, "2 host set world.cue = 1")) == ["seen"]


def test_while_drops_a_queued_dialogue_which_may_then_fire_again_though_once():
    dialogue = f"""
  long: {{for: ada, when: n = 0, lines: [{line("long", 20)}]}}
  d: {{for: ada, when: world.cue = 1, while: world.cue = 1, fire: once, {COUNTED}, lines: [{line("d")}, e]}}
"""
    script = "".join(
        f"{tick} host set world.cue = {cue}\n" for tick, cue in [(2, 1), (5, 0), (30, 1), (31, 0), (70, 1)]
    )
    result = play(dialogue, 120, script)
    assert said(result) == [(0, "long"), (30, "d"), (70, "d"), (80, "e")]
    assert counts(result) == (1, 1)


TUTORIAL = f"""
  tutorial: {{for: ada, when: n = 0, {COUNTED},
    lines: [{line("do it", 10, "until: world.cue = 2")}, well done]}}
  aside: {{for: ada, when: world.cue = 1, lines: [{line("aside")}]}}
"""


def test_others_play_while_a_dialogue_waits_at_until():
    result = play(
        TUTORIAL, 99, "20 host set world.cue = 1\n25 host set world.cue = 2\n26 host set world.cue = 0"
    )
    assert said(result) == [(0, "do it"), (20, "aside"), (30, "well done")]
    assert counts(result) == (1, 1)


def test_until_counts_what_was_done_during_its_line():
    result = play(TUTORIAL, 30, "3 host set world.cue = 2\n4 host set world.cue = 0")
    assert said(result) == [(0, "do it"), (10, "well done")]


@pytest.mark.parametrize("count", [2, 3, 5])
def test_variants_are_all_used_before_any_repeats_and_never_twice_running(count):
    variants = ", ".join(f"v{i}" for i in range(count))
    heard = words(play(f"  d: {{for: ada, every: 1 ticks, lines: [{line(f'[{variants}]', 1)}]}}", 3000))
    assert len(heard) == 3000
    assert all(a != b for a, b in itertools.pairwise(heard))
    rounds = {tuple(heard[i : i + count]) for i in range(0, 3000, count)}
    assert all(len(set(each)) == count for each in rounds)
    assert len(rounds) > 1 or count == 2


def test_what_repeats_faster_than_it_is_spoken_does_not_pile_up():
    dialogue = f"  d: {{for: ada, every: 1 ticks, when: world.cue = 0, lines: [{line('again')}]}}"
    assert len(words(play(dialogue, 500, "95 host set world.cue = 1"))) == 11


def test_several_speakers_are_all_held_and_one_who_is_gone_is_skipped():
    dialogue = f"""
  duet: {{for: ada, when: n = 0, lines: [{line("one")}, {line("two", 10, "speaker: bo")}, {line("three")}]}}
  solo: {{for: bo, when: world.cue = 1, lines: [solo]}}
"""
    result = play(dialogue, 60, "1 host set world.cue = 1")
    assert [(e["tick"], e["actor"]) for e in result.find("say")] == [
        (0, "ada"),
        (10, "bo"),
        (20, "ada"),
        (30, "bo"),
    ]
    assert said(play(dialogue, 60, "5 host set remove bo")) == [(0, "one"), (10, "three")]


def test_the_queue_goes_on_in_order_when_after_fires_another_or_removes_its_speaker():
    dialogue = f"""
  a: {{for: ada, when: guest != none, heard_by: guest, priority: 3, after: world.cue = 1,
    lines: [{line("a")}]}}
  b: {{for: ada, when: world.cue = 1, heard_by: guest, priority: 2, after: remove self, lines: [{line("b")}]}}
  c: {{for: ada, when: guest != none, heard_by: guest, {COUNTED}, lines: [{line("never")}]}}
  d: {{for: bo, when: guest != none, heard_by: guest, priority: 1, lines: [{line("d")}]}}
  e: {{for: bo, when: guest != none, heard_by: guest, lines: [{line("e")}]}}
"""
    result = play(dialogue, 60, "0 ann join\n0 host set p.guest = ann for p in person")
    assert said(result) == [(0, "a"), (10, "b"), (20, "d"), (30, "e")]
    assert counts(result) == (0, 0)


PRIVATE = f"""
  d: {{for: ada, when: guest != none, heard_by: guest, {COUNTED}, lines: [{line("one")}, {line("two")}]}}
  other: {{for: ada, when: world.cue = 1, lines: [{line("meanwhile")}]}}
"""
INVITE = "0 ann join\n0 host set ada.guest = ann\n"


def test_a_listener_who_drops_is_waited_for_and_the_speaker_is_free_meanwhile():
    result = play(PRIVATE, 99, INVITE + "4 ann leave\n20 host set world.cue = 1\n50 ann join")
    assert said(result) == [(0, "one"), (20, "meanwhile"), (56, "two")]
    assert counts(result) == (1, 1)


def test_a_dialogue_does_not_begin_while_its_listener_is_away():
    script = "0 ann join\n1 ann leave\n2 host set ada.guest = ann\n"
    assert counts(play(PRIVATE, 30, script)) == (0, 0)
    assert said(play(PRIVATE, 60, script + "40 ann join")) == [(40, "one"), (50, "two")]


@pytest.mark.parametrize("who", ["ada", "ann"])
def test_after_runs_once_when_the_speaker_or_listener_is_removed_midway(who):
    assert counts(play(PRIVATE, 60, INVITE + f"4 host set remove {who}")) == (1, 1)


def test_before_may_remove_the_speaker():
    result = play(
        "  d: {for: ada, when: n = 0, before: remove self, after: world.afters += 1, lines: [x]}", 9
    )
    assert (words(result), counts(result)) == ([], (0, 1))


def test_an_action_that_takes_dialogue_ends_with_it():
    dialogue = f"  poem: {{for: person, on: start recite, lines: [{line('one')}, {line('two')}]}}"
    result = play(dialogue, 40, "0 ann join\n2 ann recite")
    assert said(result) == [(2, "one"), (12, "two")]
    assert [e["tick"] for e in result.find("done")] in ([22], [23])


def test_a_dialogue_on_a_start_is_dropped_once_the_action_is_over():
    dialogue = f"""
  hello: {{for: person, on: join, lines: [{line("hello", 20)}]}}
  off: {{for: person, on: start go, lines: [off to $to]}}
"""
    assert words(play(dialogue, 90, "0 ann join\n1 ann go yard\n40 ann go hall")) == ["hello", "off to hall"]


def test_an_npcs_shortest_action_still_gets_its_line():
    dialogue = """
  d: {for: person, on: start wave, lines: [hi]}
goals:
  greet: {for: ada, want: n = 1}
"""
    assert words(play(dialogue, 9)) == ["hi"]


def translated(german):
    english = ", ".join(line(text, 20) for text in ("one", "two", "three"))
    return f"  d: {{for: ada, when: n = 0, {COUNTED}, lines: {{en: [{english}]{german}}}}}"


@pytest.mark.parametrize(
    ("german", "expected"),
    [
        ("", [(0, "one"), (20, "two"), (40, "three")]),
        (', de: [eins, "", drei]', [(0, "eins"), (20, "two"), (40, "drei")]),
        (", de: [alles]", [(0, "alles")]),
        (f", de: [{line('a', 30)}, {line('b', 10)}]", [(0, "a"), (45, "b")]),
        (", de: [a, b, c, d, e, f]", [(10 * i, text) for i, text in enumerate("abcdef")]),
    ],
)
def test_a_translation_falls_back_or_is_spread_over_the_same_time(german, expected):
    result = play(translated(german), 60, language="de")
    assert said(result) == expected
    assert counts(result) == (1, 1)
    assert words(play(translated(german), 60)) == ["one", "two", "three"]


def test_a_spread_translation_loses_nothing_to_a_disconnect():
    lines = f"{{en: [{line('all', 30)}], de: [a, b, c]}}"
    dialogue = f"  d: {{for: person, on: join, fire: once, heard_by: self, lines: {lines}}}"
    result = play(dialogue, 99, "0 ann join de\n10 ann leave\n50 ann join de", "de")
    assert said(result) == [(0, "a"), (50, "b"), (60, "c")]


MENU = f"""
  menu:
    for: ada
    on: talk
    before: world.befores += 1
    after: world.afters += 1
    lines: [{line("well")}]
    choices:
      secret: {{text: Secret., when: world.cue = 1}}
      more: {{text: More., when: world.cue < 2, effects: other.n += 1, then: more}}
      done: {{text: Done., when: world.cue < 2}}
  more: {{for: ada, with: {{other: person}}, lines: [$other has $other.n]}}
"""
TALK = "0 ann join\n0 ann talk to ada\n"


def test_a_choice_runs_its_effects_and_leads_on_with_the_same_parameters():
    result = play(MENU, 60, TALK + "20 ann 3\n21 ann 1\n22 ann 1")
    assert offers(result) == [(10, ["more", "done"]), (21, [])]
    assert said(result) == [(0, "well"), (21, "ann has 1")]
    assert counts(result) == (1, 1)
    assert len(refusals(result)) == 2


def test_choose_waits_through_all_the_lines():
    result = play(MENU.replace("lines: [{", f"lines: [{line('hm')}, {{"), 60, TALK + "0 ann choose 1")
    assert said(result) == [(0, "hm"), (10, "well"), (21, "ann has 1")]


def test_the_offer_follows_its_conditions_and_the_dialogue_ends_when_none_holds():
    result = play(MENU, 40, TALK + "20 host set world.cue = 1\n30 host set world.cue = 2")
    assert offers(result) == [(10, ["more", "done"]), (20, ["secret", "more", "done"]), (30, [])]
    assert counts(result) == (1, 1)


def test_a_dialogue_whose_choices_are_all_false_ends():
    result = play(MENU, 10, "0 host set world.cue = 2\n" + TALK)
    assert (offers(result), counts(result)) == ([], (1, 1))


@pytest.mark.parametrize(
    ("script", "tick"),
    [("20 ann bye", 20), ("20 ann leave", 20), ("20 ann go yard", 25), ("", 610), ("300 ann say hm", 900)],
)
def test_choices_end_with_the_conversation(script, tick):
    result = play(MENU, 1000, TALK + script)
    assert offers(result)[1:] == [(tick, [])]
    assert counts(result) == (1, 0)


def test_one_player_at_a_time_talks_to_someone():
    result = play(MENU, 60, TALK + "1 cy join\n2 cy talk to ada\n20 cy 1\n30 ann bye\n31 cy talk to ada")
    assert "busy" in refusals(result)[0]
    assert len(refusals(result)) == 2
    assert [tick for tick, _ in said(result)] == [0, 31]


QUESTION = f"""
  ask: {{for: ada, when: guest != none, heard_by: guest, {COUNTED}, lines: [{line("well")}],
    choices: {{ok: {{text: Fine.}}}}}}
  other: {{for: ada, when: world.cue = 1, lines: [meanwhile]}}
"""


def test_a_named_listener_is_offered_the_choices_again_on_returning():
    result = play(QUESTION, 99, INVITE + "20 ann leave\n50 ann join\n60 ann 1")
    assert offers(result) == [(10, ["ok"]), (20, []), (50, ["ok"]), (60, [])]
    assert (words(result), counts(result)) == (["well"], (1, 1))


def test_a_listener_who_does_not_answer_keeps_the_offer_but_not_the_speaker():
    result = play(QUESTION, 2000, INVITE + "20 host set world.cue = 1\n2000 ann 1")
    assert said(result) == [(0, "well"), (610, "meanwhile")]
    assert (refusals(result), counts(result)) == ([], (1, 1))


def test_a_players_own_decision_waits_through_a_disconnect():
    choices = "{ok: {text: Fine., effects: n = 9}}"
    dialogue = f"  d: {{for: person, on: wave, lines: [{line('hm')}], choices: {choices}}}"
    result = play(dialogue, 60, "0 ann join\n0 ann wave\n5 ann leave\n50 ann join\n55 ann 1")
    assert result.entities["ann"]["n"] == 9


@pytest.mark.parametrize(("whom", "silent"), [("ada", False), ("bo", True), ("hall", True), ("cy", False)])
def test_a_player_is_told_when_nothing_answers(whom, silent):
    dialogue = "  d: {for: person, on: talk, when: self = ada, lines: [hello]}"
    result = play(dialogue, 9, f"0 cy join\n0 ann join\n0 ann talk to {whom}")
    assert bool(result.find("tell", text="There is no answer.")) == silent


def test_the_host_plays_a_dialogue_and_is_told_why_not():
    dialogue = "  d: {for: person, fire: once, lines: [on your word]}"
    result = play(dialogue, 99, "1 host play d hall\n2 host play d ada\n50 host play d ada")
    assert said(result) == [(2, "on your word")]
    assert refusals(result) == ["d is only for person", "d fires once, and has done so"]


def test_wordless_dialogues_that_fire_each_other_do_not_hang_a_tick():
    dialogue = """
  ping: {for: ada, when: n = 0, after: [n = 1, world.afters += 1], lines: [{text: a, speaker: guest}]}
  pong: {for: ada, when: n = 1, after: n = 0, lines: [{text: b, speaker: guest}]}
"""
    assert counts(play(dialogue, 1))[1] < counts(play(dialogue, 2))[1]
