"""What a player or a spectator must not learn, and what must work all the same."""

import pytest
from peers import Peer, host, player, spectator
from programs import run, troupe
from servers import Server, serve

STUDY = """
world:
  player: {kind: sleuth, at: study}
  fields:
    code: {type: int, start: 137, seen_by: host}
    open: bool
kinds:
  room: {fields: {exits: set of room, locked: bool}}
  item: {fields: {fits: {type: bool, seen_by: host}}}
  bell: {fields: {rung: int}}
  report: {fields: {accused: person, witnesses: set of person}}
  person: {fields: {coins: int}}
  sleuth: {is: person}
entities:
  study: {kind: room, exits: [cellar]}
  cellar: {kind: room, locked: true}
  box: {kind: item, at: study, title: the box}
  gem: {kind: item, at: study, hidden: true, title: the ruby}
  safe: {kind: item, at: study, hidden: true}
  will: {kind: item, at: safe}
  old_key: {kind: item, at: cellar, title: the key}
  right_key: {kind: item, at: cellar, title: the key, fits: true}
  gong: {kind: bell, at: cellar}
  maid: {kind: person, at: study}
  ghost: {kind: person, at: study, hidden: true}
  rumour: {kind: report, hidden: true, accused: maid, witnesses: [maid]}
actions:
  take:
    {by: sleuth, with: {thing: item}, needs: thing.at = self.at, effects: thing.at = self,
     verbs: [take $thing, grab]}
  dial:
    by: sleuth
    with: {n: 0..999}
    needs: [{check: n = world.code, else: Wrong.}, {check: self.at = study, else: The safe is in the study.}]
    effects: world.open = true
    verbs: [dial $n]
  try: {by: sleuth, with: {key: item}, needs: {check: key.fits, else: It does not fit.}, verbs: [try $key]}
  go:
    by: sleuth
    with: {to: room}
    needs: [to in self.at.exits, {check: not to.locked, else: It is locked.}]
    effects: self.at = to
    verbs: [go $to]
  ring: {by: sleuth, with: {bell: bell}, effects: bell.rung += 1, verbs: [pull rope]}
  search:
    {by: sleuth, with: {thing: item}, needs: [thing.hidden, thing.at = self.at],
     effects: thing.hidden = false, verbs: [search], tell: $self finds $thing.}
  draw_wages: {by: person, effects: coins += 100}
  tip: {by: person, playable: true, with: {whom: person}, effects: whom.coins += 1}
"""


def play(*commands, world=STUDY):
    lines = [line if line.startswith("host ") else f"ann {line}" for line in ("join", *commands)]
    return run(world, 3 * len(lines), "".join(f"{3 * i} {line}\n" for i, line in enumerate(lines)))


def answers(result):
    return [ack.get("error", "ok") for ack in result.find("ack", actor="ann")]


def offers(result):
    return [tell["text"] for tell in result.find("tell") if tell["text"].startswith("You can")]


def test_look_offers_what_may_work_without_saying_what_does():
    assert offers(play("look")) == [
        "You can: take box, dial N, try box, go cellar, pull rope, search.",
    ]


def test_neither_a_typo_nor_a_bare_verb_finds_the_code():
    result = play("dail 138", "dial", "13", "dial 137")
    assert answers(result) == [
        "I don't understand that. Did you mean `dial N`?",
        "Which do you mean: 0, 1, 2, 3, 4, 5, 6, 7 or another?",
        "Wrong.",
        "ok",
    ]


def test_a_number_past_those_listed_answers_the_question():
    assert play("dial", "137").entities["world"]["open"]


def test_a_step_that_plainly_cannot_be_taken_tests_no_secret():
    result = play("host set ann.at = cellar", "dial 1", "dial 137")
    assert answers(result) == ["The safe is in the study."] * 2


@pytest.mark.parametrize("command", ["take", "grab", "take ruby", "do take {}", 'do take {"thing": "gem"}'])
def test_nothing_hidden_is_taken(command):
    result = play("take box", command)
    assert answers(result)[1] != "ok"
    assert (result.entities["gem"]["at"], result.entities["will"]["at"]) == ("study", "safe")


def test_a_secret_does_not_choose_between_like_names():
    assert answers(play("host set ann.at = cellar", "try key")) == ["It does not fit."]


def test_a_verb_may_imply_what_the_player_has_not_heard_of():
    result = play("pull rope", "search")
    assert result.entities["gong"]["rung"] == 1
    assert [tell["text"] for tell in result.find("tell")] == ["ann finds the ruby."]


def test_only_playable_actions_are_a_players():
    result = play("do draw_wages {}", 'do tip {"whom": "maid"}', 'do tip {"whom": "ghost"}')
    assert answers(result) == [
        "You have no action `draw_wages`.",
        "ok",
        "You know of nothing like that for `whom`.",
    ]


@pytest.mark.parametrize(
    ("text", "change", "listeners"),
    [
        ("$self arrests $r.accused.", "rumour.accused = maid", ["ann"]),
        ("$self arrests $r.accused.", "rumour.accused = ghost", []),
        ("$self reads $r.", "rumour.accused = maid", []),
        ("$self reads $r.title.", "rumour.accused = maid", []),
        ("$self calls $r.witnesses.", "rumour.accused = ghost", ["ann"]),
        ("$self calls $r.witnesses.", "rumour.witnesses += ghost", []),
        ("$self thinks of $will.", "rumour.accused = maid", []),
        ("$self thinks of $(will if r.accused = ghost else box).", "rumour.accused = maid", ["ann"]),
    ],
)
def test_a_tell_is_judged_by_what_it_names(text, change, listeners):
    world = f"""{STUDY}  arrest: {{by: maid, with: {{r: report}}, tell: "{text}"}}
goals: {{duty: {{for: maid, do: arrest, when: world.open, cooldown: 1h}}}}
"""
    [tell] = play(f"host set [{change}, world.open = true]", "wait", world=world).find("tell")
    assert tell["listeners"] == listeners


