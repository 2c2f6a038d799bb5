"""Methods that list a pane's command blocks, and read or search one's output.

A pane holds its recent blocks in memory. Any other comes from the record.
"""

import asyncio
from collections.abc import Iterator
from itertools import islice, zip_longest
from sqlite3 import Connection

from msgspec import structs

from dinotty.access.principal import Capability
from dinotty.api import recorded
from dinotty.api.declaration import Call, Route, method
from dinotty.api.shapes import block_info
from dinotty.errors import DinottyError, NotFound
from dinotty.history.blocks import Block
from dinotty.history.output import START, Output
from dinotty.history.record.queries import Query, Recorded
from dinotty.history.record.stored_output import StoredOutput
from dinotty.history.search import MAX_LINE, Pattern, matching_lines
from dinotty.pane.scheduler import finish_in_slices
from dinotty.protocol.base import MAX_OUTPUT
from dinotty.protocol.blocks import (
    BlockInfo,
    Blocks,
    BlockText,
    Continuation,
    ListBlocks,
    Matches,
    MatchingLine,
    ReadBlock,
    SearchBlock,
)
from dinotty.terminal import Piece, Position

_MAX_RECORDED = 10_000
_NOT_STORED = (
    "This command's output is no longer held, and was not stored. "
    "The setting history.output stores it."
)


@method(
    "block.list",
    Capability.READ,
    Route("GET", "/api/sessions/{pane_id}/blocks", switched=True),
    example={"pane": "build", "limit": 5},
)
async def list_blocks(call: Call, request: ListBlocks) -> Blocks:
    """List a pane's recent commands, whether a caller ran them or a person typed them."""
    pane_id = call.recorded.row.pane_id if call.recorded else call.pane.id
    held = {} if call.recorded else call.pane.history.blocks
    older = []
    if len(held) < request.limit:
        older = await _from_record(call, Query(pane=pane_id), min(request.limit, _MAX_RECORDED))
    infos = [block_info(pane_id, block) for block in islice(reversed(held.values()), request.limit)]
    infos += (_recorded_info(each) for each in older if each.row.id not in held)
    return Blocks(infos[: request.limit])


@method(
    "block.read",
    Capability.READ,
    Route("GET", "/api/blocks/{block_id}", switched=True),
    example={"pane": "build", "fromLine": -20},
)
async def read_block(call: Call, request: ReadBlock) -> BlockText:
    """Read the output of the block named, or of the pane's last finished one, whole or by range."""
    block = await _chosen(call)
    if not isinstance(block, Block):
        return await _read_stored(call, request, block)
    prompt = "" if block.prompt is None else block.prompt.read(START, MAX_OUTPUT).text
    text = BlockText(block_info(call.pane.id, block), f"{prompt}{block.command}\n", "", 1, 0, None)
    if block.output is None:
        return text
    end = block.output.end()
    text.total_lines = end.line + bool(end.column)
    start = min(_start_of(request, text.total_lines), end)
    steps = block.output.read_lines_in_steps(start, request.max_output, request.lines)
    piece = await finish_in_slices(steps)
    _add_output(text, start, piece, has_more=piece.end < end, has_crashed=block.crashes > 0)
    return text


@method(
    "block.search",
    Capability.READ,
    Route("GET", "/api/blocks/{block_id}/search", switched=True),
    example={"pane": "build", "regex": "error|warning"},
)
async def search_block(call: Call, request: SearchBlock) -> Matches:
    """Find lines in the output of the block named, or of the pane's last finished one."""
    block, pattern = await _chosen(call), Pattern(request.regex, literal=False)
    start, wanted = Position(request.from_line - 1, 0), request.limit + 1
    matches: list[MatchingLine] = []

    def take(found: dict[int, str], output: Output | StoredOutput) -> Iterator[None]:
        matches.extend(MatchingLine(line + 1, text) for line, text in found.items())
        return _add_context(output, matches, request.context) if request.context else iter(())

    def search_stored(db: Connection, number: int) -> None:
        stored = StoredOutput(db, number)
        for _ in take(stored.matching_lines(pattern, start, wanted), stored):
            pass

    if not isinstance(block, Block):
        if block.output_lines is None:
            raise NotFound(_NOT_STORED)
        number = block.number
        await call.services.record.read(lambda db: search_stored(db, number))
    elif block.output is not None:
        for _ in take(await matching_lines(block.output, pattern, start, wanted), block.output):
            await asyncio.sleep(0)
    block_id = block.id if isinstance(block, Block) else block.row.id
    return Matches(block_id, matches[: request.limit], len(matches) > request.limit)


