"""`troupe serve` beside a mock of Agones's sidecar, and the host's key that a fleet takes from a Secret."""

import json
import os
import re
import socket
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from peers import Peer, host, player, request, spectator
from programs import ROOT, troupe
from servers import PATIENCE, Server, serve, wait_until

INN = Path(__file__).with_name("inn.yaml")
KEY = "0123456789abcdef" * 4
PREFIX = "agones.dev/sdk-"


class SidecarHandler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, reply = self.server.take(f"{self.command} {self.path}", json.loads(body or "{}"))
        self.send_response(status)
        content = json.dumps(reply).encode()
        if self.server.framing == "length":
            self.send_header("Content-Length", str(len(content)))
        elif self.server.framing == "chunks":
            self.send_header("Transfer-Encoding", "chunked")
            chunks = (content[:1], content[1:], b"")
            content = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


class Sidecar(HTTPServer):
    """Writes annotations late, as Agones's does. A `slow` one fails at first, and then has no address."""

    def __init__(self, framing="length", slow=False, loses_answer_to_ready=False):
        super().__init__(("127.0.0.1", 0), SidecarHandler)
        self.framing, self.slow, self.loses_answer_to_ready = framing, slow, loses_answer_to_ready
        self.state = "Scheduled"
        self.calls, self.annotations, self.unwritten = [], {}, {}

    def game_server(self):
        placed = not self.slow or self.calls.count("GET /gameserver") > 2
        place = {"address": "203.0.113.9", "ports": [{"name": "default", "port": 7654}]}
        reply = {
            "object_meta": {"annotations": dict(self.annotations)},
            "status": {"state": self.state} | (place if placed else {"address": "", "ports": []}),
            "spec": "longer than one read " * 1000,
        }
        self.annotations |= self.unwritten
        return reply

    def take(self, call, body):
        self.calls.append(call)
        if self.slow and len(self.calls) == 1:
            return 503, {}
        if call == "GET /gameserver":
            return 200, self.game_server()
        if call == "PUT /metadata/annotation":
            self.unwritten[PREFIX + body["key"]] = body["value"]
        elif call == "POST /ready":
            self.links = {key.removeprefix(PREFIX): link for key, link in self.annotations.items()}
            self.state = "Allocated" if self.loses_answer_to_ready else "Ready"
            return 503 if self.loses_answer_to_ready else 200, {}
        elif call == "POST /shutdown":
            self.was_stored = not Path("troupe.db-wal").exists()
        return 200, {}

    def await_more(self, call, count=1):
        expected = self.calls.count(call) + count
        wait_until(lambda: self.calls.count(call) >= expected, call)

    def allocate(self):
        self.state = "Allocated"


@contextmanager
def ready_server(*options, world=INN, **behaviour):
    with Sidecar(**behaviour) as sidecar, socket.socket() as dead_proxy:
        dead_proxy.bind(("127.0.0.1", 0))
        environment = os.environ | {
            "AGONES_SDK_HTTP_PORT": str(sidecar.server_port),
            "http_proxy": f"127.0.0.1:{dead_proxy.getsockname()[1]}",
        }
        threading.Thread(target=sidecar.serve_forever, args=[0.01], daemon=True).start()
        try:
            with serve(world, *options, env=environment) as server:
                wait_until(lambda: sidecar.state != "Scheduled", "the report that it is ready")
                yield server, sidecar
        finally:
            sidecar.shutdown()


@pytest.mark.threads
@pytest.mark.parametrize("framing", ["close", "length", "chunks"])
def test_it_publishes_all_links_but_the_hosts_then_is_ready_and_shuts_down(framing):
    with ready_server("--tls", framing=framing, slow=True) as (server, sidecar):
        pass
    assert sidecar.links == {
        key: getattr(server, key).replace(f"127.0.0.1:{server.port}", "203.0.113.9:7654")
        for key in ("url", "spectator_url", "web_url", "web_spectator_url")
    }
    assert server.host_key not in json.dumps(sidecar.annotations)
    assert sidecar.calls.count("POST /ready") == 1 and "POST /health" in sidecar.calls
    assert sidecar.calls[-1] == "POST /shutdown" and sidecar.was_stored


@pytest.mark.threads
def test_the_session_waits_for_its_allocation_and_a_player_who_is_early_misses_nothing():
    with ready_server(world=ROOT / "worlds/tower") as (server, sidecar):
        ann = player(server, "ann")
        look = ann.start("look")
        sidecar.await_more("GET /gameserver", 2)
        assert ann.catch_up() == 0
        sidecar.allocate()
        assert ann.expect("ack", id=look)["tick"] <= 2
        wait_until(lambda: ann.catch_up() > 2)


def test_a_ready_server_stays_and_an_allocated_one_that_nobody_joins_is_given_back():
    with ready_server("--idle-exit", 1) as (server, sidecar):
        sidecar.await_more("POST /health")  # more than a second after the first
        assert server.process.poll() is None and server.metrics()["troupe_tick"] == 0
        allocated_at = time.monotonic()
        sidecar.allocate()
        assert server.process.wait(PATIENCE) == 0 and time.monotonic() - allocated_at >= 0.99
        assert sidecar.calls[-1] == "POST /shutdown" and sidecar.was_stored


