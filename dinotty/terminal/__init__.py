"""A terminal without I/O: bytes go in; screens, transcripts, marks and replies come out."""

from dinotty.terminal.notices import Bell, Cwd, Mark, Notice, Reply, StatusChanged, Title
from dinotty.terminal.program_status import ProgramStatus
from dinotty.terminal.scrollback import MAX_SCROLLBACK
from dinotty.terminal.terminal import Terminal
from dinotty.terminal.transcript import MAX_OUTPUT, Excerpt, Piece, Position, Transcript

__all__ = [
    "MAX_OUTPUT",
    "MAX_SCROLLBACK",
    "Bell",
    "Cwd",
    "Excerpt",
    "Mark",
    "Notice",
    "Piece",
    "Position",
    "ProgramStatus",
    "Reply",
    "StatusChanged",
    "Terminal",
    "Title",
    "Transcript",
]
