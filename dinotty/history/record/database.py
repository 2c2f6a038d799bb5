"""The file history.db: connections to it, and what is done when it is deleted or damaged."""

import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from dinotty.history.record.tables import FORMAT_VERSION, SCHEMA
from dinotty_platform.files import open_private_log

T = TypeVar("T")

# Seconds for which a write waits for another program that has the file open.
_BUSY_TIMEOUT = 3
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# SQLite's write-ahead log and its index, which belong with the file.
_SUFFIXES = ("", "-wal", "-shm")
_SETUP = """
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = 0;
"""


class Damaged(OSError):
    """The file was no usable database, and has been moved aside."""


class Database:
    """Any thread may use it. The file is made by the first write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged_path = path.with_name(f"{path.name}.damaged")
        self._lock = threading.Lock()
        self._idle: list[sqlite3.Connection] = []
        # Of the file that the idle connections have open.
        self._identity: os.stat_result | None = None

    def use(self, work: Callable[[sqlite3.Connection], T], *, creates: bool) -> T:
        """Raises OSError. Unless it `creates` the file, a missing one reads as an empty one."""
        db = identity = None
        try:
            with self._lock:
                identity = self._identify(creates=creates)
                db = self._idle.pop() if self._idle else _connect(identity and self.path)
            return work(db)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                raise OSError(str(error)) from None
            if db:
                db.close()
            db = None
            self._move_aside(identity)
            raise Damaged(str(error)) from None
        finally:
            with self._lock:
                if db and identity and identity is self._identity:
                    self._idle.append(db)
                elif db:
                    db.close()

    def size(self) -> int:
        """In bytes, with SQLite's own files."""
        size = 0
        for suffix in _SUFFIXES:
            with suppress(FileNotFoundError):
                size += os.stat(f"{self.path}{suffix}").st_size
        return size

    def remove_damaged(self) -> None:
        for suffix in _SUFFIXES:
            Path(f"{self.damaged_path}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        self._identity = None
        while self._idle:
            self._idle.pop().close()

    def _identify(self, *, creates: bool) -> os.stat_result | None:
        """Whichever file has the name now. Connections to an earlier one are closed."""
        try:
            named = self.path.stat()
        except FileNotFoundError:
            self.close()
            if not creates:
                return None
            # SQLite would make a file that others can read.
            os.close(open_private_log(self.path))
            named = self.path.stat()
        if not (self._identity and os.path.samestat(self._identity, named)):
            self.close()
            self._identity = named
        return self._identity

    def _move_aside(self, identity: os.stat_result | None) -> None:
        with self._lock:
            if identity is self._identity:  # or else another thread has done it
                self.close()
                self.remove_damaged()
                for suffix in _SUFFIXES:
                    with suppress(FileNotFoundError):
                        os.replace(f"{self.path}{suffix}", f"{self.damaged_path}{suffix}")


def _connect(path: Path | None) -> sqlite3.Connection:
    db = sqlite3.connect(path or ":memory:", _BUSY_TIMEOUT, check_same_thread=False)
    try:
        db.executescript(_SETUP)
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise OSError(f"a newer Dinotty wrote it, in format {version}")
        if not version:
            db.executescript(
                "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; BEGIN; "
                f"{SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
    except BaseException:
        db.close()
        raise
    return db
