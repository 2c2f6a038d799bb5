"""The secrets that the person has stored for runs. Their values stay in memory, to be masked."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from dinotty import masking
from dinotty.access.vault import Vault, keyring_answer
from dinotty.errors import DinottyError, InvalidRequest, LimitReached, NotFound
from dinotty_platform.secrets import Location
from dinotty_platform.shells.base import ABORTED_FIELD, SECRET_FIELD

# Each adds to the time that masking takes.
MAX_SECRETS = 100
# A value that is part of this would be masked in the marks by which shells report.
_MARK_TEXT = f"133;D;0;{ABORTED_FIELD}=1;{SECRET_FIELD}="

_log = logging.getLogger(__name__)


class StoredSecrets:
    def __init__(self, vault: Vault, on_change: Callable[[], None]) -> None:
        # Those that the keyring has given.
        self.values: dict[str, str] = {}
        self._vault = vault
        self._on_change = on_change
        # Also the values that were replaced: a command that still runs may have one.
        self._masked: defaultdict[str, set[str]] = defaultdict(set)
        self._loading: asyncio.Future[dict[str, str]] | None = None

    def locations(self) -> dict[str, Location]:
        return self._vault.locations("secret")

    async def open(self) -> None:
        """A start outwaits no slow keyring. The values are taken in whenever it answers."""
        try:
            await self.load()
        except DinottyError as error:
            _log.warning("Secrets are neither given out nor masked yet: %s", error)

    async def load(self) -> None:
        """Raises if the keyring holds values that it does not give now."""
        if self.locations().keys() - self.values.keys():
            if self._loading is None or self._loading.done():
                self._loading = self._vault.read_all("secret")
                self._loading.add_done_callback(self._on_loaded)
            await keyring_answer(asyncio.shield(self._loading))

    async def put(self, name: str, value: str) -> None:
        _check_value(name, value)
        if len(self.locations().keys() - {name}) >= MAX_SECRETS:
            raise LimitReached(f"there are already {MAX_SECRETS} secrets")
        # If the wait is cut short, only the keyring knows which value it has.
        self.values.pop(name, None)
        self._masked[name].add(value)
        self._update_mask()
        await self._vault.put(name, value, "secret")
        self.values[name] = value
        self._on_change()

    async def delete(self, name: str) -> None:
        if name not in self.locations():
            raise NotFound(f"there is no secret named {name}")
        self.values.pop(name, None)
        await self._vault.remove(name, "secret")
        self._masked.pop(name, None)
        self._update_mask()
        self._on_change()

    def _on_loaded(self, loading: asyncio.Future[dict[str, str]]) -> None:
        with suppress(OSError):
            for name, value in loading.result().items():
                self.values[name] = value
                self._masked[name].add(value)
            self._update_mask()
            self._on_change()

    def _update_mask(self) -> None:
        masking.set_secrets((name, each) for name in self._masked for each in self._masked[name])


def _check_value(name: str, value: str) -> None:
    if "\0" in value:
        raise InvalidRequest(f"the value of {name} has a NUL character, which no variable can hold")
    if not masking.can_mask(value):
        raise InvalidRequest(
            f"the value of {name} needs at least {masking.MIN_LENGTH} characters: masking a "
            "shorter one would hide ordinary output"
        )
    if value.strip() in _MARK_TEXT:
        raise InvalidRequest(f"the value of {name} cannot be masked: shells report with that word")
