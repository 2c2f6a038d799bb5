"""Runs in cmd, which asks for a run a statement at a time, and cannot mark a typed command."""

import asyncio

from dinotty.history.blocks import Block
from dinotty.pane.machine.state import Command, Phase
from dinotty.pane.pane import Pane
from dinotty.runs.runners.hooked import HookedRunner
from dinotty.terminal import Mark
from dinotty_platform.shells.base import SECRET_FIELD, Injector, Run
from dinotty_platform.shells.cmd import Cmd

# A prompt that is merely echoed has its command and a newline right behind it. After this many
# seconds without them, the shell is waiting there.
_PROMPT_SILENCE = 0.3


class CmdRunner(HookedRunner):
    def __init__(self, pane: Pane, injector: Injector) -> None:
        super().__init__(pane, injector)
        self._timer: asyncio.TimerHandle | None = None
        # Enter was pressed at the prompt, and its echo has not come.
        self._is_entered = False

    def start(self, run: Run, block: Block) -> None:
        assert isinstance(self.injector, Cmd)
        self.injector.note_state(self._pane.pty.pid)
        super().start(run, block)

    def on_keys(self, keys: bytes) -> None:
        if self._pane.state.own.phase is Phase.AT_PROMPT and b"\r" in keys:
            self._is_entered = True

    def on_output(self, data: bytes) -> bytes:
        """Supplies the C mark of a typed command, after the echo of Enter."""
        if not self._is_entered or b"\n" not in data:
            return data
        self._is_entered = False
        mark = f"\n\x1b]133;C;{SECRET_FIELD}={self.secret}\x1b\\"
        return data.replace(b"\n", mark.encode(), 1)

    def on_begin(self, block: Block) -> None:
        super().on_begin(block)
        if self._run is None:
            self._send(self.injector.repair(block.command))

    def on_end(self, block: Block) -> None:
        super().on_end(block)
        self._cancel_timer()

    def on_question(self, mark: Mark) -> None:
        self._cancel_timer()
        if mark.fields.get(SECRET_FIELD) == self.secret and (step := mark.fields.get("step")):
            self._answer(step)
        elif self._run:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(_PROMPT_SILENCE, self._answer_if_on, self._line())

    @property
    def _run(self) -> Command | None:
        command = self._pane.state.own.running
        return command if command and command.is_run else None

    def _line(self) -> int:
        return self._pane.history.cursor().position.line

    def _answer_if_on(self, line: int) -> None:
        if self._line() == line:
            self._answer(None)

    def _answer(self, step: str | None) -> None:
        if run := self._run:
            self._send(self.injector.proceed(step, interrupted=run.interrupted))

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
