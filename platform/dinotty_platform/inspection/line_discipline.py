"""What a POSIX terminal itself tells: who has it, and how it is set to take input."""

import os
import sys

from dinotty_platform.inspection.base import InputKind

assert sys.platform != "win32"

import termios  # noqa: E402

# Linux's request for a descriptor of the slave, which `termios` does not name.
TIOCGPTPEER = 0x5441

_OUTPUT_MODES = 1
_LOCAL_MODES = 3


def foreground_group(fd: int) -> int:
    """The process group that has the terminal, or 0."""
    try:
        return os.tcgetpgrp(fd)
    except OSError:
        return 0


def input_kind(fd: int) -> InputKind:
    """What a read of the terminal would ask for, going by its modes."""
    try:
        modes = termios.tcgetattr(fd)[_LOCAL_MODES]
    except (termios.error, ValueError):
        return "line"
    if not modes & termios.ICANON:
        return "keys"
    return "line" if modes & termios.ECHO else "secret"


def is_raw(fd: int) -> bool:
    try:
        modes = termios.tcgetattr(fd)
    except (termios.error, ValueError):
        return False
    return not (modes[_LOCAL_MODES] & termios.ISIG and modes[_OUTPUT_MODES] & termios.OPOST)
