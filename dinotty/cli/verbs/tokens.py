"""The `token` verbs."""

from __future__ import annotations

from dinotty.cli import output, values
from dinotty.cli.invocation import Invocation
from dinotty.cli.statuses import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Enough to run commands and read their output, but not to open or close panes.
DEFAULT_CAPABILITIES = ["terminal:read", "terminal:write"]
EVERYTHING = [f"terminal:{each}" for each in values.CAPABILITIES.choices]
_PLACES = {"keyring": "the OS keyring", "file": "an owner-only file"}
_CONFINED_TO_OWN = ("terminal:write", "terminal:kill")


def show(cli: Invocation) -> None:
    _print_secret(cli, cli.call("token.global"))


def get(cli: Invocation) -> None:
    _print_secret(cli, cli.call("token.secret", name=cli["NAME"]))


def _print_secret(cli: Invocation, reply: dict[str, Any]) -> None:
    if not cli.printed_json(reply):
        output.lines([reply["token"]])


def create(cli: Invocation) -> None:
    named = [each for listed in cli["--capabilities"] for each in listed]
    opens_panes = cli["--own"] or cli["--profile"] or cli["--sandbox"]
    capabilities = named or (EVERYTHING if opens_panes else DEFAULT_CAPABILITIES)
    made = cli.call(
        "token.create",
        name=cli["NAME"],
        capabilities=capabilities,
        scopes=scopes(capabilities, cli["--pane"], own=cli["--own"]),
        expiresIn=cli["--expires-in"],
        store=cli["--store"],
        **limits(cli, cli["NAME"]),
    )
    if cli.printed_json(made):
        return
    if cli["--store"]:
        fate = f"is stored in {_PLACES[made['tokenInfo']['storedIn']]} for `dinotty token get`"
    else:
        output.lines([made["token"]])
        fate = "is shown only this once"
    output.note(f"The token {cli['NAME']!r} {fate}. It may: {_rights(made['tokenInfo'])}.")
    note_if_switched_off(cli)


def limits(cli: Invocation, name: str) -> dict[str, Any]:
    """The fields of `token.create` that the options ask for. A sandbox is saved as a profile."""
    profile = cli["--profile"]
    if cli["--sandbox"]:
        folders, network = list(map(cli.path, cli["--sandbox"])), not cli["--no-network"]
        profile = cli.call("profile.sandbox", name=name, write=folders, network=network)["profile"]
    elif cli["--no-network"]:
        raise UsageError("--no-network goes with --sandbox")
    if cli["--allow"] and not cli["--ask"]:
        raise UsageError("--allow goes with --ask: without that, every command is allowed")
    fields = {"ask": cli["--ask"], "allow": cli["--allow"], "secrets": cli["--secret"]}
    return {field: value for field, value in {"profile": profile, **fields}.items() if value}


def find(cli: Invocation, target: str) -> dict[str, Any]:
    """An update that changes nothing finds a token as every other verb does."""
    token: dict[str, Any] = cli.call("token.update", token=target)
    return token


def update(cli: Invocation) -> None:
    token = find(cli, cli["NAME"])

    def changed(field: str, given: list[str]) -> list[str]:
        if not cli["--remove"]:
            return list(dict.fromkeys([*token[field], *given]))
        if missing := [each for each in given if each not in token[field]]:
            raise UsageError(f"the token's `{field}` does not have {missing[0]!r}")
        return [each for each in token[field] if each not in given]

    token = cli.call(
        "token.update",
        token=token["id"],
        ask=True if cli["--ask"] else False if cli["--no-ask"] else None,
        allow=changed("allow", cli["--allow"]),
        secrets=changed("secrets", cli["--secret"]),
    )
    if not cli.printed_json(token):
        output.note(f"The token {token['name']!r} may: {_rights(token)}.")


def pause(cli: Invocation) -> None:
    cli.printed_json(cli.call("token.pause", token=cli["NAME"]))


def resume(cli: Invocation) -> None:
    cli.printed_json(cli.call("token.resume", token=cli["NAME"]))


def scopes(capabilities: list[str], panes: list[str], *, own: bool) -> dict[str, list[str]]:
    """Named panes confine every capability. Without any, `own` confines typing and closing."""
    if panes:
        return dict.fromkeys(capabilities, [*panes, "own"] if own else panes)
    return {each: ["own"] for each in capabilities if own and each in _CONFINED_TO_OWN}


def note_if_switched_off(cli: Invocation) -> None:
    if not cli.call("daemon.status")["enabled"]:
        output.note("The switch is off, so agent tokens are refused. To turn it on: dinotty enable")


def list_tokens(cli: Invocation) -> None:
    reply = cli.call("token.list")
    if cli.printed_json(reply):
        return
    if not reply["tokens"]:
        output.note("There is no agent token. Make one with `dinotty token create NAME`.")
    rows = [
        [
            output.short(token["id"]),
            token["name"],
            _rights(token) + (" [paused]" if token["paused"] else ""),
            f"expires {_moment(token['expiresAt'])}" if token["expiresAt"] else "never expires",
            f"stored in {_PLACES[token['storedIn']]}" if token["storedIn"] else "",
        ]
        for token in reply["tokens"]
    ]
    output.table(rows)


def _rights(token: dict[str, Any]) -> str:
    def right(capability: str) -> str:
        panes = token["scopes"].get(capability)
        where = "" if panes is None else f" (panes {' '.join(map(output.short, panes))})"
        return capability.removeprefix("terminal:") + where

    parts = [", ".join(map(right, token["capabilities"])) or "nothing"]
    if token["profile"]:
        parts.append(f"only in the profile {token['profile']!r}")
    if token["ask"]:
        exceptions = ", ".join(map(repr, token["allow"]))
        parts.append("asks first" + (exceptions and f", except for {exceptions}"))
    if token["secrets"]:
        parts.append(f"uses the secrets {', '.join(token['secrets'])}")
    return "; ".join(parts)


def revoke(cli: Invocation) -> None:
    cli.printed_json(cli.call("token.revoke", token=cli["NAME"]))


def _moment(timestamp: str) -> str:
    return f"{timestamp.partition('.')[0]}Z"
