"""What a client needs for a player who points instead of typing: `go`, `offers` and `sight`."""

import pytest
from peers import host, player
from programs import run, troupe
from servers import serve

PARK = """
world: {player: {kind: kid, pos: [0, 0]}}
map:
  rows: ["....#.....", ".a..#..b..", "....#...#.", ".......#.#", "w.......#."]
  legend: {a: dog, b: dog, w: well}
kinds:
  kid: {sight: 9 - treats, speed: 10, fields: {treats: int}}
  dog: {title: a dog, fields: {fed: bool}}
  spring: {}
entities:
  well: {kind: spring}
  stray: {kind: dog, pos: [2, 2], hidden: true}
actions:
  feed: {by: kid, with: {dog: dog}, needs: not dog.fed, effects: dog.fed = true, verbs: [feed $dog]}
  drink: {by: kid, goto: well, effects: treats += 1, verbs: [drink]}
dialogue:
  bark: {for: dog, on: talk, lines: [Woof.]}
"""


def test_a_script_walks_round_a_wall_and_waits_for_that():
    script = '0 ann join\n0 ann go {"to": [9, 0]}\n0 ann south'
    assert run(PARK, 100, script, "--db", "park.db").entities["ann"]["pos"] == [9, 1]
    troupe("replay", "park.db", "--verify")


def test_a_walk_that_cannot_be_is_refused():
    goals = ["[8, 3]", "[10, 0]", "[-1, 0]", '"well"']
    session = run(PARK, 10, "0 ann join\n" + "".join(f'0 ann go {{"to": {goal}}}\n' for goal in goals))
    errors = [ack["error"][:15] for ack in session.find("ack")]
    assert errors == ["There is no way"] * 2 + ['Write `go {"to"'] * 2


def test_a_players_next_command_ends_the_walk():
    with serve(PARK) as server:
        ann, boss = player(server, "ann"), host(server)
        boss.command("pause")
        first, second = ann.start('go {"to": [9, 0]}'), ann.start('go {"to": [0, 2]}')
        ann.catch_up()
        boss.command("step 8")
        assert ann.expect("ack", id=first)["ok"] and ann.expect("ack", id=second)["ok"]
        assert list(ann.entities["ann"]["pos"]) == [0, 2]
        ann.start('go {"to": [9, 0]}')
        ann.start("stop")
        ann.catch_up()
        boss.command("step 60")
        ann.catch_up()
        assert list(ann.entities["ann"]["pos"]) == [0, 2]


def test_offers_are_for_the_very_thing_and_only_for_what_is_known():
    with serve(PARK.replace("....#.....", "..........").replace("#..b", "...b")) as server:
        ann = player(server, "ann")
        ids = {name: entity["id"] for name, entity in host(server).entities.items()}

        def offers(name):
            found = ann.ask("offers", entity=ids[name])["value"]
            return {each["label"]: each["command"] for each in found if "command" in each}

        assert list(offers("dog_2")) == ["talk to dog", "feed dog", "examine dog"]
        ann.command(offers("dog_2")["feed dog"])
        assert ann.entities["dog_2"]["fed"] and not ann.entities["dog_1"].get("fed")
        assert "feed dog" not in offers("dog_2")
        ann.command(offers("dog_2")["examine dog"])
        assert ann.heard("tell")[-1] == "fed: true"
        assert offers("stray") == {}
        assert ann.ask("sight")["value"] == {"radius": 9, "opaque": []}
        ann.command(offers("well")["drink"])
        assert ann.ask("sight")["value"]["radius"] == 8


SHOP = """
world: {player: {kind: guest, pos: [0, 0]}, fields: {is_open: bool}}
map: {size: [4, 4]}
kinds:
  guest: {}
  stall: {}
  door: {fields: {locked: bool, rusty: {type: bool, seen_by: host}}}
entities:
  counter: {kind: stall, pos: [1, 0]}
  gate: {kind: door, pos: [0, 1], locked: true, rusty: RUSTY}
actions:
  buy: {by: guest, goto: counter, needs: {check: world.is_open, else: We are closed.}, verbs: [buy]}
  oil: {by: guest, with: {d: door}, needs: {check: d.rusty, else: It is smooth.}, verbs: [oil $d]}
  open:
    by: guest
    with: {d: door}
    needs: [{check: not d.rusty, else: It sticks.}, not d.locked]
    verbs: [open $d]
"""


@pytest.mark.parametrize("rusty", ["true", "false"])
def test_what_plainly_cannot_be_done_comes_with_the_refusal_of_typing_it_and_no_secret(rusty):
    with serve(SHOP.replace("RUSTY", rusty)) as server:
        ann = player(server, "ann")
        offers = [
            (each["label"], each.get("refusal"))
            for name in ["counter", "gate"]
            for each in ann.ask("offers", entity=ann.entities[name]["id"])["value"]
        ]
        assert offers == [
            ("examine counter", None),
            ("buy", "We are closed."),
            ("oil gate", None),
            ("examine gate", None),
            ("open gate", "You cannot do that now."),
        ]
        for label, refusal in offers:
            if refusal:
                assert ann.expect("ack", id=ann.start(label))["error"] == refusal


def test_a_player_who_holds_something_in_a_field_is_not_told_that_they_carry_nothing():
    session = run(PARK, 60, "0 ann join\n0 ann inventory\n0 ann drink\n0 ann inventory")
    assert [tell["text"] for tell in session.find("tell")] == ["You carry nothing.", "treats: 1"]
