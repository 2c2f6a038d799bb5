"""Fills in `run.cmd`, which shows a run, applies its `cwd` and `env`, and takes them back.

cmd reads a batch file in the console's code page, so this one is ASCII. It picks any other
character out of an alphabet that is typed, and so arrives as Unicode. The values of `env` may be
secrets, so they are neither in the file nor typed: `set /p` reads them from pipes.
"""

import re
from collections.abc import Callable, Mapping

from dinotty_platform.shells import pagers, staging
from dinotty_platform.shells.base import Run
from dinotty_platform.shells.cmd import syntax

# A line of this many characters fits in cmd even if each must be picked from the alphabet.
_SHOWN_LINE = re.compile(r".{1,300}|^$", re.MULTILINE)
# `set /p` reads at most 1021 bytes, and a character takes up to four.
_PIECE = re.compile(r".{1,250}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class RunScript:
    """Raises ValueError for an `env` that cmd cannot take."""

    def __init__(self, run: Run, offer: Callable[[bytes], str]) -> None:
        """`offer` puts bytes into a new pipe, and returns its path."""
        shown = staging.display_text(staging.source_text(run.command))
        self.alphabet = "".join(sorted(set(_NOT_ASCII.findall(shown + (run.cwd or "")))))
        show = [f"echo:{self._literal(line)}" for line in _SHOWN_LINE.findall(shown)]
        no_pagers = pagers.replacements(run)
        enter: list[str] = []
        leave: list[str] = []
        for name in dict.fromkeys(map(str.upper, [*no_pagers, *run.env])):
            saved = f"DINOTTY_RUN_OLD_{name}"
            enter += [f"set {saved}=", f"if defined {name} call :copy {name} {saved}"]
            leave += [f"set {name}=", f"if defined {saved} call :restore {saved} {name}"]
        enter += [f"set {name}={value}" for name, value in no_pagers.items()]
        enter += _receiving(run.env, offer)
        if run.cwd:
            enter.insert(0, 'set "DINOTTY_RUN_ORIGIN=%CD%"')
            enter += [f'cd /d "{self._quoted(run.cwd)}"', "exit /b %errorlevel%"]
            leave += ['cd /d "%DINOTTY_RUN_ORIGIN%"', "set DINOTTY_RUN_ORIGIN="]
        if run.redirect:
            leave += ["set DINOTTY_RUN_PIPED=1"]
        sections = {"SHOW": show, "ENTER": enter, "LEAVE": leave, "NUMBER": [str(run.number)]}
        self.text = batch_file("run.cmd", {key: "\n".join(part) for key, part in sections.items()})

    def _literal(self, text: str) -> str:
        return self._quoted(syntax.escape(text))

    def _quoted(self, text: str) -> str:
        return _NOT_ASCII.sub(self._pick, text.replace("%", "%%"))

    def _pick(self, character: re.Match[str]) -> str:
        offset = syntax.width(self.alphabet[: self.alphabet.index(character[0])])
        return f"%DINOTTY_RUN_ABC:~{offset},{syntax.width(character[0])}%"


def _receiving(env: Mapping[str, str], offer: Callable[[bytes], str]) -> list[str]:
    """Lines that read each value, a long one in pieces that they join. They fail if one is lost."""
    texts: dict[str, str] = {}
    joining = []
    for name, value in env.items():
        escaped = syntax.escape(value)
        syntax.check_line(f"env {name!r}", f"set {name}={escaped}")
        if _PIECE.fullmatch(value) and not value.endswith("\t"):
            texts[name] = value
            continue
        # `set /p` drops a tab at the end, so a full stop follows each piece.
        pieces = {
            f"DINOTTY_RUN_PIECE_{number}": f"{text}."
            for number, text in enumerate(_PIECE.findall(escaped), len(texts))
        }
        texts |= pieces
        joining += [f"set {name}=" + "".join(f"%{piece}:~0,-1%" for piece in pieces)]
        joining += [f"set {piece}=" for piece in pieces]
    reads = []
    for name, text in texts.items():
        path = offer(f"{text}\r\n".encode(errors="replace"))
        reads += [f"set {name}=", f"set /p {name}=<{path}"]
    if not all(map(str.isascii, env.values())):
        reads = ["call :use_utf8", *reads, "call :restore_code_page"]
    return [*reads, *(f"if not defined {name} goto lost" for name in texts), *joining]


def batch_file(name: str, values: dict[str, str]) -> str:
    """A script with each `<KEY>` filled in, and the CRLF without which cmd misses labels."""
    text = re.sub(r"<([A-Z_]+)>", lambda key: values[key[1]], staging.script(f"cmd/{name}"))
    return text.replace("\n", "\r\n")
