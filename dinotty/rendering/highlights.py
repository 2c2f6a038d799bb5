"""Puts «markers» around what a program has selected or highlighted, which plain text would lose."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from dinotty.rendering.cells import PLAIN, Cell, Colour, Style, cells_of

OPEN, CLOSE = "«", "»"

# A background that fills this many rows, one below the other, is a panel and not a highlight.
_PANEL_ROWS = 6
# What menus put before the selected item, the surest first, and before the others.
_POINTERS = "❯›▸▶→>●◉"
_WITHOUT_BULLETS = dict.fromkeys(map(ord, f"{_POINTERS}○◯◻◼"), " ")

Row = list[Cell]
Stretch = tuple[Colour, range]


def marked(screen: Sequence[str], *, colours_select: bool) -> list[str]:
    """The coloured rows as plain text with markers.

    Reverse video and a background of its own always count. With `colours_select`, so do underlining
    and the one item of a list with a pointer or a look of its own;
    in an editor those are only syntax.
    """
    rows = [cells_of(row) for row in screen]
    chosen = [[_stands_out(cell.style, colours_select) for cell in row] for row in rows]
    for index, columns in _coloured_bands(rows):
        chosen[index][columns.start : columns.stop] = [True] * len(columns)
    for index, start in _selected_items(rows) if colours_select else ():
        if not any(chosen[index]):
            _, run = next(groupby(rows[index][start:], lambda cell: cell.style))
            length = len(list(run))
            chosen[index][start : start + length] = [True] * length
    return [_with_markers(row, marks) for row, marks in zip(rows, chosen, strict=True)]


def _stands_out(style: Style, colours_select: bool) -> bool:
    is_underlined = "underline" in style.flags and "dim" not in style.flags
    return "reverse" in style.flags or (colours_select and is_underlined)


def _coloured_bands(rows: list[Row]) -> Iterator[tuple[int, range]]:
    """The row and columns of each stretch of a background colour that is no part of a panel.

    A selected item often has the colour of a panel elsewhere, so it counts what each one touches.
    """
    stretches = [list(_stretches(row)) for row in rows]
    above = _reach(stretches)
    below = _reach(stretches[::-1])[::-1]
    for index, row in enumerate(stretches):
        for (_, columns), up, down in zip(row, above[index], below[index], strict=True):
            if up + down - 1 < _PANEL_ROWS:
                yield index, columns


def _stretches(row: Row) -> Iterator[Stretch]:
    start = 0
    for colour, run in groupby(cell.style.background for cell in row):
        end = start + len(list(run))
        if colour is not None:
            yield colour, range(start, end)
        start = end


def _reach(stretches: list[list[Stretch]]) -> list[list[int]]:
    """For each stretch, over how many rows its colour runs on unbroken, to the first row's side."""
    reach: list[list[int]] = []
    previous: dict[tuple[Colour, int], int] = {}
    for row in stretches:
        reach.append([1 + max(previous.get((colour, x), 0) for x in span) for colour, span in row])
        previous = {
            (colour, x): rows
            for (colour, span), rows in zip(row, reach[-1], strict=True)
            for x in span
        }
    return reach


def _selected_items(rows: list[Row]) -> Iterator[tuple[int, int]]:
    """The row and column of each list's selected item.

    A list is adjacent rows that are the same up to their first words, apart from bullets.
    """
    margins = [_margin(row) for row in rows]
    shapes = [None if margin is None else margin.translate(_WITHOUT_BULLETS) for margin in margins]
    for shape, members in groupby(range(len(rows)), shapes.__getitem__):
        items = list(members)
        if shape is None or len(items) < 2:
            continue
        pointed = ([each for each in items if mark in (margins[each] or "")] for mark in _POINTERS)
        styles = {each: rows[each][len(shape)].style for each in items}
        selected = next((found for found in pointed if len(found) == 1), None) or _odd(styles)
        yield from ((index, len(shape)) for index in selected)


def _margin(row: Row) -> str | None:
    """One character for each cell before the first word, if the row has one."""
    start = next((x for x, cell in enumerate(row) if cell.text.isalnum()), None)
    return None if start is None else "".join(cell.text[:1] or " " for cell in row[:start])


def _odd(styles: dict[int, Style]) -> list[int]:
    """The item whose style no other has, if the others share one that stands out no more."""
    counts = Counter(styles.values())
    odd = min(counts, key=lambda style: (counts[style], -_emphasis(style)))
    if len(counts) == 2 and counts[odd] == 1 and _emphasis(odd) == max(map(_emphasis, counts)):
        return [index for index, style in styles.items() if style == odd]
    return []


def _emphasis(style: Style) -> int:
    return -1 if "dim" in style.flags else int(style != PLAIN)


def _with_markers(row: Row, chosen: list[bool]) -> str:
    parts = []
    for is_chosen, run in groupby(zip(chosen, row, strict=True), lambda pair: pair[0]):
        text = "".join(cell.text for _, cell in run)
        if is_chosen and (words := text.strip()):
            text = text.replace(words, f"{OPEN}{words}{CLOSE}", 1)
        parts.append(text)
    return "".join(parts).rstrip(" ")
