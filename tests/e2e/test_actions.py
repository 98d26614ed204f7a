"""Steps, as players and NPCs take them."""

import itertools

import pytest
from programs import run

SMITHY = """
world: {player: {kind: person, at: yard}}
kinds:
  room: {fields: {lit: {type: bool, start: true}, nails: int}}
  tool: {}
  person: {fields: {coins: int, made: int}}
entities:
  yard: {kind: room}
  shed: {kind: room}
  anvil: {kind: tool, at: yard}
actions:
  forge:
    by: person
    needs: {check: self.at.lit, else: It is too dark.}
    effects: made += 1
    takes: 2s
    verbs: [forge]
    tell: $self forges.
    tell_self: You have made $made.
  take:
    by: person
    with: {tool: tool}
    needs: tool.at = self.at
    effects: tool.at = self
    takes: 1s
    verbs: [take $tool]
  hammer:
    by: person
    claims: anvil
    effects: made += 1
    takes: 1s
    verbs: [hammer]
  beg:
    by: person
    needs: self.at.lit
    expects: coins += 3
    effects: made += 1
    timeout: 5s
    verbs: [beg]
  vault:
    by: person
    takes: host
    timeout: 3s
    needs: self.at.lit
    effects: self.at = shed
    verbs: [vault]
"""


def ticks(events):
    return [event["tick"] for event in events]


def play(commands, world=SMITHY, length=200):
    return run(world, length, "0 ann join\n" + commands)


def test_effects_apply_when_the_time_is_up():
    session = play(
        "3 ann forge\n42 host expect ann.made = 0 and ann.doing = forge\n43 host expect ann.made = 1"
    )
    assert ticks(session.find("start", action="forge")) == [3]
    assert ticks(session.find("done", action="forge")) == [43]
    assert ticks(session.find("ack", command="forge", ok=True)) == [43]
    assert session.entities["ann"]["doing"] is None
    assert [e["text"] for e in session.find("tell", tick=43)] == ["You have made 1.", "ann forges."]


def test_a_need_that_breaks_midway_fails_the_step_then_and_changes_nothing():
    session = play("0 ann forge\n10 host set yard.lit = false\n11 host set yard.lit = true")
    [failure] = session.find("fail", action="forge")
    assert failure["tick"] == 10
    assert failure["reason"] == "It needs ann.at.lit (yard.lit is false)."
    assert session.find("ack", tick=10, ok=False, error="It is too dark.")
    assert session.entities["ann"]["made"] == 0


def test_of_two_who_take_one_thing_in_one_tick_the_first_gets_it():
    session = play("0 bob join\n1 bob take anvil\n1 ann take anvil")
    assert session.entities["anvil"]["at"] == "ann"
    assert session.find("fail", actor="bob", tick=21)


@pytest.mark.parametrize("removal", ["10 host set remove anvil", "10 host set yard.nails = 1"])
def test_removing_what_a_step_names_ends_it_in_that_tick(removal):
    world = SMITHY + "rules: {rust: {for: tool, when: yard.nails = 1, effects: remove self}}"
    session = play(f"0 bob join\n0 cy join\n0 ann take anvil\n0 bob hammer\n0 cy hammer\n{removal}", world)
    assert {e["actor"] for e in session.find("fail", tick=10)} == {"ann", "bob", "cy"}
    assert session.find("fail", action="take")[0]["with"] == {"tool": "anvil"}
    assert not session.find("done")


def test_expecting_an_increase_waits_for_at_least_that_much_from_the_start():
    session = play(
        "0 host set ann.coins = 10\n1 ann beg\n5 host set ann.coins += 2\n9 host set ann.coins += 2"
    )
    assert ticks(session.find("done", action="beg")) == [9]
    assert (session.entities["ann"]["coins"], session.entities["ann"]["made"]) == (14, 1)


