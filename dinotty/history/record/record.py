"""Gathers what panes report, and writes it to history.db in a worker thread.

Nothing that goes wrong with the file reaches a run or a start. It becomes a notice for the person,
and the rows wait in memory until they can be written.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

from dinotty.errors import DinottyError
from dinotty.history.record import queries, removal, tables
from dinotty.history.record.database import Damaged, Database
from dinotty.history.record.output_copy import OutputCopy
from dinotty.history.record.stored_output import last_part
from dinotty.history.record.tables import CommandRow, KeyRow, NoticeRow, OutputPart, PaneRow
from dinotty.protocol.history import HistorySettings, NoticeKind
from dinotty.signal import Signal

T = TypeVar("T")

FILE_NAME = "history.db"
# Seconds: for which changes are gathered into one write, after a write that failed, and between
# removals of what has grown too old.
_GATHER = 0.01
_RETRY_DELAY = 2.0
_EXPIRY_INTERVAL = 3600.0
# Rows of each kind that wait while the file cannot be written. The oldest give way.
_MAX_WAITING = 10_000
# Parts of output that are in memory at once.
_PARTS_AT_ONCE = 32
_MS_PER_DAY = 86_400_000

_log = logging.getLogger(__name__)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Record:
    def __init__(self, home: Path, settings: HistorySettings) -> None:
        self.settings = settings
        # Fired when a command's row, a pane's or a notice has changed.
        self.changed = Signal()
        self._database = Database(home / FILE_NAME)
        # What has yet to be written, by id or digest.
        self._panes: dict[str, PaneRow] = {}
        self._commands: dict[str, CommandRow] = {}
        self._keys: dict[bytes, KeyRow] = {}
        self._notices: dict[NoticeRow, NoticeRow] = {}
        self._copies: dict[str, tuple[OutputCopy, asyncio.Task[None]]] = {}
        self._fault: NoticeRow | None = None
        self._due = asyncio.Event()
        self._writing = asyncio.Lock()
        self._writer: asyncio.Task[None] | None = None
        self._next_expiry = 0.0

    async def start(self, running: list[str]) -> None:
        """`running`: the blocks that have not ended, of those that earlier daemons began."""
        with suppress(OSError):
            await self._use(partial(tables.end_orphans, running=running), creates=False)
        self._writer = asyncio.create_task(self._write_forever())

    async def close(self) -> None:
        await self.flush()
        async with self._writing:
            if self._writer:
                self._writer.cancel()
            self._stop_copies(list(self._copies))
            await asyncio.to_thread(self._database.close)

    def configure(self, settings: HistorySettings) -> None:
        if settings != self.settings:
            self.settings, self._next_expiry = settings, 0
            if not (settings.enabled and settings.output):
                self._stop_copies(list(self._copies))
            self._due.set()

    def put_command(self, command: CommandRow, pane: PaneRow) -> None:
        self._commands[command.id] = command
        self.update_pane(pane)

    def update_pane(self, pane: PaneRow) -> None:
        self._panes[pane.id] = pane
        self._due.set()

    def put_key(self, key: KeyRow) -> None:
        self._keys[key.digest] = key
        self._due.set()

    def copy_output(self, copy: OutputCopy, activity: Signal) -> None:
        """Store a block's output from its start to its end. `activity` fires as more comes."""
        if self.settings.output:
            follower = asyncio.create_task(copy.follow(activity, self._due.set))
            self._copies[copy.block.id] = copy, follower

    def tell(self, kind: NoticeKind, message: str) -> None:
        """Keep a notice for the person."""
        _log.warning("%s", message)
        notice = NoticeRow(now_ms(), kind, message)
        self._notices[notice] = notice
        self._due.set()

    def is_waiting(self, block_id: str) -> bool:
        """Whether a crash now would lose the latest that is known of this block."""
        return block_id in self._commands

    async def flush(self) -> None:
        """Write all that has been reported, if the file can be written."""
        for copy, _ in self._copies.values():
            copy.tail_is_due = True
        # A thread cannot be cancelled, so the lock must not be given up while it works.
        await asyncio.shield(self._write())

    async def read(self, query: Callable[[Connection], T]) -> T:
        """Run a query in a worker thread. It sees all that has been reported."""
        await self.flush()
        try:
            return await self._use(query, creates=False)
        except OSError as error:
            raise DinottyError(f"cannot read {self._database.path}: {_cause(error)}") from None

    async def notices(self) -> list[NoticeRow]:
        """Newest first."""
        stored = []
        with suppress(OSError):
            stored = await self._use(queries.notices, creates=False)
        return sorted({*stored, *self._notices, *filter(None, [self._fault])}, reverse=True)

    async def block_of_key(self, digest: bytes) -> str | None:
        """The id of the block that a run with this key began, as far as the record can tell."""
        if waiting := self._keys.get(digest):
            return waiting.block_id
        with suppress(OSError):
            return await self._use(partial(queries.block_of_key, digest=digest), creates=False)
        return None

    async def forget(self, query: queries.Query, on_forgotten: Callable[[set[str]], None]) -> int:
        """Remove the commands, and return how many. `on_forgotten` is given their ids."""
        await self.flush()
        return await asyncio.shield(self._forget(query, on_forgotten))

    async def _forget(self, query: queries.Query, on_forgotten: Callable[[set[str]], None]) -> int:
        async with self._writing:
            try:
                if self._fault:
                    raise OSError("it cannot be written at present")
                removed = await self._use(partial(removal.forget, query=query), creates=False)
                on_forgotten(removed)
                self._stop_copies(removed & self._copies.keys())
                for block_id in removed & self._commands.keys():
                    del self._commands[block_id]
                await self._use(removal.erase_removed, creates=False)
                await asyncio.to_thread(self._database.remove_damaged)
            except OSError as error:
                path = self._database.path
                raise DinottyError(f"cannot remove them from {path}: {_cause(error)}") from None
            finally:
                self.changed.fire()
        return len(removed)

    async def _write_forever(self) -> None:
        while True:
            await self._write()
            delay = _RETRY_DELAY if self._fault else self._next_expiry - time.monotonic()
            timer = asyncio.get_running_loop().call_later(delay, self._due.set)
            await self._due.wait()
            timer.cancel()
            await asyncio.sleep(_GATHER)

    async def _write(self) -> None:
        async with self._writing:
            self._due.clear()
            try:
                await self._write_waiting()
                if time.monotonic() >= self._next_expiry:
                    self._next_expiry = time.monotonic() + _EXPIRY_INTERVAL
                    await self._use(self._expire, creates=False)
                    self.changed.fire()
                if self._fault:
                    self._fault = None
                    self.changed.fire()
            except OSError as error:
                self._on_fault(error)

    async def _write_waiting(self) -> None:
        copies = [copy for copy, _ in self._copies.values()]
        ended = [copy.block.id for copy in copies if copy.block.ended]
        parts: list[OutputPart] = []
        try:
            for copy in copies:
                if copy.needs_resuming:
                    last = partial(last_part, block_id=copy.block.id)
                    copy.resume(await self._use(last, creates=False))
                for part in copy.parts():
                    parts.append(part)
                    if len(parts) == _PARTS_AT_ONCE:
                        await self._store(parts)
                        parts = []
                    await asyncio.sleep(0)
            await self._store(parts)
        finally:
            self._stop_copies(self._copies.keys() & ended)

    async def _store(self, parts: list[OutputPart]) -> None:
        written = [each.copy() for each in self._waiting()]
        if not (parts or any(written)):
            return
        panes, commands, keys, notices = (list(each.values()) for each in written)
        changes = tables.Changes(panes, commands, keys, notices, parts)

        def store(db: Connection) -> None:
            tables.store(db, changes)
            self._keep_to_size(db)

        await self._use(store, creates=bool(commands or keys or notices))
        for waiting, rows in zip(self._waiting(), written, strict=True):
            # A row that has been replaced meanwhile waits for the next write.
            for name in [name for name, row in rows.items() if waiting.get(name) is row]:
                del waiting[name]
        if any(written):
            self.changed.fire()

    def _waiting(self) -> Iterator[dict[Any, Any]]:
        yield from (self._panes, self._commands, self._keys, self._notices)

    def _keep_to_size(self, db: Connection) -> None:
        if self._database.size() > (max_size := self.settings.max_size_mb * 2**20):
            removal.trim(db, max_size)

    def _expire(self, db: Connection) -> None:
        oldest = now_ms() - self.settings.days * _MS_PER_DAY
        removal.expire(db, oldest)
        self._keep_to_size(db)
        with suppress(FileNotFoundError):
            if self._database.damaged_path.stat().st_mtime * 1000 < oldest:
                self._database.remove_damaged()

    async def _use(self, work: Callable[[Connection], T], *, creates: bool) -> T:
        try:
            return await asyncio.to_thread(self._database.use, work, creates=creates)
        except Damaged as error:
            self.tell(
                "damaged",
                f"{FILE_NAME} was damaged ({error}), so the history has begun afresh. "
                f"The old file is {self._database.damaged_path}.",
            )
        return await asyncio.to_thread(self._database.use, work, creates=creates)

    def _on_fault(self, error: OSError) -> None:
        self._next_expiry = 0
        for waiting in self._waiting():
            for name in list(islice(waiting, max(len(waiting) - _MAX_WAITING, 0))):
                del waiting[name]
        if self._fault is None:
            message = (
                f"{self._database.path} cannot be written: {_cause(error)}. Commands run as "
                "usual, and are recorded once it can, but their output is not stored."
            )
            _log.warning("%s", message)
            self._fault = NoticeRow(now_ms(), "unwritable", message)
            self.changed.fire()

    def _stop_copies(self, block_ids: Iterable[str]) -> None:
        for block_id in block_ids:
            self._copies.pop(block_id)[1].cancel()


def _cause(error: OSError) -> str:
    return error.strerror or str(error)
