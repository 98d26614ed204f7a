"""The full screen, in a real pseudo-terminal."""

import os
import re
import signal
import wave
from pathlib import Path

import pytest
from programs import CLIENT, TROUPE, WORLDS, json_lines, troupe, write_world
from quiet_worlds import FIELD, INN
from relays import Relay
from servers import serve, wait_until
from terminals import END, F2, F3, HOME, LEFT, PAGE_DOWN, PAGE_UP, RIGHT, UP, Terminal, control

LEAVES_FULL_SCREEN = b"\x1b[?1049l"


@pytest.fixture
def inn():
    with serve(INN) as server:
        yield server


def join(link, *options, **more):
    terminal = Terminal(CLIENT, link, *(options or ("--name", "ann")), **more)
    terminal.wait_until(lambda: "● connected" in terminal.rows[0])
    return terminal


def command(link, line, *options):
    ack = json_lines(troupe("play", link, "--json", *options, stdin=line).stdout)[-1]
    assert ack.get("ok", True), ack


def command_line(terminal):
    return terminal.rows[-2].strip()


def side_pane(terminal):
    return [" ".join(row.split("│")[1].split()) for row in terminal.rows if "│" in row]


def test_a_player_joins_acts_and_chooses(inn):
    with join(inn.url) as ann:
        ann.wait_until(lambda: {"The porch", "exits the taproom", "the lamp"} <= {*side_pane(ann)})
        assert "The Inn · ann" in ann.rows[0]
        ann.enter("take lamp")
        ann.enter("go to taproom")
        ann.wait_for("ann walks to the taproom.", "It smells of hops.")
        assert ann.text.index("walks to") < ann.text.index("It smells")
        ann.wait_until(lambda: re.search("Here Olga .*Carrying the lamp", " ".join(side_pane(ann))))
        assert re.search(r"cheer █▌?·+ 20", "\n".join(side_pane(ann)))
        ann.enter("talk to olga")
        ann.wait_for("Olga: What will it be?", "1. Any news?", "2. Nothing.")
        ann.enter("1")
        ann.wait_for_no("2. Nothing.")
        ann.wait_until(lambda: re.search(r"cheer █+ 100 .*heard rumour", " ".join(side_pane(ann))))


def test_a_subtitle_lasts_as_long_as_its_line(inn):
    with join(inn.url) as ann:
        ann.enter("go to taproom")
        ann.wait_for("hops")
        command(inn.host_url, "pause\nplay toast olga\nstep\nstep")
        ann.wait_until(lambda: ann.text.count("Olga: To your health!") == 2)
        assert "paused" in ann.rows[0]
        command(inn.host_url, "resume")
        ann.wait_until(lambda: ann.text.count("Olga: To your health!") == 1)


def test_completion_editing_and_history(inn):
    with join(inn.url) as ann:
        ann.wait_for("go to taproom")
        ann.press("go tap\t")
        ann.wait_until(lambda: command_line(ann) == "> go to taproom")
        ann.press(control("W") + control("A") + control("K") + "bg" + LEFT + "e\r")
        ann.wait_for("ann begs.")
        ann.enter("bge")
        ann.wait_until(lambda: re.search(r"> bge.*\n.*beg", ann.text))
        ann.press(UP + UP)
        ann.wait_until(lambda: command_line(ann) == "> beg")
        ann.press(control("U") + "/stat\t\r")
        ann.wait_for("mood: cheer: 20")


def test_the_story_scrolls_back_and_holds_still(inn):
    with join(inn.url) as ann:
        for number in range(19):
            ann.enter(f"say line {number}.")
        ann.wait_for("ann: line 18.")
        assert "line 0." not in ann.text
        ann.press(PAGE_UP * 5)
        ann.wait_for("line 0.", "more below")
        command(inn.url, "say newest", "--name", "bob")
        command(inn.host_url, "set ann.coins = 77", "--host")
        ann.wait_until(lambda: "coins 77" in side_pane(ann))
        assert "line 0." in ann.text
        ann.press(PAGE_DOWN * 6)
        ann.wait_for("bob: newest")


