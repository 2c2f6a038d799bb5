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

from dinotty_platform.inspection.base import Program, Reader
from dinotty_platform.inspection.evidence import LOCAL_RELAYS, Evidence, is_relay, never_reads
from dinotty_platform.inspection.line_discipline import TIOCGPTPEER, foreground_group, input_kind
from dinotty_platform.inspection.linux_waits import Wait, wait_of
from dinotty_platform.inspection.posix import MAX_PROCESSES, PosixInspector
from dinotty_platform.inspection.scans import members

# One look must stay short even when the job is a JVM.
MAX_THREADS = 32
# How many terminals within terminals are looked into, as in `script` under `sudo`.
MAX_RELAYS = 3

_PEEK = os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK | os.O_CLOEXEC
_DEV_TTY = os.makedev(5, 0)
_DEV_PTMX = os.makedev(5, 2)
_OTHER_WORK = ("socket:", "anon_inode:inotify", "anon_inode:[timerfd]", "anon_inode:[pidfd]")
_STRENGTH = list(Evidence)


class LinuxInspector(PosixInspector):
    def foreground(self) -> Program | None:
        """The leader of the foreground process group, or another member once that has ended."""
        return next(_programs(foreground_group(self._master())), None)

    def reader(self) -> Reader | None:
        """Nothing reads while input or output is still in transit."""
        fd = self._master()
        try:
            slave = fcntl.ioctl(fd, TIOCGPTPEER, _PEEK)
        except (OSError, ValueError):
            return None
        found = _look(slave, foreground_group(fd), MAX_RELAYS)
        # Unread output may say that the command has ended, and that the reader is the shell.
        return None if _is_readable(fd) else found

    def is_running(self, pid: int) -> bool:
        with suppress(OSError):
            return any(_status(thread)[0] in (b"R", b"D") for thread in _threads(pid))
        return False

    def read_size(self, program: Program) -> int | None:
        try:
            wait = wait_of(Path(f"/proc/{program.pid}"))
        except OSError:
            return None
        return wait.size if wait else None

    def working_folder(self, pid: int = 0) -> str | None:
        link = f"/proc/{pid or self._pid}/cwd"
        try:
            return os.readlink(link) if os.stat(link).st_nlink else None
        except OSError:
            return None


def _look(slave: int, group: int, depth: int) -> Reader | None:
    """Takes over the descriptor, and closes it."""
    try:
        terminal = os.fstat(slave).st_rdev
        found = [] if _is_readable(slave) else list(_readers(slave, terminal, group))
    finally:
        os.close(slave)
    # Among equals the youngest is the reader: the others started it.
    best = min(
        reversed(found), key=lambda each: _STRENGTH.index(Evidence(each.evidence)), default=None
    )
    if best and best.evidence == Evidence.RELAY and depth:
        with suppress(OSError):
            if inner := _inner_terminal(best.program.pid, terminal):
                return _look(*inner, depth - 1)
            # Its child has just ended, or shares this terminal and is not reading.
            if best.program.name in LOCAL_RELAYS:
                return None
    return best


def _readers(slave: int, terminal: int, group: int) -> Iterator[Reader]:
    kind = input_kind(slave)
    for program in _programs(group):
        # A multiplexer's client never reads: it has passed the terminal to its server.
        if kind == "keys" and is_relay(program):
            yield Reader(program, kind, Evidence.RELAY)
            continue
        try:
            evidence = _inspect(program.pid, terminal)
        except PermissionError:
            guess = None if kind == "line" or never_reads(program) else Evidence.TERMIOS
            evidence = Evidence.READ if _has_blocked_reader(slave) else guess
        except OSError:
            continue
        if evidence:
            yield Reader(program, kind, evidence)


def _threads(pid: int) -> list[Path]:
    tasks = Path(f"/proc/{pid}/task")
    return [tasks / name for name in os.listdir(tasks)[:MAX_THREADS]]


def _inspect(pid: int, terminal: int) -> Evidence | None:
    threads = _threads(pid)
    for thread in threads:
        with suppress(FileNotFoundError, ProcessLookupError):
            wait = wait_of(thread)
            evidence = _weigh(wait, thread, terminal) if wait else None
            if evidence is None:
                continue
            # A side thread that reads says nothing of what the program as a whole is doing.
            aside = thread.name != str(pid)
            working = evidence is Evidence.POLL and any(_status(t)[0] != b"S" for t in threads)
            return (
                Evidence.WATCH
                if evidence is not Evidence.RELAY and (aside or working)
                else evidence
            )
    return None


def _weigh(wait: Wait, thread: Path, terminal: int) -> Evidence | None:
    links = [thread / "fd" / str(descriptor) for descriptor in wait.descriptors]
    devices = set(map(_device, links))
    if not devices & {terminal, _DEV_TTY}:
        return None
    if wait.size is not None:
        return Evidence.READ
    if _DEV_PTMX in devices:
        return Evidence.RELAY
    busy = wait.timed or any(os.readlink(link).startswith(_OTHER_WORK) for link in links)
    return Evidence.WATCH if busy else Evidence.POLL


def _inner_terminal(relay: int, outer: int) -> tuple[int, int] | None:
    """A descriptor and the foreground group of the terminal that a relay made for its child."""
    for child in Path(f"/proc/{relay}/task/{relay}/children").read_text().split():
        process = Path("/proc", child)
        terminal, group = map(int, _status(process)[4:6])
        if terminal not in (0, outer):
            for link in (process / "fd").iterdir():
                if _device(link) == terminal:
                    return os.open(link, _PEEK), group
    return None


def _device(link: Path) -> int | None:
    try:
        status = link.stat()
    except FileNotFoundError:
        return None
    return status.st_rdev if stat.S_ISCHR(status.st_mode) else None


def _status(process: Path) -> list[bytes]:
    """The fields of `stat` after the name: state, parent, group, session, terminal, its group."""
    return (process / "stat").read_bytes().rpartition(b")")[2].split()


def _is_readable(fd: int) -> bool:
    # Unlike FIONREAD, poll first delivers what is still on its way from the other end.
    poller = select.poll()
    poller.register(fd, select.POLLIN)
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


def _programs(group: int) -> Iterator[Program]:
    for pid in members(group)[:MAX_PROCESSES]:
        with suppress(OSError):
            # A process that has ended but is not yet reaped has an empty command line.
            if command_line := Path(f"/proc/{pid}/cmdline").read_bytes().rstrip(b"\0"):
                argv = tuple(command_line.decode(errors="replace").split("\0"))
                yield Program(pid, os.path.basename(argv[0]).removeprefix("-"), argv)
