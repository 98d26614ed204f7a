"""`why` names the root cause first, with its parameters filled in."""

import json
import re
import shutil
from pathlib import Path

import pytest
from peers import host
from programs import CLIENT, WORLDS, run, troupe, write_world
from recordings import TOWER, answer, record, sql
from servers import serve
from terminals import Terminal

SMITHY = """
world: {player: {kind: guest, pos: [1, 1]}}
map:
  rows:
    - "....................."
    - "..........#.........."
    - "..........#.........."
    - "..........#.........."
    - "....................."
    - "..........#.........."
kinds:
  guest: {fields: {coins: int}}
  gate: {solid: not open, fields: {open: bool}}
  anvil: {solid: true}
  gem: {}
  smith:
    speed: 0 if lame else 5
    sight: 5
    derived: {rich: coins > 3 and not lame}
    fields:
      lame: bool
      alert: bool
      coins: int
      swords: int
      hunger: {type: int, drifts: {to: 100, by: 5, every: 1s}}
      told: set of guest
entities:
  door: {kind: gate, pos: [10, 4]}
  anvil: {kind: anvil, pos: [14, 4]}
  ruby: {kind: gem, pos: [2, 2]}
  opal: {kind: gem, pos: [2, 3]}
  al: {kind: smith, pos: [3, 4], coins: 5}
  bo: {kind: smith, pos: [13, 3]}
  cy: {kind: smith, pos: [15, 3]}
  di: {kind: smith, pos: [4, 1], lame: true}
actions:
  forge: {by: smith, goto: anvil, claims: anvil, effects: swords += 1, takes: 3s}
  eat: {by: smith, needs: coins >= 2, effects: [hunger = 0, coins -= 2], takes: 2s}
  steal: {by: guest, with: {g: gem}, effects: g.at = self, verbs: steal $g}
goals:
  work: {for: smith, want: swords >= 5, priority: 20}
  dine: {for: smith, when: hunger >= 10, want: hunger = 0, priority: hunger}
rules:
  tattle: {for: smith, on_seeing: steal, when: alert, effects: told += actor}
  boast: {for: smith, when: rich, effects: told -= nearest(guest)}
dialogue:
  hello: {for: smith, on: talk, lines: [Hello.]}
  groan: {for: smith, on: talk, when: lame, lines: [Ouch.], choices: {help: {text: Help, then: thanks}}}
  thanks: {for: smith, lines: [Thanks., {text: Take this., when: coins > 9}]}
  thief: {for: smith, on_seeing: steal, cooldown: 20s, lines: [Thief!]}
  aside: {for: al, on_seeing: steal, when: g = opal, while: not opal.hidden, lines: [Hm.]}
"""
THEFT = """\
0 ann join
2 ann steal ruby
10 ann steal opal
14 host set opal.hidden = true
20 ann talk to di
50 ann choose help
100 host play hello bo
150 host set remove anvil
160 host set al.alert = true
"""


def why(actor, tick, *options):
    return answer("why", "test.db", actor, "--at", tick, *options)


def goal(report, name):
    return next(entry for entry in report["goals"] if entry["goal"] == name)


def sentence(report, name):
    return next(line for line in report["dialogue"] + report["rules"] if re.match(rf"{name}\b", line))


def still_village(trees=40):
    """The goblins and the soldiers stay where they are put."""
    shutil.copytree(WORLDS / "village", "village")
    units, land = Path("village/units.yaml"), Path("village/land.yaml")
    units.write_text(re.sub(r"    (speed: 3|start: \{hp: 30\})\n", "    speed: 0\n", units.read_text()))
    land.write_text(land.read_text().replace("count: 40", f"count: {trees}"))
    return "village"


