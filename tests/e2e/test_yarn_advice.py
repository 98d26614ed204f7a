"""What `check` says of Yarn that is most likely not what its writer meant."""

from pathlib import Path

import pytest
from programs import run, troupe, write_world
from recordings import entities_at, record

WORLD = """
world:
  player: {kind: sailor, at: quay}
  fields: {crates: int}
kinds:
  room: {}
  sailor: {fields: {coins: int, rank: [deckhand, runner]}}
  npc: {fields: {trust: int}}
entities:
  quay: {kind: room}
  mara: {kind: npc, at: quay}
  finn: {kind: npc, title: Old Finn, at: quay}
  guard1: {kind: npc}
"""


def write(body, headers="", more=""):
    write_world(WORLD + more, "game/world.yaml")
    Path("game/m.yarn").write_text(f"title: Mara\nfor: mara\non: talk\n{headers}---\n{body}\n===\n")
    return Path("game")


def messages(world, status=0):
    return troupe("check", world, status=status).stderr.splitlines()


@pytest.mark.parametrize(
    ("body", "place", "advice"),
    [
        ("<<set $world.crates = 0>>", "5:7", "write `$crates`"),
        ("<<declare $other.coins = 0>>", "5:1", "write `$coins`"),
        ("<<set $met = true>>\n<<set $story.met = true>>", "6:7", "write `$met`"),
        ("<<set $mara.trust += 1>>", "5:7", "`<<troupe mara.trust = …>>`"),
        ("<<set $trust += 1>>", "5:7", 'not the field of `npc`; for that, write `troupe("self.trust")`'),
        ("<<set $coin += 5>>", "5:7", "did you mean the field `$coins`?"),
        ("<<set $Coins += 5>>", "5:7", "did you mean the field `$coins`?"),
        ("<<set $met = true>>\na <<if $mett>>", "6:8", "never set; did you mean `$met`?"),
        ("a <<if $banned>>", "5:8", "never set; if the host sets it, `<<declare>>` it"),
        ("<<Set $coins = 3>>\n<<Set $coins = 4>>", "5:1", "did you mean `set`?"),
        ("<<jmup Mara>>", "5:1", "did you mean `jump`?"),
        ("<<goto Mara>>", "5:1", "did you mean `jump`?"),
        ("-> a\n    <<Stop>>", "6:5", "did you mean `stop`?"),
        ("<<stpo>>", "5:1", "did you mean `stop`?"),
        ("<<if true>>\n<<elif $coins > 1>>\n<<endif>>", "6:1", "did you mean `elseif`?"),
        ("<<wait 2s>>", "5:1", "as in `<<wait 2>>`"),
        ("<<wait $coins>>", "5:1", "`<<wait {$pause}>>`"),
        ("a\ntitle: Finn\ntags:\nfor: finn\n---\nb", "6:1", "end that node with `===`"),
        ('a <<if $rank == "runer">>', "5:17", "never equal; did you mean `runner`?"),
        ('a <<if "runer" != $rank>>', "5:8", "never equal; did you mean `runner`?"),
        ("Fin: a\nFin: b", "5:1", "did you mean `finn`?"),
        ("You have $coins.", "5:1", "write `{$coins}`"),
        ("-> I am $other.", "5:4", 'write `{troupe("other")}`'),
    ],
    ids=lambda text: text[:20],
)
def test_a_likely_mistake_gets_one_warning(body, place, advice):
    [warning] = messages(write(body))
    assert warning.startswith(f"game/m.yarn:{place}: warning: ") and advice in warning


@pytest.mark.parametrize(
    ("header", "meant"),
    [("On: talk", "on"), ("frie: once", "fire"), ("wen: always", "when"), ("once: true", "fire: once")],
)
def test_a_misspelt_header_gets_a_warning(header, meant):
    [warning] = messages(write("a", header + "\n"))
    assert warning.startswith("game/m.yarn:4:1: warning: ") and f"did you mean `{meant}`?" in warning


def test_a_games_own_names_get_no_warning():
    body = """
        <<declare $trust = 0>>
        <<declare $coin = false>>
        <<set $quest.step = 1>>
        <<shop>>
        <<sit down>>
        <<bump camera>>
        <<goto kitchen>>
        <<wait for_door>>
        <<watch $coins>>
        Narrator: It costs $5, or {$coins}. <<if $rank == "runner" and $paid>>
        Guard2: Halt.
        Old Finn: title: none
        ---
    """
    headers = "tags: a\nposition: 1,2\ncolorID: 0\ngroup: b\nfire:\n"
    more = "actions: {pay: {by: sailor, effects: self.story.paid = true, verbs: [pay]}}"
    assert messages(write(body, headers, more)) == []


def test_a_misspelt_keyword_is_named_beside_the_error_that_it_causes():
    warning, error = messages(write("<<If $coins > 1>>\n<<endif>>"), status=2)[:2]
    assert "did you mean `if`?" in warning and "has no `<<if>>`" in error


def test_markup_outside_yarn_gets_a_warning():
    more = 'dialogue: {hi: {for: finn, on: talk, lines: ["[sighs]", "[b]Hi[/b]", "[i]Bye[/i]"]}}'
    [warning] = messages(write("a", more=more))
    assert warning.startswith("game/world.yaml:14:") and "read only in Yarn" in warning


@pytest.mark.parametrize(
    ("body", "headers", "more", "advice"),
    [
        ("a", "when: other.coins > 3\n", "", 'write `troupe("other.coins")`'),
        ("a <<if $rank == “runner”>>", "", "", "5:17: a string takes straight double quotes"),
        ("a <<if $rank == 'runner'>>", "", "", "5:17: a string takes straight double quotes"),
        ("a", "", "dialogue: {Mara: {once: true}}", "did you mean `fire: once`?"),
    ],
)
def test_an_error_says_what_to_write(body, headers, more, advice):
    assert advice in messages(write(body, headers, more), status=2)[0]


@pytest.mark.parametrize("command", ["jump", "detour"])
def test_a_yaml_dialogue_gets_other_from_yarn(command):
    more = """
dialogue:
  shop: {for: mara, lines: ["Buy, $other?"], choices: {rum: {text: Rum., effects: other.coins += 1}}}
"""
    result = run(
        write(f"<<{command} shop>>", more=more), 200, "0 ann join\n0 ann talk to mara\n0 ann choose 1\n"
    )
    assert [event["text"] for event in result.find("say")] == ["Buy, ann?"]
    assert result.entities["ann"]["coins"] == 1


def story(variable, case):
    cases = f"<<enum Job>>\n<<case Open>>\n<<case {case}>>\n<<endenum>>"
    return f"{cases}\n<<declare $job = Job.Open>>\n<<set $job = .{case}>>\n<<set ${variable} = true>>\na"


def test_a_variable_and_a_case_are_renamed_by_restating_them():
    record(write(story("met", "Done")), 100, "0 ann join\n0 ann talk to mara\n")
    world = write(story("greeted", "Paid"))
    fork = ("fork", "test.db", "--at", 100, "--world", world)
    refusal = troupe(*fork, status=2).stderr
    assert "`was: story.met`" in refusal and "`was: Done`" in refusal
    fields = "{greeted: {type: bool, was: story.met}, job: [Open, {Paid: {was: Done}}]}"
    (world / "story.yaml").write_text("kinds: {sailor: {fields: {story: " + fields + "}}}")
    troupe(*fork)
    assert entities_at(100)["ann"]["story"] == {"greeted": True, "job": "Paid"}
