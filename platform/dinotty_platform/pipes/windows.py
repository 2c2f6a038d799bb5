"""A command's pipes on Windows: named pipes, which a shell may open several times."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from dinotty_platform.pipes.base import OUTPUTS, READ_SIZE, Deliver, Pipes, Stream
from dinotty_platform.win32.named_pipe import PipeInstance, PipeServer

# Bytes. This many fit into no pipe, so a client to which they have been written is reading.
_MORE_THAN_FITS = 2 * READ_SIZE


class NamedPipes(Pipes):
    """Only the event loop takes bytes out of a pipe, so that `close` finds none on their way."""

    def __init__(self, deliver: Deliver, shell_pid: int) -> None:
        super().__init__(deliver)
        self._loop = asyncio.get_running_loop()
        self._writer = ThreadPoolExecutor(1, "stdin")
        self._reading = threading.Event()
        self._reading.set()
        self._closed = False
        self._input = _Input(shell_pid)
        self._stdin = PipeServer(self._input.feed, READ_SIZE)
        self._outputs = {
            stream: PipeServer(partial(self._watch, stream), READ_SIZE) for stream in OUTPUTS
        }
        self.paths = {"stdin": self._stdin.path}
        for stream, server in self._outputs.items():
            self.paths[stream] = server.path

    async def write(self, data: bytes) -> None:
        if not self._closed:
            await self._loop.run_in_executor(self._writer, self._input.add, data)

    async def end_input(self) -> None:
        self._input.end()

    def set_reading(self, reading: bool) -> None:
        (self._reading.set if reading or self._closed else self._reading.clear)()

    def close(self) -> None:
        self._input.end()
        self._writer.shutdown(wait=False)
        self._stdin.close()
        for stream, server in self._outputs.items():
            self._read(stream)
            server.stop()
        self._closed = True
        self._reading.set()

    def _watch(self, stream: Stream, pipe: PipeInstance) -> None:
        taken = threading.Event()
        with suppress(RuntimeError):  # The loop has closed.
            while self._reading.wait():
                pipe.read(0)
                self._loop.call_soon_threadsafe(self._read, stream)
                self._loop.call_soon_threadsafe(taken.set)
                taken.wait()
                taken.clear()

    def _read(self, stream: Stream) -> None:
        for pipe in self._outputs[stream].instances:
            if (size := pipe.available()) and (data := pipe.read(size)) and not self._closed:
                self._deliver(stream, data)


class _Input:
    """Gives each opening the input from its start, until one of them is seen to read it."""

    def __init__(self, shell_pid: int) -> None:
        self._shell_pid = shell_pid
        self._changed = threading.Condition()
        self._kept = bytearray()
        self._dropped = 0
        self._has_ended = False

    def add(self, data: bytes) -> None:
        """Blocks while the command is far behind."""
        with self._changed:
            self._kept += data
            self._changed.notify_all()
            self._changed.wait_for(lambda: len(self._kept) <= _MORE_THAN_FITS or self._has_ended)

    def end(self) -> None:
        with self._changed:
            self._has_ended = True
            self._changed.notify_all()

    def feed(self, pipe: PipeInstance) -> None:
        sent = 0
        # If the daemon crashes, the command must not take half its input for the whole.
        with pipe.kept_open_by(self._shell_pid):
            while piece := self._piece_after(sent):
                pipe.write(piece)
                sent += len(piece)
        pipe.close()

    def _piece_after(self, sent: int) -> bytes:
        with self._changed:
            if sent > max(_MORE_THAN_FITS, self._dropped):
                del self._kept[: sent - self._dropped]
                self._dropped = sent
                self._changed.notify_all()
            self._changed.wait_for(
                lambda: self._dropped + len(self._kept) > sent or self._has_ended
            )
            return b"" if sent < self._dropped else bytes(self._kept[sent - self._dropped :])