def test_each_link_admits_only_its_role():
    with serve(STUDY, "--tls") as server:
        assert "spectators' link" in Peer(server).hello(role="spectator").refusal()["message"]
        assert "players' link" in Peer(server).hello("eve", key=server.spectator_key).refusal()["message"]
        watched = troupe("play", server.spectator_url, "--json", stdin="")
        assert "denied" not in watched.stderr and "ann" not in host(server).entities
        assert spectator(server).welcome["role"] == "spectator"
        key = server.spectator_key
    with Server("serve", "--resume", "--tls") as resumed:
        assert resumed.spectator_key == key


def test_a_spectator_sees_nothing_in_a_hidden_entity():
    with serve(STUDY) as server:
        watcher, boss = spectator(server), host(server)
        assert "will" not in watcher.entities
        boss.command("set safe.hidden = false")
        watcher.until(lambda: "will" in watcher.entities)
        boss.command("set [safe.at = gem, spawn bell in safe]")
        watcher.until(lambda: "safe" not in watcher.entities)
        assert not {"will", "bell_1"} & watcher.entities.keys() and not watcher.heard("spawn")


DUNGEON = """
world: {player: {kind: hero, pos: [0, 0]}}
map: {rows: [".CM."], legend: {C: chest, M: mimic}}
kinds:
  hero: {}
  chest: {glyph: c, description: Oak., fields: {gold: {type: int, start: 3}, lid: [shut, ajar]}}
  mimic:
    seen_as: chest
    fields: {appetite: [peckish, ravenous]}
    emits: {danger: {strength: 9, radius: 1}}
"""


def test_a_disguise_does_not_show_on_the_wire():
    with serve(DUNGEON) as server:
        ann, watcher, boss = player(server, "ann"), spectator(server), host(server)
        boss.command("set [spawn mimic near ann, chest_2.gold = 4, chest_2.appetite = ravenous]")
        ann.command("examine chest 2")
        ann.command("examine mimic", ok=False)
        assert ann.heard("tell") == ["This is chest 2. Oak.", "gold: 4; lid: shut"]
        for peer in ann, watcher:
            peer.until(lambda peer=peer: "chest_3" in peer.entities)
            real, fake = (
                {k: v for k, v in peer.entities[n].items() if k not in ("id", "name", "pos")}
                for n in ("chest_1", "chest_3")
            )
            assert real == fake
            assert peer.ask("layer", name="danger")["value"]["values"] == [0] * 4
            assert not any(
                word in peer.received.replace(b"examine mimic", b"").replace(b'"mimic"', b"")
                for word in (b"mimic", b"appetite", b"ravenous")
            )
        assert boss.entities["chest_2"]["kind"] == "mimic"
    with Server("replay", "troupe.db", "--serve") as replay:
        assert b"mimic" not in spectator(replay).received


def test_a_disguise_needs_fields_that_match():
    world = DUNGEON.replace("appetite: [peckish, ravenous]", "gold: text")
    with open("bad.yaml", "w") as file:
        file.write(world)
    assert "its `gold` must have the same type as there" in troupe("check", "bad.yaml", status=2).stderr


FRISKING = """
world: {player: {kind: sleuth, at: hall}, fields: {code: {type: int, start: 42, seen_by: host}}}
kinds: {room: {}, sleuth: {}, suspect: {}, item: {}}
entities:
  hall: {kind: room}
  butler: {kind: suspect, at: hall}
  maid: {kind: suspect, at: hall}
  candle: {kind: item, at: hall}
  knife: {kind: item, at: butler, hidden: true}
actions:
  frisk:
    by: sleuth
    with: {s: suspect, i: item}
    needs: [i.hidden, i.at = s]
    effects: i.hidden = false
    verbs: [frisk $s]
  dial: {by: sleuth, with: {n: 0..99}, needs: n = world.code, verbs: [dial $n], tell: $self dials.}
"""


def test_a_search_does_not_pick_the_one_who_hides_something():
    result = run(FRISKING, 10, "0 ann join\n0 ann frisk\n0 ann maid\n0 ann frisk butler\n")
    errors = [ack.get("error") for ack in result.find("ack", actor="ann")]
    assert errors == ["Which do you mean: butler or maid?", "You find nothing.", None]
    assert not result.entities["knife"]["hidden"]


def test_onlookers_do_not_learn_a_code_that_is_dialled():
    with serve(FRISKING) as server:
        ann, bob, watcher = player(server, "ann"), player(server, "bob"), spectator(server)
        ann.command("dial 42")
        assert ann.heard("done")
        for peer in bob, watcher:
            peer.until(lambda peer=peer: peer.heard("tell") == ["ann dials."])
            assert not peer.heard("start") and not peer.heard("done")


def test_a_dump_is_not_written_under_the_name_of_a_world():
    run(FRISKING, 1, "", "--db", "k.db")
    assert "named like a world" in troupe("replay", "k.db", "--dump", "world.yaml", status=2).stderr
    troupe("check", "world.yaml")
