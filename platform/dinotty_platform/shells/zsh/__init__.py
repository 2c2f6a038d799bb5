"""Starts zsh with the hooks of this folder's scripts."""

from collections.abc import Mapping

from dinotty_platform.pty.base import Launch
from dinotty_platform.shells.base import NoticeFinder
from dinotty_platform.shells.bourne import BourneInjector
from dinotty_platform.shells.job_notices import START, ZSH_END, JobTable, Notices
from dinotty_platform.shells.keybound import LOGIN_SHELLS

_SCRIPTS = ("unwind", "scope", "jobs", "state", "run", "editor", "prompt", "startup")


class Zsh(BourneInjector):
    """zsh 5.3 and newer."""

    own_variables = "_|COLUMNS|LINES|PWD|SHLVL|TTY|ZSH_(ARGZERO|NAME|PATCHLEVEL|VERSION)|signals"

    def launch(self, env: Mapping[str, str]) -> Launch:
        scripts = (f"zsh/{name}.zsh" for name in _SCRIPTS)
        self.install(
            ".zshenv", *scripts, has_zdotdir="ZDOTDIR" in env, zdotdir=env.get("ZDOTDIR", "")
        )
        argv = [self.program, "-il" if LOGIN_SHELLS else "-i"]
        return Launch(argv, {**env, "ZDOTDIR": str(self.folder)})

    def job_notices(self, command: str, before: str, after: str | None) -> NoticeFinder | None:
        tables = JobTable.parse(before), None if after is None else JobTable.parse(after)
        return Notices((START, ZSH_END), command, *tables).finder()
