"""Waits for a terminal's program to exit, and signals the processes that it started."""

# ruff: noqa: E402

import sys

assert sys.platform != "win32"

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil


def watch_exit(pid: int, on_exit: Callable[[int], None]) -> None:
    """Reap the child when it exits, and pass on its status in the running loop."""
    loop = asyncio.get_running_loop()

    def reap() -> int:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def on_readable() -> None:
        loop.remove_reader(pidfd)
        os.close(pidfd)
        on_exit(reap())

    def wait() -> None:
        status = reap()
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(on_exit, status)

    try:
        pidfd: int = os.pidfd_open(pid)  # type: ignore[attr-defined, unused-ignore]
    except (AttributeError, OSError):  # macOS, and Linux before 5.3
        threading.Thread(target=wait, name=f"wait-{pid}", daemon=True).start()
    else:
        loop.add_reader(pidfd, on_readable)


def hang_up_session(leader: int) -> dict[int, int]:
    """Send SIGHUP to a whole session, as not every shell passes it on. Return each pid's group."""
    members = {}
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader:
                members[pid] = os.getpgid(pid)
    for number in (signal.SIGHUP, signal.SIGCONT):
        signal_groups(set(members.values()), number)
    return members


def signal_groups(groups: Iterable[int], number: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


def is_running(pid: int) -> bool:
    """A zombie is not: in a container, nobody may ever reap it."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
