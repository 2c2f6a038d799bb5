"""`attach`: a pane in the user's own terminal."""

import base64
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

from dinotty.cli import output, own_pane
from dinotty.cli.invocation import Invocation
from dinotty.cli.statuses import UsageError
from dinotty.errors import DinottyError, InvalidRequest
from dinotty_platform.console import interrupts, raw

_MAX_EXTENT = 1000
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"
# Undoes whatever a program may have set, and leaves the text and the cursor where they are.
_NORMAL = "".join(
    [
        "\x18",  # Abandon a sequence that is half written.
        "\x1b7\x1b[r\x1b[?1049l\x1b8",  # No margins, and the main screen.
        "\x1b[!p\x1b[0m\x1b(B\x0f\x1b>\x1b[4l\x1b[20l\x1b[0 q\x1b[?7h\x1b[?25h",
        *(f"\x1b[?{mode}l" for mode in (1, 5, 9, 66, 1000, 1002, 1003, 1004, 1006, 2004, 2026)),
    ]
)
_CLEAR = "\x1b[H\x1b[J"

Happening = tuple[Literal["keys", "resize", "end"], Any]


def attach(cli: Invocation) -> None:
    if not (output.is_terminal(0) and output.is_terminal()):
        raise UsageError("`dinotty attach` needs a terminal; a script can use `pane capture`")
    if own_pane.is_inside(cli):
        raise InvalidRequest("this is running inside that pane: name another with --pane")
    pane = cli.call("pane.get", pane=cli.pane)
    key = f"Ctrl+{chr(ord(cli['--detach-key']) + ord('@'))}"
    output.note(f"Attaching to pane {output.short(pane['pane'])}. {key} detaches.")
    output.note(_Attachment(cli, pane).run())


class _Attachment:
    """One thread shows the pane and one reads keys. Only the main thread sends to the daemon."""

    def __init__(self, cli: Invocation, pane: dict[str, Any]) -> None:
        self._cli = cli
        self._pane: str = pane["pane"]
        self._size_before: dict[str, int] = pane["size"]
        self._size = self._size_before
        self._types = not cli["--read-only"] and pane["status"] == "connected"
        # Signal handlers may put into this kind of queue.
        self._happenings: queue.SimpleQueue[Happening] = queue.SimpleQueue()
        self._screen = threading.Lock()

    def run(self) -> str:
        """Returns why it ended."""
        if self._types:
            # Keys go as notifications, of which a refusal would never be heard.
            self._cli.call("pane.input", pane=self._pane, data="")
        try:
            self._fit(self._own_size())
            frames = self._cli.subscribe("pane.attach", pane=self._pane)
            with self._terminal():
                threading.Thread(target=self._show, args=[frames], daemon=True).start()
                threading.Thread(target=self._listen, daemon=True).start()
                return self._forward()
        finally:
            with suppress(DinottyError):
                self._fit(self._size_before)

    @contextmanager
    def _terminal(self) -> Iterator[None]:
        put = self._happenings.put
        with raw.raw_mode(lambda: put(("resize", None)), lambda: put(("end", "Detached."))):
            # What the terminal shows moves up into its scrollback, and so is not lost.
            output.write(_SAVE_TITLE + "\n" * self._own_size()["rows"])
            try:
                yield
            finally:
                self._screen.acquire()  # For good: no frame may follow.
                with suppress(OSError):
                    output.write(f"{_NORMAL}{_RESTORE_TITLE}\r\n\x1b[J")

    def _forward(self) -> str:
        while True:
            try:
                kind, content = self._happenings.get(timeout=interrupts.LONGEST_WAIT)
            except queue.Empty:
                kind, content = "resize", None
            if kind == "resize":
                self._fit(self._own_size())
            elif kind == "keys" and self._types:
                request = {"pane": self._pane, "data": content, "byHand": True}
                self._cli.connection.notify("pane.input", request)
            elif kind == "end":
                if isinstance(content, Exception):
                    raise content
                return str(content)

    def _own_size(self) -> dict[str, int]:
        sizes = zip(("cols", "rows"), os.get_terminal_size(output.STDOUT), strict=True)
        # A serial line, for one, has no size.
        return {name: min(size, _MAX_EXTENT) or self._size[name] for name, size in sizes}

    def _fit(self, size: dict[str, int]) -> None:
        if self._types and size != self._size:
            self._size = size
            self._cli.connection.notify("pane.resize", {"pane": self._pane, **size})

    def _show(self, frames: Iterator[dict[str, Any]]) -> None:
        ending: object = "The pane's program has exited."
        try:
            for frame in frames:
                afresh = (_NORMAL + _CLEAR).encode() if frame["reset"] else b""
                with self._screen:
                    output.write_bytes(afresh + base64.b64decode(frame["data"]))
        except Exception as error:
            ending = error
        self._happenings.put(("end", ending))

    def _listen(self) -> None:
        while typed := raw.read_keys():
            keys, detach, _ = typed.partition(self._cli["--detach-key"])
            if keys:
                self._happenings.put(("keys", keys))
            if detach:
                break
        self._happenings.put(("end", "Detached."))
