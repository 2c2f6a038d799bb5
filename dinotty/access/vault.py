"""The secrets that the daemon keeps in the OS keyring, reached without blocking the event loop."""

import asyncio
import os
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from dinotty.errors import DinottyError, InvalidRequest
from dinotty_platform.secrets import SecretStore

T = TypeVar("T")

_GLOBAL_NAME = "global-token"


@dataclass(frozen=True, repr=False)
class GlobalToken:
    secret: str
    kept_in: Literal["keyring", "file", "environment"]


class Vault:
    def __init__(self, home: Path) -> None:
        self._store = SecretStore(home)
        self._in_use = threading.Lock()

    async def global_token(self) -> GlobalToken:
        """The one in DINOTTY_TOKEN, or else the stored one, which the first start makes."""
        if supplied := os.environ.get("DINOTTY_TOKEN", "").strip():
            if not (supplied.isascii() and supplied.isprintable()):
                raise InvalidRequest("DINOTTY_TOKEN must be printable ASCII, to fit in a header")
            return GlobalToken(supplied, "environment")
        return await self._off_loop(self._stored_global_token)

    async def get(self, token_name: str) -> str | None:
        return await self._off_loop(lambda: self._store.get(_entry(token_name)))

    async def put(self, token_name: str, secret: str) -> None:
        await self._off_loop(lambda: self._store.set(_entry(token_name), secret))

    async def remove(self, token_name: str) -> None:
        await self._off_loop(lambda: self._store.delete(_entry(token_name)))

    def _stored_global_token(self) -> GlobalToken:
        secret = self._store.get(_GLOBAL_NAME)
        if not secret:
            secret = secrets.token_hex(32)
            self._store.set(_GLOBAL_NAME, secret)
        return GlobalToken(secret, self._store.location)

    async def _off_loop(self, action: Callable[[], T]) -> T:
        """Not `to_thread`, whose thread would hold up the exit while an unlock prompt is open."""
        outcome: Future[T] = Future()

        def act() -> None:
            with self._in_use:
                if outcome.set_running_or_notify_cancel():
                    try:
                        outcome.set_result(action())
                    except Exception as error:
                        outcome.set_exception(error)

        threading.Thread(target=act, name="keyring", daemon=True).start()
        try:
            return await asyncio.wrap_future(outcome)
        except OSError as error:
            raise DinottyError(str(error)) from None


def _entry(token_name: str) -> str:
    return f"agent:{token_name}"
