"""Keeps a script's Enter apart from its text, for programs that take fast keys for a paste.

Codex, for one, makes a line break of an Enter that comes within 120 ms of a burst of keys.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from dinotty.detection.input_watch import LOOK_INTERVAL
from dinotty.detection.tty import Tty
from dinotty.errors import DinottyError
from dinotty.history.blocks import PERSON, Actor
from dinotty.pane.machine.state import Command, State
from dinotty.pane.prompt_watch import PromptWatch

# Seconds between a program's taking in the text and the Enter.
_PAUSE = 0.2
# Seconds that a program has to echo the text, and to read it.
_ECHO_PATIENCE = 0.3
_READ_PATIENCE = 1.0


class Paced(Protocol):
    state: State
    tty: Tty
    prompts: PromptWatch
    last_typed: float


class PacedEnter:
    """Holds at most one Enter."""

    def __init__(self, pane: Paced, type_now: Callable[[bytes, Actor], None]) -> None:
        self._pane = pane
        self._type_now = type_now
        # The Enter's typist, the command that it is for, and the task that will press it.
        self._held: tuple[Actor, Command | None, asyncio.Task[None]] | None = None

    def type(self, keys: bytes, actor: Actor) -> None:
        """Type the keys, but hold back a last Enter that could pass for part of a paste."""
        if actor == PERSON or not self._could_pass_for_paste(keys):
            self._type_now(keys, actor)
            return
        if text := keys.removesuffix(b"\r"):
            self._type_now(text, actor)
        self._held = actor, self._pane.state.command, asyncio.create_task(self._press_later())

    def press_now(self) -> None:
        """Call this before other input, which must not overtake the Enter."""
        if self._held is None:
            return
        (actor, meant, task), self._held = self._held, None
        task.cancel()
        command, typed_at = self._pane.state.command, self._pane.last_typed
        # A command that has begun since must not take it for an answer.
        if command is None or (meant and command.number <= meant.number):
            with suppress(DinottyError):  # The program has exited.
                self._type_now(b"\r", actor)
            # The audit log waits for the echo of the latest input, of which this is a part.
            self._pane.last_typed = typed_at

    async def pressed(self) -> None:
        if self._held:
            await asyncio.wait([self._held[2]])

    def _could_pass_for_paste(self, keys: bytes) -> bool:
        """Whether the keys end in an Enter that follows text fast, outside a shell's prompt."""
        pane, state = self._pane, self._pane.state
        is_fresh = time.monotonic() - pane.last_typed < _PAUSE
        follows_text = len(keys) > 1 or (is_fresh and not state.keyboard.ended_with_enter)
        if not (keys.endswith(b"\r") and follows_text and state.is_unmarked):
            return False
        prompt = pane.prompts.prompt_for_run(patient=False)
        return not (prompt and prompt.dialect) and pane.tty.inspector.may_read_keys()

    async def _press_later(self) -> None:
        tty, typed_at = self._pane.tty, self._pane.tty.last_input
        while (waited := time.monotonic() - typed_at) < _READ_PATIENCE:
            is_echoed = tty.last_output > typed_at or waited > _ECHO_PATIENCE
            # There is no reader while input is unread, and a read sends no signal.
            if is_echoed and tty.inspector.reader() is not None:
                break
            await asyncio.sleep(LOOK_INTERVAL / 5)
        await asyncio.sleep(_PAUSE)
        self.press_now()
