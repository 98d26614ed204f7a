"""The server's HTTP and WebSocket, and the C client's side of them."""

import base64
import contextlib
import hashlib
import os
import re
import socket
import struct
import subprocess
import threading
import wave
from pathlib import Path

import pytest
from networks import in_own_network
from peers import Peer, frame, host, player, request, spectator, upgrade_headers
from programs import troupe
from proxies import make_certificate
from servers import PATIENCE, serve, wait_until

INN = Path(__file__).with_name("inn.yaml")


def upgrade(server, **more):
    return request(server, "/ws", **upgrade_headers(), **more)[0]


@pytest.mark.parametrize(
    ("options", "link", "web_link"),
    [
        (["HTTPS://play.example:443/"], "https://play.example/#key=K", None),
        (["http://[::1]:8080/a/b"], "http://[::1]:8080/a/b/#key=K", None),
        (["wss://play.example/a/ws", "--tls"], "https://play.example/a/#key=K", None),
        (["play.example:443"], "https://play.example/#key=K", None),
        (["play.example"], "troupe://play.example:PORT/?key=K", "http://play.example:PORT/#key=K"),
        (
            ["play.example:443", "--tls"],
            "troupes://play.example:443/?key=K&pin=K",
            "https://play.example/#key=K&pin=K",
        ),
    ],
)
def test_public_gives_the_links(options, link, web_link):
    with serve(INN, "--no-record", "--public", *options) as server:
        links = [re.sub(r"=\w+", "=K", each) for each in (server.url, server.web_url)]
        assert links == [each.replace("PORT", str(server.port)) for each in (link, web_link or link)]


def test_the_public_path_may_be_on_a_request_or_not():
    with serve(INN, "--public", "https://play.example/view") as server:
        for path in ["/", "/viewer.js", "/healthz", f"/phrases/en?key={server.key}"]:
            assert server.get(path) == server.get(f"/view{path}")
        status, headers, _ = request(server, "/view")
        assert (status, headers["location"]) == (307, "/view/")


def test_origins_match_as_browsers_write_them():
    allowed = ["https://Game.example:443", "http://old.example:80/", "file://", "capacitor://localhost"]
    options = [f"--allow-origin={origin}" for origin in allowed]
    with serve(INN, "--public", "https://play.example/a", *options) as server:
        for origin in ["https://game.example", "http://old.example", "file://", "capacitor://localhost"]:
            assert upgrade(server, Origin=origin) == 101
            assert request(server, "/", Origin=origin)[1]["access-control-allow-origin"] == origin
        assert upgrade(server, Origin="https://play.example") == 101
        assert upgrade(server, Origin="https://alias.example", Host="alias.example:443") == 101
        for origin in [
            "https://game.example:8443",
            "http://play.example",
            "https://play.example.org",
            "null",
        ]:
            status, headers, body = request(server, "/ws", Origin=origin, **upgrade_headers())
            assert status == 403 and b"--allow-origin" in body.read()
            assert "access-control-allow-origin" not in headers


def test_a_server_without_keys_refuses_what_a_proxy_forwards_from_outside():
    with serve(INN, "--trust-proxy", "10.0.0.0/8") as server:
        assert upgrade(server, Origin="file://") == 403
        assert upgrade(server, X_Forwarded_For="::1") == 101
        for hops in ["unknown", "192.0.2.7, unix:", "10.1.2.3", "192.0.2.7, 127.0.0.1"]:
            assert upgrade(server, X_Forwarded_For=hops) == 403
        assert upgrade(server, X_Forwarded_For="::1", x_forwarded_for="192.0.2.7") == 403  # a second header
        status, _, body = request(server, "/", X_Forwarded_For="192.0.2.7")
        assert status == 403 and b"--public" in body.read()


def test_half_a_key_fetches_files_and_lets_nobody_join():
    with serve(INN, "--public", "https://play.example") as server:
        for key in (server.key, server.spectator_key, server.host_key):
            assert request(server, f"/phrases/en?key={key[:16]}")[0] == 200
            assert request(server, f"/phrases/en?key={key[:15]}")[0] == 403
            assert Peer(server).hello("eve", key=key[:16]).refusal()["code"] == "denied"


