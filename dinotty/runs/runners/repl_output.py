"""Separates what a REPL's code prints from its line editor's echo and prompts."""

import re
from enum import StrEnum, auto

from msgspec import Struct

from dinotty.masking import StreamMask
from dinotty.pane.echo_cover import erasing
from dinotty.terminal import Terminal

# A line editor turns bracketed paste on before it draws its prompt, and off when it takes Enter.
_EDITOR_ON = b"\x1b[?2004h"
_EDITOR_OFF = b"\x1b[?2004l"
_COMMAND_END = b"\x1b]133;D"
# A line's end, or the question about the cursor with which some editors begin their next prompt.
_PAST_ECHO = re.compile(rb"\n|\x1b\[6n")
# The cursor goes up (A) or down (B), or the screen scrolls (S).
_VERTICAL_MOVE = re.compile(rb"\x1b\[\d*([ABS])")
# An empty line with nothing visible after it, before an editor's prompt or at the end so far.
_LAST_EMPTY_LINE = re.compile(rb"(?:\A|(?<=\n))\r\n(?=(?:\x1b\[[?\d;]*[a-zA-Z])*\Z)")
# Python 3.13 begins its prompt so. On a first row, which has none above it, that would add a line.
_UP_AND_DOWN = b"\x1b[1A\n"
# More than a line editor's redrawing of one entry, or than a shell's prompt.
_MAX_HELD = 1024 * 1024


class Stage(StrEnum):
    TYPING = auto()  # Enter has not been pressed, so everything is echo.
    ECHO = auto()
    OUTPUT = auto()


class Filter(Struct):
    """How far the output of the latest entry has come."""

    # The REPL's editor declares bracketed paste, and so shows where its own drawing ends.
    is_bracketed: bool
    # The REPL prints an empty line before each prompt.
    has_separator: bool
    stage: Stage = Stage.TYPING
    # The echo goes on at least until this shows.
    last_echoed: bytes = b""
    # Output that may yet prove to be echo or prompt, or to be the shell's after the REPL's end.
    held: bytes = b""
    # The entry has printed something.
    has_printed: bool = False


class ReplOutput:
    """Feeds a terminal of its own, whose transcript is the run's output."""

    def __init__(self, terminal: Terminal, state: Filter, panes_mask: StreamMask) -> None:
        self.terminal = terminal
        self.state = state
        self._mask = panes_mask.another(is_terminal=True)

    def expect(self, stage: Stage, last_echoed: bytes = b"") -> None:
        """Keys have been sent, so what comes next is their echo."""
        state = self.state
        state.stage, state.last_echoed, state.held = stage, last_echoed, b""
        state.has_printed = False

    def feed(self, data: bytes) -> None:
        state = self.state
        state.held += data
        if state.stage is Stage.ECHO and (end := self._end_of_echo()) is not None:
            state.stage, state.held = Stage.OUTPUT, state.held[end:]
        if state.stage is Stage.OUTPUT:
            self._release(len(state.held) if len(state.held) > _MAX_HELD else self._end_of_output())
        elif len(state.held) > _MAX_HELD:
            state.held = state.held[-_MAX_HELD // 2 :]

    def show_held(self) -> None:
        """The program has stopped at something that is not its prompt, such as a question."""
        state = self.state
        end = None if state.is_bracketed else _below_the_entry(state.held)
        if state.stage is Stage.ECHO and end is not None:
            state.stage, state.held = Stage.OUTPUT, state.held[end:]
        if state.stage is Stage.OUTPUT and _COMMAND_END not in state.held:
            self._release(len(state.held))

    def end_at_prompt(self, prompt: str) -> None:
        """Take in all the output so far, less the prompt at its end."""
        state = self.state
        if state.stage is Stage.OUTPUT and _open_editor(state.held) is None:
            self._release(len(state.held))
            self._print(erasing(prompt))
        self._print(b"", is_last=True)
        self.state.held = b""

    def add_line(self, text: str) -> None:
        self._print(b"\r\n" * bool(self.terminal.cursor_line()) + text.encode() + b"\r\n")

    def _end_of_echo(self) -> int | None:
        held = self.state.held
        start = held.find(self.state.last_echoed)
        if start < 0 or not (past := _PAST_ECHO.search(held, start)):
            return None
        if not self.state.is_bracketed:
            return _below_the_entry(held[: past.start()]) or past.end()
        # The editor may break a long entry into rows, and may turn the mode off before its last.
        off, newline = held.find(_EDITOR_OFF), held.find(b"\n")
        return max(off + len(_EDITOR_OFF), newline + 1) if min(off, newline) >= 0 else None

    def _end_of_output(self) -> int:
        held = self.state.held
        end, editor = held.find(_COMMAND_END), _open_editor(held)
        if end < 0:
            end = len(held) if editor is None else editor
        separator = self.state.has_separator and _LAST_EMPTY_LINE.search(held, 0, end)
        is_own_line = separator and (separator.start() or not self.terminal.cursor_line())
        return separator.start() if separator and is_own_line else end

    def _release(self, size: int) -> None:
        data, self.state.held = self.state.held[:size], self.state.held[size:]
        self.state.has_printed = self.state.has_printed or b"\n" in data
        self._print(data.replace(_UP_AND_DOWN, b""))

    def _print(self, data: bytes, *, is_last: bool = False) -> None:
        self.terminal.feed(self._mask.feed(data, is_last=is_last))
        while self.terminal.busy:
            self.terminal.work()


def _open_editor(output: bytes) -> int | None:
    """Where the line editor began to draw, if it has the keyboard at the end of this output."""
    start = output.find(_EDITOR_ON, output.rfind(_EDITOR_OFF) + 1)
    return None if start < 0 else start


def _below_the_entry(echo: bytes) -> int | None:
    """Where the cursor left the entry, for an editor that moves it down and prints no line end."""
    last = [None, *_VERTICAL_MOVE.finditer(echo)][-1]
    return last.end() if last and last[1] != b"A" else None
