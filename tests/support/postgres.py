"""A throw-away PostgreSQL server on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


def find_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._port = programs, folder, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}"
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it will not run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._call("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._call("pg_ctl", "start", "-w", "-l", f"{self._folder}/log", "-o", options)

    def crash(self):
        self._call("pg_ctl", "stop", "-m", "immediate")

    def _call(self, name, *arguments):
        command = [self._programs / name, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def server(programs):
    with tempfile.TemporaryDirectory(prefix="pg-") as folder:
        made = Server(programs, folder)
        made.start()
        try:
            yield made
        finally:
            made.crash()


@contextmanager
def running(programs):
    with server(programs) as made:
        yield made.url


def new_database(server):
    with psycopg.connect(f"{server}/postgres", autocommit=True) as conn:
        conn.execute(f"CREATE DATABASE {(name := f'test_{secrets.token_hex(4)}')}")
    return f"{server}/{name}"
