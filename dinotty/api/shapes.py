"""The types that several methods and events share, and how each is made from the workspace's."""

from datetime import UTC, datetime

from msgspec import UNSET

from dinotty.access.principal import Principal
from dinotty.detection.input_watch import Wanted
from dinotty.errors import InvalidRequest
from dinotty.history.blocks import PERSON, Actor, Block
from dinotty.history.segments import Cursor
from dinotty.pane.pane import Pane
from dinotty.protocol.blocks import BlockInfo, InputWanted
from dinotty.protocol.overview import StatusInfo
from dinotty.protocol.screens import Size
from dinotty.terminal import ProgramStatus

# A cursor ends in this much of its pane's id, so that another pane can refuse it.
_CURSOR_TAG = 6


def timestamp(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def actor_of(principal: Principal, *, by_hand: bool = False) -> Actor:
    if principal.acts_for_token:
        return Actor(principal.name, principal.id)
    return PERSON if by_hand else Actor(principal.name)


def cursor_text(pane: Pane, cursor: Cursor) -> str:
    return f"{cursor}-{pane.id[-_CURSOR_TAG:]}"


def cursor_from(pane: Pane, text: str) -> Cursor:
    place, _, tag = text.partition("-")
    cursor = Cursor.parse(place)
    if cursor is None or not pane.id.endswith(tag) or not pane.history.has_reached(cursor):
        message = f"{text[:80]!r} is not a cursor that this pane gave out"
        raise InvalidRequest(message, reason="unknownCursor")
    return cursor


def size_of(pane: Pane) -> Size:
    return Size(pane.terminal.cols, pane.terminal.rows)


def input_wanted(wanted: Wanted | None) -> InputWanted | None:
    if wanted is None:
        return None
    return InputWanted(wanted.kind, wanted.prompt, wanted.evidence, wanted.is_guess or UNSET)


def status_info(status: ProgramStatus | None) -> StatusInfo | None:
    return StatusInfo(status.state, status.kind, status.message) if status else None


def block_info(pane_id: str, block: Block, *, text: bool = True) -> BlockInfo:
    return BlockInfo(
        block.id,
        pane_id,
        block.command if text else "",
        block.state,
        block.exit_code,
        block.duration_ms,
        timestamp(block.started_at),
        block.cwd if text else None,
        block.actor.name,
        "token" if block.actor.token_id else "person" if block.actor == PERSON else "operator",
        block.method,
        block.program_exit_code or UNSET,
    )
