"""Describes a remote daemon from its URL or saved name, and reads its token and CA files."""

from __future__ import annotations

import re
import shlex
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, unquote, urlsplit

from dinotty import settings
from dinotty.client.endpoints import Ssh, Tls
from dinotty.edited_file import read_text
from dinotty.errors import InvalidRequest, Unreachable, UnusableFile
from dinotty_platform import paths

if TYPE_CHECKING:
    from dinotty.client.endpoints import File

_BEGIN, _END = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"
_CERTIFICATE = re.compile(f"{_BEGIN}([^-]*)({_END})?")


def saved(name: str) -> Tls | Ssh:
    """A host of config.toml. Its files are found from the folder that holds config.toml."""
    config = Path(paths.home(), settings.FILE_NAME)
    hosts = settings.load(config).hosts
    if name not in hosts:
        known = f"the saved ones are {', '.join(hosts)}" if hosts else f"{config} has none"
        raise Unreachable(f"no saved host is named {name!r}: {known}")
    host = hosts[name]

    def locate(file: str | None) -> Path | None:
        return None if file is None else config.parent / Path(file).expanduser()

    def spell(option: str) -> str:
        return f"{option.replace('-', '_')} under [hosts.{name}] in {config}"

    return at_url(host.url, locate(host.token_file), locate(host.tls_ca), spell)


def at_url(
    url: str,
    token_file: File | None,
    tls_ca: File | None,
    spell: Callable[[str], str] = "--{}".format,
) -> Tls | Ssh:
    """`spell` says how the user would give an option that is missing."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if host and parts.scheme == "ssh":
        return Ssh(url, _ssh_command(parts))
    if not (host and port and parts.scheme == "tls" and parts.path in ("", "/")):
        raise InvalidRequest(
            f"{url.removeprefix('tls://')!r} is no daemon's address: give a socket's path, "
            "HOST:PORT, a saved host's name, tls://HOST:PORT or ssh://HOST"
        )
    if tls_ca is None:
        raise InvalidRequest(
            f"nothing is sent to {parts.netloc} unverified: "
            f"give its CA certificate with {spell('tls-ca')}"
        )
    context = _verifying_context(Path(tls_ca))
    if token_file is None:
        raise InvalidRequest(f"{parts.netloc} needs a token: give it with {spell('token-file')}")
    return Tls(host, port, context, read_token(token_file))


def _ssh_command(url: SplitResult) -> list[str]:
    option, _, program = url.query.partition("=")
    if url.query and not (option == "program" and program):
        raise InvalidRequest("the only option of an ssh:// URL is ?program=PATH")
    # The far side's shell expands `~`, but only outside quotes.
    tilde, path = re.findall("(?s)^(~/)?(.*)", unquote(program) or "dinotty")[0]
    relay = [path, "relay"]
    if url.path.strip("/"):
        relay += ["--daemon", unquote(url.path)]
    user = ["-l", unquote(url.username)] if url.username else []
    port = ["-p", str(url.port)] if url.port else []
    # Not `hostname`, which is in lower case: the aliases of ssh's config are matched by case.
    host = re.sub(r"^.*@|:\d*$|[][]", "", url.netloc)
    # What the config sets up for a login would break the relay, or clash with an open login.
    plain = ["-T", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes"]
    return ["ssh", *plain, *user, *port, "--", host, tilde + shlex.join(relay)]


def read_token(file: File) -> str:
    lines = enumerate(read_text(Path(file)).split("\n"), 1)
    filled = [(number, line.strip()) for number, line in lines if line.strip()]
    if not filled:
        raise UnusableFile(f"{file}, line 1: there is no token")
    if len(filled) > 1:
        raise UnusableFile(f"{file}, line {filled[1][0]}: a token file has only one line")
    number, token = filled[0]
    if not token.isprintable():
        raise UnusableFile(f"{file}, line {number}: the token holds a control character")
    return token


def _verifying_context(ca: Path) -> ssl.SSLContext:
    """Trusts the file's certificates and no others. Each is loaded alone, to name a bad one."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # The CA need not be a root.
    text = read_text(ca)
    certificates = list(_CERTIFICATE.finditer(text))
    if not certificates:
        raise UnusableFile(f"{ca}, line 1: there is no certificate in PEM form")
    for found in certificates:
        try:
            pem = "\n".join([_BEGIN, *found[1].split(), found[2] or ""])
            context.load_verify_locations(cadata=pem)
        except (ssl.SSLError, TypeError):  # The latter for text that is not ASCII.
            line = text.count("\n", 0, found.start()) + 1
            raise UnusableFile(f"{ca}, line {line}: the certificate is damaged") from None
    return context
