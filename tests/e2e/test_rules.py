"""Rules and drifting fields, through `troupe run`."""

from programs import run

KINDS = """
world:
  player: {kind: person, at: hall}
  fields: {total: int, flag: bool}
kinds:
  room: {}
  apple: {fields: {owner: person}}
  person: {fields: {n: int, fired: int, friend: person, seen: set of person}}
entities:
  hall: {kind: room}
  yard: {kind: room}
  ada: {kind: person, at: hall}
  bo: {kind: person, at: hall}
actions:
  go: {by: person, with: {to: room}, effects: self.at = to, takes: 5 ticks, verbs: [go $to]}
  bump: {by: person, effects: n += 1, verbs: [bump]}
rules:
"""


def firings(rules, ticks, script=""):
    result = run(KINDS + rules, ticks, script)
    return [(e["tick"], e["actor"], e["rule"]) for e in result.find("rule")]


def sets(*changes):
    return "".join(f"{tick} host set {effect}\n" for tick, effect in changes)


def test_when_fires_on_each_turn_to_true_and_not_while_it_stays_so():
    script = sets((2, "ada.n = 3"), (3, "ada.n = 9"), (4, "ada.n = 0"), (5, "ada.n = 3"))
    rule = "  r: {for: person, when: n >= 3, effects: fired += 1}"
    assert firings(rule, 9, script) == [(2, "ada", "r"), (5, "ada", "r")]


def test_a_condition_that_is_true_only_between_two_looks_does_not_fire():
    script = sets((2, "ada.n = 3"), (2, "ada.n = 0"))
    assert firings("  r: {for: person, when: n >= 3, effects: fired += 1}", 5, script) == []


def test_when_fires_for_an_entity_that_starts_out_true():
    rule = "  r: {for: person, when: n = 0, effects: fired += 1}"
    assert firings(rule, 9, "4 ann join") == [(0, "ada", "r"), (0, "bo", "r"), (4, "ann", "r")]


def test_a_change_behind_a_reference_fires_and_so_does_changing_the_reference():
    script = sets((1, "ada.friend = bo"), (2, "bo.n = 1"), (3, "ada.friend = ada"), (4, "ada.friend = bo"))
    rule = "  r: {for: ada, when: friend.n = 1, effects: fired += 1}"
    assert firings(rule, 9, script) == [(2, "ada", "r"), (4, "ada", "r")]


def test_a_name_that_comes_to_mean_none_is_noticed():
    rule = "  r: {for: ada, when: friend = bo, effects: fired += 1}"
    assert firings(rule, 5, sets((3, "remove bo"))) == [(3, "ada", "r")]


def test_time_is_a_condition_like_any_other():
    assert firings("  r: {for: ada, when: world.seconds >= 2, effects: n = 1}", 70) == [(40, "ada", "r")]


def test_a_time_that_is_far_off_or_that_moves_is_met_to_the_tick():
    rule = "  r: {for: ada, when: world.tick - n > 3000, effects: n = world.tick}"
    assert [tick for tick, *_ in firings(rule, 7000, sets((2000, "ada.n = 500")))] == [3501, 6502]


def test_several_parameters_of_any_sort_are_bound_in_order():
    rule = """  r:
    for: world
    with: {p: person, k: 1..3, q: person}
    when: [q in p.seen, k > p.n, flag]
    effects: total += 1
"""
    script = sets(
        (0, "ada.seen += bo"), (0, "p.seen += ada for p in person"), (0, "bo.n = 2"), (0, "ada.n = 1")
    )
    result = run(KINDS + rule, 3, script + sets((2, "world.flag = true")))
    assert [(e["tick"], e["with"]["p"], e["with"]["k"], e["with"]["q"]) for e in result.find("rule")] == [
        *((2, "ada", k, q) for k in (2, 3) for q in ("ada", "bo")),
        (2, "bo", 3, "ada"),
    ]


def test_each_binding_fires_by_itself_also_for_latecomers():
    rule = "  r: {for: ada, with: {p: person}, when: [p != self, p.at = self.at], effects: seen += p}"
    result = run(KINDS + rule, 9, "4 ann join")
    assert [(e["tick"], e["with"]["p"]) for e in result.find("rule")] == [(0, "bo"), (4, "ann")]


def test_once_is_per_entity_and_binding():
    rule = "  r: {for: ada, with: {p: person}, when: p.n > 0, fire: once, effects: fired += 1}"
    script = sets((1, "bo.n = 1"), (2, "bo.n = 0"), (3, "bo.n = 1"), (4, "ada.n = 1"))
    assert [tick for tick, *_ in firings(rule, 9, script)] == [1, 4]


