"""Starts a pane's program with the runner that suits it, and a new shell when a run ends one."""

import asyncio
import errno
import json
import os
import re
import secrets
import shlex
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from dinotty.errors import DinottyError, InvalidRequest
from dinotty.history.blocks import PERSON, Actor
from dinotty.pane.pane import Pane
from dinotty.runs.runners.cmd import CmdRunner
from dinotty.runs.runners.hooked import HookedRunner
from dinotty_platform import shells
from dinotty_platform.files import make_private_folder
from dinotty_platform.holder.client import Holder
from dinotty_platform.pty import Launch
from dinotty_platform.shells.base import ShellState

# A start that fails for want of disk, descriptors, memory or processes was not badly asked for.
_SHORTAGES = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN)
# What shells exit with when a program cannot be run.
_NOT_STARTED = 126

# Given a launch, its folder and that of its hooks: what a profile starts instead, and where.
Enter = Callable[[Launch, str, Path | None], Awaitable[tuple[Launch, str]]]


class Description(Struct):
    """What the holder keeps with a PTY, for a later daemon to know its pane by."""

    pane_id: str
    program: str
    requested_shell: str | None
    label: str | None
    env: dict[str, str]
    # Of the marks of its hooks, if it has any.
    secret: str | None
    profile: str | None = None

    def encode(self) -> bytes:
        """Only the standard library's JSON takes variables that are not valid text."""
        return json.dumps(msgspec.structs.asdict(self)).encode()

    @classmethod
    def decode(cls, data: bytes) -> Self:
        return msgspec.convert(json.loads(data), cls)


class Launcher:
    def __init__(
        self,
        pane: Pane,
        holder: Holder,
        folder: Path,
        env: Mapping[str, str],
        enter: Enter | None = None,
    ) -> None:
        """`folder` is for the hooks and staged runs of this pane's shell."""
        self.restarting: asyncio.Task[None] | None = None
        self._pane = pane
        self._holder = holder
        self._folder = folder
        self._env = env
        self._enter = enter
        self._inherited: ShellState | None = None
        pane.restart_shell = self._restart_shell

    async def start(self, argv: Sequence[str] | None, cwd: str, actor: Actor) -> None:
        """Run `argv` as it is or, without it, the pane's shell with its hooks."""
        pane = self._pane
        launch = Launch(argv or [pane.program], self._env)
        runner = None if argv else self.own_runner(secrets.token_hex(8))
        try:
            if runner:
                make_private_folder(self._folder)
                runner.injector.inherited, self._inherited = self._inherited, None
                launch = runner.injector.launch(self._env)
            if self._enter:
                launch, cwd = await self._enter(launch, cwd, self._folder if runner else None)
            size = pane.terminal.cols, pane.terminal.rows
            pty = await self._holder.spawn(launch, cwd, *size, pane)
        except BaseException as error:
            if runner:
                runner.close()
            if isinstance(error, OSError | ValueError):
                raise _failure(pane.program, error) from None
            raise
        pane.attach(pty, runner, shlex.join(argv) if argv else None, actor)
        names = pane.id, pane.program, pane.requested_shell, pane.label
        secret = runner.secret if runner else None
        description = Description(*names, dict(self._env), secret, pane.profile)
        pty.describe(description.encode())

    def own_runner(self, secret: str) -> HookedRunner | None:
        """None for a shell that takes no hooks."""
        program = self._pane.program
        if (injector_type := shells.injector_for(program)) is None:
            return None
        injector = injector_type(program, self._folder, secret)
        return (HookedRunner if injector.marks_typed_commands else CmdRunner)(self._pane, injector)

    def _restart_shell(self, last: ShellState | None, cwd: str | None) -> None:
        cwd = (last and last.cwd) or cwd or self._env["PWD"]
        cwd = cwd if self._enter else _nearest_folder(cwd)
        self._env = {**((last and last.env) or self._env), "PWD": cwd}
        self._inherited = last
        self.restarting = asyncio.create_task(self._start_again(cwd))

    async def _start_again(self, cwd: str) -> None:
        pane, ended = self._pane, self._pane.pty
        try:
            await self.start(None, cwd, PERSON)
        except DinottyError as error:
            pane.on_output(f"\r\n{error}\r\n".encode())
            pane.on_exit(_NOT_STARTED)
            return
        await ended.close()
        if pane.exited:  # It was closed meanwhile.
            pane.detach()
            await pane.pty.close()


def _failure(program: str, error: OSError | ValueError) -> DinottyError:
    kind = DinottyError if getattr(error, "errno", None) in _SHORTAGES else InvalidRequest
    cause = re.sub(r"^\[\w+ \d+\] ", "", str(error))
    return kind(f"{program or 'the pane'} could not be started: {cause}")


def _nearest_folder(path: str) -> str:
    """The folder itself or, if it has been deleted, the closest one above it."""
    candidates = (Path(path), *Path(path).parents, Path.home())
    return str(next(filter(os.path.isdir, candidates), Path.home()))
