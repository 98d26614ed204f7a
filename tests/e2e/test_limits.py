"""A client that breaks a rule or a limit is told why and closed, and the others notice nothing."""

import contextlib
import os
import struct
from pathlib import Path

import pytest
from networks import in_own_network
from peers import Peer, connect, frame, host, player, request, spectator, token_of, upgrade_headers
from servers import serve, wait_until

INN = Path(__file__).with_name("inn.yaml")


def raw_frame(body):
    return struct.pack(">I", len(body)) + body


def hello(**changes):
    return frame({"type": "hello", "version": 1, "name": "eve", "token": token_of("eve")} | changes)


BAD_OPENINGS = [
    (struct.pack(">I", 8193), "too_large"),
    (b"\xff\xff\xff\xff", "too_large"),
    (raw_frame(b""), "bad_message"),
    (raw_frame(b"\xc1"), "bad_message"),
    (raw_frame(b"\xdd\xff\xff\xff\xff"), "bad_message"),
    (raw_frame(b"\x91" * 17 + b"\x01"), "bad_message"),
    (raw_frame(b"\x80\x80"), "bad_message"),
    (frame({"type": "command", "id": 1, "text": "ring"}), "bad_message"),
    (hello(version=2), "version"),
    (hello(role="god"), "bad_message"),
    (hello(role="host"), "denied"),
    (hello(role="host", key="0" * 32), "denied"),
    (hello(token="short"), "bad_message"),
    (hello(token=None), "bad_message"),
    (hello(name=None), "bad_name"),
    (hello(name=""), "bad_name"),
    (hello(name="e" * 33), "bad_name"),
    (hello(name="e\0ve"), "bad_name"),
    (hello(name="host"), "bad_name"),
    (hello(name="mara"), "bad_name"),
    (hello(name="Ann"), "name_taken"),
    (hello() + frame([1, 2]), "bad_message"),
    (hello() + frame({"type": "command", "id": 0, "text": "ring"}), "bad_message"),
    (hello() + frame({"type": "command", "id": 1 << 32, "text": "ring"}), "bad_message"),
    (hello() + frame({"type": "command", "id": 1, "text": b"ring"}), "bad_message"),
    (
        hello() + b"".join(frame({"type": "command", "id": i + 1, "text": "doze"}) for i in range(70)),
        "too_fast",
    ),
    (hello() + frame({"type": "x"}) * 3000, "too_fast"),
]


@pytest.mark.parametrize(("tls", "websocket"), [(False, False), (False, True), (True, False)])
def test_bad_frames_close_that_connection_alone_with_a_reason(tls, websocket):
    with serve(INN, *["--tls"] * tls) as server:
        ann = player(server, "ann")
        for opening, code in BAD_OPENINGS if not tls else BAD_OPENINGS[:12]:
            eve = Peer(server, websocket=websocket)
            eve.write(opening)
            error = eve.refusal()
            assert (error["code"], error["retry"]) == (code, code == "too_fast") and error["message"], (
                opening[:80]
            )
        ann.command("ring")
        assert ann.count("snapshot") == 1


def test_what_is_no_protocol_of_ours_is_hung_up_on():
    with serve(INN) as server:
        for opening in [b"\x89PNG\r\n", b"\x16\x03\x01\x02\x00", b"\0" * 64 + b"\r\n\r\n"]:
            with connect(server) as connection:
                connection.sendall(opening)
                with contextlib.suppress(ConnectionResetError):
                    assert b"welcome" not in connection.makefile("rb").read()
        connect(server).close()
        player(server, "ann").command("ring")


def test_long_commands_chat_and_questions_are_refused_but_the_player_stays():
    with serve(INN) as server:
        ann = player(server, "ann")
        assert "2000" in ann.command("say " + "a" * 2000, ok=False)["error"]
        for blank in " \t\n" * 20:
            ann.start(f"SAY{blank}spam")
        outcomes = [ann.expect("ack")["ok"] for _ in range(60)]
        assert outcomes.count(True) == len(ann.heard("chat")) and 20 <= outcomes.count(True) < 60
        ann.write(b"".join(frame({"type": "ask", "id": i, "what": "audio"}) for i in range(400)))
        assert any("too many" in ann.expect("answer")["error"] for _ in range(400))
        ann.command("ring")


