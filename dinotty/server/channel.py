"""Messages to and from one client, over lines or a WebSocket, at the pace at which it reads."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress

from aiohttp import WSMsgType, web

from dinotty.server import wire


class Channel(ABC):
    def __init__(self) -> None:
        self._sending = asyncio.Lock()

    async def receive(self) -> bytes | None:
        """The next message, or None at the end. Raises TooLarge, after which it can go on."""
        # The last request gets to start, and none is taken while an answer is stuck. So a client
        # that asks without reading fills its own socket, and not the daemon's memory.
        await asyncio.sleep(0)
        async with self._sending:
            pass
        return await self._read()

    async def send(self, message: object) -> None:
        async with self._sending:
            with suppress(OSError):  # The client has gone, which `receive` reports.
                await self._write(wire.encode(message))

    @abstractmethod
    async def _read(self) -> bytes | None: ...

    @abstractmethod
    async def _write(self, data: bytes) -> None: ...


class LineChannel(Channel):
    """One message a line. The reader's own limit only sets how much is taken at a time."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        limit: int = wire.MAX_MESSAGE,
    ) -> None:
        super().__init__()
        self.limit = limit
        self._reader = reader
        self._writer = writer
        self._in_refused_line = False

    async def _read(self) -> bytes | None:
        line = bytearray()
        while piece := await self._read_piece():
            complete = piece.endswith(b"\n")
            if self._in_refused_line:
                self._in_refused_line = not complete
                continue
            line += piece
            if len(line) - complete > self.limit:
                self._in_refused_line = not complete
                raise wire.too_large(self.limit)
            if complete:
                break
        return bytes(line) or None

    async def _read_piece(self) -> bytes:
        try:
            return await self._reader.readuntil(b"\n")
        except asyncio.LimitOverrunError as overrun:
            return await self._reader.read(overrun.consumed)
        except asyncio.IncompleteReadError as end:
            return end.partial
        except OSError:
            return b""

    async def _write(self, data: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(data + b"\n")
            await self._writer.drain()


class WebSocketChannel(Channel):
    def __init__(self, socket: web.WebSocketResponse) -> None:
        super().__init__()
        self._socket = socket

    async def send(self, message: object) -> None:
        # Once one wait for a slow client is cancelled, aiohttp cancels every later one too.
        await asyncio.shield(super().send(message))

    async def _read(self) -> bytes | None:
        message = await self._socket.receive()
        if message.type is WSMsgType.TEXT:
            return str.encode(message.data)
        return message.data if message.type is WSMsgType.BINARY else None

    async def _write(self, data: bytes) -> None:
        if not self._socket.closed:
            await self._socket.send_frame(data, WSMsgType.TEXT)
