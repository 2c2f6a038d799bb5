"""`help` and `--help`."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

from dinotty.cli import output, statuses, table
from dinotty.cli.grammar import Argument, Option, Verb
from dinotty.cli.invocation import Invocation
from dinotty.cli.parsing import Reading, unknown_verb, verbs_under

# Longer lines are hard to read, and narrower ones leave no room beside an option.
_WIDEST, _NARROWEST = 100, 60
_WIDEST_NAME = 24

_FIRST_STEPS = (
    "dinotty new --label build",
    "dinotty run --pane build -- make test",
    "dinotty send --pane build --enter -- 'npm run dev'",
    "dinotty wait --pane build --text ready --timeout 30",
)


def show(cli: Invocation) -> None:
    topic = Reading(cli["VERB"])
    if topic.words:
        raise unknown_verb(topic.name, topic.words)
    if not topic.name:
        sections = _overview()
    elif topic.name in table.VERBS:
        sections = _page(table.VERBS[topic.name])
    else:
        sections = [_verbs("Verbs", verbs_under(topic.name))]
    output.write("\n\n".join(filter(None, sections)) + "\n")


def _overview() -> list[str]:
    app = table.APP
    return [
        f"Usage: dinotty VERB [OPTIONS]\n       dinotty {' '.join(app.usage)}\n"
        "       dinotty --version",
        _wrap("Dinotty hosts real shells, which scripts and agents drive while you watch."),
        _wrap(f"Without a verb: {app.summary}"),
        _parameters("Its options", app.own_options),
        *(_verbs(title, verbs) for title, verbs in table.SECTIONS.items()),
        _parameters("Connection options", table.CONNECTION),
        _wrap(table.TARGETS),
        _list("Exit statuses", [(str(code), text) for code, text in statuses.MEANINGS.items()]),
        _examples(_FIRST_STEPS),
        "`dinotty VERB --help` has a verb's options and examples.",
    ]


def _page(verb: Verb) -> list[str]:
    head = f"Usage: {verb.command} "
    unbroken = " ".join(piece.replace(" ", "\N{NO-BREAK SPACE}") for piece in verb.usage)
    usage = _wrap(unbroken, head, " " * len(head)).replace("\N{NO-BREAK SPACE}", " ")
    return [
        usage or head.rstrip(),
        _wrap(f"{verb.summary} {verb.details}"),
        _parameters("Arguments", verb.arguments),
        _parameters("Options", verb.own_options),
        _parameters("Connection options", verb.shared),
        _examples(verb.examples or [verb.command]),
    ]


def _verbs(title: str, verbs: Iterable[Verb]) -> str:
    width = max(len(verb.name) for verb in table.LISTED)
    return _list(title, [(verb.name.ljust(width), verb.summary) for verb in verbs])


def _parameters(title: str, parameters: Iterable[Option | Argument]) -> str:
    rows = [
        (each.usage if isinstance(each, Option) else each.name, each.about) for each in parameters
    ]
    return _list(title, rows)


def _list(title: str, rows: Sequence[tuple[str, str]]) -> str:
    if not rows:
        return ""
    width = max((len(name) for name, _ in rows if len(name) <= _WIDEST_NAME), default=4)
    margin = " " * (width + 4)
    entries = [
        _wrap(text, f"  {name:{width}}  ", margin)
        if len(name) <= width
        else f"  {name}\n{_wrap(text, margin, margin)}"
        for name, text in rows
    ]
    return "\n".join([f"{title}:", *entries])


def _examples(commands: Iterable[str]) -> str:
    return "\n  ".join(["Examples:", *commands])


def _wrap(text: str, first: str = "", rest: str = "") -> str:
    width = min(max(shutil.get_terminal_size((_WIDEST, 0)).columns, _NARROWEST), _WIDEST)
    return textwrap.fill(
        text,
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
