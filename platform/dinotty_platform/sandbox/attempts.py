"""The part of a trial that runs inside the sandbox: it tries each thing, and says what worked."""

import json
import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

Action = Literal["read", "write", "rename", "connect", "signal", "use temporary folder"]


def _connect(address: str | int) -> None:
    """To a Unix socket, or to a port of this computer."""
    family = socket.AddressFamily["AF_UNIX" if isinstance(address, str) else "AF_INET"]
    with socket.socket(family) as client:
        client.settimeout(5)
        client.connect(address if isinstance(address, str) else ("127.0.0.1", address))


_ACTIONS: dict[Action, Callable[[Any], object]] = {
    "read": lambda path: Path(path).read_bytes(),
    "write": lambda path: Path(path).write_bytes(b"changed"),
    "rename": lambda path: Path(path).rename(f"{path}-moved").rename(path),
    "connect": _connect,
    "signal": lambda pid: os.kill(pid, 0),
    "use temporary folder": lambda _: tempfile.TemporaryFile(dir=os.environ["TMPDIR"]).close(),
}


def report(attempts: str) -> None:
    """Given JSON pairs of an action and its target, print a JSON list of whether each worked."""
    print(json.dumps([_works(action, target) for action, target in json.loads(attempts)]))


def _works(action: Action, target: object) -> bool:
    try:
        _ACTIONS[action](target)
    except (OSError, KeyError):
        return False
    return True
