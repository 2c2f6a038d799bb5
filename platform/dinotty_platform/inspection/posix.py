"""Inspection that is the same on Linux and macOS, from the terminal driver."""

# ruff: noqa: E402

import sys
from collections.abc import Callable

assert sys.platform != "win32"

from dinotty_platform.inspection.base import Inspector
from dinotty_platform.inspection.line_discipline import foreground_group, input_kind, is_raw
from dinotty_platform.inspection.scans import members

# One look must stay short even when the job is a large parallel build.
MAX_PROCESSES = 32


class PosixInspector(Inspector):
    """`master` gives the PTY's descriptor, or -1 once that is closed."""

    def __init__(self, pid: int, master: Callable[[], int]) -> None:
        self._pid = pid
        self._master = master

    def hides_input(self) -> bool:
        return input_kind(self._master()) == "secret"

    def may_read_keys(self) -> bool:
        return input_kind(self._master()) == "keys"

    def is_raw(self) -> bool:
        return is_raw(self._master())

    def job(self) -> list[int]:
        return members(foreground_group(self._master()))[:MAX_PROCESSES]
