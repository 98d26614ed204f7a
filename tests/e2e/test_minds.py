"""Senses, beliefs and memories, through the built program."""

import json
import os
import random
import shutil

import pytest
from peers import host
from programs import ROOT, run, troupe, write_world
from recordings import answer, entities_at, record
from servers import serve

FAIR = ROOT / "tests" / "worlds" / "fair"

STREET = """
world: {player: {kind: person, pos: [0, 2]}}
map:
  rows:
    - "..........#........."
    - "..........D........."
    - "..........#........."
  legend: {D: door}
kinds:
  door: {fields: {open: bool}, solid: not open, opaque: not open}
  chest: {fields: {open: bool, locked: bool, coins: int}, conceals: not open}
  item: {fields: {worth: int}}
  person:
    conceals: true
    sight: 6
    remembers: 3
    aware: not asleep
    learns: [person.pos, item.at, item.worth, chest.locked, chest.coins]
    fields: {asleep: bool, heard: position, saw: int, done: bool, keen: bool}
  guard: {is: person, field_of_view: 90}
  theft: {is: deed, of: steal, lasts: 10s, title: $actor stole $ware}
entities:
  door: {kind: door}
  box: {kind: chest, pos: [3, 0]}
  ring: {kind: item, pos: [5, 0], worth: 5}
  al: {kind: person, pos: [4, 1]}
  bo: {kind: person, pos: [7, 1]}
  cy: {kind: person, pos: [12, 1]}
  gus: {kind: guard, pos: [8, 2], facing: east}
actions:
  steal: {by: person, with: {ware: item}, effects: ware.at = self, noise: 11, verbs: [steal $ware]}
rules:
  witness: {for: person, on_seeing: steal, effects: saw += 1}
  listen: {for: person, on_hearing: steal, effects: heard = where}
"""
ROBBERY = "goals: {rob: {for: al, when: keen, want: ring.at = self}}\n"


def street(more=""):
    write_world(STREET, "street/a.yaml")
    return write_world(more or "world: {title: Street}", "street/b.yaml").parent


def holds(world, *steps, ticks_between=2):
    """Each step is a host's effect, or a condition after `?` that must hold then."""
    lines = [
        f"{ticks_between * (i + 1)} host " + (f"expect {step[1:]}" if step[0] == "?" else f"set {step}")
        for i, step in enumerate(steps)
    ]
    return run(world, ticks_between * (len(steps) + 1), "\n".join(lines))


# Senses.


def test_a_shut_door_blocks_sight_and_is_seen_itself():
    holds(
        street(), "?sees(bo, door) and not sees(bo, cy)", "door.open = true", "?sees(bo, cy) and sees(cy, bo)"
    )


def test_what_is_concealed_is_seen_only_from_inside():
    holds(
        street(),
        "ring.at = box",
        "?sees(al, box) and not sees(al, ring)",
        "al.at = box",
        "?sees(al, ring) and sees(al, bo) and not sees(bo, al)",
        "box.open = true",
        "?sees(bo, ring) and sees(bo, al)",
    )


def test_a_field_of_view_follows_facing_and_takes_in_neighbours():
    holds(street(), "?sees(gus, bo) and not sees(gus, al)", "gus.facing = west", "?sees(gus, al)")


def test_those_who_do_not_see_a_deed_may_hear_it_and_sleepers_do_neither():
    people = holds(street(ROBBERY), "[bo.asleep = true, al.keen = true]", "?ring.at = al").entities
    assert {name: (people[name]["saw"], people[name]["heard"]) for name in ("bo", "cy", "gus")} == {
        "bo": (0, None),
        "cy": (0, [4, 1]),  # 8 tiles, and 3 more for the door
        "gus": (0, [4, 1]),
    }
    assert holds(street(ROBBERY), "[cy.pos = [13, 1], al.keen = true]").entities["cy"]["heard"] is None


def test_noise_goes_from_room_to_room():
    world = """
kinds: {room: {fields: {exits: set of room}}, person: {fields: {heard: room, done: bool}}}
entities:
  a: {kind: room, exits: [b]}
  b: {kind: room, exits: [c]}
  c: {kind: room, exits: [d]}
  d: {kind: room}
  al: {kind: person, at: b}
  in_a: {kind: person, at: a}
  in_c: {kind: person, at: c}
  in_d: {kind: person, at: d}
actions: {shout: {by: al, effects: done = true, noise: 1}}
goals: {shout: {for: al, want: done}}
rules: {listen: {for: person, on_hearing: shout, effects: heard = where}}
"""
    people = run(world, 3).entities
    assert [people[name]["heard"] for name in ("al", "in_a", "in_c", "in_d")] == [None, "b", "b", None]


