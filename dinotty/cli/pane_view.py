"""Shows a pane's frames in the user's terminal, whether or not the two have the same size."""

import base64
import os
import threading
from contextlib import suppress
from typing import Any

from dinotty.cli import output
from dinotty.terminal import Terminal

Size = tuple[int, int]

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"
# Undoes whatever a program may have set, and leaves the text and the cursor where they are.
_NORMAL = "".join(
    [
        "\x18",  # Abandon a sequence that is half written.
        "\x1b7\x1b[r\x1b[?1049l\x1b8",  # No margins, and the main screen.
        "\x1b[!p\x1b[0m\x1b(B\x0f\x1b>\x1b[4l\x1b[20l\x1b[0 q\x1b[?7h\x1b[?25h",
        *(f"\x1b[?{mode}l" for mode in (1, 5, 9, 66, 1000, 1002, 1003, 1004, 1006, 2004, 2026)),
    ]
)
_CLEAR = "\x1b[H\x1b[J"
_NO_WRAP = "\x1b[?7l"
# For a terminal that does not know its size, such as a serial line.
_USUAL_SIZE = (80, 24)


def own_size() -> Size:
    cols, rows = os.get_terminal_size(output.STDOUT)
    return (cols, rows) if cols and rows else _USUAL_SIZE


class PaneView:
    """At the same size the pane's bytes pass through. At another, a copy of it is painted."""

    def __init__(self) -> None:
        self._room = own_size()
        self._copy = _blank(*self._room)
        self._drawing = threading.Lock()

    def __enter__(self) -> None:
        # What the terminal shows moves up into its scrollback, and so is not lost.
        output.write(_SAVE_TITLE + "\n" * self._room[1])

    def __exit__(self, *exception: object) -> None:
        self._drawing.acquire()  # For good: no frame may follow.
        with suppress(OSError):
            output.write(f"{_NORMAL}{_RESTORE_TITLE}\r\n\x1b[J")

    @property
    def fits(self) -> bool:
        return (self._copy.cols, self._copy.rows) == self._room

    def show(self, frame: dict[str, Any]) -> None:
        data = base64.b64decode(frame["data"])
        with self._drawing:
            if frame["reset"]:
                self._copy = _blank(**frame["size"])
            self._copy.feed(data)
            while self._copy.busy:
                self._copy.work()
            if frame["reset"]:
                self._redraw()
            else:
                output.write_bytes(data if self.fits else self._picture())

    def notice_resize(self) -> bool:
        """Whether the user's terminal has a new size."""
        with self._drawing:
            before, self._room = self._room, own_size()
            if self._room != before:
                self._redraw()
            return self._room != before

    def _redraw(self) -> None:
        content = self._copy.dump() if self.fits else self._picture()
        output.write_bytes((_NORMAL + _CLEAR).encode() + content)

    def _picture(self) -> bytes:
        """As many rows as there is room for, the cursor's among them."""
        height, (row, col) = self._room[1], self._copy.cursor()
        top = max(row + 1 - height, 0)
        shown = enumerate(self._copy.screen(ansi=True)[top : top + height], 1)
        painted = "".join(f"\x1b[{number}H\x1b[2K{text}" for number, text in shown)
        return f"{_NO_WRAP}{painted}\x1b[{row - top + 1};{col + 1}H".encode()


def _blank(cols: int, rows: int) -> Terminal:
    return Terminal(cols, rows, notify=lambda notice: None)
