"""Gathers every declared method, and declares the two that describe the rest."""

import pkgutil
from importlib import import_module
from typing import Any, Literal

import msgspec
from msgspec import Struct

from dinotty.access.principal import Capability
from dinotty.api import methods
from dinotty.api.declaration import Call, Method, method
from dinotty.api.methods.events import EVENTS
from dinotty.errors import NotFound
from dinotty.protocol.base import Request
from dinotty.protocol.catalog import Describe, Description, Entries, Entry
from dinotty.protocol.events import Kind
from dinotty.protocol.spelling import control_type


def entry(name: str) -> Entry:
    if found := METHODS.get(name):
        summary = found.description.partition("\n\n")[0].replace("\n", " ")
        kind: Literal["method", "subscription"] = "subscription" if found.subscribes else "method"
        return Entry(name, kind, summary, found.needs or "operator")
    if name in EVENTS:
        event = EVENTS[Kind(name)]
        return Entry(name, "event", event.description, event.needs)
    raise NotFound("no such method or event", repr(name[:80]))


def _schema(struct: type[Struct]) -> dict[str, Any]:
    return msgspec.json.schema(control_type(struct))


@method("api.list", Capability.LIST, example={})
async def list_api(call: Call, request: Request) -> Entries:
    """List the methods and events."""
    return Entries([entry(name) for name in sorted(METHODS)], [entry(kind) for kind in EVENTS])


@method("api.describe", Capability.LIST, example={"name": "pane.run"})
async def describe(call: Call, request: Describe) -> Description:
    """Give a method's or an event's schemas and examples."""
    brief = entry(request.name)
    head = brief.name, brief.kind, brief.summary, brief.needs
    if (found := METHODS.get(request.name)) is None:
        payload = _schema(EVENTS[Kind(request.name)].payload)
        return Description(*head, brief.summary, None, payload, [], [])
    schemas = _schema(found.request), _schema(found.result)
    routes = [f"{route.verb} {route.path}" for route in found.routes]
    return Description(*head, found.description, *schemas, [found.example], routes)


METHODS: dict[str, Method] = {
    each.name: each
    for module in pkgutil.iter_modules(methods.__path__)
    for each in vars(import_module(f"{methods.__name__}.{module.name}")).values()
    if isinstance(each, Method)
} | {each.name: each for each in (list_api, describe)}
