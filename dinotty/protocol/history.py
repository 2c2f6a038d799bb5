"""The record of commands across panes: its settings, its queries, and what it tells the person."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from dinotty.protocol.base import PatternText, Request, about
from dinotty.protocol.blocks import BlockInfo, MatchingLine

NoticeKind = Literal["crash", "damaged", "unwritable"]

Enabled = Annotated[bool, Meta(description="Record each command in history.db.")]
StoresOutput = Annotated[bool, Meta(description="Store what recorded commands write, too.")]
Days = Annotated[int, Meta(ge=1, le=36_500, description="How long a command is kept.")]
MaxSize = Annotated[
    int, Meta(ge=1, le=2**24, description="The size in MiB at which the oldest give way.")
]


class HistorySettings(Struct, forbid_unknown_fields=True):
    """What history.db keeps."""

    enabled: Enabled = True
    output: StoresOutput = False
    days: Days = 30
    max_size_mb: MaxSize = 1024


class HistoryChange(Request, kw_only=True):
    """Changes to what history.db keeps."""

    enabled: Enabled | UnsetType = UNSET
    output: StoresOutput | UnsetType = UNSET
    days: Days | UnsetType = UNSET
    max_size_mb: MaxSize | UnsetType = UNSET


class HistoryFilters(Request, kw_only=True):
    text: Annotated[
        Annotated[str, Meta(max_length=1000, pattern=r"^[^\x00]*$")] | None,
        about("Only commands that hold this, in any case."),
    ] = None
    failed: Annotated[bool, about("Only those whose exit code is known and is not 0.")] = False
    token: Annotated[
        str | None,
        about("A token's name, id or id suffix, revoked or not; or `person`, `owner`, `operator`."),
    ] = None
    pane: Annotated[str | None, about("A pane's id, label or id suffix, closed or not.")] = None
    since: Annotated[str | None, about("Only those begun at this RFC 3339 time or later.")] = None
    until: Annotated[str | None, about("Only those begun up to this time.")] = None


class ListHistory(HistoryFilters, kw_only=True):
    output: Annotated[
        PatternText | None, about("Only those whose output matches this RE2 pattern.")
    ] = None
    running: Annotated[bool, about("Only those that have not ended.")] = False
    ended_since: Annotated[str | None, about("Only those that ended at this time or later.")] = None
    before: Annotated[
        str | None, about("A block's id or id suffix: only older ones, for the next page.")
    ] = None
    limit: Annotated[int, about("How many at most.", ge=1, le=10_000)] = 50


class ForgetHistory(HistoryFilters, kw_only=True):
    block_id: Annotated[str | None, about("Only this block: its id or id suffix.")] = None
    all: Annotated[bool, about("Every command. Without a filter, this is required.")] = False


class HistoryBlock(BlockInfo, kw_only=True):
    """A recorded command."""

    pane_label: str | None
    host: Annotated[str | None, about("The machine that it ran on, if that is known.")]
    token_id: str | None
    ended_at: Annotated[str | None, about("Null while it runs, and if nobody saw it end.")]
    matches: Annotated[
        list[MatchingLine] | UnsetType, about("With `output`: the first lines that match.")
    ] = UNSET


class Notice(Struct):
    """Something that happened to the daemon or its record, which the person should know."""

    time: str
    kind: Annotated[
        NoticeKind,
        about("`unwritable` is there only for as long as it lasts."),
    ]
    message: str


class Notices(Struct):
    """Newest first."""

    notices: list[Notice]


class HistoryPage(Struct):
    """A page of the record."""

    blocks: Annotated[list[HistoryBlock], about("Newest first.")]
    more: Annotated[bool, about("Older ones match too: pass the last one's id as `before`.")]
    notices: Annotated[list[Notice], about("Newest first. A token is given none.")]


class Forgotten(Struct):
    """The commands are gone from the disk, with their output."""

    forgotten: Annotated[int, about("How many.")]
