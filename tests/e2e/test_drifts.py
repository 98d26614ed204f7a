"""Drift by expressions."""

import pytest
from programs import run

WORLD = """
world: {fields: {level: {type: int, start: 10}}}
kinds:
  npc:
    fields:
      asleep: bool
      pace: {type: int, start: 3}
      hunger: {type: int, max: 50, drifts: %s}
entities: {ann: {kind: npc}, bo: {kind: npc, pace: 1}}
"""


def hungers(drifts, ticks, script=""):
    entities = run(WORLD % drifts, ticks, script).entities
    return entities["ann"]["hunger"], entities["bo"]["hunger"]


@pytest.mark.parametrize("ticks", [6, 7, 20, 21, 28, 99])
def test_expressions_keep_the_same_time_as_constants(ticks):
    script = "40 host set ann.hunger = 30"
    constant = hungers("{to: +10, by: 3, every: 7 ticks}", ticks, script if ticks > 40 else "")
    assert (
        hungers("{to: world.level, by: 3, every: 7 ticks}", ticks, script if ticks > 40 else "") == constant
    )


def test_it_differs_by_entity_and_pauses():
    script = "41 host set ann.asleep = true\n141 host set ann.asleep = false"
    assert hungers("{to: 50, by: 0 if asleep else pace}", 170, script) == (9, 8)


def test_a_field_at_rest_follows_its_target_within_its_bounds():
    assert hungers("{to: world.level * pace, by: 99}", 100, "50 host set world.level = 20") == (50, 20)


def test_a_shorter_interval_brings_the_next_step_forward():
    script = "1 host set ann.asleep = true\n100 host set ann.asleep = false"
    assert hungers("{to: 50, every: 1h if asleep else 1s}", 140, script) == (3, 7)


def test_it_may_follow_the_time():
    assert hungers("{to: 50, by: 1 if world.tick % 200 > 100 else 0}", 400) == (8, 8)
