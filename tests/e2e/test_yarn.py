"""Yarn, through the built program."""

from pathlib import Path

import pytest
from peers import player
from programs import run, troupe, write_world
from recordings import record
from servers import serve

WORLD = """
world:
  player: {kind: guest, at: hall}
  fields: {day: {type: int, start: 3}}
  dialogue: {saliency: best_least_recently_seen}
kinds:
  room: {}
  guest: {fields: {coins: int, mood: [calm, cross]}, derived: {rich: coins >= 10}}
  npc: {fields: {fear: int}}
entities:
  hall: {kind: room}
  penny: {kind: npc, at: hall}
  tom: {kind: npc, title: Old Tom}
functions:
  twice: {with: {n: int}, is: n * 2}
  is_afraid: {with: {who: npc}, is: who.fear > 0}
"""
PLAY = "0 ann join\n0 host play Start ann\n"
TALK = "0 ann join\n0 ann talk to penny\n"
PENNY = "for: penny\non: talk\n"


def node(body, title="Start", headers=""):
    return f"title: {title}\n{headers}---\n{body}\n===\n"


def write(yarn, world=WORLD):
    write_world(world, "game/world.yaml")
    Path("game/story.yarn").write_bytes(yarn if isinstance(yarn, bytes) else yarn.encode())
    return Path("game")


def play(yarn, script=PLAY, ticks=2000, world=WORLD):
    return run(write(yarn, world), ticks, script)


def words(result):
    return [e["text"] for e in result.find("say")]


def offered(result):
    return [[choice["text"] for choice in e["choices"]] for e in result.find("choices") if e["choices"]]


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("1 + 2 * 3 - -1", "8"),
        ("1 / 3", "0.33333334"),
        ("true or false and false", "False"),
        ("not true xor true", "True"),
        ("1 lt 2 is true", "True"),
        ("-7 % 3", "-1"),
        ("7.5 % 5", "3"),
        ("round(2.5) + round(3.5)", "6"),
        ("round_places(1.256, 2)", "1.26"),
        ("floor(-1.5) + ceil(1.2) + int(-1.7)", "-1"),
        ("inc(1) + inc(1.5) + dec(1) + dec(1.5)", "5"),
        ("decimal(4.25) + min(1, 2) + max(1, 2)", "3.25"),
        ('"a" + string(1.5) + string(true) == "a1.5True"', "True"),
        ('number("2.5") + number(true)', "3.5"),
        ('bool("False") or bool(0)', "False"),
        ('format("{0:N2} or {0:000}", 1234.5)', "1,234.50 or 1234"),
        ('"say \\"hi\\" \\\\"', 'say "hi" \\'),
        ("twice($day) + $coins", "6"),
        ('$mood == "calm" and not $rich and not is_afraid("penny")', "True"),
        ('troupe("other.at")', "hall"),
    ],
)
def test_an_expression_is_worked_out_as_in_yarn(expression, shown):
    assert words(play(node(f"{{{expression}}}"))) == [shown]


def test_dice_give_every_side_even_in_one_tick():
    loop = (
        "<<set $seen to $seen + string(dice(3))>>\n<<set $n += 1>>\n<<if $n < 60>>\n<<jump Start>>\n<<endif>>"
    )
    assert set(words(play(node(loop + "\n{$seen}")))[0]) == set("123")


def test_a_variable_is_a_field_of_that_name_or_else_each_players_own():
    body = '<<set $coins += 2.6>>\n<<set $day += 1>>\n<<set $mood to "cross">>\n<<set $met += 1>>\nHi'
    script = PLAY + "0 bob join\n50 host play Start ann\n100 host play Start bob\n150 host play Start penny"
    ann, bob, world = map(play(node(body), script).entities.get, ["ann", "bob", "world"])
    assert (ann["coins"], ann["mood"], world["day"]) == (6, "cross", 7)
    assert [each["story"]["met"] for each in (ann, bob, world)] == [2, 1, 1]


def test_the_world_reads_a_story_variable_and_an_enum_by_its_case():
    body = "<<enum Pet>>\n<<case Cat>>\n<<case Dog>>\n<<endenum>>\n"
    body += "<<declare $pet = .Cat>>\n<<set $pet = .Dog>>\n{$pet}"
    result = play(
        node(body), world=WORLD + "rules: {r: {for: guest, when: story.pet = Dog, effects: coins = 5}}"
    )
    assert (words(result), result.entities["ann"]["coins"]) == (["1"], 5)


