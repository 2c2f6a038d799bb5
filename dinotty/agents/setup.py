"""Puts the skill where each coding agent looks for it, and never over a file of the user's own."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from dinotty.agents.skill import SIGNATURE
from dinotty.errors import DinottyError
from dinotty_platform.files import write_private

AGENTS = ("claude", "agents")

Change = Literal["created", "updated", "unchanged", "kept"]


class Outcome(NamedTuple):
    agent: str
    path: str
    outcome: Change


def skill_path(agent: str) -> Path:
    moved = os.environ.get("CLAUDE_CONFIG_DIR") if agent == "claude" else None
    return Path(moved or f"~/.{agent}").expanduser().absolute() / "skills/dinotty/SKILL.md"


def install(agent: str, skill: str, *, force: bool, dry_run: bool) -> Outcome:
    path = skill_path(agent)
    try:
        change = _change(path, skill, force)
        if change in ("created", "updated") and not dry_run:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_private(path, skill.encode())
    except OSError as error:
        raise DinottyError(f"cannot write {path}: {error.strerror}") from None
    return Outcome(agent, str(path), change)


def _change(path: Path, skill: str, force: bool) -> Change:
    try:
        present = path.read_text("utf-8-sig", "replace")
    except FileNotFoundError:
        return "created"
    if present == skill:
        return "unchanged"
    return "updated" if force or SIGNATURE in present.splitlines() else "kept"
