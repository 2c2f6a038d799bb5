"""How a method is declared: its name, types, capability, routes and example, in one place."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from msgspec import Struct

from dinotty.access.principal import Capability, Principal
from dinotty.api.services import Services
from dinotty.history.blocks import Actor, Block
from dinotty.history.record.queries import Recorded
from dinotty.pane.pane import Pane
from dinotty.protocol.base import Request
from dinotty.workspace import Tab, Workspace
from dinotty.workspace.targets import Finder


@dataclass
class Call:
    """One authorized call, with the things that its request names already found."""

    services: Services
    principal: Principal
    # Set for OnPane and OnBlock requests, and for OnTab requests.
    pane: Pane = field(init=False)
    tab: Tab = field(init=False)
    block: Block | None = None
    # In place of `pane` and `block`, if only the record has what the request names.
    recorded: Recorded | None = None
    # Raises if the caller may no longer do this: its token can expire, or its pane be held.
    authorize: Callable[[], None] = lambda: None
    # Tells the audit log that a run is about to be handed over. If it raises, nothing may run.
    on_hand_over: Callable[[Block], None] = lambda block: None
    # Tells it of each command that the call's keys have begun, perhaps long after the call.
    on_typed_command: Callable[[Block], None] | None = None
    # Takes the place of `Pane.type` for a caller whose keys may need consent.
    guarded_typing: Callable[[bytes, Actor], Awaitable[None]] | None = None
    # Whether the caller has closed its connection, though the call has not been cancelled.
    has_left: Callable[[], bool] = lambda: False
    # Unwound when a subscription ends.
    cleanup: ExitStack = field(default_factory=ExitStack)

    async def type(self, keys: bytes, actor: Actor) -> None:
        """Type the caller's keys into `pane`. A handler types them by no other way."""
        with self.pane.recorder.typed_lines.followed(actor, self.on_typed_command):
            if self.guarded_typing:
                await self.guarded_typing(keys, actor)
            else:
                self.pane.type(keys, actor)

    @property
    def workspace(self) -> Workspace:
        return self.services.workspace

    @property
    def finder(self) -> Finder:
        return Finder(self.workspace, self.principal.reaches)


@dataclass(frozen=True)
class Route:
    """A way to call a method over HTTP. Path and query parameters are fields of its request."""

    verb: Literal["GET", "POST", "PUT", "DELETE"]
    path: str
    status: int = 200
    # Part of the Open API, which the switch closes even to the operator.
    switched: bool = False
    operator_only: bool = False
    # The reply is the result's base64 `data`, decoded, as this type, and not JSON.
    media_type: str | None = None


Handler = Callable[[Call, Any], Awaitable[Any]]


@dataclass(frozen=True)
class Method:
    """An entry of the catalog."""

    name: str
    description: str
    # None: the operator alone may call it.
    needs: Capability | None
    request: type[Request]
    # For a subscription, the type of each item.
    result: type[Struct]
    subscribes: bool
    # It may stay pending for long, and counts against a connection's limit of waits.
    waits: bool
    # It types into a pane, and so first awaits this, until the pane is ready for that.
    after: Callable[[Pane], Awaitable[None]] | None
    routes: Sequence[Route]
    # A request in the control API's spelling, on a pane and a tab that are both labelled `build`.
    example: Mapping[str, object]
    handler: Handler


def method(
    name: str,
    needs: Capability | None,
    *routes: Route,
    example: Mapping[str, object],
    waits: bool = False,
    after: Callable[[Pane], Awaitable[None]] | None = None,
) -> Callable[[Handler], Method]:
    """Declare a method. Its types are the handler's annotations, its description the docstring.

    A handler that returns an AsyncIterator declares a subscription.
    """

    def declare(handler: Handler) -> Method:
        _, request, result = handler.__annotations__.values()
        subscribes = getattr(result, "__origin__", None) is AsyncIterator
        if subscribes:
            (result,) = get_args(result)
        description = inspect.cleandoc(handler.__doc__ or "")
        return Method(
            name,
            description,
            needs,
            request,
            result,
            subscribes,
            waits,
            after,
            routes,
            example,
            handler,
        )

    return declare