def test_why_names_the_sense_that_hid_a_deed():
    record(
        street(ROBBERY), 5, "1 host set [al.keen = true, bo.asleep = true, cy.pos = [11, 1], al.pos = [6, 1]]"
    )
    reasons = {name: answer("why", "test.db", name)["rules"][0] for name in ("bo", "cy", "gus")}
    assert "bo was unaware and bo.asleep was true" in reasons["bo"]
    assert "door was between cy and al and door.open was false" in reasons["cy"]
    assert "al was outside the `field_of_view` of gus and gus.facing was east" in reasons["gus"]


# Beliefs.


def test_a_belief_is_nothing_then_the_truth_then_what_was_seen_last():
    holds(
        street(),
        "?believes(cy, ring.worth) = 0 and believes(cy, ring.pos) = none",
        "cy.pos = [6, 0]",
        "ring.worth = 7",
        "?believes(cy, ring.worth) = 7 and believes(cy, age(ring)) = 0",
        "cy.pos = [12, 1]",
        "ring.worth = 9",
        "?believes(cy, ring.worth) = 7 and believes(cy, truth(ring.worth)) = 9",
        "?believes(cy, age(ring.worth)) = 6 and believes(cy, source(ring.worth)) = cy",
    )


def test_an_empty_place_ends_the_belief_that_a_thing_is_there():
    holds(
        street(),
        "bo.asleep = true",
        "ring.pos = [19, 0]",
        "?believes(bo, ring.pos) = [5, 0]",
        "bo.asleep = false",
        "?believes(bo, ring.pos) = none",
    )


def test_an_onlooker_learns_where_a_thing_was_concealed():
    holds(
        street(ROBBERY),
        "al.keen = true",
        "?not sees(bo, ring) and believes(bo, ring.at) = al and believes(gus, ring.at) = none",
    )


def test_starting_knowledge_and_forgetting():
    world = street("kinds: {clerk: {is: person, knows: [item.at], forgets: 1s}}\n"
                   "entities: {di: {kind: clerk, pos: [19, 1]}}")  # fmt: skip
    script = """
1 host set ring.pos = [18, 1]
3 host set di.pos = [0, 2]
3 host set di.asleep = true
22 host expect believes(di, ring.pos = [18, 1] and ring.worth = 5)
23 host expect believes(di, ring.pos = [5, 0] and ring.worth = 0)
24 host set di.asleep = false
90 host set di.asleep = true
99 host expect believes(di, ring.pos) = none
"""
    run(world, 100, script)


def test_news_is_taken_unless_the_hearer_knows_better():
    holds(
        street(),
        "[inform cy of ring.worth from al]",
        "?believes(cy, ring.worth) = 5 and believes(cy, source(ring.worth)) = al",
        "al.pos = [19, 0]",
        "ring.worth = 6",
        "[inform cy of ring.worth from bo]",
        "[inform cy of ring.worth from al]",
        "?believes(cy, ring.worth) = 6 and believes(cy, source(ring.worth)) = bo",
        "[inform cy that ring.worth = 1, inform bo that ring.worth = 1]",
        "?believes(cy, ring.worth) = 1 and believes(bo, ring.worth) = 6",
    )


def test_a_walker_goes_where_it_last_saw_its_target_and_then_is_stuck():
    world = street("actions: {meet: {by: al, goto: bo, effects: done = true}}\n"
                   "goals: {visit: {for: al, when: keen, want: done}}")  # fmt: skip
    script = "1 host set al.pos = [0, 0]\n2 host set bo.pos = [19, 0]\n3 host set al.keen = true"
    result = run(world, 80, script)
    assert 0 < result.entities["al"]["pos"][0] < 7 and not result.entities["al"]["done"]
    assert "al does not know where bo is" in result.find("stuck")[-1]["reason"]


def test_a_need_that_turns_out_false_teaches_only_that_much():
    world = street("""
actions:
  rifle: {by: cy, needs: [not box.locked, box.coins > 0], effects: done = true}
goals: {loot: {for: cy, when: keen, want: done}}
""")
    result = holds(
        world,
        "[inform cy that box.coins = 3, box.locked = true]",
        "cy.keen = true",
        "?believes(cy, box.locked and box.coins = 3)",
        "[box.locked = false, box.coins = -1, inform cy that box.locked = false]",
        "?true",
        "?believes(cy, not box.locked and box.coins = 0) and not cy.done",
        ticks_between=30,
    )
    assert len(result.find("fail")) == 2


