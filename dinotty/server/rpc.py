"""The control API: one client's JSON-RPC 2.0 conversation, whatever carries it."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from dinotty.access.principal import Principal
from dinotty.api.catalog import METHODS
from dinotty.api.declaration import Method
from dinotty.api.dispatch import dispatch, subscribe
from dinotty.api.services import Services
from dinotty.errors import (
    DinottyError,
    Forbidden,
    LimitReached,
    NotFound,
    Unauthenticated,
)
from dinotty.protocol.base import Done, Request
from dinotty.protocol.spelling import to_control
from dinotty.server import wire
from dinotty.server.channel import Channel
from dinotty.server.failures import CODES, tellable

MAX_SUBSCRIPTIONS = 64
MAX_WAITS = 256
# Other calls can linger too, such as typing into a program that does not read.
MAX_CALLS = 1024
# Bytes of all their requests, which are kept until they end.
MAX_PENDING_SIZE = 4 * wire.MAX_MESSAGE
# How long short calls may take to finish once the client has sent its last line, as `nc` does.
PARTING_GRACE = 5

# The protocol's own codes.
PARSE_ERROR, NOT_A_REQUEST, NO_SUCH_METHOD = -32700, -32600, -32601

CallId = int | float | str | None
Task = asyncio.Task[None]


class _Envelope(Struct):
    method: str
    jsonrpc: Literal["2.0"] = "2.0"
    # Without one it is a notification, which gets no answer.
    id: CallId | UnsetType = UNSET
    params: Any = None


class _Login(Request):
    token: str


class _CancelCall(Request):
    id: CallId


class _CancelSubscription(Request):
    subscription: int


@dataclass
class _Pending:
    id: CallId | UnsetType
    method: Method
    size: int
    # For a subscription: what its notifications are marked with, and whether they have begun.
    number: int
    relaying: bool = False


class Connection:
    """Calls run side by side, and start in the order in which they came."""

    def __init__(
        self,
        services: Services,
        channel: Channel,
        principal: Principal | None,
        identify: Callable[[str], Principal | None],
    ) -> None:
        """`principal` calls until `auth.login`, whose token `identify` looks up."""
        self._services = services
        self._channel = channel
        self._principal = principal
        self._identify = identify
        self._tried_login = False
        self._has_left = False
        self._tasks: set[Task] = set()
        # Those tasks but the ones that have only their last message left to send.
        self._pending: dict[Task, _Pending] = {}
        self._numbers = itertools.count(1)

    async def log_in_first(self) -> Principal | None:
        """Take one message, and tell who logged in with it, if anyone."""
        return self._principal if await self._take_message() else None

    async def serve(self) -> None:
        try:
            while await self._take_message():
                pass
            self._has_left = True
            self._cancel(lambda call: call.method.waits or call.method.subscribes)
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=PARTING_GRACE)
                await self._channel.flush()
        finally:
            # Forgotten first, so that they end without a word to a client that may not be reading.
            self._pending.clear()
            for task in self._tasks:
                task.cancel()

    async def _take_message(self) -> bool:
        call_id: CallId | UnsetType = None
        code: int | None = PARSE_ERROR
        try:
            data = await self._channel.receive()
            if data is None:
                return False
            if data.isspace():
                return True
            message = wire.decode(data)
            code = NOT_A_REQUEST
            if isinstance(named := wire.as_object(message).get("id"), int | str):
                call_id = named
            envelope = wire.convert(message, _Envelope)
            call_id = envelope.id
            known = envelope.method in METHODS or envelope.method in _OWN_METHODS
            code = None if known else NO_SUCH_METHOD
            if not known:
                raise NotFound("method not found", envelope.method)
            await self._begin(envelope, len(data))
        except DinottyError as error:
            await self._answer(call_id, error=_describe(error, code))
        return True

    async def _begin(self, envelope: _Envelope, size: int) -> None:
        params = {} if envelope.params is None else envelope.params
        if own := _OWN_METHODS.get(envelope.method):
            own(self, params)
            await self._answer(envelope.id, result=Done())
            return
        if self._principal is None:
            raise Unauthenticated("call auth.login with a valid token first")
        method = METHODS[envelope.method]
        self._check_limits(method, size)
        task = asyncio.create_task(self._call(self._principal, params))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        self._pending[task] = _Pending(envelope.id, method, size, next(self._numbers))

    def _check_limits(self, method: Method, size: int) -> None:
        pending = [each.method for each in self._pending.values()]
        if method.subscribes:
            if sum(each.subscribes for each in pending) >= MAX_SUBSCRIPTIONS:
                raise LimitReached(f"a connection holds at most {MAX_SUBSCRIPTIONS} subscriptions")
        elif method.waits and sum(e.waits and not e.subscribes for e in pending) >= MAX_WAITS:
            raise LimitReached(f"a connection holds at most {MAX_WAITS} pending waits")
        if len(pending) >= MAX_CALLS:
            raise LimitReached(f"a connection holds at most {MAX_CALLS} pending calls")
        if size + sum(each.size for each in self._pending.values()) > MAX_PENDING_SIZE:
            mebibytes = MAX_PENDING_SIZE >> 20
            raise LimitReached(f"a connection holds at most {mebibytes} MiB of pending requests")

    async def _call(self, principal: Principal, params: object) -> None:
        task = asyncio.current_task()
        assert task is not None
        call = self._pending[task]
        # In no variable, which would keep a large result for as long as the client does not read.
        await self._conclude(task, call, await self._outcome(task, principal, params))

    async def _outcome(self, task: Task, principal: Principal, params: object) -> dict[str, object]:
        call = self._pending[task]
        outcome: dict[str, object] = {}
        try:
            if call.method.subscribes:
                relay = partial(self._relay, call, principal)
                await subscribe(self._services, principal, call.method, params, relay)
            else:
                result = await dispatch(
                    self._services, principal, call.method, params, has_left=lambda: self._has_left
                )
                outcome["result"] = to_control(result)
        except asyncio.CancelledError:
            if task not in self._pending:
                raise
            if not call.relaying:
                outcome["error"] = _describe(DinottyError("the call was cancelled"))
        except Exception as error:
            outcome["error"] = _describe(error)
        return outcome

    def _conclude(self, task: Task, call: _Pending, outcome: dict[str, object]) -> Awaitable[None]:
        self._pending.pop(task, None)
        if call.relaying:
            return self._notify("subscription.end", call.number, **outcome)
        return self._answer(call.id, **outcome)

    async def _relay(
        self, call: _Pending, principal: Principal, items: AsyncIterator[Struct]
    ) -> None:
        call.relaying = True
        await self._answer(call.id, result={"subscription": call.number})
        async for item in items:
            # Nothing else notices a switch turned off by hand, or an expiry during a suspend.
            self._services.gate.check(principal, switched=False)
            await self._notify("subscription.item", call.number, item=to_control(item))

    def _answer(self, call_id: CallId | UnsetType, **outcome: object) -> Awaitable[None]:
        if call_id is UNSET:
            return asyncio.sleep(0)
        return self._channel.send({"jsonrpc": "2.0", "id": call_id, **outcome})

    async def _notify(self, name: str, number: int, **content: object) -> None:
        params = {"subscription": number, **content}
        await self._channel.send({"jsonrpc": "2.0", "method": name, "params": params})

    def _log_in(self, params: object) -> None:
        if self._tried_login:
            raise Forbidden("a connection logs in only once")
        # Even a failure gives up the owner's power, since more calls may be on their way.
        self._tried_login, self._principal = True, None
        self._principal = self._identify(wire.convert(params, _Login).token)
        if self._principal is None:
            raise Unauthenticated("the token is wrong, revoked or expired")

    def _cancel_call(self, params: object) -> None:
        wanted = wire.convert(params, _CancelCall).id
        self._cancel(lambda call: call.id == wanted)

    def _cancel_subscription(self, params: object) -> None:
        wanted = wire.convert(params, _CancelSubscription).subscription
        self._cancel(lambda call: call.relaying and call.number == wanted)

    def _cancel(self, chosen: Callable[[_Pending], bool]) -> None:
        """Finding none is no error: a call may end while its cancellation is on the way."""
        for task, call in self._pending.items():
            if chosen(call):
                task.cancel()


# These act on the connection, and so are not in the catalog.
_OWN_METHODS: dict[str, Callable[[Connection, object], None]] = {
    "auth.login": Connection._log_in,
    "call.cancel": Connection._cancel_call,
    "subscription.cancel": Connection._cancel_subscription,
}


def _describe(error: Exception, code: int | None = None) -> dict[str, object]:
    told = tellable(error)
    data = {"code": told.code, "reason": told.reason} if told.reason else {"code": told.code}
    return {"code": code or CODES[told.code].rpc, "message": str(told), "data": data}
