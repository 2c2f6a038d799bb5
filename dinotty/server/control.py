"""The control API's listeners: the owner's local socket, and TLS for remote clients."""

import asyncio
import socket
import ssl
from asyncio import StreamReader, StreamWriter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

from dinotty.access.grants import Grants
from dinotty.access.principal import Principal
from dinotty.api.auditing.calls import record_refusal
from dinotty.api.callers import local_caller
from dinotty.api.declaration import Call
from dinotty.api.services import Services
from dinotty.edited_file import read_text
from dinotty.errors import Unauthenticated, UnusableFile
from dinotty.protocol.base import Request
from dinotty.server import wire
from dinotty.server.channel import LineChannel
from dinotty.server.connections import Connections, Slot
from dinotty.server.outbox import Outbox
from dinotty.server.rpc import Connection
from dinotty_platform import local_socket

# How much of a line is taken at a time.
READ_SIZE = 64 * 1024
# Seconds before the next attempt, when a connection could not be accepted.
_ACCEPT_DELAY = 0.1


def serve_local(
    services: Services, outbox: Outbox, grants: Grants | None = None
) -> AbstractAsyncContextManager[Callable[[], Awaitable[None]]]:
    async def converse(reader: StreamReader, writer: StreamWriter) -> None:
        channel = LineChannel(reader, writer, outbox)
        caller = None
        with suppress(OSError):  # The client has already gone, and so has to log in.
            caller = local_caller(services, grants, local_socket.client_pid(writer))
        await Connection(services, channel, caller, identify).serve()

    def identify(secret: str) -> Principal | None:
        if ended := services.tokens.identify_ended(secret):
            refusal = Unauthenticated("the credential was revoked or has expired")
            record_refusal(Call(services, ended), "auth.login", Request(), [], refusal)
        return services.tokens.identify(secret)

    return local_socket.serve(services.addresses.socket, converse, READ_SIZE)


def tls_context(certificate: Path, key: Path) -> ssl.SSLContext:
    def refuse_password() -> bytes:
        raise UnusableFile(f"{key} is encrypted, and a daemon cannot ask for its password")

    for path, heading in ((certificate, "CERTIFICATE-----"), (key, "PRIVATE KEY-----")):
        if heading not in read_text(path):  # OpenSSL's own errors name no file.
            raise UnusableFile(f"{path} holds no {heading.strip('-').lower()} in PEM form")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, refuse_password)
    except ssl.SSLError as error:
        raise UnusableFile(f"{certificate} and {key} are damaged or no pair: {error}") from None
    return context


class TlsServer:
    """Accepts by itself, since asyncio's server tells of no connection before its handshake."""

    def __init__(
        self,
        services: Services,
        context: ssl.SSLContext,
        grants: Grants,
        connections: Connections,
        outbox: Outbox,
    ) -> None:
        self._services = services
        self._context = context
        self._grants = grants
        self._connections = connections
        self._outbox = outbox
        self._tasks: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def serving(self, listener: socket.socket) -> AsyncIterator[None]:
        # A peer that vanishes would otherwise keep its waits for ever.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        listener.setblocking(False)
        self._tasks.add(asyncio.create_task(self._accept_forever(listener)))
        try:
            yield
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _accept_forever(self, listener: socket.socket) -> None:
        while True:
            try:
                peer, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:
                await asyncio.sleep(_ACCEPT_DELAY)
                continue
            task = asyncio.create_task(self._serve(peer))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
            await asyncio.sleep(0)  # It takes its place, and may end another, before the next.

    async def _serve(self, peer: socket.socket) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None
        slot, reader = self._connections.admit(task.cancel), StreamReader(READ_SIZE)
        task.add_done_callback(lambda _: slot.release())
        protocol = asyncio.StreamReaderProtocol(reader)
        with suppress(OSError):
            transport, _ = await loop.connect_accepted_socket(
                lambda: protocol, peer, ssl=self._context
            )
            try:
                await self._converse(reader, StreamWriter(transport, protocol, reader, loop), slot)
            except BaseException:
                transport.abort()  # A closing would wait for the peer.
                raise

    async def _converse(self, reader: StreamReader, writer: StreamWriter, slot: Slot) -> None:
        channel = LineChannel(reader, writer, self._outbox, limit=wire.MAX_LOGIN)
        connection = Connection(self._services, channel, None, self._grants.identify)
        if principal := await connection.log_in_first():
            slot.used(principal.id)
            channel.limit = wire.MAX_MESSAGE
            await connection.serve()
        writer.close()
        await writer.wait_closed()
