"""Starts bash with the hooks of `scripts/hooks.bash`."""

from collections.abc import Mapping

from dinotty_platform.pty.base import Launch
from dinotty_platform.shells.keybound import LOGIN_SHELLS, KeyboundInjector, bourne_assignment


class Bash(KeyboundInjector):
    """bash 3.2 and newer, Git Bash included."""

    def launch(self, env: Mapping[str, str]) -> Launch:
        self.install("job.bash", "errexit.bash", "evaluate.bash")
        # A real login shell would ignore --rcfile, so the script reads the profile itself.
        rc = self.install_first("hooks.bash", "hooks.bash", login="yes" if LOGIN_SHELLS else "")
        return Launch([self.program, "--rcfile", rc.as_posix(), "-i"], env)

    def assignment(self, name: str, value: str | list[str]) -> str:
        return bourne_assignment(name, value)
