"""Ctrl+C: handling it, waiting so that it is heard, and shielding a child from it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    import subprocess
    from collections.abc import Callable
else:
    import _signal as signal  # `signal` adds only enums, and importing those takes milliseconds.

# Seconds to block at a time in `select` or on a lock. On Windows, Ctrl+C wakes neither.
LONGEST_WAIT = 0.2 if sys.platform == "win32" else 3600.0


def on_interrupt(handle: Callable[[], None]) -> None:
    """Call this in place of raising KeyboardInterrupt, unless Ctrl+C is meant to be ignored."""
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, frame: handle())


def start_shielded(argv: list[str]) -> subprocess.Popen[bytes]:
    """Start a program on pipes. It can ask for a password on the terminal, but outlives Ctrl+C."""
    from subprocess import PIPE, Popen

    if sys.platform == "win32":
        from subprocess import CREATE_NEW_PROCESS_GROUP

        return Popen(argv, stdin=PIPE, stdout=PIPE, creationflags=CREATE_NEW_PROCESS_GROUP)

    def ignore_interrupts() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    return Popen(argv, stdin=PIPE, stdout=PIPE, preexec_fn=ignore_interrupts)
