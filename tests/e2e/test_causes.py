"""On random worlds, taking away the cause that `why` names changes the outcome.

The tests know nothing of the causes but what they read in its sentences.
"""

import json
import os
import random
import re

import pytest
from programs import run, write_world
from recordings import answer, record

SEEDS = range(200 if os.environ.get("TROUPE_SOAK") else 8)
FACT = re.compile(r"\b(\w+\.\w+) (?:is|was) (\w+)")
PROPS = ["p0", "p1", "p2"]
CELLS = [f"{prop}.{field}" for prop in PROPS for field in ("lit", "wet", "n")]


class Fixture:
    """Conditions on the props' cells, which are all met once every cell has its `wanted` value."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.wanted = {
            cell: self.random.randint(1, 9) if cell.endswith(".n") else self.random.random() < 0.5
            for cell in CELLS
        }

    def test_of(self, cell):
        value = self.wanted[cell]
        if isinstance(value, bool):
            return cell if value else f"not {cell}"
        return self.random.choice([f"{cell} >= {value}", f"{cell} = {value}", f"2 * {cell} > {value}"])

    def condition(self, depth=2):
        if not depth or self.random.random() < 0.3:
            return self.test_of(self.random.choice(CELLS))
        a, b = self.condition(depth - 1), self.condition(depth - 1)
        return self.random.choice([f"({a} and {b})", f"({a} or {b})", f"not (not ({a}) or not ({b}))"])

    def spoilt(self, cell):
        return 0 if cell.endswith(".n") else not self.wanted[cell]

    def some_spoilt(self, share):
        return {c: self.spoilt(c) if self.random.random() < share else v for c, v in self.wanted.items()}

    def world(self, values, fields=(), **sections):
        entities = {prop: {"kind": "prop"} for prop in PROPS} | {"al": {"kind": "elf"}, "bo": {"kind": "imp"}}
        for cell, value in values.items():
            prop, field = cell.split(".")
            entities[prop][field] = value
        kinds = {
            "prop": {"fields": {"lit": "bool", "wet": "bool", "n": "int"}},
            "elf": {"fields": dict.fromkeys(["done", *fields], "bool")},
            "imp": {"fields": {"done": "bool"}},
            "room": {},
        }
        entities["hall"] = {"kind": "room"}
        entities["al"]["at"] = entities["bo"]["at"] = "hall"
        return write_world(json.dumps({"kinds": kinds, "entities": entities, **sections}))

    def errand(self):
        """Actions that each need some earlier ones and something of the props. Some have a twin."""
        stages = [f"s{i}" for i in range(self.random.randint(2, 5))] + ["done"]
        actions = {}
        for i, stage in enumerate(stages):
            for twin in range(self.random.choice([1, 1, 2])):
                earlier = self.random.sample(stages[:i], min(i, self.random.randint(1, 2)))
                needs = [*earlier, self.condition()]
                actions[f"do_{stage}_{twin}"] = {"by": "elf", "needs": needs, "effects": f"{stage} = true"}
        goals = {"errand": {"for": "elf", "want": "done", "search": self.random.choice(["auto", "shallow"])}}
        return {"fields": stages[:-1], "actions": actions, "goals": goals}


def named(sentence, values):
    """The cells that the sentence names, each of which must have the value that it tells."""
    facts = {cell: value for cell, value in FACT.findall(sentence) if cell in values}
    assert facts and all(json.dumps(values[cell]) == value for cell, value in facts.items()), sentence
    return list(facts)


def remove_causes_until_done(fixture, sections, reason_in):
    """Each cause that is named must be a real one, and once none is left the deed must be done."""
    values = {cell: fixture.spoilt(cell) for cell in CELLS}
    while not run(fixture.world(values, **sections), 30, "", "--db", "test.db").entities["al"]["done"]:
        causes = named(reason_in(answer("why", "test.db", "al")), values)
        assert all(values[cell] != fixture.wanted[cell] for cell in causes)
        values |= {cell: fixture.wanted[cell] for cell in causes}
        yield causes


@pytest.mark.parametrize("seed", SEEDS)
def test_of_a_stuck_goal(seed):
    fixture = Fixture(seed)
    assert list(remove_causes_until_done(fixture, fixture.errand(), lambda report: report["reason"]))


@pytest.mark.parametrize("seed", SEEDS)
def test_of_a_goal_that_does_not_begin(seed):
    fixture = Fixture(seed)
    sections = {
        "actions": {"finish": {"by": "elf", "effects": "done = true"}},
        "goals": {"g": {"for": "elf", "when": fixture.condition(3), "want": "done"}},
    }
    assert list(remove_causes_until_done(fixture, sections, lambda report: report["reason"]))


@pytest.mark.parametrize("seed", SEEDS)
def test_of_a_witness_rule_that_did_not_fire(seed):
    """Once is enough, since all conditions are told. They are those of the moment, not of the end."""
    fixture = Fixture(seed)
    when = [fixture.condition(1), fixture.test_of("p0.n")]
    sections = {
        "actions": {"sneeze": {"by": "imp", "effects": "done = true"}},
        "goals": {"g": {"for": "imp", "want": "done"}},
        "rules": {"r": {"for": "elf", "on_seeing": "sneeze", "when": when, "effects": "done = true"}},
    }
    values = fixture.some_spoilt(0.5) | {"p0.n": 0}
    too_late = "".join(
        f"10 host set {cell} = {json.dumps(value)}\n" for cell, value in fixture.wanted.items()
    )
    assert not run(fixture.world(values, **sections), 20, too_late, "--db", "test.db").entities["al"]["done"]
    (sentence,) = answer("why", "test.db", "al")["rules"]
    values |= {cell: fixture.wanted[cell] for cell in named(sentence, values)}
    assert run(fixture.world(values, **sections), 20).entities["al"]["done"]


@pytest.mark.parametrize("seed", SEEDS)
def test_of_a_line_that_was_said(seed):
    fixture = Fixture(seed)
    sections = {"dialogue": {"d": {"for": "elf", "when": fixture.condition(2), "lines": ["Well."]}}}
    values = dict(fixture.wanted)
    afterwards = "".join(f"3 host set {cell} = {json.dumps(fixture.spoilt(cell))}\n" for cell in CELLS)
    assert run(fixture.world(values, **sections), 5, afterwards, "--db", "test.db").find("say")
    (sentence,) = answer("why", "test.db", "al")["dialogue"]
    values |= {cell: fixture.spoilt(cell) for cell in named(sentence, values)}
    assert not run(fixture.world(values, **sections), 5).find("say")


@pytest.mark.parametrize("seed", SEEDS)
def test_of_a_plan_that_was_given_up(seed):
    """The host spoils one cell after another, and one of those breaks the plan or fails its step."""
    fixture = Fixture(seed)
    sections = fixture.errand()
    sections["goals"]["errand"]["search"] = "auto"
    for action in sections["actions"].values():
        action["takes"] = "9s"
    world = fixture.world(fixture.wanted, **sections)
    order = fixture.random.sample(CELLS, len(CELLS))
    script = {cell: (2 + 2 * i, json.dumps(fixture.spoilt(cell))) for i, cell in enumerate(order)}

    def first_loss(without=()):
        lines = "".join(f"{t} host set {c} = {v}\n" for c, (t, v) in script.items() if c not in without)
        return min(
            (e["tick"] for e in record(world, 30, lines) if e["event"] in ("replan", "fail")), default=30
        )

    tick = first_loss()
    chain = " ".join(answer("why", "test.db", "al", "--at", tick)["goals"][0]["chain"])
    pattern = rf"the host changed (\S+) from|(\S+) was \w+ \(changed by the host\)[^:]* at tick {tick}"
    blamed = [a or b for a, b in re.findall(pattern, chain)]
    assert len(blamed) == 1 and first_loss(without=blamed) > tick, chain


@pytest.mark.parametrize("seed", SEEDS)
def test_of_a_detour(seed):
    """Without the emitters that are named, one after the other, the walker goes straight."""
    chance = random.Random(seed)
    trolls = {f"t{i}": [chance.randint(8, 22), y] for i, y in enumerate([10, *chance.sample(range(20), 3)])}

    def walk():
        entities = {name: {"kind": "troll", "pos": pos} for name, pos in trolls.items()}
        world = {
            "map": {"size": [31, 21]},
            "kinds": {
                "troll": {"emits": {"stench": {"strength": 90, "radius": 2, "decay": 30}}},
                "elf": {"avoid": "tile.stench", "speed": 20, "fields": {"done": "bool"}},
            },
            "entities": entities | {"al": {"kind": "elf", "pos": [0, 10]}},
            "actions": {"go": {"by": "elf", "goto": "[30, 10]", "effects": "done = true"}},
            "goals": {"g": {"for": "elf", "want": "done"}},
        }
        (met,) = run(write_world(json.dumps(world)), 90, "", "--db", "test.db").find("met")
        return met["tick"], answer("why", "test.db", "al", "--at", 1)["reason"]

    slow, reason = walk()
    assert "`avoid: tile.stench` would add" in reason
    while blamed := re.search(r"\(from (\w+)\)", reason):
        assert abs(trolls.pop(blamed[1])[1] - 10) <= 3
        arrival, reason = walk()
    trolls.clear()
    assert arrival == walk()[0] < slow


@pytest.mark.parametrize("seed", SEEDS)
def test_of_each_route_to_a_stuck_goal(seed):
    """Whichever action is to do the deed, the causes that are named for that one are enough."""
    fixture = Fixture(seed)
    actions = {
        f"do_{i}": {
            "by": "elf",
            "needs": [fixture.condition(1), fixture.condition(1)],
            "effects": "done = true",
        }
        for i in range(3)
    }
    sections = {"actions": actions, "goals": {"g": {"for": "elf", "want": "done"}}}
    values = {cell: fixture.spoilt(cell) for cell in CELLS}
    record(fixture.world(values, **sections), 2)
    chain = answer("why", "test.db", "al")["goals"][0]["chain"]
    for name in actions:
        causes = named(" ".join(link for link in chain if f"{name} needs" in link), values)
        mended = values | {cell: fixture.wanted[cell] for cell in causes}
        world = fixture.world(mended, **sections | {"actions": {name: actions[name]}})
        assert run(world, 5).entities["al"]["done"], chain


@pytest.mark.parametrize("seed", SEEDS)
def test_of_a_shortage(seed):
    """Each stage turns the last one's goods and a raw one into its own. Only what is short is named."""
    chance = random.Random(seed)
    stages = range(chance.randint(1, 4))
    short = chance.sample(stages, chance.randint(1, min(2, len(stages))))
    raw = {f"al.raw{i}": chance.randint(1, 2) if i in short else 3 for i in stages}

    def is_done():
        uses = {i: [f"raw{i}", f"made{i - 1}"] if i else ["raw0"] for i in stages}
        actions = {
            f"make{i}": {
                "by": "elf",
                "needs": [f"{good} >= 1" for good in goods],
                "effects": [*(f"{good} -= 1" for good in goods), f"made{i} += 1"],
            }
            for i, goods in uses.items()
        }
        world = {
            "kinds": {"elf": {"fields": {f"{sort}{i}": "int" for i in stages for sort in ("raw", "made")}}},
            "entities": {"al": {"kind": "elf"} | {cell[3:]: amount for cell, amount in raw.items()}},
            "actions": actions,
            "goals": {"g": {"for": "elf", "want": f"made{stages[-1]} >= 3"}},
        }
        return run(write_world(json.dumps(world)), 30, "", "--db", "test.db").find("met")

    assert not is_done()
    causes = named(answer("why", "test.db", "al")["reason"], raw)
    assert sorted(causes) == sorted(f"al.raw{i}" for i in short)
    raw |= dict.fromkeys(causes, 3)
    assert is_done()
