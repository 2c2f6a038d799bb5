"""Works out which daemon `--daemon` means: a local socket, a TLS listener, or one across ssh."""

from __future__ import annotations

import os

from dinotty.errors import InvalidRequest
from dinotty_platform import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ssl import SSLContext
    from typing import TypeAlias

    File: TypeAlias = str | os.PathLike[str]


class Local:
    """A socket or named pipe. With a token, the caller has that token's rights only."""

    def __init__(self, address: str, token: str | None = None) -> None:
        self.address = address
        self.token = token

    def __str__(self) -> str:
        return self.address


class Tls:
    """A TLS listener, with a context that verifies it and the token to log in with."""

    def __init__(self, host: str, port: int, context: SSLContext, token: str) -> None:
        self.host = host
        self.port = port
        self.context = context
        self.token = token

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Ssh:
    """A program whose standard streams lead to a daemon, once it has written `GREETING`."""

    # Whatever comes before it is the chatter of the far side's startup files.
    GREETING = b"dinotty relay 1\n"
    token = None

    def __init__(self, url: str, argv: list[str]) -> None:
        self.url = url
        self.argv = argv

    def __str__(self) -> str:
        return self.url


Endpoint = Local | Tls | Ssh


def default_daemon() -> str:
    return os.environ.get("DINOTTY_DAEMON") or paths.control_address(paths.home())


def resolve(
    daemon: File | None = None, *, token_file: File | None = None, tls_ca: File | None = None
) -> Endpoint:
    """Reads the files that the daemon needs, and sends nothing."""
    target = default_daemon() if daemon is None else os.fspath(daemon)
    is_path = "://" not in target and ("/" in target or os.sep in target)
    if is_path and tls_ca is not None:
        raise InvalidRequest(f"--tls-ca is for a HOST:PORT daemon, and this one is at {target}")
    if is_path and token_file is None:
        return Local(target)

    from dinotty.client import hosts  # It takes longer to import than a local call takes in all.

    if is_path and token_file is not None:
        return Local(target, hosts.read_token(token_file))
    if ":" not in target:
        return hosts.saved(target)
    return hosts.at_url(target if "://" in target else f"tls://{target}", token_file, tls_ca)
