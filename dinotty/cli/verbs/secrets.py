"""The `secret` verbs."""

import os
from contextlib import suppress

from dinotty.cli import output
from dinotty.cli.invocation import Invocation, read_standard_input
from dinotty.errors import Forbidden

_PLACES = {"keyring": "the OS keyring", "file": "an owner-only file, as there is no OS keyring"}


def set_secret(cli: Invocation) -> None:
    name = cli["NAME"]
    cli.call("secret.list")  # So that nobody types a value in vain.
    reply = cli.call(
        "secret.set", name=name, value=_read_value(name), tokens=cli["--token"] or None
    )
    if not cli.printed_json(reply):
        users = _token_names(cli, reply["tokens"]) or "no token yet"
        output.note(f"{name} is stored in {_PLACES[reply['storedIn']]}. It is granted to {users}.")


def grant(cli: Invocation) -> None:
    cli.printed_json(cli.call("secret.set", name=cli["NAME"], tokens=cli["--token"]))


def list_secrets(cli: Invocation) -> None:
    reply = cli.call("secret.list")
    if cli.printed_json(reply):
        return
    if not reply["secrets"]:
        output.note("There is no secret. Store one with `dinotty secret set NAME`.")
    output.table(
        [
            [each["name"], each["storedIn"], _token_names(cli, each["tokens"])]
            for each in reply["secrets"]
        ]
    )


def delete(cli: Invocation) -> None:
    cli.printed_json(cli.call("secret.delete", name=cli["NAME"]))


def note_if_missing(cli: Invocation, names: list[str]) -> None:
    """A person who has misspelt a name would otherwise wait for their own answer."""
    with suppress(Forbidden):
        stored = {each["name"] for each in cli.call("secret.list")["secrets"]}
        for name in sorted(set(names) - stored):
            output.note(f"There is no secret {name}. The run waits for: dinotty secret set {name}")


def _read_value(name: str) -> str:
    """Never from an argument, which other users could see, and which a shell's history keeps."""
    if os.isatty(0):
        from getpass import getpass

        return getpass(f"Value of {name} (hidden): ")
    return read_standard_input().removesuffix("\n").removesuffix("\r")


def _token_names(cli: Invocation, ids: list[str]) -> str:
    tokens = cli.call("token.list")["tokens"] if ids else []
    return ", ".join(token["name"] for token in tokens if token["id"] in ids)
