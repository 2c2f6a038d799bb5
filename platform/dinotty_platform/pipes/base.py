"""What the daemon asks of a command's pipes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

Stream = Literal["stdout", "stderr"]
OUTPUTS: tuple[Stream, ...] = ("stdout", "stderr")
Deliver = Callable[[Stream, bytes], None]

# Bytes. No pipe holds more, so one read empties it.
READ_SIZE = 1024 * 1024


class Pipes(ABC):
    """Only their owner can open them. All methods are called on the event loop."""

    # The paths that the shell redirects to. It opens the input once, and the outputs at will.
    paths: dict[Literal["stdin"] | Stream, str]

    # Some of the output is known not to have arrived as it was written.
    is_damaged = False

    def __init__(self, deliver: Deliver) -> None:
        """`deliver` gets the command's output as it comes."""
        self._deliver = deliver

    @abstractmethod
    async def write(self, data: bytes) -> None:
        """Returns once the input is in the pipe, or nobody will read it. One call at a time."""

    @abstractmethod
    async def end_input(self) -> None:
        """The command reads the end of its input after what was written, and only then."""

    @abstractmethod
    def set_reading(self, reading: bool) -> None:
        """While they are not read the pipes fill up, and then the command blocks."""

    @abstractmethod
    def close(self) -> None:
        """Deliver all that has been written, at once, and nothing after it.

        A background job that still has the pipes may go on writing: that is read and dropped.
        """