@pytest.mark.parametrize("holder", ["security", "boris"])
def test_a_broken_plan_names_the_step_its_need_and_who_changed_it(holder):
    events = record(TOWER, 40, f"30 host set blue_card.at = {holder}\n")
    flaw = "step 10, walk(office), needs office.lock = none or office.lock.at = ada"
    (replan,) = (event for event in events if event["event"] == "replan")
    assert (replan["tick"], replan["actor"], replan["goal"]) == (30, "ada", "read_up")
    assert replan["reason"].startswith(flaw) and replan["reason"].endswith(f"blue_card.at would be {holder}")
    report = why("ada", 35)
    assert report["reason"] == (
        f"Because the host changed blue_card.at from ada to {holder}, "
        f"ada gave up the plan for read_up at tick 30: {flaw}."
    )
    assert report["reason"] in goal(report, "read_up")["chain"]


def test_a_plan_says_what_each_step_is_for():
    record(TOWER, 10)
    report = why("ada", 5)
    reasons = [step["reason"] for step in report["plan"]]
    assert reasons[:2] == [
        "walk to the security desk, in order to take the blue key card",
        "take the blue key card, in order to walk to the office",
    ]
    assert "walk to the office, which needs the blue key card, in order to take the red key card" in reasons
    assert reasons[-1] == "read the sealed file, so that the_file in memories.knows"
    assert report["reason"] == f"ada wants the_file in memories.knows, and so is going to {reasons[0]}."
    assert report["plan"][0]["effects"] == ["ada.at = security"]
    assert report["plan"][0]["serves"] == "blue_card.at = ada.at, for take(blue_card)"


def test_a_line_tells_what_fired_it_with_the_values_of_that_moment():
    script = "20 host set farmer_1.mood.fear = 45\n25 host set farmer_1.mood.fear = 0\n"
    record(WORLDS / "village", 40, script)
    assert sentence(why("farmer_1", 30), "cry_for_help") == (
        "cry_for_help is playing line 1 of 1. It fired at tick 20, because farmer_1.mood.fear was 45 "
        "(changed by the host), which met mood.fear >= 40."
    )


@pytest.mark.parametrize("trees", [40, 80], ids=["taken_whole", "explored"])
def test_a_goblin_beside_every_sheep_and_tree(trees):
    script = "".join(f"0 host set spawn goblin near x for x in {kind}\n" for kind in ("sheep", "tree"))
    record(still_village(trees), 5, script)
    report = why("farmer_1", 5)
    assert report["reason"].startswith("Because no sheep or tree has tile.enemy = 0, farmer_1 has no plan")
    chain = goal(report, "stock_up")["chain"]
    assert chain[:2] == ["stock_up needs hall.food >= 40.", "deliver needs food + wood > 0."]
    assert all("no sheep or tree has tile.enemy = 0" in link for link in chain[2:]) and chain[2:]


def test_a_circle_that_another_step_could_break_is_no_cause():
    world = """
world: {fields: {market: bool}}
kinds: {farmer: {fields: {egg: bool, hen: bool}}}
entities: {fay: {kind: farmer}}
actions:
  hatch: {by: farmer, needs: egg, effects: hen = true}
  lay: {by: farmer, needs: hen, effects: egg = true}
  buy: {by: farmer, needs: world.market, effects: egg = true}
goals: {keep_hens: {for: farmer, want: hen}}
"""
    (stuck,) = run(world, 2).find("stuck")
    assert stuck["reason"] == (
        "world.market is false, and buy needs world.market, which no action of fay can meet"
    )


def test_a_need_of_a_place_is_judged_of_all_places():
    world = """
kinds: {room: {fields: {exits: set of room}}, cook: {}}
entities: {hall: {kind: room, exits: [mill]}, mill: {kind: room, exits: [hall]}, bea: {kind: cook, at: hall}}
actions: {walk: {by: cook, with: {to: room}, needs: to in self.at.exits, effects: self.at = to, takes: 9s}}
goals: {fetch: {for: cook, want: self.at = mill}}
rules: {flood: {for: world, when: world.tick >= 5, effects: hall.exits -= mill}}
"""
    record(write_world(world), 10)
    assert why("bea", 10)["reason"].startswith(
        "Because no room has mill in exits (hall.exits was changed by the rule flood at tick 5), bea has no"
    )