def test_sally_looks_in_the_basket():
    world = """
kinds: {room: {}, toy: {}, container: {conceals: true}, child: {learns: [toy.at], fields: {keen: bool}}}
entities:
  nursery: {kind: room}
  garden: {kind: room}
  basket: {kind: container, at: nursery}
  box: {kind: container, at: nursery}
  sally: {kind: child, at: nursery}
  anne: {kind: child, at: nursery}
  marble: {kind: toy, at: sally}
actions:
  walk: {by: child, with: {to: room}, effects: at = to}
  stow: {by: child, with: {t: toy, c: container}, needs: [t.at = self, c.at = at], effects: t.at = c}
  take_out: {by: child, with: {t: toy, c: container}, needs: [c.at = at, t.at = c], effects: t.at = self}
goals:
  tidy: {for: sally, when: world.tick = 0, want: [marble.at = basket, at = PLACE]}
  prank: {for: anne, when: world.tick = 10, want: marble.at = box}
  play: {for: sally, when: world.tick >= 20, want: marble.at = self}
"""
    for place, looks_in, outcome in (("garden", "basket", "fail"), ("nursery", "box", "done")):
        result = run(world.replace("PLACE", place), 30, "19 host expect marble.at = box")
        looks = [e for e in result.events if e.get("action") == "take_out" and e["actor"] == "sally"]
        assert (looks[-1]["event"], looks[-1]["with"]["c"]) == (outcome, looks_in)


def secluded_world(rng):
    """One short-sighted NPC who strolls about and tastes nuts."""
    spots = rng.sample([[x, y] for x in range(14) for y in range(6)], 7)
    entities = {"al": {"kind": "elf", "pos": spots.pop()}}
    entities |= {
        f"pot_{i}": {"kind": "pot", "pos": spots.pop(), "open": rng.random() < 0.5} for i in range(2)
    }
    for i in range(4):
        place = {"pos": spots.pop()} if rng.random() < 0.7 else {"at": f"pot_{rng.randrange(2)}"}
        entities[f"nut_{i}"] = {"kind": "nut", "ripe": rng.random() < 0.7, "size": rng.randrange(4), **place}
    choice = rng.choice(["nut", "nearest nut if n.ripe", "best nut if n.pos != none by n.size"])
    urge = rng.choice(
        ["2", "count(m for m in nut if m.ripe)", "max(m.size for m in nut)", "9 - distance(self, n)"]
    )
    elf = {
        "sight": rng.randint(1, 3),
        "speed": 20,
        rng.choice(["learns", "knows"]): ["nut.at", "nut.ripe", "nut.size"],
    }
    return {
        "map": {"size": [14, 6]},
        "kinds": {
            "pot": {"fields": {"open": "bool"}, "conceals": "not open"},
            "nut": {"fields": {"ripe": "bool", "size": "int", "tasted": "bool"}},
            "elf": elf | rng.choice([{}, {"forgets": "2s"}, {"field_of_view": 120}]),
        },
        "entities": entities,
        "actions": {
            "stroll": {"by": "elf", "goto": "[random(14), random(6)]"},
            "taste": {
                "by": "elf",
                "with": {"n": "nut"},
                "goto": "n",
                "needs": "n.ripe",
                "effects": "n.tasted = true",
            },
        },
        "goals": {
            "wander": {"for": "elf", "do": "stroll", "priority": -99},
            "eat": {
                "for": "elf",
                "with": {"n": choice},
                "when": "n.size > 0",
                "want": "n.tasted",
                "priority": urge,
            },
        },
    }


def conduct(world, script, until):
    """What the NPC does. The words of a reason are for authors, and may mention the truth."""
    events = run(json.dumps(world), until, script, "--seed", 1).events
    return [{k: v for k, v in e.items() if k != "reason"} for e in events if e.get("actor") == "al"]


