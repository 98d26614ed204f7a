"""`why` names the root cause first, with its parameters filled in."""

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
    assert report["reason"] == f"ada wants the_file in memories.knows, and so is to {reasons[0]}."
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
    assert len(chain) == 3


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
    assert stuck["reason"] == "world.market is false, and buy needs world.market, which nothing can meet"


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
        ("al", 12, "Because door.open is false, and so door shuts a way that is 3 tiles shorter, al takes a"),
        ("cy", 12, "Because bo has claimed anvil, cy waits to forge."),
        ("di", 12, "Because di.lame is true, and so the `speed` of di is 0, di stands still on its way to"),
        ("di", 60, "Because ann is talking to di, all goals that are not `pressing` wait."),
        ("al", 125, "Because al.hunger is 30, al wants hunger = 0, and so is to eat."),
        ("bo", 145, "Because bo.coins is 0, bo has no plan for dine: eat needs coins >= 2, which nothing"),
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
