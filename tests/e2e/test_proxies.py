"""Servers behind real nginx and Caddy, configured as in the manual."""

import contextlib
import hashlib
import os
import ssl
import subprocess
import wave
from pathlib import Path
from types import SimpleNamespace

import pytest
from networks import in_own_network
from peers import Peer, player, request, upgrade_headers
from programs import BUILD, CLIENT, ROOT, json_lines, troupe, write_world
from proxies import PREFIX, Proxy
from servers import PATIENCE, Server, serve
from terminals import Terminal

INN = Path(__file__).with_name("inn.yaml")


@pytest.fixture(params=["nginx", "caddy"])
def proxy(request, monkeypatch):
    with Proxy(request.param) as proxy:
        monkeypatch.setenv("SSL_CERT_DIR", str(proxy.folder))
        yield proxy


@contextlib.contextmanager
def behind(proxy, at_root, under_prefix):
    with (
        serve(at_root, "--public", proxy.url, "--db", "root.db") as root,
        serve(under_prefix, "--public", proxy.url + PREFIX, "--db", "prefix.db") as prefixed,
    ):
        proxy.start(root.port, prefixed.port)
        yield root, prefixed


def by_way_of(proxy, server):
    """The server as a Peer or a request reaches it through the proxy."""
    return SimpleNamespace(**vars(server) | {"address": "localhost", "port": proxy.port})


def inn_with_a_sound():
    with wave.open("hum.wav", "wb") as sound:
        sound.setparams((1, 2, 44100, 0, "NONE", ""))
        sound.writeframes(os.urandom(150_000))
    return write_world(INN.read_text().replace("{text: What will it be?,", "{audio: hum.wav, text: Hm,"))


def test_the_terminal_plays_and_hears_at_the_root_and_under_a_path(proxy):
    player_program = write_world('#!/bin/sh\ncmp "$1" hum.wav && echo played >> played\n', "bin/paplay")
    player_program.chmod(0o755)
    world = inn_with_a_sound()
    with behind(proxy, world, world) as servers:
        for server, folder in zip(servers, ["/", f"{PREFIX}/"], strict=True):
            assert server.url == server.web_url == f"{proxy.url}{folder}#key={server.key}"
            Path("played").write_text("")
            settings = {
                "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}",
                "XDG_CACHE_HOME": os.getcwd() + folder,
            }
            with Terminal(CLIENT, server.url, "--name", "ann", **settings) as ann:
                ann.wait_for("The hall")
                ann.enter("talk to mara")
                ann.wait_until(lambda: Path("played").read_text())
                ann.wait_for("Wine.")


def test_a_game_and_bots_get_through_and_a_wrong_link_is_explained(proxy, monkeypatch):
    with behind(proxy, INN, ROOT / "examples/engine") as (inn, smithy):
        troupe("play", smithy.host_url, stdin="speed 10")
        game = [BUILD / "examples/example-engine", smithy.host_url]
        with subprocess.Popen(game, stdout=subprocess.PIPE) as playing:
            bots = troupe("bots", inn.url, "--count", 3, "--seconds", 1, "--pause", 50, "--mirror", "--json")
            assert b"Brom says: Mind the edge, ann." in playing.communicate(timeout=PATIENCE)[0]
        assert json_lines(bots.stdout)[0]["commands"] > 0

        other_key = inn.url.replace(inn.key, smithy.key)
        assert "holders of its link" in troupe("play", other_key, "--name", "ann", status=2).stderr
        monkeypatch.delenv("SSL_CERT_DIR")
        pin = hashlib.sha256(ssl.PEM_cert_to_DER_cert(proxy.certificate.read_text())).hexdigest()
        assert "ann rings." in troupe("play", f"{inn.url}&pin={pin}", "--name", "ann", stdin="ring").stdout


def test_a_client_waits_out_the_proxys_errors_while_the_server_restarts(proxy):
    public = ["--public", proxy.url + PREFIX]
    with serve(INN, *public) as server:
        proxy.start(server.port, server.port)
        with Terminal(CLIENT, server.url, "--name", "ann") as ann:
            ann.wait_for("The hall")
            assert server.stop() == 0
            assert "status 502" in troupe("play", server.url, "--name", "bob", status=3).stderr
            ann.enter("ring")
            with Server("serve", "--resume", *public, listen=f"127.0.0.1:{server.port}") as resumed:
                assert resumed.url == server.url
                ann.wait_for("ann rings.")


def test_pages_and_origins(proxy):
    world = inn_with_a_sound()
    sound = Path("hum.wav").read_bytes()
    with behind(proxy, world, world) as servers:
        for server, prefix in zip(servers, ["", PREFIX], strict=True):
            way = by_way_of(proxy, server)
            audio = f"{prefix}/audio/{hashlib.sha256(sound).hexdigest()}"
            status, _, body = request(way, f"{audio}?key={server.key}", tls=True, Range="bytes=0-1")
            assert (status, body.read(2)) == (206, sound[:2])
            assert request(way, audio, tls=True)[0] == 403
            for origin, status in [
                (proxy.url, 101),
                ("https://localhost", 403),
                ("https://other.example", 403),
            ]:
                assert request(way, f"{prefix}/ws", tls=True, Origin=origin, **upgrade_headers())[0] == status
        status, headers, _ = request(way, PREFIX, tls=True)
        assert status in (301, 307) and headers["location"].endswith(f"{PREFIX}/")


def serve_outsiders():
    for name in ("nginx", "caddy"):
        with (
            Proxy(name) as proxy,
            serve(INN, "--public", proxy.url) as server,
            serve(INN, "--no-record") as private,
        ):
            proxy.start(server.port, private.port)
            way = by_way_of(proxy, server)
            one, other = ({"websocket": True, "tls": True, "source": f"192.0.2.{n}"} for n in (7, 8))
            guests = [Peer(way, **one).hello(f"guest{i}") for i in range(32)]
            for guest in guests:
                guest.expect("welcome")
            posing = Peer(way, X_Forwarded_For="192.0.2.99, " * 100 + "127.0.0.1", **one)
            assert "names" in posing.hello("guest32").refusal()["message"]
            player(way, "neighbour", **other)
            # The server without --public has no key, and the proxy must not open it to the world.
            assert request(way, f"{PREFIX}/ws", tls=True, source="192.0.2.7", **upgrade_headers())[0] == 403


def test_limits_count_each_client_by_its_own_address():
    in_own_network(serve_outsiders)
