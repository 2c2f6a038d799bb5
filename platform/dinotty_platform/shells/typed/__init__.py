"""Runs a command in a shell that has no injector, and may be across ssh, by typing alone.

What is typed is one command of short, printable ASCII lines, so that no line editor, history
expansion or terminal driver finds a meaning in it. It decodes and evaluates a script, which
prints a C and a D mark around the run. The shell keeps the script for later runs, but nothing is
installed on the far side.

The script itself, a long text and a run's `env` are not typed at the prompt. The shell asks for
them, and receive.sh reads them with the echo off.
"""

import base64
import json
import re
import shlex
import zlib
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import NamedTuple

from dinotty_platform.shells import pagers, quoting, shell_type, staging
from dinotty_platform.shells.base import SECRET_FIELD, NoticeFinder, Run
from dinotty_platform.shells.job_notices import (
    BASH_END,
    LISTS_JOBS,
    START,
    ZSH_END,
    JobTable,
    Notices,
)

# A typed line holds 1024 bytes on macOS and in BusyBox.
MAX_LINE = 900
# Ctrl-U and Backspace end the search that the unread reply to a terminal query starts in bash.
# Then Ctrl-E and Ctrl-U: where there is no line editor, the second erases the first as well.
CLEAR_LINE = b"\x15\x7f\x05\x15"
PROBE_FIELD = "quoting"


class Dialect(Enum):
    """A shell language. The value is how it reads the quoted words of `probe_keys`."""

    POSIX = r"\\a\!z"
    FISH = r"\a\!z"
    # It is not probed, but known by its name or its prompt.
    POWERSHELL = "powershell"


_POSIX_SHELLS = ("sh", "ash", "dash", "bash", "rbash", "ksh", "mksh", "oksh", "yash", "zsh")
_DIALECTS = {
    **dict.fromkeys(_POSIX_SHELLS, Dialect.POSIX),
    **dict.fromkeys(("pwsh", "powershell"), Dialect.POWERSHELL),
    "fish": Dialect.FISH,
}
# At the start of a line, `~` is ssh's escape key.
_ESCAPES = [
    chr(code) if 32 <= code < 127 and chr(code) not in "!'\\~" else f"\\0{code:03o}"
    for code in range(256)
]
_ESCAPES[ord("\n")] = r"\n"
_LINE = re.compile(rf".{{1,{MAX_LINE}}}(?:$|(?=\\)|(?<=[^\\]{{5}}))")
# zsh may write a line to its history file before running it, unless HIST_IGNORE_SPACE is on.
# Ctrl-X * expands this word, which turns that on with no line entered. Other shells ignore it.
_HIDE_FROM_HISTORY = (
    b"${__dy_space::=${options[histignorespace]}}${options[histignorespace]::=on}\x18*" + CLEAR_LINE
)
# Characters. A line editor is slow with a longer text.
_MAX_AT_PROMPT = 2000


def dialect_of(name: str) -> Dialect | None:
    """The language of the shell with this program name, such as `dash` or `bash-4.4`."""
    return _DIALECTS.get(shell_type(name))


def clearing_keys(dialect: Dialect, draft: str) -> bytes:
    """Keys that take `draft` off the prompt's line. PSReadLine may have no keys that clear it."""
    return b"\x7f" * len(draft) if dialect is Dialect.POWERSHELL else CLEAR_LINE


def probe_keys(secret: str) -> bytes:
    """Keys that make a shell out of sight print an A mark, whose PROBE_FIELD names its Dialect.

    csh and PowerShell each read the quotes in a way of their own, and so name none.
    """
    mark = rf"\033]133;A;{PROBE_FIELD}=%s;{SECRET_FIELD}={secret}\033\134"
    return rf" printf '{mark}' '\\a\!'\z".encode() + b"\n"


def restart_sign(secret: str) -> bytes:
    """What a run's D mark holds if the run has ended its shell, and a new one takes its place."""
    return f";restarted={secret}".encode()


def job_notices(command: str, before: str, after: str | None) -> NoticeFinder | None:
    """As `Injector.job_notices`. Only bash and zsh describe their jobs in a mark."""
    if not before or before == after:
        return None
    forms = (START,) if LISTS_JOBS.search(command) else (START, BASH_END, ZSH_END)
    tables = JobTable.parse(before), None if after is None else JobTable.parse(after)
    return Notices(forms, command, *tables).finder()


class Keys(NamedTuple):
    """The keys that start a run at an empty prompt."""

    at_prompt: bytes
    # A shell that lacks something prints `request`, and is then to be given `answer()`.
    request: bytes
    answer: Callable[[], bytes]


