"""The tables of history.db, the rows that go into them, and how each is written."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from dinotty.protocol.blocks import BlockMethod
from dinotty.protocol.history import NoticeKind
from dinotty.terminal import Position

# A later format needs a migration from this one.
FORMAT_VERSION = 1
# A command's `number` is the millisecond in which it began, times this, plus its place among the
# commands of that millisecond. So the table is in order of time, with no index for that.
NUMBERS_PER_MS = 1000

# Times are milliseconds since 1970.
SCHEMA = """
CREATE TABLE panes (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, label TEXT, owner_id TEXT, profile TEXT
);
CREATE TABLE commands (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    pane INTEGER NOT NULL REFERENCES panes,
    actor TEXT NOT NULL,
    token_id TEXT,
    is_running INTEGER NOT NULL,
    exit_code INTEGER,
    program_exit_code INTEGER,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    method TEXT NOT NULL,
    crashes INTEGER NOT NULL,
    output_lines INTEGER,
    output_is_complete INTEGER NOT NULL DEFAULT 0,
    host TEXT,
    cwd TEXT,
    command TEXT NOT NULL
);
CREATE INDEX commands_by_pane ON commands (pane);
CREATE INDEX commands_by_actor ON commands (actor);
CREATE INDEX failed_commands ON commands (number, ended_at) WHERE exit_code != 0;
CREATE INDEX running_commands ON commands (number) WHERE is_running;
CREATE TABLE tokens (id TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;

CREATE VIRTUAL TABLE command_trigrams USING fts5 (
    command, content=commands, content_rowid=number, tokenize=trigram, detail=none, columnsize=0
);
CREATE TRIGGER command_added AFTER INSERT ON commands BEGIN
    INSERT INTO command_trigrams (rowid, command) VALUES (new.number, new.command);
END;
CREATE TRIGGER command_removed AFTER DELETE ON commands BEGIN
    INSERT INTO command_trigrams (command_trigrams, rowid, command)
        VALUES ('delete', old.number, old.command);
    DELETE FROM output_parts WHERE command = old.number;
END;

CREATE TABLE output_parts (
    command INTEGER NOT NULL REFERENCES commands,
    line INTEGER NOT NULL,
    col INTEGER NOT NULL,
    crashes INTEGER NOT NULL,
    line_offset INTEGER NOT NULL,
    zstd BLOB NOT NULL,
    UNIQUE (command, line, col)
);
CREATE TABLE run_keys (
    digest BLOB PRIMARY KEY, series INTEGER NOT NULL, block_id TEXT NOT NULL, time INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE notices (time INTEGER NOT NULL, kind TEXT NOT NULL, message TEXT NOT NULL);
"""


class PaneRow(NamedTuple):
    """A pane as it last was, which decides who may read its commands once it is gone."""

    id: str
    label: str | None
    owner_id: str | None
    profile: str | None


class CommandRow(NamedTuple):
    id: str
    pane_id: str
    actor: str
    token_id: str | None
    is_running: bool
    exit_code: int | None
    program_exit_code: int | None
    started_at: int
    ended_at: int | None
    method: BlockMethod
    crashes: int
    host: str | None
    cwd: str | None
    command: str


class KeyRow(NamedTuple):
    """A run with this key has begun. `series` stands for the pane, until a stop ends that."""

    digest: bytes
    series: int
    block_id: str
    time: int


class NoticeRow(NamedTuple):
    time: int
    kind: NoticeKind
    message: str


class OutputPart(NamedTuple):
    """Text of a command's output. It replaces whatever is stored from `start` on.

    After a crash a block counts its lines afresh. `start` and `end` are `line_offset` lines further
    on than the block has them, so that they follow what was stored before.
    """

    block_id: str
    start: Position
    end: Position
    crashes: int
    line_offset: int
    text: str
    # The command has ended, and nothing follows.
    is_last: bool


class Changes(NamedTuple):
    panes: list[PaneRow]
    commands: list[CommandRow]
    keys: list[KeyRow]
    notices: list[NoticeRow]
    parts: list[OutputPart]


_UPDATE_PANE = """
UPDATE panes SET label = ?2, owner_id = ?3, profile = ?4
WHERE id = ?1 AND (label, owner_id, profile) IS NOT (?2, ?3, ?4)
"""
# The text is not updated: a checkpoint has only the start of a long one.
_PUT_COMMAND = f"""
INSERT INTO commands (
    number, id, pane, actor, token_id, is_running, exit_code, program_exit_code, started_at,
    ended_at, method, crashes, host, cwd, command
) VALUES (
    (SELECT coalesce(max(number) + 1, ?8 * {NUMBERS_PER_MS}) FROM commands
        WHERE number BETWEEN ?8 * {NUMBERS_PER_MS} AND (?8 + 1) * {NUMBERS_PER_MS} - 1),
    ?1, (SELECT number FROM panes WHERE id = ?2), ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12,
    ?13, ?14
) ON CONFLICT (id) DO UPDATE SET
    is_running = ?5, exit_code = ?6, program_exit_code = ?7, ended_at = ?9, method = ?10,
    crashes = ?11
WHERE ended_at IS NULL
"""


def store(db: Connection, changes: Changes) -> None:
    """Write all of it, or nothing."""
    panes = {(row.pane_id,) for row in changes.commands}
    tokens = {(row.token_id, row.actor) for row in changes.commands if row.token_id}
    with db:
        db.executemany("INSERT OR IGNORE INTO panes (id) VALUES (?)", panes)
        db.executemany(_UPDATE_PANE, changes.panes)
        db.executemany(_PUT_COMMAND, changes.commands)
        db.executemany("INSERT OR IGNORE INTO tokens VALUES (?, ?)", tokens)
        db.executemany("INSERT OR IGNORE INTO run_keys VALUES (?, ?, ?, ?)", changes.keys)
        db.executemany("INSERT INTO notices VALUES (?, ?, ?)", changes.notices)
        if changes.parts:
            _store_parts(db, changes.parts)


def end_orphans(db: Connection, running: Iterable[str]) -> None:
    """Commands that the record has as running, other than these, ended while no daemon ran."""
    recorded = {block_id for (block_id,) in db.execute("SELECT id FROM commands WHERE is_running")}
    with db:
        orphans = [(block_id,) for block_id in recorded.difference(running)]
        db.executemany("UPDATE commands SET is_running = 0 WHERE id = ?", orphans)


def _store_parts(db: Connection, parts: list[OutputPart]) -> None:
    import zstandard  # Most daemons store no output, and need not load it.

    compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
    for part in parts:
        found = db.execute("SELECT number FROM commands WHERE id = ?", (part.block_id,)).fetchone()
        if found is None:  # It has been forgotten, or has given way.
            continue
        place, lines = (found[0], *part.start), part.end.line + bool(part.end.column)
        db.execute("DELETE FROM output_parts WHERE command = ? AND (line, col) >= (?, ?)", place)
        values = (*place, part.crashes, part.line_offset, compress(part.text.encode()))
        db.execute("INSERT INTO output_parts VALUES (?, ?, ?, ?, ?, ?)", values)
        db.execute(
            "UPDATE commands SET output_lines = ?, output_is_complete = ? WHERE number = ?",
            (lines, part.is_last, found[0]),
        )
