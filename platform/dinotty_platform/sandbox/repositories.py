"""Finds the files of git repositories that name programs for git to run."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dinotty_platform.files import read_regular

# Levels of folders that are searched for repositories. Each start of a shell searches again.
_DEPTH = 4
# `commondir` names another folder to take the hooks and the config from.
_GUARDED = ("hooks", "config", "config.worktree", "commondir")
# `core.hooksPath`, and the `path` of an include.
_NAMED_PATH = re.compile(r'^\s*(hookspath|path)\s*=\s*"?([^"\n]*[^"\s])', re.I | re.M)


def hooks_and_configs(folder: Path, depth: int = _DEPTH) -> Iterator[Path]:
    """Those of the repositories in and below a folder. Some of the paths may not exist."""
    if (git := folder / ".git").is_dir():
        yield from _of_git_folder(git, folder)
    elif git.exists():  # A worktree or a submodule has a file that names its git folder.
        yield git
    for inner in _subfolders(folder) if depth else ():
        if inner.name not in (".git", "node_modules", ".venv") and os.access(inner, os.X_OK):
            yield from hooks_and_configs(inner, depth - 1)


def _of_git_folder(git: Path, worktree: Path) -> Iterator[Path]:
    if (git / "HEAD").exists():
        guarded = [git / name for name in _GUARDED]
        # A link cannot be made read-only, but the folder that holds it can.
        yield from [git, *guarded] if any(map(os.path.islink, guarded)) else guarded
        with suppress(OSError):
            for key, path in _NAMED_PATH.findall(os.fsdecode(read_regular(git / "config"))):
                yield (git if key.lower() == "path" else worktree) / os.path.expanduser(path)
        inner = [*_subfolders(git / "modules"), *_subfolders(git / "worktrees")]
    else:  # The name of a submodule can have slashes.
        inner = _subfolders(git)
    for each in inner:
        yield from _of_git_folder(each, worktree)


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(each) for each in entries if each.is_dir(follow_symlinks=False)]
    except OSError:
        return []