def test_expecting_fails_at_the_timeout_or_when_a_need_breaks_first():
    assert ticks(play("1 ann beg").find("fail")) == [101]
    assert ticks(play("1 ann beg\n7 host set yard.lit = false").find("fail")) == [7]
    assert ticks(play("1 ann beg\n101 host set ann.coins = 3").find("done")) == [101]


def test_what_is_expected_is_looked_at_before_the_needs():
    session = play("1 ann beg\n7 host set yard.lit = false\n7 host set ann.coins = 3")
    assert ticks(session.find("done", action="beg")) == [7]


def test_expecting_a_removal_and_a_spawn():
    world = SMITHY + "  swap: {by: person, expects: [remove anvil, spawn tool], verbs: [swap]}"
    commands = "1 ann swap\n3 host set spawn tool in yard\n9 host set remove anvil"
    assert ticks(play(commands, world).find("done")) == [9]


def test_the_host_reports_a_step_by_its_id():
    session = play("0 bob join\n1 ann vault\n2 bob vault\n9 host fail 1\n12 host done 2\n13 host done 2")
    assert [(e["actor"], e["id"]) for e in session.find("start")] == [("ann", 1), ("bob", 2)]
    assert ticks(session.find("fail", actor="ann", id=1)) == [9]
    assert ticks(session.find("done", actor="bob", id=2)) == [12]
    assert session.find("ack", tick=13, ok=False)
    assert (session.entities["ann"]["at"], session.entities["bob"]["at"]) == ("yard", "shed")


def test_a_step_for_the_host_still_has_needs_and_a_timeout():
    assert ticks(play("1 ann vault").find("fail", id=1)) == [61]
    session = play("1 ann vault\n5 host set yard.lit = false\n6 host done 1")
    assert ticks(session.find("fail", id=1)) == [5]
    assert session.entities["ann"]["at"] == "yard"


def test_the_host_is_told_when_its_step_is_interrupted():
    world = SMITHY.replace("entities:", "entities:\n  ned: {kind: person, at: yard}")
    world += "goals: {leave: {for: ned, while: yard.nails = 0, want: self.at = shed}}"
    session = run(world, 30, "5 host set yard.nails = 1\n6 host done 1")
    assert ticks(session.find("stop", actor="ned", id=1)) == [5]
    assert session.entities["ned"]["at"] == "yard"


def test_players_and_npcs_wait_their_turn_in_order():
    world = SMITHY.replace("entities:", "entities:\n  ned: {kind: person, at: yard}")
    world += "goals: {work: {for: ned, do: hammer}}"
    session = play("0 bob join\n1 bob hammer\n2 ann hammer", world, 85)
    assert [(e["tick"], e["actor"]) for e in session.find("done")] == [
        (20, "ned"),
        (40, "bob"),
        (60, "ann"),
        (80, "ned"),
    ]


def philosophers(count):
    forks = "\n".join(f"  fork_{i}: {{kind: fork}}" for i in range(count))
    diners = "\n".join(
        f"  diner_{i}: {{kind: diner, left: fork_{i}, right: fork_{(i + 1) % count}, pace: {3 + i}}}"
        for i in range(count)
    )
    return f"""
kinds:
  fork: {{}}
  diner: {{fields: {{left: fork, right: fork, pace: int, meals: int}}}}
entities:
{forks}
{diners}
actions:
  eat: {{by: diner, claims: [left, right], effects: meals += 1, takes: (pace) ticks}}
goals:
  dine: {{for: diner, do: eat}}
"""


@pytest.mark.parametrize("count", [2, 5, 8])
def test_claims_exclude_and_nobody_deadlocks_or_starves(count):
    session = run(philosophers(count), 1000)
    meals = [session.entities[f"diner_{i}"]["meals"] for i in range(count)]
    assert min(meals) >= 15
    assert max(meals) - min(meals) <= 1
    eating = set()
    for event in session.events:
        if event["event"] in ("start", "done"):
            eating ^= {int(event["actor"].removeprefix("diner_"))}
            assert not any((i + 1) % count in eating for i in eating)


