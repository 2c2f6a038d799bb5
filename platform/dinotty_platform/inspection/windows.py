"""Inspection on Windows, where ConPTY shows neither a foreground job nor the console's modes."""

import psutil

from dinotty_platform.inspection.base import Program, Reading
from dinotty_platform.inspection.evidence import Evidence, is_relay
from dinotty_platform.inspection.process_table import describe, read_size, working_folder
from dinotty_platform.pty.base import Pty

__all__ = ["EXACT", "foreground", "hides_input", "read_size", "reading", "working_folder"]

EXACT = False

_CONSOLE_HOSTS = frozenset({"conhost", "openconsole"})


def foreground(pty: Pty) -> Program | None:
    """The youngest process that the pane's program has started, or else that program."""
    try:
        family = [psutil.Process(pty.pid)]
        family += family[0].children(recursive=True)
        family.sort(key=psutil.Process.create_time)
    except (psutil.Error, OSError):
        return None
    programs = filter(None, (describe(process.pid) for process in reversed(family)))
    return next((each for each in programs if each.name.lower() not in _CONSOLE_HOSTS), None)


def reading(pty: Pty) -> Reading | None:
    """Only a relay is known to read, because it always does."""
    program = foreground(pty)
    return Reading(program, "keys", Evidence.RELAY) if program and is_relay(program) else None


def hides_input(pty: Pty) -> bool:
    return False