def test_a_smart_variable_follows_what_it_reads():
    body = "<<declare $big = $n > 1>>\n{$big}\n<<set $n = 2>>\n{$big}"
    assert words(play(node(body))) == ["False", "True"]


def test_options_nest_fall_through_and_list_what_is_unavailable():
    body = """
-> Pay. <<if $coins > 0>> #dear
-> Ask. #line:ask
    -> Never. <<if false>>
    Inner

    Still inner
-> Leave.
After
"""
    result = play(node(body), PLAY + "5 host set ann.coins = 1\n10 ann choose line:ask")
    [offer, _] = result.find("choices")
    assert [(c["text"], c["number"]) for c in offer["choices"]] == [("Ask.", 1), ("Leave.", 2)]
    assert [(c["text"], c["tags"]) for c in offer["unavailable"]] == [("Pay.", ["dear"])]
    assert words(result) == ["Inner", "Still inner", "After"]


def test_jumps_detours_and_visits():
    yarn = node('<<detour Aside>>\n{visited("Start")} {visited_count("Aside")}\n<<jump {"E" + "nd"}>>\nno')
    yarn += node("aside\n<<return>>\nno", "Aside") + node('{visited("Start")}\n<<stop>>\nno', "End")
    assert words(play(yarn)) == ["aside", "False 1", "True"]


def test_once_is_each_players_own():
    yarn = node("<<once>>\nfirst\n<<else>>\nagain\n<<endonce>>\nalso <<once>>")
    script = PLAY + "100 host play Start ann\n200 bob join\n200 host play Start bob"
    assert words(play(yarn, script)) == ["first", "also", "again", "first", "also"]


@pytest.mark.parametrize(
    ("saliency", "heard"), [("first", "aaaa"), ("best", "cccc"), ("best_least_recently_seen", "cbac")]
)
@pytest.mark.parametrize("of_nodes", [False, True])
def test_saliency_picks_from_a_group(saliency, heard, of_nodes):
    members = {"a": None, "b": "true", "c": "true and $day > 0", "d": "false"}
    if of_nodes:
        yarn = "".join(node(text, headers=f"when: {when or 'always'}\n") for text, when in members.items())
    else:
        yarn = node(
            "\n".join(f"=> {text} {f'<<if {when}>>' if when else ''}" for text, when in members.items())
        )
    world = WORLD.replace("best_least_recently_seen", saliency)
    assert "".join(words(play(yarn, PLAY + "0 host play Start ann\n" * 3, world=world))) == heard


def test_the_default_saliency_uses_all_members_in_changing_order():
    world = WORLD.replace("saliency: best_least_recently_seen", "")
    heard = "".join(words(play(node("=> a\n=> b\n=> c\n<<jump Start>>"), world=world)))
    rounds = {heard[i : i + 3] for i in range(0, 90, 3)}
    assert len(rounds) > 2 and all(sorted(each) == ["a", "b", "c"] for each in rounds)


def test_a_node_group_with_nothing_to_say_leaves_the_answer_to_another():
    yarn = node("special", headers=PENNY + "priority: 1\nwhen: once\n") + node("plain", "Plain", PENNY)
    assert words(play(yarn, TALK + "100 ann talk to penny")) == ["special", "plain"]


def test_a_line_is_spoken_by_whom_it_names():
    body = "Penny: a\nOld Tom: b\nNobody: c\n{$title}: d\nIt is 10:30.\nNote\\: e"
    said = play(node(body, headers=PENNY), TALK).find("say")
    assert [(e["actor"], e.get("name"), e["text"]) for e in said] == [
        ("penny", "Penny", "a"),
        ("tom", "Old Tom", "b"),
        ("penny", "Nobody", "c"),
        ("ann", "ann", "d"),
        ("penny", None, "It is 10:30."),
        ("penny", None, "Note: e"),
    ]
    assert all(e["listeners"] == ["ann"] for e in said)


def test_many_players_hear_one_node_at_once_and_each_only_their_own():
    said = play(node("Penny: a"), PLAY + "0 bob join\n0 host play Start bob").find("say")
    assert [(e["tick"], e["listeners"]) for e in said] == [(0, ["ann"]), (0, ["bob"])]


