"""`troupe serve` as an operator meets it."""

import hashlib
import os
import resource
import shutil
import ssl
import subprocess
import time
import wave
from pathlib import Path

import pytest
from peers import host, player, request, spectator
from programs import ROOT, json_lines, troupe
from servers import PATIENCE, Server, serve

INN = Path(__file__).with_name("inn.yaml")


def session_count():
    return len(json_lines(troupe("sessions", "troupe.db", "--json").stdout))


def test_the_first_line_has_the_links_and_each_start_adds_a_session():
    for count in (1, 2):
        with serve(INN) as server:
            assert server.url == f"troupe://127.0.0.1:{server.port}"
            assert server.web_url == f"http://127.0.0.1:{server.port}"
            assert server.host_url == f"{server.url}/?host={server.host_key}"
        assert session_count() == count and server.errors == ""
    for secrets in Path("state/troupe/servers").iterdir():
        assert secrets.stat().st_mode & 0o077 == 0


def test_a_port_in_use_gets_one_line_and_adds_no_session():
    with serve(INN) as server:
        failure = troupe("serve", INN, "--listen", f"127.0.0.1:{server.port}", status=3)
        assert failure.stderr.count("\n") == 1 and f"{server.port}: address already in use" in failure.stderr
        troupe("serve", "--resume", "--listen", "127.0.0.1:0", status=3)
        player(server, "ann").command("ring")
    assert session_count() == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "which world"),
        (["missing.yaml"], "missing.yaml"),
        (["--resume"], "troupe.db"),
        (["--resume", "--watch"], "watch"),
        (["--resume", "--seed", "3"], "seed"),
        ([INN, "--listen", "127.0.0.1:port"], "port"),
        ([INN, "--allow-origin", "example.org"], "https://"),
        ([INN, "--cert", "missing.pem"], "--cert-key"),
        ([INN, "--cert", "missing.pem", "--cert-key", "missing.pem"], "missing.pem"),
        ([INN, "--cert", INN, "--cert-key", INN], "no PEM certificate"),
        ([INN, "--allow-origin", "null"], "any site"),
        ([INN, "--allow-origin", "https://example.org/game"], "https://"),
        ([INN, "--public", "a b"], "address"),
        ([INN, "--public", "troupes://example.org"], "https://"),
        ([INN, "--public", "https://example.org/?key=1"], "no ?"),
        ([INN, "--public", "https://example.org/it's"], "a path has"),
        ([INN, "--public", "https://example.org/audio/"], "another path"),
        ([INN, "--trust-proxy", "10.0.0.0/33"], "10.0.0.0/8"),
    ],
)
def test_bad_usage_gets_one_clear_line(arguments, complaint):
    failure = troupe("serve", "--listen", "127.0.0.1:0", *arguments, status=2)
    assert complaint in failure.stderr and failure.stderr.count("\n") == 1
    assert not Path("troupe.db").exists()


def test_the_operators_own_certificate_is_served():
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=inn"
    make += " -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *make.split()], check=True, capture_output=True)
    with serve(INN, "--cert", "cert.pem", "--cert-key", "key.pem") as server:
        served = player(server, "ann").socket.getpeercert(binary_form=True)
        assert served == ssl.PEM_cert_to_DER_cert(Path("cert.pem").read_text())
        assert server.url.endswith(f"pin={hashlib.sha256(served).hexdigest()}")


def test_it_stops_when_its_parent_goes_or_everyone_has():
    server = serve(INN)
    server.process.stdin.close()
    assert server.process.wait(PATIENCE) == 0
    server = serve(INN, "--idle-exit", 1)
    player(server, "ann").close()
    assert server.process.wait(PATIENCE) == 0


def test_a_full_disk_stops_the_server_with_every_acknowledged_command_stored():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    server = serve(INN, preexec_fn=limit_files)
    boss = host(server)
    boss.command("speed 100")
    acknowledged = 0
    while (message := boss.start("set world.rung += 1") and boss.until_any("ack", "error"))["type"] == "ack":
        acknowledged += 1
    assert message["code"] == "stopping" and server.process.wait(PATIENCE) == 3
    assert "troupe.db" in server.errors and acknowledged > 0
    with Server("serve", "--resume") as resumed:
        assert spectator(resumed).entities["world"]["rung"] >= acknowledged


