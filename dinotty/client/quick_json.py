"""JSON through the standard library's C core, since importing `json` doubles the CLI's start."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Decoding:
    """The options that the scanner reads off a `json.JSONDecoder`, with their defaults."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def _refuse(value: object) -> object:
    raise TypeError(f"JSON has no {type(value).__name__}")


_scan = _json.make_scanner(_Decoding())  # type: ignore[arg-type]
_encode = _json.make_encoder(
    None, _refuse, _json.encode_basestring, None, ":", ",", False, False, False
)


def dumps(value: object) -> str:
    """One line, without spaces."""
    return "".join(_encode(value, 0))


def loads(text: str) -> Any:
    """The value at the very start of the text. Raises ValueError."""
    try:
        return _scan(text, 0)[0]
    except (StopIteration, SystemError):  # The latter if `json` is not there to lend its error.
        raise ValueError("not JSON") from None
