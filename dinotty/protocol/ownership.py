"""Whose a pane is, and holding one against agents."""

from typing import Annotated

from msgspec import Struct

from dinotty.protocol.base import OnPane, about

# In a token's scope, it stands for the panes that the token opened or was given.
OWN = "own"


class Owner(Struct, frozen=True):
    """A token, as a pane's owner or as one that can type in it."""

    id: str
    name: str


class Give(OnPane, kw_only=True):
    token_id: Annotated[str, about("An agent token's id, name or id suffix.")]


class Jobs(Struct):
    """What closing a pane would end."""

    jobs: Annotated[list[str], about("The running command, then other processes' command lines.")]