def test_a_world_of_turns_stands_still_between_commands():
    with serve(INN.read_text().replace("  title: The Inn", "  clock: turns")) as server:
        ann = player(server, "ann")
        first = ann.command("doze")["tick"]
        spectator(server).catch_up()
        time.sleep(0.3)
        assert ann.catch_up() == first
        assert ann.command("doze")["tick"] == first + 11


def test_watch_reloads_when_a_file_is_saved_or_added():
    Path("inn").mkdir()
    shutil.copy(INN, "inn")
    with serve(Path("inn"), "--watch", "--db", "inn/troupe.db") as server:
        ann = player(server, "ann", {"key": server.host_key})
        Path("inn/more").mkdir()
        Path("inn/more/cat.yaml").write_text("entities: {cat: {kind: persn, at: hall}}")
        assert "cat.yaml:1:" in ann.until(lambda: ann.heard("warning"))[0]
        Path("draft").write_text("entities: {cat: {kind: person, at: hall}}")
        Path("draft").replace("inn/more/cat.yaml")
        assert server.next_line()["event"] == "reloaded"
        ann.until(lambda: "cat" in ann.entities)
        assert ann.count("schema") == 2


def test_the_viewer_is_served_under_a_strict_policy():
    with serve(INN) as server:
        for file in (ROOT / "client/web/dist").glob("*"):
            assert server.get(f"/{file.name}") == file.read_bytes()
        for path in ["/missing", "/../troupe.db", "/%2e%2e/troupe.db"]:
            assert request(server, path)[0] in (403, 404)
        assert request(server, "/", method="DELETE")[0] == 405
        _, headers, body = request(server, "/healthz", method="HEAD")
        assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
        assert headers["x-content-type-options"] == "nosniff" and body.read() == b""


def test_audio_comes_by_its_hash_to_holders_of_the_link():
    with wave.open("hum.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(os.urandom(300_000))
    whole = Path("hum.wav").read_bytes()
    with serve(
        INN.read_text().replace("{text: What will it be?,", "{audio: hum.wav, text: Hm,"), "--tls"
    ) as server:
        ann = player(server, "ann")
        ann.command("talk to mara")
        (name,) = ann.until(lambda: [event["audio"] for event in ann.events if "audio" in event])
        assert name == hashlib.sha256(whole).hexdigest()
        parts = [ann.ask("audio", hash=name, offset=at)["value"] for at in range(0, len(whole), 65536)]
        assert b"".join(part["data"] for part in parts) == whole and parts[0]["size"] == len(whole)
        assert "error" in ann.ask("audio", hash=name, offset=-1) and "error" in ann.ask(
            "audio", hash="hum.wav"
        )
        status, headers, body = request(server, f"/audio/{name}?key={server.key}")
        assert (status, headers["content-type"], body.read(len(whole))) == (200, "audio/wav", whole)
        assert request(server, f"/audio/{name}")[0] == 403
        assert request(server, f"/audio/hum.wav?key={server.key}")[0] == 404


def test_metrics_follow_the_session():
    with serve(ROOT / "worlds/tower") as server:
        ann = player(server, "ann")
        ann.command("look")
        ann.catch_up()
        metrics = server.metrics()
    assert metrics['troupe_clients{role="player"}'] == 1 and metrics['troupe_clients{role="host"}'] == 0
    assert (
        metrics["troupe_sent_bytes_total"] >= len(ann.received) > metrics["troupe_received_bytes_total"] > 0
    )
    assert metrics["troupe_tick_seconds_count"] == metrics["troupe_tick"] + 1
    assert metrics['troupe_phase_seconds_total{phase="agents"}'] > 0 and metrics["troupe_plans_total"] > 0
    assert 0 <= metrics["troupe_store_lag_ticks"] <= metrics["troupe_tick"]
