"""Towns of any size, in which every `person` has an errand that ends with `done`."""

WALK = {"by": "person", "with": {"to": "room"}, "needs": "to in at.exits", "effects": "at = to"}
THING = {"by": "person", "with": {"t": "item"}}
TAKE = THING | {"needs": "t.at = at", "effects": "t.at = self"}
DROP = THING | {"needs": "t.at = self", "effects": "t.at = at"}
EAT = THING | {"needs": ["t.at = self", "t.edible"], "effects": ["done = true", "remove t"]}
BUY = {"by": "person", "needs": ["at.loaves > 0", "not at.shut"], "effects": ["at.loaves -= 1", "bread += 1"]}
DINE = {"by": "person", "needs": ["at = home", "bread >= appetite"], "effects": ["bread = 0", "done = true"]}


def town(actions, entities, want="done", **more):
    kinds = {
        "room": {
            "fields": {
                "exits": "set of room",
                "loaves": "int",
                "shut": "bool",
                "locked": "bool",
                "key": "item",
            }
            | {"north": "room", "south": "room", "east": "room", "west": "room", "lift": "room"}
        },
        "item": {"fields": {"edible": "bool"}},
        "chest": {"fields": {"open": "bool"}},
        "door": {"fields": {"a": "room", "b": "room", "open": "bool", "key": "item"}},
        "person": {
            "fields": {"home": "room", "bread": "int", "done": "bool", "parcel": "item", "friend": "person"}
            | {"appetite": {"type": "int", "start": 1}}
        },
    }
    goals = {"errand": {"for": "person", "want": want}}
    return {"kinds": kinds, "actions": actions, "goals": goals, "entities": entities} | more


def ring(count, homes=0):
    """Streets `s0`… in a ring, each with its homes."""
    rooms = {}
    for n in range(count):
        doors = [f"h{n}_{h}" for h in range(homes)]
        rooms[f"s{n}"] = {"kind": "room", "exits": [*doors, f"s{(n + 1) % count}", f"s{(n - 1) % count}"]}
        rooms |= {door: {"kind": "room", "exits": [f"s{n}"]} for door in doors}
    return rooms


def annex(rooms, name, street, **fields):
    rooms[name] = {"kind": "room", "exits": [street]} | fields
    rooms[street]["exits"].append(name)


def resident(home, /, **fields):
    return {"kind": "person", "at": home, "home": home} | fields


