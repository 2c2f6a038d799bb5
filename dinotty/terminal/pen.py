"""Colours and styles (SGR).

A pen is the shortest list of SGR parameters that selects it from the default, such as "1;31".
So equal pens are equal strings, the default pen is "", and writing one out takes no work.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

Pen = str

RESET = "\x1b[0m"

# Each attribute has a slot, numbered after the parameter that sets it.
_EVERYTHING, _UNDERLINE, _FOREGROUND, _BACKGROUND, _UNDERLINE_COLOUR = 0, 4, 38, 48, 58
_SETS = {
    **{code: code for code in (1, 2, 3, 4, 5, 7, 8, 9, 53)},
    6: 5,
    21: _UNDERLINE,
    **dict.fromkeys((*range(30, 38), *range(90, 98)), _FOREGROUND),
    **dict.fromkeys((*range(40, 48), *range(100, 108)), _BACKGROUND),
}
_CLEARS = {
    0: (_EVERYTHING,),
    22: (1, 2),
    **{20 + slot: (slot,) for slot in (3, 4, 5, 7, 8, 9)},
    39: (_FOREGROUND,),
    49: (_BACKGROUND,),
    55: (53,),
    59: (_UNDERLINE_COLOUR,),
}
_COLOUR_VALUES = {5: 1, 2: 3}  # a palette index, or red, green and blue

COLOUR = re.compile(rb"\x1b\[[0-9;:]*m")
_NEAR = 512  # a reset is usually this close to the end, and nothing before it matters
_COMMON_RESETS = (b"\x1b[0m", b"\x1b[m", b"\x1b[00m")


@lru_cache(maxsize=4096)
def restyle(pen: Pen, parameters: str) -> Pen:
    """The pen after `CSI parameters m`."""
    slots = dict(_settings(pen)) if pen else {}
    for slot, setting in _settings(parameters):
        if slot == _EVERYTHING:
            slots.clear()
        else:
            slots[slot] = setting
    return ";".join([slots[slot] for slot in sorted(slots) if slots[slot]])


@lru_cache(maxsize=1024)
def background(pen: Pen) -> Pen:
    """The pen that erased cells take: they keep the background colour and nothing else."""
    return dict(_settings(pen)).get(_BACKGROUND, "")


def pen_after(pen: Pen, data: bytes) -> Pen:
    if 0x1B in data:
        for sequence in _net_changes(data):
            pen = restyle(pen, sequence[2:-1].decode())
    return pen


def net_changes(data: bytes) -> bytes:
    """A few SGR sequences that leave the same pen as all those in `data`."""
    if data.endswith(_COMMON_RESETS):
        return _COMMON_RESETS[0]
    return b"".join(_net_changes(data)) if 0x1B in data else b""


def _net_changes(data: bytes) -> Iterator[bytes]:
    start = 0
    for nearest in (max(len(data) - _NEAR, 0), 0):
        start = start or max(0, *[data.rfind(reset, nearest) for reset in _COMMON_RESETS])
    # A sequence only ever overwrites slots, so of equal ones only the last has any effect.
    return reversed(dict.fromkeys(reversed(COLOUR.findall(data, start))))


def switch(old: Pen, new: Pen) -> str:
    """The escape sequence that changes pens."""
    if new == old:
        return ""
    if not new:
        return RESET
    return f"\x1b[0;{new}m" if old else f"\x1b[{new}m"


def _settings(parameters: str) -> Iterator[tuple[int, str]]:
    """Each slot that the parameters change, with its new setting or "" for the default."""
    fields = iter(parameters.split(";"))
    for field in fields:
        code, *details = (int(number or 0) for number in field.split(":"))
        if code in (_FOREGROUND, _BACKGROUND, _UNDERLINE_COLOUR):
            if colour := _colour(details, fields):
                yield code, f"{code};{colour}"
        elif code == _UNDERLINE and details and details[0] != 1:
            yield code, f"4:{details[0]}" if 2 <= details[0] <= 5 else ""
        elif code in _SETS:
            yield _SETS[code], str(code)
        else:
            for slot in _CLEARS.get(code, ()):
                yield slot, ""


def _colour(details: list[int], fields: Iterator[str]) -> str:
    """An extended colour, given after colons in `details` or else in the next `fields`."""

    def take() -> int:
        return int(next(fields, "256").partition(":")[0] or 0)

    model = details[0] if details else take()
    count = _COLOUR_VALUES.get(model)
    if count is None:
        return ""
    if details:
        # ITU T.416 puts a colour space before red, green and blue; many programs leave it out.
        values = details[2:5] if model == 2 and len(details) > 4 else details[1 : 1 + count]
    else:
        values = [take() for _ in range(count)]
    if len(values) < count or max(values) > 255:
        return ""
    return ";".join(map(str, (model, *values)))
