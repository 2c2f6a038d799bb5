"""Starts a program on a pseudoconsole through pywinpty, inside a job that holds its whole tree."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psutil
import pywintypes
import win32api
import win32con
import win32job
import winpty

from dinotty_platform.pty.base import Launch
from dinotty_platform.pty.windows_quoting import command_line, environment_block
from dinotty_platform.win32.console import (
    command_interpreter,
    ensure_console,
    kernel32,
    standard_handles_kept,
)

CONSOLE_HOSTS = ("openconsole.exe", "conhost.exe")
LONGEST_PATH = 32767

# A start changes state of the whole process, and tells its console host by its being new.
_starting = threading.Lock()


@dataclass(frozen=True)
class Started:
    console: winpty.PTY
    process: Any
    job: Any
    host: psutil.Process | None


def start(program: str, launch: Launch, cwd: str, cols: int, rows: int) -> Started:
    executable, arguments = command_line(program, launch.argv[1:], command_interpreter())
    try:
        with _starting, standard_handles_kept():
            ensure_console()
            # A daemon in a process group of its own would hand "ignore Ctrl+C" down.
            kernel32.SetConsoleCtrlHandler(None, False)
            job = _create_job()
            earlier = set(psutil.pids())
            console = winpty.PTY(cols, rows, backend=winpty.Backend.ConPTY)
            host = _adopt_console_host(set(psutil.pids()) - earlier, job)
            with _users_dll_search_path():
                console.spawn(executable, arguments or None, cwd, environment_block(launch.env))
            # pywinpty closes its own handle when it likes.
            process = win32api.OpenProcess(win32con.MAXIMUM_ALLOWED, False, console.pid)
            with suppress(pywintypes.error):  # It has exited already.
                win32job.AssignProcessToJobObject(job, process)
    except (winpty.WinptyError, pywintypes.error) as error:
        raise OSError(f"Cannot start {program}: {error}") from None
    return Started(console, process, job, host)


def _create_job() -> Any:
    job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
    limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
    # A program that asks to leave the job may: it is Windows' nohup, and fails to start otherwise.
    limits["BasicLimitInformation"]["LimitFlags"] = (
        win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK
    )
    win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
    return job


def _adopt_console_host(new_pids: set[int], job: Any) -> psutil.Process | None:
    """It joins the job, or else a suspended one would outlive a daemon that is killed."""
    hosts = []
    for pid in new_pids:
        with suppress(psutil.Error, pywintypes.error):
            process = psutil.Process(pid)
            if process.ppid() == os.getpid():
                handle = win32api.OpenProcess(win32con.MAXIMUM_ALLOWED, False, pid)
                if _image_name(int(handle)) in CONSOLE_HOSTS:
                    hosts.append((process, handle))
    if not hosts:
        return None
    # An older one would be the daemon's own, had pywinpty been left to allocate it.
    process, handle = max(hosts, key=lambda host: host[0].create_time())
    with suppress(pywintypes.error):
        win32job.AssignProcessToJobObject(job, handle)
    return process


def _image_name(process: int) -> str:
    path = ctypes.create_unicode_buffer(LONGEST_PATH)
    size = ctypes.c_ulong(len(path))
    kernel32.QueryFullProcessImageNameW(ctypes.c_void_p(process), 0, path, ctypes.byref(size))
    return os.path.basename(path.value).lower()


@contextmanager
def _users_dll_search_path() -> Iterator[None]:
    """Children inherit the folder that PyInstaller adds, and would load the bundle's DLLs."""
    kernel32.SetDllDirectoryW(None)
    try:
        yield
    finally:
        kernel32.SetDllDirectoryW(getattr(sys, "_MEIPASS", None))