ORCHARD = """
map: {size: [30, 5]}
kinds:
  tree: {fields: {apples: {type: int, start: 1}}}
  picker: {speed: 10, fields: {apples: int}}
entities:
  near: {kind: tree, pos: [10, 2]}
  far: {kind: tree, pos: [20, 2]}
  pat: {kind: picker, pos: [0, 2]}
actions:
  pick:
    by: picker
    with: {tree: nearest tree if tree.apples > 0}
    needs: tree.apples > 0
    goto: tree
    claims: tree
    effects: [tree.apples -= 1, apples += 1]
    takes: 1s
goals:
  eat: {for: picker, want: apples >= 1}
"""


def test_a_step_walks_first_and_then_takes_its_time():
    session = run(ORCHARD, 100, "5 host expect pat.doing = pick")
    [start], [done] = session.find("start"), session.find("done")
    assert start["tick"] >= 16
    assert done["tick"] == start["tick"] + 20
    assert session.entities["pat"]["pos"][0] == 9


def test_a_target_taken_during_the_walk_is_noticed_then_and_not_on_arrival():
    session = run(ORCHARD, 100, "4 host set near.apples = 0")
    assert ticks(session.find("fail")) == [4]
    assert [e["with"] for e in session.find("done")] == [{"tree": "far"}]


def test_two_who_plan_for_one_tree_in_one_tick_go_to_two():
    session = run(ORCHARD.replace("entities:", "entities:\n  quin: {kind: picker, pos: [0, 3]}"), 100)
    assert {e["actor"]: e["with"]["tree"] for e in session.find("done")} == {"quin": "near", "pat": "far"}
    assert not session.find("fail")


def test_a_nearest_that_the_goal_names_is_not_bound_again():
    world = ORCHARD.replace("want: apples >= 1", "want: far.apples = 0")
    assert [e["with"] for e in run(world, 100).find("done")] == [{"tree": "far"}]


def test_a_later_step_binds_its_nearest_from_where_the_actor_then_is():
    world = ORCHARD.replace("needs: tree.apples > 0", "needs: [tree.apples > 0, awake]")
    world = world.replace("fields: {apples: int}", "fields: {apples: int, awake: bool}")
    world = world.replace("goals:", "  wake: {by: picker, effects: awake = true, takes: 1s}\ngoals:")
    session = run(world, 100, "5 host set near.pos = far.pos\n5 host set spawn tree near pat")
    assert [e["with"] for e in session.find("done", action="pick")] == [{"tree": "tree_1"}]


BALLROOM = """
world: {player: {kind: person, at: hall, guest: true}, fields: {alarm: bool}}
kinds:
  room: {}
  person: {fields: {danced: int, swept: int, guest: bool, duty: int}}
entities:
  hall: {kind: room}
  fred: {kind: person, at: hall}
  ginger: {kind: person, at: hall}
actions:
  dance:
    by: person
    with: {partner: person}
    together: partner
    effects: [danced += 1, partner.danced += 1]
    takes: 2s
    timeout: 3s
    verbs: [dance with $partner]
  sweep: {by: person, effects: swept += 1, takes: 5s}
  flee: {by: person, effects: world.alarm = false}
goals:
  ask: {for: fred, want: ginger.danced >= 1, priority: 2}
  tidy: {for: ginger, want: swept >= 1, priority: duty}
  panic: {for: ginger, want: not world.alarm, priority: 9}
"""


@pytest.mark.parametrize("duty", [0, 2])
def test_a_partner_joins_and_then_resumes_its_own_goal(duty):
    session = run(BALLROOM, 200, f"0 host set ginger.duty = {duty}\n20 host expect ginger.doing = dance")
    assert {(e["tick"], e["actor"]) for e in session.find("start", action="dance")} == {
        (0, "fred"),
        (0, "ginger"),
    }
    assert {(e["tick"], e["actor"]) for e in session.find("done", action="dance")} == {
        (40, "fred"),
        (40, "ginger"),
    }
    assert [session.entities[name]["danced"] for name in ("fred", "ginger")] == [1, 1]
    assert ticks(session.find("done", action="sweep")) == [140]


