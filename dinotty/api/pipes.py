"""Between a piped run's bytes and the text of requests and replies."""

import asyncio
import base64
import codecs
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from dinotty.api.declaration import Call
from dinotty.api.shapes import actor_of
from dinotty.errors import DinottyError, InvalidRequest
from dinotty.history.blocks import Block
from dinotty.pane.piped import PipedRun
from dinotty.pane.runner import Runner
from dinotty.protocol.runs import Command, Encoding, Progress, Stream
from dinotty.runs.input import interrupt_block

# The event loop holds a task only weakly.
_interrupts: set[asyncio.Task[None]] = set()


class RequestedPipes:
    """They are made only when the run's turn has come, and kept, since it may end at once."""

    def __init__(self, call: Call, request: Command) -> None:
        self.made: PipedRun | None = None
        self._call = call
        self._stdin = decoded(request.stdin or "", request.encoding)
        self._is_followed = isinstance(request, Stream)
        self._stdin_open = isinstance(request, Stream) and request.stdin_open

    def make(self, runner: Runner) -> PipedRun:
        try:
            self.made = PipedRun(
                partial(runner.make_pipes, has_input=self._stdin_open or bool(self._stdin)),
                self._call.pane.show,
                self._call.pane.flow.mask,
                self._stdin,
                stdin_open=self._stdin_open,
                is_followed=self._is_followed,
            )
        except OSError as error:
            raise DinottyError(f"the command's pipes could not be made: {error}") from None
        if self._is_followed:
            self._call.cleanup.callback(self._abandon, self.made)
        return self.made

    def _abandon(self, piped: PipedRun) -> None:
        """The caller has gone. An input that it has not ended stays open, so as not to seem whole.

        A command that has had part of it is interrupted. One that has had none may want none.
        """
        piped.abandon()
        if piped.takes_input and piped.has_had_input and self._call.block:
            task = asyncio.create_task(self._interrupt(self._call.block))
            _interrupts.add(task)
            task.add_done_callback(_interrupts.discard)

    async def _interrupt(self, block: Block) -> None:
        with suppress(DinottyError):
            await interrupt_block(self._call.pane, block, actor_of(self._call.principal))


def requested_pipes(call: Call, request: Command) -> RequestedPipes | None:
    stdin_open = isinstance(request, Stream) and request.stdin_open
    is_asked = request.pipes or request.encoding or request.stdin is not None or stdin_open
    return RequestedPipes(call, request) if is_asked else None


def decoded(text: str, encoding: Encoding | None) -> bytes:
    if encoding != "base64":
        return text.encode()
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        raise InvalidRequest(f"stdin is not base64: {error}") from None


async def piped_pieces(block: Block, piped: PipedRun) -> AsyncIterator[Progress]:
    decoders = {name: codecs.getincrementaldecoder("utf-8")("replace") for name in block.captures}

    def piece(name: str, text: str) -> Progress:
        return (
            Progress(block.id, stdout=text) if name == "stdout" else Progress(block.id, stderr=text)
        )

    async for name, data in piped.chunks():
        is_text = block.encoding == "utf-8"
        yield piece(
            name, decoders[name].decode(data) if is_text else base64.b64encode(data).decode()
        )
    for name, decoder in decoders.items():
        if rest := decoder.decode(b"", final=True):
            yield piece(name, rest)
