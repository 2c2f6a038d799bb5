"""The audit log: what each token typed, created or closed, and how that ended.

An entry is a line of JSON, written before the act. What is learnt later, such as the outcome, is a
further line whose `amends` is the entry's `id`. A run's entry has `queued`, and gets its `block_id`
before the shell gets the command, so one that never got it has never run.
"""

import asyncio
import itertools
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from dinotty.access.audit_file import AuditFile
from dinotty.access.changes import Changes
from dinotty.access.principal import Principal
from dinotty.errors import DinottyError
from dinotty.masking import mask_json
from dinotty.protocol.audit import AuditEntry, AuditOutcome

FORMAT_VERSION = 2
# Bytes. The middle of a longer line's longest values is left out.
MAX_LINE = 256 * 1024

# JSON lets these through, but they would control the terminal, or reorder the text, of a reader.
_DISTURBING = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

# The fields that an amendment repeats, for those who read the file itself.
_HEADING = ("token_id", "token_name", "action", "pane_id")

# The methods that send keys. What comes of those is known only if a shell marks it as a command.
_TYPING = ("pane.input", "pane.send", "pane.type", "pane.mouse")

Fields = dict[str, Any]
T = TypeVar("T")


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
        if fields.get("outcome") == "pending":
            self._pending.add(entry.id)
        elif "outcome" in fields:
            self._pending.discard(entry.id)
        self._write({"amends": entry.id}, entry.heading | fields)

    def reopen(self, entry: AuditEntry) -> LoggedEntry:
        """Take on an entry whose outcome an earlier daemon did not learn."""
        self._pending.add(entry.id)
        return LoggedEntry(entry.id, {name: getattr(entry, name) for name in _HEADING})

    async def find(
        self, matches: Callable[[AuditEntry], bool], limit: int, since: int | None = None
    ) -> list[AuditEntry]:
        """Newest first. Those before `since`, in milliseconds since 1970, need not be read."""
        # The clock is read for an entry's id just before it is read for its time.
        lowest = (since - 1000) * 1000 if since else 0

        def choose(entries: Iterator[AuditEntry]) -> list[AuditEntry]:
            recent = itertools.takewhile(lambda entry: entry.id >= lowest, entries)
            return list(itertools.islice(filter(matches, recent), limit))

        return await self.read(choose)

    async def read(self, consume: Callable[[Iterator[AuditEntry]], T]) -> T:
        """Give all entries, newest first, to a function that runs in a worker thread."""
        try:
            async with self._file.reading:
                return await asyncio.to_thread(consume, self._entries(set(self._pending)))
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
                fields |= amendments.pop(fields["id"], {})
                if fields.get("outcome", "pending") == "pending":
                    is_open = fields["id"] in pending or fields["id"] in self._pending
                    is_new = fields["version"] > 1 and 0 < newest_known < fields["id"]
                    fields["outcome"] = "pending" if is_open or is_new else _last_word(fields)
                entry = msgspec.convert(fields, AuditEntry)
                entry.result = _result(entry)
                later_id = entry.id
                yield entry


def _last_word(fields: Fields) -> AuditOutcome:
    """Of an entry whose daemon ended before it could log an outcome."""
    return "never_ran" if fields.get("queued") and "block_id" not in fields else "unknown"


def _result(entry: AuditEntry) -> str:
    if entry.outcome == "pending":
        return "running" if entry.block_id else "in progress"
    if entry.outcome != "ok":
        return "outcome unknown" if entry.outcome == "unknown" else entry.outcome.replace("_", " ")
    # Older entries have -1 for a command that ended without an exit code.
    if entry.exit_code not in (None, -1):
        return f"exit {entry.exit_code}"
    return "ended" if entry.block_id else "sent" if entry.action in _TYPING else "done"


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