def is_moved_by_an_unseen_change(seed, is_omniscient):
    rng = random.Random(seed)
    world = secluded_world(rng)
    for key in ("learns", "knows", "forgets") if is_omniscient else ():
        world["kinds"]["elf"].pop(key, None)
    nut, at = f"nut_{rng.randrange(4)}", rng.randrange(1, 40)
    change = rng.choice(
        [f"{nut}.ripe = not {nut}.ripe", f"{nut}.size += 2", f"{nut}.pos = [13, 5]", f"{nut}.at = pot_0"]
    )
    world["rules"] = {
        "notice": {
            "for": "al",
            "when": f"world.tick >= {at - 1} and sees(self, {nut})",
            "effects": "title = title",
        }
    }
    runs = [conduct(world, script, 150) for script in ("", f"{at} host set {change}")]

    def runs_into_it(event):
        is_step = event["event"] in ("start", "fail") and nut in event["with"].values()
        return event["event"] == "rule" or (is_step and event["tick"] >= at)

    end = min([e["tick"] for events in runs for e in events if runs_into_it(e)], default=151)
    plain, changed = ([e for e in events if e["tick"] < end] for events in runs)
    return plain != changed


def test_a_change_that_is_not_perceived_makes_no_difference_until_it_is_run_into():
    seeds = range(600 if os.environ.get("TROUPE_SOAK") else 40)
    assert [seed for seed in seeds if is_moved_by_an_unseen_change(seed, False)] == []
    assert any(is_moved_by_an_unseen_change(seed, True) for seed in seeds)


# Memories.

GOSSIP = """
actions:
  tell: {by: person, with: {t: theft, p: person}, needs: t in memories.deeds, effects: p.memories.deeds += t}
  invent:
    by: bo
    effects:
      - spawn theft as t with actor = gus and ware = ring and time = world.tick - 1s
      - memories.deeds += t
      - done = true
  fib: {by: bo, effects: inform cy that ring.worth = 1}
  relay: {by: cy, effects: inform gus of ring.worth}
goals:
  lie: {for: bo, when: keen, want: done}
  slander: {for: bo, with: {t: theft}, when: t in memories.deeds, want: t in cy.memories.deeds}
  pass_on: {for: cy, with: {t: theft}, when: t in memories.deeds, want: t in gus.memories.deeds}
  mislead: {for: bo, when: done, want: "believes(cy, ring.worth = 1)", priority: -1}
  inform: {for: cy, when: ring.worth = 1, want: "believes(gus, ring.worth = 1)"}
"""


def test_a_deed_is_remembered_by_those_who_saw_it_until_it_expires():
    people = holds(street(ROBBERY), "al.keen = true", "?theft_1.real and theft_1.where = [4, 1]").entities
    assert [name for name in ("al", "bo", "cy", "gus") if people[name]["memories"]["deeds"]] == ["al", "bo"]
    assert people["theft_1"]["title"] == "al stole ring"
    result = run(street(ROBBERY), 210, "1 host set al.keen = true")
    assert result.find("remove")[0]["tick"] == people["theft_1"]["time"] - 1 + 200


def test_a_full_mind_drops_what_it_would_forget_soonest_and_an_unremembered_deed_goes():
    times = [5, 2, 9, 7]
    steps = [f"[spawn theft as t with time = {time}, al.memories.deeds += t]" for time in times]
    entities = holds(street(), *steps).entities
    assert entities["al"]["memories"]["deeds"] == ["theft_1", "theft_3", "theft_4"]
    assert "theft_2" not in entities


def test_a_rumour_is_traced_from_teller_to_teller_back_to_the_lie():
    events = record(street(GOSSIP), 150, "30 host set bo.keen = true")
    assert len([e for e in events if e["event"] == "done" and e["action"] == "tell"]) == 2
    report = answer("why", "test.db", "gus", "--deed", "theft_1")
    assert not report["deed"]["true"]
    assert [(t["how"], t["source"], t["name"]) for t in report["tellers"]] == [
        ("told", "cy", "gus"),
        ("told", "bo", "cy"),
        ("lied", None, "bo"),
    ]
    assert {h["name"]: h["source"] for h in report["holders"]} == {"bo": None, "cy": "bo", "gus": "cy"}
    assert report["lines"][-1] == "  At tick 31, bo made it up, in the action invent."

    report = answer("why", "test.db", "gus", "--belief", "ring.worth")
    assert {"value": 1, "truth": 5, "true": False, "source": "cy"}.items() <= report["belief"].items()
    assert [(t["how"], t["source"], t["name"]) for t in report["tellers"]] == [
        ("told", "cy", "gus"),
        ("lied", "bo", "cy"),
    ]


