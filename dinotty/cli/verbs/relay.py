"""`relay`: joins the standard streams to the daemon, for a client at the other end of ssh."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dinotty.cli import output
from dinotty.cli.invocation import Invocation
from dinotty.client.connection import READ_SIZE, open_stream
from dinotty.client.endpoints import Ssh


def relay(cli: Invocation) -> None:
    daemon = open_stream(cli.endpoint)
    output.write_bytes(Ssh.GREETING)
    ended: queue.SimpleQueue[None] = queue.SimpleQueue()

    def copy(read: Callable[[int], bytes], write: Callable[[bytes], None]) -> None:
        with suppress(OSError, output.ReaderGone):
            while data := read(READ_SIZE):
                write(data)
        ended.put(None)

    for way in ((partial(os.read, 0), daemon.sendall), (daemon.recv, output.write_bytes)):
        threading.Thread(target=copy, args=way, daemon=True).start()
    ended.get()