def serve_a_distant_proxy():
    options = ["--no-record", "--public", "https://play.example", "--trust-proxy", "192.0.2.8/30"]
    with serve(INN, *options, listen="192.0.2.1:0") as server:
        assert upgrade(server, source="192.0.2.11") == 101
        assert upgrade(server, source="192.0.2.12") == 403
        assert upgrade(server, source="192.0.2.12", tls=True) == 101

        def crowd(forwarded, **way):
            peers = [Peer(server, websocket=True, X_Forwarded_For=forwarded(i), **way) for i in range(65)]
            return peers[-1].hello(role="spectator", key=server.spectator_key).until_any("welcome", "error")

        assert crowd(lambda i: f"198.51.100.{i}, 192.0.2.10", source="192.0.2.9")["type"] == "welcome"
        assert crowd(lambda i: f"[2001:db8::{i}]:80", source="192.0.2.9")["code"] == "full"
        assert crowd(lambda i: f"198.51.100.{i}", source="192.0.2.20", tls=True)["code"] == "full"
    with serve(INN, *options, "--tls", listen="192.0.2.1:0") as server:
        assert upgrade(server, source="192.0.2.9") == 403


def test_only_a_named_proxy_is_believed_and_spared_tls():
    in_own_network(serve_a_distant_proxy)


