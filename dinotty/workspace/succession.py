"""Passes a workspace from one daemon to the next, through the holder's memory.

The arrangement is kept there all along, against a crash. A restart adds each pane's snapshot.
"""

import asyncio
import logging
from contextlib import suppress

import msgspec

from dinotty.pane.pane import Pane
from dinotty.protocol.ownership import Owner
from dinotty.runs import adoption
from dinotty.runs.launch import Description
from dinotty.signal import Signal
from dinotty.workspace.arrangement import (
    Arrangement,
    SavedNode,
    SavedPane,
    SavedTab,
    SavedWindow,
    apply_to_pane,
    arrangement_of,
    leaves,
)
from dinotty.workspace.layout import Area, Node, Split
from dinotty.workspace.tabs import Tab, Window
from dinotty.workspace.workspace import Workspace
from dinotty_platform.holder.held import HeldPty, Leftovers

# The names under which the holder keeps things. A pane's snapshot goes by the pane's id.
_ARRANGEMENT = "arrangement"
_CLOSED = "closed panes"
_EVENTS = "events"
# Seconds for which changes of size are gathered.
_GATHER = 0.25

_log = logging.getLogger(__name__)


class _SavedClosedPane(msgspec.Struct, array_like=True):
    """It is stored as a list, so a new field goes last, with a default."""

    id: str
    program: str
    owner: Owner | None
    snapshot: bytes
    profile: str | None = None


async def take_over(workspace: Workspace) -> bool:
    """Adopt the panes that the holder has, if any. Returns whether a daemon handed them over."""
    holder = workspace.holder
    latest: dict[str, tuple[Description, HeldPty, Leftovers]] = {}
    replaced = []
    for pty, leftovers in await asyncio.gather(*map(holder.adopt, await holder.find())):
        description = Description.decode(leftovers.description)
        # A crash came between the start of a pane's new shell and the closing of its old one.
        if earlier := latest.get(description.pane_id):
            replaced.append(earlier[1])
        latest[description.pane_id] = description, pty, leftovers
    snapshots = {pane_id: holder.stored.get(pane_id) for pane_id in latest}
    # They are out of date once any output has been read, so no later daemon may find them.
    for pane_id in latest:
        holder.store(pane_id, b"")
    _adopt_closed(workspace)
    workspace.answers.load()
    was_handed_over = _EVENTS in holder.stored
    if latest or holder.stored:
        workspace.missed_events.take_over(holder.stored.get(_EVENTS, b""))
        holder.store(_EVENTS, b"")
    await holder.sync()
    await asyncio.gather(*(pty.discard() for pty in replaced))
    panes = {
        pane_id: workspace.adopt(*found, snapshots[pane_id]) for pane_id, found in latest.items()
    }
    for window in _stored_windows(workspace):
        _arrange(workspace, window, panes)
    # These were opened just before a crash.
    for pane_id, pane in list(panes.items()):
        description, size = latest[pane_id][0], (pane.terminal.cols, pane.terminal.rows)
        root = SavedPane(None, None, description.label, True, pane_id)
        tab = SavedTab(None, *size, False, root, description.env.get("DINOTTY_TAB"))
        window = SavedWindow(None, False, [tab], description.env.get("DINOTTY_WINDOW"))
        _arrange(workspace, window, panes)
    workspace.clear_scratch()
    return was_handed_over


async def keep_arrangement(workspace: Workspace) -> None:
    """Runs until it is cancelled."""

    async def follow(signal: Signal, pause: float) -> None:
        while True:
            seen = signal.count
            _store_arrangement(workspace)
            if pause:
                await asyncio.sleep(pause)
            if signal.count == seen:
                await signal.wait()

    await asyncio.gather(follow(workspace.rearranged, 0), follow(workspace.events.changed, _GATHER))


async def hand_over(workspace: Workspace) -> None:
    """Leave every program running, and all that is known of it with the holder."""
    # Those of a holder that has died have nothing left to adopt but their blocks.
    await workspace.close_panes([each for each in workspace.panes.values() if not each.pty.is_held])
    await workspace.settle()
    panes = list(workspace.panes.values())
    # All in one turn of the loop, so that nothing happens to a pane after its snapshot.
    for pane in panes:
        pane.freeze()
        workspace.holder.store(pane.id, adoption.snapshot(pane))
        pane.pty.detach()
    _store_arrangement(workspace)
    _store_closed(workspace)
    workspace.holder.store(_EVENTS, workspace.missed_events.save())
    await asyncio.gather(*(pane.pty.wait_disowned() for pane in panes))


def _store_closed(workspace: Workspace) -> None:
    closed = [
        _SavedClosedPane(
            pane.id,
            pane.program,
            workspace.owners.get(pane.id),
            adoption.snapshot(pane),
            workspace.profiles.get(pane.id),
        )
        for pane in workspace.recently_closed.panes.values()
    ]
    workspace.holder.store(_CLOSED, msgspec.msgpack.encode(closed))


def _adopt_closed(workspace: Workspace) -> None:
    if stored := workspace.holder.stored.get(_CLOSED):
        workspace.holder.store(_CLOSED, b"")
        try:
            for closed in msgspec.msgpack.decode(stored, type=list[_SavedClosedPane]):
                if closed.profile:
                    workspace.profiles[closed.id] = closed.profile
                workspace.adopt_closed(closed.id, closed.program, closed.owner, closed.snapshot)
        except ValueError as error:
            _log.warning("The blocks of closed panes could not be carried over: %s", error)


def _store_arrangement(workspace: Workspace) -> None:
    arrangement = arrangement_of(workspace, with_folders=False)
    workspace.holder.store(_ARRANGEMENT, msgspec.msgpack.encode(arrangement))


def _stored_windows(workspace: Workspace) -> list[SavedWindow]:
    with suppress(KeyError):
        stored = workspace.holder.stored[_ARRANGEMENT]
        try:
            return msgspec.msgpack.decode(stored, type=Arrangement).windows
        except ValueError as error:
            _log.warning("The arrangement of the panes could not be carried over: %s", error)
    return []


def _arrange(workspace: Workspace, saved: SavedWindow, unplaced: dict[str, Pane]) -> None:
    """Place those of the window's panes that there are."""
    known = (each for each in workspace.windows if each.id == saved.id)
    window = next(known, None) or Window.named(saved.id, saved.label)
    for each in saved.tabs:
        if (root := _layout(each.root, unplaced)) is None:
            continue
        placed = [(unplaced.pop(p.id), p) for p in leaves(each.root) if p.id in unplaced]
        tab = Tab(workspace.free_tab_id(each.id), window, placed[0][0])
        tab.label = each.label
        tab.arrange(root, [pane for pane, _ in placed], Area(0, 0, each.cols, each.rows))
        workspace.add_tab(tab)
        for pane, leaf in placed:
            apply_to_pane(workspace, pane, leaf)
        if each.active:
            window.active = tab
    if saved.active and window.tabs:
        workspace.active_window = window


def _layout(node: SavedNode, panes: dict[str, Pane]) -> Node | None:
    if isinstance(node, SavedPane):
        return node.id if node.id in panes else None
    first, second = _layout(node.first, panes), _layout(node.second, panes)
    return Split(node.direction, node.ratio, first, second) if first and second else first or second