@pytest.mark.parametrize(
    ("actor", "tick", "reason"),
    [
        ("al", 12, "Because door.open is false, and so door shuts a way that is 1 tile shorter, al takes a"),
        ("cy", 12, "Because bo has claimed anvil, cy waits to forge."),
        ("di", 12, "Because di.lame is true, and so the `speed` of di is 0, di stands still on its way to"),
        ("di", 60, "Because ann is talking to di, all goals that are not `pressing` wait."),
        ("al", 125, "Because al.hunger is 30, al wants hunger = 0, and so is going to eat."),
        ("bo", 145, "Because bo.coins is 0, bo has no plan for dine: eat needs coins >= 2, which no"),
        ("al", 165, "Because anvil is gone (removed by the host at tick 150), al has no plan for work"),
    ],
)
def test_why_it_does_that(actor, tick, reason):
    world = SMITHY.replace(" claims: anvil,", "") if "lame" in reason else SMITHY
    record(write_world(world), 170, THEFT)
    assert why(actor, tick)["reason"].startswith(reason)


@pytest.mark.parametrize(
    ("actor", "name", "told"),
    [
        (
            "al",
            "tattle",
            "has not fired: ann did steal(opal) at tick 11, but al.alert was false, and it needs",
        ),
        ("cy", "tattle", "but cy did not see it, as a wall was between cy and ann."),
        (
            "al",
            "boast",
            "last fired at tick 0, because al.coins was 5 and al.lame was false, which met rich.",
        ),
        ("di", "boast", "has not fired: di.coins is 0 and di.lame is true, and it needs rich."),
        ("di", "hello", "but groan went before it, having more conditions."),
        ("bo", "hello", "last fired at tick 100, because the host played it."),
        ("di", "thanks", "because a `then` of groan led to it."),
        ("di", "thanks", "Last time: coins > 9 did not hold (world.yaml:"),
        ("di", "thief", "ann did steal(opal) at tick 11, but it was cooling down until tick 403."),
        ("al", "aside", "dropped from the queue at tick 14, as opal.hidden was true (changed by the host)."),
    ],
)
def test_why_it_fired_or_not(actor, name, told):
    record(write_world(SMITHY), 170, THEFT)
    assert told in sentence(why(actor, 170), name)


def test_idle_walkers_say_where_they_roam():
    record(WORLDS / "village", 10)
    assert why("soldier_1", 10)["reason"] == (
        "Because there is no goblin, defend cannot begin: it needs some goblin; with no goal under way, "
        "soldier_1 roams to the lowest tile.farmers where tile.farmers > 0."
    )


def test_a_cause_just_before_a_keyframe_is_still_known():
    record(write_world(SMITHY), 400, THEFT, "--keep", "16s")
    keyframe = sql("SELECT max(tick) FROM keyframes WHERE tick BETWEEN 150 AND 169")[0][0]
    assert "removed by the host at tick 150" in goal(why("bo", keyframe + 1), "work")["reason"]


def test_the_chain_is_given_on_request_and_is_the_same_everywhere():
    with serve(TOWER, "--db", "test.db") as server:
        boss = host(server)
        for command in ("pause", "step 30"):
            boss.command(command)
        boss.start("set red_card.at = none")
        boss.command("step 2")
        asked = boss.ask("why", actor="ada")["value"]
        assert asked["report"]["reason"].startswith(
            "Because red_card.at is none (changed by the host at tick"
        )
        link = "walk(archive) needs archive.lock = none or archive.lock.at = ada."
        assert link in asked["text_with_chains"] and link not in asked["text"]
        for source in (server.host_url, "test.db"):
            assert answer("why", source, "ada") == asked["report"]
            assert troupe("why", source, "ada").stdout == asked["text"]
            assert troupe("why", source, "ada", "--chain").stdout == asked["text_with_chains"]
        with Terminal(CLIENT, server.host_url) as terminal:
            terminal.wait_for("● connected")
            terminal.enter("/why ada --chain")
            terminal.wait_for("Because red_card.at is none", "read(the_file) needs")


