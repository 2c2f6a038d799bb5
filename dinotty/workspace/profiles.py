"""Starts a pane's program through its profile: after the person's command, or in a sandbox.

Whatever a caller chose (the program, its variables and its folder) takes effect only inside.
"""

import asyncio
import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from dinotty.errors import InvalidRequest
from dinotty.pane.pane import Pane
from dinotty.pane.startup import Startup
from dinotty.protocol.profiles import Profile, Sandbox
from dinotty_platform import paths
from dinotty_platform.environment import user_environment
from dinotty_platform.pty import Launch
from dinotty_platform.sandbox import credentials, entry, fitting, trial
from dinotty_platform.sandbox.plan import Plan, SandboxError, make_plan, writable_folder
from dinotty_platform.shells import find_shell, shell_type
from dinotty_platform.shells.staging import is_variable_name

_OTHER_SHELL = "command -v bash >/dev/null && exec bash; exec sh"


class Profiles:
    def __init__(self, configured: Callable[[], Mapping[str, Profile]] = dict) -> None:
        self._configured = configured
        # The guards that have held, by the sandbox program and whether the network was on.
        self.guards: dict[tuple[str, bool], list[str]] = {}
        self._trying = asyncio.Lock()

    def get(self, name: str) -> Profile:
        if profile := self._configured().get(name):
            return profile
        known = ", ".join(self._configured()) or "none"
        raise InvalidRequest(f"config.toml has no profile {name!r} (it has: {known})")

    async def check(self, sandbox: Sandbox) -> tuple[str, list[Path]]:
        """Refuse a sandbox that would not hold. Returns its program and its real folders."""
        others = (each.sandbox for each in self._configured().values() if each.sandbox)
        names = [name for each in (sandbox, *others) for name in each.write]
        try:
            distrusted = list(map(_real, names))
            tool = entry.find_tool(distrusted)
            write = [writable_folder(name, Path.home(), distrusted) for name in sandbox.write]
            async with self._trying:
                if (key := (tool, sandbox.network)) not in self.guards:
                    self.guards[key] = await asyncio.to_thread(
                        trial.try_guards, tool, network=sandbox.network
                    )
        except (SandboxError, ValueError) as error:
            raise InvalidRequest(f"the sandbox is refused: {error}") from None
        return tool, write

    def environment(self, startup: Startup, env: dict[str, str]) -> dict[str, str]:
        """A new pane's variables. A sandbox inherits none that holds a credential."""
        if startup.profile is None or self.get(startup.profile).sandbox is None:
            return env
        kept = {
            name: value
            for name, value in env.items()
            if not (credentials.is_credential(name, value) or entry.is_replaced(name))
        }
        given = {name: env[name] for name in startup.env}
        return credentials.npm_registry(str(Path.home())) | kept | given

    def folder(self, startup: Startup, near: str | None) -> str:
        """Where a new pane starts. Only a profile's command knows which folders it has."""
        profile = None if startup.profile is None else self.get(startup.profile)
        if profile and profile.command:
            return startup.cwd or near or "."
        if profile and profile.sandbox and near is None:
            near = next(map(os.path.expanduser, profile.sandbox.write), None)
        return startup.folder(near)

    async def enter(
        self, pane: Pane, own_env: Mapping[str, str], launch: Launch, cwd: str, hooks: Path | None
    ) -> tuple[Launch, str]:
        """What to start in place of `launch`, and where.

        `own_env` has nothing of a caller's in it. `hooks` is the folder of the shell's hooks.
        """
        profile = self.get(pane.profile or "")
        if profile.sandbox is None:
            assert profile.command
            argv = _through(profile.command, _script(launch, own_env, cwd, hooks))
            return Launch(argv, own_env), str(Path.home())
        tool, write = await self.check(profile.sandbox)
        plan = await asyncio.to_thread(_plan, profile.sandbox, write, launch.argv[0], hooks)
        # The folder that was asked for may be hidden, or have been in an earlier shell's /tmp.
        folders = (each for each in (_real(cwd), *write, _real("~")) if plan.shows(each))
        cwd = str(next(folders, "/"))
        # No process is there yet to be asked for its folder.
        own, *inner = pane.state.shells
        pane.state = replace(pane.state, shells=(replace(own, cwd=cwd), *inner))
        inside = Launch(fitting.arguments(launch.argv), launch.env)
        return entry.sandboxed(tool, plan, inside, cwd), entry.FOLDER


def inner_shell(default: str | None) -> str:
    """The shell for a profile's command to look for: the person's own, if it can be there."""
    kind = shell_type(find_shell(default))
    return kind if kind in ("zsh", "fish", "sh") else "bash"


def _plan(sandbox: Sandbox, write: list[Path], program: str, hooks: Path | None) -> Plan:
    home = paths.home()
    sockets = paths.control_address(home), paths.holder_address(home)
    hide = [_real(each) for each in (home, *sockets, *sandbox.hide)]
    env = user_environment() | {"HOME": str(Path.home())}
    plan = make_plan([*write, hooks] if hooks else write, hide, sandbox.network, env)
    fitting.add_shell_folders(plan, program, env)
    return plan


def _real(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _through(command: Sequence[str], script: str) -> list[str]:
    """A caller's words go inside the script: `sudo -u agent` would take `-u root` as its own."""
    program, words = os.path.expanduser(command[0]), ["sh", "-c", script]
    # ssh joins its arguments, for the other side's shell to split again.
    return [
        program,
        *command[1:],
        *([shlex.join(words)] if shell_type(program) == "ssh" else words),
    ]


def _script(launch: Launch, own_env: Mapping[str, str], cwd: str, hooks: Path | None) -> str:
    """One line for `sh`. A shell that cannot see the folder of its hooks starts without them."""
    changed = {
        name: value
        for name, value in launch.env.items()
        if name != "PWD" and (own_env.get(name) != value or name in ("TERM", "DINOTTY_PANE"))
    }
    for_hooks = {name: value for name, value in changed.items() if value == str(hooks)}
    common = {name: value for name, value in changed.items() if name not in for_hooks}
    place = f"~/{shlex.quote(cwd[2:] or '.')}" if cwd[:2] in ("~", "~/") else shlex.quote(cwd)
    steps = [*([] if cwd == "." else [f"cd -- {place}"]), *_exports(common)]
    if hooks:
        shell = shlex.quote(launch.argv[0])
        hooked = "; ".join([*_exports(for_hooks), f"exec {shlex.join(launch.argv)}"])
        steps += [
            f"command -v {shell} >/dev/null || {{ echo No {shell} here.; {_OTHER_SHELL}; }}",
            f"if test -w {shlex.quote(hooks.as_posix())}; then {hooked}; fi",
            f"exec {shell}",
        ]
    else:
        steps.append(f"exec {shlex.join(launch.argv)}")
    # With the braces, a command that splits the script into words again runs none of it.
    return f"{{ {'; '.join(steps)}; }}"


def _exports(variables: Mapping[str, str]) -> list[str]:
    named = (name for name in variables if is_variable_name(name))
    return [f"export {name}={shlex.quote(variables[name])}" for name in named]
