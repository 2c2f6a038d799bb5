"""One use of a verb: what was given, the daemon that it is for, and the caller's surroundings."""

from __future__ import annotations

import os

from dinotty import __version__
from dinotty.cli import output
from dinotty.cli.statuses import UsageError
from dinotty.client import addresses, endpoints
from dinotty.client.connection import Connection
from dinotty.errors import DinottyError, InvalidRequest, TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dinotty.cli.parsing import Given
    from dinotty.client.connection import Subscription

# No request may be larger, so there is no point in reading on.
MAX_INPUT = 8 * 1024 * 1024


class Invocation:
    """`cli["--pane"]` is an option's or an argument's value. It connects on first use."""

    def __init__(self, given: Given) -> None:
        self._given = given
        self._endpoint: endpoints.Endpoint | None = None
        self._connection: Connection | None = None

    def __getitem__(self, name: str) -> Any:
        return self._given[name]

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @property
    def endpoint(self) -> endpoints.Endpoint:
        if self._endpoint is None:
            try:
                self._endpoint = addresses.resolve(
                    self["--daemon"],
                    token_file=self._given.get("--token-file"),
                    tls_ca=self._given.get("--tls-ca"),
                )
            except InvalidRequest as error:
                raise UsageError(str(error)) from None
        return self._endpoint

    @property
    def connection(self) -> Connection:
        if self._connection is None:
            self._connection = Connection(self.endpoint)
        return self._connection

    @property
    def is_local(self) -> bool:
        return isinstance(self.endpoint, endpoints.Local)

    def call(self, method: str, /, **params: object) -> Any:
        """Parameters that are None are left to the daemon's defaults."""
        return self.connection.call(method, _present(params))

    def subscribe(self, method: str, /, **params: object) -> Subscription:
        return self.connection.subscribe(method, _present(params))

    def version_mismatch(self) -> str | None:
        """What to do about a daemon of another version, as there is just after an upgrade."""
        try:
            state = self._connection.call("daemon.status") if self._connection else None
        except DinottyError:
            return None
        if state is None or state["version"] == __version__:
            return None
        cure = "To replace it and keep its shells: dinotty restart"
        if "holderPid" not in state:
            cure = "It cannot hand its shells over. End them with `dinotty stop`, and start again."
        return f"The daemon is Dinotty {state['version']}, and this is {__version__}. {cure}"

    def printed_json(self, reply: object) -> bool:
        """Print the reply if --json was given. If not, the human form is still to be printed."""
        if self["--json"]:
            output.json(reply)
        return bool(self["--json"])

    @property
    def pane(self) -> str | None:
        return self.target("--pane", "DINOTTY_PANE")

    def target(self, option: str, variable: str) -> str | None:
        """Even an empty target is passed on: an unset shell variable must not mean the default."""
        named: str | list[str] | None = self[option]
        if isinstance(named, list):  # The verb takes several, and has been given at most one.
            named = named[0] if named else None
        return self.surrounding(variable) if named is None else named

    def surrounding(self, variable: str) -> str | None:
        """The id in one of a pane's variables, unless it is another daemon's."""
        named, own = self["--daemon"], os.environ.get("DINOTTY_DAEMON")
        if named is None or named == own:
            applies = True
        else:
            applies = self.is_local and (not own or _same_path(named, own))
        return (os.environ.get(variable) or None) if applies else None

    def path(self, path: str | None) -> str | None:
        """A relative path is the caller's, if the daemon is on the same machine."""
        return os.path.abspath(os.path.expanduser(path)) if path and self.is_local else path


def _present(params: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in params.items() if value is not None}


def _same_path(one: str, other: str) -> bool:
    # Resolving a named pipe's path would connect to it, and such a name has one spelling anyway.
    return not one.startswith("\\\\") and os.path.realpath(one) == os.path.realpath(other)


def read_standard_input() -> str:
    with open(0, "rb", closefd=False) as file:
        data = file.read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise TooLarge("standard input is longer than the limit of 8 MiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidRequest(f"standard input is not UTF-8 (byte {error.start})") from None