def test_a_condition_that_outlasts_its_cooldown_fires_again():
    rule = "  r: {for: ada, when: n = 0, cooldown: 1s, effects: fired += 1}"
    assert [tick for tick, *_ in firings(rule, 90, sets((45, "ada.n = 1"), (70, "ada.n = 0")))] == [
        0,
        20,
        40,
        70,
        90,
    ]


def test_one_cooldown_covers_all_of_an_actions_arguments():
    rule = "  r: {for: person, on: go, cooldown: 5s, effects: fired += 1}"
    assert len(firings(rule, 40, "0 ann join\n0 ann go yard\n0 ann go hall")) == 1


def test_every_counts_from_the_entitys_start_and_skips_while_its_condition_fails():
    rule = "  r: {for: person, every: 10 ticks, when: n = 0, effects: fired += 1}"
    script = sets((0, "bo.n = 1")) + "3 ann join\n" + sets((15, "ada.n = 1"), (25, "ada.n = 0"))
    assert [(tick, who) for tick, who, _ in firings(rule, 30, script)] == [
        (10, "ada"),
        (13, "ann"),
        (23, "ann"),
        (30, "ada"),
    ]


def test_events_fire_for_the_doer_and_for_witnesses():
    rules = """
  begins: {for: person, on: start go, when: to = yard, effects: fired += 1}
  ends: {for: person, on: go, when: self.at = to, effects: fired += 1}
  sees: {for: person, on_seeing: go, effects: seen += actor}
  comes: {for: person, on: join, effects: fired += 1}
  goes: {for: person, on: leave, effects: fired += 1}
"""
    assert firings(rules, 20, "0 ann join\n1 ann go yard\n10 ann leave") == [
        (0, "ann", "comes"),
        (1, "ann", "begins"),
        (6, "ann", "ends"),
        (6, "ada", "sees"),
        (6, "bo", "sees"),
        (10, "ann", "goes"),
    ]


def test_only_the_first_takes_the_last_apple():
    rule = "  take: {for: person, with: {a: apple}, when: a.owner = none, effects: a.owner = self}"
    assert firings(rule, 5, sets((2, "spawn apple"))) == [(2, "ada", "take")]


def test_a_chain_of_rules_runs_within_one_tick():
    rules = """
  third: {for: world, when: total = 2, effects: total = 3}
  second: {for: world, when: total = 1, effects: total = 2}
  first: {for: world, when: flag, effects: total = 1}
"""
    assert firings(rules, 5, sets((2, "world.flag = true"))) == [
        (2, "world", name) for name in ("first", "second", "third")
    ]


def test_a_rule_that_undoes_its_condition_fires_again_when_another_restores_it():
    rules = """
  spend: {for: ada, when: n >= 3, effects: [n = 0, fired += 1]}
  refill: {for: bo, when: ada.n >= 3 or ada.fired = 1, fire: once, effects: ada.n = 5}
"""
    assert run(KINDS + rules, 5, sets((2, "ada.n = 3"))).entities["ada"]["fired"] == 2


def test_rules_that_fire_each_other_for_ever_go_on_next_tick_and_are_reported_once():
    rules = """
  ping: {for: world, when: not flag, effects: [flag = true, total += 1]}
  pong: {for: world, when: flag, effects: [flag = false, total += 1]}
"""
    result = run(KINDS + rules, 4)
    assert result.entities["world"]["total"] == 5 * 64
    [warning] = result.find("warning")
    assert "rule ping" in warning["text"]


DRIFTING = """
kinds:
  person:
    fields:
      fear: {type: int, drifts: {to: 0, by: 4, every: 10 ticks}}
      hunger: {type: int, drifts: {to: 3, by: 1, every: 10 ticks}}
entities:
  ada: {kind: person}
"""


def fear_at(tick, script):
    return run(DRIFTING, tick, script).entities["ada"]["fear"]


def test_drift_begins_one_interval_after_leaving_rest_and_stops_there():
    script = sets((7, "ada.fear = 10"))
    assert [fear_at(tick, script) for tick in (16, 17, 27, 37, 60)] == [10, 6, 2, 0, 0]


def test_drift_keeps_its_beat_through_other_writes_and_works_from_below():
    assert fear_at(17, sets((7, "ada.fear = 10"), (15, "ada.fear = -10"))) == -6


def test_a_field_that_starts_at_zero_drifts_up_to_its_limit():
    assert [run(DRIFTING, tick).entities["ada"]["hunger"] for tick in (9, 10, 90)] == [0, 1, 3]
