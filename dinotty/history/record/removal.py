"""Removes commands from history.db: those that are too old, too many, or to be forgotten."""

import sqlite3
from contextlib import suppress
from sqlite3 import Connection

from dinotty.history.record.queries import Query, where
from dinotty.history.record.tables import NUMBERS_PER_MS

# Of the size limit. Trimming goes well below it, so that it is not due again at the next write.
_TRIM_TO = 0.75


def forget(db: Connection, query: Query) -> set[str]:
    """Remove the commands, and return their ids. `erase_removed` is to follow."""
    condition, values = where(db, query)
    with db:
        found = db.execute(f"SELECT id FROM commands AS c WHERE {condition}", values).fetchall()
        db.executemany("DELETE FROM commands WHERE id = ?", found)
        _remove_leftovers(db)
    return {block_id for (block_id,) in found}


def erase_removed(db: Connection) -> None:
    """Leave no copy in the files of anything that has been removed."""
    # Deleted cells are zeroed, but a page can also hold a stale copy of a cell that moved away.
    # Rewriting the file removes those. It needs as much room again, which there may not be.
    with suppress(sqlite3.OperationalError):
        db.execute("VACUUM")
    if not _release_space(db):
        raise OSError("another program is reading it, so the removed text is still in its log")


def expire(db: Connection, oldest: int) -> None:
    """Remove what began before this time, in milliseconds since 1970, and has ended."""
    changes = db.total_changes
    with db:
        statement = "DELETE FROM commands WHERE number < ? AND NOT is_running"
        if db.execute(statement, (oldest * NUMBERS_PER_MS,)).rowcount:
            _remove_leftovers(db)
        db.execute("DELETE FROM run_keys WHERE time < ?", (oldest,))
        db.execute("DELETE FROM notices WHERE time < ?", (oldest,))
    if db.total_changes > changes:
        _release_space(db)


def trim(db: Connection, max_size: int) -> None:
    """The files have outgrown this size. Old output gives way first, while it is the most."""
    while (excess := _used(db) - max_size * _TRIM_TO) > 0:
        parts = db.execute("SELECT rowid, length(zstd) FROM output_parts ORDER BY rowid").fetchall()
        changes = db.total_changes
        with db:
            if sum(size for _, size in parts) * 2 > _used(db):
                _remove_oldest_output(db, parts, excess)
            else:
                _remove_oldest_commands(db, excess / _used(db))
        if db.total_changes == changes:
            break
    _release_space(db)


def _remove_oldest_output(db: Connection, parts: list[tuple[int, int]], size: float) -> None:
    for rowid, length in parts:
        if (size := size - length) <= 0 or rowid == parts[-1][0]:
            db.execute("DELETE FROM output_parts WHERE rowid <= ?", (rowid,))
            return


def _remove_oldest_commands(db: Connection, share: float) -> None:
    """Run keys go too, since they take room even when no command is recorded."""
    db.execute(
        "DELETE FROM run_keys WHERE digest IN (SELECT digest FROM run_keys ORDER BY time "
        "LIMIT (SELECT CAST(count(*) * ? AS INT) FROM run_keys))",
        (share,),
    )
    removed = db.execute(
        "DELETE FROM commands WHERE number IN (SELECT number FROM commands WHERE NOT is_running "
        "ORDER BY number LIMIT (SELECT CAST(count(*) * ? AS INT) + 1 FROM commands))",
        (share,),
    )
    if removed.rowcount:
        _remove_leftovers(db)


def _remove_leftovers(db: Connection) -> None:
    """The panes that have no command left, and the trigrams of removed commands."""
    db.execute(
        "DELETE FROM panes WHERE NOT EXISTS (SELECT 1 FROM commands WHERE pane = panes.number)"
    )
    db.execute("DELETE FROM tokens WHERE NOT EXISTS (SELECT 1 FROM commands WHERE actor = name)")
    db.execute("INSERT INTO command_trigrams (command_trigrams) VALUES ('optimize')")


def _used(db: Connection) -> int:
    (pages,) = db.execute("PRAGMA page_count").fetchone()
    (free,) = db.execute("PRAGMA freelist_count").fetchone()
    (page_size,) = db.execute("PRAGMA page_size").fetchone()
    return int((pages - free) * page_size)


def _release_space(db: Connection) -> bool:
    """Give free pages back, and empty the log. False if a reader still needs the log."""
    db.executescript("PRAGMA incremental_vacuum")
    is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy
