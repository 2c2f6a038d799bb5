"""Writes a launch as the command line and environment block that Windows takes."""

import ntpath
import re
from collections.abc import Mapping, Sequence
from subprocess import list2cmdline

CMD_SPECIAL = re.compile(r'[()%!^"<>&|]')
# cmd expands variables before it reads carets. One after each % makes a name that none has.
NEEDS_CARET = re.compile(rf"{CMD_SPECIAL.pattern}|(?<=%).")
# What ends a word for cmd, apart from its operators.
CMD_SEPARATOR = re.compile(r"[\s,;=]")


def command_line(program: str, arguments: Sequence[str], cmd: str) -> tuple[str, str]:
    """The executable and the text that follows its name. `cmd` is what runs a batch file."""
    name = ntpath.basename(program).lower()
    if name.endswith((".bat", ".cmd")):
        words = [f'"{program}"', *map(_for_batch_file, arguments)]
        return cmd, f'/d /v:off /s /c "{" ".join(words)}"'
    if name == "cmd.exe":
        return program, _for_cmd(arguments)
    return program, list2cmdline(arguments)


def environment_block(env: Mapping[str, str]) -> str:
    """Sorted, as Windows requires. Of names that differ only in case, the last one counts."""
    entries = {name.upper(): f"{name}={value}" for name, value in env.items()}
    return "\0".join(entries[name] for name in sorted(entries)) + "\0"


def _for_cmd(arguments: Sequence[str]) -> str:
    """After /c or /k comes a command in cmd's own language, where `\\"` is no escape."""
    for index, argument in enumerate(arguments, start=1):
        if argument.lower() in ("/c", "/k") and (words := arguments[index:]):
            if len(words) > 1:
                words = [f'"{word}"' if _needs_quotes(word) else word for word in words]
            # cmd takes the outer pair of quotes off again.
            return f'{list2cmdline(arguments[:index])} "{" ".join(words)}"'
    return list2cmdline(arguments)


def _needs_quotes(word: str) -> bool:
    return not word or (" " in word and '"' not in word)


def _for_batch_file(argument: str) -> str:
    """An argument stays text: it can neither run a command nor expand a variable."""
    if "\n" in argument or "\r" in argument:
        raise ValueError("An argument of a batch file cannot contain a line break")
    if argument and not CMD_SPECIAL.search(argument) and not CMD_SEPARATOR.search(argument):
        return argument
    # The quotes are for the batch file's own lines, where %1 is parsed again. A program that it
    # hands the argument to would take a backslash before a quote for an escape.
    quoted = re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", argument)
    return NEEDS_CARET.sub(r"^\g<0>", f'"{quoted}"')
