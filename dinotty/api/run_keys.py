"""Sees to it that a run with a `run_key` runs at most once, across restarts and crashes too."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from dinotty.access.principal import Capability
from dinotty.api.declaration import Call
from dinotty.api.permission import check_panes
from dinotty.api.recording import key_digest
from dinotty.api.shapes import actor_of
from dinotty.errors import Busy, DinottyError, InvalidRequest, NotFound
from dinotty.history.blocks import CHECKPOINTED_TEXT, Block
from dinotty.history.record.queries import is_unused_key
from dinotty.masking import mask_text
from dinotty.pane.pane import Pane
from dinotty.protocol.runs import Command, Stream


@asynccontextmanager
async def begun_earlier(
    call: Call, request: Command, deadline: float | None
) -> AsyncIterator[Block | None]:
    """Gives the block of the run with the request's key, or None if the command is to run now.

    It is to be handed over within the `with`, which keeps other calls with that key waiting.
    """
    if request.run_key is None:
        if request.resumed:
            raise InvalidRequest("resumed needs a run_key")
        yield None
        return
    digest = key_digest(actor_of(call.principal), request.run_key)
    lock = call.services.run_key_locks.setdefault(digest, asyncio.Lock())
    try:
        async with asyncio.timeout_at(deadline):
            await lock.acquire()
    except TimeoutError:
        raise Busy("another call with this run_key still waits for the pane") from None
    try:
        yield await _find(call, request, digest, deadline)
    finally:
        lock.release()


async def _find(
    call: Call, request: Command, digest: bytes, deadline: float | None
) -> Block | None:
    found = _in_progress(call, request)
    if found is None and (block_id := await call.services.record.block_of_key(digest)):
        try:
            found = call.finder.block(block_id, or_closed=True)
        except NotFound:
            raise NotFound(
                f"this run_key has run already, as {block_id}, whose reply is no longer held"
            ) from None
    if found is None:
        if request.resumed and not await _has_certainly_not_run(call, request, digest):
            raise NotFound("the daemon was replaced, and what became of the command is not known")
        return None
    pane, block = found
    check_panes(call.workspace, call.principal, Capability.WRITE, [pane])
    start = mask_text(request.command)[:CHECKPOINTED_TEXT]
    if not request.resumed and block.command[:CHECKPOINTED_TEXT] != start:
        raise InvalidRequest("this run_key was given to another command: each run needs its own")
    call.pane = pane
    # A crash may have come just before the run's keys were sent. Then the shell never begins it.
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            while block.state == "pending":
                await pane.changed.wait()
    return None if block.state == "superseded" else block


def _in_progress(call: Call, request: Command) -> tuple[Pane, Block] | None:
    """It is looked for in every pane, as a label or the focus may have moved."""
    wanted = request.run_key, actor_of(call.principal)
    for pane in call.workspace.panes.values():
        for command in pane.recorder.commands.values():
            if (command.block.run_id, command.block.actor) == wanted:
                return pane, command.block
    return None


async def _has_certainly_not_run(call: Call, request: Command, digest: bytes) -> bool:
    """Only if the pane has outlived the last daemon, and the record has each key that it ran."""
    has_had_output = isinstance(request, Stream) and request.place
    if has_had_output or not call.pane.is_adopted:
        return False
    # A label, or the focus, may have been another pane's when the run was first sent.
    panes = [call.pane] if request.pane_id == call.pane.id else call.workspace.panes.values()
    series = [pane.recorder.keys for pane in panes]
    counts = {keys.series: keys.count for keys in series if keys.count is not None}
    with suppress(DinottyError):
        is_unused = partial(is_unused_key, digest=digest, counts=counts)
        return len(counts) == len(series) and await call.services.record.read(is_unused)
    return False
