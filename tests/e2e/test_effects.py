"""What expressions and lists of effects mean."""

import pytest
from programs import run

WORLD = """
kinds:
  box:
    fields:
      n: int
      m: {type: int, min: 0, max: 10}
      label: text
      twin: box
      pals: set of box
      owes: int per box
entities:
  a: {kind: box, n: 1, m: 9, twin: b, pals: [b, c], owes: {b: 4}}
  b: {kind: box, n: 2, at: a}
  c: {kind: box, title: the crate}
rules:
  go: {for: a, when: "true", effects: %s}
"""


def after(effects):
    return run(WORLD % effects, 2).entities


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("-7 / 2", -4),
        ("-7 % 3", 2),
        ("n / (n - 1)", 0),
        ("2147483647 + n", 2147483647),
        ("0 - 2147483647 - 9 * n", -2147483648),
        ("twin.twin.twin.n", 0),
        ("owes[b] + owes[c]", 4),
        ("sum(x.n for x in box if x != self)", 2),
        ("count(x for x in box if x.at = self)", 1),
        ("distance(self, twin.twin)", 2147483647),
    ],
)
def test_values(expression, value):
    assert after(f'"n = {expression}"')["a"]["n"] == value


def test_right_hand_sides_read_the_state_before():
    entities = after("[n = b.n, b.n = n]")
    assert (entities["a"]["n"], entities["b"]["n"]) == (2, 1)


def test_changes_add_up_before_they_saturate():
    assert after("[m += 5, m -= 6]")["a"]["m"] == 8
    assert after("[m += 1 for x in box]")["a"]["m"] == 10


def test_the_later_assignment_wins_and_additions_follow_removals():
    box = after("[n = 5, n = 6, pals += b, pals -= b, pals -= c]")["a"]
    assert (box["n"], box["pals"]) == (6, ["b"])


def test_containers_can_trade_places_but_nothing_holds_itself():
    entities = after("[a.at = b, b.at = c]")
    assert (entities["a"]["at"], entities["b"]["at"]) == ("b", "c")
    assert after("a.at = b")["a"]["at"] is None


def test_removing_clears_every_reference():
    entities = after("[remove b, c.twin = b]")
    assert "b" not in entities
    assert [entities["a"][field] for field in ("twin", "pals", "owes")] == [None, ["c"], {}]
    assert entities["c"]["twin"] is None


def test_spawning_gives_names_places_and_values():
    entities = after("[spawn box in c with n = n + 4 and twin = self, spawn box, n = 0]")
    assert [entities["box_1"][field] for field in ("at", "n", "twin")] == ["c", 5, "a"]
    assert entities["box_2"]["at"] is None


def test_text_is_filled_in_when_it_is_assigned():
    assert after("""'label = "$c has $(n * 2), $ 5"'""")["a"]["label"] == "the crate has 2, $ 5"


def test_each_member_of_a_loop_draws_its_own_number():
    entities = after("x.n = random(1000000) for x in box")
    assert len({entities[name]["n"] for name in "abc"}) == 3
