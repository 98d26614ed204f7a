"""Starts real servers on loopback."""

import json
import signal
import subprocess
import time
import urllib.request
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from programs import TROUPE, write_world

PATIENCE = 60


def wait_until(condition, what="the condition"):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


def link_parameter(link, name):
    parts = urlsplit(link)
    return parse_qs(parts.query or parts.fragment).get(name, [None])[0]


class Server:
    """`troupe ARGUMENTS --json` on a free port. As a context, it must stop cleanly at the end."""

    def __init__(self, *arguments, listen="127.0.0.1:0", **popen):
        command = [TROUPE, *map(str, arguments), "--json", "--listen", listen, "--until-eof"]
        self.log = Path(f"server-{time.monotonic_ns()}.log").resolve()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True, **popen
            )
        line = self.next_line()
        assert line["event"] == "listening"
        self.url, self.host_url = line["url"], line["host_url"]
        self.web_url, self.web_host_url = line["web_url"], line["web_host_url"]
        self.address, self.port = listen.rsplit(":", 1)[0], line["port"]
        self.key = link_parameter(self.url, "key")
        self.spectator_url, self.web_spectator_url = line["spectator_url"], line["web_spectator_url"]
        self.spectator_key = link_parameter(self.spectator_url, "key")
        self.host_key = link_parameter(self.host_url, "host")

    def next_line(self):
        line = self.process.stdout.readline()
        assert line, f"the server ended with status {self.process.wait()}: {self.errors}"
        return json.loads(line)

    @property
    def errors(self):
        return self.log.read_text()

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.address}:{self.port}{path}", timeout=PATIENCE) as response:
            return response.read()

    def metrics(self):
        lines = self.get("/metrics").decode().splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if not line.startswith("#")}

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE)
        self.process.stdin.close()
        self.process.stdout.close()
        return status

    def kill(self):
        self.stop(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not self.process.stdout.closed:
            status = self.stop()
            assert status == 0, f"the server ended with status {status}: {self.errors}"


def serve(world, *options, **more):
    """Hosts a world, given as a path or as YAML, and records it in troupe.db unless told otherwise."""
    return Server("serve", world if isinstance(world, Path) else write_world(world), *options, **more)
