"""Raw mode through the console's modes, in which it sends and takes an xterm's sequences."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import codecs
import ctypes
import msvcrt
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import wintypes

ENABLE_VIRTUAL_TERMINAL_INPUT = 0x200
ENABLE_PROCESSED_OUTPUT = 0x1
ENABLE_WRAP_AT_EOL_OUTPUT = 0x2
ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x4
DISABLE_NEWLINE_AUTO_RETURN = 0x8
_ESCAPES = ENABLE_PROCESSED_OUTPUT | ENABLE_WRAP_AT_EOL_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING

_KEYBOARD, _SCREEN = 0, 1
_READ_UNITS = 4096
_decode = codecs.getincrementaldecoder("utf-16-le")("replace").decode
_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


@contextmanager
def raw_mode(on_resize: Callable[[], None], on_hangup: Callable[[], None]) -> Iterator[None]:
    """No signal tells of a new size here, so the caller looks whenever its wait runs out."""
    signal.signal(signal.SIGBREAK, lambda number, frame: on_hangup())
    keyboard, screen = _mode(_KEYBOARD), _mode(_SCREEN)
    try:
        _set_mode(_KEYBOARD, ENABLE_VIRTUAL_TERMINAL_INPUT)
        _set_mode(_SCREEN, _ESCAPES | DISABLE_NEWLINE_AUTO_RETURN)
        yield
    finally:
        # A read that is still pending would take the shell's next key.
        _kernel32.CancelIoEx(_handle(_KEYBOARD), None)
        _set_mode(_KEYBOARD, keyboard)
        _set_mode(_SCREEN, screen)


def read_keys() -> str:
    """Not through `sys.stdin`, which takes Ctrl+Z for the end."""
    units, count = ctypes.create_string_buffer(2 * _READ_UNITS), wintypes.DWORD()
    while _kernel32.ReadConsoleW(_handle(_KEYBOARD), units, _READ_UNITS, ctypes.byref(count), None):
        if text := _decode(units.raw[: 2 * count.value]):
            return text
    return ""


def interpret_escapes() -> None:
    _set_mode(_SCREEN, _mode(_SCREEN) | _ESCAPES)


def _handle(stream: int) -> wintypes.HANDLE:
    return wintypes.HANDLE(msvcrt.get_osfhandle(stream))


def _mode(stream: int) -> int:
    mode = wintypes.DWORD()
    _kernel32.GetConsoleMode(_handle(stream), ctypes.byref(mode))
    return mode.value


def _set_mode(stream: int, mode: int) -> None:
    _kernel32.SetConsoleMode(_handle(stream), mode)
