"""A pane as it is stored in the holder's memory for the next daemon, which may be a newer one.

A new field needs a default. Any other change needs a new FORMAT_VERSION, and a step in `_upgrade`.
"""

import secrets
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from dinotty.history.saved_blocks import SavedBlock, SavedHistory
from dinotty.pane.saved_state import SavedState

FORMAT_VERSION = 2
# How many run keys a checkpoint of format 1 has at most.
_FORMAT_1_KEYS = 64

# Which class's `save` made a runner's data. `own` is the runner of the pane's own shell.
RunnerKind = Literal["own", "typed", "repl"]


class CommandInProgress(Struct):
    number: int
    block: SavedBlock
    runner_kind: RunnerKind
    # None for the pane's own runner, which is stored once.
    runner: dict[str, Any] | None


class RunKeys(Struct):
    """How many runs with a `run_key` a pane has begun. history.db has each under the series."""

    series: int = field(default_factory=lambda: secrets.randbits(63))
    # None if it is not known.
    count: int | None = 0


class Checkpoint(Struct):
    """The little that is recorded at each change, so that it survives a crash."""

    # The format in which it was written.
    version: int
    state: SavedState
    cols: int
    rows: int
    title: str
    exit_code: int | None
    latest_segment: int
    own_runner: dict[str, Any] | None
    commands: list[CommandInProgress]
    # The latest blocks that have ended, which a caller or history.db may not have had yet.
    ended: list[SavedBlock]
    keys: RunKeys
    # A run whose keys were about to be sent, and may have been.
    staging: CommandInProgress | None = None


class SavedCover(Struct):
    """An `EchoCover`."""

    lifted: bool
    marker: bytes
    shown: bytes
    held: bytes


class Snapshot(Struct):
    """All of a pane, for a restart."""

    checkpoint: Checkpoint
    terminal: bytes
    history: SavedHistory
    # The numbers of the transcripts of the prompt and of the echo.
    line: tuple[int | None, int | None]
    cover: SavedCover | None
    # As the API writes a cursor.
    input_cursor: str
    # The REPL terminals of commands in progress, by their numbers.
    runner_terminals: dict[int, bytes]


def decode_checkpoint(data: bytes) -> Checkpoint:
    """Raises ValueError if it is damaged, or of a later format."""
    return msgspec.convert(_upgrade(msgspec.msgpack.decode(data, type=dict)), Checkpoint)


def decode_snapshot(data: bytes) -> Snapshot:
    """Raises ValueError if it is damaged, or of a later format."""
    saved = msgspec.msgpack.decode(data, type=dict)
    if _upgrade(saved["checkpoint"])["version"] == 1:
        cover = saved["prompts"]["cover"]
        saved["cover"] = cover and {name.lstrip("_"): value for name, value in cover.items()}
        segment, (line, column), _checksum = saved["input_cursor"]
        saved["input_cursor"] = f"{segment}.{line}.{column}.0"
    return msgspec.convert(saved, Snapshot)


def _upgrade(checkpoint: dict[str, Any]) -> dict[str, Any]:
    version = checkpoint.setdefault("version", 1)
    if version > FORMAT_VERSION:
        raise ValueError(f"a newer Dinotty wrote it, in format {version}")
    if version == 1:
        state, key_count = checkpoint["state"], len(checkpoint["run_ids"])
        state["expectations"] = [state["expectation"]] if state["expectation"] else []
        checkpoint["keys"] = {"count": key_count if key_count < _FORMAT_1_KEYS else None}
        for command in filter(None, [*checkpoint["commands"], checkpoint["staging"]]):
            runner = command["runner"]
            inner_kind = "typed" if runner and "dialect" in runner else "repl"
            command["runner_kind"] = inner_kind if runner else "own"
    return checkpoint
