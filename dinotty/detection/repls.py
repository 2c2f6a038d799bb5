"""What a program's name and the text of a line suggest about a REPL. Never proof by itself."""

import re
from collections.abc import Sequence

from dinotty_platform.shells import shell_type

# The name of a program out of sight that has a prompt, and does not speak a shell's language.
UNKNOWN_REPL = "unknown"
# `input()` shares their line editor, so a read by the same process may well be a question.
PYTHONS = frozenset({"python", "pypy", "ipython"})
# These are REPLs only when they have no script to run.
INTERPRETERS = frozenset(
    {"python", "pypy", "node", "nodejs", "deno", "bun", "lua", "luajit", "php", "pwsh", "julia"}
    | {"csh", "tcsh", "nu", "tclsh", "guile", "ocaml", "sbcl", "swipl"}
)
# These are REPLs whatever their arguments, which name a database or a program to work on.
_CLIENTS = frozenset(
    {"ipython", "irb", "r", "ghci", "gdb", "lldb", "sqlite", "duckdb", "psql", "mysql", "mariadb"}
    | {"redis-cli", "valkey-cli", "mongosh", "litecli", "pgcli", "mycli", UNKNOWN_REPL}
)
# A REPL that is written for one of these goes by the name of its script.
_SCRIPT_HOSTS = frozenset({"python", "pypy", "ruby", "perl"})

# Prompts that name their REPL, wherever they show: a script may open a debugger, for one.
_WELL_KNOWN = re.compile(
    r"(?:>>> |In \[\d+\]: |\((?:Pdb\+*|gdb|lldb)\) |irb\S*> |PS .*> |^[A-Z]:\\.*>"
    r"|^[\w.-]+=[*!]?[#>] "
    r"|(?:sqlite|mysql|julia|ghci|scala|jshell|ipdb|iex\(\d+\)|php |MariaDB \[.*\]|^[\d.]+:\d+)> )$"
)
# A name and a sign, such as `sftp> ` or `(Cmd) `.
_NAMED = re.compile(r"[\w)\]]=?> $|^\([\w.-]+\) $")
_SIGN = re.compile(r"(?:[>#$*)\]»❯]|\?-|(?<!\d)%) $|^\S*[>%#$]$")
_CONTINUATION = re.compile(
    r"""\W* (?:\w\d)? \.{3,} (?:\(\d+\))? [>:]? \ +  # Dots, as in Python and sqlite3.
      | \s* [^\w\s]{1,3} \ + | \s* >                 # Signs alone, as in R, mysql and gdb.
      | [^=]* \w [-*'"$(] [*!?]? [#>] \              # psql names what is still open.
      | more > \                                   # gnuplot.
      | irb\S* : [1-9]\d* > \ +                      # An older irb gives the depth.
    """,
    re.VERBOSE,
)
# As in sqlite3, gdb, Python and R. psql's `\prompt` and `getpass(prompt=...)` ask questions.
_SETS_PROMPT = re.compile(
    r"(?im)^\.?prompt |set[\w -]{0,10}prompt|(?:\bps1|_prompt|prompt_\w+) *=|options\(prompt"
)
_PAGER = re.compile(r"--Type <RET> for more.*, c to continue without paging--$")


def is_repl(program: str) -> bool:
    return shell_type(program) in INTERPRETERS | _CLIENTS


def name_of(argv: Sequence[str], prompt: str) -> str:
    """`python /usr/bin/litecli` and `python -m litecli` are both `litecli`."""
    name = shell_type(argv[0])
    script = next((shell_type(word) for word in argv[1:] if not word.startswith("-")), "")
    if name not in _SCRIPT_HOSTS or "-c" in argv or not script:
        return name
    return script if is_repl(script) or not well_known(prompt) else name


def well_known(line: str) -> str:
    """The well-known prompt with which the line ends, or "". Output may come before it."""
    found = _WELL_KNOWN.search(line)
    return found[0] if found else ""


def is_named(line: str) -> bool:
    return bool(_NAMED.search(line))


def has_sign(line: str) -> bool:
    return bool(_SIGN.search(line))


def same_prompt(line: str, prompt: str) -> str | None:
    """The end of the line, if that is this prompt again but for its numbers."""
    # Lua asks for more with its prompt's sign doubled.
    found = line != ">> " and re.search(f"{_shape(prompt)}$" if prompt else "^$", line)
    return found[0] if found else None


def asks_for_more(line: str, prompt: str) -> bool:
    """Whether the line looks like a continuation prompt of the REPL that has this main prompt."""
    # Many keep their prompt and change its sign, as in `irb(main):002*` and `ghci|`.
    stem = prompt.rstrip()[:-1]
    has_other_sign = stem and re.fullmatch(rf"{_shape(stem)}[^\w\s>#] +", line)
    return bool(has_other_sign or _CONTINUATION.fullmatch(line))


def is_pager(line: str) -> bool:
    """gdb pages its own output, whatever PAGER says."""
    return bool(_PAGER.search(line))


def sets_prompt(code: str) -> bool:
    return bool(_SETS_PROMPT.search(code))


def quits(code: str) -> bool:
    return bool(re.search(r"(?m)^\W?(?:\w+\.)?(?:exit|quit|q)\b.*\s*\Z", code[-200:]))


def _shape(prompt: str) -> str:
    return r"\d+".join(map(re.escape, re.split(r"\d+", prompt)))
