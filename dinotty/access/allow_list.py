"""Decides whether a command is covered by a token's allow list.

The grammar accepts only text that is the same literal words in every supported shell. Whatever it
does not know is not covered, so it needs no knowledge of what is dangerous.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from dinotty.errors import InvalidRequest

# Characters. A longer command is never covered, which bounds the time that matching takes.
_MAX_COMMAND = 16 * 1024
# No quotes protect these: a line editor acts on control characters, fish reads a backslash even in
# single quotes, and PowerShell takes curly quotes for straight ones.
_UNQUOTABLE = r"\x00-\x1f\x7f-\x9f\\\u2018-\u201e"
# A backslash, as in a Windows path, is harmless where it escapes nothing that is special.
_BARE = r"[\w./:,+=@~-]|\\(?=[\w.])"
_DOUBLE_QUOTED = rf'"(?:[^"$`!%{_UNQUOTABLE}]|\\(?=[\w.]))*+"'
_SINGLE_QUOTED = rf"'(?:[^'{_UNQUOTABLE}]|\\(?=[\w.]))*+'"
# At a word's start, `=` and `~` expand in zsh, and `@name` in PowerShell, unlike `@scope/name`.
_WORD = rf"(?![=~]|@(?![\w-]+/))(?:{_BARE}|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})++"
_TOKEN = re.compile(
    r" *(?:(?P<separator>&&|\|\||[;|\n]|\r\n|\Z)"
    rf"|(?:[12]?>&[12]|[12]?> *?/dev/null|(?P<word>{_WORD}))(?=[ ;|\r\n]|&&|\Z))"
)
_ASSIGNMENT = re.compile(r"\w+\+?=")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")

Words = list[str]


def parts_of(command: str, shell: str = "") -> list[Words] | None:
    """The words, as written, of each simple command. None unless the whole text is literal."""
    # cmd has no single quotes, so it would act on an `&` between them.
    if len(command) > _MAX_COMMAND or (shell == "cmd" and "'" in command):
        return None
    parts: list[Words] = [[]]
    at = 0
    while at < len(command):
        if (token := _TOKEN.match(command, at)) is None:
            return None
        if token["separator"] is not None:
            parts.append([])
        elif token["word"]:
            parts[-1].append(token["word"])
        at = token.end()
    literal = [words for words in parts if words]
    return None if any(_ASSIGNMENT.match(words[0]) for words in literal) else literal


def uncovered(parts: Iterable[Words], entries: Iterable[str]) -> list[Words]:
    """The parts that begin with no entry."""
    starts = [words for entry in entries if (words := _entry_words(entry))]
    return [words for words in parts if not any(words[: len(each)] == each for each in starts)]


def suggested_entry(words: Words) -> str:
    """An entry for commands like this one: `git commit` for `git commit -m x`.

    Without a subcommand it is all of the words, so that `rm -r build` does not suggest `rm`.
    """
    subcommands = list(takewhile(_SUBCOMMAND.fullmatch, words[1:]))
    return " ".join([words[0], *subcommands] if subcommands else words)


def check_entry(entry: str) -> None:
    if not _entry_words(entry):
        raise InvalidRequest(
            f"{entry[:80]!r} cannot be on an allow list: an entry is the literal words with which "
            "one command begins, such as `git status`"
        )


@lru_cache(maxsize=4096)
def _entry_words(entry: str) -> Words:
    parts = parts_of(entry) or []
    return parts[0] if len(parts) == 1 else []
