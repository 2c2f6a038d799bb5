"""Three pipes that a shell opens by name, as the standard streams of one command."""

import sys
from pathlib import Path

from dinotty_platform.pipes.base import Deliver, Pipes, Stream
from dinotty_platform.pty.base import Pty

if sys.platform == "win32":
    from dinotty_platform.pipes.windows import NamedPipes
else:
    from dinotty_platform.pipes.posix import Fifos, discard_outputs

__all__ = ["Deliver", "Pipes", "Stream", "local_pipes", "release_local_pipes"]


def local_pipes(deliver: Deliver, folder: Path, pty: Pty, *, has_input: bool) -> Pipes:
    """For the shell of this terminal, which runs on this machine and can reach `folder`."""
    if sys.platform == "win32":
        return NamedPipes(deliver, pty.pid)
    else:  # noqa: RET505
        return Fifos(deliver, folder, pty, has_input=has_input)


def release_local_pipes(folder: Path) -> None:
    """Their daemon has ended. A shell would wait for ever to open a FIFO that has no reader."""
    if sys.platform != "win32":
        discard_outputs(folder)
