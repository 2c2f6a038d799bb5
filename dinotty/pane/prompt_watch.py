"""Watches for the prompts of programs that print no marks, and tells the state machine of them."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import psutil

from dinotty.detection.prompt_finder import Prompt
from dinotty.detection.tty import Sight, Tty
from dinotty.errors import DinottyError
from dinotty.history.segments import Cursor, History
from dinotty.pane.echo_cover import EchoCover
from dinotty.pane.idle_timer import IdleTimer
from dinotty.pane.machine import prompts, routing
from dinotty.pane.machine.events import Event, PromptSeen
from dinotty.pane.machine.state import State
from dinotty.pane.runner import Runner
from dinotty.pane.saved_pane import SavedCover
from dinotty_platform.inspection import Reader

# The end of output that may be a prompt: a sign, a space, or escapes that follow them.
_PROMPT_END = re.compile(rb"(?:[ >$#%]|\x1b[^\n]*)\Z")
_PROMPT_END_SIZE = 64
# Seconds of silence after which keys that should have printed a mark are taken to have failed.
_MARK_PATIENCE = 1.0


class Watched(Protocol):
    state: State
    tty: Tty
    history: History
    input_cursor: Cursor

    @property
    def inner_runner(self) -> Runner | None: ...

    def dispatch(self, event: Event) -> None: ...


class PromptWatch:
    def __init__(self, pane: Watched, show: Callable[[bytes], None]) -> None:
        """`show` takes output that was hidden in vain."""
        self._cover: EchoCover | None = None
        self._timer = IdleTimer(self._silence, self._on_idle)
        self._pane = pane
        self._show = show
        self._sighting: tuple[float, Prompt] | None = None

    def may_be_asked(self) -> bool:
        return self._pane.state.is_unmarked

    def look(self) -> Sight | None:
        state, tty = self._pane.state, self._pane.tty
        # A command that dies on the alternate screen leaves its shell there.
        is_full_screen = tty.terminal.alternate and not state.dialogue.ended_run
        return tty.look() if state.is_unmarked and not is_full_screen else None

    def prompt_for_run(self, *, patient: bool = True) -> Prompt | None:
        """The prompt at which a run could be typed now. The state machine is told of it first.

        So whatever a caller learns from this, the context in the same reply agrees with it.
        """
        prompt, typed_at = self._find(patient=patient), self._pane.tty.last_input
        if prompt is None or prompts.ends_command(self._pane.state, prompt):
            return None
        self._report(prompt, is_confirmed=True)
        # A line that was set aside may just have been typed back.
        return prompt if self._pane.tty.last_input == typed_at else None

    def takes_runs(self) -> bool:
        return self.prompt_for_run() is not None

    def shows_prompt(self) -> bool:
        return self._find(patient=False) is not None

    def command_text(self) -> str:
        state = self._pane.state
        is_typed_inside = len(state.shells) > 1 and not state.shells[-1].command
        return (
            state.command.text if state.command and not is_typed_inside else state.dialogue.command
        )

    def has_line_since_input(self) -> bool:
        then, now = self._pane.input_cursor, self._pane.history.cursor()
        if now.segment != then.segment:
            return now.position.line > 0
        return now.position.line > then.position.line + 1

    def is_idle(self) -> bool:
        if repl := self._repl_runner:
            return repl.shows_prompt()
        return not self._pane.state.command if self.takes_runs() else self._find() is not None

    def keeps_reading(self, reader: Reader) -> bool:
        prompt = self._pane.state.shells[-1].prompt
        return bool(self._repl_runner and prompt and prompt.pid == reader.program.pid)

    def _report(self, prompt: Prompt, *, is_confirmed: bool) -> None:
        idle = (shell.prompt for shell in self._pane.state.shells if not shell.command)
        others = {each.pid for each in idle if each} - {prompt.pid}
        dead = frozenset(pid for pid in others if not psutil.pid_exists(pid))
        self._pane.dispatch(PromptSeen(prompt, is_confirmed, dead))

    def seen_before(self, prompt: Prompt) -> bool:
        """Whether this is the second sight of the prompt, with no output between the two."""
        earlier, self._sighting = self._sighting, (self._pane.tty.last_output, prompt)
        return earlier == self._sighting

    def on_output(self, data: bytes) -> bytes:
        """Returns what the terminal is to be given."""
        shown = self._pane.state.shells[-1].prompt
        if (shown and shown.repl) or _PROMPT_END.search(data[-_PROMPT_END_SIZE:]):
            self._timer.start()
        return self._cover.filter(data) if self._cover else data

    def on_run_start(self, cover: EchoCover | None) -> None:
        """The daemon has typed at the prompt. `cover` hides the echo of that."""
        self._cover = cover
        self._timer.start()

    def forget(self) -> None:
        self._cover = None

    def save_cover(self) -> SavedCover | None:
        return self._cover.save() if self._cover else None

    def load_cover(self, saved: SavedCover | None) -> None:
        self._cover = EchoCover.load(saved) if saved else None

    def look_again(self) -> None:
        """A prompt may have appeared while no daemon watched."""
        self._timer.start()

    @property
    def _repl_runner(self) -> Runner | None:
        runner = self._pane.inner_runner
        return runner if runner and runner.secret is None else None

    def _find(self, *, patient: bool = True) -> Prompt | None:
        is_covered = self._cover and not self._cover.lifted
        sight = None if is_covered or self._repl_runner else self.look()
        return routing.prompt_in(self._pane.state, sight, patient=patient) if sight else None

    def _silence(self) -> float | None:
        tty = self._pane.tty
        # The mark that starts a command may be among the output that the terminal has yet to see.
        return tty.silence if self._pane.state.is_unmarked or tty.terminal.busy else None

    def _on_idle(self, silence: float) -> None:
        if silence >= _MARK_PATIENCE and self._cover and (hidden := self._cover.lift()):
            self._show(hidden)
            return
        # A write fails if the program has exited, and then its runs are about to end.
        with suppress(DinottyError):
            if repl := self._repl_runner:
                repl.on_idle()
            elif prompt := self._find():
                self._report(prompt, is_confirmed=self.seen_before(prompt))
