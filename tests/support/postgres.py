"""A throwaway PostgreSQL cluster on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.waiting import free_port


def postgres_binaries():
    on_path = shutil.which("pg_ctl")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return found[-1].parent if found else None


class Postgres:
    def __init__(self, within=None):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="occupancy-postgres-", dir=within))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--username=occupancy", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        options += " -c fsync=off"  # tests kill processes, which loses nothing that the kernel has taken
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", str(self.folder / "log"))

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--wait", "-m", mode)

    @contextmanager
    def stopped(self, mode="immediate"):
        """`immediate` is a crash, and `fast` an administrator's restart."""
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers."""
        server = int((self.folder / "data" / "postmaster.pid").read_text().split()[0])
        os.kill(server, signal.SIGSTOP)
        children = [int(pid) for pid in Path(f"/proc/{server}/task/{server}/children").read_text().split()]
        try:
            for pid in children:
                os.kill(pid, signal.SIGSTOP)
            yield
        finally:
            for pid in (*children, server):
                os.kill(pid, signal.SIGCONT)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _url(self, database):
        return f"postgresql://occupancy@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [postgres_binaries() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