@pytest.mark.parametrize(("options", "command", "tick"), [(["--paused"], "speed 2", 0), ([], "step 3", 3)])
def test_an_allocation_does_not_undo_a_pause(options, command, tick):
    with ready_server(*options) as (server, sidecar):
        boss = host(server)
        boss.command(command)
        sidecar.allocate()
        time.sleep(0.5)
        assert boss.catch_up() == tick


def test_an_allocated_server_does_not_report_ready_again():
    with ready_server(loses_answer_to_ready=True) as (server, sidecar):
        watcher = spectator(server)
        wait_until(lambda: watcher.catch_up() > 0)
        sidecar.await_more("POST /health")
    assert sidecar.calls.count("POST /ready") == 1


@pytest.mark.parametrize(
    ("public", "published"),
    [
        ("play.example.org", "play.example.org:7654/"),
        ("[2001:db8::1]", "[2001:db8::1]:7654/"),
        ("play.example.org:7420", "play.example.org:7420/"),
        ("https://play.example.org", "play.example.org/"),
        ("https://play.example.org:8443/tower", "play.example.org:8443/tower/"),
    ],
)
def test_only_a_public_name_without_a_port_gets_the_one_that_agones_gave(public, published):
    with ready_server("--public", public) as (_, sidecar):
        assert {re.split("://|[?#]", link)[1] for link in sidecar.links.values()} == {published}


@pytest.mark.parametrize("listens", [False, True])
def test_an_absent_or_silent_sidecar_does_not_keep_the_server_from_stopping(listens):
    with socket.socket() as sidecar:
        sidecar.bind(("127.0.0.1", 0))
        if listens:
            sidecar.listen()
        with serve(INN, env=os.environ | {"AGONES_SDK_HTTP_PORT": str(sidecar.getsockname()[1])}) as server:
            assert server.get("/healthz") == b"ok\n"
            assert server.stop() == 0


def test_the_fleets_own_options_take_the_hosts_key_from_its_secret_and_show_it_nowhere():
    fleet = yaml.safe_load((ROOT / "docker/agones/fleet.yaml").read_text())
    pod = fleet["spec"]["template"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    (secret,) = [volume["name"] for volume in pod["volumes"] if "secret" in volume]
    (folder,) = [mount["mountPath"] for mount in container["volumeMounts"] if mount["name"] == secret]
    Path("key").write_text(KEY + "\n")
    options = [
        option.replace(f"{folder}/", "")
        for option in container["args"][2:]
        if not option.startswith(("--listen", "--db"))
    ]
    with ready_server(*options, "--tls") as (server, sidecar):
        for key in ("host_url", "web_host_url"):
            assert "host=HOST_KEY" in sidecar.links[key] and "host=HOST_KEY" in getattr(server, key)
        link = sidecar.links["host_url"].replace("203.0.113.9:7654", f"127.0.0.1:{server.port}")
        sidecar.allocate()
        troupe("play", link.replace("HOST_KEY", KEY), "--host", stdin="pause\n")
        assert "replace the word HOST_KEY" in troupe("play", link, "--host", stdin="", status=2).stderr
        assert Peer(server).hello(role="host", key="HOST_KEY").refusal()["code"] == "denied"
    assert KEY not in json.dumps(sidecar.annotations)
    written = [path for path in Path().rglob("*") if path.is_file() and path.name != "key"]
    assert len(written) > 2 and not [path for path in written if KEY.encode() in path.read_bytes()]


def test_the_start_of_a_given_key_fetches_files_and_that_of_the_key_it_replaces_does_not():
    key = "fedcba9876543210" + KEY[:16]  # as short as may be
    Path("key").write_text(key)
    with serve(INN, "--public", "https://play.example") as old:
        pass
    with Server("serve", "--resume", "--public", "https://play.example", "--host-key-file", "key") as server:
        for given, status in {key: 200, key[:16]: 200, key[:15]: 403, old.host_key[:16]: 403}.items():
            assert request(server, f"/phrases/en?key={given}")[0] == status
        assert Peer(server).hello(role="host", key=key[:16]).refusal()["code"] == "denied"


def test_a_given_key_replaces_the_sessions_own_and_sessions_still_differ():
    Path("key").write_bytes(b"\xef\xbb\xbf" + KEY.encode() + b"\r\n\r\n")
    with serve(INN) as old:
        first = host(old).welcome["session"]
    with Server("serve", "--resume", "--host-key-file", "key") as server:
        assert Peer(server).enter(role="host", key=KEY).welcome["session"] == first
        assert Peer(server).hello(role="host", key=old.host_key).refusal()["code"] == "denied"
    with serve(INN, "--host-key-file", "key") as server:
        assert Peer(server).enter(role="host", key=KEY).welcome["session"] != first


@pytest.mark.parametrize(
    "text", ["", "hunter2", "hunter2" * 19, f"{KEY} hunter2", f"{KEY}\0hunter2", f"{KEY}="]
)
def test_a_bad_key_is_refused_and_not_repeated(text):
    Path("key").write_text(text)
    errors = troupe("serve", INN, "--listen", "127.0.0.1:0", "--host-key-file", "key", status=2).stderr
    assert "key: a host's key has 32 to 128" in errors and "hunter2" not in errors and KEY not in errors
