"""All that can be observed of the programs in a pane."""

import re
import time
from dataclasses import dataclass, field

from dinotty.terminal import Terminal
from dinotty_platform.inspection import UNKNOWN, Evidence, Inspector, Reader
from dinotty_platform.inspection.evidence import CONCLUSIVE, INDIRECT

# Seconds of silence after which a prompt that cannot be proved is taken to be wholly drawn.
_DRAWN = 0.04
# Seconds for which the echo of a key is awaited.
_ECHO_PATIENCE = 1.0
# Characters at the end of the cursor's line that hold the longest prompt and what is typed at it.
_LINE = 2048
_CURSOR_REPORT = re.compile(rb"\x1b\[\d+;\d+R")


@dataclass(frozen=True)
class Sight:
    """One look at a terminal on which some program may be waiting for input."""

    reader: Reader
    # The bytes that it asks for, if it is blocked in a read.
    read_size: int | None
    # The cursor's line, up to the cursor.
    line: str
    bracketed: bool
    # The mouse is tracked or the cursor hidden, as for a menu.
    shows_widget: bool
    # Since the last Enter: output has ended a line, and a program has asked where the cursor is.
    has_new_line: bool
    asked_for_cursor: bool
    # Output has followed the latest input, or should have by now.
    is_echoed: bool
    # Seconds since the latest output.
    silence: float

    @property
    def is_conclusive(self) -> bool:
        """Whether the system shows that the program does nothing but wait for input."""
        return self.reader.evidence in CONCLUSIVE

    @property
    def is_drawn(self) -> bool:
        return self.is_echoed and self.silence >= _DRAWN


@dataclass
class Tty:
    """The screen, the processes, and when bytes last passed each way on the monotonic clock."""

    terminal: Terminal
    inspector: Inspector = field(init=False)
    last_output: float = field(default_factory=time.monotonic)
    last_input: float = field(default_factory=time.monotonic)
    _has_new_line: bool = True
    _asked_for_cursor: bool = False

    @property
    def silence(self) -> float:
        """Seconds since bytes passed either way."""
        return time.monotonic() - max(self.last_output, self.last_input)

    def note_input(self, data: bytes) -> None:
        self.last_input = time.monotonic()
        if b"\r" in data or b"\n" in data:
            self._has_new_line = self._asked_for_cursor = False

    def note_output(self, data: bytes) -> None:
        self.last_output = time.monotonic()
        self._has_new_line = self._has_new_line or b"\n" in data

    def note_reply(self, data: bytes) -> None:
        self._asked_for_cursor = self._asked_for_cursor or bool(_CURSOR_REPORT.fullmatch(data))

    def look(self) -> Sight | None:
        """None if no program can be reading a line."""
        terminal, now = self.terminal, time.monotonic()
        reader = None if terminal.busy else self._reader()
        if reader is None:
            return None
        return Sight(
            reader,
            None if reader.kind == "keys" else self.inspector.read_size(reader.program),
            terminal.cursor_line()[-_LINE:],
            terminal.bracketed_paste,
            terminal.mouse_tracking or not terminal.cursor_visible,
            self._has_new_line or self._asked_for_cursor,
            self._asked_for_cursor,
            self.last_output > self.last_input or now - self.last_input > _ECHO_PATIENCE,
            now - self.last_output,
        )

    def _reader(self) -> Reader | None:
        reader = self.inspector.reader()
        if reader is None or (reader is not UNKNOWN and reader.evidence not in INDIRECT):
            return reader
        # A read that cannot be seen needs something like a prompt.
        if not self.terminal.cursor_line() or self.inspector.hides_input():
            return None
        if reader is not UNKNOWN:
            return reader
        program = self.inspector.foreground()
        return Reader(program, "line", Evidence.PROMPT) if program else None