@pytest.mark.parametrize(
    ("source", "text", "markup"),
    [
        ("Mae: Ö, [wave size=2 on=true]hi[/wave]!", "Ö, hi!", [("wave", [3, 5], {"size": 2, "on": True})]),
        ('[a][b="x y"]c[/a]d[/]e', "cde", [("a", [0, 1], {}), ("b", [0, 2], {"b": "x y"})]),
        ("A [pause/] B", "A B", [("pause", [2, 2], {})]),
        ("[b]Mae: hi[/b]", "hi", [("b", [0, 2], {})]),
        ("[nomarkup][b][/nomarkup] \\[i\\] [sighs]", "[b] [i] [sighs]", []),
        ('[plural value={$day} one="a day" other="% days"/]', "3 days", []),
        ('[ordinal value={22} one="%st" two="%nd" other="%th"/]', "22nd", []),
        ('[select value={"a b"} a="no" other="<%>"/]', "<a b>", []),
    ],
)
def test_markup_is_taken_out_of_the_text(source, text, markup):
    [said] = play(node(source)).find("say")
    assert (said["text"], [tuple(tag.values()) for tag in said.get("markup", [])]) == (text, markup)


def test_plurals_are_those_of_the_language():
    world = WORLD.replace("world:\n", "world:\n  languages: [pl]\n")
    assert words(play(node('[plural value={$day} one="a" few="b" many="c"/]'), world=world)) == ["b"]


def test_commands_go_to_the_game_and_wait_waits():
    result = play(
        node("<<wave penny {$day}>> #big\n<<wait 1.5>>\n<<troupe other.coins += 10>>\n{$rich} #a #b")
    )
    assert [(e["tick"], e["text"], e["tags"]) for e in result.find("command")] == [
        (0, "wave penny 3", ["big"])
    ]
    assert [(e["tick"], e["text"], e["tags"]) for e in result.find("say")] == [(30, "True", ["a", "b"])]


def test_headers_and_yaml_give_a_node_its_keys_and_each_leads_to_the_other():
    world = (
        WORLD
        + """
dialogue:
  Start: {after: other.coins += 1, then: outro}
  aside: {for: npc, lines: [aside], after: fear += 1}
  outro: {for: npc, lines: [outro]}
"""
    )
    yarn = node("a\n<<detour aside>>\nb", headers=PENNY + "fire: once\nbefore: fear += 1\nposition: 1,2\n")
    result = play(yarn, TALK + "500 ann talk to penny", world=world)
    assert words(result) == ["a", "aside", "b", "outro"]
    assert (result.entities["ann"]["coins"], result.entities["penny"]["fear"]) == (1, 2)


def test_the_first_nodes_while_lasts_through_a_jump():
    yarn = node("<<jump Shop>>", headers=PENNY + "while: fear = 0\n") + node("a\nb", "Shop")
    assert words(play(yarn, TALK + "5 host set penny.fear = 1")) == ["a"]


HUB = node("hello\n<<jump Hub>>", headers=PENNY) + node(
    "-> Buy.\n    <<set $coins -= 1>>\n    here\n    <<set $swords += 1>>\n    <<jump Hub>>\n-> No.", "Hub"
)


