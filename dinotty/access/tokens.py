"""Makes, finds, revokes and expires agent tokens.

A token works only once it is on disk. A revoked one is refused at once, whatever the disk does.
"""

import asyncio
import logging
import secrets
import time
import uuid
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dinotty.access import token_file
from dinotty.access.digest import digest
from dinotty.access.principal import Capability, PaneTables, Principal
from dinotty.access.token_file import AgentToken, EndedToken
from dinotty.access.vault import Vault
from dinotty.errors import Ambiguous, Busy, DinottyError, LimitReached, NotFound
from dinotty.protocol.ownership import Owner

# Each change rewrites the whole file.
MAX_TOKENS = 1000
_MAX_ENDED = 200
# As for panes: a shorter suffix would match by accident.
MIN_SUFFIX = 4
SECRET_PREFIX = "dnt_"
# Seconds between attempts to save a revocation.
_RETRY_DELAY = 2
# Timers stand still while a computer sleeps, so a long wait for an expiry is taken in parts.
_LONGEST_SLEEP = 30

_log = logging.getLogger(__name__)


class AgentTokens:
    def __init__(self, path: Path, vault: Vault, on_change: Callable[[], None]) -> None:
        self._path = path
        self._vault = vault
        self._on_change = on_change
        # Two locks, so that a keyring that waits for its password never holds up a revocation.
        self._writing = asyncio.Lock()
        self._storing = asyncio.Lock()
        self._changed = asyncio.Event()
        # Revoked or expired, but still in the file.
        self.unsaved: list[AgentToken] = []
        # The workspace's tables, on which the scope "own" and a token's profile depend.
        self.owners: Mapping[str, Owner] = {}
        self.profiles: Mapping[str, str] = {}
        content = token_file.load(path)
        self.ended = deque(content.ended, _MAX_ENDED)
        self._adopt(content.tokens)

    def live(self) -> list[AgentToken]:
        return [token for token in self._by_id.values() if not token.expired]

    def identify(self, secret: str) -> Principal | None:
        token = self._by_hash.get(digest(secret))
        return None if token is None or token.expired else self.principal_of(token)

    def identify_ended(self, secret: str) -> Principal | None:
        """A revoked or expired token. It holds nothing, and the gate refuses it."""
        wanted = digest(secret)
        expired = (each for each in self._by_id.values() if each.expired)
        known: list[EndedToken | AgentToken] = [*self.ended, *expired]
        ended = (Principal("agent", each.id, each.name) for each in known if each.sha256 == wanted)
        return next(ended, None)

    def get(self, token_id: str) -> AgentToken | None:
        return self._by_id.get(token_id)

    def principal_of(self, token: AgentToken) -> Principal:
        if token.id not in self._principals:
            self._principals[token.id] = token.principal(PaneTables(self.owners, self.profiles))
        return self._principals[token.id]

    def is_live(self, principal: Principal) -> bool:
        token = self._by_id.get(principal.id)
        return token is not None and not token.expired

    def find(self, target: str) -> AgentToken:
        """The token with this id, or else this name, or else this id suffix."""
        live = self.live() + self.unsaved
        found = (
            [token for token in live if token.id == target]
            or [token for token in live if token.name == target]
            or [token for token in live if len(target) >= MIN_SUFFIX and token.id.endswith(target)]
        )
        if not found:
            raise NotFound("token not found")
        if len(found) > 1:
            candidates = "\n".join(f"{token.id} {token.name}" for token in found)
            raise Ambiguous(f"several tokens match:\n{candidates}")
        return found[0]

    async def create(
        self,
        name: str,
        capabilities: list[Capability],
        scopes: dict[Capability, list[str]],
        lifetime: float | None,
        store: bool,
        **terms: Any,
    ) -> tuple[str, AgentToken]:
        """A new token, with its secret. `terms` are further fields of AgentToken."""
        secret = f"{SECRET_PREFIX}{secrets.token_hex(32)}"
        now = time.time()
        token = AgentToken(
            id=f"token:{uuid.uuid4()}",
            name=name,
            sha256=digest(secret),
            capabilities=capabilities,
            scopes=scopes,
            created_at=now,
            expires_at=None if lifetime is None else now + lifetime,
            stored=store,
            **terms,
        )
        # A thread cannot be cancelled, so what follows it must not be either.
        await asyncio.shield(self._add_stored(token, secret) if store else self._add(token))
        return secret, token

    async def update(self, token: AgentToken, **terms: Any) -> None:
        """Change some of a token's `Terms`. That counts once it is on disk."""
        if terms:
            await asyncio.shield(self._update(token, terms))

    async def pause(self, token: AgentToken) -> None:
        """It is refused at once, whatever the disk does."""
        token.paused = True
        self._announce()
        try:
            await self.update(token, paused=True)
        except DinottyError as error:
            raise DinottyError(
                f"the token is paused, but only while this daemon runs: {error}"
            ) from None

    async def revoke(self, token: AgentToken) -> None:
        self.withdraw([token])
        try:
            await asyncio.shield(self._save_withdrawals())
        except DinottyError as error:
            raise DinottyError(
                f"the token is revoked, but this could not be saved ({error}). Dinotty keeps "
                "trying; if it stops first, revoke the token again after the next start"
            ) from None
        finally:
            await asyncio.shield(self._delete_secrets([token]))

    async def stored_secret(self, name: str) -> str:
        token = self._stored(name)
        secret = await self._vault.get(name) if token else None
        if token is None or secret is None or digest(secret) != token.sha256:
            raise NotFound(f"no token is stored under the name {name!r}")
        return secret

    async def expire_forever(self) -> None:
        """Withdraw each token as it expires, and save the withdrawals that are not yet on disk."""
        # The disk and the keyring can be slow, and the next expiry must not wait.
        async with asyncio.TaskGroup() as background:
            while True:
                if expired := [token for token in self._by_id.values() if token.expired]:
                    self.withdraw(expired)
                    background.create_task(self._delete_secrets(expired))
                self._changed.clear()
                now = time.time()
                delays = [t.expires_at - now for t in self._by_id.values() if t.expires_at]
                if self.unsaved:
                    background.create_task(self.try_saving())
                    delays.append(_RETRY_DELAY)
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(*delays, _LONGEST_SLEEP) if delays else None):
                        await self._changed.wait()

    async def try_saving(self) -> None:
        with suppress(DinottyError):
            await asyncio.shield(self._save_withdrawals())

    def _stored(self, name: str) -> AgentToken | None:
        return next((each for each in self.live() if each.stored and each.name == name), None)

    async def _add(self, token: AgentToken) -> None:
        async with self._writing:
            if len(self._by_id) >= MAX_TOKENS:
                raise LimitReached(f"there are already {MAX_TOKENS} tokens")
            await self._save([*self._by_id.values(), token])
            # Not the list that was saved: one of those may have been revoked meanwhile.
            self._adopt([*self._by_id.values(), token])
            self._announce()

    async def _update(self, token: AgentToken, terms: dict[str, Any]) -> None:
        async with self._writing:
            changed = replace(token, **terms)
            await self._save([changed if each is token else each for each in self._by_id.values()])
            # In place, since the principals of open connections refer to this object.
            for name, value in terms.items():
                setattr(token, name, value)
            self._announce()

    async def _add_stored(self, token: AgentToken, secret: str) -> None:
        async with self._storing:
            if self._stored(token.name):
                raise Busy(f"a token named {token.name!r} is already stored: revoke it first")
            await self._vault.put(token.name, secret)
            try:
                await self._add(token)
            except DinottyError:
                await self._vault.remove(token.name)
                raise

    def withdraw(self, tokens: list[AgentToken]) -> None:
        """Refuse them from now on. `expire_forever` saves that if nothing else does."""
        self.ended += (EndedToken(t.id, t.name, t.sha256) for t in tokens if t.id in self._by_id)
        self.unsaved += [token for token in tokens if token not in self.unsaved]
        self._adopt([token for token in self._by_id.values() if token not in tokens])
        self._announce()

    async def _save_withdrawals(self) -> None:
        async with self._writing:
            if count := len(self.unsaved):
                await self._save(list(self._by_id.values()))
                del self.unsaved[:count]

    async def _delete_secrets(self, tokens: list[AgentToken]) -> None:
        for name in {token.name for token in tokens if token.stored}:
            async with self._storing:
                try:
                    if not self._stored(name):
                        await self._vault.remove(name)
                except DinottyError as error:
                    _log.warning("The useless secret of %r is still stored: %s", name, error)

    async def _save(self, tokens: list[AgentToken]) -> None:
        await asyncio.to_thread(token_file.save, self._path, tokens, list(self.ended))

    def _announce(self) -> None:
        self._changed.set()
        self._on_change()

    def _adopt(self, tokens: list[AgentToken]) -> None:
        self._by_id = {token.id: token for token in tokens}
        self._by_hash = {token.sha256: token for token in tokens}
        self._principals: dict[str, Principal] = {}
