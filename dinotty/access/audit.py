"""The audit log: what each token typed, created or closed, and how that ended.

An entry is a line of JSON, written before the act. What is learnt later, such as the outcome, is a
further line whose `amends` is the entry's `id`.
"""

import asyncio
import itertools
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dinotty.access.audit_file import AuditFile
from dinotty.access.changes import Changes
from dinotty.access.principal import Principal
from dinotty.errors import DinottyError
from dinotty.masking import mask_json
from dinotty.protocol.audit import AuditEntry

FORMAT_VERSION = 2
# Bytes. The middle of a longer line's longest values is left out.
MAX_LINE = 256 * 1024

# JSON lets these through, but they would control the terminal, or reorder the text, of a reader.
_DISTURBING = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

# The fields that an amendment repeats, for those who read the file itself.
_HEADING = ("token_id", "token_name", "action", "pane_id")

Fields = dict[str, Any]


class LoggedEntry(NamedTuple):
    id: int
    heading: Fields


class AuditLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.additions = Changes()
        self._file = AuditFile(path)
        # The ids of the entries whose outcome is still to come.
        self._pending: set[int] = set()
        # Ids are microseconds since 1970, unless the clock has gone back.
        self._last_id = 0
        with suppress(OSError):
            self._last_id = next((entry.id for entry in self._entries(set())), 0)

    def record(self, principal: Principal, action: str, **fields: Any) -> LoggedEntry:
        """Write an entry with these fields of AuditEntry."""
        self._last_id = max(self._last_id + 1, time.time_ns() // 1000)
        who = {"token_id": principal.id, "token_name": principal.name, "via": principal.via}
        entry = who | {"action": action} | fields
        self._write({"id": self._last_id}, entry)
        if not fields.get("outcome"):
            self._pending.add(self._last_id)
        return LoggedEntry(self._last_id, {name: entry.get(name) for name in _HEADING})

    def amend(self, entry: LoggedEntry, **fields: Any) -> None:
        if "outcome" in fields:
            self._pending.discard(entry.id)
        self._write({"amends": entry.id}, entry.heading | fields)

    def reopen(self, entry: AuditEntry) -> LoggedEntry:
        """Take on an entry whose outcome an earlier daemon did not learn."""
        self._pending.add(entry.id)
        return LoggedEntry(entry.id, {name: getattr(entry, name) for name in _HEADING})

    async def find(
        self, matches: Callable[[AuditEntry], bool], limit: int, since: datetime | None = None
    ) -> list[AuditEntry]:
        """Newest first. Entries from before `since` need not be read."""
        lowest = since.timestamp() * 1e6 if since else 0

        def read(pending: set[int]) -> list[AuditEntry]:
            recent = itertools.takewhile(lambda entry: entry.id >= lowest, self._entries(pending))
            return list(itertools.islice(filter(matches, recent), limit))

        try:
            async with self._file.reading:
                return await asyncio.to_thread(read, set(self._pending))
        except OSError as error:
            raise DinottyError(f"cannot read the audit log {self.path}: {error.strerror}") from None

    def close(self) -> None:
        self._file.close()

    def _write(self, identity: Fields, fields: Fields) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        known = {name: value for name, value in fields.items() if value is not None}
        known |= {name: mask_json(known[name]) for name in known.keys() & {"details", "error"}}
        try:
            self._file.append(_line({"version": FORMAT_VERSION, **identity, "time": now, **known}))
        except OSError as error:
            raise DinottyError(
                f"cannot write the audit log {self.path}: {error.strerror}"
            ) from None
        self.additions.announce()

    def _entries(self, pending: set[int]) -> Iterator[AuditEntry]:
        amendments: dict[int, Fields] = {}
        later_id, newest_known = 2**53, self._last_id
        for line in self._file.newest_first():
            with suppress(ValueError, KeyError, TypeError):  # A damaged line costs no other.
                fields = msgspec.json.decode(line, type=dict)
                if (amended := fields.pop("amends", None)) is not None:
                    del fields["time"]
                    amendments[amended] = fields | amendments.get(amended, {})
                    continue
                if "id" not in fields:  # Format 1 has none.
                    milliseconds = round(datetime.fromisoformat(fields["time"]).timestamp() * 1000)
                    fields["id"] = min(milliseconds * 1000 + 999, later_id - 1)
                elif fields["id"] in pending or 0 < newest_known < fields["id"]:
                    fields.setdefault("outcome", "pending")
                entry = msgspec.convert(fields | amendments.pop(fields["id"], {}), AuditEntry)
                later_id = entry.id
                yield entry


def _line(fields: Fields) -> bytes:
    longest, shortened = MAX_LINE, fields
    while True:
        with suppress(UnicodeEncodeError):
            line = msgspec.json.encode(shortened)
            if len(line) < MAX_LINE:
                line = _DISTURBING.sub(_escaped, line.decode()).encode()
            if len(line) < MAX_LINE:
                return line + b"\n"
        shortened = _shortened(fields, longest)
        longest //= 2


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _shortened(value: Any, longest: int) -> Any:
    """The value with no text or list in it of much more than `longest` characters."""
    if isinstance(value, Mapping):
        return {name: _shortened(item, longest) for name, item in value.items()}
    if isinstance(value, list) and len(text := msgspec.json.encode(value).decode()) > longest:
        value = text
    if isinstance(value, str):
        if len(value) > longest:
            half = longest // 2
            value = f"{value[:half]}[{len(value) - 2 * half} characters left out]{value[-half:]}"
        # The name of a folder or program need not be UTF-8.
        return value.encode(errors="replace").decode()
    return value
