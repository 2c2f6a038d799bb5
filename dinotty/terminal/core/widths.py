"""How many cells a character takes. The viewer is given the same rules.

Each code point has its width from `wcwidth`, and those of width 0 join the cell before them. There
is one rule for sequences: U+FE0F widens a narrow character that it turns into an emoji.
"""

import cython
from wcwidth import wcswidth, wcwidth

EMOJI_SELECTOR = cython.declare(cython.int, 0xFE0F)

# Two regional indicators make a flag. `wcwidth` gives each two cells, but shells count one.
_FIRST_FLAG_HALF = cython.declare(cython.int, 0x1F1E6)
_LAST_FLAG_HALF = cython.declare(cython.int, 0x1F1FF)
# By code point: 0 until it is looked up, and then its width plus 1.
_WIDTHS = cython.declare(bytearray, bytearray(0x110000))


@cython.ccall
def character_width(code: cython.longlong) -> cython.int:
    if not _WIDTHS[code]:
        is_flag_half: cython.bint = _FIRST_FLAG_HALF <= code <= _LAST_FLAG_HALF
        _WIDTHS[code] = (1 if is_flag_half else max(wcwidth(chr(code)), 0)) + 1
    return _WIDTHS[code] - 1


@cython.ccall
def widens_as_emoji(code: cython.longlong) -> cython.bint:
    """Whether U+FE0F after this character makes it two cells wide instead of one."""
    return character_width(code) == 1 and bool(wcswidth(chr(code) + "\ufe0f") == 2)
