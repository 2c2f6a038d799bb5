"""Methods that list what the daemon hosts. A caller sees only the panes that it may list."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Literal

from dinotty.access.principal import Capability
from dinotty.api.declaration import Call, Route, method
from dinotty.api.permission import typists
from dinotty.api.sampling import Sample, Sampler, look_at
from dinotty.api.shapes import input_wanted, size_of, status_info
from dinotty.history.blocks import PERSON
from dinotty.pane.events import Event
from dinotty.pane.pane import Pane
from dinotty.protocol.base import OnPane, Request
from dinotty.protocol.events import Kind
from dinotty.protocol.overview import (
    Layout,
    ListWorkspace,
    PaneArea,
    PaneInfo,
    Session,
    Sessions,
    SplitArea,
    TabInfo,
    Tabs,
    Tree,
    Watch,
    WindowInfo,
)
from dinotty.workspace import Tab
from dinotty.workspace.layout import Split
from dinotty_platform.inspection import one_scan
from dinotty_platform.shells import shell_type

# Seconds between looks for a command that has begun to wait for input, and between snapshots.
_LOOK_INTERVAL = 0.3
_GATHER = 0.03
# Enough of a running command for a list.
_SHOWN = 1000

_SampleOf = Callable[[Pane], Sample]


def layout_of(call: Call, tab: Tab) -> Layout:
    panes, splits = [], []
    for node, area in tab.nodes():
        if isinstance(node, Split):
            splits.append(SplitArea(node.direction, node.ratio, *area))
        elif call.principal.reaches(node):
            panes.append(PaneArea(node, *area))
    return Layout(tab.area.cols, tab.area.rows, panes, splits)


def _status(pane: Pane) -> Literal["connected", "detached"]:
    return "detached" if pane.exited else "connected"


def _person_line(pane: Pane) -> Literal["typed", "kept"] | None:
    line = pane.state.shells[-1].line
    if line.typist != PERSON:
        return None
    return "kept" if line.is_set_aside else "typed"


def _pane_info(call: Call, tab: Tab, pane: Pane, sample_of: _SampleOf = look_at) -> PaneInfo:
    text = call.principal.may(Capability.READ, pane.id)
    running, ended = pane.running, pane.history.last_ended
    cwd, wanted = sample_of(pane) if text else (None, None)
    return PaneInfo(
        pane.id,
        tab.id,
        shell_type(pane.program),
        _status(pane),
        size_of(pane),
        cwd=cwd,
        pid=None if pane.exited else pane.pty.pid,
        label=pane.label,
        active=tab.active is pane,
        exit_code=pane.exit_code,
        title=pane.title if text else None,
        running=running.command[:_SHOWN] if text and running else None,
        running_token=running.actor.name if text and running and running.actor.token_id else None,
        last_block_id=ended.id if ended else None,
        last_exit_code=ended.exit_code if ended else None,
        input=input_wanted(wanted),
        person_line=_person_line(pane),
        program_status=status_info(pane.terminal.program_status) if text else None,
        owner=call.workspace.owners.get(pane.id),
        held=pane.id in call.workspace.held,
        profile=call.workspace.profiles.get(pane.id),
        typists=typists(call.services, pane) if call.principal.is_operator else [],
    )


def _tab_infos(call: Call, tabs: list[Tab], sample_of: _SampleOf = look_at) -> list[TabInfo]:
    infos = []
    for tab in tabs:
        listed = [pane for pane in tab.panes() if call.principal.may(Capability.LIST, pane.id)]
        if listed:
            active = tab.active if tab.active in listed else listed[0]
            panes = [_pane_info(call, tab, pane, sample_of) for pane in listed]
            window, layout = tab.window, layout_of(call, tab)
            infos.append(
                TabInfo(
                    tab.id, window.id, tab.label, window.active is tab, active.id, layout, panes
                )
            )
    return infos


def _active_pane_id(call: Call) -> str | None:
    pane = call.workspace.active_pane
    return pane.id if pane and call.principal.may(Capability.LIST, pane.id) else None


@one_scan()
def _tree(call: Call, only: str | None = None, sample_of: _SampleOf = look_at) -> Tree:
    workspace = call.workspace
    windows = [
        WindowInfo(window.id, window.label, window is workspace.active_window, tabs)
        for window in (workspace.windows if only is None else [call.finder.window(only)])
        if (tabs := _tab_infos(call, window.tabs, sample_of))
    ]
    return Tree(windows, _active_pane_id(call), attended=call.services.attending > 0)


@method("workspace.list", Capability.LIST, Route("GET", "/api/workspace"), example={})
async def list_workspace(call: Call, request: ListWorkspace) -> Tree:
    """List windows, their tabs and their panes."""
    return _tree(call, request.window_id)


@method("tab.list", Capability.LIST, Route("GET", "/api/tabs"), example={})
async def list_tabs(call: Call, request: Request) -> Tabs:
    """List tabs with their panes and layouts."""
    with one_scan():
        return Tabs(_tab_infos(call, call.workspace.tabs()), _active_pane_id(call))


@method("pane.get", Capability.LIST, example={"pane": "build"})
async def get_pane(call: Call, request: OnPane) -> PaneInfo:
    """Describe one pane."""
    return _pane_info(call, call.tab, call.pane)


@method("session.list", None, Route("GET", "/api/sessions", switched=True), example={})
async def list_sessions(call: Call, request: Request) -> Sessions:
    """List panes with their shell, size and folder."""
    sessions = [
        Session(pane.id, tab.id, shell_type(pane.program), _status(pane), size_of(pane), pane.cwd)
        for tab in call.workspace.tabs()
        for pane in tab.panes()
    ]
    return Sessions(sessions, _active_pane_id(call))


@method("workspace.watch", None, example={})
async def watch_workspace(call: Call, request: Watch) -> AsyncIterator[Tree]:
    """Send the tree of windows, tabs and panes now, and again whenever it differs."""
    events = call.workspace.events
    if request.gui:
        events.publish(Event(Kind.CLIENT_ATTACHED))
        call.cleanup.callback(lambda: events.publish(Event(Kind.CLIENT_DETACHED)))
    call.cleanup.enter_context(call.services.access_changes.heard_by(events.changed.fire))
    return _trees(call)


async def _trees(call: Call) -> AsyncIterator[Tree]:
    changed, sampler = call.workspace.events.changed, Sampler(call.workspace.panes)
    seen = previous = None
    while True:
        if sampler.refresh() or changed.count != seen:
            seen, tree = changed.count, _tree(call, sample_of=sampler.sample_of)
            if tree != previous:
                previous = tree
                yield tree
        if changed.count == seen:
            await changed.wait(_LOOK_INTERVAL if call.workspace.running() else None)
        # A burst of short commands makes one snapshot, not one for each mark.
        await asyncio.sleep(_GATHER)
