"""Messages about Yarn's variables that come from outside the Yarn reader."""

from pathlib import Path

from programs import troupe, write_world
from recordings import record

WORLD = """
world: {player: {kind: sailor, at: quay}}
kinds: {room: {}, sailor: {}, npc: {}}
entities: {quay: {kind: room}, mara: {kind: npc, at: quay}}
"""
TALK = "0 ann join\n0 ann talk to mara\n"


def write(variable, more=""):
    write_world(WORLD + more, "game/world.yaml")
    Path("game/m.yarn").write_text(
        f"title: Mara\nfor: mara\non: talk\n---\n<<set ${variable} = 1>>\na\n===\n"
    )
    return Path("game")


def test_a_refused_renaming_says_where_was_goes():
    record(write("job"), 50, TALK)
    refusal = troupe("fork", "test.db", "--at", 50, "--world", write("task"), status=2).stderr
    assert "`was: story.job` in YAML, where a Yarn variable is restated under `story`" in refusal


def test_a_misspelt_story_variable_is_not_taken_for_its_group():
    world = write("errand", "actions: {quit: {by: sailor, effects: self.story.job = 0}}")
    assert "no field `story.job`; did you mean `story.errand`?" in troupe("check", world, status=2).stderr


def test_why_suggests_the_field_of_a_variable():
    record(write("job"), 50, TALK)
    assert "did you mean `story.job`?" in troupe("why", "test.db", "ann", "--field", "$job", status=2).stderr
