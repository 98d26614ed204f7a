"""A session is the same at any number of threads."""

import pytest
from programs import WORLDS, troupe

CROWD = """
scatter:
  - {kind: farmer, count: 300, around: hall, range: 16}
  - {kind: soldier, count: 150, around: hall, range: 18}
  - {kind: goblin, count: 150, around: goblin_camp, range: 30}
"""


@pytest.mark.threads
def test_a_crowded_village_verifies_at_other_numbers_of_threads(tmp_path):
    for source in (WORLDS / "village").glob("*.yaml"):
        text = source.read_text()
        (tmp_path / source.name).write_text(text.replace("\nscatter:\n", CROWD))
    troupe("run", tmp_path, "--ticks", 150, "--threads", 1, "--db", "one.db", "--quiet", "--dump", "one.json")
    assert (tmp_path / "one.json").read_text().count('"kind":"farmer"') > 200
    for threads in (2, 8):
        troupe("replay", "one.db", "--verify", "--threads", threads)
