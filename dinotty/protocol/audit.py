"""The audit log's entries, and queries for them."""

from typing import Annotated, Any, Literal

from msgspec import Struct, field

from dinotty.protocol.base import Request, about

MAX_AUDIT_ENTRIES = 10_000

AuditOutcome = Literal["pending", "ok", "refused", "never_ran", "failed", "unknown"]


class AuditEntry(Struct, kw_only=True):
    """Something that a token asked for, and how it ended."""

    version: Annotated[int, about("The format in which it was written.")]
    id: Annotated[int, about("Later entries have greater ones.")]
    time: Annotated[str, about("When it was asked for, in RFC 3339 and UTC.")]
    token_id: Annotated[str, about("The token's id.")]
    token_name: Annotated[str, about("The token's name.")]
    via: Annotated[
        str | None, about("The pane in which a command of the token's made this call.")
    ] = None
    action: Annotated[str, about("The method that it called.")]
    pane_id: Annotated[str | None, about("The pane that it acted on or opened.")] = None
    pane_label: Annotated[str | None, about("That pane's label at the time.")] = None
    details: Annotated[
        dict[str, Any],
        about("The other parameters. `[hidden]` stands for text not known to have been shown."),
    ] = field(default_factory=dict)
    outcome: Annotated[
        AuditOutcome,
        about("`ok`: it was carried out, whatever its exit code. `unknown`: no end was logged."),
    ] = "unknown"
    exit_code: Annotated[
        int | None, about("That of the command that it began, once that has ended with one.")
    ] = None
    duration_ms: Annotated[int | None, about("How long that command took.")] = None
    block_id: Annotated[str | None, about("That command's block.")] = None
    error: Annotated[str | None, about("Why it was refused, failed or never ran.")] = None
    result: Annotated[str, about("How it stands, in a word or two to show, as `exit 3`.")] = ""


class ListAudit(Request, kw_only=True):
    limit: Annotated[int, about("How many entries at most.", ge=1, le=MAX_AUDIT_ENTRIES)] = 100
    before: Annotated[int | None, about("An entry's id: only older ones, for the next page.")] = (
        None
    )
    token_id: Annotated[str | None, about("A token's id, name or id suffix, revoked or not.")] = (
        None
    )
    pane: Annotated[str | None, about("A pane's id, label or id suffix, closed or not.")] = None
    since: Annotated[str | None, about("Only from this time on, in RFC 3339.")] = None
    until: Annotated[str | None, about("Only up to the end of this minute or second.")] = None
    text: Annotated[str | None, about("Only entries that hold this, in any case.")] = None


class AuditEntries(Struct):
    """A page of the audit log."""

    entries: Annotated[list[AuditEntry], about("Newest first.")]
    more: Annotated[bool, about("Older entries match too: pass the last one's id as `before`.")]
    path: Annotated[str, about("The log's file.")]


class AuditedToken(Struct):
    """A token that the log names."""

    id: str
    name: str


class AuditedPane(Struct):
    """A pane that the log names, with the last label that it has there."""

    id: str
    label: str | None


class AuditNames(Struct):
    """What the log can be filtered by. Those with the newest entries come first."""

    tokens: list[AuditedToken]
    panes: list[AuditedPane]
