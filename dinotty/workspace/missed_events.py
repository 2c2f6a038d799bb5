"""The events between the end of one daemon's subscriptions and their renewal with the next."""

import asyncio
import time
from contextlib import ExitStack, suppress
from typing import Any

import msgspec
from msgspec import Struct

from dinotty.history.blocks import Block
from dinotty.history.saved_blocks import SavedBlock
from dinotty.pane.events import Event, Events, Subscriber
from dinotty.protocol.events import Kind
from dinotty.terminal import ProgramStatus

# Seconds for which a new daemon records events, which is as long as clients wait for it.
_KEPT_FOR = 30.0


class _SavedEvent(Struct):
    kind: Kind
    pane_id: str | None
    # A SavedBlock for a block, and otherwise as the event has it.
    detail: Any
    text_size: int
    time: float


class _Saved(Struct):
    # When the daemon that saved them began, on the monotonic clock.
    began: float
    events: list[_SavedEvent]


class MissedEvents:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._began = time.monotonic()
        self._recording = ExitStack()
        self._record: Subscriber | None = None
        self._expiry: asyncio.TimerHandle | None = None
        # When the previous daemon began. None if it saved no events.
        self._predecessor_began: float | None = None

    def take_over(self, saved: bytes) -> None:
        """Go on from what the previous daemon saved, which after a crash is nothing."""
        record = self._begin()
        self._expiry = asyncio.get_running_loop().call_later(_KEPT_FOR, self._end)
        with suppress(ValueError):
            carried = msgspec.msgpack.decode(saved, type=_Saved)
            for event in carried.events:
                record.offer(_loaded(event))
            self._predecessor_began = carried.began

    def on_subscriptions_ended(self) -> None:
        has_lost_some = self._events.has_unread(besides=self._record)
        record = self._begin()
        if has_lost_some:
            record.offer(Event(Kind.DROPPED))

    def save(self) -> bytes:
        events = list(map(_saved, self._recorded()))
        return msgspec.msgpack.encode(_Saved(self._began, events))

    def since(self, age: float | None) -> list[Event]:
        """For a subscription that a restart ended, made `age` seconds ago. None: it broke off."""
        began = self._predecessor_began
        is_whole = age is not None and began is not None and time.monotonic() - age >= began
        return self._recorded() if is_whole else [Event(Kind.DROPPED), *self._recorded()]

    def _recorded(self) -> list[Event]:
        return self._record.unread() if self._record else []

    def _begin(self) -> Subscriber:
        self._end()
        self._record = self._recording.enter_context(self._events.subscribe(lambda event: True))
        return self._record

    def _end(self) -> None:
        if self._expiry:
            self._expiry.cancel()
        self._recording.close()
        self._record = self._predecessor_began = None


def _saved(event: Event) -> _SavedEvent:
    detail = event.detail
    if isinstance(detail, Block):
        detail = msgspec.structs.replace(detail.facts(), command=detail.command)
    return _SavedEvent(event.kind, event.pane_id, detail, event.text_size, event.time)


def _loaded(saved: _SavedEvent) -> Event:
    detail = saved.detail
    if saved.kind is Kind.BLOCK_FINISHED:
        detail = Block.load(msgspec.convert(detail, SavedBlock))
    elif saved.kind is Kind.STATUS_CHANGED and detail:
        detail = msgspec.convert(detail, ProgramStatus)
    return Event(saved.kind, saved.pane_id, detail, saved.text_size, saved.time)
