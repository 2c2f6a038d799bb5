"""A command block: one command, who ran it, what it wrote and how it ended."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from dinotty.history.capture import Capture
from dinotty.history.output import Output
from dinotty.history.saved_blocks import SavedBlock, Transcripts, numbered
from dinotty.ids import new_id
from dinotty.masking import mask_text
from dinotty.protocol.blocks import BlockMethod, BlockState
from dinotty.protocol.runs import Encoding
from dinotty.terminal import Excerpt, Transcript
from dinotty_platform.pipes import Stream

# Stands for the object, its id and its transcripts' own overhead in a pane's byte budget.
_OVERHEAD = 5 * 1024
# Characters of the command that survive a crash.
CHECKPOINTED_TEXT = 2048


class Actor(Struct, frozen=True):
    """Who started a command: a token's name, or the person at the terminal."""

    name: str
    token_id: str | None = None


PERSON = Actor("person")


@dataclass(eq=False)
class Block:
    command: str
    cwd: str | None
    actor: Actor
    id: str = field(default_factory=lambda: new_id("block"))
    state: BlockState = "pending"
    method: BlockMethod = "shell_integration"
    # None until it ends, and afterwards if the shell could not tell.
    exit_code: int | None = None
    started_at: float = field(default_factory=time.time)
    prompt: Transcript | None = None
    output: Output | None = None
    # Of a piped run: its exact outputs, and how replies give them. `output` is what the pane shows.
    captures: dict[Stream, Capture] = field(default_factory=dict)
    encoding: Encoding = "utf-8"
    # For each caller that has been told that it asks for a secret, the line on which it did.
    secret_told: dict[str, int] = field(default_factory=dict)
    # The pane got a new shell during it, or since the last reply before it.
    shell_restarted: bool = False
    # What its caller named the run, to find it again after a restart.
    run_id: str | None = None
    # How often a crash has taken its output so far. Positions count afresh after each.
    crashes: int = 0
    # The code with which its last program failed, if PowerShell gave the command another status.
    program_exit_code: int | None = None
    # The machine that it runs on, if that is known.
    host: str | None = None
    # It is kept out of history.db.
    is_private: bool = False
    # What its reply says of background jobs.
    job_notes: list[str] = field(default_factory=list)
    # Its place among the segments of the pane's history, once it has begun.
    segment: int = -1
    _began: float = field(default_factory=time.monotonic)
    _ended: float | None = None

    def __post_init__(self) -> None:
        self.command = mask_text(self.command)

    @property
    def ended(self) -> bool:
        return self._ended is not None

    @property
    def duration_ms(self) -> int:
        return round(((self._ended or time.monotonic()) - self._began) * 1000)

    @property
    def size(self) -> int:
        size = _OVERHEAD + len(self.command)
        for part in (self.prompt, self.output, *self.captures.values()):
            if part is not None:
                size += part.size
        return size

    @property
    def invalid_utf8(self) -> bool:
        """Whether replies give U+FFFD in place of some bytes."""
        if self.captures:
            is_lossy = (capture.invalid_utf8 for capture in self.captures.values())
            return self.encoding == "utf-8" and any(is_lossy)
        return self.output is not None and self.output.transcript.invalid_utf8

    def ended_within(self, seconds: float) -> bool:
        return self._ended is not None and time.monotonic() - self._ended < seconds

    def begin(self, output: Output) -> None:
        self.output, self.state = output, "running"

    def end(self, exit_code: int | None, state: BlockState = "finished") -> None:
        self.exit_code = exit_code
        self.state = state
        self._ended = time.monotonic()

    def excerpt(self, limit: int, *, ansi: bool = False) -> Excerpt:
        return Excerpt("", "", None) if self.output is None else self.output.excerpt(limit, ansi)

    def facts(self) -> SavedBlock:
        """Without any output, and small."""
        return SavedBlock(
            self.id,
            self.command[:CHECKPOINTED_TEXT],
            self.cwd,
            (self.actor.name, self.actor.token_id),
            self.state,
            self.method,
            self.exit_code,
            self.started_at,
            self._began,
            self._ended,
            self.encoding,
            self.shell_restarted,
            self.run_id,
            self.crashes,
            self.program_exit_code,
            self.host,
            self.is_private,
        )

    def save(self, transcripts: Transcripts) -> SavedBlock:
        saved = self.facts()
        saved.command, saved.segment = self.command, self.segment
        saved.prompt = transcripts.number(self.prompt)
        saved.captures = {stream: capture.save() for stream, capture in self.captures.items()}
        if self.output is not None:
            saved.output = transcripts.number(self.output.transcript)
            saved.notices = self.output.notices()
        return saved

    @classmethod
    def load(cls, saved: SavedBlock, transcripts: Sequence[Transcript] = ()) -> "Block":
        output = numbered(transcripts, saved.output)
        return cls(
            saved.command,
            saved.cwd,
            Actor(*saved.actor),
            id=saved.id,
            state=saved.state,
            method=saved.method,
            exit_code=saved.exit_code,
            started_at=saved.started_at,
            prompt=numbered(transcripts, saved.prompt),
            output=None if output is None else Output(output, saved.notices),
            captures={stream: Capture.load(each) for stream, each in saved.captures.items()},
            encoding=saved.encoding,
            shell_restarted=saved.shell_restarted,
            run_id=saved.run_id,
            crashes=saved.crashes,
            program_exit_code=saved.program_exit_code,
            host=saved.host,
            is_private=saved.is_private,
            segment=saved.segment,
            _began=saved.began,
            _ended=saved.ended,
        )
