"""What the injectors of bash and zsh share."""

import re

from dinotty_platform.shells import quoting
from dinotty_platform.shells.keybound import BLANK, KeyboundInjector, Settings

# An alias holds only for lines that are parsed after it has been defined.
_DEFINES_ALIAS = re.compile(r"(?:^|[;&] *)alias \S+=.*\n.", re.MULTILINE)
# bash recurses once for each command of a list, and crashes at some tens of thousands.
_MAX_JOINED_LINES = 10_000


class BourneInjector(KeyboundInjector):
    def assignment(self, name: str, value: str) -> str:
        return f"{name}={value and quoting.bourne(value)}\n"

    def describe(self, text: str) -> Settings:
        return {
            # It has several lines, which may be parsed as one command.
            "joinable": 0 < text.rstrip().count("\n") < _MAX_JOINED_LINES
            and not ("alias " in text and _DEFINES_ALIAS.search(text)),
            "is_blank": bool(BLANK.match(text)),
            "awaits_substitution": ">(" in text,
        }
