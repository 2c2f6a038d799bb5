"""A daemon with a home of its own, so that the checks touch neither the user's nor its panes."""

import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from dinotty.client.connection import connect
from dinotty.errors import DinottyError, Unreachable
from dinotty_platform import paths
from dinotty_platform.environment import own_command

# Seconds.
START_TIME = 30
STOP_TIME = 4
_START_INTERVAL = 0.02


class NoDaemon(Exception):
    def __init__(self, cause: str, log: str) -> None:
        super().__init__(cause)
        self.log = log


@contextmanager
def start_daemon(home: Path) -> Iterator[str]:
    """Give its control address. Raises NoDaemon."""
    log = home.with_suffix(".log")
    address = paths.control_address(str(home))
    # With a token given, it leaves the keyring alone.
    env = os.environ | {"DINOTTY_HOME": str(home), "DINOTTY_TOKEN": secrets.token_hex(32)}
    with log.open("wb") as output:
        daemon = subprocess.Popen(
            [*own_command(), "daemon", "--port", "0"],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        if not _comes_up(daemon, address):
            how = "exits at its start" if daemon.poll() else f"is not ready after {START_TIME} s"
            raise NoDaemon(f"A new daemon {how}.", log.read_text("utf-8", "replace"))
        yield address
    finally:
        with suppress(DinottyError, TimeoutError, psutil.Error):
            with connect(address) as connection:
                # After a restart on Windows this is another process than the one that was started.
                current = psutil.Process(connection.call("daemon.status", timeout=STOP_TIME)["pid"])
                connection.call("daemon.stop", {"force": True}, timeout=STOP_TIME)
            current.wait(STOP_TIME)
        daemon.kill()
        daemon.wait()


def _comes_up(daemon: subprocess.Popen[bytes], address: str) -> bool:
    deadline = time.monotonic() + START_TIME
    while daemon.poll() is None and time.monotonic() < deadline:
        with suppress(Unreachable), connect(address):
            return True
        time.sleep(_START_INTERVAL)
    return False
