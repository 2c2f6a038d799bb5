"""A command's pipes in a shell that only the terminal reaches, as across ssh or in a container.

shells/typed/relay.sh runs beside that shell, and prints frames, which this takes out of the
terminal's output. A frame is `ESC ] 5133 ; TAG ; KIND ; LENGTH ; PAYLOAD ESC \\`:

    ready   The relay has started. The payload names its codec.
    failed  It could not start, and the command does not run.
    o, e    A piece of stdout or of stderr. What follows the bytes 0xFF TAG 0xFF is dropped.
    ask     The relay reads one answer: a line with a length and a line with a piece of input, or
            a line with TAG at the end of the input. After any other it asks no more.
    cut     An answer was spoilt, so the input cannot go on.
    done    The command has ended.

Only printable ASCII is sent, so that no escape key of ssh or docker occurs in it.
"""

import asyncio
import binascii
import re
import secrets
from collections.abc import Callable
from typing import NamedTuple, Protocol

from dinotty_platform.pipes.base import OUTPUTS, Deliver, Pipes, Stream

# Whatever part of an answer the relay has read, this spoils it.
SPOILT_ANSWER = b"\n\n"

_STREAMS: dict[bytes, Stream] = {b"o": "stdout", b"e": "stderr"}
_FRAME_END = b"\x1b\\"
# Bytes. The relay reads 1 MiB at most, and `od` makes three times as much of it.
_MAX_FRAME = 4 * 1024 * 1024
_FRAME = re.compile(rb"([a-z]+);([0-9]{1,7});(.*)", re.DOTALL)
_OCTAL = [chr(code) if bytes([code]).isalnum() else f"\\{code:03o}" for code in range(256)]
_FAILED = b"dinotty: the command did not run, as no folder for its pipes could be made there\n"
_DAMAGED = b"\ndinotty: some output was lost or damaged on its way through the terminal\n"


class _Codec(NamedTuple):
    encode: Callable[[bytes], bytes]
    decode: Callable[[bytes], bytes]
    # Bytes of input in one answer. Each answer costs a round trip.
    piece_size: int


_CODECS = {
    b"base64": _Codec(
        lambda data: binascii.b2a_base64(data, newline=False),
        lambda text: binascii.a2b_base64(text.replace(b"\n", b""), strict_mode=True),
        768 * 1024,
    ),
    # POSIX has no `base64`, but it has `printf` and `od`. An argument may be limited to 128 KiB.
    b"posix": _Codec(
        lambda data: data.decode("latin-1").translate(_OCTAL).encode(),
        lambda text: bytes.fromhex(text.decode()),
        31 * 1024,
    ),
}


class Line(Protocol):
    """The terminal that leads to the relay."""

    def send(self, keys: bytes) -> None: ...

    def interrupt(self) -> None: ...

    def set_reading(self, reading: bool) -> None: ...


class RelayedPipes(Pipes):
    def __init__(self, deliver: Deliver, line: Line, *, has_input: bool) -> None:
        super().__init__(deliver)
        self.paths = {"stdin": "in", "stdout": "o", "stderr": "e"}
        # The relay may read the terminal, and has not been told to stop.
        self.is_feeding = has_input
        self._line = line
        self._tag = secrets.token_hex(8).encode()
        self.relay_arguments = self._tag.decode() + (" input" if has_input else "")
        self._frame_start = b"\x1b]5133;%s;" % self._tag
        self._unparsed = bytearray()
        self._codec: _Codec | None = None
        self._open_outputs = set(OUTPUTS)
        self._is_asked = False
        self._is_piece_in_transit = False
        self._is_done = False
        self._is_closed = False
        self._changed = asyncio.Event()

    async def write(self, data: bytes) -> None:
        while data and await self._next_request():
            assert self._codec
            size = self._codec.piece_size
            piece, data = self._codec.encode(data[:size]), data[size:]
            self._is_piece_in_transit = True
            self._answer(b"%d\n%s\n" % (len(piece), piece))

    async def end_input(self) -> None:
        if await self._next_request():
            self._stop_feeding()
            self._answer(self._tag + b"\n")

    def set_reading(self, reading: bool) -> None:
        if not self._is_closed:
            self._line.set_reading(reading)

    def close(self) -> None:
        if self._is_closed:
            return
        self.set_reading(True)
        self._is_closed = True
        self._stop_feeding()
        if self._codec and not self._is_done:  # The shell has gone, and the relay with it.
            self._note_damage()
        # The connection has been lost, and the shell outside it is not to get the rest as keys.
        if self._is_piece_in_transit:
            self._line.interrupt()

    def filter(self, data: bytes) -> bytes:
        """Takes the frames out of the terminal's output, and returns the rest."""
        unparsed, shown, searched = self._unparsed, b"", max(len(self._unparsed) - 1, 0)
        unparsed += data
        while (start := unparsed.find(self._frame_start)) >= 0:
            shown += unparsed[:start]
            del unparsed[:start]
            # A frame has no escape but those at its ends, unless it was cut off.
            end = unparsed.find(b"\x1b", max(searched - start, 1))
            if end in (-1, len(unparsed) - 1):
                if len(unparsed) <= _MAX_FRAME:
                    return shown
                end = len(unparsed)
            self._take_frame(bytes(unparsed[len(self._frame_start) : end]))
            del unparsed[: end + len(_FRAME_END) * unparsed.startswith(_FRAME_END, end)]
            searched = 0
        kept = unparsed.rfind(b"\x1b")
        if kept < 0 or not self._frame_start.startswith(unparsed[kept:]):
            kept = len(unparsed)
        shown += unparsed[:kept]
        del unparsed[:kept]
        return shown

    def _take_frame(self, frame: bytes) -> None:
        found = _FRAME.match(frame.replace(b"\r", b""))
        if not found or len(found[3]) != int(found[2]):
            self._note_damage()
            return
        kind, payload = found[1], found[3]
        if kind in _STREAMS:
            self._take_output(_STREAMS[kind], payload)
        elif kind == b"ready":
            self._codec = _CODECS.get(payload)
        elif kind == b"failed":
            self._deliver("stderr", _FAILED)
        elif kind == b"ask":
            self._is_asked, self._is_piece_in_transit = True, False
            self._changed.set()
        elif kind == b"cut" and self.is_feeding:
            self._stop_feeding()
            self._line.interrupt()
        elif kind == b"done":
            self._stop_feeding()
            self._is_done, self._is_piece_in_transit = True, False
        if self._is_asked and not self.is_feeding:
            self._answer(b"\n")

    def _take_output(self, stream: Stream, payload: bytes) -> None:
        if not self._codec or stream not in self._open_outputs:
            return
        try:
            data, end, _ = self._codec.decode(payload).partition(b"\xff%s\xff" % self._tag)
        except ValueError:
            self._note_damage()
            return
        if end:
            self._open_outputs.remove(stream)
        if data:
            self._deliver(stream, data)

    def _note_damage(self) -> None:
        if not self.is_damaged:
            self.is_damaged = True
            self._deliver("stderr", _DAMAGED)

    async def _next_request(self) -> bool:
        """False if none will come."""
        while self.is_feeding and not self._is_asked:
            self._changed.clear()
            await self._changed.wait()
        return self.is_feeding

    def _answer(self, answer: bytes) -> None:
        self._is_asked = False
        self._line.send(answer)

    def _stop_feeding(self) -> None:
        self.is_feeding = False
        self._changed.set()
