"""Starts fish with the hooks of this folder's scripts."""

import re
from collections.abc import Mapping

from dinotty_platform.pty.base import Launch
from dinotty_platform.shells import quoting
from dinotty_platform.shells.keybound import (
    BLANK,
    LOGIN_SHELLS,
    MAX_TYPED_CHARACTERS,
    KeyboundInjector,
    Settings,
)

_SCRIPTS = ("scope", "jobs", "state", "run", "prompt")
# The line editor is slow with long text, alters control characters, waits for more after a last
# backslash, and ignores `return`.
_NOT_FOR_EDITOR = re.compile(
    rf"\A.{{{MAX_TYPED_CHARACTERS + 1}}}|[\x01-\x08\x0b-\x1f\x7f-\x9f]|\\\s*+\Z|\breturn\b",
    re.DOTALL,
)


class Fish(KeyboundInjector):
    """fish 3.4 and newer."""

    own_variables = (
        "_|__dinotty_.*|__fish_.*|CMD_DURATION|COLUMNS|FISH_VERSION|LINES|PWD|SHLVL|argv|history"
        "|fish_(bind_mode|key_bindings|kill_signal|killring|pid)|hostname|last_pid|pipestatus"
        "|status|status_generation|version"
    )

    def launch(self, env: Mapping[str, str]) -> Launch:
        hooks = self.install("hooks.fish", *(f"fish/{name}.fish" for name in _SCRIPTS))
        mode = "-il" if LOGIN_SHELLS else "-i"
        return Launch(
            [self.program, mode, "--init-command", f"source {quoting.fish(str(hooks))}"], env
        )

    def assignment(self, name: str, value: str) -> str:
        return f"set -g {name} {quoting.fish(value)}\n"

    def describe(self, text: str) -> Settings:
        is_blank = bool(BLANK.match(text))
        return {"is_blank": is_blank, "fits_editor": not (is_blank or _NOT_FOR_EDITOR.search(text))}

    def wake(self, cursor: tuple[int, int]) -> bytes:
        return self.run_keys(line_is_clear=False)
