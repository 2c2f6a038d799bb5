"""Waits for news of the commands in several panes: an end, a question or a match."""

import asyncio
from typing import NamedTuple

from dinotty.detection.input_watch import LOOK_INTERVAL
from dinotty.history.blocks import Actor, Block
from dinotty.history.live_search import SegmentSearch
from dinotty.history.search import Pattern
from dinotty.history.segments import Cursor
from dinotty.pane.pane import Pane
from dinotty.runs.stops import Stop


class PaneNews(NamedTuple):
    pane: Pane
    block: Block
    stop: Stop


class PaneWatch:
    """Follows one pane for a reader who has had its output up to `cursor`.

    A command is news to that reader if the cursor is inside its output, if it runs during the
    wait, or if the reader started it and it is the pane's latest. Each end and question is news
    once, because the cursor of the reply that tells of it is past it.
    """

    def __init__(self, pane: Pane, cursor: Cursor, reader: Actor, pattern: Pattern | None) -> None:
        self.pane = pane
        self.cursor = cursor
        self._pattern = pattern
        self._searches: dict[Block, SegmentSearch] = {}
        history = pane.history
        self._latest = history.latest
        # In the order in which they began.
        self._blocks = [
            block
            for block in history.blocks.values()
            if self._is_unfinished_for_reader(
                block, block is self._latest and block.actor == reader
            )
        ]

    def _is_unfinished_for_reader(self, block: Block, is_own_latest: bool) -> bool:
        history = self.pane.history
        is_followed = not block.ended or is_own_latest or history.cursor_in(block, self.cursor)
        return bool(is_followed) and not history.is_past(block, self.cursor)

    async def news(self) -> PaneNews:
        pane = self.pane
        signal = pane.active if self._pattern else pane.changed
        while True:
            seen = signal.count
            if news := self.ended() or await self._of_running():
                return news
            if signal.count == seen:
                await signal.wait(LOOK_INTERVAL if pane.running else None)

    def ended(self) -> PaneNews | None:
        latest = self.pane.history.latest
        if latest and latest is not self._latest:
            self._blocks.append(latest)
            self._latest = latest
        ended = (each for each in self._blocks if each.ended and each.output is not None)
        return next((PaneNews(self.pane, block, Stop()) for block in ended), None)

    async def _of_running(self) -> PaneNews | None:
        pane, history, block = self.pane, self.pane.history, self.pane.running
        if block is None or block.output is None:
            return None
        segment, inside = history.segment_of(block), history.cursor_in(block, self.cursor)
        if self._pattern:
            search = self._searches.setdefault(block, SegmentSearch(segment, self._pattern, inside))
            if found := await search.scan():
                return PaneNews(pane, block, Stop(match=found.match))
        # ssh or a REPL that has come back to its own prompt is idle, and asks nothing.
        if pane.has_taken_over(block) and pane.prompts.takes_runs():
            return None
        if inside and inside.asked and inside._replace(asked=False, inner=None) == segment.end():
            return None
        wanted = None if block.ended else pane.input_wanted()
        return PaneNews(pane, block, Stop(wanted)) if wanted else None


async def first_news(watches: list[PaneWatch], deadline: float) -> list[PaneNews]:
    """The news of every pane that has some when the first does. None at the deadline."""
    tasks = [asyncio.create_task(watch.news()) for watch in watches]
    timeout = max(deadline - asyncio.get_running_loop().time(), 0)
    try:
        await asyncio.wait(tasks, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        found = (
            task.result() if task.done() else watch.ended()
            for task, watch in zip(tasks, watches, strict=True)
        )
        return [news for news in found if news]
    finally:
        for task in tasks:
            task.cancel()
