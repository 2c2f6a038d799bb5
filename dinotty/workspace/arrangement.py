"""The windows, tabs and splits of a workspace as plain data."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from dinotty.pane.machine.state import Phase
from dinotty.pane.pane import Pane
from dinotty.protocol.overview import Direction
from dinotty.protocol.ownership import Owner
from dinotty.workspace.layout import Node, Split
from dinotty.workspace.tabs import Tab
from dinotty.workspace.workspace import Workspace

_Cells = Annotated[int, Meta(ge=1)]
# A pane's id names its folder. The first release saved no ids.
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\Z"


class SavedPane(Struct, tag="pane"):
    shell: str | None
    cwd: str | None
    label: str | None
    active: bool
    id: Annotated[str, Meta(pattern=f"^pane:{_UUID}")] | None = None
    owner: Owner | None = None
    held: bool = False
    profile: str | None = None
    # It was opened with `argv`, or its shell gave way to a program by `exec`. Neither is saved.
    runs_program: bool = False


class SavedSplit(Struct, tag="split"):
    direction: Direction
    ratio: Annotated[float, Meta(gt=0, lt=1)]
    first: "SavedPane | SavedSplit"
    second: "SavedPane | SavedSplit"


SavedNode = SavedPane | SavedSplit


class SavedTab(Struct):
    label: str | None
    cols: _Cells
    rows: _Cells
    active: bool
    root: SavedNode
    id: Annotated[str, Meta(pattern=f"^tab:{_UUID}")] | None = None


class SavedWindow(Struct):
    label: str | None
    active: bool
    tabs: list[SavedTab]
    id: Annotated[str, Meta(pattern=f"^window:{_UUID}")] | None = None


class Arrangement(Struct):
    version: Literal[1]
    windows: list[SavedWindow]


def arrangement_of(workspace: Workspace, *, with_folders: bool) -> Arrangement:
    def node(tab: Tab, part: Node) -> SavedNode:
        if isinstance(part, Split):
            halves = node(tab, part.first), node(tab, part.second)
            return SavedSplit(part.direction, part.ratio, *halves)
        pane = workspace.panes[part]
        cwd = pane.cwd if with_folders else None
        access = (
            workspace.owners.get(part),
            part in workspace.held,
            pane.profile,
            _runs_program(pane),
        )
        return SavedPane(pane.requested_shell, cwd, pane.label, pane is tab.active, part, *access)

    def saved(tab: Tab) -> SavedTab:
        cols, rows = tab.area[2:]
        is_active = tab is tab.window.active
        return SavedTab(tab.label, cols, rows, is_active, node(tab, tab.root), tab.id)

    active = workspace.active_window
    windows = [
        SavedWindow(window.label, window is active, list(map(saved, window.tabs)), window.id)
        for window in workspace.windows
    ]
    return Arrangement(1, windows)


def _runs_program(pane: Pane) -> bool:
    state = pane.state
    is_replaced = state.has_prompted and state.own.phase is Phase.UNMARKED and not pane.profile
    return bool(state.pid) and (is_replaced or not state.is_shell)


def leaves(node: SavedNode) -> Iterator[SavedPane]:
    if isinstance(node, SavedPane):
        yield node
    else:
        yield from leaves(node.first)
        yield from leaves(node.second)


def apply_to_pane(workspace: Workspace, pane: Pane, saved: SavedPane) -> None:
    pane.label = saved.label
    workspace.set_owner(pane, saved.owner)
    workspace.set_held(pane, held=saved.held)
    if saved.active:
        workspace.tab_of(pane).active = pane
