"""Notices which lines of an output a program has redrawn, so that readers get only those again.

Each change to a line gets the next number. A cursor holds the last number that its reader has had.
"""

from collections.abc import Callable, Mapping
from itertools import zip_longest

from dinotty.terminal import Piece, Position

# Characters that a program may redraw: more than the largest screen holds.
REDRAWABLE = 1024 * 1024
# Redrawn lines that are remembered: twice the rows of the largest screen.
_REMEMBERED = 2000


class Redraws:
    def __init__(self, numbers: Mapping[int, int] | None = None) -> None:
        # By line, the number of its latest change, in the order of those numbers.
        self._numbers = dict(numbers or {})
        self.count = max(self._numbers.values(), default=0)
        # The text that could still change at the last comparison.
        self._watched: Piece | None = None

    def since(self, number: int) -> dict[int, int]:
        """The lines that have changed after that number, each with its own."""
        return {line: latest for line, latest in self._numbers.items() if latest > number}

    def compare(
        self, read: Callable[[Position, int, int | None], Piece], settled: Position
    ) -> None:
        """Number the lines that differ from the last time, and watch those after `settled`."""
        old, self._watched = self._watched, read(settled, REDRAWABLE, None)
        if old is None or not old.text:
            return
        lines = old.end.line - old.start.line + 1
        new = (
            self._watched
            if self._watched.start == old.start
            else read(old.start, REDRAWABLE, lines)
        )
        if new.start != old.start or new.text.startswith(old.text):
            return
        pairs = zip_longest(_lines(old.text), _lines(new.text)[:lines], fillvalue="")
        for line, (before, now) in enumerate(pairs, old.start.line):
            # An unfinished line that has only grown is not redrawn.
            if not now.startswith(before):
                self.count += 1
                self._numbers.pop(line, None)
                self._numbers[line] = self.count
        while len(self._numbers) > _REMEMBERED:
            del self._numbers[next(iter(self._numbers))]


def _lines(text: str) -> list[str]:
    """With their line ends. `splitlines` would also split at other characters."""
    *whole, rest = text.split("\n")
    return [*(f"{line}\n" for line in whole), rest]
