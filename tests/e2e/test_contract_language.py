"""Ways of writing things that authors expect to work, and mistakes that they make."""

import pytest
from programs import run, troupe, write_world

FIT = """
kinds:
  person:
    fields: {awake: bool, hp: int}
    derived:
      fit:
        - awake or hp > 9
        - hp > 0
entities: {ada: {kind: person, awake: true}, bo: {kind: person, awake: true, hp: 1}}
rules: {go: {for: person, when: fit}}
"""


def test_a_derived_field_may_be_a_list_of_conditions():
    assert [event["actor"] for event in run(FIT, 1).find("rule")] == ["bo"]


def test_a_fault_in_such_a_list_is_placed_in_its_item():
    errors = troupe("check", write_world(FIT.replace("hp > 0", "0 < hq")), status=2).stderr
    assert errors.startswith("world.yaml:8:15: unknown name `hq`")


def test_the_host_sets_and_expects_lists():
    script = """
0 host set [ada.hp = min(bo.hp, 9), bo.hp = ada.hp, bo.title = "a, b]"]
0 host expect [ada.hp = 1, bo.hp = 0, bo.title = "a, b]"]
"""
    run(FIT, 1, script)
    failed = run(FIT, 1, "0 host expect [bo.fit, ada.fit]", status=1).find("ack")[0]["error"]
    assert failed.startswith("this does not hold: ada.fit (") and "ada.hp is 0" in failed
    run(FIT, 1, "0 host set [ada.hp = 1, bo.hp = 2", status=2)


def test_a_rules_event_names_its_entity_also_when_it_removes_it():
    (event,) = run(FIT.replace("when: fit", "when: fit, effects: remove self"), 1).find("rule")
    assert (event["entity"], event["kind"], event["rule"]) == ("bo", "person", "go")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("when: fit", "when: fit, effects: awake = false and hp = 1", "10:65: `and` does not join effects"),
        ("when: fit", "when: fit, effects: hp = 2 and awake = true", "10:58: `and` does not join effects"),
        ("when: fit", "when: hp in 1..5", "a range is only for `with`"),
        ("hp: int", "hp: 10", "write `{type: int, start: 10}`"),
        ("hp: 1}", "title: {en: Bo, de: Bo}}", "list it there"),
    ],
)
def test_a_common_mistake_is_told_its_remedy(old, new, message):
    assert message in troupe("check", write_world(FIT.replace(old, new)), status=2).stderr


def test_a_comparison_can_be_stored():
    world = FIT.replace("when: fit", "when: fit, effects: awake = awake and hp = 2")
    assert not run(world, 1).entities["bo"]["awake"]


def test_a_dollar_sign_that_names_nothing_stays():
    world = FIT + "dialogue: {d: {for: bo, when: true, lines: [Ke$ha has x$hp $USD or $5.]}}"
    assert run(world, 1).find("say")[0]["text"] == "Ke$ha has x1 $USD or $5."


def test_another_file_translates_a_need_by_its_check():
    write_world(
        """
world: {languages: [en, de], player: {kind: p}}
kinds: {p: {fields: {a: bool, b: bool}}}
actions: {x: {by: p, verbs: [x], needs: [not a, {check: not b, else: Has b.}, {check: a, else: No a.}]}}
""",
        "w/world.yaml",
    )
    german = write_world("actions: {x: {needs: [{check: a, else: {de: Kein a.}}]}}", "w/de.yaml")
    assert run(german.parent, 1, "0 ann join de\n0 ann x\n").find("ack")[0]["error"] == "Kein a."
    german.write_text("actions: {x: {needs: {check: b, else: {de: Kein b.}}}}")
    assert "de.yaml:1:22: there is no `else` to translate" in troupe("check", "w", status=2).stderr
