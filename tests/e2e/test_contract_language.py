"""Ways of writing things that authors expect to work, and mistakes that they make."""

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
