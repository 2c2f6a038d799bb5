"""Keeps the arrangement of windows, tabs and splits in a file, and brings it back with new shells.

No command, variable or output is saved, so nothing can run again by itself. A pane that cannot
come back as what it was gets a plain shell, which no token may use until the person says so.
"""

import asyncio
import logging
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from dinotty.errors import DinottyError
from dinotty.history.blocks import PERSON
from dinotty.pane.pane import Pane
from dinotty.pane.startup import Startup
from dinotty.workspace.arrangement import (
    Arrangement,
    SavedNode,
    SavedPane,
    SavedWindow,
    apply_to_pane,
    arrangement_of,
    leaves,
)
from dinotty.workspace.tabs import Window
from dinotty.workspace.workspace import Workspace
from dinotty_platform.files import write_private

# Seconds for which changes are gathered into one write. A crash loses no more than this.
_GATHER = 0.25

_Opened = TypeVar("_Opened")

_log = logging.getLogger(__name__)


@asynccontextmanager
async def remembered(workspace: Workspace, path: Path) -> AsyncIterator[None]:
    """Restore what `path` holds, unless panes were adopted. Then keep it up to date."""
    for window in () if workspace.panes else _load(path):
        await _restore_window(workspace, window)
    leaving = asyncio.Event()
    keeper = asyncio.create_task(_keep(workspace, path, leaving))
    try:
        yield
    finally:
        leaving.set()
        workspace.events.changed.fire()
        await keeper


def _load(path: Path) -> list[SavedWindow]:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Arrangement).windows
    except FileNotFoundError:
        return []
    except (ValueError, RecursionError) as error:
        aside = path.replace(path.with_name(f"{path.name}.unreadable-{time.time():.0f}"))
        _log.warning("The saved tabs cannot be read (%s), and were moved to %s", error, aside)
        return []


async def _keep(workspace: Workspace, path: Path, leaving: asyncio.Event) -> None:
    changed, written = workspace.events.changed, b""
    while True:
        last, seen = leaving.is_set(), changed.count
        content = msgspec.json.encode(arrangement_of(workspace, with_folders=True))
        if content != written:
            try:
                await asyncio.to_thread(write_private, path, content)
                written = content
            except OSError as error:
                _log.warning("The tabs could not be saved: %s", error)
        if last:
            return
        if changed.count == seen:
            await changed.wait()
        with suppress(TimeoutError):
            await asyncio.wait_for(leaving.wait(), _GATHER)


async def _restore_window(workspace: Workspace, saved: SavedWindow) -> None:
    is_free = all(each.id != saved.id for each in workspace.windows)
    window = Window.named(saved.id if is_free else None, saved.label)
    for each in saved.tabs:
        try:
            opening = partial(
                workspace.open_tab, actor=PERSON, window=window, focus=False, tab_id=each.id
            )
            tab = await _reopen(each.root, opening)
            tab.label = each.label
            tab.resize(each.cols, each.rows)
            await _restore_splits(workspace, tab.active, each.root)
        except DinottyError as error:
            _log.warning("A saved tab could not be restored in full: %s", error)
            continue
        if each.active:
            window.active = tab
    if saved.active and window.tabs:
        workspace.active_window = window


async def _restore_splits(workspace: Workspace, pane: Pane, node: SavedNode) -> None:
    """`pane` already stands for the node's first leaf, and has the node's whole room."""
    if isinstance(node, SavedPane):
        apply_to_pane(workspace, pane, node)
        return
    splitting = partial(
        workspace.split,
        pane,
        actor=PERSON,
        direction=node.direction,
        share=1 - node.ratio,
        focus=False,
    )
    second = await _reopen(node.second, splitting)
    await _restore_splits(workspace, pane, node.first)
    await _restore_splits(workspace, second, node.second)


async def _reopen(node: SavedNode, start: Callable[[Startup], Awaitable[_Opened]]) -> _Opened:
    """Start the node's first leaf. If it cannot be what it was, change the leaf and try again."""
    saved = next(leaves(node))
    if saved.runs_program:
        _close_to_tokens(saved)
    try:
        return await start(_startup(saved))
    except DinottyError as error:
        _log.warning("A saved pane comes back as a plain shell: %s", error)
        _close_to_tokens(saved)
        # A shell outside a profile does not start among the files that one inside it made.
        saved.cwd = None if saved.profile else saved.cwd
        saved.shell = saved.profile = None
        return await start(_startup(saved))


def _close_to_tokens(saved: SavedPane) -> None:
    """The hold stops tokens without scopes, and a new id those whose scopes name the pane."""
    saved.id, saved.owner, saved.held = None, None, True


def _startup(saved: SavedPane) -> Startup:
    """A folder that has gone gives way to the default."""
    usable = saved.cwd and os.path.isdir(saved.cwd) and os.access(saved.cwd, os.X_OK)
    return Startup(
        saved.shell,
        cwd=saved.cwd if usable else None if saved.profile else "~",
        label=saved.label,
        profile=saved.profile,
        pane_id=saved.id,
        is_restored=True,
    )
