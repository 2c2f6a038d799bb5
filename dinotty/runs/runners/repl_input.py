"""What to type so that a REPL takes a run's code exactly, or drops what is unfinished."""

import re
import secrets
from typing import NamedTuple

from dinotty.detection.prompt_finder import Prompt
from dinotty.terminal.input.keys import encode_paste
from dinotty_platform.shells import typed

# Ctrl+V has a line editor, or the terminal's driver, insert the next key as it is.
QUOTE_KEY = b"\x16"
# In characters, each of which may take four bytes of a typed line.
_PYTHON_PIECE = typed.MAX_LINE // 5
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
# Passes over quotes and comments that are closed, and captures the start of one that is not.
_SQL_OPENER = re.compile(
    r"""'[^']*' | "[^"]*" | `[^`]*` | \[[^]]*] | /\*.*?\*/ | --[^\n]* | (['"`[]|/\*).*""",
    re.VERBOSE | re.DOTALL,
)
# At Ctrl+C these drop unfinished code. Others, such as Lua and PHP, exit and lose their state.
_TAKE_CTRL_C = frozenset(
    {"python", "pypy", "ipython", "node", "nodejs", "irb", "psql", "gdb", "r", "julia", "ghci"}
)
_SQL_CLOSERS = {"[": "]", "/*": "*/"}


class Entry(NamedTuple):
    """What is typed at one prompt."""

    # The code that it stands for.
    text: str
    # Typed first. Once their echo is over, `keys` follow, so that what comes then is output.
    first: bytes
    keys: bytes
    # The echo goes on at least until this shows.
    last_echoed: bytes = b""
    # It has the REPL drop the code that it has, which is unfinished.
    drops: bool = False


def entries(code: str, prompt: Prompt) -> list[Entry]:
    """Raises ValueError for code that cannot be typed."""
    code = code.rstrip("\n")
    is_python = prompt.repl in ("python", "pypy") and "pdb" not in prompt.text.lower()
    is_one_line = code.isprintable() and len(code) <= _PYTHON_PIECE
    if is_python and not (is_one_line or prompt.is_multiline or prompt.text.startswith("In [")):
        return [entry(line, prompt) for line in _python_lines(code)]
    if _CONTROL.search(code):
        raise ValueError(f"a control character cannot be typed at the prompt of {prompt.repl}")
    if prompt.is_multiline:
        return [entry(code, prompt)]
    if prompt.repl in ("node", "nodejs") and not prompt.bracketed:
        return _node_entries(code)
    if prompt.repl == "irb" and not prompt.bracketed and ("\t" in code or "\n" in code):
        return [entry(_ruby_line(code), prompt)]
    # GNU readline takes a paste of several lines too, but gdb and sqlite3 then misread it.
    return [entry(line, prompt) for line in code.split("\n")]


def entry(text: str, prompt: Prompt, *, drops: bool = False) -> Entry:
    """In a paste, an editor neither indents nor completes. Its end shows where the echo ends."""
    if prompt.bracketed:
        paste = encode_paste(text, bracketed=True) if text else b""
        return Entry(text, b"", paste + b"\r", drops=drops)
    keys = text.encode(errors="replace").replace(b"\t", QUOTE_KEY + b"\t")
    return Entry(text, keys, b"\r", drops=drops)


def closers(unfinished: str, prompt: Prompt) -> list[Entry]:
    """To type in turn while the REPL asks for more than the code has."""
    if prompt.repl == "sqlite":
        return [entry(line, prompt, drops=True) for line in _sqlite_closers(unfinished)]
    # An empty line ends a block in most REPLs.
    interrupt = [Entry("", b"", b"\x03", drops=True)] if can_drop(prompt) else []
    return [entry("", prompt), *interrupt]


def can_drop(prompt: Prompt) -> bool:
    """Whether a safe way is known to have this REPL drop unfinished code."""
    return prompt.is_multiline or prompt.repl in _TAKE_CTRL_C or prompt.repl == "sqlite"


def has_lost_a_tab(typed_entry: Entry, echo: bytes, line: str) -> bool:
    """Whether the editor, which has echoed the entry's first keys, does not know Ctrl+V."""
    if QUOTE_KEY not in typed_entry.first:
        return False
    shown = r"(?:\s|\^I?)+".join(map(re.escape, re.split(r"\s+", typed_entry.text)))
    return QUOTE_KEY in echo or not re.search(f"{shown}$", line)


def _python_lines(code: str) -> list[str]:
    """One statement that runs the code as a script would, yet prints values as the REPL does.

    Typed as it is, a blank line would end a block, and the line after a block would be an error.
    """
    lines = [repr(code[at : at + _PYTHON_PIECE]) for at in range(0, len(code), _PYTHON_PIECE)]
    lines[0] = "exec(compile(__import__('ast').Interactive(compile(" + lines[0]
    lines[-1] += ",'<stdin>','exec',__import__('ast').PyCF_ONLY_AST).body),'<stdin>','single'))"
    return lines


def _ruby_line(code: str) -> str:
    """Before Ruby 3.2, irb takes no paste: it completes at a tab, and indents a heredoc too."""
    quoted = re.sub(r'[\\"#]', r"\\\g<0>", code).replace("\t", r"\t").replace("\n", r"\n")
    return f'conf.workspace.binding.eval("{quoted}")'


def _node_entries(code: str) -> list[Entry]:
    """Node takes keys that come in one piece as a paste. After a pause, Enter completes a name."""
    if "\n" not in code or code.startswith("."):
        return [Entry(line, b"", f"{line}\r".encode(errors="replace")) for line in code.split("\n")]
    # Its editor mode evaluates all lines as one. Ctrl+U removes the indent that it adds.
    comment = f"//{secrets.token_hex(4)}"
    keys = "\r\x15".join([".editor", *code.split("\n"), comment]) + "\x04"
    return [Entry(code, b"", keys.encode(errors="replace"), comment.encode())]


def _sqlite_closers(unfinished: str) -> list[str]:
    """sqlite3 ignores Ctrl+C here, and a semicolon would run the statement. `!` makes it fail."""
    opener = "".join(_SQL_OPENER.findall(unfinished))
    # A trigger's body takes more than a semicolon to end.
    return [f"{_SQL_CLOSERS.get(opener, opener)} ! incomplete statement, not run;", "END;"]
