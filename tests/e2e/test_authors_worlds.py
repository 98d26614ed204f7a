"""Two worlds of other sorts than the samples, each held to its own scripts."""

import pytest
from programs import ROOT, run, troupe

WORLDS = ROOT / "tests" / "worlds"


@pytest.mark.parametrize("name", ["market", "heist"])
def test_they_have_no_warnings(name):
    assert troupe("check", WORLDS / name).stderr == ""


def test_a_market_keeps_its_hours():
    day = run(WORLDS / "market", 2900, (WORLDS / "market" / "day.txt").read_text())
    assert day.find("say", actor="finn", text="Back again, villager 1?")
    assert "stall.open" in day.find("stuck", actor="villager_1")[0]["reason"]


@pytest.mark.parametrize("script, challenged", [("hasty.txt", True), ("careful.txt", False)])
def test_only_a_careful_thief_gets_away(script, challenged):
    night = run(WORLDS / "heist", 1200, (WORLDS / "heist" / script).read_text())
    assert bool(night.find("say", dialogue="challenge")) == challenged
