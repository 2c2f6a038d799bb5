"""The access file: the tokens that the TLS listener admits, and the grants of each."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from dinotty.access.digest import digest
from dinotty.access.principal import Capability, Principal
from dinotty.edited_file import FollowedFile, parse_toml, read_text
from dinotty.protocol.admin import FORMAT_VERSION, Version

# People choose these tokens, and a network can try a short one's every value.
MIN_TOKEN_LENGTH = 16

_CAPABILITIES = {
    "read": {Capability.LIST},
    "screen": {Capability.READ},
    "input": {Capability.WRITE},
    "write": {Capability.CREATE, Capability.KILL},
}


def grant_of(capability: Capability) -> str:
    return next(grant for grant, held in _CAPABILITIES.items() if capability in held)


class _Entry(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1)]
    token: Annotated[str, Meta(min_length=MIN_TOKEN_LENGTH)]
    grants: list[Literal["read", "screen", "input", "write"]]

    def principal(self) -> Principal:
        held = frozenset(each for grant in self.grants for each in _CAPABILITIES[grant])
        return Principal("remote", f"remote:{self.name}", self.name, held)


class _Layout(Struct, forbid_unknown_fields=True):
    version: Version = FORMAT_VERSION
    tokens: list[_Entry] = []

    def __post_init__(self) -> None:
        names, secrets = {each.name for each in self.tokens}, {each.token for each in self.tokens}
        if min(len(names), len(secrets)) < len(self.tokens):
            raise ValueError("An earlier entry has the same name or token")


def _load(path: Path) -> dict[str, Principal]:
    entries = parse_toml(path, read_text(path), _Layout).tokens
    return {digest(entry.token): entry.principal() for entry in entries}


class Grants:
    """While the file is broken, nobody is admitted."""

    def __init__(self, path: Path, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._file = FollowedFile(path, _load, self._changed)
        # Each principal that was handed out, by its token's hash. An edit replaces only those
        # that it touches.
        self._admitted = self._file.value

    def refresh(self) -> None:
        self._file.refresh()

    def identify(self, secret: str) -> Principal | None:
        self._file.refresh()
        return self._admitted.get(digest(secret))

    def is_live(self, principal: Principal) -> bool:
        self._file.refresh()
        # A copy that has been given a `via` shares the set, and an edited entry has a new one.
        return any(each.capabilities is principal.capabilities for each in self._with(principal.id))

    def by_id(self, principal_id: str) -> Principal | None:
        return next(self._with(principal_id), None)

    def _with(self, principal_id: str) -> Iterator[Principal]:
        return (each for each in self._admitted.values() if each.id == principal_id)

    def _changed(self) -> None:
        listed = {} if self._file.fault else self._file.value
        self._admitted = {
            key: self._admitted[key] if self._admitted.get(key) == principal else principal
            for key, principal in listed.items()
        }
        self._on_change()