def test_ranges_of_a_sound():
    with wave.open("hum.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(os.urandom(100_000 - 44))
    whole = Path("hum.wav").read_bytes()
    path = f"/audio/{hashlib.sha256(whole).hexdigest()}"
    with serve(INN.read_text().replace("{text: What will it be?,", "{audio: hum.wav, text: Hm,")) as server:

        def fetch(wanted, **more):
            status, headers, body = request(server, path, Range=wanted, **more)
            assert (headers["accept-ranges"], headers["content-type"]) == ("bytes", "audio/wav")
            assert len(content := body.read()) == int(headers["content-length"])
            return status, headers.get("content-range"), content

        huge = "9" * 30
        parts = {"0-1": (0, 1), "7-7": (7, 7), "50-": (50, 99_999), "-10": (99_990, 99_999)}
        for wanted, (first, last) in (parts | dict.fromkeys([f"0-{huge}", f"-{huge}"], (0, 99_999))).items():
            assert fetch(f"bytes={wanted}") == (206, f"bytes {first}-{last}/100000", whole[first : last + 1])
        for wanted in ["100000-", f"{huge}-", "-0"]:
            assert fetch(f"bytes={wanted}") == (416, "bytes */100000", b"")
        for wanted in ["bytes=5-4", "bytes=0-1,5-6", "bytes=-", "bytes=", "bytes=a-b", "lines=0-1"]:
            assert fetch(wanted) == (200, None, whole)
        assert fetch("bytes=0-1", If_Range='"other"') == (200, None, whole)


@pytest.mark.parametrize("tls", [False, True])
def test_a_websocket_ends_with_one_close_frame(tls):
    with serve(INN, "--max-clients", 3, *["--tls"] * tls) as server:
        wrong = Peer(server, websocket=True).hello("eve", version=9)
        wrong.expect("error")
        assert wrong.closing_handshake() == (1008, "version")
        leaving = spectator(server, websocket=True)
        leaving.write(struct.pack(">H", 1000), opcode=8)
        while leaving.more_bytes():
            pass
        assert leaving.close_frame == (1000, "")
        wait_until(lambda: server.metrics()['troupe_clients{role="spectator"}'] == 0)
        staying = [player(server, name, websocket=True) for name in ("ann", "bob", "carl")]
        late = Peer(server, websocket=True)
        late.expect("error")
        assert late.closing_handshake() == (1013, "full")
        assert server.stop() == 0  # though none of them answers
        for peer in staying:
            assert peer.refusal()["code"] == "stopping" and peer.close_frame == (1001, "stopping")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_an_offer_of_http2_gets_an_answer_in_http1(scheme):
    with serve(INN, "--tls") as server:
        curl = ["curl", "--silent", "--insecure", "--noproxy", "*", "--max-time", str(PATIENCE)]
        url = f"{scheme}://127.0.0.1:{server.port}/healthz"
        assert subprocess.check_output([*curl, "--http2", url]) == b"ok\n"


@pytest.mark.parametrize("tls", [False, True])
def test_the_terminal_takes_web_links(tls):
    with serve(INN, *["--tls"] * tls) as server:
        socket_link = re.sub(r"troupe(.*:\d+)/?", r"ws\1/ws", server.url)
        for link in (server.web_url, socket_link):
            assert "ann rings." in troupe("play", link, "--name", "ann", stdin="ring").stdout
        assert host(server).entities["ann"]["coins"] == 2


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_without_a_pin_the_client_checks_the_authority_and_the_name(variable, monkeypatch):
    certificate = make_certificate(Path.cwd())
    with serve(INN, "--cert", certificate, "--cert-key", "privkey.pem") as server:

        def play(name, status):
            link = f"https://{name}:{server.port}/#key={server.key}"
            return troupe("play", link, "--name", "ann", stdin="ring", status=status)

        refusal = play("localhost", 2).stderr
        assert "self-signed" in refusal and "SSL_CERT_FILE" in refusal and "`pin`" in refusal
        monkeypatch.setenv(variable, str(certificate if variable == "SSL_CERT_FILE" else Path.cwd()))
        assert "mismatch" in play("127.0.0.1", 2).stderr
        assert "ann rings." in play("localhost", 0).stdout


@contextlib.contextmanager
def web_server(talk):
    """Gives a link to a server that reads one request, and then hands the connection to `talk`."""

    def run():
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            head = b"".join(iter(stream.readline, b"\r\n"))
            with contextlib.suppress(ConnectionError):
                talk(head, connection, stream)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/inn/#key=secret"
        thread.join(PATIENCE)


@pytest.mark.parametrize(
    ("response", "status", "complaint"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", 2, "status 200, and opens no WebSocket"),
        (b"HTTP/1.1 308 Moved\r\nLocation: https://there.example/\r\n\r\n", 2, "to https://there.example/"),
        (
            b"HTTP/1.1 403 No\r\ncontent-type: text/plain\r\ncontent-length: 7\r\n\r\nGo\x1b[2J\n",
            2,
            ": Go\ufffd[2J",
        ),
        (b"HTTP/1.1 503 Busy\r\n\r\n", 3, "status 503"),
        (b"HTTP/1.1 101 Yes\r\nSec-WebSocket-Accept: x\r\n\r\n", 2, "handshake is wrong"),
        (b"HTTP/1.1 200 OK\r\n" + b"x" * 100_000, 2, "does not speak HTTP"),
        (b"SSH-2.0-OpenSSH\r\n", 2, "does not speak HTTP"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_the_client_says_why_it_got_no_websocket(response, status, complaint):
    with web_server(lambda _, connection, __: connection.sendall(response)) as link:
        assert complaint in troupe("play", link, "--name", "ann", status=status).stderr


def test_the_client_answers_pings_and_closes_and_keeps_its_key_out_of_the_request():
    seen = []

    def talk(head, connection, stream):
        key = re.search(rb"Sec-WebSocket-Key: (\S+)", head)[1] + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key).digest())
        connection.sendall(b"HTTP/1.1 101 OK\r\nsec-websocket-accept:" + accept + b"\r\n\r\n\x89\x02hi")
        seen.append(head)
        error = frame({"type": "error", "message": "enough"})
        while header := stream.read(2):
            size = int.from_bytes(stream.read(2), "big") if header[1] == 0xFE else header[1] - 0x80
            mask = stream.read(4)
            seen.append((header[0], bytes(byte ^ mask[i % 4] for i, byte in enumerate(stream.read(size)))))
            if header[0] == 0x82:
                connection.sendall(bytes([0x82, len(error)]) + error + b"\x88\x02\x03\xf0")

    with web_server(talk) as link:
        assert "enough" in troupe("play", link, "--name", "ann", status=2).stderr
    head, pong, hello, close = seen
    assert head.startswith(b"GET /inn/ws HTTP/1.1\r\n") and b"secret" not in head and b"secret" in hello[1]
    assert (pong, close) == ((0x8A, b"hi"), (0x88, struct.pack(">H", 1000)))
