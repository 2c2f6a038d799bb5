"""`cp`: a file into or out of a pane, through the pipes of a run in whatever shell the pane is at.

The copy is written beside its target, checked, and only then given the target's name.
"""

from __future__ import annotations

import os
import posixpath
import re
import signal
import stat
import time
from binascii import a2b_base64, b2a_base64
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dinotty.cli import output, own_pane, statuses
from dinotty.cli.cksum import Cksum
from dinotty.cli.deadline import Deadline
from dinotty.errors import Busy, DinottyError, UnusableFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from dinotty.cli.invocation import Invocation

# Bytes in one call: two of the pieces in which input crosses a terminal.
_PIECE_SIZE = 1536 * 1024
# Seconds between two showings of the progress.
_PROGRESS_INTERVAL = 0.1
_IN_PANE = re.compile(r"((?:pane:)?[^:/\\]*):(.*)", re.DOTALL)
# Within single quotes, some shell gives each of these a meaning, or JSON cannot hold it.
_UNQUOTABLE = re.compile(r"['\\‘-‛\x00-\x1f\udc80-\udcff]")
_HEADER = re.compile(rb"(\d+)\s+(\d+)\s+.(.{9})\S*\n")


class _InPane(NamedTuple):
    pane: str | None
    path: str


def copy(cli: Invocation) -> int:
    source, target = (_in_pane(cli, cli[name]) for name in ("FROM", "TO"))
    place = source or target
    if place is None or (source and target):
        raise statuses.UsageError("exactly one of FROM and TO must be in a pane, as in build:a.txt")
    if own_pane.is_inside(cli, place.pane):
        raise Busy("this is running inside that pane, so it would wait for itself for ever")
    # So that the unfinished copy is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    local = Path(cli["TO" if source else "FROM"])
    try:
        with _Transfer(cli, place.pane) as transfer:
            (_copy_out if source else _copy_in)(transfer, place.path, local)
    except TimeoutError:
        raise DinottyError("the copy was not finished within the timeout") from None
    except OSError as error:
        raise UnusableFile(f"{local}: {error.strerror or error}") from None
    cli.printed_json({"ok": True, "bytes": transfer.size, "block": transfer.block})
    return statuses.DONE


def _in_pane(cli: Invocation, word: str) -> _InPane | None:
    found = None if os.path.splitdrive(word)[0] else _IN_PANE.fullmatch(word)
    return found and _InPane(found[1] or cli.pane, found[2] or ".")


def _copy_in(transfer: _Transfer, path: str, source: Path) -> None:
    status = source.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnusableFile(f"{source} is not a plain file")
    with source.open("rb") as file:
        checksum = Cksum()
        while piece := file.read(_PIECE_SIZE):
            checksum.add(piece)
        mode = f"{status.st_mode & 0o777:o}"
        transfer.start("copy_in.sh", path, source.name, str(checksum), mode, has_input=True)
        transfer.size = checksum.size
        file.seek(0)
        while transfer.give(file.read(_PIECE_SIZE)):
            transfer.show_progress(file.tell())
    for _ in transfer.stdout():
        pass


