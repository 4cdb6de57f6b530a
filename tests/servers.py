"""Real Redis servers on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import time

import redis


def server_program():
    """MATCHMAKER_TEST_SERVER chooses another build, such as Redis 8 or Valkey."""
    chosen = os.environ.get("MATCHMAKER_TEST_SERVER")
    return chosen or shutil.which("redis-server") or shutil.which("valkey-server")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """`options` are command-line settings, such as ("--appendonly", "yes")."""

    def __init__(self, *options):
        self.options = options
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.directory = tempfile.mkdtemp(prefix="matchmaker-test-")
        self.process = None

    def start(self):
        settings = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", "", "--dir", self.directory]
        self.process = subprocess.Popen(
            [server_program(), *settings, *self.options], stdout=subprocess.DEVNULL
        )
        give_up = time.monotonic() + 20
        while time.monotonic() < give_up and self.process.poll() is None:
            try:
                with redis.Redis("127.0.0.1", self.port, retry=None) as probe:
                    probe.ping()
                return self
            except redis.AuthenticationError:
                return self
            except redis.ConnectionError:
                time.sleep(0.02)
        self.kill()
        raise RuntimeError(f"{server_program()} did not start on port {self.port}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()
        shutil.rmtree(self.directory, ignore_errors=True)
