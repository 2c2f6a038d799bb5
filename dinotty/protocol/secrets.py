"""Secrets, which runs use by name and which no method gives back."""

from typing import Annotated, Literal

from msgspec import Struct

from dinotty.protocol.base import Request, about

SecretName = Annotated[
    str,
    about(
        "A secret's name, which is also its variable's.", pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,99}$"
    ),
]
SecretValue = Annotated[str, about("From 6 to 16,384 characters.", max_length=16 * 1024)]


class NamesSecret(Request, kw_only=True):
    name: SecretName


class SetSecret(NamesSecret, kw_only=True):
    value: Annotated[SecretValue | None, about("Left out, the stored value stays.")] = None
    tokens: Annotated[
        list[str] | None, about("The ids or names of all the tokens that may use it from now on.")
    ] = None


class SecretInfo(Struct):
    """A stored secret, without its value."""

    name: str
    stored_in: Annotated[
        Literal["keyring", "file"], about("A file stands in for a missing keyring.")
    ]
    tokens: Annotated[list[str], about("The ids of the tokens that may use it.")]


class Secrets(Struct):
    """The stored secrets."""

    secrets: list[SecretInfo]
