"""The real app in a process of its own, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
#: Seconds after which a wait counts as a hang. Tests wait on state, so only a failing one takes this long.
PATIENCE = 120
APP = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
#: The data folder of each server that is given none, so that no test or benchmark touches a real library.
_HOME = tempfile.TemporaryDirectory(prefix="gcn-home-")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_server(command, port, **options):
    """Start a process, and return it once it answers on this port."""
    process = subprocess.Popen(command, **options)
    while not answers(port):
        assert process.poll() is None, "the server did not start"
        time.sleep(0.02)
    return process


class Server:
    def __init__(self, command=APP, port=None, home=_HOME.name, env=None, **options):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        flags = f"--server.address 127.0.0.1 --server.port {self.port} --server.headless true"
        flags += " --browser.gatherUsageStats false"
        self.home = Path(home)
        env = (env or os.environ) | {"GCN_EXPLORER_HOME": str(home)}
        options = {"stdout": subprocess.DEVNULL, "env": env} | options
        self.process = start_server([*command, *flags.split()], self.port, **options)

    def owner_key(self):
        """Return the owner's key, which a new data folder gets just after the port has opened."""
        path = self.home / "owner-key"
        deadline = time.monotonic() + PATIENCE
        while not path.exists():
            assert time.monotonic() < deadline, "the server wrote no key"
            time.sleep(0.02)
        return path.read_text()

    def interrupt(self):
        """As Ctrl-C does. Returns the exit status."""
        self.process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.interrupt()
