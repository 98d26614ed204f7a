"""Two worlds of other sorts than the samples, written from the manual alone and held to their own scripts."""

import pytest
from programs import ROOT, troupe


@pytest.mark.parametrize("name", ["market", "heist"])
def test_it_loads_cleanly_and_plays_through(name):
    world = ROOT / "tests" / "worlds" / name
    assert troupe("check", world).stderr == ""
    played = troupe("run", world, "--script", world / "test.txt", "--db", "test.db")
    assert "host > expect" in played.stdout
    assert played.stderr == ""
    troupe("replay", "test.db", "--verify")
