"""What every injector needs to hand a run to its shell: checked text, a file, and a display."""

import os
import re
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from dinotty_platform.files import make_private_folder, open_regular
from dinotty_platform.shells.base import Run

# Enough to recognise a command by, without pushing its output off the screen.
MAX_SHOWN_CHARACTERS = 1000
MAX_SHOWN_LINES = 12
# Shells read their whole history file at every start, and redraw an entry as it is recalled.
MAX_HISTORY_CHARACTERS = 64 * 1024

_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PLAIN_EXIT = re.compile(r"\s*+exit(?:[ \t]++[-+]?[0-9]++)?[ \t]*+;?\s*+")
# Controls in the notation of `cat -v`. Tabs and line ends lay the text out, and so they stay.
_VISIBLE = {
    **{code: f"^{chr(code ^ 0x40)}" for code in (*range(0x20), 0x7F) if chr(code) not in "\t\n"},
    **{code: f"M-^{chr(code - 0x40)}" for code in range(0x80, 0xA0)},
}
_WRITE = os.O_WRONLY | getattr(os, "O_BINARY", 0)
_CREATE = _WRITE | os.O_CREAT
# Bytes. The shell would be slower to skip more spaces than that.
_MAX_BLANKED = 2048


@cache
def script(name: str) -> str:
    """The text of a script, given as `bash/run.bash`."""
    return (files("dinotty_platform.shells") / name).read_text(encoding="utf-8")


def load_scripts(folder: str = "") -> None:
    """Read them all now, since an upgrade may replace the files while this code still runs."""
    for entry in (files("dinotty_platform.shells") / folder).iterdir():
        if entry.name.startswith((".", "__")):
            continue
        if entry.is_dir():
            load_scripts(f"{folder}{entry.name}/")
        elif not entry.name.endswith((".py", ".pyc")):
            with suppress(UnicodeDecodeError):  # A stray file, such as Thumbs.db.
                script(folder + entry.name)


@cache
def compact_script(name: str) -> str:
    """A script without its indents, and its lines of comment."""
    lines = (line.strip() for line in script(name).splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


def refuse_nul(run: Run) -> None:
    """Raise ValueError if any part of the run holds NUL, which no program can be given."""
    if "\0" in run.command:
        raise ValueError("the command holds a NUL character")
    if run.cwd and "\0" in run.cwd:
        raise ValueError("cwd holds a NUL character")
    for name, value in run.env.items():
        if "\0" in name or "\0" in value:
            raise ValueError(f"env {name!r} holds a NUL character")


def is_variable_name(name: str) -> bool:
    return _VARIABLE_NAME.fullmatch(name) is not None


def refuse_odd_names(run: Run) -> None:
    """Raise ValueError if a name in the run's `env` is not that of a POSIX variable."""
    for name in run.env:
        if not is_variable_name(name):
            raise ValueError(f"env {name!r} is not a variable name")


def is_plain_exit(command: str) -> bool:
    """Whether the command is only `exit` or `exit N`, the one way for a run to leave its shell."""
    return _PLAIN_EXIT.fullmatch(source_text(command)) is not None


def source_text(command: str) -> str:
    """The command without the byte order mark and CRLF line ends that an editor may have left."""
    return command.removeprefix("\ufeff").replace("\r\n", "\n")


def display_text(text: str) -> str:
    """What a person watching sees of a command: harmless to a terminal, and short."""
    text = text.rstrip("\n")
    head = "\n".join(text[:MAX_SHOWN_CHARACTERS].split("\n")[:MAX_SHOWN_LINES])
    shown = head.translate(_VISIBLE)
    left_out = len(text) - len(head)
    return f"{shown} ... ({left_out} more characters)" if left_out else shown


def history_text(text: str) -> str:
    """The command's history entry. A huge one becomes a comment, so that no part of it is rerun."""
    if len(text) <= MAX_HISTORY_CHARACTERS:
        return text.rstrip("\n")
    return "# " + display_text(text).replace("\n", " ")


class StagedFile:
    """An owner-only file that a shell reads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._name = os.fspath(path)
        self._size = 0
        self._is_blank = False

    def write(self, content: str | bytes) -> None:
        """Replace the content. Text is written as UTF-8, with its line ends as they are."""
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        flags = _CREATE if self._is_blank else _CREATE | os.O_TRUNC
        self._is_blank, self._size = False, len(content)
        try:
            _write_file(self._name, flags, content)
        except FileNotFoundError:  # Cleaners of temporary files do not spare a live pane's folder.
            make_private_folder(self.path.parent)
            _write_file(self._name, flags, content)

    def blank(self) -> None:
        """Overwrite a script with spaces, some of which may follow the next. Nobody may be reading.

        Removing the file and making it again takes three times as long.
        """
        with suppress(OSError):
            if 0 < self._size <= _MAX_BLANKED:
                _write_file(self._name, _WRITE, b" " * self._size)
                self._is_blank = True
                return
        self.remove()

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._name)


def _write_file(name: str, flags: int, content: bytes) -> None:
    # Python's file objects would double the system calls, and this is on the path of every run.
    descriptor = open_regular(name, flags)
    try:
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)
