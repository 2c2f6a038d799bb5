"""The parts that a verb is declared with. Not argparse, which takes longer to load than a call."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Reader = Callable[[str], object]


class Value:
    """What an option or an argument takes. `read` raises ValueError, saying what it expects."""

    def __init__(self, name: str, read: Reader = str, choices: Sequence[str] = ()) -> None:
        self.name = name
        self.read = read
        self.choices = choices


class Option:
    """Without a value it is a switch."""

    def __init__(
        self,
        name: str,
        about: str,
        value: Value | None = None,
        *,
        repeats: bool = False,
        default: object = None,
    ) -> None:
        self.name = name
        self.about = about
        self.value = value
        self.repeats = repeats
        self.default = default

    @property
    def usage(self) -> str:
        return f"{self.name} {self.value.name}" if self.value else self.name


class OneOf:
    """Options that exclude each other."""

    def __init__(self, *options: Option) -> None:
        self.options = options

    @property
    def usage(self) -> str:
        return " | ".join(option.usage for option in self.options)


class Argument:
    """A word that is no option. One that repeats takes all the rest."""

    def __init__(
        self, value: Value, about: str, *, optional: bool = False, repeats: bool = False
    ) -> None:
        self.name = value.name
        self.value = value
        self.about = about
        self.optional = optional
        self.repeats = repeats

    @property
    def usage(self) -> str:
        return f"[--] {self.name}..." if self.repeats else self.name


class Verb:
    """`handler` is `module.function` in `dinotty.cli.verbs`, and `shared` the common options."""

    def __init__(
        self,
        name: str,
        handler: str,
        summary: str,
        *parameters: Option | OneOf | Argument,
        shared: Sequence[Option],
        details: str = "",
        examples: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.handler = handler
        self.summary = summary
        self.parameters = parameters
        self.shared = shared
        self.details = details
        self.examples = examples

    @property
    def command(self) -> str:
        return f"dinotty {self.name}".rstrip()

    @property
    def arguments(self) -> list[Argument]:
        return [each for each in self.parameters if isinstance(each, Argument)]

    @property
    def own_options(self) -> list[Option]:
        options: list[Option] = []
        for each in self.parameters:
            if not isinstance(each, Argument):
                options += each.options if isinstance(each, OneOf) else [each]
        return options

    @property
    def options(self) -> dict[str, Option]:
        return {option.name: option for option in (*self.own_options, *self.shared)}

    @property
    def usage(self) -> list[str]:
        """The pieces of its usage line, none of which should be broken."""
        return [
            each.usage if isinstance(each, Argument) and not each.optional else f"[{each.usage}]"
            for each in self.parameters
        ]
