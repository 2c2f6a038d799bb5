"""Writes to the standard streams as UTF-8, and keeps others' text from controlling a terminal."""

from __future__ import annotations

import errno
import os

from dinotty.client import compact_json
from dinotty.client.wording import short as short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

STDOUT, STDERR = 1, 2

# Controls, and the characters that break a line or reorder the text around them.
_DISTURBING = (*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
# Output that ends so leaves a terminal's cursor at the start of a line. The second erases one.
_LINE_ENDS = (b"\n", b"\x1b[J")

_is_mid_line = False


class ReaderGone(Exception):
    """Whatever read the output, such as `head`, has had enough."""


def write_bytes(data: bytes, stream: int = STDOUT) -> None:
    global _is_mid_line
    if data:
        _is_mid_line = not data.endswith(_LINE_ENDS)
    try:
        # Not `sys.stdout`, which under PYTHONUNBUFFERED drops the rest of an interrupted write.
        with open(stream, "wb", closefd=False) as file:
            file.write(data)
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # The latter is Windows's word for it.
            raise ReaderGone from None
        raise


def write(text: str, stream: int = STDOUT) -> None:
    write_bytes(text.encode(errors="replace"), stream)


def is_terminal(stream: int = STDOUT) -> bool:
    return os.isatty(stream)


def lines(texts: Iterable[str]) -> None:
    write("".join([f"{visible(text)}\n" for text in texts]))


def table(rows: Sequence[Sequence[str]]) -> None:
    lines(columns([[visible(cell) for cell in row] for row in rows]))


def note(text: str) -> None:
    """Tell the user something that is no part of the result."""
    start = "\n" if _is_mid_line and is_terminal() and is_terminal(STDERR) else ""
    try:
        write(start + visible(text, keep="\n") + "\n", STDERR)
    except (ReaderGone, OSError):
        return  # There is nobody to tell, and the exit status must still be right.


def json(value: object, *, indent: bool = False) -> None:
    if indent:
        from json import dumps

        text = dumps(value, indent=2, ensure_ascii=False)
    else:
        text = compact_json.dumps(value)
    if not text.isprintable():
        # JSON has already escaped what is below the space.
        text = text.translate({code: f"\\u{code:04x}" for code in _DISTURBING if code > 0x20})
    write(text + "\n")


def visible(text: str, keep: str = "") -> str:
    """The text with its control characters spelt out as escapes."""
    if text.isprintable():
        return text
    return text.translate(
        {code: ascii(chr(code))[1:-1] for code in _DISTURBING if chr(code) not in keep}
    )


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip(" ") for row in rows]


def duration(milliseconds: int) -> str:
    if milliseconds < 1000:
        return f"{milliseconds}ms"
    if milliseconds < 60_000:
        return f"{milliseconds / 1000:.1f}s"
    minutes, seconds = divmod(milliseconds // 1000, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{seconds:02}s"