def test_a_lost_connection_is_shown_and_mended(inn):
    with Relay(inn) as relay, join(relay.url) as ann:
        ann.enter("go to taproom")
        ann.enter("talk to olga")
        ann.wait_for("2. Nothing.")
        relay.losing_answers = True
        ann.enter("say once")
        wait_until(lambda: b"say once" in relay.from_server)
        relay.cut()
        ann.wait_for("○ reconnecting")
        ann.enter("beg")
        relay.mend()
        ann.wait_for("● connected", "ann begs.")
        ann.wait_until(lambda: "coins 1" in side_pane(ann))
        assert ann.text.count("ann: once") == 1


def test_hostile_text_stays_text():
    trap = r"\e]0;owned\a\e[2J\x9b31m\u202e"
    world = INN.replace("title: the lamp", f'title: "lamp{trap}", glyph: "\\e"')
    world = world.replace("title: The Inn", f'title: "<img onerror=x>{trap}"')
    with serve(world) as server, join(server.url) as ann:
        chat = "say <img onerror=alert(1)> %n \x1b]0;owned\x07 \x1b[2J\u009b31m end"
        troupe("play", server.url, "--name", "eve", stdin=chat)
        command(server.url, "beg", "--name", "<img onerror=y>")
        refused = troupe("play", server.url, "--name", "\x1b[2Jeve", stdin="", status=2)
        assert "\x1b" not in refused.stderr
        ann.enter("examine lamp")
        ann.wait_for("<img onerror=x>�]0;owned", "lamp�]0;owned", "<img onerror=y> begs.", "> examine lamp")
        for forbidden in ("\x1b]", "\x07", "\u009b", "\u202e", "\x1b[2J"):
            assert forbidden.encode() not in ann.output
        assert ann.screen.title == ""


def divider_columns(terminal):
    return {x for x, _, cell in terminal.cells() if cell.data == "│"}


def test_wide_and_combining_characters_keep_the_panes_straight(inn):
    with join(inn.url, "--name", "日本") as player:
        words = "cafe\u0301 " + "語" * 40 + " fin"
        player.press("say " + words)
        player.wait_for("語 fin")
        player.press("\r")
        player.wait_for("日本: café")
        assert len(divider_columns(player)) == 1
        assert player.text.count("語") == 80


def test_resizing_lays_the_screen_out_anew(inn):
    with join(inn.url) as ann:
        for columns, rows in ((1, 1), (9, 3), (200, 2), (40, 12)):
            ann.resize(columns, rows)
            ann.read(0.05)
        ann.wait_until(lambda: ann.rows[0].endswith("● connected") and command_line(ann) == ">")
        assert not divider_columns(ann)
        ann.resize(120, 40)
        ann.wait_until(lambda: len(ann.rows[0]) == 119 and divider_columns(ann) == {79})


@pytest.mark.parametrize(
    ("way_out", "status"),
    [
        ("quit\r", 0),
        (control("D"), 0),
        (control("C"), 0),
        (signal.SIGTERM, 0),
        (signal.SIGHUP, 0),
        (signal.SIGABRT, -signal.SIGABRT),
        ("kick ann", 3),
    ],
)
def test_every_way_out_restores_the_terminal(inn, way_out, status):
    with join(inn.url) as ann:
        assert ann.modes() != ann.first_modes
        if way_out == "kick ann":
            command(inn.host_url, way_out)
        elif isinstance(way_out, str):
            ann.press(way_out)
        else:
            ann.process.send_signal(way_out)
        assert ann.exit_status() == status
        assert ann.modes() == ann.first_modes
        assert LEAVES_FULL_SCREEN in ann.output
        assert bool(re.search(rb"\w{4}", ann.output.split(LEAVES_FULL_SCREEN)[-1])) == (status == 3)


