"""The daemon's state and its settings."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from dinotty.protocol.base import Request, about
from dinotty.protocol.history import HistoryChange, HistorySettings, Notice
from dinotty.protocol.profiles import Profile, ProfileChange, ProfileName

# The newest layout of config.toml, tokens.json and the access file that this release can read.
FORMAT_VERSION = 1
DEFAULT_PORT = 8999

Version = Annotated[int, Meta(ge=1, le=FORMAT_VERSION, description="The file's format.")]
Enabled = Annotated[bool, Meta(description="The switch: opens the Open API and agent tokens.")]
Port = Annotated[int, Meta(ge=0, le=65535, description="The HTTP port, from the next start on.")]
Shell = Annotated[str, Meta(min_length=1, description="The name or path of new panes' shell.")]
Url = Annotated[str, Meta(pattern="^(tls|ssh)://.", description="tls://HOST:PORT or ssh://HOST.")]
TokenFile = Annotated[str, Meta(description="The file with the token for a tls:// host.")]
TlsCa = Annotated[str, Meta(description="The CA certificate that vouches for a tls:// host.")]


class OpenApi(Struct, forbid_unknown_fields=True):
    """The Open API's settings."""

    enabled: Enabled = False


class Host(Struct, forbid_unknown_fields=True):
    """Another daemon, saved under a name."""

    url: Url
    token_file: TokenFile | None = None
    tls_ca: TlsCa | None = None


class Settings(Struct, forbid_unknown_fields=True):
    """Everything in config.toml, with defaults for what it leaves out."""

    version: Version = FORMAT_VERSION
    port: Port = DEFAULT_PORT
    shell: Shell | None = None
    open_api: OpenApi = field(default_factory=OpenApi)
    history: HistorySettings = field(default_factory=HistorySettings)
    hosts: dict[str, Host] = {}
    profiles: dict[ProfileName, Profile] = {}


class Status(Struct):
    """The state of the daemon."""

    version: Annotated[str, about("Dinotty's version.")]
    pid: Annotated[int, about("The daemon's process id.")]
    holder_pid: Annotated[int | None, about("That of the process that holds the panes, if any.")]
    started_at: Annotated[float, about("When this daemon started, in seconds since 1970.")]
    port: Annotated[int, about("The HTTP port.")]
    url: Annotated[str, about("The root of the HTTP API.")]
    socket: Annotated[str, about("The control socket's path, or the named pipe's name.")]
    listen: Annotated[str | None, about("HOST:PORT of the TLS listener, if there is one.")]
    home: Annotated[str, about("The folder with the daemon's files.")]
    enabled: Enabled
    token_storage: Annotated[
        Literal["keyring", "file", "environment", "pending"],
        about("Where the global token is kept. `pending`: the keyring has yet to give it."),
    ]
    config_error: Annotated[
        str | None, about("What is wrong with config.toml, if anything. The switch is then off.")
    ]
    panes: Annotated[int, about("How many panes there are.")]
    compiled: Annotated[bool, about("Whether the terminal runs compiled, or as slower Python.")]
    notices: Annotated[list[Notice], about("Crashes, and faults of history.db. Newest first.")]


class Stop(Request, kw_only=True):
    force: Annotated[bool, about("Stop even though commands are running.")] = False


class Restart(Request, kw_only=True):
    program: Annotated[
        list[str] | None,
        about("The command that starts the Dinotty that is to take over. By default, this one."),
    ] = None
    force: Annotated[bool, about("Restart even though that breaks the pipes of piped runs.")] = (
        False
    )


class OpenApiChange(Request, kw_only=True):
    """Changes to the Open API's settings."""

    enabled: Enabled | UnsetType = UNSET


class HostChange(Request, kw_only=True):
    """Changes to a saved host. A new one needs a URL."""

    url: Url | UnsetType = UNSET
    token_file: TokenFile | UnsetType | None = UNSET
    tls_ca: TlsCa | UnsetType | None = UNSET


class SettingsChange(Request, kw_only=True):
    version: Version | UnsetType = UNSET
    port: Port | UnsetType = UNSET
    shell: Shell | UnsetType | None = UNSET
    open_api: OpenApiChange | UnsetType = UNSET
    history: HistoryChange | UnsetType = UNSET
    hosts: dict[str, HostChange | None] | UnsetType = UNSET
    profiles: dict[ProfileName, ProfileChange | None] | UnsetType = UNSET


class ViewerLink(Struct):
    """A way into the viewer."""

    url: Annotated[str, about("Logs in the first browser that opens it within ten minutes.")]
