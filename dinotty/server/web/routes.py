"""Every HTTP route: the catalog's, and the few that are not methods. Closed, unless listed open."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any

from aiohttp import web

from dinotty.access.principal import Capability, Principal
from dinotty.api.catalog import METHODS
from dinotty.api.declaration import Method, Route
from dinotty.api.dispatch import dispatch
from dinotty.api.services import Services
from dinotty.errors import InvalidRequest, TooLarge
from dinotty.server.pieces import has_long_text
from dinotty.server.web import openapi
from dinotty.server.web.bodies import LongReply, file_reply, read_body, reply
from dinotty.server.web.credentials import Carrier, Credentials
from dinotty.server.web.http_protocol import protocol_of
from dinotty.server.web.viewer import viewer_routes
from dinotty.server.web.websockets import serve_control, serve_events

# Bytes of a body that needs no turn, and seconds for which a larger one may keep its turn.
_SMALL_BODY = 64 * 1024
_UPLOAD_TIMEOUT = 60

ClosedHandler = Callable[[web.Request, Principal], Awaitable[web.StreamResponse]]


def open_routes(services: Services, credentials: Credentials) -> list[web.RouteDef]:
    """What anyone on this computer may ask for, without a credential."""
    document = cache(partial(openapi.document, services.addresses.url, credentials.cookie_name))

    async def describe(request: web.Request) -> web.Response:
        return reply(document())

    return [
        web.get("/openapi.json", describe),
        web.post("/api/auth", credentials.log_in),
        *viewer_routes(credentials),
    ]


def closed_routes(services: Services, credentials: Credentials) -> list[web.RouteDef]:
    def closed(
        verb: str,
        path: str,
        handler: ClosedHandler,
        carriers: Carrier = Carrier.HEADER | Carrier.COOKIE,
    ) -> web.RouteDef:
        async def admit(request: web.Request) -> web.StreamResponse:
            principal = await credentials.identify(request, carriers)
            if (slot := protocol_of(request).slot).caller != principal.id:
                slot.used(principal.id)
            return await handler(request, principal)

        return (
            web.get(path, admit, allow_head=False)
            if verb == "GET"
            else web.route(verb, path, admit)
        )

    # aiohttp tries the routes of panes one by one, and those that type are called the most.
    methods = sorted(
        METHODS.values(), key=lambda each: (each.needs is not Capability.WRITE, not each.waits)
    )
    return [
        *(
            closed(route.verb, route.path, partial(_call, services, method, route), ~Carrier.QUERY)
            for method in methods
            for route in method.routes
        ),
        closed("DELETE", "/api/auth", credentials.log_out),
        closed("GET", "/api/control", partial(serve_control, services)),
        closed(
            "GET", "/ws/events", partial(serve_events, services), Carrier.HEADER | Carrier.QUERY
        ),
    ]


async def _read_in_turn(request: web.Request, principal: Principal) -> dict[str, Any]:
    try:
        async with (
            protocol_of(request).connections.upload_turn(principal.id),
            asyncio.timeout(_UPLOAD_TIMEOUT),
        ):
            return await read_body(request)
    except TimeoutError:
        raise InvalidRequest(f"the request's body took over {_UPLOAD_TIMEOUT} seconds") from None


async def _call(
    services: Services, method: Method, route: Route, request: web.Request, principal: Principal
) -> web.StreamResponse:
    length = request.content_length
    is_small = not request.body_exists if length is None else length <= _SMALL_BODY
    try:
        body = await (read_body(request) if is_small else _read_in_turn(request, principal))
    except (InvalidRequest, TooLarge):
        services.gate.check(principal, switched=route.switched)  # That refusal comes first.
        raise
    params = {**request.query, **body, **request.match_info}
    result = await dispatch(services, principal, method, params, route)
    if route.media_type:
        return file_reply(base64.b64decode(result.data), route.media_type)
    return (LongReply if has_long_text(result) else reply)(result, route.status)
