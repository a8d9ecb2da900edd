"""A real PostgreSQL of the caller's own, on loopback. `make postgres` installs its programs."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

PROGRAMS = (Path(__file__).parents[2] / ".tools" / "postgres").resolve() / "bin"
# PostgreSQL refuses to run as root.
_USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


class Cluster:
    def __init__(self, copy_of=None, **settings):
        """Empty, or with the data that `save` left in a folder."""
        self._folder = Path(tempfile.mkdtemp(prefix="carryover-pg-"))
        if _USER:
            shutil.chown(self._folder, _USER)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        if copy_of:
            data = shutil.copytree(copy_of, self._folder / "data")
            for path in (data, *data.rglob("*")) if _USER else ():
                shutil.chown(path, _USER)
        else:
            options = ("--username=carryover", "--auth=trust", "--encoding=UTF8", "--no-sync")
            self._run("initdb", *options)
        settings |= {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
        }
        with (self._folder / "data" / "postgresql.conf").open("a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log")

    def crash(self):
        """Stops without a checkpoint, so the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def save(self, target):
        """Stops, and copies its data to a new folder."""
        self._run("pg_ctl", "stop", "--wait", "--timeout=600")
        shutil.copytree(self._folder / "data", target)

    def url(self, database):
        return f"postgresql://carryover@127.0.0.1:{self.port}/{database}"

    def sql(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def _run(self, program, *arguments):
        command = [PROGRAMS / program, "--pgdata", self._folder / "data", *arguments]
        done = subprocess.run(command, user=_USER, cwd=self._folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
