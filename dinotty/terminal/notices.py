"""What a terminal tells its owner while it takes in output."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reply:
    """The answer to a query, to be written to the program. It holds no text from the output."""

    data: bytes


@dataclass(frozen=True, slots=True)
class Title:
    text: str


@dataclass(frozen=True, slots=True)
class Bell:
    pass


@dataclass(frozen=True, slots=True)
class Cwd:
    """A folder that the output named. `host` is empty if it named none."""

    path: str
    host: str


@dataclass(frozen=True, slots=True)
class Mark:
    """A shell integration mark. Its secret, in `fields`, has not been checked."""

    kind: str
    status: int | None
    fields: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class StatusChanged:
    """`Terminal.program_status` has a new value."""


Notice = Reply | Title | Bell | Cwd | Mark | StatusChanged