def test_a_server_that_records_nothing_tells_the_present():
    with serve(write_world(SMITHY), "--no-record") as server:
        report = answer("why", server.host_url, "di")
        assert sentence(report, "boast").startswith("boast does not fire now: di.coins is 0")
        assert "--at" not in report["lines"][-1]


def bakery(actions, want, start=None, **sections):
    """A world in which berta, a baker, wants something. Actions are hers unless they say otherwise."""
    fields = dict.fromkeys(["sack", "flour", "dough", "bread", "coins", "stock"], "int")
    fields |= {"hot": "bool", "energy": {"type": "int", "min": 0, "max": 100}}
    world = {
        "kinds": {"worker": {"fields": fields}, "baker": {"is": "worker"}, "apprentice": {"is": "worker"}},
        "entities": {"berta": {"kind": "baker"} | (start or {})},
        "actions": {name: {"by": "baker"} | action for name, action in actions.items()},
        "goals": {"work": {"for": "baker", "want": want}},
    }
    for name, section in sections.items():
        world[name] = world.get(name, {}) | section
    return write_world(json.dumps(world))


def stuck_goal(world, script=""):
    record(world, 5, script)
    report = why("berta", 5)
    assert goal(report, "work")["state"] == "stuck" and goal(report, "work")["reason"] == report["reason"]
    return goal(report, "work")


SCOOP = {"needs": "sack >= 1", "effects": ["sack -= 1", "flour += 1"]}
KNEAD = {"needs": "flour >= 1", "effects": ["flour -= 1", "dough += 1"]}
BAKE = {"needs": ["dough >= 1", "hot"], "effects": ["dough -= 1", "bread += 1"]}
BUY = {"needs": "coins >= 2", "effects": ["coins -= 2", "bread += 1"]}
SHELVE = {"needs": "bread >= 1", "effects": ["stock += bread", "bread = 0"]}
BAKING = {"scoop": SCOOP, "knead": KNEAD, "bake": BAKE, "buy": BUY, "shelve": SHELVE}


def test_every_blocked_route_is_named():
    world = bakery(BAKING, "bread >= 1")
    stuck = stuck_goal(world)
    assert stuck["reason"] == (
        "Because berta.hot is false, berta.coins is 0 and berta.sack is 0, berta has no plan for work: "
        "bake needs hot; buy needs coins >= 2; scoop needs sack >= 1."
    )
    assert stuck["chain"] == [
        "work needs bread >= 1.",
        "bake needs hot (berta.hot is false), which no action of berta can meet.",
        "also for bread >= 1: buy needs coins >= 2 (berta.coins is 0), which no action of berta can meet.",
        "also for bread >= 1: bake needs dough >= 1.",
        "knead needs flour >= 1.",
        "scoop needs sack >= 1 (berta.sack is 0), which no action of berta can meet.",
    ]
    planned = json.loads(troupe("plan", world, "berta", "work", "--json", status=1).stdout)
    assert [f"{link}." for link in planned["chain"]] == stuck["chain"]


def test_what_the_goal_counts_on_blocks_no_route():
    goals = {"work": {"for": "baker", "want": "bread >= 1", "counts_on": "sack = 5"}}
    assert "sack" not in stuck_goal(bakery(BAKING, "", goals=goals))["text"]


