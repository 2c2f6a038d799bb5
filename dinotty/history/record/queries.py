"""Finds commands in history.db."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from dinotty.history.record.tables import NUMBERS_PER_MS, CommandRow, NoticeRow, PaneRow

# As for panes and tokens: a shorter suffix of an id would match by accident.
_MIN_SUFFIX = 4
# Text that more commands than this may hold is found sooner by reading them newest first.
_MAX_CANDIDATES = 5000
_MAX_TRIGRAMS = 24
_MAX_NOTICES = 10

_COLUMNS = ", ".join(
    "panes.id" if name == "pane_id" else f"c.{name}" for name in CommandRow._fields
)
# CROSS JOIN keeps the commands in the outer loop, and so in their order.
_SELECT = f"""
SELECT c.number, panes.label, c.output_lines, c.output_is_complete, {_COLUMNS}
FROM commands AS c CROSS JOIN panes ON panes.number = c.pane
"""


class Recorded(NamedTuple):
    """A command as the record has it."""

    number: int
    pane_label: str | None
    # None if no output was stored.
    output_lines: int | None
    output_is_complete: bool
    row: CommandRow


@dataclass(frozen=True, kw_only=True)
class Query:
    """Times are milliseconds since 1970, and a range includes both of its ends."""

    # An id, or a suffix of one.
    block: str | None = None
    # Only these blocks.
    among: Collection[str] | None = None
    has_output: bool | None = None
    text: str | None = None
    failed: bool = False
    running: bool = False
    # An actor's name, or a token's id or id suffix.
    token: str | None = None
    # An id, a label or an id suffix.
    pane: str | None = None
    # The id of the open pane that `pane` names by the workspace's rules, which counts as well.
    open_pane: str | None = None
    since: int | None = None
    until: int | None = None
    ended_since: int | None = None
    # A block's id: only older ones.
    before: str | None = None
    # Whether the caller may read a pane's commands. None if it may read all of them.
    may_read: Callable[[PaneRow], bool] | None = None


def find(db: Connection, query: Query, limit: int = -1) -> Iterator[Recorded]:
    """Newest first."""
    condition, values = where(db, query)
    statement = f"{_SELECT} WHERE {condition} ORDER BY c.number DESC LIMIT ?"
    for number, label, lines, is_complete, *row in db.execute(statement, [*values, limit]):
        yield Recorded(number, label, lines, is_complete, CommandRow(*row))


def where(db: Connection, query: Query) -> tuple[str, list[object]]:
    """The query as a condition on `commands AS c`, with its parameters."""
    conditions, values = ["1"], list[object]()

    def require(condition: str, *parameters: object) -> None:
        conditions.append(condition)
        values.extend(parameters)

    def require_one_of(column: str, allowed: Collection[object]) -> None:
        if len(allowed) == 1:  # Only then does SQLite take the order from the column's index.
            require(f"{column} = ?", *allowed)
        else:
            require(f"{column} IN (SELECT value FROM json_each(?))", json.dumps(list(allowed)))

    if query.block is not None:
        require_one_of("c.id", _blocks_named(db, query.block))
    if query.among is not None:
        require_one_of("c.id", query.among)
    if query.has_output is not None:
        require("(c.output_lines IS NOT NULL) = ?", query.has_output)
    if query.failed:
        require("c.exit_code != 0")
    if query.running:
        require("c.is_running")
    if query.since is not None:
        require("c.number >= ?", query.since * NUMBERS_PER_MS)
    if query.until is not None:
        require("c.number < ?", (query.until + 1) * NUMBERS_PER_MS)
    if query.ended_since is not None:
        require("c.ended_at >= ?", query.ended_since)
    if query.before is not None:
        require("c.number < (SELECT number FROM commands WHERE id = ?)", query.before)
    if query.token is not None:
        tokens = dict(db.execute("SELECT id, name FROM tokens"))
        if named := {each: name for each, name in tokens.items() if _ends_in(each, query.token)}:
            require_one_of("c.token_id", named)
        require_one_of("c.actor", set(named.values()) or [query.token])
    if query.pane is not None or query.may_read:
        require_one_of("c.pane", _panes_of(db, query))
    if query.text:
        require("c.command GLOB ?", _any_case_glob(query.text))
        if (candidates := _candidates(db, query.text)) is not None:
            if len(candidates) <= _MAX_CANDIDATES:
                require_one_of("c.number", candidates)
            else:
                require("c.number <= ?", candidates[0])
    return " AND ".join(conditions), values


def block_of_key(db: Connection, digest: bytes) -> str | None:
    found = db.execute("SELECT block_id FROM run_keys WHERE digest = ?", (digest,)).fetchall()
    return found[0][0] if found else None


def is_unused_key(db: Connection, digest: bytes, counts: Mapping[int, int]) -> bool:
    """Whether the record lacks this key, and has as many of each series as there should be."""
    held = dict(db.execute("SELECT series, count(*) FROM run_keys GROUP BY series"))
    is_complete = all(held.get(series, 0) >= count for series, count in counts.items())
    return is_complete and block_of_key(db, digest) is None


def notices(db: Connection) -> list[NoticeRow]:
    """The newest, newest first."""
    rows = db.execute("SELECT * FROM notices ORDER BY time DESC LIMIT ?", (_MAX_NOTICES,))
    return [NoticeRow(*row) for row in rows]


def _ends_in(full_id: str, target: str) -> bool:
    return len(target) >= _MIN_SUFFIX and full_id.endswith(target.lower())


def _blocks_named(db: Connection, target: str) -> list[str]:
    if target.startswith("block:") or len(target) < _MIN_SUFFIX:
        return [target]
    statement = "SELECT id FROM commands WHERE substr(id, -length(?1)) = lower(?1)"
    return [block_id for (block_id,) in db.execute(statement, (target,))]


def _panes_of(db: Connection, query: Query) -> list[int]:
    target, may_read = query.pane, query.may_read
    rows = db.execute(
        "SELECT * FROM panes WHERE ?1 IS NULL OR label = ?1 COLLATE NOCASE OR id = ?3 "
        "OR (length(?1) >= ?2 AND substr(id, -length(?1)) = lower(?1))",
        (target, _MIN_SUFFIX, query.open_pane),
    )
    return [number for number, *pane in rows if may_read is None or may_read(PaneRow(*pane))]


def _any_case_glob(text: str) -> str:
    """SQLite's own LIKE knows the cases of ASCII letters only."""

    def one(character: str) -> str:
        cases = {each for each in (character.lower(), character.upper()) if len(each) == 1}
        is_plain = cases <= {character} and character not in "*?["
        return character if is_plain else f"[{character}{''.join(cases)}]"

    return f"*{''.join(map(one, text))}*"


def _candidates(db: Connection, text: str) -> list[int] | None:
    """The newest commands that have the text's trigrams. None if it is too short to have any."""
    trigrams = list(dict.fromkeys(text[at : at + 3] for at in range(len(text) - 2)))
    if not trigrams:
        return None
    quoted = (each.replace('"', '""') for each in trigrams[:: len(trigrams) // _MAX_TRIGRAMS + 1])
    rows = db.execute(
        "SELECT rowid FROM command_trigrams(?) ORDER BY rowid DESC LIMIT ?",
        (" AND ".join(f'"{each}"' for each in quoted), _MAX_CANDIDATES + 1),
    )
    return [number for (number,) in rows]
