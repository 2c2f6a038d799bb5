"""Opening, splitting, sizing, labelling and closing tabs and panes."""

from typing import Annotated

from msgspec import Struct

from dinotty.protocol.base import NamesPane, OnPane, OnTab, PaneTarget, Request, about
from dinotty.protocol.overview import Direction, Layout
from dinotty.protocol.profiles import ProfileName
from dinotty.protocol.requests import CONSENT_TIMEOUT, ConsentTimeout

DEFAULT_COLS = 120
DEFAULT_ROWS = 32
MAX_EXTENT = 1000

Extent = Annotated[int, about("Cells, from 1 to 1000.", ge=1, le=MAX_EXTENT)]
Label = Annotated[str, about("A name to find it by, whatever its case.", max_length=256)]
Holder = Annotated[str | None, about("If given, the pane must be in this tab.")]
Ratio = Annotated[float, about("A share of the room, between 0 and 1.", gt=0, lt=1)]


class InTab(OnPane, kw_only=True):
    tab_id: Holder = None


class NewPane(Request, kw_only=True):
    shell: Annotated[str | None, about("A shell's name or path. It gets shell integration.")] = None
    argv: Annotated[list[str], about("A program to run as given.", min_length=1)] | None = None
    cwd: Annotated[str | None, about("By default the home, or the split pane's folder.")] = None
    env: Annotated[dict[str, str] | None, about("Variables to add.")] = None
    profile: Annotated[
        ProfileName | None, about("By default the token's own, or that of the split pane.")
    ] = None
    label: Label | None = None
    focus: Annotated[bool, about("Make it the active pane.")] = True
    timeout: ConsentTimeout = CONSENT_TIMEOUT


class CreateTab(NewPane, kw_only=True):
    title: Label | None = None
    cols: Extent = DEFAULT_COLS
    rows: Extent = DEFAULT_ROWS
    window_id: Annotated[str | None, about("By default the active window.")] = None
    new_window: bool = False
    unique_label: Annotated[bool, about("Refuse a label that a live pane has.")] = False


class SplitPane(NewPane, NamesPane, kw_only=True):
    pane_id: PaneTarget = None
    tab_id: Holder = None
    direction: Annotated[Direction, about("`horizontal` puts the new pane to the right.")] = (
        "horizontal"
    )
    ratio: Annotated[float, about("The new pane's share of the room.", gt=0, lt=1)] = 0.5


class RenameTab(OnTab, kw_only=True):
    title: Label


class ResizeTab(OnTab, kw_only=True):
    cols: Extent
    rows: Extent


class MoveSplit(OnTab, kw_only=True):
    split: Annotated[int, about("An index into the layout's `splits`.", ge=0)]
    ratio: Ratio


class ResizePane(OnPane):
    cols: Extent
    rows: Extent


class SetLabel(Request, kw_only=True):
    target: Annotated[str, about("A window, tab or pane. A prefix such as `tab:` says which.")]
    label: Label


class NewTab(Struct):
    """The tab that was opened, and its pane."""

    tab_id: str
    pane_id: str
    window_id: str
    layout: Layout
    cwd: str | None


class NewSplit(Struct):
    """The pane that was opened, and its tab's layout."""

    new_pane_id: str
    tab_id: str
    layout: Layout


class Labelled(Struct):
    """What was labelled."""

    id: str
    label: str | None
