"""The terminal that the user ran a command in, and its Ctrl+C."""

import signal
import subprocess
import sys

# Seconds to block at a time in `select` or on a lock. On Windows, Ctrl+C wakes neither.
LONGEST_WAIT = 0.2 if sys.platform == "win32" else 3600.0


def start_piped(argv: list[str]) -> subprocess.Popen[bytes]:
    """Start a program that can ask for a password on the terminal, but outlives its Ctrl+C."""
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        apart = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(argv, stdin=pipe, stdout=pipe, creationflags=apart)
    return subprocess.Popen(
        argv,
        stdin=pipe,
        stdout=pipe,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    )
