"""Finds text in output. Patterns are RE2's, which run in linear time, and off the event loop."""

import asyncio
from dataclasses import dataclass

from dinotty.errors import InvalidRequest
from dinotty.history.output import Output
from dinotty.terminal import Piece, Position

# Characters searched at a time, and how far a match may reach back into those searched before.
_PIECE = 256 * 1024
_OVERLAP = 4096
# Characters of a matching line that are reported.
MAX_LINE = 2000


@dataclass(frozen=True)
class Match:
    text: str
    # The line or lines that hold it.
    context: str
    end: int


class Pattern:
    def __init__(self, source: str, *, literal: bool) -> None:
        import re2  # Most daemons never search, and need not load it.

        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        try:
            self._compiled = re2.compile(
                re2.escape(source) if literal else f"(?m){source}", options
            )
        except re2.error as error:
            cause = error.args[0].decode(errors="replace").replace(f"(?m){source}", source)
            raise InvalidRequest(f"regex is not valid RE2 syntax: {cause}") from None

    async def search(self, text: str, skipped: int = 0) -> Match | None:
        """The first match that does not lie wholly in the first `skipped` characters."""
        return await asyncio.to_thread(self._search, text, skipped)

    def _search(self, text: str, skipped: int) -> Match | None:
        spans = (found.span() for found in self._compiled.finditer(text))
        return next(
            (_match(text, *span) for span in spans if span[1] > skipped or not skipped), None
        )

    async def lines(self, text: str, limit: int) -> list[tuple[int, Match]]:
        return await asyncio.to_thread(self.find_lines, text, limit)

    def occurs_in(self, utf8: bytes) -> bool:
        """It blocks, as `find_lines` does."""
        return self._compiled.search(utf8) is not None

    def find_lines(self, text: str, limit: int) -> list[tuple[int, Match]]:
        """The first match in each line that has one, with the line's index."""
        matches: list[tuple[int, Match]] = []
        line = counted = 0
        for found in self._compiled.finditer(text):
            line += text.count("\n", counted, found.start())
            counted = found.start()
            if counted < len(text) and (not matches or matches[-1][0] != line):
                matches.append((line, _match(text, *found.span())))
                if len(matches) == limit:
                    break
        return matches


def _match(text: str, start: int, end: int) -> Match:
    first = max(text.rfind("\n", 0, start) + 1, start - MAX_LINE // 2)
    last = text.find("\n", max(end - 1, start))
    context = text[first : len(text) if last < 0 else last]
    return Match(text[start:end][:MAX_LINE], context[:MAX_LINE], end)


async def matching_lines(
    output: Output, pattern: Pattern, start: Position, limit: int
) -> dict[int, str]:
    """Up to `limit` lines that match, by their index."""
    found: dict[int, str] = {}
    end = output.end()
    while start < end and len(found) < limit:
        piece = output.read(start, _PIECE)
        if not piece.text:
            break
        for index, match in await pattern.lines(piece.text, limit - len(found) + 1):
            found.setdefault(piece.start.line + index, match.context)
        start = piece.end if len(piece.text) < _PIECE else _reread_from(piece)
    return dict(list(found.items())[:limit])


def _reread_from(piece: Piece) -> Position:
    """The start of its last line, which may yet grow or be redrawn, or else that line's end."""
    line, column = piece.end
    return max(Position(line, max(column - _OVERLAP, 0)), piece.start)
