"""Sends the terminal's replies to the queries that programs print.

A program that wants a reply takes single keys. If the terminal still takes whole lines, it would
echo the reply into the command's output. So the reply waits a moment, in which the program can
change the mode. If the command ends instead, as `printf '\\033[>q'` does, the reply is dropped.
"""

import asyncio
from collections.abc import Callable

from dinotty.detection.tty import Tty
from dinotty.history.blocks import Block

# In seconds. Scripts commonly wait a tenth of a second for a reply.
_DELAY = 0.04


class Replies:
    def __init__(
        self, tty: Tty, running: Callable[[], Block | None], write: Callable[[bytes], None]
    ) -> None:
        self._tty = tty
        self._running = running
        self._write = write
        self._waiting: list[tuple[Block | None, bytes]] = []

    def send(self, reply: bytes) -> None:
        if not self._waiting:
            if self._tty.inspector.may_read_keys():
                self._write(reply)
                return
            asyncio.get_running_loop().call_later(_DELAY, self._send_waiting)
        self._waiting.append((self._running(), reply))

    def _send_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        for block, reply in waiting:
            if not (block and block.ended):
                self._write(reply)
