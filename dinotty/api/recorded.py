"""What a caller may see of the record, and its rows as the API gives them."""

import dataclasses
from collections.abc import Callable

from msgspec import UNSET

from dinotty.access.principal import Capability, PaneTables
from dinotty.api.declaration import Call
from dinotty.api.services import Services
from dinotty.api.shapes import timestamp
from dinotty.errors import Ambiguous, Forbidden
from dinotty.history.blocks import PERSON
from dinotty.history.record import queries
from dinotty.history.record.queries import Query, Recorded
from dinotty.history.record.record import now_ms
from dinotty.history.record.tables import PaneRow
from dinotty.protocol.base import Request
from dinotty.protocol.blocks import ListBlocks, ReadBlock, SearchBlock
from dinotty.protocol.history import HistoryBlock, Notice
from dinotty.protocol.ownership import Owner

# Of blocks that an ambiguous suffix matches.
_SHOWN = 10


def readable_panes(call: Call) -> Callable[[PaneRow], bool] | None:
    """A pane that is gone is judged by the owner and the profile that it last had."""
    principal, open_panes = call.principal, set(call.workspace.panes)
    if principal.may(Capability.READ, None):
        return None

    def may_read(pane: PaneRow) -> bool:
        if pane.id in open_panes:
            return principal.may(Capability.READ, pane.id)
        owners = {pane.id: Owner(pane.owner_id, "")} if pane.owner_id else {}
        tables = PaneTables(owners, {pane.id: pane.profile} if pane.profile else {})
        return dataclasses.replace(principal, panes=tables).may(Capability.READ, pane.id)

    return may_read


async def find(call: Call, query: Query, limit: int) -> list[Recorded]:
    """Newest first, and only what the caller may read."""
    query = dataclasses.replace(query, may_read=readable_panes(call))
    return await call.services.record.read(lambda db: list(queries.find(db, query, limit)))


async def find_one(call: Call, query: Query) -> Recorded | None:
    """The block that the query names, or else the newest that it finds."""
    found = await find(call, query, _SHOWN if query.block else 1)
    if len(found) > 1:
        candidates = "\n".join(each.row.id for each in found)
        raise Ambiguous(f"{query.block!r} matches more than one block:\n{candidates}")
    return found[0] if found else None


async def find_recorded(call: Call, request: Request) -> bool:
    """For a block or a pane that the workspace does not have: whether the record has it."""
    if not isinstance(request, ListBlocks | ReadBlock | SearchBlock):
        return False
    block, pane = getattr(request, "block_id", None), request.pane_id
    # A label stands for an open pane only. Several closed ones may have had it.
    if block is None and not (pane and pane.startswith("pane:")):
        return False
    query = Query(block=block, pane=pane)
    call.recorded = await find_one(call, query)
    # As for an open pane, only a full id tells a token that something is there.
    is_full_id = ":" in (block or pane or "")
    may_be_hidden = call.recorded is None and is_full_id and readable_panes(call) is not None
    if may_be_hidden and await call.services.record.read(
        lambda db: any(queries.find(db, query, 1))
    ):
        raise Forbidden(f"the token's {Capability.READ} does not cover this pane")
    return call.recorded is not None


def history_block(recorded: Recorded) -> HistoryBlock:
    row = recorded.row
    end = now_ms() if row.is_running else row.ended_at or row.started_at
    return HistoryBlock(
        row.id,
        row.pane_id,
        row.command,
        "running" if row.is_running else "finished",
        row.exit_code,
        end - row.started_at,
        timestamp(row.started_at / 1000),
        row.cwd,
        row.actor,
        "token" if row.token_id else "person" if row.actor == PERSON.name else "operator",
        row.method,
        UNSET if row.program_exit_code is None else row.program_exit_code,
        pane_label=recorded.pane_label,
        host=row.host,
        token_id=row.token_id,
        ended_at=None if row.ended_at is None else timestamp(row.ended_at / 1000),
    )


async def notices(services: Services) -> list[Notice]:
    rows = await services.record.notices()
    return [Notice(timestamp(row.time / 1000), row.kind, row.message) for row in rows]
