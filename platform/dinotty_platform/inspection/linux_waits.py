"""Decodes the system call that a Linux thread sleeps in, to learn what would wake it."""

import os
import platform
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

# Only a server waits on more descriptors than this, and reading them all would stall the caller.
MAX_DESCRIPTORS = 1024

_READABLE = 0x1  # POLLIN and EPOLLIN
_POLLFD = struct.Struct("ihh")


@dataclass(frozen=True)
class Wait:
    """A sleep that ends when one of `descriptors` can be read or, if `timed`, by itself."""

    descriptors: tuple[int, ...]
    timed: bool = False
    # The bytes asked for, if it is a read and not a wait to be able to.
    size: int | None = None


def wait_of(thread: Path) -> Wait | None:
    """What the thread at /proc/PID/task/TID waits to read, if anything.

    Raises PermissionError when it may not be inspected, and another OSError when it has gone.
    """
    if not _DECODERS:
        raise PermissionError("the system calls of this processor are not known")
    number, *arguments = (thread / "syscall").read_bytes().split()
    decode = _DECODERS.get(int(number)) if number.isdigit() else None
    if decode is None:
        return None
    wait = decode(thread, [int(argument, 16) for argument in arguments])
    # Racket, for one, polls an epoll descriptor, which can be read when one that it watches can.
    epolls = [fd for fd in wait.descriptors if _is_epoll(thread, fd)]
    watched = [fd for epoll in epolls for fd in _registered(thread, epoll)]
    return replace(wait, descriptors=(*wait.descriptors, *watched)[:MAX_DESCRIPTORS])


def _read(thread: Path, arguments: list[int]) -> Wait:
    return Wait((arguments[0],), size=arguments[2])


def _select(thread: Path, arguments: list[int]) -> Wait:
    count, address = min(arguments[0], MAX_DESCRIPTORS), arguments[1]
    bits = int.from_bytes(_memory(thread, address, (count + 7) // 8), "little")
    return Wait(tuple(fd for fd in range(count) if bits >> fd & 1), timed=arguments[4] != 0)


def _poll(thread: Path, arguments: list[int]) -> Wait:
    return Wait(_polled(thread, arguments), timed=_is_duration(arguments[2]))


def _ppoll(thread: Path, arguments: list[int]) -> Wait:
    return Wait(_polled(thread, arguments), timed=arguments[2] != 0)


def _epoll(thread: Path, arguments: list[int]) -> Wait:
    return Wait(_registered(thread, arguments[0]), timed=_is_duration(arguments[3]))


def _epoll_pwait2(thread: Path, arguments: list[int]) -> Wait:
    return Wait(_registered(thread, arguments[0]), timed=arguments[3] != 0)


def _is_duration(milliseconds: int) -> bool:
    """A negative C int means no limit; the register's upper half is arbitrary."""
    return not milliseconds & 0x8000_0000


def _polled(thread: Path, arguments: list[int]) -> tuple[int, ...]:
    table = _memory(thread, arguments[0], min(arguments[1], MAX_DESCRIPTORS) * _POLLFD.size)
    whole = table[: len(table) - len(table) % _POLLFD.size]
    return tuple(fd for fd, events, _ in _POLLFD.iter_unpack(whole) if events & _READABLE)


def _is_epoll(thread: Path, fd: int) -> bool:
    try:
        return os.readlink(f"{thread}/fd/{fd}") == "anon_inode:[eventpoll]"
    except FileNotFoundError:
        return False


def _registered(thread: Path, epoll: int) -> tuple[int, ...]:
    rows = (row.split() for row in (thread / "fdinfo" / str(epoll)).read_bytes().splitlines())
    watched = [int(row[1]) for row in rows if row[:1] == [b"tfd:"] and int(row[3], 16) & _READABLE]
    return tuple(sorted(watched)[:MAX_DESCRIPTORS])


def _memory(thread: Path, address: int, size: int) -> bytes:
    if not address:
        return b""
    with (thread / "mem").open("rb", buffering=0) as memory:
        memory.seek(address)
        return memory.read(size)


# The calls are read, readv, splice, select, pselect6, poll, ppoll and the epoll_wait family.
_DECODERS: Mapping[int, Callable[[Path, list[int]], Wait]] = {
    "x86_64": {
        **dict.fromkeys((0, 19, 275), _read),
        **dict.fromkeys((23, 270), _select),
        **dict.fromkeys((232, 281), _epoll),
        7: _poll,
        271: _ppoll,
        441: _epoll_pwait2,
    },
    "aarch64": {
        **dict.fromkeys((63, 65, 76), _read),
        72: _select,
        22: _epoll,
        73: _ppoll,
        441: _epoll_pwait2,
    },
}.get(platform.machine(), {})
