"""`audit.log`: one line of JSON for each thing that a token types, creates or closes."""

import os
import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from dinotty.access.changes import Changes
from dinotty.access.principal import Principal
from dinotty.edited_file import FORMAT_VERSION
from dinotty.errors import DinottyError
from dinotty_platform.files import open_private_log

# About 30,000 ordinary entries a file, and at most some 50 MiB in all.
ROTATE_AT = 8 * 1024 * 1024
OLDER_FILES = 5

# JSON lets these through, but they would control the terminal, or reorder the text, of a reader.
_DISTURBING = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class AuditEntry(Struct):
    """Something that a token asked for, written down before it happened."""

    version: Annotated[int, Meta(description="The entry's format.")]
    time: Annotated[str, Meta(description="When, in RFC 3339 and UTC.")]
    token_id: Annotated[str, Meta(description="The token's id.")]
    token_name: Annotated[str, Meta(description="The token's name.")]
    action: Annotated[str, Meta(description="The method that it called.")]
    pane_id: Annotated[str | None, Meta(description="The pane, if the call named one.")]
    details: Annotated[dict[str, Any], Meta(description="The call's other parameters.")]


class AuditLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.additions = Changes()
        # A power cut can leave half a line, which must not spoil the next entry.
        with suppress(OSError), path.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")

    def record(
        self, principal: Principal, action: str, pane_id: str | None, details: Mapping[str, Any]
    ) -> None:
        time = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        entry = AuditEntry(
            FORMAT_VERSION, time, principal.id, principal.name, action, pane_id, dict(details)
        )
        try:
            size = self._append(_line(entry))
        except OSError as error:
            raise DinottyError(
                f"cannot write the audit log {self.path}: {error.strerror}"
            ) from None
        self.additions.announce()
        if size >= ROTATE_AT:
            with suppress(OSError):  # Windows renames no open file; the next entry tries again.
                self._rotate()

    def recent(self, limit: int) -> list[AuditEntry]:
        """The last entries, newest first. Blocks while it reads."""
        entries: list[AuditEntry] = []
        for path in [self.path, *map(self._older, range(1, OLDER_FILES + 1))]:
            if len(entries) < limit and path.is_file():
                entries += reversed(_last_entries(path, limit - len(entries)))
        return entries

    def _append(self, line: bytes) -> int:
        """Opens the file anew each time, so that deleting it does not hide what follows."""
        with open(open_private_log(self.path), "ab", buffering=0) as file:
            start = file.tell()
            try:
                written = 0
                while written < len(line):
                    written += file.write(line[written:])
            except OSError:
                with suppress(OSError):  # Half a line would spoil the next one.
                    file.truncate(start)
                raise
            return start + written

    def _rotate(self) -> None:
        # First the step that can fail, so that trying again costs no older file.
        os.replace(self.path, self._older(0))
        for age in reversed(range(OLDER_FILES)):
            with suppress(FileNotFoundError):
                os.replace(self._older(age), self._older(age + 1))

    def _older(self, age: int) -> Path:
        return self.path.with_name(f"{self.path.name}.{age}")


def _line(entry: AuditEntry) -> bytes:
    text = msgspec.json.encode(entry).decode()
    return _DISTURBING.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n"


def _last_entries(path: Path, limit: int) -> deque[AuditEntry]:
    entries: deque[AuditEntry] = deque(maxlen=limit)
    try:
        with path.open("rb") as file:
            for line in file:
                with suppress(ValueError):
                    entries.append(msgspec.json.decode(line, type=AuditEntry))
    except OSError as error:
        raise DinottyError(f"cannot read the audit log {path}: {error.strerror}") from None
    return entries
