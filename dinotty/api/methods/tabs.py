"""Methods that change the workspace: opening, splitting, sizing, labelling and closing."""

from dinotty.access.principal import Capability
from dinotty.api.declaration import Call, Route, method
from dinotty.api.methods.overview import layout_of
from dinotty.api.shapes import actor_of
from dinotty.errors import Busy, Forbidden, InvalidRequest
from dinotty.pane.pane import Pane
from dinotty.protocol.base import Done, OnTab
from dinotty.protocol.ownership import Owner
from dinotty.protocol.tabs import (
    CreateTab,
    InTab,
    Labelled,
    MoveSplit,
    NewPane,
    NewSplit,
    NewTab,
    RenameTab,
    ResizePane,
    ResizeTab,
    SetLabel,
    SplitPane,
)
from dinotty.workspace import Startup, Window


def _startup(call: Call, request: NewPane, beside: Pane | None = None) -> Startup:
    confined_to, shell = call.principal.profile, request.shell
    if confined_to and request.profile not in (None, confined_to):
        raise Forbidden(f"the token opens only panes of the profile {confined_to!r}")
    profile = request.profile or confined_to or (beside.profile if beside else None)
    if beside and beside.profile == profile and shell is None and request.argv is None:
        shell = beside.requested_shell
    return Startup(shell, request.argv, request.cwd, request.env or {}, request.label, profile)


def _owner(call: Call) -> Owner | None:
    principal = call.principal
    return Owner(principal.id, principal.name) if principal.acts_for_token else None


def _refuse_label_in_use(call: Call, request: CreateTab, but: Pane | None = None) -> None:
    if not (request.unique_label and request.label):
        return
    for pane in call.workspace.panes.values():
        is_rival = pane is not but and not pane.exited and call.principal.reaches(pane.id)
        if is_rival and (pane.label or "").casefold() == request.label.casefold():
            raise Busy(f"the label {request.label!r} is in use, by {pane.id}")


@method("tab.create", Capability.CREATE, Route("POST", "/api/tabs"), example={"label": "logs"})
async def create_tab(call: Call, request: CreateTab) -> NewTab:
    """Open a tab with one pane. `label` names the pane and `title` the tab."""
    window = Window() if request.new_window else None
    if request.window_id is not None:
        if window:
            raise InvalidRequest("give a window or ask for a new one, not both")
        window = call.finder.window(request.window_id)
    size = request.cols, request.rows
    _refuse_label_in_use(call, request)
    tab = await call.workspace.open_tab(
        _startup(call, request),
        actor_of(call.principal),
        window,
        size,
        focus=request.focus,
        owner=_owner(call),
    )
    try:  # Another pane may have taken the label while this one started.
        _refuse_label_in_use(call, request, but=tab.active)
    except Busy:
        await call.workspace.close_panes(tab.panes())
        raise
    call.workspace.set_label(tab, request.title or "")
    return NewTab(tab.id, tab.active.id, tab.window.id, layout_of(call, tab), tab.active.cwd)


@method("tab.close", Capability.KILL, Route("DELETE", "/api/tabs/{tab_id}"), example={"tab": "1"})
async def close_tab(call: Call, request: OnTab) -> Done:
    """Close a tab, and end the programs in its panes."""
    await call.workspace.close_panes(call.tab.panes())
    return Done()


@method(
    "tab.rename",
    Capability.CREATE,
    Route("POST", "/api/tabs/{tab_id}/rename"),
    example={"tab": "1", "title": "tests"},
)
async def rename_tab(call: Call, request: RenameTab) -> Done:
    """Set a tab's title. An empty one clears it."""
    call.workspace.set_label(call.tab, request.title)
    return Done()


@method("tab.resize", Capability.CREATE, example={"tab": "1", "cols": 100, "rows": 40})
async def resize_tab(call: Call, request: ResizeTab) -> Done:
    """Resize a tab. Its panes share the room by their ratios."""
    call.tab.resize(request.cols, request.rows)
    return Done()


@method("tab.moveSplit", Capability.CREATE, example={"tab": "1", "split": 0, "ratio": 0.7})
async def move_split(call: Call, request: MoveSplit) -> Done:
    """Give a split's first part, left or upper, a new share of the room."""
    call.tab.set_ratio(request.split, request.ratio)
    return Done()


@method(
    "pane.split",
    Capability.CREATE,
    Route("POST", "/api/tabs/{tab_id}/pane"),
    example={"pane": "build", "direction": "vertical", "ratio": 0.3, "focus": False},
)
async def split_pane(call: Call, request: SplitPane) -> NewSplit:
    """Open a pane to the right of another, or below it. By default it has the other's shell."""
    pane = await call.workspace.split(
        call.pane,
        _startup(call, request, call.pane),
        actor_of(call.principal),
        request.direction,
        request.ratio,
        focus=request.focus,
        owner=_owner(call),
    )
    return NewSplit(pane.id, call.tab.id, layout_of(call, call.tab))


@method(
    "pane.close",
    Capability.KILL,
    Route("DELETE", "/api/tabs/{tab_id}/pane/{pane_id}"),
    example={"pane": "build"},
)
async def close_pane(call: Call, request: InTab) -> Done:
    """Close a pane and end its programs. A tab closes with its last pane.

    A token cannot close a pane that is not its own while anything runs in it.
    """
    await call.workspace.close_panes([call.pane])
    return Done()


@method(
    "pane.activate",
    Capability.CREATE,
    Route("PUT", "/api/tabs/{tab_id}/pane/{pane_id}/activate"),
    example={"pane": "build"},
)
async def activate_pane(call: Call, request: InTab) -> Done:
    """Make a pane, its tab and its window the active ones."""
    call.workspace.activate(call.pane)
    return Done()


@method(
    "pane.resize",
    Capability.CREATE,
    Route("POST", "/api/sessions/{pane_id}/resize", switched=True, operator_only=True),
    example={"pane": "build", "cols": 100, "rows": 40},
)
async def resize_pane(call: Call, request: ResizePane) -> Done:
    """Resize a pane. In a split, its tab grows or shrinks around it."""
    if not all(call.principal.may(Capability.CREATE, pane.id) for pane in call.tab.panes()):
        raise Forbidden(f"the token's {Capability.CREATE} does not cover the tab's other panes")
    call.tab.resize_pane(call.pane, request.cols, request.rows)
    return Done()


@method(
    "label.set",
    Capability.CREATE,
    Route("POST", "/api/labels"),
    example={"target": "window:1", "label": "work"},
)
async def set_label(call: Call, request: SetLabel) -> Labelled:
    """Label a window, tab or pane. An empty label clears it."""
    target = call.finder.any(request.target)
    call.workspace.set_label(target, request.label)
    return Labelled(target.id, target.label)
