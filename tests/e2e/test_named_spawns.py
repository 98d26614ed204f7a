"""`spawn KIND as NAME`."""

import json

import pytest
from peers import host, spectator
from programs import run, troupe, write_world
from servers import serve

WORLD = """
world: {player: {kind: person, at: yard}}
kinds:
  place: {}
  wolf: {title: Grey, fields: {hp: {type: int, start: 3}, mate: wolf}, derived: {strong: hp > 4}}
  person: {fields: {pet: wolf, pack: set of wolf, n: int, note: text}}
entities:
  yard: {kind: place}
  ann: {kind: person, at: yard}
"""


def rule(*effects):
    return WORLD + f"rules: {{once: {{for: ann, when: world.tick = 3, effects: {json.dumps(effects)}}}}}"


def test_later_effects_read_and_write_it():
    effects = [
        "spawn wolf as a near self with hp = 5",
        "spawn wolf in yard with mate = a as b",
        "a.mate = b",
        "a.hp += 1",
        "pack += [a, b]",
        "n = a.hp if a.strong and not b.strong",
        'note = "$a"',
    ]
    session = run(rule(*effects), 3)
    ann, a, b = (session.entities[name] for name in ("ann", "wolf_1", "wolf_2"))
    assert (ann["pack"], ann["n"], ann["note"]) == (["wolf_1", "wolf_2"], 5, "Grey")
    assert (a["hp"], a["mate"], a["at"], b["mate"]) == (6, "wolf_2", "yard", "wolf_1")
    assert len(session.find("spawn")) == 2


def test_it_is_none_if_the_spawn_does_not_happen():
    effects = ["n += 1 for p in person", "spawn wolf as w if n > 9", "w.hp = 1", "n += 5 if w = none"]
    assert run(rule(*effects), 3).entities["ann"]["n"] == 6


def test_one_that_the_list_hides_is_never_seen():
    with serve(WORLD) as server:
        watcher, boss = spectator(server), host(server)
        boss.command("set [spawn wolf as w in yard, w.hidden = true]")
        boss.command("set [spawn wolf as w in yard, w.hp = 1]")
        watcher.until(lambda: "wolf_2" in watcher.entities)
        assert "wolf_1" not in watcher.entities
        assert len(watcher.heard("spawn")) == 1


def test_a_plan_foresees_what_is_done_with_it():
    world = WORLD + (
        "actions:\n"
        "  summon: {by: ann, effects: [spawn wolf as w, pet = w]}\n"
        "  feed: {by: ann, effects: pet.hp += 1}\n"
        "goals: {safe: {for: ann, want: pet.strong}}"
    )
    assert [event["action"] for event in run(world, 20).find("done")] == ["summon", "feed", "feed"]


@pytest.mark.parametrize(
    ("world", "message"),
    [
        (rule("spawn wolf as w for p in person"), "`as` names one entity"),
        (rule("spawn wolf as w", "spawn wolf as w"), "already names something"),
        (rule("pet = w", "spawn wolf as w"), "unknown name `w`"),
        (rule("spawn wolf as w with hp = true", "pet = w"), "must be a whole number"),
        (WORLD + "actions: {a: {by: ann, expects: spawn wolf as w}}", "takes no `as`"),
        (WORLD + "actions: {a: {by: ann, effects: spawn wolf as w, cost: w.hp}}", "unknown name `w`"),
    ],
)
def test_a_mistake_is_named_once(world, message):
    (line,) = troupe("check", write_world(world), status=2).stderr.splitlines()
    assert message in line
