"""Whether a caller may act on these panes now: by its scopes, their holds and their owners."""

from dinotty.access.principal import Capability, Principal
from dinotty.access.tokens import AgentTokens
from dinotty.api.services import Services
from dinotty.errors import Busy, Forbidden
from dinotty.masking import mask_text
from dinotty.pane.pane import Pane
from dinotty.protocol.ownership import Owner
from dinotty.workspace import Workspace
from dinotty_platform.inspection.jobs import jobs_of

# Enough jobs, and characters of each, to recognise them.
_MAX_JOBS = 20
_SHOWN = 1000


def check_panes(
    workspace: Workspace, principal: Principal, needs: Capability, panes: list[Pane]
) -> None:
    if not principal.acts_for_token:
        return
    for pane in panes:
        if not principal.shares_profile(pane.id):
            raise Forbidden(f"the token uses only panes of the profile {principal.profile!r}")
        if not principal.may(needs, pane.id):
            message = f"the token's {needs} does not cover this pane"
            if principal.covers_own(needs):
                message += ": use a pane that it opened, or ask the person to give it this one"
            raise Forbidden(message)
        if needs in (Capability.WRITE, Capability.KILL) and pane.id in workspace.held:
            raise Busy("the person holds this pane, and has to release it first", reason="held")
        owner = workspace.owners.get(pane.id)
        if needs is Capability.KILL and (owner is None or owner.id != principal.id) and jobs(pane):
            message = "something is running in this pane, which is not the token's own"
            raise Busy(message, reason="othersJobs")


def typists(services: Services, pane: Pane) -> list[Owner]:
    """The agent tokens whose keys the pane would take now."""
    tokens = services.tokens
    able = [
        Owner(token.id, token.name)
        for token in tokens.live()
        if not token.paused and tokens.principal_of(token).may(Capability.WRITE, pane.id)
    ]
    is_open = able and not (pane.exited or pane.id in services.workspace.held)
    return able if is_open and services.settings.current.open_api.enabled else []


def disown_ended_tokens(workspace: Workspace, tokens: AgentTokens) -> None:
    """The panes of a revoked or expired agent token become the person's."""
    live = {token.id for token in tokens.live()}
    for pane in workspace.panes.values():
        owner = workspace.owners.get(pane.id)
        if owner and owner.id.startswith("token:") and owner.id not in live:
            workspace.set_owner(pane, None)


def jobs(pane: Pane) -> list[str]:
    """The running command, then the command lines of stopped and background jobs."""
    if pane.exited:
        return []
    commands = [pane.running.command] if pane.running else []
    commands += (" ".join(program.argv) for program in jobs_of(pane.pty.pid, pane.state.pid))
    return [mask_text(command)[:_SHOWN] for command in dict.fromkeys(commands)][:_MAX_JOBS]
