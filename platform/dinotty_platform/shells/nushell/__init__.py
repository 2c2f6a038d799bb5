"""Starts nushell with the hooks of `hooks.nu`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from dinotty_platform.pipes.handover import Outgoing, release_abandoned
from dinotty_platform.pty.base import Launch
from dinotty_platform.shell_words import for_nushell
from dinotty_platform.shells import pagers, staging
from dinotty_platform.shells.base import Injector, Run
from dinotty_platform.shells.keybound import LOGIN_SHELLS, MAX_TYPED_CHARACTERS, RUN_KEY


class Nushell(Injector):
    """The run key has nushell source the run's text. Its line editor keeps a half-typed line."""

    doctor_commands: ClassVar = {
        "startup_files": "the files that $nu.config-path and $nu.env-path name",
        "xdg_name": "nushell",
        "print_version": "(version).version",
        "print_two_lines": "print one two",
        "change_state": "cd inner; let dinotty_probe = 'kept'",
        "print_exported": "$env.dinotty_probe",
        "use_three_streams": None,
        "ask": "let dinotty_probe = input 'Name? '; $'got ($dinotty_probe)'",
        "sleep": "print asleep; sleep 30sec; print awake",
    }

    def __init__(self, program: str, folder: Path, secret: str) -> None:
        super().__init__(program, folder, secret)
        self._text = staging.StagedFile(folder / "run.nu")
        self._description = staging.StagedFile(folder / "run.json")
        self._env_pipe: Outgoing | None = None

    def launch(self, env: Mapping[str, str]) -> Launch:
        settings = {
            "secret": self.secret,
            "description": str(self._description.path),
            "trigger": f"source {for_nushell(str(self._text.path))}",
            "max_typed": str(MAX_TYPED_CHARACTERS),
        }
        fields = ", ".join(f"{name}: {for_nushell(value)}" for name, value in settings.items())
        hooks = staging.StagedFile(self.folder / "hooks.nu")
        hooks.write(f"const __dinotty = {{{fields}}}\n{staging.script('nushell/hooks.nu')}")
        self._text.write("")
        login = ["--login"] if LOGIN_SHELLS else []
        return Launch(
            [self.program, *login, "--execute", f"source {for_nushell(str(hooks.path))}"], env
        )

    def stage(self, run: Run, *, line_is_clear: bool) -> bytes:
        if run.redirect:
            raise ValueError("nushell cannot give a run pipes: run `sh` in the pane first")
        staging.refuse_nul(run)
        self.close()
        if run.env:
            self._env_pipe = Outgoing(self.folder, f"{json.dumps(dict(run.env))}\n".encode())
        text = staging.source_text(run.command)
        description = {
            "number": run.number,
            # A half-typed line stays on the screen, and the editor draws it again afterwards.
            "shown": ("" if line_is_clear else "\n") + staging.display_text(text),
            "leaves": staging.is_plain_exit(text),
            "cwd": run.cwd,
            "env_pipe": self._env_pipe and self._env_pipe.path,
            "pagers": dict.fromkeys(pagers.silenced(run), pagers.NO_PAGER),
        }
        # nushell would not parse the same file twice, and so would use variables since replaced.
        self._text.write(f"{text}\n\n# run {run.number}")
        self._description.write(json.dumps(description, ensure_ascii=False))
        return RUN_KEY

    def withdraw(self) -> None:
        self._description.remove()
        self._text.write("")

    def forget_staged(self) -> None:
        """nushell reads the text after the run's C mark."""
        self._description.remove()

    def resume(self) -> bytes:
        self.close()
        with suppress(OSError):
            self.withdraw()
        return b""

    def load(self, saved: dict[str, Any]) -> None:
        release_abandoned(self.folder)

    def close(self) -> None:
        if self._env_pipe:
            self._env_pipe.close()
            self._env_pipe = None
