"""Tries a sandbox's guards from inside it, on a decoy home with decoy keys and sockets."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from dinotty_platform.pty.base import Launch
from dinotty_platform.sandbox import entry
from dinotty_platform.sandbox.attempts import Action
from dinotty_platform.sandbox.plan import SandboxError, make_plan

# Seconds.
_PATIENCE = 60

# By what each promises: the attempt, its target, and whether it has to work.
_Guards = dict[str, tuple[Action, str | int, bool]]


def try_guards(tool: str, *, network: bool) -> list[str]:
    """The guards, all of which hold. Raises SandboxError, naming those that do not. Blocks."""
    try:
        with ExitStack() as stack:
            # Not in TMPDIR, whose name can be too long for a socket.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="dinotty-", dir="/tmp"))
            home = Path(os.path.realpath(folder))
            guards = _file_guards(home) | _socket_guards(home, stack, network=network)
            worked = _attempt(tool, home, guards, network=network)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SandboxError(f"its guards could not be tried: {error}") from None
    outcomes = zip(guards.items(), worked, strict=True)
    if broken := [name for (name, (*_, expected)), outcome in outcomes if outcome != expected]:
        raise SandboxError(f"these guards do not hold: {'; '.join(broken)}")
    return list(guards)


def _file_guards(home: Path) -> _Guards:
    def decoy(name: str) -> str:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(b"decoy")
        return str(home / name)

    decoy("work/.git/HEAD")
    (home / "work/link").symlink_to(decoy(".aws/credentials"))
    return {
        "start-up files can be read": ("read", decoy(".profile"), True),
        "the named folders can be changed": ("write", decoy("work/file"), True),
        "the temporary folder can be changed": ("use temporary folder", "", True),
        "the pane's own folder can be changed": ("write", decoy("dinotty/pane/file"), True),
        "other files cannot be changed": ("write", decoy("Documents/file"), False),
        "a repository's hooks cannot be changed": ("write", decoy("work/.git/hooks/hook"), False),
        "a repository's config cannot be changed": ("write", decoy("work/.git/config"), False),
        "a repository cannot be swapped for another": ("rename", f"{home}/work/.git", False),
        "keys cannot be read": ("read", decoy(".ssh/id_decoy"), False),
        "credential files cannot be read": ("read", decoy(".netrc"), False),
        "a link does not lead to credentials": ("read", f"{home}/work/link", False),
        "Dinotty's home cannot be read": ("read", decoy("dinotty/tokens.json"), False),
        "other processes cannot be signalled": ("signal", os.getpid(), False),
    }


def _socket_guards(home: Path, stack: ExitStack, *, network: bool) -> _Guards:
    def decoy(address: str) -> tuple[Action, str, bool]:
        listener = stack.enter_context(socket.socket(socket.AddressFamily["AF_UNIX"]))
        listener.bind(address)
        listener.listen()
        return "connect", address, False

    guards: _Guards = {
        "the daemon's socket is out of reach": decoy(f"{home}/dinotty/control.sock"),
        "the keyring's socket is out of reach": decoy(f"{home}/bus"),
        "ssh-agent's socket is out of reach": decoy(f"{home}/agent"),
        "Docker's socket is out of reach": decoy(f"{home}/docker.sock"),
    }
    if not network:
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        guards["the network is off"] = "connect", port, False
    if sys.platform == "linux":
        from dinotty_platform.sandbox.bubblewrap import can_close_abstract_sockets

        if "abstract=" in os.environ.get("DBUS_SESSION_BUS_ADDRESS", ""):
            name = "the keyring's abstract socket is out of reach (needs Linux 6.12, or no network)"
            guards[name] = decoy(f"\0{home}")
        elif not network or can_close_abstract_sockets():
            guards["abstract sockets are out of reach"] = decoy(f"\0{home}")
    return guards


def _attempt(tool: str, home: Path, guards: _Guards, *, network: bool) -> list[bool]:
    env = {
        "HOME": str(home),
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/bus",
        "SSH_AUTH_SOCK": f"{home}/agent",
        "DOCKER_HOST": f"unix://{home}/docker.sock",
    }
    imports = [Path(each) for each in sys.path if os.path.isabs(each)]
    write = [home / "work", home / "dinotty/pane"]
    plan = make_plan(write, [home / "dinotty"], network, env, imports)
    attempts = json.dumps([guard[:2] for guard in guards.values()])
    env["PYTHONPATH"] = os.pathsep.join(map(str, imports))
    inside = Launch(entry.own_command("attempt", attempts), env)
    launch = entry.sandboxed(tool, plan, inside, str(home / "work"))
    done = subprocess.run(
        launch.argv,
        env=launch.env,
        cwd=entry.FOLDER,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_PATIENCE,
        check=False,
    )
    try:
        return list(json.loads(done.stdout))
    except ValueError:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SandboxError(f"{tool} does not work here: {said or done.returncode}") from None