def streets(count, homes=20, every=1, people=None):
    """Each fetches bread from a bakery, of which every so many streets have one."""
    all = ring(count, homes)
    for n in range(0, count, every):
        annex(all, f"bakery{n}", f"s{n}", loaves=100_000)
    residents = [(n, h) for n in range(count) for h in range(homes)]
    residents = residents[:: len(residents) // people] if people else residents
    all |= {f"p{n}_{h}": resident(f"h{n}_{h}") for n, h in residents}
    return town({"walk": WALK, "buy": BUY, "dine": DINE}, all)


def far(count):
    """The same, with a bakery in every 150th street."""
    return streets(count, 1, 150)


def remote(count):
    """One bakery in the whole town, and ten customers."""
    return streets(count, 20, count, 10)


def scarce(count):
    """Each wants three loaves. Bakeries have two, and every third is shut."""
    all = ring(count, 3)
    for n in range(count):
        annex(all, f"bakery{n}", f"s{n}", loaves=2, shut=n % 3 == 0)
    all |= {f"p{n}": resident(f"h{n}_0", appetite=3) for n in range(0, count - 4, 5)}
    return town({"walk": WALK, "buy": BUY, "dine": DINE}, all)


def one_way(count):
    """Blocks of eight one-way streets, so the way home is not the way there."""
    all = {}
    for n in range(count - count % 8):
        first = n - n % 8
        all[f"s{n}"] = {"kind": "room", "exits": [f"s{first + (n + 1) % 8}"], "loaves": 100 * (n % 8 == 3)}
        all[f"p{n}"] = resident(f"s{n}")
    return town({"walk": WALK, "buy": BUY, "dine": DINE}, all)


def clutter(count):
    """A loaf lies among fifty other things in each room."""
    all = ring(count)
    for n in range(count):
        all[f"junk{n}"] = {"kind": "item", "count": 50, "at": f"s{n}"}
        all[f"loaf{n}"] = {"kind": "item", "edible": True, "at": f"s{n}"}
        all[f"p{n}"] = resident(f"s{n}")
    return town({"walk": WALK, "take": TAKE, "drop": DROP, "eat": EAT}, all)


def chests(count):
    """The loaf is in one of three shut chests, three streets on."""
    all = ring(count)
    for n in range(count):
        all[f"junk{n}"] = {"kind": "item", "count": 5, "at": f"s{n}"}
        all |= {f"chest{n}_{c}": {"kind": "chest", "at": f"s{n}"} for c in range(3)}
        all |= {f"sock{n}_{c}": {"kind": "item", "at": f"chest{n}_{c}"} for c in range(3)}
    for n in range(0, count - 9, 10):
        all[f"loaf{n}"] = {"kind": "item", "edible": True, "at": f"chest{n + 3}_2"}
        all[f"p{n}"] = resident(f"s{n}")
    both = {"by": "person", "with": {"t": "item", "c": "chest"}}
    actions = {
        "open": {"by": "person", "with": {"c": "chest"}, "needs": "c.at = at", "effects": "c.open = true"},
        "take_out": both | {"needs": ["c.at = at", "c.open", "t.at = c"], "effects": "t.at = self"},
        "put_in": both | {"needs": ["c.at = at", "c.open", "t.at = self"], "effects": "t.at = c"},
    }
    return town({"walk": WALK, "take": TAKE, "drop": DROP, "eat": EAT} | actions, all)


def locks(count):
    """The pantry's key is in a locked shed, whose key lies four streets the other way."""
    all = ring(count, 5)
    for n in range(0, count - 19, 20):
        annex(all, f"pantry{n}", f"s{n + 12}", locked=True, key=f"pantry_key{n}", loaves=9)
        annex(all, f"shed{n}", f"s{n + 14}", locked=True, key=f"shed_key{n}")
        all[f"pantry_key{n}"] = {"kind": "item", "at": f"shed{n}"}
        all[f"shed_key{n}"] = {"kind": "item", "at": f"h{n + 6}_3"}
        all[f"p{n}"] = resident(f"h{n + 10}_0")
    room = {"by": "person", "with": {"to": "room"}}
    actions = {
        "walk": WALK | {"needs": ["to in at.exits", "not to.locked"]},
        "unlock": room | {"needs": ["to in at.exits", "to.key.at = self"], "effects": "to.locked = false"},
    }
    return town(actions | {"take": TAKE, "drop": DROP, "buy": BUY, "dine": DINE}, all)


def hotel(count):
    """All keys lie in one chest. Each room has a towel in a chest of its own, and the guest lives far off."""
    all = ring(count // 10) | {"cabinet": {"kind": "chest", "at": "s0"}}
    for n in range(count):
        annex(all, f"r{n}", f"s{n // 10}", locked=True)
        all[f"key{n}"] = {"kind": "key", "fits": f"r{n}", "at": "cabinet"}
        all[f"wardrobe{n}"] = {"kind": "chest", "at": f"r{n}"}
        all[f"towel{n}"] = {"kind": "towel", "at": f"wardrobe{n}"}
    all["p"] = resident(f"r{count // 2}", at="s0")
    needs = {
        "unlock": (
            {"r": "room", "k": "key"},
            ["r in at.exits", "k.at = self", "k.fits = r"],
            "r.locked = false",
        ),
        "open": ({"c": "chest"}, "c.at = at", "c.open = true"),
        "fetch": ({"t": "item", "c": "chest"}, ["c.at = at", "c.open", "t.at = c"], "t.at = self"),
        "wash": ({"t": "towel"}, ["at = home", "t.at = self"], "done = true"),
    }
    actions = {
        name: {"by": "person", "with": parameters, "needs": need, "effects": effect}
        for name, (parameters, need, effect) in needs.items()
    }
    world = town(actions | {"walk": WALK | {"needs": ["to in at.exits", "not to.locked"]}}, all)
    world["kinds"] |= {"key": {"is": "item", "fields": {"fits": "room"}}, "towel": {"is": "item"}}
    return world


def doors(count):
    """Rooms are joined by doors, which are entities. Every tenth needs a key."""
    all = {f"s{n}": {"kind": "room", "loaves": 9 * (n % 10 == 7)} for n in range(count)}
    for n in range(count - 1):
        all[f"d{n}"] = {"kind": "door", "a": f"s{n}", "b": f"s{n + 1}"}
    for n in range(0, count - 9, 10):
        all[f"key{n}"] = {"kind": "item", "at": f"s{n + 2}"}
        all[f"d{n + 5}"]["key"] = f"key{n}"
        all[f"d{n}"]["key"] = f"key{n}"
        all[f"p{n}"] = resident(f"s{n + 4}")
    door = {"by": "person", "with": {"d": "door"}}
    beside = "d.a = at or d.b = at"
    actions = {
        "open": door | {"needs": [beside, "d.key = none or d.key.at = self"], "effects": "d.open = true"},
        "pass": door | {"needs": [beside, "d.open"], "effects": "at = d.b if d.a = at else d.a"},
    }
    return town(actions | {"take": TAKE, "buy": BUY, "dine": DINE}, all)


def compass(count):
    """A square of rooms, walked by an action for each direction."""
    side = int(count**0.5)
    steps = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
    all = {}
    for x in range(side):
        for y in range(side):
            ways = {
                way: f"r{x + i}_{y + j}"
                for way, (i, j) in steps.items()
                if 0 <= x + i < side and 0 <= y + j < side
            }
            all[f"r{x}_{y}"] = {"kind": "room", "loaves": 999 * (x % 10 == y % 10 == 0)} | ways
            if (x + 3 * y) % 7 == 0:
                all[f"p{x}_{y}"] = resident(f"r{x}_{y}")
    actions = {
        way: {"by": "person", "needs": f"at.{way} != none", "effects": f"at = at.{way}"} for way in steps
    }
    return town(actions | {"buy": BUY, "dine": DINE}, all)


def floors(count):
    """Towers of ten floors with thirty rooms each, a lift, and a canteen at the top."""
    all = {}
    for tower in range(max(1, count // 100)):
        for floor in range(10):
            hall = f"hall{tower}_{floor}"
            all[hall] = {"kind": "room", "exits": [], "lift": f"hall{tower}_0"}
            for n in range(30):
                annex(all, f"{hall}_{n}", hall, loaves=999 * (floor == 9 and n == 29))
            all[f"p{tower}_{floor}"] = resident(f"{hall}_0")
    ride = WALK | {"needs": ["at.lift != none", "to.lift = at.lift", "to != at"], "cost": 3}
    return town({"walk": WALK, "ride": ride, "buy": BUY, "dine": DINE}, all)


def post(count):
    """Each fetches a parcel from ten streets one way, and leaves it with a friend ten streets the other."""
    all = ring(count, 5)
    for n in range(0, count, 10):
        all[f"junk{n}"] = {"kind": "item", "count": 20, "at": f"s{n}"}
        all[f"parcel{n}"] = {"kind": "item", "at": f"h{(n + 10) % count}_2"}
        all[f"p{n}"] = resident(f"h{n}_0", parcel=f"parcel{n}", home=f"h{(n - 10) % count}_4")
    rule = {"for": "person", "when": "parcel.at = home", "effects": "done = true"}
    return town(
        {"walk": WALK, "take": TAKE, "drop": DROP}, all, "parcel.at = home", rules={"delivered": rule}
    )


def harvest(count):
    """Each gathers three apples, which lie one to a home."""
    all = ring(count, 4)
    for n in range(count):
        all[f"junk{n}"] = {"kind": "item", "count": 5, "at": f"s{n}"}
        all[f"apple{n}"] = {"kind": "item", "edible": True, "at": f"h{n}_1"}
    all |= {f"p{n}": resident(f"h{n}_0") for n in range(0, count - 9, 10)}
    enough = "count(t for t in item if t.at = self and t.edible) >= 3"
    rule = {"for": "person", "when": enough, "effects": "done = true"}
    return town({"walk": WALK, "take": TAKE, "drop": DROP}, all, enough, rules={"gathered": rule})


def lookout(count):
    """Each wants to see a coin in a chest fifteen streets on."""
    all = ring(count, 5)
    for n in range(0, count, 10):
        all[f"chest{n}"] = {"kind": "chest", "at": f"h{(n + 15) % count}_2"}
        all[f"coin{n}"] = {"kind": "item", "at": f"chest{n}"}
        all[f"p{n}"] = resident(f"h{n}_0", parcel=f"coin{n}")
    rule = {"for": "person", "when": "sees(self, parcel)", "effects": "done = true"}
    return town({"walk": WALK}, all, "sees(self, parcel)", rules={"seen": rule})


def huts(count):
    """A map of huts with shut doors and a loaf in each. The nearest to each person is locked."""
    hut = [".......", ".#####.", ".#l..#.", ".##D##.", "......."]
    across = int(count**0.5)
    rows = [row * across for _ in range(across) for row in hut]
    all = {}
    for x in range(across):
        for y in range(across):
            is_locked = x % 3 == y % 3 == 0
            all[f"gate{x}_{y}"] = {"kind": "gate", "pos": [7 * x + 3, 5 * y + 3], "locked": is_locked}
            if is_locked and x + 1 < across and y + 1 < across:
                all[f"p{x}_{y}"] = {"kind": "person", "pos": [7 * x + 3, 5 * y + 4]}
    actions = {
        "open": {
            "by": "person",
            "with": {"g": "gate"},
            "goto": "g",
            "needs": "not g.locked",
            "effects": "g.open = true",
        },
        "eat": THING | {"goto": "t", "needs": "t.edible", "effects": ["done = true", "remove t"]},
    }
    world = town(
        actions, all, map={"rows": rows, "legend": {"D": "floor", "l": {"kind": "item", "edible": True}}}
    )
    world["kinds"]["gate"] = {"fields": {"open": "bool", "locked": "bool"}, "solid": "not open"}
    return world


SHAPES = [
    streets,
    far,
    remote,
    scarce,
    one_way,
    clutter,
    chests,
    locks,
    doors,
    compass,
    floors,
    post,
    harvest,
    lookout,
    huts,
]
