"""Inspection on macOS, where the terminal's modes can be seen but not what a process waits for."""

# ruff: noqa: E402

import sys

assert sys.platform != "win32"

import psutil

from dinotty_platform.inspection.base import Program, Reading
from dinotty_platform.inspection.evidence import Evidence, is_relay
from dinotty_platform.inspection.line_discipline import (
    foreground_group,
    input_kind,
    master,
    members,
)
from dinotty_platform.inspection.process_table import describe, read_size, working_folder
from dinotty_platform.pty.base import Pty

__all__ = ["EXACT", "foreground", "read_size", "reading", "working_folder"]

EXACT = False


def foreground(pty: Pty) -> Program | None:
    """The leader of the job that has the terminal, or another member once the leader has ended."""
    job = members(foreground_group(master(pty)), psutil.pids())
    return next(filter(None, map(describe, job)), None)


def reading(pty: Pty) -> Reading | None:
    """A program that has turned echo or line editing off. A plain read of a line cannot be seen."""
    kind = input_kind(master(pty))
    program = None if kind == "line" else foreground(pty)
    if program is None:
        return None
    relayed = kind == "keys" and is_relay(program)
    return Reading(program, kind, Evidence.RELAY if relayed else Evidence.TERMIOS)
