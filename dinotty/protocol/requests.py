"""Requests: calls that wait for the person's consent, or for a secret."""

from typing import Annotated, Literal

from msgspec import Struct, field

from dinotty.protocol.base import MAX_TIMEOUT, Request, about
from dinotty.protocol.secrets import SecretName, SecretValue

# Milliseconds, for the methods that otherwise return at once.
CONSENT_TIMEOUT = 20_000
ConsentTimeout = Annotated[
    int, about("Milliseconds to wait for the person's consent.", ge=1, le=MAX_TIMEOUT)
]
RequestKind = Literal["run", "input", "pane"]


class Detail(Struct):
    """One line about a request, with invisible characters spelt out."""

    label: str
    text: str


class RequestInfo(Struct, kw_only=True):
    """Something that a caller wants to do, and that waits for the person."""

    id: Annotated[str, about("`request:<uuid>`.")]
    kind: Annotated[RequestKind, about("A run, keys to type, or the program of a new pane.")]
    command: Annotated[str, about("The exact text. Display `shown` instead.")]
    shown: Annotated[str, about("The command, with invisible characters spelt out: `<U+202E>`.")]
    details: Annotated[list[Detail], about("All else that the person should see.")]
    token_id: str
    token_name: str
    pane_id: str | None
    cwd: Annotated[str | None, about("Null if it is not known.")]
    host: Annotated[str, about("This computer's name, or the commands that led elsewhere.")]
    env: Annotated[list[str], about("The names of the variables that it sets.")]
    secrets: Annotated[list[str], about("The secrets that it uses.")]
    missing: Annotated[list[str], about("Those that have no value yet.")]
    ungranted: Annotated[list[str], about("Those that the token may not use yet.")]
    entries: Annotated[list[str], about("What `always` adds to the token's allow list.")]
    waiting: Annotated[bool, about("False if the caller has to ask again before anything runs.")]
    created_at: Annotated[str, about("RFC 3339, in UTC.")]


class Requests(Struct):
    """The requests that have no answer yet."""

    requests: Annotated[list[RequestInfo], about("Oldest first.")]


class AnswerRequest(Request, kw_only=True):
    request_id: Annotated[str, about("A request's id or id suffix.")]
    allow: bool
    reason: Annotated[str, about("Told to the caller with a refusal.", max_length=4096)] = ""
    always: Annotated[
        bool, about("Also add the request's `entries` and `ungranted` secrets to the token.")
    ] = False
    entries: Annotated[list[str] | None, about("With `always`: add these entries instead.")] = None
    values: Annotated[
        dict[SecretName, SecretValue], about("Values to store for the `missing` secrets.")
    ] = field(default_factory=dict)
