"""Makes Ctrl+C end a batch file, such as npm.cmd.

After Ctrl+C, cmd asks "Terminate batch job (Y/N)?" in the user's language, and waits. A second
Ctrl+C means yes in every language (microsoft/terminal#217), so no letter is ever typed.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress

from dinotty.detection.tty import Tty
from dinotty.errors import DinottyError
from dinotty.signal import Signal

_INTERRUPT = b"\x03"
# Such as "(J/N)? ", "(O/N) ? " or "[Y(да)/N(нет)]? ".
_TWO_CHOICES = re.compile(r"[(\[][^/]{1,12}/[^/]{1,12}[)\]]\W{1,3}\Z")
# Characters at the end of the cursor's line that can hold that.
_TAIL = 40
# Seconds from output to the look at it, which also keeps a flood from being looked at all the time.
_SETTLE_TIME = 0.05


class BatchQuestion:
    def __init__(
        self,
        tty: Tty,
        active: Signal,
        write: Callable[[bytes], None],
        command: Callable[[], object],
    ) -> None:
        """`active` fires at output. `command` gives the command in progress, or None."""
        self._tty = tty
        self._active = active
        self._write = write
        self._command = command
        self._watch: asyncio.Task[None] | None = None

    def on_keys(self, keys: bytes) -> None:
        """Call it before the keys are sent, while their reader still runs."""
        # Other keys that go to cmd itself are for a prompt or a `set /p`, whose questions stay.
        if self._watch and (_INTERRUPT in keys or self._cmd_has_the_terminal()):
            self._watch.cancel()
            self._watch = None
        if keys.endswith(_INTERRUPT) and (command := self._command()):
            self._watch = asyncio.create_task(self._interrupt_again(command, self._tty.last_output))

    async def _interrupt_again(self, command: object, seen: float) -> None:
        """Once for each cmd that asks, since one batch file often starts another.

        `seen` is the time of the last output that has been looked at.
        """
        while self._command() is command:
            if self._tty.last_output == seen:
                await self._active.wait()
                continue
            await asyncio.sleep(_SETTLE_TIME)
            if self._tty.terminal.busy:
                continue
            seen = self._tty.last_output
            if self._command() is command and self.is_asked():
                with suppress(DinottyError):
                    self._write(_INTERRUPT)
        self._watch = None

    def is_asked(self) -> bool:
        """Whether cmd shows the question that is about to be answered."""
        line = self._tty.terminal.cursor_line()[-_TAIL:] if self._watch else ""
        return _TWO_CHOICES.search(line) is not None and self._cmd_has_the_terminal()

    def _cmd_has_the_terminal(self) -> bool:
        """While a program of the batch file still runs, a question is that program's own."""
        program = self._tty.inspector.foreground()
        return program is not None and program.name.lower() == "cmd"
