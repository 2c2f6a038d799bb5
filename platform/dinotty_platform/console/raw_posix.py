"""Raw mode through termios."""

# ruff: noqa: E402

import sys

assert sys.platform != "win32"

import codecs
import os
import signal
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_KEYBOARD = 0
_READ_SIZE = 64 * 1024
_decode = codecs.getincrementaldecoder("utf-8")("replace").decode


@contextmanager
def raw_mode(on_resize: Callable[[], None], on_hangup: Callable[[], None]) -> Iterator[None]:
    signal.signal(signal.SIGWINCH, lambda number, frame: on_resize())
    for ending in (signal.SIGHUP, signal.SIGTERM, signal.SIGQUIT):
        signal.signal(ending, lambda number, frame: on_hangup())
    before = termios.tcgetattr(_KEYBOARD)
    try:
        tty.setraw(_KEYBOARD, termios.TCSADRAIN)
        yield
    finally:
        with suppress(termios.error):  # The terminal may be gone.
            # Flushed, or mouse reports that are on their way would land on the shell's prompt.
            termios.tcsetattr(_KEYBOARD, termios.TCSAFLUSH, before)


def read_keys() -> str:
    with suppress(OSError):
        while data := os.read(_KEYBOARD, _READ_SIZE):
            if text := _decode(data):
                return text
    return ""


def interpret_escapes() -> None:
    """Every terminal here does."""
