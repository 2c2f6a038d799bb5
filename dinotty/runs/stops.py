"""Waits for a command's end, or for an earlier point at which its caller wants to know."""

import asyncio

from msgspec import Struct

from dinotty.detection.input_watch import LOOK_INTERVAL, Wanted
from dinotty.history.blocks import Block
from dinotty.history.live_search import SegmentSearch
from dinotty.history.search import Match, Pattern
from dinotty.history.segments import Cursor
from dinotty.pane.pane import Pane


class Stops(Struct, frozen=True):
    """What ends the wait besides the command's end and the deadline."""

    # It asks for input, unless for a secret on this line of its output, which a person is to type.
    input: bool = False
    awaited_secret: int | None = None
    # It has come to a prompt of its own, as ssh does.
    takeover: bool = False
    # It is at such a prompt now, whether or not it was before.
    prompt: bool = False
    # Its output matches, from the cursor `since` on.
    pattern: Pattern | None = None
    since: Cursor | None = None


class Stop(Struct, frozen=True):
    """Why a wait ended. With none of these, the command has ended or the deadline has come."""

    wanted: Wanted | None = None
    at_prompt: bool = False
    match: Match | None = None

    @property
    def is_asking(self) -> bool:
        return self.wanted is not None or self.at_prompt


async def outcome(pane: Pane, block: Block, deadline: float | None, stops: Stops) -> Stop:
    loop = asyncio.get_running_loop()
    signal = pane.active if stops.pattern else pane.changed
    search = None
    while True:
        # Judged before the search, so that all the output up to that moment is searched first.
        seen, stop = signal.count, _stop(pane, block, stops)
        if stop is None and deadline is not None and loop.time() >= deadline:
            stop = Stop()
        if stops.pattern and block.output is not None:
            if search is None:
                since = stops.since and pane.history.cursor_in(block, stops.since)
                search = SegmentSearch(pane.history.segment_of(block), stops.pattern, since)
            if found := await search.scan():
                return Stop(match=found.match)
            if not block.ended and pane.terminal.alternate:
                rows = "\n".join(pane.terminal.screen())
                if match := await stops.pattern.search(rows):
                    return Stop(match=match)
        if stop:
            return stop
        if signal.count == seen:
            pauses = [] if deadline is None else [deadline - loop.time()]
            if stops.input or stops.prompt:
                pauses.append(LOOK_INTERVAL)
            await signal.wait(max(min(pauses), 0) if pauses else None)


def _stop(pane: Pane, block: Block, stops: Stops) -> Stop | None:
    if block.ended:
        return Stop()
    if block.output is None:
        return None
    if stops.input and (wanted := pane.input_wanted()):
        is_awaited = wanted.kind == "secret" and block.output.end().line == stops.awaited_secret
        return None if is_awaited else Stop(wanted)
    if stops.takeover and not stops.input and pane.has_taken_over(block):
        return Stop(at_prompt=True)
    if stops.prompt and pane.tty.silence >= LOOK_INTERVAL and pane.prompts.takes_runs():
        return Stop(at_prompt=True)
    return None
