"""What an author of a town with minds writes in the obvious way."""

import pytest
from programs import run, troupe, write_world


def write_inn(yarn, settings="{}"):
    write_world(
        f"""
world: {{player: {{kind: person, at: taproom}}, dialogue: {settings}}}
kinds:
  room: {{}}
  person: {{remembers: 4, fields: {{motto: text, swept: bool}}}}
  theft: {{is: deed, title: $actor is a thief}}
entities:
  taproom: {{kind: room}}
  olga: {{kind: person, at: taproom}}
  sam: {{kind: person, at: taproom}}
actions:
  sweep: {{by: olga, effects: swept = true}}
goals:
  tidy: {{for: olga, when: world.tick > 1, want: swept}}
""",
        "inn/world.yaml",
    )
    return write_world(f"title: Hello\nfor: olga\non: talk\n---\n{yarn}\n===\n", "inn/olga.yarn").parent


def test_yarn_tells_a_lie_with_a_list_of_effects():
    inn = write_inn("<<troupe [spawn theft as t with actor = sam, other.memories.deeds += t]>>\nListen.")
    result = run(inn, 20, "0 ann join\n0 ann talk to olga\n5 ann journal")
    assert result.find("tell", text="olga told you: sam is a thief")
    assert not result.entities["theft_1"].get("real")


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        ("[swept = true, swpt = true]", "olga.yarn:5:25:"),
        ("[swept = true, ]", "`troupe` takes an effect"),
        ("[]", "`troupe` takes an effect"),
    ],
)
def test_a_mistake_in_such_a_list_is_shown_at_its_place(effects, message):
    assert message in troupe("check", write_inn(f"<<troupe {effects}>>"), status=2).stderr


def test_text_in_such_a_list_is_translated():
    inn = write_inn('<<troupe [swept = true, motto = "Onward, friends"]>>')
    troupe("translate", inn, "de")
    assert "<source>Onward, friends</source>" in (inn / "de.xlf").read_text()


@pytest.mark.parametrize("lingers", [True, False])
def test_a_conversation_that_does_not_linger_ends_with_its_dialogue(lingers):
    inn = write_inn("Yes?\n-> Goodbye.\n    Mind the step.", f"{{lingers: {lingers}}}")
    result = run(
        inn, 300, "0 ann join\n0 ann talk to olga\n100 ann choose goodbye\n200 bob join\n200 bob talk to olga"
    )
    (farewell,) = result.find("say", text="Mind the step.")
    assert result.find("ack", command="talk to olga", actor="bob", ok=not lingers)
    sweeps = [e["tick"] - farewell["tick"] - farewell["ticks"] for e in result.find("start", action="sweep")]
    assert sweeps in ([[]] if lingers else [[0], [1]])
    assert not result.find("tell")


@pytest.mark.parametrize("wells", [0, 100])
@pytest.mark.parametrize(
    "spot", ["[w.tile.x + random(3) - 1, w.tile.y]", "[w.tile.x - 1, w.tile.y]", "[w.pos.x, random(2)]"]
)
def test_a_plan_opens_the_door_on_the_way_to_a_spot_near_something(spot, wells):
    world = f"""
map:
  rows: ["i.#.......", "..D....W..", "..#.......", "##########"{', ".........."' * 11}]
  legend: {{i: ida, D: door, W: well}}
kinds:
  door: {{fields: {{open: bool}}, solid: not open}}
  spring: {{}}
  item: {{}}
  person: {{fields: {{rested: bool}}}}
entities:
  ida: {{kind: person}}
  door: {{kind: door}}
  well: {{kind: spring}}
scatter: [{{kind: spring, count: {wells}, keep_from: {{ida: 3}}}}]
actions:
  open: {{by: person, with: {{d: door}}, goto: d, effects: d.open = true}}
  take: {{by: person, with: {{i: item}}, effects: i.at = self}}
  rest: {{by: person, with: {{w: spring}}, goto: "{spot}", effects: rested = true}}
goals:
  stroll: {{for: ida, with: {{w: spring}}, when: [w = well, not rested], do: rest}}
"""
    result = run(world, 100)
    assert [e["action"] for e in result.find("done")] == ["open", "rest"]
    assert not result.find("fail")


@pytest.mark.parametrize(("name", "action"), [("shop", "walk"), ("shopkeeper", "find"), ("win", "find")])
@pytest.mark.parametrize("order", [1, -1])
def test_of_two_actions_with_one_verb_the_better_name_wins(name, action, order):
    actions = [
        "  find: {by: guest, with: {who: shopkeeper}, verbs: [go to $who]}\n",
        "  walk: {by: guest, with: {spot: place}, verbs: [go to $spot]}\n",
    ]
    world = """
world: {player: {kind: guest, at: shop}}
kinds: {guest: {}, place: {}, shopkeeper: {}}
entities:
  shop: {kind: place, title: the shop}
  winnie: {kind: shopkeeper, title: Winnie, at: shop}
actions:
"""
    result = run(world + "".join(actions[::order]), 5, f"0 ann join\n0 ann go to {name}")
    assert [e["action"] for e in result.find("done")] == [action]


def test_a_verb_is_shown_as_it_is_written_and_typed_in_any_case():
    world = """
world: {player: {kind: guest}}
kinds: {guest: {}}
actions:
  shut: {by: guest, verbs: [schließe die Tür]}
"""
    result = run(world, 5, "0 ann join\n0 ann look\n0 ann SCHLIESSE DIE TÜR")
    assert result.find("tell", text="You can: schließe die Tür.")
    assert result.find("done", action="shut")
