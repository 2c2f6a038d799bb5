"""Real PostgreSQL and Redis servers that listen only on a socket in a folder of their own."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.harness.daemon import until
from tests.harness.programs import missing, need


@contextmanager
def _serving(argv, is_ready, **options):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(argv, **quiet, **options)
    try:
        until(lambda: process.poll() is not None or is_ready(), argv[0])
        assert process.poll() is None
        yield
    finally:
        process.terminate()
        process.wait()


@contextmanager
def running_postgres(database):
    """Gives the words of a psql command that opens this database."""
    initdb = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None) or missing("initdb")
    # The server refuses to run as root, and a socket's path has to be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        options = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
        subprocess.run(
            [initdb, "-NA", "trust", "-E", "UTF8", "--no-locale", "-U", "me", "data"],
            check=True,
            capture_output=True,
            **options,
        )
        psql = [need("psql"), "-h", folder, "-U", "me"]
        create = [*psql, "postgres", "-c", f'create database "{database}"']
        with _serving(
            [initdb.with_name("postgres"), "-FD", "data", "-k", folder, "-h", ""],
            lambda: subprocess.run(create, capture_output=True, check=False).returncode == 0,
            **options,
        ):
            yield [*psql, database]


@contextmanager
def running_redis():
    """Gives the words of a redis-cli command."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        socket = Path(folder, "socket")
        argv = [need("redis-server"), "--port", "0", "--unixsocket", socket, "--save", ""]
        with _serving(argv, socket.exists, cwd=folder):
            yield [need("redis-cli"), "-s", str(socket)]
