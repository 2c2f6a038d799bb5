"""Tells whether this process was started, however indirectly, by another."""

import os
import sys


def descends_from(pid: int) -> bool:
    if sys.platform == "linux":  # Importing psutil takes longer than a whole CLI call.
        ancestor = os.getpid()
        while ancestor not in (pid, 0):
            ancestor = _parent_of(ancestor)
        return ancestor == pid
    import psutil

    return pid in (os.getpid(), *(parent.pid for parent in psutil.Process().parents()))


def _parent_of(pid: int) -> int:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    except OSError:
        return 0
