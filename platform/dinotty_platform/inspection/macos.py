"""Inspection on macOS, which shows that a process sleeps but not what it waits for.

So readers are found by elimination. A process does not wait for input if it is running, has no way
to read the terminal, or waits for a child. One with nothing else to sleep on does.
"""

# ruff: noqa: E402

import sys

assert sys.platform != "win32"

import os
import re
import selectors
from contextlib import suppress
from itertools import pairwise

import psutil

from dinotty_platform.inspection import libproc
from dinotty_platform.inspection.base import UNKNOWN, InputKind, Program, Reader, Unknown
from dinotty_platform.inspection.evidence import LOCAL_RELAYS, Evidence, is_relay, never_reads
from dinotty_platform.inspection.libproc import ProcessState
from dinotty_platform.inspection.line_discipline import input_kind
from dinotty_platform.inspection.posix import MAX_PROCESSES, PosixInspector
from dinotty_platform.inspection.process_table import ProcessTableInspector, describe

# These have no timer, and but for a child or a named file can only sleep on their standard input.
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "fish"})
_READ_INPUT_BESIDE_FILES = frozenset({"tee", "tr", "ed", "bc", "dc", "xargs"})
_FILTERS = _READ_INPUT_BESIDE_FILES | {
    *("cat", "head", "sort", "uniq", "wc", "cut", "paste", "grep", "sed", "jq"),
    *("awk", "egrep", "fgrep", "tail", "tac", "rev", "nl", "fold", "fmt", "column", "iconv"),
    *("base64", "xxd", "od", "hexdump", "pbcopy", "cksum", "md5", "md5sum", "shasum"),
    *("sha1sum", "sha256sum", "sha512sum"),
}
# Arguments that tell a program to read its standard input.
_STANDARD_INPUT = frozenset({"-", "--stdin", "/dev/stdin"})
_TERMINAL = re.compile(r"/dev/(tty|pts/)")


class MacInspector(PosixInspector, ProcessTableInspector):
    def foreground(self) -> Program | None:
        """The leader of the foreground process group, or another member once that has ended."""
        return next(iter(self._foreground_job()), None)

    def reader(self) -> Reader | Unknown | None:
        found = self._look()
        # Unread output may say that the command has ended, and that the reader is the shell.
        return None if _has_output(self._master()) else found

    def is_running(self, pid: int) -> bool:
        state = libproc.state_of(pid)
        return bool(state and state.is_running)

    def _look(self) -> Reader | Unknown | None:
        kind, job = input_kind(self._master()), self._foreground_job()
        if not job:
            return UNKNOWN
        if kind == "keys" and is_relay(job[0]):
            is_unused = job[0].name in LOCAL_RELAYS and not _may_be_read_through(job[0])
            return None if is_unused else Reader(job[0], kind, Evidence.RELAY)
        verdicts = {program: _waits_for_input(program, kind) for program in job}
        if sure := [program for program, waits in verdicts.items() if waits is True]:
            return Reader(sure[-1], kind, Evidence.IDLE)
        possible = [program for program, waits in verdicts.items() if waits is UNKNOWN]
        if not possible:
            return None
        return UNKNOWN if kind == "line" else Reader(possible[0], kind, Evidence.TERMIOS)

    def _foreground_job(self) -> list[Program]:
        return list(filter(None, map(describe, self.job())))


def _has_output(master: int) -> bool:
    """By kqueue, as the event loop learns it: Python on macOS may lack `poll`."""
    with suppress(OSError, ValueError), selectors.DefaultSelector() as selector:
        selector.register(master, selectors.EVENT_READ)
        return bool(selector.select(0))
    return False


def _waits_for_input(program: Program, kind: InputKind) -> bool | Unknown:
    if never_reads(program):
        return False
    state = libproc.state_of(program.pid)
    if state is None:
        return UNKNOWN
    if state.is_running:
        # A program that has changed the modes may well be drawing between two keys.
        return False if kind == "line" else UNKNOWN
    if kind == "line" and any(_holds_up(program, child) for child in state.children):
        return False
    if program.name in _SHELLS:
        if _has_terminal_as_input(state):
            return UNKNOWN if state.children else True
    elif program.name in _FILTERS:
        return _filters_terminal(program, state)
    elif _is_told_to_read(program) and _has_terminal_as_input(state) and not state.children:
        return True
    can_read = _has_terminal_as_input(state) or "/dev/tty" in state.files.values()
    return UNKNOWN if can_read or kind != "line" else False


def _is_told_to_read(program: Program) -> bool:
    """After an option, a dash more often stands for the output, as in `curl -o -`."""
    return any(
        word in _STANDARD_INPUT and not (word == "-" and before.startswith("-"))
        for before, word in pairwise(program.argv)
    )


def _has_terminal_as_input(state: ProcessState) -> bool:
    return bool(_TERMINAL.match(state.files.get(0, "")))


def _holds_up(parent: Program, child: int) -> bool:
    """A script's background jobs, and the `tee` that logs it, get other input than the terminal."""
    with suppress(OSError):
        if os.getpgid(child) != os.getpgid(parent.pid):  # Job control put it in the background.
            return False
    program, state = describe(child), libproc.state_of(child)
    return bool((program and never_reads(program)) or (state and _has_terminal_as_input(state)))


def _filters_terminal(program: Program, state: ProcessState) -> bool | Unknown:
    if "/dev/tty" in program.argv:
        return True
    if not _has_terminal_as_input(state) or state.children:
        return False
    try:
        folder = psutil.Process(program.pid).cwd()
    except (psutil.Error, OSError):
        return UNKNOWN
    names_file = any(os.path.exists(os.path.join(folder, word)) for word in program.argv[1:])
    return not names_file or program.name in _READ_INPUT_BESIDE_FILES


def _may_be_read_through(relay: Program) -> bool:
    """Whether anything on the inner terminal, whose modes cannot be seen, may be waiting."""
    pending, seen = [relay.pid], 0
    while pending and (seen := seen + 1) <= MAX_PROCESSES:
        pid = pending.pop()
        program, state = describe(pid), libproc.state_of(pid)
        if program is None or state is None:
            return True
        if pid != relay.pid and _waits_for_input(program, "line") is not False:
            return True
        pending += state.children
    return bool(pending)
