"""The terminal as its owner sees it."""

from collections.abc import Callable, Sequence
from time import perf_counter

from dinotty.terminal import keys
from dinotty.terminal.controls import Controls
from dinotty.terminal.display import Display
from dinotty.terminal.dump import dump_screen
from dinotty.terminal.modes import BRACKETED_PASTE, CURSOR_KEYS
from dinotty.terminal.notices import Notice
from dinotty.terminal.program_status import ProgramStatus
from dinotty.terminal.row import BLANK
from dinotty.terminal.scanner import Scanner
from dinotty.terminal.scrollback import MAX_SCROLLBACK
from dinotty.terminal.transcript import MAX_OUTPUT, Transcript

# In seconds: how long one call works before it lets other panes have their turn.
SLICE = 0.002


class Terminal:
    """Reads see everything whose notices have been delivered, and deliver none themselves."""

    def __init__(
        self, cols: int, rows: int, notify: Callable[[Notice], None], *, fast_lane: bool = True
    ) -> None:
        """`notify` is called in stream order. It may read, record and resize, but not feed."""
        self._display = Display(cols, rows, fast=fast_lane)
        self._controls = Controls(self._display, notify)
        self._scanner = Scanner(self._display, self._controls)

    def feed(self, data: bytes) -> None:
        """Take in output. If that leaves the terminal `busy`, call `work` until it is not."""
        self._scanner.add(data)
        self._controls.may_ring = True
        self.work()

    def work(self) -> None:
        scanner, display = self._scanner, self._display
        deadline = perf_counter() + SLICE
        while True:
            if lane := display.due_lane():
                lane.step()
            elif scanner.ready:
                scanner.step()
            else:
                break
            if perf_counter() > deadline:
                break
        display.flush_relay()

    @property
    def busy(self) -> bool:
        """Whether some of what was fed has yet to be looked at. Stop reading while it has."""
        return self._scanner.ready or self._display.due_lane() is not None

    @property
    def cols(self) -> int:
        return self._display.columns

    @property
    def rows(self) -> int:
        return self._display.rows

    @property
    def alternate(self) -> bool:
        return self._display.alternate

    @property
    def bracketed_paste(self) -> bool:
        return BRACKETED_PASTE in self._controls.modes.on

    @property
    def program_status(self) -> ProgramStatus | None:
        return self._controls.program_status

    def end_program(self) -> None:
        """Take note that a command has ended, and notify if a status has ended with it."""
        self._display.end_program()
        self._controls.end_program()

    def resize(self, cols: int, rows: int) -> None:
        if (cols, rows) != (self.cols, self.rows):
            self._display.flush_relay()
            self._display.resize(cols, rows)

    def screen(self, ansi: bool = False) -> list[str]:
        return [row.shown(ansi) for row in self._display.settle().rows]

    def scrollback(self, limit: int | None = None, ansi: bool = False) -> list[str]:
        """The last rows above the screen."""
        self._display.settle()
        return self._display.scrollback.rows(MAX_SCROLLBACK if limit is None else limit, ansi)

    def scrollback_total(self) -> int:
        self._display.settle()
        return self._display.scrollback.total()

    def cursor(self) -> tuple[int, int]:
        """The row and column, from 0."""
        cursor = self._display.settle().cursor
        return cursor.y, min(cursor.x, self.cols - 1)

    def cursor_line(self) -> str:
        """The text of the cursor's line up to the cursor, such as a prompt."""
        screen = self._display.settle()
        *above, last = screen.rows[screen.line_start() : screen.cursor.y + 1]
        cells = [cell for row in above for cell in row.visible_cells()]
        cells += last.visible_cells()[: screen.cursor.x]
        return "".join(cells).replace(BLANK, " ") + " " * (screen.cursor.x - len(last.cells))

    def record(self, limit: int = MAX_OUTPUT) -> Transcript:
        """Start a transcript at the current point of the stream."""
        return self._display.record(limit)

    def encode_keys(self, names: Sequence[str]) -> bytes:
        """Raises ValueError, naming the key, if one is unknown."""
        application = CURSOR_KEYS in self._controls.modes.on
        return b"".join([keys.encode_key(name, application_cursor=application) for name in names])

    def encode_paste(self, text: str) -> bytes:
        return keys.encode_paste(text, bracketed=self.bracketed_paste)

    def dump(self) -> bytes:
        """Escapes that bring a new terminal of this size to this one's state."""
        display = self._display
        display.flush_relay()
        screen = dump_screen(display.settle(), display.scrollback)
        return (screen + self._controls.modes.dump()).encode()

    @property
    def relay(self) -> Callable[[bytes], None] | None:
        """Receives what a viewer needs to carry on from a `dump`: never a query, mark or OSC 52."""
        return self._display.relay

    @relay.setter
    def relay(self, relay: Callable[[bytes], None] | None) -> None:
        self._display.flush_relay()
        self._display.relay = relay
