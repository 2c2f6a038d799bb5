"""Serves and opens local connections as asyncio streams."""

import asyncio
import sys
from asyncio import StreamReader, StreamWriter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

if sys.platform == "win32":
    from dinotty_platform.local_socket import pipe_streams as system
else:
    from dinotty_platform.local_socket import unix_streams as system


@asynccontextmanager
async def serve(
    address: str,
    on_connection: Callable[[StreamReader, StreamWriter], Awaitable[None]],
    limit: int,
) -> AsyncIterator[None]:
    """Accept this user's connections, whose lines may be `limit` bytes long.

    A connection is closed when its handler returns. Leaving cancels the handlers that still run.
    Raises OSError if the address is in use.
    """
    handlers: set[asyncio.Task[None]] = set()

    async def handle(reader: StreamReader, writer: StreamWriter) -> None:
        with suppress(ConnectionError):
            await on_connection(reader, writer)

    def accept(reader: StreamReader, writer: StreamWriter) -> None:
        handler = asyncio.create_task(handle(reader, writer))
        handlers.add(handler)
        handler.add_done_callback(handlers.discard)
        handler.add_done_callback(lambda _: writer.close())

    try:
        async with system.listen(address, accept, limit):
            yield
    finally:
        for handler in handlers:
            handler.cancel()
        if handlers:
            await asyncio.wait(handlers)


async def open_connection(address: str, limit: int) -> tuple[StreamReader, StreamWriter]:
    """Connect to this user's server.

    Raises FileNotFoundError or ConnectionRefusedError if there is none, and PermissionError if it
    is another user's.
    """
    return await system.connect(address, limit)
