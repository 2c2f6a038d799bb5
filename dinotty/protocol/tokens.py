"""Capabilities, and the tokens that have them."""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from dinotty.protocol.admin import Enabled
from dinotty.protocol.base import Request, about
from dinotty.protocol.profiles import ProfileName
from dinotty.protocol.secrets import SecretName

# Ten years. A token that should last longer needs no expiry.
MAX_LIFETIME = 10 * 365 * 24 * 3600


class Capability(StrEnum):
    """A thing that a token may be allowed to do."""

    LIST = "terminal:list"
    READ = "terminal:read"
    WRITE = "terminal:write"
    CREATE = "terminal:create"
    KILL = "terminal:kill"


_ABOUT_SCOPES = about(
    "The panes to which a capability is confined. One that is left out covers all panes. "
    "`own` stands for the panes that the token opened or was given."
)
Name = Annotated[str, about("What the token is called.", min_length=1, max_length=100)]
Capabilities = Annotated[list[Capability], about("What the token may do.")]
Scopes = Annotated[dict[Capability, list[str]], _ABOUT_SCOPES]
Confinement = Annotated[ProfileName | None, about("It opens and uses only panes of this profile.")]
Ask = Annotated[bool, about("Each command waits for the person, unless `allow` covers it.")]
Allow = Annotated[
    list[Annotated[str, Meta(max_length=1000)]],
    about("The first words of commands that need no consent.", max_length=1000),
]
SecretNames = Annotated[
    list[SecretName], about("The secrets that it may use, by name.", max_length=1000)
]


class TokenInfo(Struct):
    """An agent token, without its secret."""

    id: Annotated[str, about("`token:<uuid>`.")]
    name: Name
    capabilities: Capabilities
    scopes: Scopes
    created_at: Annotated[str, about("RFC 3339, in UTC.")]
    expires_at: Annotated[str | None, about("RFC 3339, in UTC, or null for never.")]
    stored: Annotated[bool, about("Whether the daemon keeps the secret.")]
    stored_in: Annotated[
        Literal["keyring", "file"] | None, about("Where: a file stands in for a missing keyring.")
    ]
    profile: Confinement
    paused: Annotated[bool, about("Its calls are refused until it is resumed.")]
    ask: Ask
    allow: Allow
    secrets: SecretNames


class CreateToken(Request, kw_only=True):
    name: Name
    capabilities: Capabilities
    expires_in: (
        Annotated[float, about("Seconds until it expires.", gt=0, le=MAX_LIFETIME)] | None
    ) = None
    scopes: Annotated[dict[Capability, list[str] | Literal["own"]], _ABOUT_SCOPES] | None = None
    store: Annotated[bool, about("Keep the secret, under the name.")] = False
    profile: Confinement = None
    ask: Ask = False
    allow: Allow = field(default_factory=list)
    secrets: SecretNames = field(default_factory=list)


class NewToken(Struct):
    """A token that was just made."""

    token: Annotated[str, about("The secret, `dnt_<64 hex digits>`. It is shown only this once.")]
    token_info: TokenInfo


class Tokens(Struct):
    """The agent tokens that are in force."""

    tokens: list[TokenInfo]


class OnToken(Request, kw_only=True):
    token_id: Annotated[str, about("A token's id, name or id suffix.")]


class UpdateToken(OnToken, kw_only=True):
    ask: Ask | None = None
    allow: Allow | None = None
    secrets: SecretNames | None = None


class StoredToken(Request, kw_only=True):
    name: Name


class Secret(Struct):
    """A token's secret."""

    token: Annotated[str, about("What follows `Bearer` in an Authorization header.")]


class Access(Struct):
    """Who can get in."""

    enabled: Enabled
    config_error: Annotated[str | None, about("The fault in config.toml that keeps it off.")]
    tokens: list[TokenInfo]
