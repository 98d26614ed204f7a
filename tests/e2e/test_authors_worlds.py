"""Two worlds of other sorts than the samples, written from the manual alone and held to their own scripts."""

import re

import pytest
from programs import ROOT, troupe


@pytest.mark.parametrize("name", ["market", "heist"])
def test_it_loads_cleanly_and_plays_through(name):
    world = ROOT / "tests" / "worlds" / name
    # The market's German has its own texts, but no labels and none of the engine's phrases.
    untranslated = re.compile(
        r"warning: (the (kind|field|word|action|entity) |\d+ of the engine's).* not translated"
    )
    assert [
        line for line in troupe("check", world).stderr.splitlines() if not untranslated.search(line)
    ] == []
    played = troupe("run", world, "--script", world / "test.txt", "--db", "test.db")
    assert "host > expect" in played.stdout
    assert played.stderr == ""
    troupe("replay", "test.db", "--verify")
