"""Inspection on Linux, from /proc and from the terminal driver."""

# ruff: noqa: E402

import fcntl
import os
import select
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

assert sys.platform == "linux"

from dinotty_platform.inspection.base import Program, Reading
from dinotty_platform.inspection.evidence import Evidence, is_relay
from dinotty_platform.inspection.line_discipline import foreground_job, input_kind, master
from dinotty_platform.inspection.linux_waits import Wait, wait_of
from dinotty_platform.pty.base import Pty

EXACT = True

# One look must stay short even when the job is a large parallel build or a JVM.
MAX_PROCESSES = 32
MAX_THREADS = 32

_TIOCGPTPEER = 0x5441
_DEV_TTY = os.makedev(5, 0)
_DEV_PTMX = os.makedev(5, 2)
_STRENGTH = list(Evidence)


def foreground(pty: Pty) -> Program | None:
    """The leader of the job that has the terminal, or another member once the leader has ended."""
    return next(_foreground_programs(master(pty)), None)


def working_folder(pty: Pty) -> str | None:
    try:
        link = f"/proc/{pty.pid}/cwd"
        return os.readlink(link) if os.stat(link).st_nlink else None
    except OSError:
        return None


def reading(pty: Pty) -> Reading | None:
    """The best evidence that the foreground job waits for input, none being left unread."""
    fd = master(pty)
    try:
        slave = fcntl.ioctl(
            fd, _TIOCGPTPEER, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK | os.O_CLOEXEC
        )
    except (OSError, ValueError):
        return None
    try:
        return None if _has_unread_input(slave) else _strongest_reading(fd, slave)
    finally:
        os.close(slave)


def _strongest_reading(fd: int, slave: int) -> Reading | None:
    kind = input_kind(fd)
    found: list[tuple[Evidence, Program]] = []
    for program in _foreground_programs(fd):
        evidence: Evidence | None
        try:
            evidence = _inspect(program.pid, os.fstat(slave).st_rdev)
        except PermissionError:
            guess = None if kind == "line" else Evidence.TERMIOS
            evidence = Evidence.READ if _has_blocked_reader(slave) else guess
        except OSError:
            continue
        if evidence:
            found.append(
                (Evidence.RELAY if kind == "keys" and is_relay(program) else evidence, program)
            )
    if not found:
        return None
    # Among equals the youngest is the reader: the others started it.
    evidence, program = min(reversed(found), key=lambda pair: _STRENGTH.index(pair[0]))
    return Reading(program, kind, evidence)


def _inspect(pid: int, terminal: int) -> Evidence | None:
    tasks = Path(f"/proc/{pid}/task")
    for name in os.listdir(tasks)[:MAX_THREADS]:
        with suppress(FileNotFoundError, ProcessLookupError):
            wait = wait_of(tasks / name)
            evidence = wait and _weigh(wait, tasks / name, terminal)
            if evidence:
                # A side thread that reads says nothing of what the program as a whole is doing.
                return (
                    evidence if name == str(pid) or evidence is Evidence.RELAY else Evidence.WATCH
                )
    return None


def _weigh(wait: Wait, thread: Path, terminal: int) -> Evidence | None:
    devices, has_socket = set(), False
    for descriptor in wait.descriptors:
        with suppress(FileNotFoundError):
            status = (thread / "fd" / str(descriptor)).stat()
            has_socket |= stat.S_ISSOCK(status.st_mode)
            if stat.S_ISCHR(status.st_mode):
                devices.add(status.st_rdev)
    if not devices & {terminal, _DEV_TTY}:
        return None
    if wait.is_read:
        return Evidence.READ
    if _DEV_PTMX in devices:
        return Evidence.RELAY
    return Evidence.WATCH if wait.timed or has_socket else Evidence.POLL


def _has_unread_input(slave: int) -> bool:
    # Unlike FIONREAD, poll first delivers what is still on its way from the master.
    poller = select.poll()
    poller.register(slave, select.POLLIN)
    return bool(poller.poll(0))


def _has_blocked_reader(slave: int) -> bool:
    """Ask the driver, which needs no right over the reader and so sees sudo and passwd too.

    A blocked read holds the terminal's read lock. A non-blocking read of no bytes takes nothing,
    and fails only if it cannot have that lock.
    """
    try:
        os.read(slave, 0)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _foreground_programs(fd: int) -> Iterator[Program]:
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    for pid in foreground_job(fd, pids)[:MAX_PROCESSES]:
        with suppress(OSError):
            # A process that has ended but is not yet reaped has an empty command line.
            if command_line := Path(f"/proc/{pid}/cmdline").read_bytes().rstrip(b"\0"):
                argv = tuple(command_line.decode(errors="replace").split("\0"))
                yield Program(pid, os.path.basename(argv[0]).removeprefix("-"), argv)
