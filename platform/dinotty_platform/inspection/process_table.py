"""Facts about processes through psutil, for the systems that have no /proc."""

import psutil

from dinotty_platform.inspection.base import Inspector, Program

# Windows starts one of these beside a console program.
CONSOLE_HOSTS = frozenset({"conhost", "openconsole"})


def describe(pid: int) -> Program | None:
    try:
        process = psutil.Process(pid)
        name = process.name()
        # The arguments of another user's process, such as sudo, are withheld.
        argv = process.as_dict(["cmdline"])["cmdline"] or [name]
    except (psutil.Error, OSError):
        return None
    return Program(pid, name[:-4] if name.lower().endswith(".exe") else name, tuple(argv))


class ProcessTableInspector(Inspector):
    """What macOS and Windows answer in the same way."""

    def __init__(self, pid: int) -> None:
        self._pid = pid

    def read_size(self, program: Program) -> int | None:
        return None

    def working_folder(self, pid: int = 0) -> str | None:
        try:
            return psutil.Process(pid or self._pid).cwd() or None
        except (psutil.Error, OSError):
            return None
