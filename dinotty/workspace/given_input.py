"""Input whose callers are waiting for what comes of it, kept in the holder for the next daemon."""

import time
from contextlib import suppress

import msgspec
from msgspec import Struct

from dinotty.history.blocks import Actor
from dinotty.history.segments import Cursor
from dinotty.terminal import Position
from dinotty_platform.holder.client import Holder

_NAME = "answers"
# Seconds past its timeout for which a caller may still come back.
_GRACE = 60.0


class GivenInput(Struct):
    """How the pane stood when the input was given. The input itself is not kept."""

    pane_id: str
    cursor: Cursor
    # Where the output of the reply begins.
    since: Cursor
    # It has no Enter, and went to a prompt.
    only_edits: bool
    # The ids of the block that was added last, and of the one that ended last.
    latest_blocks: list[str]
    # The block that was running, with its count of crashes and the end of its output.
    running: tuple[str, int, Position | None] | None


class PendingAnswers:
    def __init__(self, holder: Holder) -> None:
        self._holder = holder
        # By caller and run key, each with its expiry on the monotonic clock.
        self._pending: dict[str, tuple[GivenInput, float]] = {}

    def load(self) -> None:
        with suppress(KeyError, ValueError):
            kind = dict[str, tuple[GivenInput, float]]
            self._pending = msgspec.msgpack.decode(self._holder.stored[_NAME], type=kind)

    def add(self, actor: Actor, run_key: str, given: GivenInput, timeout: float) -> None:
        now = time.monotonic()
        self._pending = {key: each for key, each in self._pending.items() if each[1] > now}
        self._pending[_key(actor, run_key)] = given, now + timeout + _GRACE
        self._holder.store(_NAME, msgspec.msgpack.encode(self._pending))

    def find(self, actor: Actor, run_key: str) -> GivenInput | None:
        found = self._pending.get(_key(actor, run_key))
        return found[0] if found else None

    def remove(self, actor: Actor, run_key: str) -> None:
        """The holder keeps it until the next is added, as a crash may yet take the reply."""
        self._pending.pop(_key(actor, run_key), None)


def _key(actor: Actor, run_key: str) -> str:
    return f"{actor.token_id or actor.name} {run_key}"