def test_an_idle_client_sleeps(inn):
    def wakings():
        status = Path(f"/proc/{ann.process.pid}/status").read_text()
        return int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", status)[1])

    with join(inn.url) as ann:
        ann.wait_for("go to taproom")
        before = wakings()
        ann.read(1)
        assert wakings() - before < 10


def place_of(terminal, glyph):
    places = [(x, y) for x, y, cell in terminal.cells() if cell.data == glyph and x < 53]
    return places[0] if places else None


def heated_cells(terminal):
    return [(x, y) for x, y, cell in terminal.cells() if cell.bg != "default" and y < 12]


def test_the_map_scrolls_with_the_player_and_shows_layers():
    with serve(FIELD) as server, join(server.host_url) as ann:
        x, y = ann.wait_until(lambda: place_of(ann, "@"))
        assert place_of(ann, "*") == (x + 8, y)
        assert place_of(ann, "祠") == (x - 8, y)
        assert ann.screen.buffer[y][x + 8].fg == "red"
        for key, position in ((RIGHT, "101, 50"), (UP, "101, 49")):
            ann.press(key)
            ann.wait_for(position)
        assert (place_of(ann, "@"), place_of(ann, "*")) == ((x, y), (x + 6, y + 1))
        assert not heated_cells(ann)
        ann.press(F2)
        ann.wait_until(lambda: (x + 6, y + 3) in heated_cells(ann))
        assert re.search(r"warmth 0 +100", ann.text)
        assert (x + 6 + 10, y + 1) not in heated_cells(ann)
        ann.press(F2 + F3)
        ann.wait_until(lambda: not heated_cells(ann) and place_of(ann, "*")[0] - place_of(ann, "@")[0] == 3)


def test_no_color_shades_the_heat_map():
    with serve(FIELD) as server, join(server.host_url, NO_COLOR="1") as ann:
        ann.enter("/layer warmth")
        ann.wait_for("▓▓", "▒▒")
        assert {(cell.fg, cell.bg) for _, _, cell in ann.cells()} == {("default", "default")}


def test_a_spectator_and_the_host_see_all_rooms(inn):
    with join(inn.url, "--spectate") as spectator, join(inn.host_url, "--host") as host:
        spectator.wait_until(
            lambda: re.search("porch the lamp .*taproom Olga", " ".join(side_pane(spectator)))
        )
        host.enter("set olga.at = porch")
        spectator.wait_until(lambda: "porch the lamp Olga" in " ".join(side_pane(spectator)))
        command(inn.url, "inventory", "--name", "bob")
        host.wait_for("[bob] You carry nothing.")
        host.press(" ")
        spectator.wait_for("paused at tick")
        assert "spectator" in spectator.rows[0]
        assert "host" in host.rows[0]


def tick_shown(terminal):
    found = re.search(r"paused .* tick (\d+)", terminal.text)
    return found and int(found[1])


def test_scrubbing_a_replay():
    Path("script.txt").write_text("0 ann join\n0 bob join\n150 ann go to taproom\n250 ann beg\n")
    troupe("run", write_world(INN), "--ticks", 2000, "--script", "script.txt", "--db", "night.db", "--quiet")
    with Terminal(TROUPE, "replay", "night.db") as replay:
        replay.wait_for("playing")
        replay.press(" ")
        replay.wait_for("paused")
        for keys, tick in ((END, 2000), ("[", 800), (HOME, 0), (RIGHT * 2, 200), (".", 201), (",,", 199)):
            replay.press(keys)
            replay.wait_until(lambda tick=tick: tick_shown(replay) == tick)
        replay.wait_until(lambda: "taproom Olga ann" in " ".join(side_pane(replay)))
        replay.press(LEFT)
        replay.wait_until(lambda: "porch the lamp ann bob" in " ".join(side_pane(replay)))
        replay.enter("follow ann")
        replay.press(">")
        replay.wait_until(lambda: tick_shown(replay) == 150)
        replay.enter("seek 200")
        replay.enter("view bob")
        replay.wait_for("through the eyes of bob")
        replay.wait_until(lambda: "Olga" not in side_pane(replay) and "the lamp" in side_pane(replay))
        replay.enter("view")
        replay.press("+")
        replay.wait_for("2×")
        replay.press(" ")
        replay.wait_for("ann begs.")


