"""Facts about processes through psutil, for the systems that have no /proc."""

import psutil

from dinotty_platform.inspection.base import Program
from dinotty_platform.pty.base import Pty


def describe(pid: int) -> Program | None:
    try:
        process = psutil.Process(pid)
        name = process.name()
        # The arguments of another user's process, such as sudo, are withheld.
        argv = process.as_dict(["cmdline"])["cmdline"] or [name]
    except (psutil.Error, OSError):
        return None
    return Program(pid, name[:-4] if name.lower().endswith(".exe") else name, tuple(argv))


def read_size(program: Program) -> int | None:
    return None


def working_folder(pty: Pty) -> str | None:
    try:
        return psutil.Process(pty.pid).cwd() or None
    except (psutil.Error, OSError):
        return None
