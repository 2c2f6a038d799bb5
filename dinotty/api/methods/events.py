"""The events of the catalog, and the two views of their one stream: control API and Open API."""

import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from dinotty.access.principal import Capability, Principal
from dinotty.api.declaration import Call, method
from dinotty.api.services import Services
from dinotty.api.shapes import block_info, status_info, timestamp
from dinotty.errors import Forbidden, InvalidRequest
from dinotty.pane.events import Event
from dinotty.protocol.events import (
    BlockFinished,
    CwdChanged,
    Dropped,
    Kind,
    Nothing,
    Notification,
    OfTab,
    PaneExited,
    ProgramStatusChanged,
    Subscribe,
    TitleChanged,
)

# Characters of a command's output in a `command_finished` event.
_EVENT_OUTPUT = 4096


@dataclass(frozen=True)
class EventType:
    description: str
    payload: type[Struct]
    # Makes the payload from the event, given whether the subscriber may see the pane's text.
    build: Callable[[Any, bool], Struct]
    needs: Capability = Capability.LIST


def _plain(description: str) -> EventType:
    return EventType(description, Nothing, lambda event, text: Nothing())


def _of_tab(description: str) -> EventType:
    return EventType(description, OfTab, lambda event, text: OfTab(event.detail))


EVENTS: dict[Kind, EventType] = {
    Kind.BLOCK_FINISHED: EventType(
        "A command ended.",
        BlockFinished,
        lambda event, text: BlockFinished(block_info(event.pane_id, event.detail, text=text)),
    ),
    Kind.BELL: _plain("A pane rang the bell."),
    Kind.TITLE_CHANGED: EventType(
        "A pane's title changed.",
        TitleChanged,
        lambda event, text: TitleChanged(event.detail if text else None),
    ),
    Kind.CWD_CHANGED: EventType(
        "A pane's working folder changed.",
        CwdChanged,
        lambda event, text: CwdChanged(event.detail if text else None),
    ),
    Kind.STATUS_CHANGED: EventType(
        "A program reported its status through OSC 7501, or the status was cleared.",
        ProgramStatusChanged,
        lambda event, text: ProgramStatusChanged(status_info(event.detail)),
        Capability.READ,
    ),
    Kind.PANE_CREATED: _of_tab("A pane was opened."),
    Kind.PANE_EXITED: EventType(
        "A pane's program exited. The pane stays, detached, until it is closed.",
        PaneExited,
        lambda event, text: PaneExited(event.detail),
    ),
    Kind.PANE_CLOSED: _of_tab("A pane was closed."),
    Kind.TAB_CREATED: _of_tab("A tab was opened. The event's pane is its first."),
    Kind.TAB_CLOSED: _of_tab("A tab was closed. The event's pane was its last."),
    Kind.CLIENT_ATTACHED: _plain("A viewer connected."),
    Kind.CLIENT_DETACHED: _plain("A viewer went away."),
    Kind.DROPPED: EventType(
        "Events may be missing here: the subscriber read too slowly, or the daemon was replaced.",
        Dropped,
        lambda event, text: Dropped(event.detail),
    ),
}


def _payload(event: Event, principal: Principal) -> Struct:
    return EVENTS[event.kind].build(event, principal.may(Capability.READ, event.pane_id))


@method("events.subscribe", Capability.LIST, example={"kinds": ["block.finished"]})
async def subscribe(call: Call, request: Subscribe) -> AsyncIterator[Notification]:
    """Send events as they happen."""
    kinds = set(request.kinds or EVENTS)
    if unknown := kinds - EVENTS.keys():
        raise InvalidRequest(f"unknown event type {min(unknown)!r}; there are {', '.join(EVENTS)}")
    only = None if request.pane_id is None else call.finder.pane(request.pane_id).id
    principal = call.principal
    if only and not principal.may(Capability.LIST, only):
        raise Forbidden(f"the token's {Capability.LIST} does not cover this pane")

    def wants(event: Event) -> bool:
        return event.kind is Kind.DROPPED or (
            event.kind in kinds
            and only in (None, event.pane_id)
            and principal.may(EVENTS[event.kind].needs, event.pane_id)
        )

    events = call.cleanup.enter_context(call.workspace.events.subscribe(wants))
    if request.resumed:
        age = None if request.waited is None else request.waited / 1000
        for missed in call.workspace.missed_events.since(age):
            events.offer(missed)
    return (
        Notification(event.kind, timestamp(event.time), event.pane_id, _payload(event, principal))
        async for event in events
    )


@contextmanager
def open_api_events(
    services: Services, principal: Principal
) -> Iterator[AsyncIterator[dict[str, object]]]:
    """Events as `/ws/events` pushes them. They need no capability, but their text does."""

    def wants(event: Event) -> bool:
        needs = EVENTS[event.kind].needs
        if needs is not Capability.LIST:
            return principal.may(needs, event.pane_id)
        is_confined = principal.scopes or principal.profile
        return not is_confined or event.pane_id is None or principal.reaches(event.pane_id)

    with services.workspace.events.subscribe(wants) as events:
        yield (_open_api_event(services, principal, event) async for event in events)


def _open_api_event(services: Services, principal: Principal, event: Event) -> dict[str, object]:
    payload = _payload(event, principal)
    if not isinstance(payload, BlockFinished):
        name = re.sub(r"\.|(?=[A-Z])", "_", event.kind).lower()
        return {"event": name, "data": {"pane_id": event.pane_id, **msgspec.to_builtins(payload)}}
    info = payload.block
    pane = services.workspace.panes.get(info.pane_id)
    block = pane and pane.history.blocks.get(info.id)
    excerpt = None
    if block and principal.may(Capability.READ, info.pane_id):
        excerpt = block.excerpt(_EVENT_OUTPUT)
    data = {
        "pane_id": info.pane_id,
        "block_id": info.id,
        "command": info.command,
        "exit_code": -1 if info.exit_code is None else info.exit_code,
        "duration_ms": info.duration_ms,
        "stdout": excerpt.head + excerpt.tail if excerpt else "",
        "truncated": excerpt is None or excerpt.gap is not None,
        "method": info.method,
    }
    if info.program_exit_code:
        data["program_exit_code"] = info.program_exit_code
    return {"event": "command_finished", "data": data}
