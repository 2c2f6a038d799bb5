"""Listings of windows, tabs and panes."""

from typing import Annotated, Literal

from msgspec import Struct

from dinotty.protocol.base import Request, about
from dinotty.protocol.blocks import InputWanted
from dinotty.protocol.ownership import Owner
from dinotty.protocol.screens import Size

# horizontal: side by side. vertical: one above the other.
Direction = Literal["horizontal", "vertical"]


class StatusInfo(Struct):
    """What a program says of itself through OSC 7501."""

    state: str
    kind: str | None
    message: str


class Session(Struct):
    """A pane and its program."""

    pane_id: str
    tab_id: str
    shell_type: str
    status: Annotated[Literal["connected", "detached"], about("`detached`: it has exited.")]
    size: Size
    cwd: str | None


class PaneInfo(Session):
    """A pane. Without `terminal:read` on it, the fields that hold its text are null."""

    pid: Annotated[int | None, about("Its program's process id, until that exits.")]
    label: str | None
    active: bool
    exit_code: int | None
    title: str | None
    running: Annotated[str | None, about("The command in progress.")]
    running_token: Annotated[str | None, about("The name of the token that started it.")]
    last_block_id: Annotated[str | None, about("The block that ended last.")]
    last_exit_code: Annotated[int | None, about("That block's, if it is known.")]
    input: InputWanted | None
    person_line: Annotated[
        Literal["typed", "kept"] | None,
        about("The person has left a line unfinished. It is `kept` aside during a run."),
    ]
    program_status: StatusInfo | None
    owner: Annotated[Owner | None, about("Null if the pane is the person's.")]
    held: Annotated[bool, about("No agent token may type in it or close it.")]
    profile: Annotated[str | None, about("The profile through which it was started.")]
    typists: Annotated[
        list[Owner], about("The agent tokens that can type in it now. Only the operator is told.")
    ]


class PaneArea(Struct):
    """The cells of a tab that a pane has."""

    pane_id: str
    col: int
    row: int
    cols: int
    rows: int


class SplitArea(Struct):
    """The cells that a split divides. Its first part, left or upper, has `ratio` of them."""

    direction: Direction
    ratio: float
    col: int
    row: int
    cols: int
    rows: int


class Layout(Struct):
    """A tab's split tree, flattened: each split comes before the splits inside it."""

    cols: int
    rows: int
    panes: list[PaneArea]
    splits: list[SplitArea]


class TabInfo(Struct):
    """A tab. Its title is its label."""

    tab_id: str
    window_id: str
    title: str | None
    active: bool
    active_pane_id: str
    layout: Layout
    panes: list[PaneInfo]


class WindowInfo(Struct):
    """A window and its tabs, in order."""

    window_id: str
    label: str | None
    active: bool
    tabs: list[TabInfo]


class Tree(Struct):
    """Everything that the daemon hosts."""

    windows: list[WindowInfo]
    active_pane_id: str | None
    attended: Annotated[bool, about("A viewer has the person's keyboard.")]


class Tabs(Struct):
    """The tabs of all windows."""

    tabs: list[TabInfo]
    active_pane_id: str | None


class Sessions(Struct):
    """The panes of all tabs."""

    sessions: list[Session]
    active_pane_id: str | None


class ListWorkspace(Request):
    window_id: Annotated[str | None, about("Only this window: its id, label or position.")] = None


class Watch(Request):
    gui: Annotated[bool, about("The caller shows panes to a person: announce it.")] = False
