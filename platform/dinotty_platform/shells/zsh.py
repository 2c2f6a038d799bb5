"""Starts zsh with the hooks of `scripts/hooks.zsh`."""

import re
from collections.abc import Mapping
from typing import ClassVar

from dinotty_platform.pty.base import Launch
from dinotty_platform.shells.keybound import (
    BLANK,
    LOGIN_SHELLS,
    READS_CODE,
    KeyboundInjector,
    bourne_assignment,
)


class Zsh(KeyboundInjector):
    """zsh 5.3 and newer."""

    hints: ClassVar = {
        "blank": BLANK,
        "errexit": re.compile(r"set +[-+][-a-zA-Z ]{0,40}e|(?i:err_?exit)"),
        "source": re.compile(READS_CODE),
        # A later line may use the alias.
        "alias": re.compile(r"alias .{0,1000}\n\s{0,1000}\S"),
    }

    def launch(self, env: Mapping[str, str]) -> Launch:
        self.install("job.zsh", "errexit.zsh")
        self.install_first(
            "hooks.zsh", ".zshenv", zdotdir=[env["ZDOTDIR"]] if "ZDOTDIR" in env else []
        )
        argv = [self.program, "-il" if LOGIN_SHELLS else "-i"]
        return Launch(argv, {**env, "ZDOTDIR": str(self.folder)})

    def assignment(self, name: str, value: str | list[str]) -> str:
        return bourne_assignment(name, value)
