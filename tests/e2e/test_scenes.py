"""Conversations written in the obvious way: nothing is lost or given twice, and no branch holds a player."""

import pytest
from peers import player
from programs import troupe
from recordings import entities_at, record, sessions
from servers import Server
from test_dialogue import refusals
from test_yarn import PENNY, TALK, WORLD, node, offered, play, words, write

INN = WORLD.replace("tom: {kind: npc,", "yard: {kind: room}\n  tom: {kind: npc, at: hall,")
AGAIN = "200 ann bye\n210 ann talk to penny\n"
PICK = node("which\n-> Dark.\n    <<set $rum += 1>>\n    <<jump Start>>\n-> Eh?\n    <<jump Pick>>", "Pick")


def talk(yarn, script="", dialogue="", ticks=600):
    return play(yarn, TALK + script, ticks, INN + dialogue)


def penny(body):
    return node(body, headers=PENNY)


@pytest.mark.parametrize(
    "start",
    [
        "-> Buy.\n    <<set $coins -= 8>>\n    <<jump Pick>>",
        "-> Buy. <<once>>\n    <<jump Pick>>",
        "-> Buy.\n    <<charge>>\n    <<jump Pick>>",
        "<<once>>\n-> Buy.\n    <<jump Pick>>\n<<endonce>>",
    ],
)
@pytest.mark.parametrize("more", ["", "0 ann choose 2\n"])
def test_a_follow_up_question_is_kept_until_it_is_answered(start, more):
    script = f"0 ann choose 1\n{more}{AGAIN}300 ann bye\n310 ann talk to penny\n310 ann choose 1"
    assert talk(penny(start) + PICK, script).entities["ann"]["story"]["rum"] == 1


def test_a_payment_without_a_choice_is_kept_through_a_jump():
    result = talk(penny("<<set $coins -= 8>>\n<<jump Pick>>") + PICK, AGAIN)
    assert (words(result), result.entities["ann"]["coins"]) == (["which", "which"], -8)


def test_a_paid_sequel_is_kept_until_the_player_is_back_at_the_hub():
    dialogue = """
dialogue:
  hub: {for: penny, on: talk, lines: [a, b],
    choices: {buy: {text: Buy., effects: other.coins -= 8, then: pick}}}
  pick: {for: penny, lines: [which], choices: {dark: {text: Dark., then: hub}}}
"""
    script = f"0 ann choose buy\n{AGAIN}210 ann choose dark\n400 ann bye\n410 ann talk to penny"
    assert words(talk(node("x"), script, dialogue)) == ["a", "b", "which", "which", "a", "b", "a", "b"]


ASK = "<<set $asked += 1>>\nbring\n-> Fine."


@pytest.mark.parametrize(
    "yarn",
    [
        penny(f"<<if $coins > 0>>\nthanks\n<<stop>>\n<<endif>>\n{ASK}"),
        node(ASK, headers=PENNY + "when: $coins == 0\n")
        + node("thanks", headers=PENNY + "when: $coins > 0\n"),
        penny(ASK) + node("thanks", "Thanks", PENNY + "while: other.coins > 0\n"),
    ],
)
def test_a_question_is_dropped_once_something_else_has_changed_the_way_to_it(yarn):
    script = f"{AGAIN}300 ann bye\n305 host set ann.coins = 1\n310 ann talk to penny"
    result = talk(yarn, script)
    assert (words(result), result.entities["ann"]["story"]["asked"]) == (["bring", "bring", "thanks"], 1)


def test_a_question_is_kept_if_the_dialogue_itself_changed_the_way_to_it():
    yarn = penny("<<if $coins < 0>>\npoor\n<<stop>>\n<<endif>>\n<<set $coins -= 8>>\nwhich\n-> Dark.")
    assert words(talk(yarn, AGAIN)) == ["which", "which"]


def test_a_hub_with_no_way_out_does_not_hold_the_player():
    yarn = (
        penny("<<if $rich>>\nrich\n<<stop>>\n<<endif>>\n-> Yes.\n    <<set $on = true>>\n    <<jump Pick>>")
        + PICK
    )
    script = "0 ann choose 1\n0 ann choose 2\n150 host set ann.coins = 10\n" + AGAIN
    assert words(talk(yarn, script))[-1] == "rich"


def test_a_detour_comes_back_after_a_sequel():
    dialogue = """
dialogue:
  shop: {for: penny, choices: {rum: {text: Rum., then: [never, thanks]}}}
  never: {for: penny, when: fear > 0, lines: [never]}
  thanks: {for: penny, lines: [thanks], after: fear += 1}
"""
    result = talk(penny("<<detour shop>>\nback"), "0 ann choose rum", dialogue)
    assert (words(result), result.entities["penny"]["fear"]) == (["thanks", "back"], 1)


def test_an_option_that_has_lapsed_is_refused_and_the_rest_are_offered():
    result = talk(
        penny("-> Buy. <<if $day == 3>>\n    sold\n-> No.\n    no"),
        "5 host set world.day = 4\n9 ann 1\n20 ann 2",
    )
    assert (words(result), offered(result)) == (["no"], [["Buy.", "No."], ["No."]])
    assert refusals(result) == ["That is no longer possible."]


