"""A pane's blocks and segments as they are stored for the next daemon.

They are part of a pane's checkpoint and snapshot, whose version is in dinotty.pane.saved_pane.
"""

from collections.abc import Sequence

from msgspec import Struct

from dinotty.history.output import Notice
from dinotty.protocol.blocks import BlockMethod, BlockState
from dinotty.protocol.runs import Encoding
from dinotty.terminal import Position, Transcript
from dinotty_platform.pipes import Stream


class Transcripts:
    """Numbers the transcripts that go into a terminal's snapshot."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self.in_order: list[Transcript] = []

    def number(self, transcript: Transcript | None) -> int | None:
        if transcript is None:
            return None
        if id(transcript) not in self._numbers:
            self._numbers[id(transcript)] = len(self.in_order)
            self.in_order.append(transcript)
        return self._numbers[id(transcript)]


def numbered(transcripts: Sequence[Transcript], number: int | None) -> Transcript | None:
    return None if number is None else transcripts[number]


class SavedCapture(Struct):
    data: bytes
    limit: int
    seam: int | None
    dropped_lines: int
    invalid_utf8: bool


class SavedBlock(Struct, omit_defaults=True):
    id: str
    command: str
    cwd: str | None
    actor: tuple[str, str | None]
    state: BlockState
    method: BlockMethod
    exit_code: int | None
    # By the wall clock, and by the monotonic one, which is the same for every process.
    started_at: float
    began: float
    ended: float | None
    encoding: Encoding = "utf-8"
    shell_restarted: bool = False
    run_id: str | None = None
    crashes: int = 0
    program_exit_code: int | None = None
    host: str | None = None
    is_private: bool = False
    # The rest is only there with the transcripts, which these numbers name.
    segment: int = -1
    prompt: int | None = None
    output: int | None = None
    notices: list[Notice] = []
    captures: dict[Stream, SavedCapture] = {}


class SavedSegment(Struct):
    number: int
    # A block's id, or else a transcript's number.
    source: str | int
    inputs: list[tuple[Position, list[str]]]
    # The number of each redrawn line's latest change.
    redrawn: dict[int, int] = {}


class SavedHistory(Struct):
    blocks: list[SavedBlock]
    last_ended: str | None
    first_held: int
    latest: int
    closed: list[SavedSegment]
    open: SavedSegment | None
    # What counts against the budget: a block's id or a segment's number, and its size.
    kept: list[tuple[str | int, int]]
    # By principal id: the cursor of its latest reply.
    places: dict[str, str] = {}
