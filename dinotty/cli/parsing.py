"""Reads a command line by the verb table."""

from __future__ import annotations

from dinotty.cli.grammar import OneOf, Value, Verb
from dinotty.cli.statuses import UsageError
from dinotty.cli.table import APP, CONNECTION, LISTED, VERBS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, TypeAlias

    from dinotty.cli.grammar import Option

    # By the names in the table, such as `--pane` and `CMD`.
    Given: TypeAlias = dict[str, Any]

HELP = ("--help", "-h")


class Reading:
    """A command line sorted into verb, options and words. It may be unfinished, or wrong."""

    def __init__(self, argv: Sequence[str]) -> None:
        # A verb's name, or else the start of one: "", or a first word such as "block".
        self.name = ""
        self.options: list[tuple[str, str | None]] = []
        self.words: list[str] = []
        # The option that the line ends with, if its value is still to come.
        self.wanting: Option | None = None
        self.past_dashes = False
        for word in argv:
            self._take(word)

    @property
    def known_options(self) -> dict[str, Option]:
        if self.name in VERBS and self.name != APP.name:
            return VERBS[self.name].options
        return {option.name: option for option in (*APP.own_options, *CONNECTION)}

    def _take(self, word: str) -> None:
        if self.wanting:
            self.options.append((self.wanting.name, word))
            self.wanting = None
        elif word == "--" and not self.past_dashes:
            self.past_dashes = True
        elif not self.past_dashes and _looks_like_option(word):
            name, equals, value = word.partition("=")
            option = self.known_options.get(name)
            if option and option.value and not equals:
                self.wanting = option
            else:
                self.options.append((name, value if equals else None))
        elif word and not self.words and _begins_verb(longer := f"{self.name} {word}".lstrip()):
            self.name = longer
        else:
            self.words.append(word)


def _looks_like_option(word: str) -> bool:
    """`-`, `-5` and `- item` are text."""
    return word.startswith("-") and word.lstrip("-")[:1].isalpha()


def _begins_verb(name: str) -> bool:
    return name in VERBS or bool(verbs_under(name))


def verbs_under(name: str) -> list[Verb]:
    return [verb for verb in LISTED if not name or verb.name.startswith(f"{name} ")]


def parse(argv: Sequence[str]) -> tuple[Verb, Given]:
    """Raises UsageError."""
    reading = Reading(argv)
    names = [name for name, _ in reading.options]
    if any(name in HELP for name in names):
        topic = [reading.name] if reading.name else reading.words[:1]
        return VERBS["help"], {"VERB": topic}
    verb = VERBS.get(reading.name)
    if verb is None or (verb is APP and reading.words):
        raise unknown_verb(reading.name, reading.words)
    try:
        return verb, _options(verb, reading) | _arguments(verb, reading.words)
    except ValueError as error:
        raise UsageError(f"{error}\nSee `{verb.command} --help`.") from None


def unknown_verb(start: str, words: Sequence[str]) -> UsageError:
    names = [verb.name for verb in verbs_under(start)]
    if not words:
        return UsageError(f"`{start}` is the start of several verbs: {', '.join(names)}")
    typed = f"{start} {words[0]}".lstrip()
    hint = _suggest(typed, names) or "\nSee `dinotty --help`."
    return UsageError(f"there is no verb {typed!r}{hint}")


def _options(verb: Verb, reading: Reading) -> Given:
    if reading.wanting:
        raise ValueError(f"{reading.wanting.name} needs a value: {reading.wanting.usage}")
    options = verb.options
    given: Given = {}
    for name, word in reading.options:
        option = options.get(name)
        if option is None:
            hint = _suggest(name, options)
            if any(argument.repeats for argument in verb.arguments):
                hint += "\nPut `--` before words that are not meant as options."
            raise ValueError(f"`{verb.command}` has no option {name}{hint}")
        if option.value is None:
            if word is not None:
                raise ValueError(f"{name} takes no value")
            given[name] = True
        elif word is None:
            raise ValueError(f"{name} goes after the verb")
        elif option.repeats:
            given.setdefault(name, []).append(_read(name, option.value, word))
        elif name in given:
            raise ValueError(f"{name} is given twice")
        else:
            given[name] = _read(name, option.value, word)
    for group in verb.parameters:
        if isinstance(group, OneOf):
            chosen = [option.name for option in group.options if option.name in given]
            if len(chosen) > 1:
                raise ValueError(f"{' and '.join(chosen)} exclude each other")
    return {name: [] if each.repeats else each.default for name, each in options.items()} | given


def _arguments(verb: Verb, words: list[str]) -> Given:
    given: Given = {}
    for argument in verb.arguments:
        if not words and not argument.optional:
            raise ValueError(f"`{verb.command}` needs {argument.name}")
        if argument.repeats:
            given[argument.name], words = words, []
        else:
            given[argument.name] = _read(argument.name, argument.value, words[0]) if words else None
            words = words[1:]
    if words:
        raise ValueError(f"`{verb.command}` has no use for {words[0]!r}")
    return given


def _read(name: str, value: Value, word: str) -> object:
    try:
        return value.read(word)
    except ValueError as expected:
        raise ValueError(f"{name} needs {expected}, not {word!r}") from None


def _suggest(typed: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = [name for name in names if name.endswith(f" {typed}")]
    close = close or get_close_matches(typed, names, n=1, cutoff=0.7)
    return f"; did you mean {' or '.join(f'`{name}`' for name in close)}?" if close else ""