def test_a_partner_with_a_more_urgent_goal_finishes_that_first():
    session = run(BALLROOM, 300, "0 host set ginger.duty = 3")
    assert ticks(session.find("done", action="sweep")) == [100]
    assert min(ticks(session.find("start", action="dance"))) >= 100
    assert session.entities["ginger"]["danced"] == 1
    assert not session.find("stuck")


def test_a_partner_leaves_for_a_more_urgent_goal_and_the_step_fails():
    session = run(BALLROOM, 25, "10 host set world.alarm = true")
    assert ticks(session.find("fail", actor="fred")) == [10]
    assert ticks(session.find("done", action="flee")) == [11]
    assert session.entities["fred"]["danced"] == 0


def test_removing_a_partner_frees_the_other():
    session = run(BALLROOM, 200, "10 host set remove fred")
    assert ticks(session.find("fail", actor="ginger")) == [10]
    assert ticks(session.find("done", action="sweep")) == [110]


def test_two_who_invite_each_other_do_it_once():
    world = BALLROOM + "  ask_back: {for: ginger, want: fred.danced >= 1, priority: 2}"
    session = run(world, 100)
    assert [session.entities[name]["danced"] for name in ("fred", "ginger")] == [1, 1]
    assert not session.find("fail")


def test_a_ring_of_invitations_lets_everyone_finish():
    names = [f"dancer_{i}" for i in range(5)]
    world = BALLROOM.split("goals:")[0].replace("duty: int", "next: person, led: int")
    world = world.replace("[danced += 1,", "[led += 1,").replace(
        "    together:", "    needs: partner = next\n    together:"
    )
    ring = "".join(f"\n  {a}: {{kind: person, next: {b}}}" for a, b in itertools.pairwise([*names, names[0]]))
    world = world.replace("entities:", "entities:" + ring)
    session = run(world + "goals: {lead: {for: person, when: next != none, want: led >= 1}}", 600)
    assert [session.entities[name]["led"] for name in names] == [1] * 5


INVITATION = BALLROOM.replace(
    "ask: {for: fred, want: ginger.danced >= 1,",
    "ask: {for: fred, with: {guest: person}, when: guest.guest, want: guest.danced >= 1,",
)


def test_a_player_is_asked_and_says_yes():
    session = play("10 ann yes", INVITATION)
    assert session.find("tell", tick=0, asks=True, text="fred asks you to join in: dance. Answer yes or no.")
    assert {(e["tick"], e["actor"]) for e in session.find("done", action="dance")} == {
        (50, "fred"),
        (50, "ann"),
    }
    assert session.entities["ann"]["danced"] == 1


@pytest.mark.parametrize(("answer", "failed"), [("10 ann no", 10), ("10 ann leave", 10), ("", 60)])
def test_a_player_is_never_made_to_join(answer, failed):
    session = play(answer, INVITATION, 70)
    assert ticks(session.find("fail", actor="fred"))[0] == failed
    assert not session.find("start", actor="ann")


def test_a_player_invites_an_npc_or_another_player():
    world = BALLROOM.split("goals:")[0]
    session = play("0 bob join\n1 ann dance with fred\n1 ann dance with bob\n50 bob yes", world)
    assert ticks(session.find("ack", actor="ann", ok=True)) == [41, 90]
    assert session.entities["ann"]["danced"] == 2


def test_a_step_lasts_as_long_as_its_dialogue():
    world = (
        SMITHY
        + """  toast: {by: person, takes: dialogue, effects: made += 1, verbs: [toast]}
  nod: {by: person, takes: dialogue, verbs: [nod]}
dialogue:
  speech: {for: person, on: start toast, lines: [{text: To us., length: 2s}, {text: Cheers., length: 1s}]}
"""
    )
    session = play("1 ann toast\n100 ann nod", world)
    assert 61 <= session.find("done", action="toast")[0]["tick"] <= 62
    assert ticks(session.find("done", action="nod")) == [101]