def test_an_option_that_chance_offered_can_be_picked():
    yarn = penny("-> Go. <<if dice(2) == 1>>\n    went\n<<wait 0.1>>\n<<jump Start>>")
    result = talk(yarn, "0 ann choose 1\n" * 12, ticks=900)
    assert (len(words(result)), refusals(result)) == (12, [])


@pytest.mark.parametrize("who", ["self", "other"])
def test_a_scene_that_parts_the_two_plays_to_its_end(who):
    result = talk(penny(f"a\n<<troupe {who}.at = yard>>\nb\n<<set $coins += 5>>"), "100 ann bye")
    assert [e["listeners"] for e in result.find("say")] == [["ann"], ["ann"]]
    assert (result.find("cut"), result.entities["ann"]["coins"]) == ([], 5)
    assert refusals(result) == ["You are not talking to anyone."]


def test_a_player_whose_speaker_is_removed_is_told():
    result = talk(penny("a\nb"), "5 host set remove penny")
    assert [e["reason"] for e in result.find("cut")] == ["removed"]
    assert [e["text"] for e in result.find("tell")] == ["The conversation is over."]


def test_a_removed_character_does_not_speak():
    assert words(talk(penny("a\nOld Tom: b\nTom: c\nNobody: d"), "5 host set remove tom")) == ["a", "d"]


def coins_after_edit(before, after, ticks, script=""):
    record(write(penny(before + "\nend"), INN), ticks, TALK + script)
    write(penny(after + "\nend"), INN)
    with Server("serve", "game", "--db", "test.db", "--resume") as server:
        ann = player(server, "ann")
        ann.command("talk to penny")
        ann.until(lambda: "end" in ann.heard("say"))
    return entities_at(sessions()[-1]["last_tick"])["ann"]["coins"]


GIFT = "<<once>>\nHave five coins, freind.\n<<set $coins += 5>>\n<<endonce>>"


@pytest.mark.parametrize(
    "edited",
    [
        GIFT.replace("freind.", "freind. #line:gift"),
        GIFT.replace("freind", "friend"),
        "<<once>>\nA new one.\n<<endonce>>\n" + GIFT.replace("freind.", "friend. #line:gift"),
    ],
)
def test_a_tag_or_a_correction_revives_no_once(edited):
    assert coins_after_edit(GIFT, edited, 100) == 5


def test_a_tag_revives_no_once_option():
    option = "-> My reward? <<once>>%s\n    <<set $coins += 5>>\n<<set $coins += 100>>"
    assert coins_after_edit(option % "", option % " #line:r", 100, "0 ann choose 1") == 205


def test_a_once_that_may_have_been_rewritten_is_a_loss():
    record(write(penny(GIFT), INN), 100, TALK)
    write(penny(GIFT.replace("Have five coins, freind.", "Take this.")), INN)
    refusal = troupe("fork", "test.db", "--at", 90, "--world", "game", status=2).stderr
    assert 'the `once` of "Have five coins, freind." is gone' in refusal


@pytest.mark.parametrize("order", [1, -1])
def test_a_set_that_is_moved_across_the_line_runs_once(order):
    pay = "<<set $coins += 5>>\n"
    versions = [f"a\n{pay}b\nc\n{pay}", f"a\nb\n{pay}c\n{pay}"][::order]
    assert coins_after_edit(*versions, 30) == 10


@pytest.mark.parametrize(
    ("typed", "heard"),
    [
        ("choose Tell me a tale", ["tale"]),
        ("choose TALE", ["tale"]),
        ("tell me a tale", ["tale"]),
        ("choose Bye", ["bye"]),
        ("choose tell me", []),
        ("tale", []),
    ],
)
def test_an_option_is_picked_by_its_words(typed, heard):
    yarn = penny("-> Tell me a [b]tale[/b].\n    tale\n-> Tell me more.\n    more\n-> Bye.\n    bye")
    result = talk(yarn, f"9 ann {typed}")
    assert (words(result), len(refusals(result))) == (heard, int(not heard))


def test_a_choices_name_can_be_typed_in_any_case():
    dialogue = "dialogue: {d: {for: penny, on: talk, choices: {rum: {text: Drink., effects: fear = 1}}}}"
    assert talk(node("x"), "0 ann choose Rum", dialogue).entities["penny"]["fear"] == 1


def test_an_early_number_and_a_shared_line_are_refused_with_their_reasons():
    assert refusals(talk(penny("a\nb\n-> c"), "0 cy join\n5 ann 1\n6 ann next")) == [
        "It is too early to answer. Wait for the choices.",
        "Others are listening, so you cannot skip this line.",
    ]


def test_why_says_that_a_dialogue_was_cut_off():
    record(write(penny("a\nb")), 30, TALK + "5 ann bye")
    assert "was cut off when the conversation ended" in troupe("why", "test.db", "penny").stdout