@pytest.mark.parametrize(
    ("bye", "heard"), [(35, ["hello", "here", "here"]), (90, ["hello", "here", "hello"])]
)
def test_a_sale_that_is_cut_off_is_finished_but_a_hub_starts_over(bye, heard):
    result = play(HUB, TALK + f"0 ann choose 1\n{bye} ann bye\n100 ann talk to penny", 200)
    assert (words(result), result.entities["ann"]["story"]["swords"]) == (heard, 1)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("<<jump Start>>", "without a line"),
        ("<<beep>>\n<<jump Start>>", "without a line"),
        ("<<detour Start>>", "256 deep"),
        ('<<set $s = $s + $s + "x">>\n<<jump Start>>', "64 KiB"),
        ("<<set $day = roll()>>", "`roll` is not one of"),
        ("-> {roll()}", "`roll` is not one of"),
        ("<<jump Nowhere>>", "no node `Nowhere`"),
        ('{number("many")}', "not a number"),
        ('<<set $mood = "gl" + "ad">>', "not one of the values"),
    ],
)
def test_what_cannot_go_on_is_stopped_with_a_warning(body, problem):
    result = play(node(body + "\nnever"))
    [warning] = result.find("warning")
    assert warning["text"].startswith("story.yarn:") and problem in warning["text"]
    assert (words(result), offered(result), result.entities["world"]["day"]) == ([], [], 3)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<<if true>>\na", "3:1: this has no `<<endif>>`"),
        ("<<endif>>", "3:1: this `<<endif>>` has no `<<if>>`"),
        ("<<if $day = 1>>\n<<endif>>", "3:11: to compare, write `==`"),
        ("<<if true>>\n<<else if true>>\n<<endif>>", "4:10: write `elseif` as one word"),
        ("Größe {1 + }", "3:12: expected a value"),
        ("We are #1 fans", "3:11: only hashtags can follow"),
        ("Hi <<wave>>", "3:6: only `<<if>>` or `<<once>>`"),
        ("<<wave", "3:7: expected `>>`"),
        ("[[Go|Away]]", "3:1: `[[…]]` is Yarn 1"),
        ("{$what}", "3:2: nothing says what type `$what` is"),
        ('<<set $coins = "a">>', '3:16: `"a"` is a string, but this must be a number'),
        ('<<set $mood = "glad">>', "3:15: `glad` is not one of"),
        ("<<set $rich = true>>", "3:1: `$rich` is a derived field"),
        ("<<declare $a = $a + 1>>", "3:16: the smart variable `$a` depends on itself"),
        ('{troupe("other.coinz")}', "3:16: "),
        ("<<troupe other.coinz += 1>>", "3:16: "),
        ("{twice(1, 2)}", "3:2: `twice` takes 1 value, not 2"),
        ("{Pet.Cat}", "3:2: there is no enum `Pet`"),
        ("a #line:x\nb #line:x", "4:1: `#line:x` is given twice"),
        ("{" + "(" * 999 + "}", "limited to 150 levels"),
        ("{1" + " + 1" * 999 + "}", "limited to 150 levels"),
        ("<<if true>>\n" * 999, "nest at most 100 deep"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_gets_its_place_and_a_plain_message(body, message):
    assert message in troupe("check", write(node(body)), status=2).stderr


def test_check_warns_of_what_may_be_a_mistake():
    warnings = troupe("check", write(node("{twise(1)}\n[b]bold\n<<jump Stat>>\n-> a\n\n-> b"))).stderr
    for expected in ["did you mean `twice`", "`[b]` is never closed", "did you mean `Start`", "blank line"]:
        assert expected in warnings


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff#file_tag\n// note\n" + text,
        lambda text: text.replace("    ", "\t").replace("\n", "  \n").rstrip(),
        lambda text: text.replace("Hub", "Penny.Hub").replace("$swords", "$bag.swords"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(respell):
    result = play(respell(HUB), TALK + "0 ann choose 1", 200)
    assert (words(result), offered(result)) == (["hello", "here"], [["Buy.", "No."]] * 2)


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_refused(encoding):
    assert "UTF-8" in troupe("check", write(node("süß").encode(encoding)), status=2).stderr


def test_why_names_the_line_and_the_conditions_that_led_to_it():
    yarn = node("<<if $rich>>\nno\n<<elseif $day > 2>>\n<<detour Aside>>\n<<endif>>", headers=PENNY)
    record(write(yarn + node("a\nb", "Aside")), 30, TALK)
    assert (
        "Start(ann) is playing story.yarn:14 in Aside, on a detour from Start. It came here because: "
        "$rich did not hold (story.yarn:5); $day > 2 held (story.yarn:7)."
    ) in troupe("why", "test.db", "penny").stdout


def test_a_session_with_markup_in_two_languages_verifies():
    world = WORLD.replace("world:\n", "world:\n  languages: [en, de]\n")
    record(
        write(node("Mae: [b x=1]a[/b] #t\n<<go>>\n-> [i]b[/i]\n-> c <<if false>>"), world),
        60,
        PLAY + "50 ann 1",
    )
    troupe("replay", "test.db", "--verify")
    assert troupe("replay", "test.db", "--json").stdout.count('"range":[0,1]') == 2


def test_watch_reloads_under_an_open_question():
    with serve(write(node("-> Stay.\n    old\n-> Go.", headers=PENNY)), "--watch") as server:
        ann = player(server, "ann")
        ann.command("talk to penny")
        ann.until(lambda: ann.heard("choices"))
        Path("game/story.yarn").write_text(
            node("Skipped.\n-> New.\n-> Stay.\n    new\n-> Go.", headers=PENNY)
        )
        ann.until(lambda: any(len(event.get("choices", [])) == 3 for event in ann.events))
        ann.command("1")
        assert ann.until(lambda: ann.heard("say")) == ["new"]