def keys_for(run: Run, secret: str, dialect: Dialect = Dialect.POSIX, relay: str = "") -> Keys:
    """Raises ValueError if no shell can take the run.

    The secret is echoed, so it must serve for this run alone. `relay` has the arguments for
    relay.sh if the run is piped.
    """
    staging.refuse_nul(run)
    text = staging.source_text(run.command)
    leaves = staging.is_plain_exit(text)
    variables = {
        "secret": secret,
        "number": str(run.number),
        "cwd": run.cwd or "",
        "text": text,
        "pagers": " ".join(pagers.silenced(run)),
        "leaves": "yes" if leaves else "",
        "pipes": "" if leaves else relay,
    }
    mark = f"]133;Q;{SECRET_FIELD}={secret}"
    request = f"\x1b{mark}".encode()
    if dialect is Dialect.POWERSHELL:
        at_prompt, answer = _powershell_keys(run, variables)
        return Keys(at_prompt, request, lambda: answer)
    staging.refuse_odd_names(run)
    receive = ["/bin/sh", "-c", staging.compact_script("typed/receive.sh"), "sh", rf"\033{mark}\a"]
    is_brief = not run.env and len(text) <= _MAX_AT_PROMPT
    write = _fish_keys if dialect is Dialect.FISH else _posix_keys
    at_prompt, code = write(run, variables, receive, is_brief)
    return Keys(at_prompt, request, lambda: _counted_lines(code))


def _posix_keys(
    run: Run, variables: dict[str, str], receive: list[str], is_brief: bool
) -> tuple[bytes, str]:
    """The keys for the prompt, and the code that answers a request."""
    exports = (f"__dy_export {name} {shlex.quote(value)}" for name, value in run.env.items())
    variables["env"] = " && ".join(exports)
    settings = "".join(f"__dy_{name}={shlex.quote(value)}\n" for name, value in variables.items())
    history = staging.history_text(variables["text"])
    is_same = history == variables["text"]
    settings += f"__dy_history={'$__dy_text' if is_same else shlex.quote(history)}\n"
    start = f'{settings}eval "$__dy_main"'
    scripts, proof = _posix_scripts()
    # Within an argument of eval, bash 3.2 would expand the braces in the code.
    code = f'__dy_n=$({shlex.join(receive)}); eval "$__dy_n"'
    if is_brief:
        code = f"if command -v {proof} >/dev/null; then\n{start}\nelse {code}; fi"
    words = _printf_words(f"{staging.compact_script('typed/head.sh')}\n{code}")
    line = f' __dy_status=$?; __dy_n=$(printf %b {words}); eval "$__dy_n"\n'
    return _HIDE_FROM_HISTORY + line.encode(), f"__dy_n=\n{scripts}\n{start}"


@cache
def _posix_scripts() -> tuple[str, str]:
    """Code that leaves the scripts in a shell, and the function that proves that it has them.

    Unlike a variable, a function is not exported to a shell that lacks the rest.
    """
    relay = shlex.quote(staging.compact_script("typed/relay.sh"))
    parts = [*map(staging.compact_script, ("typed/run.sh", "typed/restart.sh"))]
    code = "\n".join([*parts, f"__dy_relay={relay}"])
    proof = f"__dy_{zlib.crc32(code.encode()):x}"
    return f"{code}\n{proof}() {{ :; }}", proof


def _fish_keys(
    run: Run, variables: dict[str, str], receive: list[str], is_brief: bool
) -> tuple[bytes, str]:
    def assignments(values: dict[str, str]) -> str:
        return "".join(
            f"set -g __dy_{name} {quoting.fish(text)}\n" for name, text in values.items()
        )

    script, relay = map(staging.compact_script, ("typed/run.fish", "typed/relay.sh"))
    main = f"{zlib.crc32((script + relay).encode()):x}"
    variables["env"] = "".join(f"{name}={quoting.fish(value)} " for name, value in run.env.items())
    start = f"{assignments(variables)}eval $__dy_{main}"
    code = f"eval ({' '.join(map(quoting.fish, receive))} | string collect)"
    if is_brief:
        code = f"if set -q __dy_{main}\n{start}\nelse; {code}; end"
    line = f" eval (printf %b {_printf_words(code)} | string collect)\n"
    return line.encode(), assignments({main: script, "relay": relay}) + start


def _powershell_keys(run: Run, variables: dict[str, str]) -> tuple[bytes, bytes]:
    """The keys for the prompt, and the answer to their request, which they always make.

    PSReadLine keeps a line out of its history file if that assigns a variable named like a secret.
    """
    env = dict.fromkeys(variables["pagers"].split(), pagers.NO_PAGER) | dict(run.env)
    history = staging.history_text(variables["text"])
    described = json.dumps({**variables, "env": list(env.items()), "history": history})
    code = f"{staging.compact_script('typed/run.ps1')}\0{described}"
    line = (
        f" $__dy_secret='{variables['secret']}';"
        f'[Console]::Write("$([char]27)]133;Q;{SECRET_FIELD}=$__dy_secret$([char]7)");'
        "$__dy_n=-join$(while(($__dy_n=[Console]::ReadKey($true).KeyChar)-ne'.'){$__dy_n});"
        "$__dy_n=[Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($__dy_n)).Split([char]0);"
        ". ([scriptblock]::Create($__dy_n[0])) $__dy_n[1]\r"
    )
    return line.encode(), base64.b64encode(code.encode()) + b"."


def _counted_lines(code: str) -> bytes:
    """The code as receive.sh reads it."""
    lines = _escaped(code)
    return "\n".join([str(len(lines)), *lines, ""]).encode()


def _printf_words(text: str) -> str:
    """Arguments for `printf %b`, one a line."""
    return " \\\n".join(f"'{line}'" for line in _escaped(text))


def _escaped(text: str) -> list[str]:
    """Lines for `printf %b`, split between escapes."""
    return _LINE.findall(
        text.encode(errors="surrogateescape").decode("latin-1").translate(_ESCAPES)
    )
