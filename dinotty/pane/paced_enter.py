"""Keeps a script's Enter apart from its text, for programs that take fast keys for a paste.

Codex, for one, makes a line break of an Enter that comes within 120 ms of a burst of keys.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from dinotty.detection.input_watch import LOOK_INTERVAL
from dinotty.detection.tty import Tty
from dinotty.errors import DinottyError

# Seconds between a program's taking in the text and the Enter.
PAUSE = 0.2
# Seconds that a program has to echo the text, and to read it.
_ECHO_PATIENCE = 0.3
_READ_PATIENCE = 1.0


class PacedEnter:
    """Holds at most one Enter."""

    def __init__(self, tty: Tty) -> None:
        self._tty = tty
        self._press: Callable[[], None] | None = None
        self._task: asyncio.Task[None] | None = None

    def hold(self, press: Callable[[], None]) -> None:
        self._press, self._task = press, asyncio.create_task(self._press_later())

    def press_now(self) -> None:
        """Nothing may overtake the Enter."""
        press, self._press = self._press, None
        if press and self._task:
            self._task.cancel()
            with suppress(DinottyError):  # The program has exited.
                press()

    async def pressed(self) -> None:
        if self._press and self._task:
            await asyncio.wait([self._task])

    async def _press_later(self) -> None:
        tty, typed_at = self._tty, self._tty.last_input
        while (waited := time.monotonic() - typed_at) < _READ_PATIENCE:
            is_echoed = tty.last_output > typed_at or waited > _ECHO_PATIENCE
            # There is no reader while input is unread, and a read sends no signal.
            if is_echoed and tty.inspector.reader() is not None:
                break
            await asyncio.sleep(LOOK_INTERVAL / 5)
        await asyncio.sleep(PAUSE)
        self.press_now()
