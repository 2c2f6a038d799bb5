"""Looks after the daemon's own console, which pywinpty needs and would otherwise meddle with."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import ctypes
import functools
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

STANDARD_HANDLES = (
    subprocess.STD_INPUT_HANDLE,
    subprocess.STD_OUTPUT_HANDLE,
    subprocess.STD_ERROR_HANDLE,
)

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
kernel32.GetStdHandle.restype = ctypes.c_void_p
kernel32.SetStdHandle.argtypes = (ctypes.c_int, ctypes.c_void_p)


def command_interpreter() -> str:
    return os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")


@contextmanager
def standard_handles_kept() -> Iterator[None]:
    handles = {which: kernel32.GetStdHandle(which) for which in STANDARD_HANDLES}
    try:
        yield
    finally:
        for which, handle in handles.items():
            kernel32.SetStdHandle(which, handle)


@functools.cache
def ensure_console() -> None:
    """Give a program that has no console one without a window.

    Left to itself pywinpty allocates one, whose window flashes, and frees it along with that pane,
    which also removes the process's control handlers.
    """
    if kernel32.GetConsoleCP():
        return
    # Before Windows 11 24H2, only a new process can be given a console without a window.
    with (
        subprocess.Popen(
            [command_interpreter(), "/d", "/k", "echo ready"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=subprocess.CREATE_NO_WINDOW,
        ) as lender,
        standard_handles_kept(),
    ):
        assert lender.stdout is not None
        lender.stdout.read(1)  # It has its console by the time it writes.
        kernel32.FreeConsole()  # in case there is one that does not answer
        kernel32.AttachConsole(lender.pid)
        lender.kill()
