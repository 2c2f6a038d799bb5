"""The one way into a method: authorize, validate, find the target, audit, get consent, and act."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec

from dinotty.access.grants import grant_of
from dinotty.access.principal import Capability, Principal
from dinotty.api.auditing.calls import AuditedCall, record_refusal
from dinotty.api.consent.guard import Guard, secrets_named
from dinotty.api.declaration import Call, Method, Route
from dinotty.api.permission import check_panes
from dinotty.api.recorded import find_recorded
from dinotty.api.services import Services
from dinotty.api.validation import validate
from dinotty.errors import DinottyError, Forbidden, NotFound, Unauthenticated
from dinotty.pane.pane import Pane
from dinotty.protocol.base import NamesPane, OnBlock, OnTab, Request
from dinotty.protocol.blocks import ListBlocks, ReadBlock, SearchBlock
from dinotty.protocol.runs import WaitForBlock
from dinotty.protocol.spelling import control_type
from dinotty.protocol.tabs import CreateTab

_AUDITED = frozenset({Capability.WRITE, Capability.CREATE, Capability.KILL})

Follower = Callable[[AsyncIterator[msgspec.Struct]], Awaitable[None]]


async def dispatch(
    services: Services,
    principal: Principal,
    method: Method,
    params: object,
    route: Route | None = None,
    *,
    has_left: Callable[[], bool] = lambda: False,
) -> Any:
    """Call a method. With a route, `params` has the Open API's spelling; else the control API's."""
    return await _call(Call(services, principal, has_left=has_left), method, params, route)


async def subscribe(
    services: Services, principal: Principal, method: Method, params: object, follow: Follower
) -> None:
    """Open a subscription, which lasts until `follow` returns. That misses nothing."""
    await _call(Call(services, principal), method, params, None, follow)


async def _call(
    call: Call, method: Method, params: object, route: Route | None, follow: Follower | None = None
) -> Any:
    principal, gate = call.principal, call.services.gate
    switched = route is not None and route.switched
    needs = None if route and route.operator_only else method.needs
    is_audited = principal.acts_for_token and method.needs in _AUDITED
    request, panes, audited = Request(), list[Pane](), None

    def authorize() -> None:
        # No timer notices an expiry that a jump of the clock has brought.
        gate.check(principal, switched=switched)
        if needs:
            _authorize(call, needs, request, panes)

    try:
        with gate.hold(principal, switched=switched), call.cleanup:
            if not (principal.holds(needs) if needs else principal.is_operator):
                raise Forbidden(_what_is_lacking(principal, needs))
            request = _validate(method, params, route)
            try:
                panes = _find_targets(call, request)
            except NotFound:
                if not await find_recorded(call, request):
                    raise
            call.authorize = authorize
            if needs:
                _authorize(call, needs, request, panes)
            # Before the audit, which must know what the text will be typed into.
            if method.after:
                await method.after(call.pane)
                authorize()
            if is_audited:
                audited = AuditedCall(call, method.name, request, panes)
            if (is_audited and principal.ask) or secrets_named(request):
                result = await Guard(call, request).run(method.handler)
            else:
                result = await method.handler(call, request)
            if method.waits or method.after:
                gate.check(principal, switched=switched)
            if follow:
                await follow(result)
    except BaseException as error:
        if audited:
            audited.end(None, error)
        elif is_audited or (
            principal.acts_for_token and isinstance(error, Forbidden | Unauthenticated)
        ):
            with suppress(DinottyError):  # The refusal may have come before these were known.
                request = _validate(method, params, route)
                panes = _find_targets(call, request)
            record_refusal(call, method.name, request if is_audited else Request(), panes, error)
        raise
    if audited:
        audited.end(result, None)
    return result


def _validate(method: Method, params: object, route: Route | None) -> Request:
    expected = method.request if route else control_type(method.request)
    return validate(params, expected, from_text=route is not None and route.verb == "GET")


def _authorize(call: Call, needs: Capability, request: Request, panes: list[Pane]) -> None:
    principal = call.principal
    check_panes(call.workspace, principal, needs, panes)
    opens_its_own = isinstance(request, CreateTab) and principal.covers_own(needs)
    if needs in _AUDITED and not (panes or opens_its_own or principal.may(needs, None)):
        raise Forbidden(f"the token's {needs} covers only some panes")


def _what_is_lacking(principal: Principal, needs: Capability | None) -> str:
    if principal.kind == "remote":
        if needs:
            return f"the token lacks the grant {grant_of(needs)!r}"
        return "no grant allows this: only the operator may, on that computer or over ssh://"
    if needs:
        return f"the token lacks the capability {needs}"
    return "only the operator may do this, with the global token"


def _find_targets(call: Call, request: Request) -> list[Pane]:
    """Fill in what the request names, and return the panes that it touches."""
    finder = call.finder
    or_closed = isinstance(request, ListBlocks | ReadBlock | SearchBlock)
    if isinstance(request, OnBlock) and request.block_id is not None:
        or_closed = or_closed or isinstance(request, WaitForBlock)
        call.pane, call.block = finder.block(request.block_id, or_closed=or_closed)
        named = request.pane_id
        if named is not None and finder.pane(named, or_closed=or_closed) is not call.pane:
            raise NotFound("block not found", "it is in another pane")
        return [call.pane]
    if isinstance(request, NamesPane):
        call.pane = finder.pane(request.pane_id, or_closed=or_closed)
        if or_closed:
            return [call.pane]
        call.tab = call.workspace.tab_of(call.pane)
        tab_target = getattr(request, "tab_id", None)
        if tab_target is not None and finder.tab(tab_target) is not call.tab:
            raise NotFound("pane not found", "it is in another tab")
        return [call.pane]
    if isinstance(request, OnTab):
        call.tab = finder.tab(request.tab_id)
        return call.tab.panes()
    return []
