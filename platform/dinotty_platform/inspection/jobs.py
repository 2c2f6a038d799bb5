"""Tells a terminal's own shell from its jobs, which closing the terminal would end too."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress

import psutil

from dinotty_platform.inspection.base import Program
from dinotty_platform.inspection.process_table import CONSOLE_HOSTS, describe
from dinotty_platform.inspection.scans import descendants


def jobs_of(pid: int, shell: int | None = None) -> list[Program]:
    """Those in the foreground and the background, and stopped ones. `pid` is the terminal's.

    Where that process only wraps the pane's `shell`, neither the shell nor its wrappers are jobs.
    """
    jobs, own = _started_by(pid), {shell}
    if shell and shell != pid:
        with suppress(psutil.Error, OSError):
            own |= {parent.pid for parent in psutil.Process(shell).parents()}
    # One that cannot be looked at still counts.
    programs = (
        describe(job) or Program(job, "", (f"process {job}",)) for job in jobs if job not in own
    )
    return [program for program in programs if program.name.lower() not in CONSOLE_HOSTS]


def wrapped_process(pid: int, is_named: Callable[[str], bool]) -> int:
    """The oldest process with such a name, of `pid` and those that it has started, or else `pid`.

    A sandbox or sudo stands between a terminal and its shell in this way.
    """

    def matches(each: int) -> bool:
        return bool((program := describe(each)) and is_named(program.name))

    return pid if matches(pid) else next(filter(matches, descendants(pid)), pid)


def _started_by(leader: int) -> list[int]:
    found = []
    if sys.platform == "win32":
        found = descendants(leader)
    else:
        # By session, since a job whose parent has ended is no longer a descendant.
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                in_session = pid != leader and os.getsid(pid) == leader
                if in_session and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    found.append(pid)
    return found
