"""Carries a plan out on Linux, with bubblewrap."""

# ruff: noqa: E402

import sys

assert sys.platform == "linux"

import ctypes
import os
import signal
import stat
import struct
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dinotty_platform.sandbox.plan import Access, Plan, SandboxError

# Not --new-session: job control needs the terminal, and no process outside reads from it.
_ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
)
_DEFAULT_SIGNALS = ("/usr/bin/env", "--default-signal=INT,QUIT", "--")

# Landlock's system calls have these numbers on every processor.
_CREATE_RULESET, _RESTRICT_SELF = 444, 446
_SCOPE_ABSTRACT_UNIX_SOCKET = 1
_PR_SET_NO_NEW_PRIVS = 38


def temporary_folder() -> str:
    return "/tmp"


def execute(tool: str, plan: Plan, argv: Sequence[str], env: Mapping[str, str], cwd: str) -> None:
    options = [*_ISOLATION, *([] if plan.network else ["--unshare-net"]), *_mounts(plan)]
    # In a file in memory, since every user can read a process's arguments.
    variables = os.memfd_create("variables", 0)
    with open(variables, "wb", closefd=False) as file:
        file.writelines(os.fsencode(f"--setenv\0{n}\0{v}\0") for n, v in env.items())
    os.lseek(variables, 0, os.SEEK_SET)
    # bubblewrap is in the program's process group, where Ctrl+C would end it, and so the pane.
    if subprocess.call([*_DEFAULT_SIGNALS, "true"], env={}, stderr=subprocess.DEVNULL) == 0:
        argv = [*_DEFAULT_SIGNALS, *argv]
        for number in (signal.SIGINT, signal.SIGQUIT):
            signal.signal(number, signal.SIG_IGN)
    _close_abstract_sockets()
    os.execve(tool, [tool, *options, "--args", str(variables), "--chdir", cwd, "--", *argv], {})


def _mounts(plan: Plan) -> Iterator[str]:
    # A mount point cannot be renamed or removed.
    rules: dict[Path, Access] = {**dict.fromkeys(plan.pinned(), "write"), **plan.rules}
    for path in _listening_sockets():
        if plan.access(path) == "read":
            rules[path] = "hide"
    emptied = []
    for path, access in sorted(rules.items()):
        if access == "read" and path.name == "hooks":
            with suppress(OSError):  # Only what exists can be guarded.
                os.mkdir(path.name, dir_fd=int(_open(path.parent, inheritable=False)))
        if not os.path.exists(path):
            continue
        if access in ("read", "write"):
            yield from (
                "--bind-fd" if access == "write" else "--ro-bind-fd",
                _open(path),
                str(path),
            )
        elif path.is_dir():
            yield from ("--tmpfs", str(path))
            emptied += [path] if access == "hide" else []
            yield from _copies(path, rules) if access == "copy" else ()
        else:
            yield from ("--ro-bind", os.devnull, str(path))
    for path in emptied:
        yield from ("--remount-ro", str(path))


def _copies(folder: Path, rules: Mapping[Path, Access]) -> Iterator[str]:
    """The folder's own files are copied. What is deeper stays read-only."""
    for path in set(folder.iterdir()) - rules.keys():
        if path.is_symlink():
            yield from ("--symlink", str(path.readlink()), str(path))
        elif path.is_dir():
            yield from ("--ro-bind-fd", _open(path), str(path))
        elif path.is_file():
            yield from ("--file", _open(path, os.O_RDONLY), str(path))


def _open(path: Path, flags: int = os.O_PATH, *, inheritable: bool = True) -> str:
    """A descriptor's number. A sandboxed job may swap the path for a link at any moment."""
    descriptor = os.open(path, flags)
    if os.readlink(f"/proc/self/fd/{descriptor}") != str(path):
        raise SandboxError(f"{path} has been replaced by a link")
    os.set_inheritable(descriptor, inheritable)
    return str(descriptor)


def _listening_sockets() -> Iterator[Path]:
    rows = (row.split(None, 7) for row in Path("/proc/net/unix").read_bytes().splitlines())
    for name in {os.fsdecode(row[-1]) for row in rows if row and row[-1].startswith(b"/")}:
        with suppress(OSError):
            path = Path(os.path.realpath(name))
            if stat.S_ISSOCK(path.stat().st_mode) and not path.is_relative_to("/dev"):
                yield path


def _abstract_socket_ruleset() -> int:
    """A Landlock ruleset's descriptor, or -1 before Linux 6.12 and where Landlock is off."""
    attributes = struct.pack("QQQ", 0, 0, _SCOPE_ABSTRACT_UNIX_SOCKET)
    size = ctypes.c_size_t(len(attributes))
    return int(ctypes.CDLL(None).syscall(_CREATE_RULESET, attributes, size, 0))


def can_close_abstract_sockets() -> bool:
    if (ruleset := _abstract_socket_ruleset()) >= 0:
        os.close(ruleset)
    return ruleset >= 0


def _close_abstract_sockets() -> None:
    """Such sockets, as X11 has, belong to the network and have no file that a mount could hide."""
    if (ruleset := _abstract_socket_ruleset()) >= 0:
        libc = ctypes.CDLL(None)
        libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        libc.syscall(_RESTRICT_SELF, ruleset, 0)
