"""Drops cursor-addressed text that later text covers, before anything emulates it.

A stroke is a cursor address and what follows it up to the next. Going from the last stroke to the
first with a bit for each cell tells which of them still show, and there are never more of those
than the screen has cells, however long the flood.
"""

import re
from functools import lru_cache

from dinotty.terminal.grid import is_narrow
from dinotty.terminal.pen import net_changes

STROKE_START = re.compile(rb"\x1b\[[0-9;]*H")
# Most strokes are one run of ASCII between colours. Whatever else they have is in the last group.
_STROKE = re.compile(
    rb"(\x1b\[([0-9;]*)H(?:\x1b\[[0-9;]*m|)([ -~]*)(?:\x1b\[[0-9;]*m|)"
    rb"(?:(?=\x1b\[[0-9;]*H)|([^\x1b]*(?:\x1b(?!\[[0-9;]*H)[^\x1b]*)*)))"
)
_ERASE = re.compile(rb"\x1b\[[02]?K")
_NOT_TEXT = re.compile(r"\x1b\[(?:[0-9;:]*m|[02]?K)")
_EVERY_CELL = -1


def drop_covered(data: bytes, columns: int) -> bytes | None:
    """Output with the same effect on a screen of this width that is not inserting.

    None if the output has more than addresses, colours, erased lines and text that fits its row.
    """
    first = STROKE_START.search(data)
    if not first:
        return None
    covered: dict[int, int] = {}
    kept: list[bytes] = []
    dropped: list[bytes] = []
    for stroke, address, text, rest in reversed(_STROKE.findall(data, first.start())):
        y, x = _place(address)
        end = x + len(text)
        cells = _cells(x, end, rest, columns) if rest else (1 << end) - (1 << x)
        if cells is None or end > columns:
            return None
        hidden = covered.get(y, 0)
        if cells | hidden == hidden and kept:  # the last stroke also leaves the cursor
            dropped.append(stroke)
            continue
        covered[y] = cells | hidden
        if dropped:
            kept.append(net_changes(b"".join(reversed(dropped))))
            dropped = []
        kept.append(stroke)
    kept += (net_changes(b"".join(reversed(dropped))), data[: first.start()])
    return b"".join(reversed(kept))


@lru_cache(maxsize=16384)
def _place(address: bytes) -> tuple[int, int]:
    line, column, *_ = (*address.split(b";"), b"")
    return int(line or 0) or 1, min(int(column or 0) or 1, 0xFFFF) - 1


def _cells(start: int, end: int, rest: bytes, columns: int) -> int | None:
    """The cells of a stroke that has filled those up to `end` and goes on with `rest`."""
    text = _NOT_TEXT.sub("", rest.decode(errors="replace"))
    erases = _ERASE.search(rest)
    end += len(text)
    # An erase does nothing once the last column is filled.
    if end + bool(erases) > columns or not text.isprintable() or not is_narrow(text):
        return None
    if erases:
        return _EVERY_CELL if b"\x1b[2K" in rest else _EVERY_CELL << start
    return (1 << end) - (1 << start)
