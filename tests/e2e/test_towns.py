"""Errands in towns of many shapes: each is done, and costs what the errand costs, whatever the town holds."""

import json

import pytest
import towns
from programs import run, troupe, write_world


def written(town):
    return write_world(json.dumps(town))


def people(session):
    return {name: entity for name, entity in session.entities.items() if entity["kind"] == "person"}


def plan(town, actor, *options, status=0):
    return json.loads(
        troupe("plan", written(town), actor, "errand", "--json", *options, status=status).stdout
    )


def first_person(town):
    return next(name for name, entity in town["entities"].items() if entity["kind"] == "person")


@pytest.mark.parametrize("shape", towns.SHAPES, ids=lambda shape: shape.__name__)
def test_everyone_gets_their_errand_done(shape):
    session = run(written(shape(100)), 200)
    assert people(session) and all(person["done"] for person in people(session).values())
    assert not session.find("stuck")


@pytest.mark.parametrize(
    "shape", [shape for shape in towns.SHAPES if shape is not towns.remote], ids=lambda shape: shape.__name__
)
def test_a_plan_takes_no_more_work_in_a_town_ten_times_the_size(shape):
    small, large = (plan(town, first_person(town)) for town in (shape(200), shape(2000)))
    assert large["cost"] == small["cost"] and large["work"] <= 1.5 * small["work"]


@pytest.mark.parametrize("homes", [15, 16, 17, 300])
def test_every_exit_of_a_street_is_followed(homes):
    assert plan(towns.streets(10, homes, people=10), "p0_0")["cost"] == 6


def test_the_order_of_declaration_plays_no_part():
    town = towns.locks(100)
    backwards = town | {"entities": dict(reversed(town["entities"].items()))}
    assert (
        plan(backwards, "p0")["cost"]
        == plan(town, "p0")["cost"]
        == plan(town, "p0", "--search", "optimal")["cost"]
    )


def test_a_walk_is_preferred_to_a_dearer_step_at_hand():
    town = towns.streets(100, 5, every=100, people=100)
    town["actions"]["steal"] = {"by": "person", "effects": "bread += 1", "cost": 30}
    assert "buy" in [step["action"] for step in plan(town, "p5_0")["steps"]]
    assert "steal" in [step["action"] for step in plan(town, "p50_0")["steps"]]


def test_a_guest_who_has_every_key_to_choose_from_takes_one_and_uses_the_towel_at_home():
    small, large = (plan(towns.hotel(rooms), "p") for rooms in (200, 2000))
    assert (small["cost"], large["cost"]) == (10 + 7, 100 + 7)
    assert large["work"] <= 15 * small["work"]


def test_the_cheapest_of_very_many_is_found():
    shops = {f"s{n}": {"kind": "room", "loaves": 1000 - n} for n in range(900)}
    order = {"by": "person", "with": {"shop": "room"}, "cost": "shop.loaves", "effects": "done = true"}
    found = plan(towns.town({"order": order}, shops | {"p": {"kind": "person"}}), "p")
    assert [step["with"]["shop"] for step in found["steps"]] == ["s899"]


def test_conditions_over_a_vast_kind_are_planned_for():
    all = towns.ring(200, 30) | {"p": towns.resident("s0"), "guard": {"kind": "chest", "at": "s1"}}
    all["h2_3"]["shut"] = all["h3_4"]["shut"] = True
    actions = {
        "walk": towns.WALK
        | {"needs": ["to in at.exits", "not any(g.at = to and not g.open for g in chest)"]},
        "bribe": {
            "by": "person",
            "with": {"g": "chest"},
            "needs": "g.at in at.exits",
            "effects": "g.open = true",
        },
        "air": {"by": "person", "effects": "at.shut = false"},
    }
    assert plan(towns.town(actions, all, "all(not r.shut for r in room)"), "p")["cost"] == 9


def without(town, name, **fields):
    town["entities"][name] |= fields
    return town


@pytest.mark.parametrize(
    "town, actor, reason",
    [
        (without(towns.remote(300), "bakery0", loaves=0), "p0_0", "buy needs at.loaves > 0"),
        (without(towns.locks(20), "shed_key0", at="pantry0"), "p0", "buy needs at.loaves > 0"),
        (without(towns.post(300), "parcel0", at="junk0_1"), "p0", "take(parcel0) needs parcel0.at = at"),
    ],
    ids=["sold_out", "key_locked_in", "out_of_reach"],
)
def test_an_errand_that_cannot_be_done_says_why(town, actor, reason):
    found = plan(town, actor, status=1)
    assert reason in "\n".join(found["chain"]) and "budget" not in found["reason"]


def test_a_room_behind_a_locked_one_names_the_lock():
    all = towns.ring(100, 5) | {"p": towns.resident("s0")}
    towns.annex(all, "porch", "s9", locked=True)
    towns.annex(all, "study", "porch")
    walk = towns.WALK | {"needs": ["to in at.exits", "not to.locked"]}
    assert (
        "walk(porch) needs not porch.locked"
        in plan(towns.town({"walk": walk}, all, "at = study"), "p", status=1)["reason"]
    )


@pytest.mark.parametrize("size", [5, 300])
def test_one_who_is_stuck_sets_out_when_the_bakery_has_bread(size):
    town = without(towns.streets(size, 20, every=size, people=1), "bakery0", loaves=0)
    session = run(written(town), 400, "50 host set bakery0.loaves = 1")
    assert len(session.find("stuck")) == 1 and session.entities["p0_0"]["done"]


def test_a_long_plan_gives_way_when_its_end_breaks():
    town = towns.far(300)
    town["entities"] = {
        name: e for name, e in town["entities"].items() if e["kind"] == "room" or name == "p70_0"
    }
    town["actions"]["walk"] = towns.WALK | {"takes": "1s"}
    session = run(written(town), 4000, "10 host set bakery0.loaves = 0")
    assert session.entities["p70_0"]["done"]
    assert not session.find("done", actor="p70_0", action="walk", **{"with": {"to": "s60"}})


def test_one_who_has_waited_long_for_a_plan_says_so():
    session = run(written(without(towns.streets(1000, 20, every=1000, people=500), "bakery0", loaves=0)), 101)
    waited = [event for event in session.find("stuck") if "has waited 5 s for a plan" in event["reason"]]
    answered = [event for event in session.find("stuck") if "at.loaves > 0" in event["reason"]]
    assert waited and len({event["actor"] for event in waited + answered}) == 500


@pytest.mark.parametrize("title", [None, "street"])
def test_a_player_can_take_any_exit_of_a_large_town(title):
    town = towns.streets(300, 0, every=300)
    town["actions"]["walk"] = towns.WALK | {"verbs": ["go $to"]}
    town["world"] = {"player": {"kind": "person", "at": "s298"}}
    town["entities"]["s298"]["exits"] = ["s299"]
    for name in range(300 if title else 0):
        town["entities"][f"s{name}"]["title"] = title
    assert run(written(town), 5, f"0 ann join\n1 ann go {title or 's299'}").entities["ann"]["at"] == "s299"
