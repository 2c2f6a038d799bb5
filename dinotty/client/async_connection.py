"""An asyncio connection to a daemon's control API, on which calls run side by side."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from dinotty.client import messages
from dinotty.client.connection import ended, unreachable
from dinotty.client.endpoints import Endpoint, Local, Ssh, Tls
from dinotty.errors import DinottyError
from dinotty_platform import local_socket

if TYPE_CHECKING:
    from dinotty.client.messages import Message, Params

# The longest reply: 16 Mi characters of output, each of which JSON may write in six bytes.
_MAX_LINE = 128 * 1024 * 1024


class AsyncConnection:
    """Failures are the classes of `dinotty.errors`. Cancelling a call cancels it in the daemon."""

    def __init__(
        self,
        endpoint: Endpoint,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        ssh: asyncio.subprocess.Process | None = None,
    ) -> None:
        self._endpoint = endpoint
        self._writer = writer
        self._ssh = ssh
        self._ids = itertools.count(1)
        self._answers: dict[int, asyncio.Future[Message | None]] = {}
        # Those of its one subscription. None, here or as an answer, is the connection's end.
        self._items: asyncio.Queue[Message | None] = asyncio.Queue(1)
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def open(cls, endpoint: Endpoint) -> Self:
        try:
            if isinstance(endpoint, Local):
                streams = await local_socket.open_connection(endpoint.address, _MAX_LINE)
                connection = cls(endpoint, *streams)
            elif isinstance(endpoint, Tls):
                streams = await asyncio.open_connection(
                    endpoint.host, endpoint.port, ssl=endpoint.context, limit=_MAX_LINE
                )
                connection = cls(endpoint, *streams)
            else:
                connection = cls(endpoint, *await _start_relay(endpoint))
        except (OSError, UnicodeError) as error:
            raise unreachable(endpoint, error) from None
        if endpoint.token is not None:
            try:
                await connection.call("auth.login", {"token": endpoint.token})
            except BaseException:
                await connection.close()
                raise
        return connection

    @property
    def is_open(self) -> bool:
        return not self._reading.done()

    async def close(self) -> None:
        """Ends the connection's waits and subscriptions. Commands in panes carry on."""
        self._reading.cancel()
        self._writer.close()
        await asyncio.wait([self._reading])
        if self._ssh:
            with suppress(ProcessLookupError):
                self._ssh.kill()
            await self._ssh.communicate()

    async def call(self, method: str, params: Params = None) -> Any:
        if not self.is_open:
            raise ended(self._endpoint)
        call_id = next(self._ids)
        self._writer.write(messages.request(call_id, method, params))
        answer = self._answers[call_id] = asyncio.get_running_loop().create_future()
        try:
            message = await answer
        except asyncio.CancelledError:
            if self.is_open:
                self._writer.write(messages.request(None, "call.cancel", {"id": call_id}))
            raise
        finally:
            del self._answers[call_id]
        if message is None:
            raise ended(self._endpoint)
        return messages.result_of(message)

    async def subscribe(self, method: str, params: Params = None) -> AsyncGenerator[Any, None]:
        """The items, on a connection of their own, so that unread ones hold up no call.

        Nothing that happens after this returns is missed.
        """
        items = self._subscription(method, params)
        await anext(items)
        return items

    async def _subscription(self, method: str, params: Params) -> AsyncGenerator[Any, None]:
        connection = await self.open(self._endpoint)
        try:
            await connection.call(method, params)
            yield None
            while (message := await connection._items.get()) is not None:
                if message["method"] != messages.ITEM:
                    messages.check(message["params"])
                    return
                yield message["params"]["item"]
            raise ended(self._endpoint)
        finally:
            await connection.close()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(OSError, EOFError, asyncio.LimitOverrunError, DinottyError):
                while True:
                    message = messages.parse(await reader.readuntil(b"\n"))
                    if "method" in message:
                        await self._items.put(message)
                    elif (answer := self._answers.get(message["id"])) and not answer.done():
                        answer.set_result(message)
        finally:
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_result(None)
        await self._items.put(None)


async def _start_relay(
    endpoint: Ssh,
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter, asyncio.subprocess.Process]:
    pipe = asyncio.subprocess.PIPE
    ssh = await asyncio.create_subprocess_exec(
        *endpoint.argv, stdin=pipe, stdout=pipe, limit=_MAX_LINE
    )
    assert ssh.stdin
    assert ssh.stdout
    try:
        await ssh.stdout.readuntil(Ssh.GREETING)
    except asyncio.IncompleteReadError:
        raise OSError(f"ssh ended with status {await ssh.wait()}") from None
    except BaseException:
        ssh.kill()
        raise
    return ssh.stdout, ssh.stdin, ssh