@pytest.mark.parametrize(
    ("actions", "start", "told"),
    [
        (
            BAKING,
            {"hot": True, "sack": 1},
            "Because berta.sack is 1, berta has no plan for work: scoop needs sack >= 1, but it runs out.",
        ),
        (
            BAKING,
            {"hot": True, "sack": 1, "coins": 3},
            "scoop needs sack >= 1, but it runs out",
        ),
        (BAKING, {"hot": True, "sack": 1, "coins": 3}, "buy needs coins >= 2, but it runs out"),
        (BAKING, {"bread": 1, "dough": 5}, "shelve needs bread >= 1, but it runs out; bake needs hot"),
        (
            BAKING | {"shelve": SHELVE | {"effects": ["stock -= bread", "bread = 0"]}},
            {"hot": True, "sack": 5},
            "work needs stock >= 3, which no order of steps meets (shelve has `stock -= bread`).",
        ),
        (
            {"knead": KNEAD | {"effects": ["flour -= 1", "dough -= 1"]}, "bake": BAKE, "shelve": SHELVE},
            {"hot": True, "flour": 5},
            "bake needs dough >= 1, which no action of berta can meet (knead has `dough -= 1`).",
        ),
        (
            {
                "scoop": {"needs": "sack >= 1", "effects": ["sack = 0", "flour -= sack"]},
                "knead": KNEAD,
                "bake": BAKE,
                "shelve": SHELVE,
            },
            {"hot": True, "sack": 5},
            "(scoop has `flour -= sack`)",
        ),
    ],
)
def test_too_little_of_something(actions, start, told):
    assert told in stuck_goal(bakery(actions, "stock >= 3", start))["reason"]


def test_of_several_stores_only_the_one_that_is_short_is_named():
    stores = {"logs": 9, "bin": 1, "well": 9, "counter": 0}
    uses = ["logs", "bin", "well"]
    actions = {
        "bake": {
            "needs": [f"{store}.amount >= 1" for store in uses],
            "effects": [*(f"{store}.amount -= 1" for store in uses), "bread += 1"],
        },
        "shelve": SHELVE | {"effects": ["counter.amount += bread", "bread = 0"]},
    }
    world = bakery(
        actions,
        "counter.amount >= 3",
        kinds={"store": {"fields": {"amount": "int"}}},
        entities={name: {"kind": "store", "amount": amount} for name, amount in stores.items()},
    )
    assert stuck_goal(world)["reason"] == (
        "Because bin.amount is 1, berta has no plan for work: bake needs bin.amount >= 1, but it runs out."
    )


TIM = {"tim": {"kind": "apprentice"}}
STOKE = {"by": "apprentice", "effects": "berta.hot = true", "takes": "9s"}


@pytest.mark.parametrize(
    ("actions", "sections", "told"),
    [
        (
            {},
            {
                "rules": {
                    "heat_up": {"for": "baker", "when": "energy > 4", "effects": "hot = true"},
                    "cool_down": {"for": "baker", "when": "energy > 9", "effects": "hot = false"},
                }
            },
            "the rule heat_up may; heat_up has not fired: berta.energy is 0, and it needs energy > 4.",
        ),
        ({"stoke": STOKE}, {"entities": TIM}, "stoke (`by: apprentice`) may; no NPC plans to stoke."),
        (
            {"stoke": STOKE},
            {"entities": TIM, "goals": {"fire": {"for": "apprentice", "want": "berta.hot"}}},
            "stoke (`by: apprentice`) may; tim plans to stoke.",
        ),
        (
            {"stoke": STOKE | {"effects": "hot = true"}},
            {},
            "stoke (`by: apprentice`) may; no NPC plans to stoke, and stoke changes only the hot of whoever",
        ),
        (
            {},
            {
                "dialogue": {
                    "spell": {"for": "baker", "when": "energy > 4", "lines": ["Burn!"], "after": "hot = true"}
                }
            },
            "the dialogue spell may.",
        ),
    ],
)
def test_what_else_could_meet_a_need(actions, sections, told):
    stuck = stuck_goal(bakery({"bake": BAKE} | actions, "bread >= 1", {"dough": 1}, **sections))
    assert f"bake needs hot, which no action of berta can meet, though {told}" in stuck["reason"]


@pytest.mark.parametrize(
    ("want", "told"), [("energy >= 120", "`max` of energy is 100"), ("energy < 0", "`min` of energy is 0")]
)
def test_a_want_beyond_the_bounds_of_its_field(want, told):
    actions = {"rest": {"effects": "energy += 50"}, "toil": {"effects": "energy -= 50"}}
    assert stuck_goal(bakery(actions, want))["reason"].endswith(f"work needs {want}, but the {told}.")


