"""`tokens.json`: what is known of each agent token, of whose secret it has only the hash."""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from dinotty.access.principal import Capability, PaneTables, Principal
from dinotty.edited_file import read_text
from dinotty.errors import DinottyError, UnusableFile
from dinotty.protocol.admin import FORMAT_VERSION, Version
from dinotty_platform.files import write_private

# Seconds since 1970, and before the year 9999, after which no date can be written.
_Moment = Annotated[float, Meta(ge=0, lt=253_370_764_800)]


class AgentToken(Struct, forbid_unknown_fields=True, omit_defaults=True):
    id: str
    name: str
    sha256: str
    capabilities: list[Capability]
    scopes: dict[Capability, list[str]]
    created_at: _Moment
    expires_at: _Moment | None
    # Its secret is in the vault, under its name.
    stored: bool
    profile: str | None = None
    paused: bool = False
    ask: bool = False
    allow: list[str] = []
    secrets: list[str] = []

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= time.time()

    def principal(self, panes: PaneTables) -> Principal:
        scopes = {capability: frozenset(panes) for capability, panes in self.scopes.items()}
        held = frozenset(self.capabilities)
        return Principal("agent", self.id, self.name, held, scopes, self.profile, panes, self)


class EndedToken(Struct, forbid_unknown_fields=True):
    """A revoked or expired token, remembered so that the audit log can name who still calls."""

    id: str
    name: str
    sha256: str


class Content(Struct, forbid_unknown_fields=True, omit_defaults=True):
    version: Version
    tokens: list[AgentToken]
    ended: list[EndedToken] = []


def load(path: Path) -> Content:
    if not os.path.lexists(path):
        return Content(FORMAT_VERSION, [])
    try:
        # The standard parser, because its errors have a line.
        return msgspec.convert(json.loads(read_text(path)), Content)
    except json.JSONDecodeError as error:
        raise UnusableFile(f"{path}, line {error.lineno}: {error.msg}") from None
    except msgspec.ValidationError as error:
        raise UnusableFile(f"{path}: {error}") from None


def save(path: Path, tokens: Iterable[AgentToken], ended: Iterable[EndedToken] = ()) -> None:
    """Blocks until the file is on disk."""
    document = msgspec.json.encode(Content(FORMAT_VERSION, list(tokens), list(ended)))
    try:
        write_private(path, msgspec.json.format(document) + b"\n")
    except OSError as error:
        raise DinottyError(f"cannot write {path}: {error.strerror}") from None
