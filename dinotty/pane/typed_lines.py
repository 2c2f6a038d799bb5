"""Says who typed a command, though it may have been typed long before the shell came to read it."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dinotty.history.blocks import Actor, Block

# Lines that are remembered, and bytes at the start of each.
_MAX_LINES = 256
_MAX_LENGTH = 4096
_LINE_END = re.compile(rb"\r\n?|\n")
_PASTE_BRACKET = re.compile(rb"\x1b\[20[01]~")
_INTERRUPT, _ERASE_LINE = b"\x03", b"\x15"

OnCommand = Callable[[Block], None]


class TypedLine(NamedTuple):
    """The keys up to an Enter. A shell may take them as a command, or a program as its input."""

    keys: str
    # Whoever pressed Enter, unless a token typed part of it.
    typist: Actor
    # It was entered at a fresh prompt, where only the shell reads.
    is_at_prompt: bool = False
    on_command: OnCommand | None = None


class TypedLines:
    def __init__(self, cursor_line: Callable[[], str]) -> None:
        """`cursor_line` gives the text before the terminal's cursor."""
        self._cursor_line = cursor_line
        self._on_command: dict[Actor, OnCommand | None] = {}
        self._entered: deque[TypedLine] = deque(maxlen=_MAX_LINES)
        # The line that has not been entered: its keys, the token that typed any of them, and
        # whether it was begun at a fresh prompt.
        self._keys = b""
        self._token: Actor | None = None
        self._is_at_prompt = False

    @contextmanager
    def followed(self, typist: Actor, on_command: OnCommand | None) -> Iterator[None]:
        """`on_command` gets the block of each line entered meanwhile that becomes a command."""
        self._on_command[typist] = on_command
        try:
            yield
        finally:
            self._on_command.pop(typist, None)

    def add(self, keys: bytes, typist: Actor, *, is_at_prompt: bool) -> None:
        """`is_at_prompt`: the shell has read all earlier keys, and waits for a command."""
        self._is_at_prompt &= bool(self._keys)
        if is_at_prompt and not self._is_at_prompt:
            # Keys from before this prompt are either on its line, or were read by a program.
            earlier = self._keys.decode(errors="replace")
            if not (earlier.strip() and self._cursor_line().endswith(earlier)):
                self._keys, self._token = b"", None
        if is_at_prompt or _INTERRUPT in keys:
            self._entered.clear()
            self._is_at_prompt = is_at_prompt
        if _INTERRUPT in keys:
            self._keys, self._token, keys = b"", None, keys.rpartition(_INTERRUPT)[2]
        *lines, rest = _LINE_END.split(keys, _MAX_LINES)
        for line in lines:
            self._extend(line, typist)
            if text := self._keys.decode(errors="replace").rstrip(" "):
                credited, on_command = self._token or typist, self._on_command.get(typist)
                self._entered.append(TypedLine(text, credited, self._is_at_prompt, on_command))
                self._is_at_prompt = False
            self._keys, self._token = b"", None
        self._extend(rest, typist)

    def take(self, command: str) -> TypedLine | None:
        """The line that began this command. Those before it were read by some program."""
        lines, first = self._entered, command.strip().partition("\n")[0]
        tests: list[Callable[[TypedLine], bool]] = [
            lambda line: line.is_at_prompt,
            lambda line: line.keys.strip() == first,
            # The shell has joined several lines, or keys such as Tab and Up have edited one.
            lambda line: first.startswith(line.keys.strip()) or not line.keys.isprintable(),
            lambda line: True,
        ]
        found = (at for test in tests for at, line in enumerate(lines) if test(line))
        if (index := next(found, None)) is None:
            return None
        for _ in range(index):
            lines.popleft()
        taken = lines.popleft()
        rest = command.strip().removeprefix(taken.keys.strip()) if taken.keys.isprintable() else ""
        while lines and (more := lines[0].keys.strip()) in rest:
            rest, following = rest.partition(more)[2], lines.popleft()
            if following.typist.token_id and not taken.typist.token_id:
                taken = taken._replace(typist=following.typist, on_command=following.on_command)
        return taken

    def _extend(self, keys: bytes, typist: Actor) -> None:
        if _ERASE_LINE in keys:
            self._keys, self._token, keys = b"", None, keys.rpartition(_ERASE_LINE)[2]
        if keys:
            self._keys = (self._keys + _PASTE_BRACKET.sub(b"", keys[:_MAX_LENGTH]))[:_MAX_LENGTH]
            self._token = typist if typist.token_id else self._token
