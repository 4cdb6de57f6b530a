"""A real PostgreSQL on loopback, for tests and benchmarks."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.servers import free_port


def programs():
    """The folder of PostgreSQL's programs. Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    """`durable` keeps fsync on, as in production."""

    def __init__(self, *, durable=False):
        self.port = free_port()
        self.directory = tempfile.mkdtemp(prefix="matchmaker-test-")
        self._options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={'on' if durable else 'off'}"
        # It refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self.directory, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "-o", self._options, "-l", f"{self.directory}/log")

    def kill(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def new_database(self, options=""):
        """The URL of an empty one."""
        name, server = f"history_{uuid.uuid4().hex}", f"postgresql://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"

    def __enter__(self):
        if self._user:
            shutil.chown(self.directory, self._user)
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()
        shutil.rmtree(self.directory, ignore_errors=True)
