"""Runs in a shell without hooks, by typing a script that prints marks around the command."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any, Self

import msgspec
from msgspec import Struct

from dinotty.detection.prompt_finder import Prompt
from dinotty.errors import DinottyError
from dinotty.history.blocks import Actor, Block
from dinotty.pane.echo_cover import EchoCover, erasing
from dinotty.pane.machine.events import ProbeSent
from dinotty.pane.pane import Pane
from dinotty.pane.runner import Abilities, Runner
from dinotty_platform.pipes import Deliver, Pipes
from dinotty_platform.pipes.relayed import SPOILT_ANSWER, RelayedPipes
from dinotty_platform.shells import staging, typed
from dinotty_platform.shells.base import RUN_FIELD, SECRET_FIELD, NoticeFinder, Run

_DAEMON = Actor("dinotty")


class SavedTypedRunner(Struct):
    prompt: Prompt
    dialect: typed.Dialect
    secret: str
    erased: str
    jobs_before: str = msgspec.field(name="_jobs_before")
    # The run's input was still on its way over the terminal.
    is_feeding: bool = False


class TypedRunner(Runner):
    kind = "typed"
    secret: str

    def __init__(self, pane: Pane, prompt: Prompt, dialect: typed.Dialect) -> None:
        has_relay = dialect is not typed.Dialect.POWERSHELL
        # A profile's shell may have other folders, or other rights to them, than the daemon.
        is_local = prompt.is_local and pane.profile is None
        self.abilities = Abilities(scope=True, local=is_local, pipes=has_relay)
        self.secret = secrets.token_hex(8)
        self.erased = prompt.draft
        self._pane = pane
        self._prompt = prompt
        self._dialect = dialect
        # What the C mark said of the background jobs.
        self._jobs_before = ""
        self._pipes: RelayedPipes | None = None
        self._has_lost_input = False
        self._output_end = b""

    def save(self) -> dict[str, Any]:
        known = self._prompt, self._dialect, self.secret, self.erased, self._jobs_before
        saved: dict[str, Any] = msgspec.to_builtins(SavedTypedRunner(*known, self.owns_keyboard))
        return saved

    @classmethod
    def loaded(cls, pane: Pane, saved: dict[str, Any]) -> Self:
        known = msgspec.convert(saved, SavedTypedRunner)
        runner = cls(pane, known.prompt, known.dialect)
        runner.secret, runner.erased = known.secret, known.erased
        runner._jobs_before, runner._has_lost_input = known.jobs_before, known.is_feeding
        return runner

    def make_pipes(self, deliver: Deliver, *, has_input: bool) -> Pipes:
        self._pipes = RelayedPipes(deliver, _PaneLine(self._pane), has_input=has_input)
        return self._pipes

    @property
    def owns_keyboard(self) -> bool:
        return self._pipes is not None and self._pipes.is_feeding

    def start(self, run: Run, block: Block) -> None:
        pane = self._pane
        relay = self._pipes.relay_arguments if self._pipes else ""
        keys = typed.keys_for(run, self.secret, self._dialect, relay)
        pane.write(typed.clearing_keys(self._dialect, self.erased) + keys.at_prompt)
        shown = staging.display_text(staging.source_text(run.command))
        pane.history.note_input(shown)
        cover = EchoCover(
            f"\x1b]133;C;{RUN_FIELD}={run.number};{SECRET_FIELD}={self.secret}".encode(),
            erasing(self.erased) + f"{shown}\n".replace("\n", "\r\n").encode(errors="replace"),
        )
        cover.answer(keys.request, lambda: _PaneLine(pane).send(keys.answer()))
        pane.prompts.on_run_start(cover)

    def on_output(self, data: bytes) -> bytes:
        data = self._pipes.filter(data) if self._pipes else data
        sign = typed.restart_sign(self.secret)
        recent = self._output_end + data
        self._output_end = recent[-len(sign) :]
        if sign in recent and (block := self._pane.running):
            block.shell_restarted = True
        return data

    def on_adopted(self, block: Block) -> None:
        """The rest of the input went with the last daemon, and the relay holds the pipe open."""
        if self._has_lost_input:
            # The PTY takes keys only once the pane has been attached to it.
            line = _PaneLine(self._pane)
            line.interrupt()
            asyncio.get_running_loop().call_soon(line.send, SPOILT_ANSWER)

    def job_notices(self, block: Block, jobs: str | None) -> NoticeFinder | None:
        if not block.ended:
            self._jobs_before = jobs or ""
        return typed.job_notices(block.command, self._jobs_before, jobs if block.ended else None)


class _PaneLine:
    """The pane's terminal, as the way to a shell and its relay."""

    def __init__(self, pane: Pane) -> None:
        self._pane = pane

    def send(self, keys: bytes) -> None:
        self._pane.checkpoints.note_change()
        with suppress(DinottyError):  # The program has exited, and its runs are about to end.
            self._pane.write(keys)

    def interrupt(self) -> None:
        """Press Ctrl+C once the pane has finished the step that it is in."""
        asyncio.get_running_loop().call_soon(self._press_ctrl_c)

    def _press_ctrl_c(self) -> None:
        with suppress(DinottyError):
            self._pane.type(b"\x03", _DAEMON)

    def set_reading(self, reading: bool) -> None:
        self._pane.flow.allow(None if reading else 0)


def send_probe(pane: Pane, prompt: Prompt) -> None:
    """Type the line whose answer tells a remote shell's dialect."""
    nonce = secrets.token_hex(8)
    pane.write(typed.CLEAR_LINE + typed.probe_keys(nonce))
    cover = EchoCover(f"\x1b]133;A;{typed.PROBE_FIELD}=".encode(), b"\r\x1b[K")
    pane.prompts.on_run_start(cover)
    pane.dispatch(ProbeSent(nonce, prompt.draft))
