"""Where a process comes from: its ancestors, when each began, and the pane that they are from."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from dinotty_platform.console.ancestry import lineage

# Seconds by which a process can have begun later than the system says.
RESOLUTION = 0.01 if sys.platform == "linux" else 0.0


@dataclass(frozen=True)
class Ancestor:
    pid: int
    # In seconds since 1970.
    started_at: float
    # These two tell of a pane even after the process's parent has ended.
    session: int | None
    pane_id: str | None


def ancestors(pid: int) -> list[Ancestor]:
    """The process, its parent, and so on, without those that have gone."""
    found = []
    for each in lineage(pid):
        with suppress(psutil.Error, OSError):
            process, pane_id = psutil.Process(each), None
            with suppress(psutil.Error, OSError):
                pane_id = process.environ().get("DINOTTY_PANE")
            session = None
            if sys.platform != "win32":
                session = os.getsid(each)
            found.append(Ancestor(each, _started_at(process), session, pane_id))
    return found


def _started_at(process: psutil.Process) -> float:
    if sys.platform == "linux":  # where psutil counts from a boot time in whole seconds
        with open(f"/proc/{process.pid}/stat", "rb") as file:
            ticks = int(file.read().rpartition(b")")[2].split()[19])
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
        return time.time() - age
    return process.create_time()


def is_in_group(pid: int, member: int) -> bool:
    """Whether two processes are in one process group. On Windows, which has none, they are not."""
    if sys.platform != "win32":
        with suppress(OSError):
            return os.getpgid(pid) == os.getpgid(member)
    return False
