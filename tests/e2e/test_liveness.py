"""In random towns and on random maps, whoever can meet their goal by a simple reference does so in time, and
whoever cannot says truly why not."""

import json
import os
import random

import pytest
import towns
from programs import run, write_world

SEEDS = range(200 if os.environ.get("TROUPE_SOAK") else 6)


def random_district(chance, name, all):
    """Rooms with one-way and two-way exits, locks, keys in rooms or in a chest, a bakery and one person."""
    rooms = [f"{name}_{n}" for n in range(chance.choice([4, 12, 40]))]
    all |= {room: {"kind": "room", "exits": []} for room in rooms}
    links = [(room, chance.choice(rooms[max(0, n - 4) : n])) for n, room in enumerate(rooms) if n]
    for a, b in links + [chance.sample(rooms, 2) for _ in rooms[::4]]:
        for start, end in [(a, b), (b, a)][: 1 + (chance.random() < 0.9)]:
            if end not in all[start]["exits"]:
                all[start]["exits"].append(end)
    all[f"{name}_chest"] = {"kind": "chest", "at": chance.choice(rooms)}
    for n in range(chance.randrange(4)):
        all[f"{name}_key{n}"] = {"kind": "item", "at": chance.choice([*rooms, f"{name}_chest"])}
        for room in chance.sample(rooms[1:], 1 + len(rooms) // 12):
            all[room]["key"] = f"{name}_key{n}"
    all[f"{name}_junk"] = {"kind": "item", "count": 4, "at": chance.choice(rooms)}
    all[chance.choice(rooms)]["loaves"] = 1
    all[name] = towns.resident(rooms[0])


def can_dine(all, name):
    """Goes through every state: a room, the keys in hand, and whether there is bread."""
    keys = [key for key in all if key.startswith(f"{name}_key")]
    place = {key: all[all[key]["at"]].get("at", all[key]["at"]) for key in keys}
    home = all[name]["home"]
    open, seen = [(home, frozenset(), False)], set()
    while open:
        room, held, bread = open.pop()
        held |= {key for key in keys if place[key] == room}
        bread |= "loaves" in all[room]
        if (room, held, bread) not in seen:
            seen.add((room, held, bread))
            open += [(to, held, bread) for to in all[room]["exits"] if all[to].get("key") in {None, *held}]
    return any(room == home and bread for room, _, bread in seen)


def assert_live(session, able, name):
    stuck = [event["reason"] for event in session.find("stuck", actor=name)]
    assert session.entities[name]["done"] or (not able and stuck), (name, stuck)
    assert not any("budget" in reason or "too many" in reason for reason in stuck), (name, stuck)


@pytest.mark.parametrize("seed", SEEDS)
def test_in_towns(seed):
    chance = random.Random(seed)
    names = [f"p{n}" for n in range(chance.choice([2, 12]))]
    all = {}
    for name in names:
        random_district(chance, name, all)
    chest = {"by": "person", "with": {"t": "item", "c": "chest"}}
    actions = {
        "walk": towns.WALK | {"needs": ["to in at.exits", "to.key = none or to.key.at = self"]},
        "open": {"by": "person", "with": {"c": "chest"}, "needs": "c.at = at", "effects": "c.open = true"},
        "take_out": chest | {"needs": ["c.at = at", "c.open", "t.at = c"], "effects": "t.at = self"},
    }
    world = towns.town(actions | {"take": towns.TAKE, "buy": towns.BUY, "dine": towns.DINE}, all)
    session = run(write_world(json.dumps(world)), 300)
    assert not session.find("fail")
    for name in names:
        assert_live(session, can_dine(all, name), name)
        assert bool(session.find("stuck", actor=name)) != can_dine(all, name)


def random_house(chance, side):
    """Square rooms of three by three. Between two there is a wall, a gap, a door, or a door with a lock."""
    rows = [
        ["#" if x % 4 == 3 or y % 4 == 3 else "." for x in range(4 * side - 1)] for y in range(4 * side - 1)
    ]
    floor = [
        (x, y)
        for y, row in enumerate(rows)
        for x, tile in enumerate(row)
        if tile == "." and x % 4 != 1 != y % 4
    ]
    chance.shuffle(floor)
    all = {f"key{n}": {"kind": "item", "pos": floor.pop()} for n in range(3)}
    for a in range(3, 4 * side - 1, 4):
        for b in range(1, 4 * side, 4):
            for x, y in (a, b), (b, a):
                sort = chance.choice(["wall", "gap", "gap", "door", "door", "key0", "key1", "key2"])
                rows[y][x] = "#" if sort == "wall" else "."
                if sort not in ("wall", "gap"):
                    all[f"gate{x}_{y}"] = {"kind": "gate", "pos": (x, y)} | (
                        {"key": sort} if sort in all else {}
                    )
    for n in range(side + 1):
        all[f"parcel{n}"] = {"kind": "item", "pos": floor.pop()}
        all[f"p{n}"] = {"kind": "person", "pos": floor.pop(), "parcel": f"parcel{n}"}
    return ["".join(row) for row in rows], all


def can_fetch(rows, all, name):
    """Floods the map again with each key that it has come upon."""
    locks = {entity["pos"]: entity["key"] for entity in all.values() if "key" in entity}
    reached, held = set(), None
    while held != (held := {key for key in ("key0", "key1", "key2") if all[key]["pos"] in reached}):
        reached, open = set(), [all[name]["pos"]]
        while open:
            x, y = tile = open.pop()
            inside = 0 <= x < len(rows) and 0 <= y < len(rows)
            if tile not in reached and inside and rows[y][x] == "." and locks.get(tile) in {None, *held}:
                reached.add(tile)
                open += [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
    return all[all[name]["parcel"]]["pos"] in reached


@pytest.mark.parametrize("seed", SEEDS)
def test_on_maps(seed):
    chance = random.Random(seed)
    rows, all = random_house(chance, chance.choice([3, 5, 9]))
    gate = {"by": "person", "with": {"g": "gate"}, "goto": "g"}
    actions = {
        "copy": towns.THING | {"goto": "t", "effects": "copies += t"},
        "open": gate | {"needs": "g.key = none or g.key in copies", "effects": "g.open = true"},
        "fetch": {"by": "person", "goto": "parcel", "effects": "done = true"},
    }
    world = towns.town(actions, all, map={"rows": rows})
    world["kinds"]["gate"] = {"fields": {"open": "bool", "key": "item"}, "solid": "not open"}
    world["kinds"]["person"] |= {"solid": True, "speed": 20}
    world["kinds"]["person"]["fields"]["copies"] = "set of item"
    session = run(write_world(json.dumps(world)), 1200)
    for name in (name for name, entity in all.items() if entity["kind"] == "person"):
        assert_live(session, can_fetch(rows, all, name), name)
