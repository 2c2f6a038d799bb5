"""The small program that becomes the sandbox, and how to start it.

It runs outside the sandbox, with the person's own environment and in the root folder. The
sandboxed program's variables and folder reach it only as data, since a variable such as
LD_PRELOAD would otherwise run a caller's code before the sandbox is in place.
"""

import json
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from dinotty_platform.environment import user_environment
from dinotty_platform.pty.base import Launch
from dinotty_platform.sandbox.plan import Plan, SandboxError

# The frozen program runs `main` when this is its first argument.
FROZEN_FLAG = "--sandbox"
# Where the entry itself is to be started.
FOLDER = "/"
# What shells exit with when a program cannot be run.
_NOT_STARTED = 126
_PLAN = "DINOTTY_SANDBOX_PLAN"
_INSIDE = "DINOTTY_INSIDE_"
# The home is read-only, so these caches move to the private temporary folder.
_CACHES = {
    "XDG_CACHE_HOME": "cache",
    "npm_config_cache": "npm",
    "YARN_CACHE_FOLDER": "yarn",
    "GOCACHE": "go-build",
    "GOMODCACHE": "go-modules",
    "CARGO_HOME": "cargo",
    "HISTFILE": "history",
    "TMPPREFIX": "zsh",
}


def find_tool(distrusted: Sequence[Path] = ()) -> str:
    """The path of the system's sandbox program, from none of the `distrusted` folders."""
    if sys.platform == "win32":
        raise SandboxError(
            "Windows has no sandbox that Dinotty can use. Use a profile that starts panes in WSL "
            "or in a container: docs/profiles.md has recipes"
        )
    is_mac = sys.platform == "darwin"
    for folder in ["/usr/bin"] if is_mac else filter(os.path.isabs, os.get_exec_path()):
        places = Path(os.path.realpath(folder)), Path(os.path.realpath(f"{folder}/{_tool_name()}"))
        is_trusted = not any(place.is_relative_to(each) for place in places for each in distrusted)
        if is_trusted and os.access(places[1], os.X_OK):
            return str(places[1])
    raise SandboxError(f"{_tool_name()} is missing" + ("" if is_mac else ": install bubblewrap"))


def _tool_name() -> str:
    return "sandbox-exec" if sys.platform == "darwin" else "bwrap"


def own_command(*arguments: str) -> list[str]:
    """The words that run this package's `__main__`."""
    if getattr(sys, "frozen", False):
        return [sys.executable, FROZEN_FLAG, *arguments]
    return [sys.executable, "-P", "-m", "dinotty_platform.sandbox", *arguments]


def sandboxed(tool: str, plan: Plan, launch: Launch, cwd: str) -> Launch:
    """What to start in FOLDER, so that `launch` runs in `cwd` under the plan."""
    rules = {str(path): access for path, access in plan.rules.items()}
    env = user_environment() | {_INSIDE + name: value for name, value in launch.env.items()}
    env[_PLAN] = json.dumps([tool, rules, plan.network, cwd, list(launch.argv)])
    return Launch(own_command("enter"), env)


def enter() -> int:
    """Replace this process with the sandbox. Returns only if that fails."""
    if sys.platform == "linux":
        from dinotty_platform.sandbox import bubblewrap as system
    else:
        from dinotty_platform.sandbox import seatbelt as system

    tool, rules, network, cwd, argv = json.loads(os.environ[_PLAN])
    plan = Plan({Path(path): access for path, access in rules.items()}, network)
    env = {n.removeprefix(_INSIDE): v for n, v in os.environ.items() if n.startswith(_INSIDE)}
    for ignored_by_python in ("SIGPIPE", "SIGXFSZ"):
        signal.signal(signal.Signals[ignored_by_python], signal.SIG_DFL)
    try:
        env = _with_caches(env, system.temporary_folder()) | {"PWD": cwd}
        system.execute(tool, plan, argv, env, cwd)
    except (OSError, SandboxError) as error:
        print(f"The sandbox could not be started: {error}", file=sys.stderr)
    return _NOT_STARTED


def _with_caches(env: Mapping[str, str], temporary: str) -> dict[str, str]:
    caches = {name: f"{temporary}/{folder}" for name, folder in _CACHES.items()}
    return {**caches, **env, "TMPDIR": temporary, "XDG_RUNTIME_DIR": temporary}


def is_replaced(name: str) -> bool:
    """Whether the sandbox has a value of its own for this variable of the person's."""
    return name in _CACHES
