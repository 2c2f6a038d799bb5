"""What a daemon takes over from the one before it as it starts, and leaves for the next."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import msgspec

from dinotty.api.auditing.followups import follow_adopted_runs
from dinotty.api.services import Services
from dinotty.workspace.succession import hand_over, keep_arrangement, take_over

_SESSIONS = "sessions"
_UNSAVED = "unsaved"
_SHELLS_KEPT = (
    "Dinotty started again after a crash. Shells and their commands carried on, "
    "but earlier output is lost unless it was stored."
)
_SHELLS_LOST = (
    "Dinotty started again after a crash or a power cut. "
    "Any command that was running then has no exit code."
)


class _Unsaved(msgspec.Struct):
    """Refusals that the disk would not take. The next daemon must not let those callers in."""

    revoked: list[str] = []
    switch_is_off: bool = False


@asynccontextmanager
async def handover(services: Services, *, follows_a_daemon: bool) -> AsyncIterator[None]:
    """Only a stop ends the shells. A restart, or a start that fails, leaves them to the next.

    `follows_a_daemon`: the last one was not stopped, so it has either handed over or crashed.
    """
    workspace, sessions, holder = services.workspace, services.sessions, services.workspace.holder
    was_handed_over = await take_over(workspace)
    if follows_a_daemon and not was_handed_over:
        services.record.tell("crash", _SHELLS_KEPT if workspace.panes else _SHELLS_LOST)
    blocks = (
        each.block for pane in workspace.panes.values() for each in pane.recorder.commands.values()
    )
    await services.record.start([block.id for block in blocks if not block.is_private])
    sessions.load(holder.stored.get(_SESSIONS))
    sessions.on_saved = partial(holder.store, _SESSIONS)
    keeping = asyncio.create_task(keep_arrangement(workspace))
    # It reads the log, for which no caller should have to wait.
    auditing = asyncio.create_task(follow_adopted_runs(services))
    try:
        _take_unsaved(services)
        with services.access_changes.heard_by(partial(_leave_unsaved, services)):
            yield
    finally:
        keeping.cancel()
        auditing.cancel()
        if services.successor is None and (services.gate.is_closed or not workspace.panes):
            await workspace.close()
        else:
            await hand_over(workspace)
            await holder.leave(successor=services.successor is not None)


def _take_unsaved(services: Services) -> None:
    if stored := services.workspace.holder.stored.get(_UNSAVED):
        unsaved, tokens = msgspec.json.decode(stored, type=_Unsaved), services.tokens
        tokens.withdraw([token for token in tokens.live() if token.id in unsaved.revoked])
        services.settings.hold_off(unsaved.switch_is_off)


def _leave_unsaved(services: Services) -> None:
    revoked = [token.id for token in services.tokens.unsaved]
    unsaved = _Unsaved(revoked, services.settings.is_held_off)
    services.workspace.holder.store(_UNSAVED, msgspec.json.encode(unsaved))
