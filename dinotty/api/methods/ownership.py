"""The person's methods for deciding who may use a pane."""

from dinotty.access.principal import Capability, PaneTables
from dinotty.access.token_file import AgentToken
from dinotty.api.declaration import Call, Route, method
from dinotty.api.permission import jobs
from dinotty.errors import InvalidRequest
from dinotty.protocol.base import Done, OnPane
from dinotty.protocol.ownership import OWN, Give, Jobs, Owner

_PANE = "/api/sessions/{pane_id}"


@method(
    "pane.give",
    None,
    Route("PUT", f"{_PANE}/owner", switched=True),
    example={"pane": "build", "token": "build"},
)
async def give(call: Call, request: Give) -> Done:
    """Make a pane an agent token's own, and release it if it is held."""
    token = call.services.tokens.find(request.token_id)
    owner = Owner(token.id, token.name)
    _check_gift(token, PaneTables({call.pane.id: owner}, call.workspace.profiles), call.pane.id)
    call.workspace.set_owner(call.pane, owner)
    call.workspace.set_held(call.pane, held=False)
    return Done()


def _check_gift(token: AgentToken, if_given: PaneTables, pane_id: str) -> None:
    """A token is never named as the owner of a pane that it can neither drive nor newly read."""
    principal = token.principal(if_given)
    if not principal.shares_profile(pane_id):
        raise InvalidRequest(f"{token.name!r} uses only panes of the profile {token.profile!r}")
    gains = any(OWN in scope for scope in token.scopes.values())
    if not (gains or principal.may(Capability.WRITE, pane_id)):
        raise InvalidRequest(f"{token.name!r} could not type in this pane, even as its owner")


@method(
    "pane.take", None, Route("DELETE", f"{_PANE}/owner", switched=True), example={"pane": "build"}
)
async def take(call: Call, request: OnPane) -> Done:
    """Take a pane back from the token that opened it or was given it. Its command carries on."""
    call.workspace.set_owner(call.pane, None)
    return Done()


@method("pane.hold", None, Route("PUT", f"{_PANE}/hold", switched=True), example={"pane": "build"})
async def hold(call: Call, request: OnPane) -> Done:
    """Keep every agent token, its owner too, from typing in a pane and from closing it."""
    call.workspace.set_held(call.pane, held=True)
    return Done()


@method(
    "pane.release", None, Route("DELETE", f"{_PANE}/hold", switched=True), example={"pane": "build"}
)
async def release(call: Call, request: OnPane) -> Done:
    """End the hold on a pane."""
    call.workspace.set_held(call.pane, held=False)
    return Done()


@method("pane.jobs", Capability.READ, example={"pane": "build"})
async def list_jobs(call: Call, request: OnPane) -> Jobs:
    """List what closing a pane would end: its command, and its stopped and background jobs."""
    return Jobs(jobs(call.pane))