async def _chosen(call: Call) -> Block | Recorded:
    """The block in memory, unless some of its output is missing there and the record has any."""
    if call.recorded:
        return call.recorded
    block = call.block or call.pane.history.last_ended or call.pane.running
    if block is None:
        if latest := await _from_record(call, Query(pane=call.pane.id), 1):
            return latest[0]
        raise NotFound("block not found", "the pane has run no command")
    has_gap = block.ended and block.output is not None and block.output.transcript.has_gap()
    if block.crashes or has_gap:
        stored = await _from_record(call, Query(block=block.id, has_output=True), 1)
        return stored[0] if stored else block
    return block


async def _from_record(call: Call, query: Query, limit: int) -> list[Recorded]:
    """What a pane holds is worth giving, even if the record cannot be read."""
    try:
        return await recorded.find(call, query, limit)
    except DinottyError:
        return []


def _recorded_info(block: Recorded) -> BlockInfo:
    return BlockInfo(
        *structs.astuple(recorded.history_block(block))[: len(BlockInfo.__struct_fields__)]
    )


async def _read_stored(call: Call, request: ReadBlock, block: Recorded) -> BlockText:
    total = block.output_lines or 0
    text = BlockText(_recorded_info(block), f"{block.row.command}\n", "", 1, total, None)
    start = min(_start_of(request, total), Position(total, 0))
    if block.output_lines is None:
        text.missing, text.note = "not_stored", _NOT_STORED
        return text

    def read(db: Connection) -> tuple[Piece, bool]:
        stored = StoredOutput(db, block.number)
        piece = stored.read(start, request.max_output, request.lines)
        has_more = bool(stored.read(piece.end, 1).text)
        cut = piece.text.rfind("\n") + 1
        if has_more and cut and len(piece.text) == request.max_output:
            piece = Piece(piece.text[:cut], piece.start, Position(piece.end.line, 0))
        return piece, has_more

    piece, has_more = await call.services.record.read(read)
    row = block.row
    has_crashed = row.crashes > 0 or not (row.is_running or row.ended_at)
    _add_output(text, start, piece, has_more=has_more, has_crashed=has_crashed)
    lacks_last_lines = piece.end.line + bool(piece.end.column) < total
    is_cut_short = lacks_last_lines or not (block.output_is_complete or row.is_running)
    if is_cut_short and not (has_more or text.missing):
        text.missing = "lost" if has_crashed else "dropped"
        cause = "was lost when Dinotty crashed" if has_crashed else "is not stored"
        text.note = f"The {'end of this ' if piece.text else ''}output {cause}."
    return text


def _start_of(request: ReadBlock, total_lines: int) -> Position:
    line = total_lines + request.from_line if request.from_line < 0 else request.from_line - 1
    return Position(max(line, 0), request.from_column)


def _add_output(
    text: BlockText, start: Position, piece: Piece, *, has_more: bool, has_crashed: bool
) -> None:
    """`start` is where the caller asked for the piece to begin."""
    text.output, text.from_line = piece.text, piece.start.line + 1
    text.next = Continuation(piece.end.line + 1, piece.end.column) if has_more else None
    if piece.start > start and has_crashed:
        text.missing, text.note = (
            "lost",
            "Output is missing here: it was lost when Dinotty crashed.",
        )
    elif piece.start > start:
        first, last = start.line + 1, max(piece.start.line, start.line + 1)
        text.missing, text.note = "dropped", f"Lines {first} to {last} are no longer held."


def _add_context(
    output: Output | StoredOutput, matches: list[MatchingLine], count: int
) -> Iterator[None]:
    """Yields after each match. As in grep, no line is given twice."""
    given = 0
    for match, following in zip_longest(matches, matches[1:]):
        above = range(match.line - 1, max(match.line - 1 - count, given), -1)
        match.before = list(_held_lines(output, above))[::-1]
        given = min(match.line + count, following.line - 1 if following else match.line + count)
        match.after = list(_held_lines(output, range(match.line + 1, given + 1)))
        yield


def _held_lines(output: Output | StoredOutput, numbers: range) -> Iterator[str]:
    """The lines with these numbers, from 1, until one is not held."""
    for number in numbers:
        start = Position(number - 1, 0)
        piece = output.read(start, MAX_LINE, 1)
        if piece.start != start or not piece.text:
            return
        yield piece.text.removesuffix("\n")
