"""Conversations and chat, as the terminal client has them."""

from programs import CLIENT, json_lines, run, troupe, write_world
from servers import serve
from terminals import Terminal

SHOP = """
world:
  player: {kind: person, at: shop}
  dialogue: {pace: player}
  fields: {stocked: {type: bool, start: true}}
  phrases: {say: sag}
kinds: {room: {}, person: {}}
entities:
  shop: {kind: room}
  smith: {kind: person, title: Smith, at: shop}
actions:
  stroll: {by: person, verbs: [stroll], takes: 2s, tell: $self is back.}
  count: {by: person, verbs: ["2"], tell: Two!}
dialogue:
  offer:
    for: smith
    on: talk
    lines: [{text: First., length: 1 tick}, Second.]
    choices:
      sword: {text: A sword., when: world.stocked}
      shield: {text: A shield., then: sold}
  sold: {for: smith, lines: [Sold.]}
"""


def test_a_player_goes_on_with_enter_and_answers_by_name():
    with serve(SHOP) as server, Terminal(CLIENT, server.url, "--name", "ann") as ann:
        ann.wait_for("● connected")
        ann.enter("talk to smith")
        ann.wait_for("Smith: First.", "⏎ Next")
        ann.enter("stroll")
        ann.wait_for("ann is back.")
        assert ann.text.count("Smith: First.") == 2, "it is still the subtitle"
        assert "Second." not in ann.text
        ann.enter("")
        ann.wait_for("Smith: Second.")
        ann.enter("")
        ann.wait_for("1. A sword.", "2. A shield.")
        troupe("play", server.host_url, stdin="set world.stocked = false")
        ann.wait_for_no("A sword.")
        assert "2. A shield." in ann.text
        ann.enter("2")
        ann.wait_for("> A shield.", "Smith: Sold.")
        assert "> 2" not in ann.text
        assert "Two!" not in ann.text


MARKED = """title: Hub
for: smith
on: talk
---
Old Tom: Ä [b]bold [i]both[/i][/b] plain
-> [i]Slanted[/i] one
-> Dear one <<if false>>
===
"""


def test_markup_is_drawn_and_what_is_unavailable_is_grey():
    write_world(MARKED, "shop/hub.yarn")
    world = write_world(SHOP.split("dialogue:\n  offer")[0], "shop/world.yaml").parent
    with serve(world) as server, Terminal(CLIENT, server.url, "--name", "ann", TERM="tmux-256color") as ann:

        def drawn(has_style):
            return "".join(cell.data for _, y, cell in ann.cells() if y > 0 and has_style(cell))

        ann.wait_for("● connected")
        ann.enter("talk to smith")
        ann.wait_until(lambda: ann.text.count("Old Tom: Ä bold both plain") == 2)
        assert drawn(lambda cell: cell.bold and cell.fg == "default").count("bold both") == 2
        assert drawn(lambda cell: cell.italics) == "both" * 2
        ann.enter("")
        ann.wait_for("1. Slanted one", "-  Dear one")
        assert drawn(lambda cell: cell.fg == "949494").strip() == "Dear one"
        assert drawn(lambda cell: cell.italics).endswith("Slanted")


def test_chat_does_not_wait_behind_a_walk_but_does_behind_a_scripts_until():
    script = (
        "0 ann join\n0 ann stroll\n1 ann say one\n1 ann sag two\n1 ann until world.tick > 60\n1 ann say three"
    )
    chats = run(SHOP, 80, script).find("chat")
    assert [(chat["text"], chat["tick"] > 60) for chat in chats] == [("one", 0), ("two", 0), ("three", 1)]
    assert chats[1]["tick"] == 1


def test_a_worlds_own_say_keeps_its_turn():
    world = SHOP.replace('verbs: ["2"]', "verbs: [say two]")
    tells = run(world, 60, "0 ann join\n0 ann stroll\n1 ann say two").find("tell")
    assert [tell["text"] for tell in tells] == ["ann is back.", "Two!"]


def test_a_pipe_gets_its_acks_in_order_though_chat_overtakes():
    typed = "stroll\nsay hi\n\nsay ho\ninventory\n"
    lines = json_lines(troupe("play", write_world(SHOP), "--name", "ann", "--json", stdin=typed).stdout)
    order = [line.get("id", line["event"]) for line in lines if line["event"] in ("ack", "chat", "done")]
    assert order == ["chat", "chat", "done", 1, 2, 3, 4, 5]


def test_chat_is_limited_in_every_language():
    lines = json_lines(
        troupe("play", write_world(SHOP), "--name", "ann", "--json", stdin="sag a\n" * 40).stdout
    )
    assert "You are talking too fast." in {line.get("error") for line in lines}
