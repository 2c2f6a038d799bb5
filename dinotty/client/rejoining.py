"""How a client carries on when the daemon is replaced: how long it waits, and what it repeats."""

from __future__ import annotations

import os
import time

from dinotty.client import endpoints
from dinotty_platform import paths
from dinotty_platform.local_socket import blocking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dinotty.client.endpoints import Endpoint
    from dinotty.client.messages import Params
    from dinotty.errors import Unreachable

# Seconds to wait for a daemon: one that said it restarts, one that died during a call, and one
# that is absent while its shells are held. Then the seconds between tries.
_AFTER_RESTART = 30.0
_AFTER_CRASH = 10.0
_AT_FIRST = 3.0
RETRY_INTERVAL = 0.02

# The daemon knows one of these again by its `runKey`, and does not run it twice.
_RUNS = frozenset({"pane.run", "pane.stream"})
# One of these that waits has a `runKey` too. Only its wait is repeated, which takes these fields.
_ANSWERS = frozenset({"pane.type", "pane.mouse"})
_OF_A_WAIT = ("pane", "until", "timeout", "maxOutput", "runKey")
# These change nothing.
_REPEATABLE = frozenset(
    {
        *("block.wait", "block.list", "block.read", "block.search", "events.subscribe"),
        *("pane.wait", "pane.output", "pane.read", "pane.screen", "pane.scrollback", "pane.get"),
        *("pane.attach", "pane.screenshot", "pane.jobs", "session.list", "tab.list"),
        *("workspace.list", "settings.get", "audit.list", "api.list", "api.describe"),
        *("workspace.wait", "history.list", "audit.names", "request.list", "secret.list"),
        *("token.list", "token.secret", "token.global"),
    }
)
# The pipes of such a run end with the daemon.
_PIPED = ("pipes", "stdin", "encoding", "stdinOpen")


class Patience:
    """For a new connection, or else for one that was lost with this error."""

    def __init__(self, endpoint: Endpoint, loss: Unreachable | None = None) -> None:
        self._endpoint = endpoint
        self._is_announced = loss is not None and loss.reason == "restarting"
        seconds = _AFTER_RESTART if self._is_announced else _AFTER_CRASH if loss else _AT_FIRST
        self._deadline = time.monotonic() + seconds

    def lasts(self) -> bool:
        """Whether a daemon may yet come. After a stop there is no holder, and so no waiting."""
        if time.monotonic() > self._deadline:
            return False
        if self._is_announced or not isinstance(self._endpoint, endpoints.Local):
            return self._is_announced
        try:
            blocking.connect(paths.holder_address_beside(self._endpoint.address)).close()
        except OSError:
            return False
        return True


class Attempt:
    """A call, with what it takes to make it again."""

    def __init__(self, method: str, params: Params) -> None:
        self.method = method
        self.params: dict[str, Any] = dict(params or {})
        self._began, self._timeout = time.monotonic(), self.params.get("timeout")
        is_piped = any(self.params.get(name) not in (None, False) for name in _PIPED)
        waits = bool(self.params.get("wait") or self.params.get("until"))
        has_key = (method in _RUNS and not is_piped) or (method in _ANSWERS and waits)
        if has_key and not self.params.get("runKey"):
            self.params["runKey"] = os.urandom(12).hex()
        self.is_repeatable = has_key or method in _REPEATABLE
        # Whether its subscription broke off, and so may have lost items that were on their way.
        self._broke_off = False

    def prepare_repeat(self, loss: Unreachable) -> None:
        if self.method in _ANSWERS:
            self.method = "pane.type"
            self.params = {name: self.params[name] for name in _OF_A_WAIT if name in self.params}
        if self.method in (*_RUNS, "pane.type", "events.subscribe"):
            self.params["resumed"] = True
        elapsed = int((time.monotonic() - self._began) * 1000)
        if self.method == "block.wait":
            self.params["waited"] = elapsed
        elif self.method == "events.subscribe":
            self._broke_off |= loss.reason != "restarting"
            self.params["waited"] = None if self._broke_off else elapsed
        if self._timeout:
            self.params["timeout"] = max(self._timeout - elapsed, 1)

    def note_subscribed(self) -> None:
        if self.method == "events.subscribe":
            self._began, self._broke_off = time.monotonic(), False

    def note_item(self, item: dict[str, Any]) -> None:
        if self.method == "pane.stream" and (place := item.get("place")):
            self.params["place"] = place