def test_commands_past_the_rate_wait_their_turn():
    with serve(INN) as server:
        host(server).command("speed 100")
        ann = player(server, "ann")
        for _ in range(4):
            last = [ann.start("ring") for _ in range(55)][-1]
            ann.expect("ack", id=last)
        assert ann.entities["ann"]["coins"] == 220


def test_a_full_server_says_so_and_still_answers_probes():
    with serve(INN, "--max-clients", 2) as server:
        ann, _bob = player(server, "ann"), player(server, "bob")
        error = Peer(server).hello("carl").refusal()
        assert (error["code"], error["retry"]) == ("full", True)
        assert server.get("/healthz") == b"ok\n"
        ann.close()
        wait_until(lambda: server.metrics()['troupe_clients{role="player"}'] == 1)
        player(server, "carl")


def test_with_tls_only_holders_of_the_link_get_in():
    with serve(INN, "--tls") as server:
        assert Peer(server).hello("eve", key=None).refusal()["code"] == "denied"
        assert Peer(server).hello(role="spectator", key="f" * 32).refusal()["code"] == "denied"
        assert Peer(server).hello(role="host").refusal()["code"] == "denied"
        assert "TLS" in Peer(server, tls=False).hello("eve").refusal()["message"]
        assert request(server, "/ws", tls=False, **upgrade_headers())[0] == 403
        assert request(server, "/", tls=False)[0] == 403
        assert request(server, "/healthz", tls=False)[0] == request(server, "/healthz")[0] == 200


def test_pages_from_other_origins_cannot_connect_unless_named():
    with serve(INN, "--allow-origin", "https://game.example/") as server:

        def status(**headers):
            return request(server, "/ws", **upgrade_headers(), **headers)[0]

        assert status(Origin=f"http://127.0.0.1:{server.port}") == 101
        assert status(Origin=f"http://localhost:{server.port}", Host=f"localhost:{server.port}") == 101
        assert status(Origin="https://game.example") == 101
        for origin in [
            "https://game.example.org",
            "http://game.example",
            "null",
            "http://127.0.0.1:1",
            "x" * 900,
        ]:
            assert status(Origin=origin) == 403
        rebound = f"rebound.example:{server.port}"
        assert status(Origin=f"http://{rebound}", Host=rebound) == 403
        assert request(server, "/", Host=rebound)[0] == 403


def serve_outside_loopback():
    with serve(INN, listen="192.0.2.1:0") as server:
        assert server.url.startswith("troupes://192.0.2.1:") and server.key and "pin=" in server.url
        assert Peer(server).hello("eve", key=None).refusal()["code"] == "denied"
        guests = [player(server, f"guest{i}") for i in range(32)]
        assert "names" in Peer(server).hello("guest32").refusal()["message"]
        guests += [spectator(server) for _ in range(30)]
        extra = [Peer(server).hello(role="spectator", key=server.spectator_key) for _ in range(5)]
        assert "64 connections" in extra[-1].refusal()["message"]
        for peer in guests + extra:
            peer.close()
        wait_until(lambda: "too often" in Peer(server, tls=False).hello().refusal()["message"])


def test_outside_loopback_there_is_tls_a_key_and_a_limit_for_each_address():
    in_own_network(serve_outside_loopback)


@pytest.mark.skipif(not os.environ.get("TROUPE_SOAK"), reason="takes half a minute")
def test_the_silent_are_pinged_and_then_dropped():
    with serve(INN) as server:
        mute, deaf = Peer(server), player(server, "ann")
        deaf.send = lambda **_: None
        assert mute.refusal()["code"] == deaf.refusal()["code"] == "timeout"
        assert deaf.count("ping") >= 2
