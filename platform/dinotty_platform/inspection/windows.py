"""Inspection on Windows, where ConPTY shows neither a foreground job nor the console's modes."""

import psutil

from dinotty_platform.inspection.base import Program, Reading
from dinotty_platform.inspection.evidence import Evidence, is_relay
from dinotty_platform.inspection.process_table import describe, working_folder
from dinotty_platform.pty.base import Pty

__all__ = ["EXACT", "foreground", "hides_input", "reading", "working_folder"]

EXACT = False

_CONSOLE_HOSTS = frozenset({"conhost.exe", "openconsole.exe"})


def foreground(pty: Pty) -> Program | None:
    """The youngest process that the pane's program has started, or else that program."""
    try:
        family = [psutil.Process(pty.pid)]
        family += family[0].children(recursive=True)
        programs = (process for process in family if process.name().lower() not in _CONSOLE_HOSTS)
        youngest = max(programs, key=psutil.Process.create_time, default=family[0])
    except psutil.Error:
        return None
    return describe(youngest.pid)


def reading(pty: Pty) -> Reading | None:
    """Only a relay is known to read, because it always does."""
    program = foreground(pty)
    return Reading(program, "keys", Evidence.RELAY) if program and is_relay(program) else None


def hides_input(pty: Pty) -> bool:
    return False
