"""Runs nginx and Caddy on loopback, with the configurations in docs/hosting.md.

Only the host name, the ports and the certificate are changed. As a program, which the viewer's tests use, it
takes the proxy's name and prints its URL. It then reads the two servers' ports from one line, prints `ready`,
and runs until its input ends.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import ROOT
from servers import PATIENCE, wait_until

PREFIX = "/harbour"
NGINX_MAIN = """daemon off; master_process off; pid nginx.pid; error_log stderr; %s
events { worker_connections 1000; }
http {
    access_log access.log;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    %s
}
"""
# Without these, Caddy would open an admin port and ask a certificate authority.
CADDY_MAIN = """{
    admin off
    auto_https off
    ocsp_stapling off
    default_bind 127.0.0.1
    servers {
        protocols h1 h2
    }
}
"""


def documented(language, replacements):
    page = (ROOT / "docs/hosting.md").read_text()
    (block,) = re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert all(old in block for old in replacements), replacements
    return re.sub("|".join(map(re.escape, replacements)), lambda old: replacements[old[0]], block)


def make_certificate(folder):
    """The folder then also serves as SSL_CERT_DIR."""
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    make += " -addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *make.split()], cwd=folder, check=True, capture_output=True)
    certificate = Path(folder, "fullchain.pem")
    name = subprocess.check_output(["openssl", "x509", "-noout", "-hash", "-in", certificate], text=True)
    Path(folder, f"{name.strip()}.0").symlink_to(certificate)
    return certificate


class Proxy:
    """Has its URL from the start, since the servers must be told it before their ports are known."""

    def __init__(self, name):
        self.name = name
        self.folder = Path(tempfile.mkdtemp(prefix=f"{name}-"))
        self.certificate = make_certificate(self.folder)
        self.reserved = socket.socket()  # it never listens, so the proxy can bind the same port
        self.reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reserved.bind(("127.0.0.1", 0))
        self.address, self.port = self.reserved.getsockname()
        self.url = f"https://localhost:{self.port}"
        self.process = None

    def nginx_command(self, upstreams):
        here = {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "server_name play.example.org": "server_name localhost",
            "/etc/ssl/play.example.org": str(self.folder),
        }
        user = "user root;" if os.geteuid() == 0 else ""
        (self.folder / "nginx.conf").write_text(NGINX_MAIN % (user, documented("nginx", here | upstreams)))
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        return [program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def caddy_command(self, upstreams):
        here = {"play.example.org {": f"localhost:{self.port} {{\n    tls fullchain.pem privkey.pem"}
        (self.folder / "Caddyfile").write_text(CADDY_MAIN + documented("caddyfile", here | upstreams))
        return ["caddy", "run", "--config", "Caddyfile"]

    def start(self, root_port, prefix_port):
        upstreams = {":7420": f":{root_port}", ":7421": f":{prefix_port}"}
        command = (self.nginx_command if self.name == "nginx" else self.caddy_command)(upstreams)
        homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(self.folder))
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env={"PATH": os.environ["PATH"]} | homes, stdout=log, stderr=log
            )
        wait_until(self.is_listening, self.name)

    def is_listening(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex((self.address, self.port)) == 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait(PATIENCE)
        self.reserved.close()
        shutil.rmtree(self.folder)


if __name__ == "__main__":
    with Proxy(sys.argv[1]) as proxy:
        print(proxy.url, flush=True)
        for ports in sys.stdin:
            proxy.start(*ports.split())
            print("ready", flush=True)
