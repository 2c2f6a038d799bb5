"""What a sandboxed program may reach, as rules for paths that have no link in them."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dinotty_platform.sandbox import credentials
from dinotty_platform.sandbox.repositories import hooks_and_configs

# `private` is an empty folder in place of the real one. `copy` is one with copies of its files.
Access = Literal["read", "write", "hide", "private", "copy"]

# Other programs keep their sockets in these, and a read-only mount does not stop a connection.
_PRIVATE = ("/tmp", "/var/tmp", "/run") if sys.platform == "linux" else ()
# It is often a link into /run.
_RESOLVER = "/etc/resolv.conf"
_MAX_LINKS = 40


class SandboxError(Exception):
    """The sandbox cannot be set up as it was asked for. The message says why."""


@dataclass(frozen=True)
class Plan:
    """Of the rules that cover a path, the deepest holds. Where there is none, it can be read."""

    rules: dict[Path, Access]
    network: bool

    def access(self, path: Path) -> Access:
        covering = (self.rules[each] for each in (path, *path.parents) if each in self.rules)
        return next(covering, "read")

    def shows(self, folder: Path) -> bool:
        return self.access(folder) in ("read", "write") and os.path.isdir(folder)

    def in_order(self) -> list[tuple[Path, Access]]:
        """Each folder comes before what is inside it."""
        return sorted(self.rules.items())

    def pinned(self) -> set[Path]:
        """Writable folders above a rule's path. Renaming one would take that path from its rule."""
        above = {folder for path in self.rules for folder in path.parents}
        return {folder for folder in above - self.rules.keys() if self.access(folder) == "write"}


def make_plan(
    write: Sequence[Path],
    hide: Sequence[Path],
    network: bool,
    env: Mapping[str, str],
    programs: Sequence[Path] = (),
) -> Plan:
    """`write` has no links, and `env` is the person's own. Blocks while it looks for repositories.

    `programs` are the person's, and can be read even if they are in a temporary folder.
    """
    plan = Plan({_real(each): "private" for each in _PRIVATE if os.path.isdir(each)}, network)
    rules = plan.rules
    rules.update(dict.fromkeys(write, "write"))
    tools = filter(os.path.isabs, os.get_exec_path(env))
    needed = [*map(Path, (env["HOME"], _RESOLVER, *tools)), *programs, *own_files()]
    for path in sorted(map(_real, needed)):
        if plan.access(path) == "private" and path not in rules and os.path.exists(path):
            rules[path] = "read"
    for path in sorted({*_with_targets([*hide, *credentials.usual_paths(env)])}):
        if plan.access(path) in ("read", "write"):
            rules[path] = "hide"
    guarded = [*own_files(), *(path for folder in write for path in hooks_and_configs(folder))]
    for path in sorted(map(_real, guarded)):
        if plan.access(path) == "write" and path not in write:
            rules[path] = "read"
    return plan


def own_files() -> list[Path]:
    """This program's own folders. It runs outside the sandbox, so they must not be changed."""
    package = Path(__file__).parents[1]
    folders = [sys.prefix, sys.base_prefix, os.path.dirname(sys.executable), str(package)]
    if main := sys.modules.get("dinotty"):
        folders += main.__path__
    return [Path(folder) for folder in folders]


def writable_folder(name: str, home: Path, distrusted: Sequence[Path]) -> Path:
    """The real path of a folder to be changed. Sandboxes can make links in `distrusted`."""
    folder, rest = Path("/"), list(reversed(Path(name).expanduser().parts))
    links = 0
    while rest:
        step = folder / rest.pop()
        if not os.path.islink(step):
            folder = Path(os.path.normpath(step))
        elif any(map(folder.is_relative_to, distrusted)) or (links := links + 1) > _MAX_LINKS:
            raise SandboxError(f"{step} is a link that a sandboxed shell could have made")
        else:
            rest += reversed(step.readlink().parts)
    if not os.path.isdir(folder):
        raise SandboxError(f"{name} is not an existing folder")
    if _real(home).is_relative_to(folder):
        raise SandboxError(
            f"{name} holds your start-up files, which run outside the sandbox: "
            "name a project's folder instead"
        )
    return folder


def _with_targets(paths: Sequence[Path]) -> Iterator[Path]:
    """Their real paths, and the files that links directly inside them lead to."""
    for path in paths:
        yield _real(path)
        with suppress(OSError):
            links = filter(os.path.islink, path.iterdir())
            yield from filter(os.path.isfile, map(_real, links))


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
