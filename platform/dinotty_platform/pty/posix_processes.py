"""Waits for a terminal's program to exit, and signals the processes that it started."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

assert sys.platform != "win32"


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


def hang_up_session(leader: int) -> None:
    """Send SIGHUP to each process group of a session: not every shell passes it on to its jobs."""
    import psutil

    groups = set()
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader:
                groups.add(os.getpgid(pid))
    signal_groups(groups, signal.SIGHUP)
    signal_groups(groups, signal.SIGCONT)


def signal_groups(groups: Iterable[int], number: int) -> set[int]:
    """Signal the process groups, and return those that were there to receive it."""
    reached = set()
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            reached.add(group)
    return reached
