"""Starts fish with the hooks of `scripts/hooks.fish`."""

from collections.abc import Mapping

from dinotty_platform.pty.base import Launch
from dinotty_platform.shells.keybound import LOGIN_SHELLS, KeyboundInjector


class Fish(KeyboundInjector):
    """fish 3.4 and newer."""

    def launch(self, env: Mapping[str, str]) -> Launch:
        self.install("job.fish")
        hooks = self.install_first("hooks.fish", "hooks.fish")
        mode = "-il" if LOGIN_SHELLS else "-i"
        return Launch([self.program, mode, "--init-command", f"source {_word(str(hooks))}"], env)

    def assignment(self, name: str, value: str | list[str]) -> str:
        values = [value] if isinstance(value, str) else value
        return f"set -g {name} {' '.join(map(_word, values))}\n"


def _word(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