def test_a_long_answer_is_shown_from_its_start():
    with Terminal(TROUPE, "play", WORLDS / "tower", "--name", "ann") as ann:
        ann.wait_for("● connected")
        ann.enter("/why ada")
        ann.wait_for("> /why ada", "read_up", "more below")


@pytest.mark.parametrize(
    ("key", "is_listed"), [("field_of_view: 90", False), ("fields: {facing: [north, south]}", True)]
)
def test_only_a_worlds_own_facing_is_in_the_side_pane(key, is_listed):
    kinds = f"kinds: {{person: {{{key}}}, guest: {{is: person, fields: {{coins: int}}}}}}"
    world = "world: {player: {kind: guest, pos: [1, 1]}}\nmap: {size: [5, 5]}\n" + kinds
    with serve(world) as server, join(server.url) as ann:
        command(server.host_url, "set ann.facing = south", "--host")
        command(server.host_url, "set ann.coins = 7", "--host")
        ann.wait_until(lambda: "coins 7" in side_pane(ann))
        assert ("facing south" in side_pane(ann)) == is_listed


HEARSAY = """
kinds:
  room: {}
  wolf: {}
  person: {remembers: 4, learns: [wolf.at]}
  theft: {is: deed, title: $actor stole the eggs}
entities:
  wood: {kind: room}
  barn: {kind: room}
  wolf: {kind: wolf, at: wood}
  lou: {kind: person}
  meg: {kind: person, title: Old Margaret}
actions:
  lie:
    by: lou
    effects:
      - spawn theft as t with actor = wolf
      - memories.deeds += t
      - meg.memories.deeds += t
      - inform meg that wolf.at = barn
goals:
  mischief: {for: lou, do: lie, cooldown: 1h}
"""


def test_why_traces_a_belief_a_deed_and_a_field():
    troupe("run", write_world(HEARSAY), "--ticks", 20, "--db", "lies.db", "--quiet")
    with Terminal(TROUPE, "replay", "lies.db", columns=160, rows=50) as replay:
        replay.wait_for("playing")
        replay.enter("seek 20")
        replay.enter("/why old marg --belief wolf.at")
        replay.wait_for("That is false: wolf.at is wood.", "lou claimed to meg, falsely")
        replay.enter("/follow meg")
        replay.enter("/why --deed theft_1")
        replay.wait_for("meg remembers theft_1 (wolf stole the eggs)", "lou made it up")
        replay.enter("/why wolf --field=at")
        replay.wait_for("wolf.at is wood. It")
        replay.enter("/why meg --deed wolf")
        replay.wait_for("which is no deed")
        for count, mistake in enumerate(("--deed", "--beleif wolf.at", "--deed a --field b"), 1):
            replay.enter(f"/why meg {mistake}")
            replay.wait_until(lambda count=count: replay.text.count("--belief X.FIELD") == count)


def test_play_hosts_a_world_invites_a_friend_and_reloads():
    world = write_world(INN)
    with Terminal(TROUPE, "play", world, "--name", "ann", columns=140) as ann:
        link = ann.wait_until(lambda: re.search(r"troupe play (\S+) --name bob", ann.text))[1]
        command(link, "say hello", "--name", "bob")
        ann.wait_for("bob: hello")
        world.write_text(INN.replace("kind: thing, title", "kind: thnig, title"))
        ann.wait_for("world.yaml:", "thnig")
        world.write_text(INN.replace("coins: int", "coins: int\n      tankards: int"))
        ann.wait_for("tankards")
        ann.press(control("C"))
        assert ann.exit_status() == 0
        assert b"troupe replay troupe.db" in ann.output
    assert "hello" in troupe("replay", "troupe.db").stdout
    troupe("play", link, "--name", "bob", stdin="", status=3)


