"""Waits on a pane: for text, quiet, a prompt, a request for input, the exit, or a typed command."""

import asyncio
import time
from dataclasses import dataclass

from dinotty.detection.input_watch import LOOK_INTERVAL, Wanted
from dinotty.errors import Busy, InvalidRequest
from dinotty.history.blocks import Block
from dinotty.history.live_search import OutputSearch
from dinotty.history.search import Match, Pattern
from dinotty.history.segments import Cursor
from dinotty.pane.pane import Pane
from dinotty.protocol.output import WaitReason


@dataclass(frozen=True)
class Conditions:
    """The first of these to hold ends the wait. The program's exit always does."""

    since: Cursor
    pattern: Pattern | None = None
    # Search the visible screen instead of the output.
    screen: bool = False
    quiet: float | None = None
    prompt: bool = False
    input: bool = False


@dataclass(frozen=True)
class Ending:
    reason: WaitReason
    cursor: Cursor
    match: Match | None = None
    wanted: Wanted | None = None
    # The end of the line that matched, if that is later than `cursor`.
    after_line: Cursor | None = None


async def wait(pane: Pane, conditions: Conditions, deadline: float) -> Ending:
    loop = asyncio.get_running_loop()
    began = time.monotonic()
    pattern = conditions.pattern
    search = pattern and OutputSearch(pane.history, pattern, conditions.since)
    while True:
        # Judged before the search, so that all the output up to that moment is searched first.
        seen, ending = pane.active.count, _ending(pane, conditions, began)
        if ending is None and loop.time() >= deadline:
            ending = Ending("timeout", pane.history.cursor())
        if search and not conditions.screen and (found := await search.scan()):
            return Ending("match", found.after_match, found.match, after_line=found.after_line)
        # Full-screen programs leave nothing in the output.
        on_screen = pattern and (conditions.screen or pane.terminal.alternate)
        if (
            pattern
            and on_screen
            and (match := await pattern.search("\n".join(pane.terminal.screen())))
        ):
            return Ending("match", pane.history.cursor(), match)
        if ending:
            return ending
        if pane.active.count == seen:
            pauses = [deadline - loop.time()]
            if conditions.quiet is not None:
                pauses.append(conditions.quiet - _silence(pane, began))
            if conditions.input or (conditions.prompt and not pane.state.ready):
                pauses.append(LOOK_INTERVAL)
            await pane.active.wait(max(min(pauses), 0))


def _silence(pane: Pane, began: float) -> float:
    return time.monotonic() - max(pane.tty.last_output, began)


def _ending(pane: Pane, conditions: Conditions, began: float) -> Ending | None:
    wanted = None
    reason: WaitReason
    if pane.exited:
        reason = "exit"
    elif conditions.prompt and (pane.state.ready or pane.prompts.takes_runs()):
        reason = "prompt"
    elif conditions.input and (wanted := pane.input_wanted()):
        reason = "waiting_input"
    elif conditions.quiet is not None and _silence(pane, began) >= conditions.quiet:
        reason = "quiet"
    else:
        return None
    return Ending(reason, pane.history.cursor(), wanted=wanted)


async def next_to_end(pane: Pane, waited: float) -> Block:
    """The block in progress `waited` seconds ago, or else the next one to begin after that."""
    blocks = pane.history.blocks.values() if waited else ()
    if missed := next((each for each in blocks if each.ended_within(waited)), None):
        return missed
    before = pane.history.last_ended
    while not (block := pane.running):
        if (ended := pane.history.last_ended) and ended is not before:
            return ended
        if pane.exited:
            raise Busy("the pane's program has exited, so no command will finish")
        await pane.changed.wait()
    return block


async def started_by_input(pane: Pane, cursor: Cursor, *, return_on_input: bool) -> Block:
    """The command that input at this cursor started, or else the one that took it as an answer."""
    if pane.own_runner is None and not pane.history.blocks:
        raise InvalidRequest("this pane's shell does not report typed commands; use a run")
    while True:
        answered = None
        for segment in pane.history.since(cursor):
            if segment.block and segment.number > cursor.segment:
                return segment.block
            answered = segment.block or answered
        if pane.state.ready or pane.exited:
            if answered:
                return answered
            raise Busy("the input started no command")
        if return_on_input and answered and pane.input_wanted():
            return answered
        await pane.changed.wait(LOOK_INTERVAL if return_on_input else None)
