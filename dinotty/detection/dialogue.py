"""What has been typed to the programs that print no marks. It is part of a pane's state."""

import re

from msgspec import Struct

_ENTER = re.compile(rb"[\r\n]")
_DISCARDS = re.compile(rb"(?s).*[\x03\x15]")
_ERASE = "\b\x7f"
# Sent by the terminal when a viewer gains or loses focus, and around a paste.
_NOT_KEYS = re.compile(rb"\x1b\[(?:[IO]|20[01]~)")
# More than this cannot be typed back into every kind of line.
MAX_DRAFT = 1000


class Draft(Struct, frozen=True):
    """What has been typed since the last Enter."""

    text: str = ""
    # False once keys such as arrows have edited the line, so that `text` is no longer what it has.
    plain: bool = True

    def add(self, keys: bytes) -> tuple["Draft", str | None]:
        """The draft after these keys, and the lines that they enter, if they do."""
        *lines, rest = _ENTER.split(_NOT_KEYS.sub(b"", keys))
        entered = self.text + b"\n".join(lines).decode(errors="replace") if lines else None
        discarded = _DISCARDS.match(rest)
        text, plain = ("", True) if lines or discarded else (self.text, self.plain)
        rest = rest[discarded.end() :] if discarded else rest
        for character in rest[: MAX_DRAFT + 1].decode(errors="replace"):
            if character in _ERASE:
                text = text[:-1]
            elif character.isprintable() and len(text) < MAX_DRAFT:
                text += character
            # Ctrl+D and Ctrl+Z end or stop a program, and Ctrl+L redraws: none edits an empty line.
            elif text or character not in "\x04\x0c\x1a":
                plain = False
        return Draft(text, plain), entered


class Dialogue(Struct, frozen=True):
    draft: Draft = Draft()
    # The draft was begun at a prompt for commands.
    began_at_prompt: bool = False
    # The latest command that such a program was given. An answer to a question is not a command.
    command: str = ""
    # That command came as keys, and not as a run.
    was_typed: bool = False
    # A shell has just reported the end of a run, and has been given nothing since.
    ended_run: bool = False
