"""Methods that find recorded commands across all panes, and that remove them."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from sqlite3 import Connection

from dinotty.access.principal import Capability
from dinotty.api import recorded
from dinotty.api.declaration import Call, Route, method
from dinotty.api.moments import first_ms, last_ms
from dinotty.errors import Ambiguous, InvalidRequest, NotFound
from dinotty.history.output import START
from dinotty.history.record import queries
from dinotty.history.record.queries import Query, Recorded
from dinotty.history.record.stored_output import StoredOutput
from dinotty.history.search import Pattern, matching_lines
from dinotty.pane.pane import Pane
from dinotty.protocol.base import Request
from dinotty.protocol.blocks import MatchingLine
from dinotty.protocol.history import (
    ForgetHistory,
    Forgotten,
    HistoryFilters,
    HistoryPage,
    ListHistory,
    Notices,
)

# Of each command's output. `block.search` gives the rest.
_MATCHES = 5

# A command, with the matching lines of its output by their index.
_Found = tuple[Recorded, dict[int, str]]


@method(
    "history.list",
    Capability.READ,
    Route("GET", "/api/history", switched=True),
    example={"failed": True, "text": "make", "limit": 5},
)
async def list_history(call: Call, request: ListHistory) -> HistoryPage:
    """Find commands in every pane, open or closed, by text, output, failure, token and time.

    `output` searches what is stored and, of commands whose output is not, what panes still hold.
    """
    query = replace(
        _query(call, request),
        running=request.running,
        ended_since=first_ms("ended_since", request.ended_since),
        before=await _block_id(call, request.before),
    )
    wanted = request.limit + 1
    if request.output is None:
        found = [(each, dict[int, str]()) for each in await recorded.find(call, query, wanted)]
    else:
        pattern = Pattern(request.output, literal=False)
        found = await _search_stored(call, query, pattern, wanted)
        found += await _search_held(call, query, pattern, wanted)
        found = list({each[0].number: each for each in found}.values())
        found.sort(key=lambda each: each[0].number, reverse=True)
    blocks = []
    for each, lines in found[: request.limit]:
        blocks.append(block := recorded.history_block(each))
        if lines:
            block.matches = [MatchingLine(index + 1, text) for index, text in lines.items()]
    notices = [] if call.principal.acts_for_token else await recorded.notices(call.services)
    return HistoryPage(blocks, len(found) > request.limit, notices)


@method("history.watch", None, example={})
async def watch_history(call: Call, request: Request) -> AsyncIterator[Notices]:
    """Send an item now, and another whenever `history.list` has something new."""

    async def items() -> AsyncIterator[Notices]:
        changed = call.services.record.changed
        while True:
            seen = changed.count
            yield Notices(await recorded.notices(call.services))
            if changed.count == seen:
                await changed.wait()

    return items()


@method("history.forget", None, example={"text": "password"})
async def forget_history(call: Call, request: ForgetHistory) -> Forgotten:
    """Remove the commands that match, with their output, from the disk. The audit log stays."""
    query = replace(_query(call, request), block=await _block_id(call, request.block_id))
    if query == Query() and not request.all:
        raise InvalidRequest("say which commands to forget, or else `all`")

    def forget_held(block_ids: set[str]) -> None:
        for pane in _panes(call):
            if held := block_ids & {*pane.history.blocks, *pane.recorder.latest_ended}:
                pane.recorder.forget(held)
                pane.checkpoints.note_change()
                pane.checkpoints.record()
        call.workspace.events.changed.fire()

    return Forgotten(await call.services.record.forget(query, forget_held))


def _query(call: Call, filters: HistoryFilters) -> Query:
    """An empty filter, as a form sends it, is no filter."""
    open_pane = None
    with suppress(NotFound, Ambiguous):
        open_pane = call.finder.pane(filters.pane).id if filters.pane else None
    return Query(
        text=filters.text or None,
        failed=filters.failed,
        token=filters.token or None,
        pane=filters.pane or None,
        open_pane=open_pane,
        since=first_ms("since", filters.since or None),
        until=last_ms("until", filters.until or None),
    )


async def _block_id(call: Call, target: str | None) -> str | None:
    if target is None:
        return None
    if (found := await recorded.find_one(call, Query(block=target))) is None:
        raise NotFound("block not found", repr(target[:80]))
    return found.row.id


def _panes(call: Call) -> list[Pane]:
    return [*call.workspace.panes.values(), *call.workspace.recently_closed.panes.values()]


async def _search_stored(call: Call, query: Query, pattern: Pattern, limit: int) -> list[_Found]:
    query = replace(query, has_output=True, may_read=recorded.readable_panes(call))

    def search(db: Connection) -> list[_Found]:
        searched = (
            (each, StoredOutput(db, each.number).matching_lines(pattern, START, _MATCHES))
            for each in queries.find(db, query)
        )
        return list(islice((each for each in searched if each[1]), limit))

    async with call.services.history_search:
        return await call.services.record.read(search)


async def _search_held(call: Call, query: Query, pattern: Pattern, limit: int) -> list[_Found]:
    blocks = (block for pane in _panes(call) for block in pane.history.blocks.values())
    held = {block.id: block.output for block in blocks if block.output is not None}
    found: list[_Found] = []
    for each in await recorded.find(call, replace(query, among=list(held), has_output=False), -1):
        if lines := await matching_lines(held[each.row.id], pattern, START, _MATCHES):
            found.append((each, lines))
            if len(found) == limit:
                break
    return found
