"""A pane as plain data, for the next daemon, which may be a newer one: add fields with defaults."""

import secrets
from typing import Any

from msgspec import Struct, field

from dinotty.detection.prompt_finder import Prompt
from dinotty.history.saved import SavedBlock, SavedHistory
from dinotty.history.segments import Cursor
from dinotty.pane.machine.state import State


class SavedCommand(Struct):
    """A command in progress."""

    number: int
    block: SavedBlock
    # What its runner's `save` gave, unless that is the pane's own.
    runner: dict[str, Any] | None


class RunKeys(Struct):
    """How many runs with a `run_key` a pane has begun. history.db has each under the series."""

    series: int = field(default_factory=lambda: secrets.randbits(63))
    # None if it is not known.
    count: int | None = 0


class Checkpoint(Struct):
    """The little that is recorded at each change, so that it survives a crash."""

    state: State
    cols: int
    rows: int
    title: str
    exit_code: int | None
    latest_segment: int
    own_runner: dict[str, Any] | None
    commands: list[SavedCommand]
    # The latest blocks that have ended, which a caller or history.db may not have had yet.
    ended: list[SavedBlock]
    # A run whose keys were about to be sent, and may have been.
    staging: SavedCommand | None = None
    keys: RunKeys | None = None
    # In format 1, in place of `keys`: the keys of the last 64 runs.
    run_ids: list[str] = []


class SavedPrompts(Struct):
    known: list[Prompt]
    finder: dict[str, Any]
    draft: dict[str, Any]
    cover: dict[str, Any] | None


class Snapshot(Struct):
    """All of a pane, for a restart."""

    checkpoint: Checkpoint
    terminal: bytes
    history: SavedHistory
    # The numbers of the transcripts of the prompt and of the echo.
    line: tuple[int | None, int | None]
    prompts: SavedPrompts
    input_cursor: Cursor
    # The REPL terminals of commands in progress, by their numbers.
    runner_terminals: dict[int, bytes]
