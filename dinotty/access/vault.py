"""The secrets that the daemon keeps in the OS keyring, which may hang or wait for a password."""

import asyncio
import logging
import os
import secrets
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar

from dinotty.errors import Busy, DinottyError, InvalidRequest
from dinotty_platform.secrets import Location, SecretStore

T = TypeVar("T")
# An entry is a stored agent token's, or a secret that the person has stored for runs.
Kind = Literal["agent", "secret"]

# Seconds that a start or a call waits for the keyring.
KEYRING_TIMEOUT = 3
_GLOBAL_NAME = "global-token"

_log = logging.getLogger(__name__)


class Vault:
    def __init__(self, home: Path) -> None:
        self._store = SecretStore(home)
        self._last_request: Future[Any] | None = None
        self._loading: Future[str] | None = None
        # The global token, unless the keyring has yet to give it.
        self.global_secret: str | None = None
        self.global_location: Location | Literal["environment", "pending"] = "pending"

    async def open(self) -> None:
        """Take the global token from DINOTTY_TOKEN or the store, but outwait no slow keyring."""
        if supplied := os.environ.get("DINOTTY_TOKEN", "").strip():
            if not (supplied.isascii() and supplied.isprintable()):
                raise InvalidRequest("DINOTTY_TOKEN must be printable ASCII, to fit in a header")
            self.global_secret, self.global_location = supplied, "environment"
        try:
            await self.global_token()
        except Busy as delay:
            _log.warning("Dinotty is %s. Meanwhile all works but the global token.", delay)

    async def global_token(self) -> str:
        """The first start makes it. After a failure, the keyring is asked again."""
        if self.global_secret is not None:
            return self.global_secret
        if self._loading is None or self._loading.done():
            self._loading = self._request(self._load_global_token)
        return await keyring_answer(asyncio.wrap_future(self._loading))

    def locations(self, kind: Kind = "agent") -> dict[str, Location]:
        """Where each entry of this kind is, by its name. Asks no keyring."""
        prefix = f"{kind}:"
        with suppress(OSError):
            entries = self._store.locations().items()
            return {name[len(prefix) :]: at for name, at in entries if name.startswith(prefix)}
        return {}

    async def get(self, name: str) -> str | None:
        return await self._ask(lambda: self._store.get(f"agent:{name}"))

    def read_all(self, kind: Kind) -> asyncio.Future[dict[str, str]]:
        """Each entry of this kind, by its name, for however long the keyring takes."""

        def read() -> dict[str, str]:
            values = {name: self._store.get(f"{kind}:{name}") for name in self.locations(kind)}
            return {name: value for name, value in values.items() if value is not None}

        return asyncio.wrap_future(self._request(read))

    async def put(self, name: str, secret: str, kind: Kind = "agent") -> None:
        await self._ask(lambda: self._store.set(f"{kind}:{name}", secret))

    async def remove(self, name: str, kind: Kind = "agent") -> None:
        await self._ask(lambda: self._store.delete(f"{kind}:{name}"))

    def _load_global_token(self) -> str:
        secret = self._store.get(_GLOBAL_NAME)
        if not secret:
            secret = secrets.token_hex(32)
            self._store.set(_GLOBAL_NAME, secret)
        self.global_secret, self.global_location = secret, self._store.locations()[_GLOBAL_NAME]
        return secret

    async def _ask(self, action: Callable[[], T]) -> T:
        return await keyring_answer(asyncio.wrap_future(self._request(action)))

    def _request(self, action: Callable[[], T]) -> Future[T]:
        """Requests are carried out in order, also those that nobody waits for any longer."""
        outcome: Future[T] = Future()
        outcome.set_running_or_notify_cancel()
        earlier = [self._last_request] if self._last_request else []
        self._last_request = outcome

        def act() -> None:
            wait(earlier)
            try:
                outcome.set_result(action())
            except Exception as error:
                outcome.set_exception(error)

        # Not an executor, whose threads would hold up the exit while an unlock dialog is open.
        threading.Thread(target=act, name="keyring", daemon=True).start()
        return outcome


async def keyring_answer(request: Awaitable[T]) -> T:
    try:
        return await asyncio.wait_for(request, KEYRING_TIMEOUT)
    except TimeoutError:
        raise Busy("waiting for the OS keyring, which may be asking to be unlocked") from None
    except OSError as error:
        raise DinottyError(str(error)) from None
