"""The HTTP server: checks where each request comes from, and words every failure as JSON."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from dinotty.api.services import Services
from dinotty.server import wire
from dinotty.server.bodies import refusal, reply
from dinotty.server.credentials import Credentials
from dinotty.server.failures import tellable
from dinotty.server.routes import closed_routes, open_routes

# The gate has ended every call by then, so this is only for answers that nobody reads.
SHUTDOWN_TIMEOUT = 1


def application(services: Services) -> web.Application:
    credentials = Credentials(services)

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            credentials.check_site(request)
            return await handler(request)
        except web.HTTPError as error:
            allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
            return reply({"error": error.reason.lower()}, error.status, allowed)
        except ConnectionResetError:
            raise asyncio.CancelledError from None  # The client left in the middle of its request.
        except Exception as error:
            return refusal(tellable(error))

    app = web.Application(middlewares=[guard], client_max_size=wire.MAX_MESSAGE)
    app.add_routes([*open_routes(services, credentials), *closed_routes(services, credentials)])
    return app


class _Protocol(web.RequestHandler):
    def handle_error(
        self, request: web.BaseRequest, status: int = 500, *args: Any, **kwargs: Any
    ) -> web.StreamResponse:
        """aiohttp would log and echo the line that it cannot parse, with any token in it."""
        if status != 400:
            return super().handle_error(request, status, *args, **kwargs)
        response = reply({"error": "the request is not valid HTTP, or a header is too long"}, 400)
        response.force_close()
        return response


@asynccontextmanager
async def serve_http(services: Services, listeners: list[socket.socket]) -> AsyncIterator[None]:
    loop = asyncio.get_running_loop()
    runner = web.AppRunner(
        application(services), handler_cancellation=True, shutdown_timeout=SHUTDOWN_TIMEOUT
    )
    await runner.setup()
    assert runner.server is not None
    protocol = partial(_Protocol, runner.server, loop=loop, access_log=None, auto_decompress=False)  # type: ignore[arg-type]
    async with AsyncExitStack() as stack:
        stack.push_async_callback(runner.cleanup)
        for listener in listeners:
            server = await loop.create_server(protocol, sock=listener, backlog=socket.SOMAXCONN)
            stack.callback(server.close)
        yield