def _copy_out(transfer: _Transfer, path: str, target: Path) -> None:
    target = (target / posixpath.basename(path) if target.is_dir() else target).resolve()
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise UnusableFile(f"{target} is not a plain file that can be written")
    part = target.with_name(f".dinotty-{os.getpid()}.part")
    try:
        with open(part, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            transfer.start("copy_out.sh", path)
            mode = _receive(transfer, file)
            file.flush()
            os.fsync(file.fileno())
        os.umask(mask := os.umask(0))
        part.chmod(target.stat().st_mode & 0o777 if target.exists() else mode & ~mask)
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def _receive(transfer: _Transfer, file: BinaryIO) -> int:
    """Returns the original's mode."""
    checksum, start, header = Cksum(), b"", None
    for piece in transfer.stdout():
        data = piece
        if header is None:
            start += piece
            if not (header := _HEADER.search(start)):
                continue
            transfer.size, data = int(header[2]), start[header.end() :]
        file.write(data)
        checksum.add(data)
        transfer.show_progress(checksum.size)
    if header is None or str(checksum).encode() != b"%s %s" % (header[1], header[2]):
        raise DinottyError(
            "the copy differs from the original, which has changed meanwhile or holds a secret "
            "that Dinotty masks"
        )
    return int("".join("0" if flag in b"-ST" else "1" for flag in header[3]), 2)


class _Transfer:
    """The run that is the pane's side of a copy. Leaving it unfinished interrupts it."""

    def __init__(self, cli: Invocation, pane: str | None) -> None:
        self.size = 0
        self.block: str | None = None
        self._cli = cli
        self._pane = pane
        self._deadline = Deadline(cli["--timeout"])
        self._is_running = False
        self._began = self._shown_at = time.monotonic()
        self._shows_progress = output.is_terminal(output.STDERR)

    def __enter__(self) -> _Transfer:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if self._shows_progress and self._shown_at > self._began:
            output.write("\r\x1b[K" if kind else f"{self._progress(self.size)}\n", output.STDERR)
        if self._is_running:
            with suppress(DinottyError):
                self._cli.connection.notify("block.interrupt", {"block": self.block})

    def start(self, script: str, *arguments: str, has_input: bool = False) -> None:
        lines = (Path(__file__).parents[1] / "scripts" / script).read_text("utf-8").splitlines()
        code = "; ".join(line for line in lines if not line.startswith("#"))
        words = " ".join(f"'{_UNQUOTABLE.sub(_octal, word)}'" for word in arguments)
        request = {"command": f"sh -c '{code}' dinotty-cp {words}", "stdinOpen": has_input}
        self._items = self._cli.connection.subscribe(
            "pane.stream",
            {**request, "pane": self._pane, "encoding": "base64"},
            timeout=self._deadline.remaining,
        )
        self.block, self._is_running = next(self._items)["block"], True
        self._began = self._shown_at = time.monotonic()

    def give(self, data: bytes) -> bool:
        """No data ends the input. Returns whether more is wanted."""
        stdin = b2a_base64(data, newline=False).decode()
        request = {"block": self.block, "stdin": stdin, "end": not data}
        written = self._cli.connection.call("block.write", request, timeout=self._time_left())
        return bool(written["taken"] and data)

    def stdout(self) -> Iterator[bytes]:
        """Raises DinottyError at the end, unless the pane's side has succeeded."""
        errors = b""
        while not (item := self._items.next(self._time_left()))["finished"]:
            errors += a2b_base64(item.get("stderr", ""))
            yield a2b_base64(item.get("stdout", ""))
        self._is_running = False
        statuses.note_surprises(item)
        if (code := item["finished"]["exitCode"]) != 0:
            cause = errors.decode(errors="replace").strip()
            status = "an unknown status" if code is None else f"status {code}"
            raise DinottyError(f"in the pane: {cause or f'the copy ended with {status}'}")

    def show_progress(self, done: int) -> None:
        if self._shows_progress and time.monotonic() - self._shown_at > _PROGRESS_INTERVAL:
            self._shown_at = time.monotonic()
            output.write(self._progress(done), output.STDERR)

    def _progress(self, done: int) -> str:
        rate = done / 1e6 / (time.monotonic() - self._began)
        amount = f"{done / 1e6:.1f} of {self.size / 1e6:.1f} MB"
        return f"\r{done / max(self.size, 1):4.0%}  {amount}  {rate:.1f} MB/s\x1b[K"

    def _time_left(self) -> float | None:
        if self._deadline.passed:
            raise TimeoutError
        return self._deadline.remaining


def _octal(found: re.Match[str]) -> str:
    """As an escape for `printf %b`."""
    return "".join(f"\\0{byte:03o}" for byte in found[0].encode(errors="surrogateescape"))