def test_audio_is_fetched_once_and_played(tmp_path):
    with wave.open("toast.wav", "wb") as sound:
        sound.setparams((1, 2, 44100, 0, "NONE", ""))
        sound.writeframes(bytes(range(256)) * 600)
    player = tmp_path / "bin" / "paplay"
    player.parent.mkdir()
    player.write_text(f'#!/bin/sh\ncmp "$1" {tmp_path}/toast.wav && echo played >> {tmp_path}/played\n')
    player.chmod(0o755)
    Path("played").touch()
    world = INN.replace("length: 2s}", "length: 2 ticks, audio: toast.wav}").replace(
        "at: taproom}", "at: porch}"
    )
    path = f"{player.parent}:{os.environ['PATH']}"
    with (
        serve(world) as server,
        Relay(server) as relay,
        join(relay.url, PATH=path) as ann,
        join(relay.url, "--name", "bob", "--mute", PATH=path) as bob,
    ):
        for times in (1, 2):
            command(server.host_url, "play toast olga")
            ann.wait_until(lambda times=times: Path("played").read_text() == "played\n" * times)
        bob.wait_for("To your health!")
        assert 1 < len(relay.from_server) / Path("toast.wav").stat().st_size < 2
    assert Path("played").read_text() == "played\n" * 2


@pytest.mark.parametrize(
    ("options", "term"), [(["--plain"], "xterm"), ([], "dumb"), ([], "no-such-terminal")]
)
def test_plain_mode_writes_no_control_codes(inn, options, term):
    with Terminal(CLIENT, inn.url, "--name", "ann", *options, TERM=term) as ann:
        ann.wait_for("the porch")
        ann.enter("go to taproom")
        ann.enter("talk to olga")
        ann.wait_for("Olga: What will it be?", "2. Nothing.")
        ann.enter("/status")
        ann.wait_for("cheer: 20")
        ann.press(control("D"))
        assert ann.exit_status() == 0
        assert b"\x1b" not in ann.output


def test_play_can_be_suspended_while_its_server_goes_on():
    with Terminal("bash", "--norc", "+o", "history", "-i", PS1="shell: ", columns=120) as shell:
        shell.enter(f"{TROUPE} play {write_world(INN)} --name ann")
        link = shell.wait_until(lambda: re.search(r"troupe play (\S+) --name bob", shell.text))[1]
        shell.wait_for("● connected")
        shell.press(control("Z"))
        shell.wait_for("Stopped")
        assert LEAVES_FULL_SCREEN in shell.output
        command(link, "say anyone there?", "--name", "bob")
        shell.enter("fg; exit")
        shell.wait_for("bob: anyone there?")
        shell.enter("quit")
        assert shell.exit_status() == 0


def test_play_ends_when_its_server_dies():
    with Terminal(TROUPE, "play", write_world(INN), "--name", "ann") as ann:
        ann.wait_for("● connected")
        server, client = Path(f"/proc/{ann.process.pid}/task/{ann.process.pid}/children").read_text().split()
        assert "host=" not in Path(f"/proc/{client}/cmdline").read_text()
        os.kill(int(server), signal.SIGKILL)
        assert ann.exit_status() == 3
        assert ann.modes() == ann.first_modes
        assert b"the server was ended by a signal" in ann.output


@pytest.mark.skipif(not os.environ.get("TROUPE_SOAK"), reason="waits out 15 seconds of silence")
def test_a_silent_connection_is_given_up(inn):
    with Relay(inn) as relay, join(relay.url) as ann:
        relay.losing_answers = True
        ann.wait_for("○ reconnecting", "does not answer")
        relay.cut()
        relay.mend()
        ann.enter("beg")
        ann.wait_for("● connected", "ann begs.")
