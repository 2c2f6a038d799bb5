"""The daemon's ends of a piped run: its input, its exact outputs, and their showing in the pane."""

import asyncio
import codecs
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Callable

from dinotty.history.capture import Capture
from dinotty.masking import StreamMask
from dinotty.signal import Signal
from dinotty_platform.pipes import Deliver, Pipes, Stream
from dinotty_platform.pipes.base import OUTPUTS
from dinotty_platform.shells.base import Redirect

# Bytes that a command may write ahead of its live reader.
_LEAD = 2 * 1024 * 1024
# Bytes that the pane shows at once, and per second after that. Nobody reads a flood.
_SHOWN_AT_ONCE = 256 * 1024
_SHOWN_PER_SECOND = 64 * 1024
# Data in a pipe is not meant for a terminal, and must not control one.
_NOT_SHOWN = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class PipedRun:
    def __init__(
        self,
        make_pipes: Callable[[Deliver], Pipes],
        show: Callable[[str], None],
        mask: StreamMask,
        stdin: bytes,
        *,
        stdin_open: bool,
        is_followed: bool,
    ) -> None:
        """`show` and `mask` are the pane's. With `is_followed`, `chunks` must be read."""
        self.captures = {stream: Capture() for stream in OUTPUTS}
        self._masks = {stream: mask.another(is_live=is_followed) for stream in OUTPUTS}
        self.takes_input = stdin_open
        self.has_had_input = False
        self._pipes = make_pipes(self._on_output)
        paths = self._pipes.paths
        self.redirect = Redirect(
            paths["stdin"], paths["stdout"], paths["stderr"], stdin_open or bool(stdin)
        )
        self._display = _Display(show)
        self._unread: deque[tuple[Stream, bytes]] | None = deque() if is_followed else None
        self._unread_size = 0
        self._arrived = Signal()
        self._has_ended = False
        self._writing = asyncio.Lock()
        self._writers: set[asyncio.Task[None]] = set()
        self.write(stdin, end=not stdin_open)

    @property
    def is_damaged(self) -> bool:
        return self._pipes.is_damaged

    def write(self, data: bytes, *, end: bool) -> asyncio.Task[None]:
        """Input goes in the order given. The task ends once the command has room for all of it."""

        async def give() -> None:
            async with self._writing:
                await self._pipes.write(data)
                if end:
                    await self._pipes.end_input()

        self.takes_input = self.takes_input and not end
        self.has_had_input = self.has_had_input or bool(data)
        task = asyncio.create_task(give())
        self._writers.add(task)
        task.add_done_callback(self._writers.discard)
        return task

    def begin(self) -> None:
        """The pane's terminal has come to the command's output."""
        self._display.begin()

    def end(self) -> None:
        """The command has ended, or will never begin. All that it wrote is taken in."""
        if self._has_ended:
            return
        self._pipes.close()
        for stream, mask in self._masks.items():
            self._take_output(stream, mask.end())
        self._display.end()
        self._has_ended, self.takes_input = True, False
        self._arrived.fire()

    async def chunks(self) -> AsyncIterator[tuple[Stream, bytes]]:
        """The output as it comes. As with any pipe, a slow reader slows the command."""
        while self._unread or not self._has_ended:
            if not self._unread:
                await self._arrived.wait()
                continue
            stream, data = self._unread.popleft()
            self._unread_size -= len(data)
            if not self._unread:
                self._pipes.set_reading(True)
            yield stream, data

    def abandon(self) -> None:
        """The live reader has gone. The command carries on."""
        self._unread = None
        self._pipes.set_reading(True)

    def _on_output(self, stream: Stream, data: bytes) -> None:
        self._take_output(stream, self._masks[stream].feed(data))

    def _take_output(self, stream: Stream, data: bytes) -> None:
        if not data:
            return
        self.captures[stream].add(data)
        self._display.add(stream, data)
        if self._unread is not None:
            self._unread.append((stream, data))
            self._unread_size += len(data)
            if self._unread_size > _LEAD:
                self._pipes.set_reading(False)
            self._arrived.fire()


class _Display:
    """Shows both outputs as plain text. Of binary data and floods it shows only the size."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        # The pipes may be read before the terminal has come to the mark of the command's start.
        self._early: list[str] | None = []
        decoder = codecs.getincrementaldecoder("utf-8")
        self._decoders = {stream: decoder("replace") for stream in OUTPUTS}
        self._allowance, self._counted_at = float(_SHOWN_AT_ONCE), time.monotonic()
        self._skipped = 0
        self._ends_line = True

    def begin(self) -> None:
        early, self._early = self._early or [], None
        self._print("".join(early))

    def add(self, stream: Stream, data: bytes) -> None:
        now = time.monotonic()
        earned = (now - self._counted_at) * _SHOWN_PER_SECOND
        self._allowance, self._counted_at = min(self._allowance + earned, _SHOWN_AT_ONCE), now
        if len(data) > self._allowance or b"\0" in data:
            self._skipped += len(data)
            return
        self._allowance -= len(data)
        self._note_skipped()
        self._print(_NOT_SHOWN.sub("", self._decoders[stream].decode(data)))

    def end(self) -> None:
        """The shell has not seen this text, and would draw its prompt over an unfinished line."""
        self._note_skipped()
        self._end_line()

    def _note_skipped(self) -> None:
        if skipped := self._skipped:
            self._skipped = 0
            self._end_line()
            self._print(f"[{skipped:,} bytes are not shown]\n")

    def _end_line(self) -> None:
        self._print("" if self._ends_line else "\n")

    def _print(self, text: str) -> None:
        if text:
            self._ends_line = text.endswith("\n")
            (self._show if self._early is None else self._early.append)(text)