def kitchen(row, actions, **entities):
    marks = {"b": "berta", "T": "table", "D": "gate", "k": "brass"}
    kinds = {
        "key": {},
        "door": {"fields": {"open": "bool"}, "solid": "not open"},
        "guest": {"solid": True},
        "baker": {"fields": {"dough": "int", "coins": "int"}},
    }
    world = {
        "world": {"player": {"kind": "guest", "pos": [0, 0]}},
        "map": {"rows": [row], "legend": {mark: name for mark, name in marks.items() if mark in row}},
        "kinds": kinds,
        "entities": {"berta": {"kind": "baker"}, "table": {"kind": "key"}} | entities,
        "actions": {name: {"by": "baker"} | action for name, action in actions.items()},
        "goals": {"work": {"for": "baker", "want": "dough >= 1"}},
    }
    return write_world(json.dumps(world))


AT_TABLE = {"goto": "table", "effects": "dough += 1"}
KEY_AND_GATE = {"gate": {"kind": "door"}, "brass": {"kind": "key", "title": "the brass key"}}
UNLOCKING = {
    "knead": AT_TABLE,
    "take_key": {"with": {"k": "key"}, "needs": "k != table", "goto": "k", "effects": "k.at = self"},
    "open": {"needs": "brass.at = self", "goto": "gate", "effects": "gate.open = true"},
}


@pytest.mark.parametrize(
    ("row", "cause"),
    [(".b...", "table has no place on the map"), (".b.#.T", "table is walled off from berta")],
)
def test_why_there_is_no_way(row, cause):
    assert stuck_goal(kitchen(row, {"knead": AT_TABLE}))["reason"] == (
        f"Because {cause}, berta has no plan for work: knead needs a way to table."
    )


def test_a_key_behind_its_own_door_is_a_circle_though_another_route_lacks_less():
    buy = {"buy": {"needs": "coins >= 2", "effects": "dough += 1"}}
    stuck = stuck_goal(kitchen(".b.D..k.T", UNLOCKING | buy, **KEY_AND_GATE))
    assert stuck["chain"] == [
        "work needs dough >= 1.",
        "knead needs gate out of the way.",
        "open needs brass.at = berta.",
        "take_key(brass) needs gate out of the way (gate.open is false), which in turn needs "
        "take_key(brass): the needs go round in a circle.",
        "also for dough >= 1: buy needs coins >= 2 (berta.coins is 0), which no action of berta can meet.",
    ]


def test_a_step_does_not_name_its_object_twice():
    record(kitchen("k...b.D..T", UNLOCKING, **KEY_AND_GATE), 2)
    assert why("berta", 2)["reason"] == (
        "berta wants dough >= 1, and so is going to take the brass key, in order to open."
    )


def test_a_plan_that_has_lost_its_way_names_who_stands_there():
    actions = {
        "earn": {"effects": "coins = 2", "takes": "1s"},
        "knead": AT_TABLE | {"needs": "coins >= 2"},
    }
    events = record(kitchen(".b......T", actions), 30, "0 ann join\n5 host set ann.pos = [4, 0]\n")
    tick = next(event["tick"] for event in events if event["event"] == "replan")
    assert any(
        link.startswith(f"Because ann was in the way, berta gave up the plan for work at tick {tick}: step")
        for link in goal(why("berta", tick), "work")["chain"]
    )


def test_a_step_serves_the_one_that_passes_on_what_it_makes():
    record(bakery(BAKING | {"bake": BAKE | {"takes": "1s"}}, "stock >= 2", {"hot": True, "dough": 2}), 2)
    assert [step["reason"] for step in why("berta", 2)["plan"]] == [
        "bake, in order to shelve",
        "bake, in order to shelve",
        "shelve, which needs bread, so that stock >= 2",
    ]