def test_a_chain_of_tellers_reaches_back_over_keyframes_and_a_resume():
    world = street(ROBBERY + "kinds: {murder: {is: deed, of: steal}}")
    script = "1 host set al.keen = true\n5000 host set [inform cy of ring.worth from bo]"
    record(world, 12000, script)
    report = answer("why", "test.db", "cy", "--belief", "ring.worth")
    assert [(t["tick"], t["how"]) for t in report["tellers"]] == [(5000, "told"), (2, "saw")]
    assert [t["how"] for t in answer("why", "test.db", "al", "--deed", "murder_1")["tellers"]] == ["did"]


def test_a_mood_is_traced_through_its_drift_to_the_deed():
    world = street(ROBBERY + """
kinds: {person: {fields: {fear: {type: int, drifts: {to: 0, every: 30s}}}}}
rules: {shock: {for: bo, with: {t: theft}, when: t in memories.deeds, effects: fear += 20}}
""")  # fmt: skip
    record(world, 7000, "1 host set al.keen = true")
    change = answer("why", "test.db", "bo", "--field", "fear")["change"]
    assert change["cause"] == "drift"
    assert {"tick": 2, "name": "shock", "deed": "theft_1"}.items() <= change["before"].items()


def test_why_refuses_what_is_no_belief_or_deed():
    record(street(), 2)
    for option, name, message in (
        ("--belief", "ring", "a belief is an entity and a field"),
        ("--belief", "rung.pos", "ring"),
        ("--belief", "ring.wroth", "worth"),
        ("--deed", "ring", "which is no deed"),
    ):
        assert message in troupe("why", "test.db", "al", option, name, status=2).stderr


def test_a_live_server_tells_the_host_what_a_mind_holds():
    with serve(street(), "--db", "live.db") as server:
        troupe("play", server.host_url, "--json", stdin="set al.pos = [19, 0]\nset ring.worth = 8\n")
        report = answer("why", server.host_url, "al", "--belief", "ring.worth")
        assert (report["belief"]["value"], report["tellers"][0]["how"]) == (5, "saw")


# Players.


def test_a_player_reads_a_journal_and_can_name_what_is_in_it():
    world = street(
        ROBBERY + "actions: {accuse: {by: person, with: {p: person, t: theft}, needs: t.actor = p, "
        "effects: done = true, verbs: [accuse $p of $t]}}"
    )
    script = """
0 ann join
0 ann journal
0 ann accuse cy of al stole ring
2 host set al.keen = true
5 host set al.pos = [19, 0]
6 ann journal
6 ann accuse al of al stole ring
"""
    acks = run(world, 12, script).find("ack")
    acks = [ack for ack in acks if ack.get("actor") == "ann"]
    assert [ack["ok"] for ack in acks] == [True, False, True, True]


# A whole world.


@pytest.mark.threads
def test_minds_are_the_same_at_any_number_of_threads():
    shutil.copytree(FAIR, "fair")
    write_world("scatter: [{kind: local, count: 120}, {kind: rogue, count: 20}]", "fair/crowd.yaml")
    troupe("run", "fair", "--ticks", 100, "--threads", 1, "--db", "one.db", "--quiet")
    troupe("replay", "one.db", "--verify", "--threads", 4)


def test_a_fork_under_edited_files_keeps_beliefs_and_memories():
    record(street(GOSSIP), 60, "10 host set bo.keen = true")
    edited = street(GOSSIP + "kinds: {person: {fields: {added: int}}, cart: {}}")
    troupe("fork", "test.db", "--at", 60, "--world", edited)
    assert entities_at(60)["gus"]["memories"]["deeds"] == ["theft_1"]
    report = answer("why", "test.db", "gus", "--belief", "ring.worth")
    assert (report["belief"]["value"], report["belief"]["source"]) == (1, "cy")


def test_a_worlds_own_names_win_over_those_of_minds():
    world = """
world: {player: {kind: person, pos: [0, 0]}}
map: {size: [4, 4]}
functions: {source: {with: {n: int}, is: n + 1}}
kinds:
  deed: {fields: {signed: bool}}
  best: {}
  person: {fields: {inform: int, forget: int, age: int, truth: bool, facing: [left, right]}}
entities: {will: {kind: deed}, top: {kind: best}}
actions:
  journal:
    by: person
    with: {b: best}
    effects: [inform = source(age), forget += 2, truth = not truth, facing = right, will.signed = true]
    verbs: [journal]
"""
    entities = run(world, 9, "0 ann join\n0 ann journal\n0 ann east").entities
    assert {"inform": 1, "forget": 2, "truth": True, "facing": "right"}.items() <= entities["ann"].items()
    assert entities["will"]["signed"] and not entities["will"]["hidden"]


