"""JSON through the standard library's C module alone.

The `json` package loads `re`, which would take a quarter of the time of a command line's call.
"""

import _json
from types import SimpleNamespace


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} has no JSON form")


_scan = _json.make_scanner(
    SimpleNamespace(  # type: ignore[arg-type]
        strict=True,
        object_hook=None,
        object_pairs_hook=None,
        parse_float=float,
        parse_int=int,
        parse_constant=float,
    )
)


def dumps(value: object) -> str:
    """With no spaces. Raises TypeError or ValueError for what JSON cannot hold."""
    escape = _json.encode_basestring
    encode = _json.make_encoder({}, _refuse, escape, None, ":", ",", False, False, False)
    return "".join(encode(value, 0))


def loads(text: str) -> object:
    """The value with which the text begins, or None if that is not JSON."""
    try:
        return _scan(text, 0)[0]
    # Python 3.11 gives a SystemError for a syntax error if `json` has not been imported.
    except (StopIteration, ValueError, RecursionError, SystemError):
        return None
