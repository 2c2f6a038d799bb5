"""Hears Ctrl+C, Ctrl+Break, the console's closing, logoff and shutdown."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import win32api
import win32con
import win32gui
import win32process

from dinotty_platform.win32.console import ensure_console

# Windows allows five seconds after a console closes or a session ends.
SHUTDOWN_TIME = 4.5
# At logoff Windows ends processes from the highest level down. They start at 0x280, and this is the
# highest that is not the system's.
_SHUT_DOWN_FIRST = 0x3FF


def notify_loop(loop: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    def request_stop(*, final: bool) -> bool:
        try:
            loop.call_soon_threadsafe(callback)
        except RuntimeError:  # The loop has closed, so let the default handler end the process.
            return False
        if final:  # The process is killed as soon as the handler returns.
            threading.main_thread().join(SHUTDOWN_TIME)
        return True

    def on_console_event(event: int) -> bool:
        return request_stop(final=event not in (win32con.CTRL_C_EVENT, win32con.CTRL_BREAK_EVENT))

    def on_end_session(window: int, message: int, is_ending: int, reason: int) -> int:
        if is_ending:
            request_stop(final=True)
        return 0

    # Were the shells ended first, their panes would leave the saved layout, or get new shells.
    win32process.SetProcessShutdownParameters(_SHUT_DOWN_FIRST, 0)
    ensure_console()  # Getting one later would remove the handler.
    win32api.SetConsoleCtrlHandler(on_console_event, True)
    threading.Thread(
        target=_watch_session, args=(on_end_session,), name="session", daemon=True
    ).start()


def _watch_session(on_end_session: Callable[[int, int, int, int], int]) -> None:
    """A process that has loaded user32.dll is told of logoff only through a top-level window."""
    window_class: Any = win32gui.WNDCLASS()
    window_class.lpszClassName = f"DinottySession{threading.get_ident()}"
    window_class.lpfnWndProc = {win32con.WM_ENDSESSION: on_end_session}
    with suppress(win32gui.error):  # A session without a desktop has no logoff to hear of.
        name = win32gui.RegisterClass(window_class)
        win32gui.CreateWindow(name, "Dinotty", 0, 0, 0, 0, 0, 0, 0, 0, None)
        win32gui.PumpMessages()
