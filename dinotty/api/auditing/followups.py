"""What is added to an entry after its call has returned: a command's end, or shown text."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from typing import Any

from dinotty.access.audit import LoggedEntry
from dinotty.api.auditing.details import Details
from dinotty.api.services import Services
from dinotty.errors import DinottyError
from dinotty.history.blocks import Block
from dinotty.pane.pane import Pane
from dinotty.protocol.audit import MAX_AUDIT_ENTRIES, AuditEntry
from dinotty.protocol.base import MAX_TIMEOUT

# Typed texts of one pane that may yet become public. The oldest gives way.
_MAX_FOLLOWED = 64

_log = logging.getLogger(__name__)


def amend(services: Services, entry: LoggedEntry, **fields: Any) -> None:
    """The act is past, so a failure to log this cannot undo it."""
    try:
        services.audit.amend(entry, **fields)
    except DinottyError as error:
        _log.warning("%s", error)


def follow_text(services: Services, entry: LoggedEntry, pane: Pane, details: Details) -> None:
    """Call it just before the text is typed."""

    async def follow(turns: AsyncIterator[None]) -> None:
        async for _ in turns:
            amend(services, entry, details=details.fields())

    if details.typed and (turns := details.typed.follow(pane)):
        _in_background(services, pane.id, follow(turns))


def follow_command(services: Services, entry: LoggedEntry, pane: Pane, block: Block) -> None:
    """Conclude the entry with the block's outcome, when the block has ended.

    The log keeps its own copy of that, since history can be forgotten or turned off.
    """

    async def follow() -> None:
        while not block.ended:
            await pane.changed.wait()
        follow_command(services, entry, pane, block)

    if not block.ended:
        amend(services, entry, outcome="pending", block_id=block.id)
        _in_background(services, block.id, follow())
    elif block.state == "superseded":
        amend(services, entry, outcome="never_ran", error="the shell did not take the command")
    else:
        facts = {"exit_code": block.exit_code, "duration_ms": block.duration_ms}
        amend(services, entry, outcome="ok", block_id=block.id, **facts)


async def follow_adopted_runs(services: Services) -> None:
    """Conclude, now or later, the entries of the commands that outlasted the last daemon."""
    runs = {
        block.id: (pane, block)
        for pane in services.workspace.panes.values()
        for block in pane.history.blocks.values()
        if block.actor.token_id and (block.id in pane.recorder.latest_ended or not block.ended)
    }
    if not runs:
        return

    def is_open(entry: AuditEntry) -> bool:
        return entry.outcome == "unknown" and entry.block_id in runs

    # A run's entry is written before it waits for its turn.
    earliest = min(block.started_at for _, block in runs.values())
    since = int(earliest * 1000) - MAX_TIMEOUT
    with suppress(DinottyError):
        for entry in await services.audit.find(is_open, MAX_AUDIT_ENTRIES, since):
            follow_command(services, services.audit.reopen(entry), *runs[entry.block_id or ""])


def _in_background(services: Services, subject: str, work: Coroutine[None, None, None]) -> None:
    tasks = services.audit_followers.setdefault(subject, [])

    def forget(task: asyncio.Task[None]) -> None:
        tasks.remove(task)
        if not tasks:
            del services.audit_followers[subject]

    tasks.append(asyncio.create_task(work))
    tasks[-1].add_done_callback(forget)
    if len(tasks) > _MAX_FOLLOWED:
        # From the loop, by when it has begun and so can clean up after itself.
        asyncio.get_running_loop().call_soon(tasks[-_MAX_FOLLOWED - 1].cancel)
