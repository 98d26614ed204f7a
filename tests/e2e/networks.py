"""A network of a test's own, for clients that are not on loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from programs import BUILD


def in_own_network(test):
    """Runs a test file's function where 192.0.2.0/24 is local, and nothing else can be reached."""
    if subprocess.run(["unshare", "-rn", "ip", "link"], capture_output=True).returncode:
        pytest.skip("cannot make a network namespace here")
    setup = 'ip link set lo up && ip address add 192.0.2.1/24 dev lo && exec "$@"'
    code = f"import {test.__module__} as tests; tests.{test.__name__}()"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "TROUPE_BUILD": str(BUILD)}
    command = ["unshare", "-rn", "sh", "-c", setup, "sh", sys.executable, "-B", "-c", code]
    subprocess.run(command, check=True, env=environment)