def test_an_idle_actor_tells_of_its_most_urgent_goal_though_that_is_met():
    goals = {"nap": {"for": "baker", "when": "hot", "want": "energy >= 60", "priority": -1}}
    record(bakery({}, "bread >= 1", {"bread": 1}, goals=goals), 2)
    assert why("berta", 2)["reason"].startswith("Because berta.bread is 1, work is met")


@pytest.mark.parametrize(
    ("count", "blamed"),
    [
        (2, "tim_1's action pinch and tim_2's action pinch changed berta.coins from 3 to 1"),
        (3, "tim_1's action pinch, tim_3's action pinch and 1 more changed berta.coins from 3 to 0"),
    ],
)
def test_all_who_took_some_in_one_tick_are_blamed(count, blamed):
    actions = {
        "rest": {"effects": "hot = true", "takes": "9s"},
        "buy": BUY | {"needs": ["hot", "coins >= 2"]},
        "pinch": {"by": "apprentice", "effects": ["berta.coins -= 1", "coins += 1"], "takes": "1s"},
    }
    entities = {"tim": {"kind": "apprentice", "count": count}}
    goals = {"greed": {"for": "apprentice", "want": "coins >= 1"}}
    record(bakery(actions, "bread >= 1", {"coins": 3}, entities=entities, goals=goals), 25)
    assert f"Because {blamed}, berta gave up" in goal(why("berta", 25), "work")["text"]


def test_choices_that_are_not_offered_say_why_and_a_picked_one_goes_by_its_name():
    world = """
world: {player: {kind: guest, at: shop}}
kinds: {room: {}, guest: {fields: {coins: {type: int, start: 5}}}, baker: {}}
entities: {shop: {kind: room}, berta: {kind: baker, at: shop}}
dialogue:
  chat:
    for: berta
    on: talk
    lines: [Hi.]
    choices:
      tip: {text: Have ten coins., when: other.coins >= 10}
      ask: {text: "Any bread?", fire: once, then: chat}
      leave: {text: Goodbye., when: other.coins > 0}
"""
    record(
        write_world(world), 130, "0 ann join\n0 ann talk to berta\n50 ann choose ask\n120 ann choose leave\n"
    )
    tip = "It does not offer tip: ann.coins is 5, and it needs ann.coins >= 10."
    assert f"waits for ann to choose. {tip} It fired" in sentence(why("berta", 45), "chat")
    assert f"{tip} It does not offer ask: it is `fire: once`" in sentence(why("berta", 115), "chat")
    assert "Last time: the player chose leave (world.yaml:" in sentence(why("berta", 130), "chat")


def test_an_image_is_asked_about_by_the_name_that_its_author_wrote():
    world = write_world("""
kinds: {stove: {image: cold.svg}}
entities: {oven: {kind: stove}}
rules: {heat_up: {for: oven, when: world.tick >= 3, effects: 'image = "hot.svg"'}}
""")
    for name in ("cold.svg", "hot.svg"):
        Path(name).write_text('<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>')
    record(world, 5)
    change = why("oven", 5, "--field", "image")["change"]
    assert (change["field"], change["name"]) == ("image", "heat_up")
    assert change["text"].startswith('oven.image is "hot.svg". It last changed at tick 3')
    assert "did you mean `image`?" in troupe("why", "test.db", "oven", "--field", "imag", status=2).stderr


def test_a_large_server_tells_the_present_at_once_and_how_to_get_the_causes():
    world = bakery(
        {"bake": BAKE},
        "bread >= 1",
        {"dough": 1},
        kinds={"crumb": {}},
        entities={"crumb": {"kind": "crumb", "count": 100_000}},
    )
    with serve(world, "--db", "test.db") as server:
        boss = host(server)
        boss.command("pause")
        boss.start("set berta.dough = 0")
        boss.command("step 2")
        now = answer("why", server.host_url, "berta")
        assert "berta.dough is 0" in now["reason"] and "the host" not in now["reason"]
        assert now["lines"][-1].endswith(f"For the causes, ask with `--at {now['tick']}`.")
        assert "changed by the host" in answer("why", server.host_url, "berta", "--at", now["tick"])["reason"]