def test_a_renamed_field_keeps_its_beliefs():
    record(street(), 9, "1 host set al.pos = [19, 0]\n2 host set ring.worth = 8")
    renamed = STREET.replace("{worth: int}", "{price: {type: int, was: worth}}").replace(
        "item.worth", "item.price"
    )
    troupe("fork", "test.db", "--at", 9, "--world", write_world(renamed.replace("worth: 5", "price: 5")))
    belief = answer("why", "test.db", "al", "--belief", "ring.price")["belief"]
    assert (belief["value"], belief["truth"]) == (5, 8)


def test_nearest_passes_over_what_cannot_be_placed():
    holds(street(), "?believes(cy, nearest(item)) = none and believes(al, nearest(item)) = ring")


@pytest.mark.parametrize(
    ("step", "change", "onlookers"),
    [
        ("with: {thing: item}", "ring.hidden = false", ["bo"]),
        ("with: {thing: item}", "ring.hidden = true", []),
        ("with: {n: 7..7}, needs: n = world.code", "world.code = 7", []),
        ("goto: ring, reach: 9", "ring.at = al", ["bo"]),
        ("goto: ring, reach: 9", "ring.pos = [0, 0]", []),
        ("with: {t: theft}", "spawn theft as t, al.memories.deeds += t", []),
        ("with: {t: theft}", "spawn theft as t, bo.memories.deeds += t", ["bo"]),
    ],
)
def test_onlookers_remember_only_what_they_can_make_out(step, change, onlookers):
    world = street(f"""
world: {{fields: {{code: {{type: int, seen_by: host}}}}}}
kinds: {{fiddling: {{is: deed, of: fiddle}}}}
actions: {{fiddle: {{by: al, {step}, effects: done = true}}}}
goals: {{fidget: {{for: al, when: keen, want: done}}}}
""")
    people = holds(world, f"[{change}]", "al.keen = true", "?al.done").entities
    assert [name for name in ("bo", "cy") if "fiddling_1" in people[name]["memories"]["deeds"]] == onlookers


def test_a_player_learns_of_an_unmet_need_only_on_arriving():
    world = street("""
actions:
  poke: {by: person, with: {p: person}, goto: p, needs: not p.asleep, verbs: [poke $p]}
""")
    script = "0 host set bo.pos = [6, 2]\n0 ann join\n2 host set bo.pos = [7, 2]\n3 host set bo.asleep = true"
    (ack,) = run(world, 60, script + "\n4 ann poke bo").find("ack", actor="ann")
    assert not ack["ok"] and ack["tick"] > 4


def test_why_blames_ignorance_if_there_is_a_plan_in_truth():
    world = street("""
actions: {rifle: {by: cy, needs: box.coins > 0, effects: done = true}}
goals: {loot: {for: cy, want: done}}
""")
    record(world, 5, "1 host set box.coins = 3")
    assert answer("why", "test.db", "cy")["reason"] == (
        "Because cy does not know that box.coins is 3, cy has no plan for loot."
    )


def test_lowering_remembers_is_a_loss():
    deeds = "[spawn theft as a, spawn theft as b, al.memories.deeds += [a, b]]"
    record(street(), 3, f"1 host set {deeds}")
    edited = write_world(STREET.replace("remembers: 3", "remembers: 1"))
    assert "al.memories.deeds" in troupe("fork", "test.db", "--at", 3, "--world", edited, status=2).stderr


def test_what_the_host_writes_is_traced_to_the_host():
    world = street("""
kinds:
  person: {fields: {fear: {type: int, drifts: {to: 0, every: 2 ticks}}}}
  rumour: {is: deed}
""")
    with serve(world, "--db", "live.db") as server:
        boss = host(server)
        boss.command("set [spawn rumour as t, al.memories.deeds += t]")
        boss.catch_up()
        cy, rumour = (boss.entities[name]["id"] for name in ("cy", "rumour_1"))
        writes = [["fear", [cy], [5000]], ["memories.deeds", [cy], [True], [rumour]]]
        boss.send(type="command", id=boss.last_command + 1, write=writes)
        boss.until(lambda: 0 < boss.entities["cy"].get("fear", 0) < 5000)
        change = boss.ask("why", actor="cy", field="fear")["value"]["report"]["change"]
        (link,) = boss.ask("why", actor="cy", deed="rumour_1")["value"]["report"]["tellers"]
    assert (change["cause"], change.get("before", {}).get("cause")) == ("drift", "host")
    assert (link["how"], link["text"].split(", ")[1]) == ("noted", "the host wrote it into cy's memory.")
