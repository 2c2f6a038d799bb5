"""Which lines of typed text are known not to be secrets. Only those reach the audit log."""

import asyncio
import itertools
import re
from collections.abc import AsyncIterator
from contextlib import closing

from dinotty.detection import prompts, repls
from dinotty.history.output import START
from dinotty.pane.pane import Pane
from dinotty_platform.inspection import Reader

HIDDEN = "[hidden]"

# Seconds in which an echo must arrive.
_ECHO_TIMEOUT = 5
# After this many looks for it, there are this many seconds between two.
_QUICK_LOOKS, _PAUSE = 4, 0.1
# Characters of output in which it is looked for, and the most that a line may have to be found.
_ECHO_REACH = 64 * 1024
# Enter, and Ctrl+O, which also enters a line in bash and zsh.
_LINE_END = re.compile(r"([\r\n\x0f]+)")
# Control characters and the sequences of arrow and function keys, which spell nothing.
_ONLY_CONTROLS = re.compile(r"(?:\x1b[\[O][0-9;]{0,8}[A-Z~]|[\x00-\x1f\x7f])*+")


def may_be_reading_secret(pane: Pane) -> bool:
    """Whether a program waits for input that the terminal will not echo, outside a full screen."""
    if pane.asks_for_secret():
        return True
    if not pane.state.is_unmarked or pane.terminal.alternate:
        return False
    reader = pane.tty.inspector.reader()
    is_echoed = isinstance(reader, Reader) and reader.kind == "line"
    return not is_echoed and bool(pane.input_watch.takes_keys())


class TypedText:
    """Text that is about to be typed. A line of it is public once one of these holds:

    - It is the first, and a shell waits at its marked prompt.
    - It is the first, a program was waiting for it, and it has been echoed. The echo of text that
      is typed ahead proves nothing, as a password prompt may be about to read it.
    - A shell has run it as a command, or it has been entered at a prompt that has no marks.
    """

    def __init__(self, text: str, pane: Pane | None, *, is_answer: bool = False) -> None:
        """`is_answer`: it is meant for a running command, even if that has ended."""
        self._text = text
        self._first = _LINE_END.split(text, maxsplit=1)[0]
        self._public: set[str] = set()
        if pane and pane.state.ready and not is_answer and not pane.tty.inspector.hides_input():
            self._public.add(self._first)

    @property
    def is_public(self) -> bool:
        return self.redacted(self._text) == self._text

    def redacted(self, start: str) -> str:
        """The text, or a start of it, with HIDDEN for each line that is not public."""
        # Past that many lines, the rest counts as one.
        parts = _LINE_END.split(start, maxsplit=1000)
        whole = _LINE_END.split(self._text, maxsplit=1000)
        return "".join(
            part if line in self._public or _ONLY_CONTROLS.fullmatch(part) else HIDDEN
            for part, line in zip(parts, whole, strict=False)
        )

    def follow(self, pane: Pane) -> AsyncIterator[None] | None:
        """Call it just before typing. It gives a turn whenever more has become public."""
        if self.is_public or len(self._text) > _ECHO_REACH:
            return None
        return self._follow(pane, _Echo(pane), next(reversed(pane.history.blocks), None))

    async def _follow(self, pane: Pane, echo: "_Echo", newest: str | None) -> AsyncIterator[None]:
        hidden = {line for line in _LINE_END.split(self._text) if line.strip()} - self._public
        with closing(echo):
            async for _ in echo.looks():
                commands, newest = _commands_after(pane, newest)
                shown = {line for line in hidden if line.strip() in commands}
                shown |= echo.at_prompts(hidden)
                if self._first in hidden and echo.answers_with(self._first):
                    shown.add(self._first)
                if shown:
                    self._public |= shown
                    hidden -= shown
                    yield
                if not hidden:
                    return


class _Echo:
    """What a pane shows in the first seconds after some typing."""

    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self._output = pane.terminal.record(_ECHO_REACH)
        self._lines: list[str] = []
        # The text before the cursor, if a program waits there, and the screen's rows.
        self._before = pane.terminal.cursor_line() if _waits_for_keys(pane) else None
        self._rows = pane.terminal.screen() if self._before else []
        self._is_latest_input = True

    async def looks(self) -> AsyncIterator[None]:
        """A turn whenever the pane may have shown or run something, until it is at its prompt."""
        pane, clock = self._pane, asyncio.get_running_loop().time
        deadline, typed_at = clock() + _ECHO_TIMEOUT, pane.last_typed
        count = itertools.count()
        while (remaining := deadline - clock()) > 0:
            self._lines = self._output.read(START, _ECHO_REACH).text.split("\n")
            self._is_latest_input = pane.last_typed == typed_at
            yield
            if pane.state.ready or pane.exited:
                return
            await pane.active.wait(remaining)
            # Only the first looks must be quick. A flood must not be read after each of its parts.
            if next(count) >= _QUICK_LOOKS:
                await asyncio.sleep(_PAUSE)
        self.close()
        yield
        while not (pane.state.ready or pane.exited):
            await pane.changed.wait()
            yield

    def close(self) -> None:
        self._output.close()
        self._lines, self._before = [], None

    def at_prompts(self, lines: set[str]) -> set[str]:
        """Those that have been entered at what looks like a shell's or a REPL's prompt."""
        entered = [row.rstrip() for row in self._lines[:-1]]
        entered[:1] = [(self._before or "") + row for row in entered[:1]] + entered[:1]
        return {
            line
            for line in lines
            for row in entered
            if row.endswith(line.rstrip()) and _is_prompt(row.removesuffix(line.rstrip()))
        }

    def answers_with(self, line: str) -> bool:
        """Whether the line has appeared right where a program waited, before any other input."""
        if self._before is None or not self._is_latest_input:
            return False
        in_place = (self._before + line).strip()
        if self._lines[0].strip().startswith((line.strip(), in_place)):
            return True
        # What a full-screen program draws is in no transcript.
        rows = self._pane.terminal.screen() if self._before.strip() else []
        return "\n".join(rows).count(in_place) > "\n".join(self._rows).count(in_place)


def _waits_for_keys(pane: Pane) -> bool:
    tty = pane.tty
    has_answered = tty.last_output > tty.last_input or not pane.state.keyboard.ended_with_enter
    if not has_answered or tty.inspector.hides_input():
        return False
    return pane.prompts.shows_prompt() or bool(pane.input_watch.takes_keys())


def _is_prompt(text: str) -> bool:
    return prompts.has_shell_sign(text) or bool(repls.well_known(text))


def _commands_after(pane: Pane, block_id: str | None) -> tuple[set[str], str | None]:
    """The lines of the commands that came after that block, and the newest block's id."""
    blocks, lines = pane.history.blocks, set[str]()
    for block in reversed(blocks.values()):
        if block.id == block_id:
            break
        lines.update(line.strip() for line in block.command.splitlines())
    return lines, next(reversed(blocks), None)
