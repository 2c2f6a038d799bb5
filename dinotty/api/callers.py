"""On whose behalf a process of the owner's calls: the person's, or a token's that started it."""

from dataclasses import replace

from dinotty.access.grants import Grants
from dinotty.access.principal import OWNER, Principal
from dinotty.api.services import Services
from dinotty.history.blocks import PERSON, Actor, Block
from dinotty.pane.pane import Pane
from dinotty.workspace import Workspace
from dinotty_platform.origin import RESOLUTION, Ancestor, ancestors, is_in_group

# Seconds by which the daemon may hear of a typed command after its first process has begun.
_DELAY = 1.0


def local_caller(services: Services, grants: Grants | None, pid: int) -> Principal:
    """The token whose command started the process, however indirectly, or else the owner.

    Raises OSError if the process has already ended.
    """
    workspace, tokens = services.workspace, services.tokens
    if not (tokens.live() or tokens.ended or grants):
        return OWNER
    chain = ancestors(pid)
    if pid and not chain:  # A process in another pid namespace has the id 0.
        raise ProcessLookupError
    if (found := _job_of(workspace, chain)) is None:
        return OWNER
    pane, job = found
    actor = _starter(workspace, pane, job, chain[0])
    if actor.token_id is None:
        return OWNER
    # A token that has ended holds nothing, and the gate refuses it.
    principal = Principal("agent", actor.token_id, actor.name)
    if token := tokens.get(actor.token_id):
        principal = tokens.principal_of(token)
    elif grants and (remote := grants.by_id(actor.token_id)):
        principal = remote
    return replace(principal, via=pane.id)


def _job_of(workspace: Workspace, chain: list[Ancestor]) -> tuple[Pane, Ancestor] | None:
    """The pane that a process is from, and its oldest ancestor that is no shell of that pane."""
    live = [pane for pane in workspace.panes.values() if not pane.exited]
    shells = {pid: pane for pane in live for pid in _shell_pids(pane) if pid}
    for index, each in enumerate(chain):
        if pane := shells.get(each.pid):
            return pane, chain[max(index - 1, 0)]
    # The job has outlived its parent, or its pane.
    panes = workspace.recently_closed.panes | workspace.panes
    for each in reversed(chain):
        if pane := shells.get(each.session or 0) or panes.get(each.pane_id or ""):
            return pane, each
    return None


def _shell_pids(pane: Pane) -> list[int]:
    prompts = (shell.prompt for shell in pane.state.shells)
    return [pane.pty.pid, pane.state.pid, *(prompt.pid for prompt in prompts if prompt)]


def _starter(workspace: Workspace, pane: Pane, job: Ancestor, caller: Ancestor) -> Actor:
    """Whoever's command was running when the job began. In doubt between two, it is the token's."""
    began = job.started_at
    if (running := pane.running) and _is_part_of(running, pane, job, caller):
        return running.actor

    def distance(block: Block) -> tuple[float, bool]:
        # The command that is a nested shell lasts through all those that are run in it.
        end = block.started_at + (0 if pane.has_taken_over(block) else block.duration_ms / 1000)
        seconds = max(0, block.started_at - began - RESOLUTION, began - end)
        return seconds, block.actor.token_id is None

    blocks = pane.history.blocks.values()
    if (nearest := min(blocks, key=distance, default=None)) and distance(nearest)[0] < _DELAY:
        return nearest.actor
    # It began at a prompt, so an earlier job or a hook of the shell started it.
    earlier = [each.actor for each in blocks if each.actor.token_id and each.started_at < began]
    owner = workspace.owners.get(pane.id)
    return earlier[-1] if earlier else Actor(owner.name, owner.id) if owner else PERSON


def _is_part_of(running: Block, pane: Pane, job: Ancestor, caller: Ancestor) -> bool:
    if job.pid in _shell_pids(pane):
        return True
    # An older job may have been brought to the foreground.
    foreground, is_new = (
        pane.tty.inspector.foreground(),
        job.started_at > running.started_at - _DELAY,
    )
    return is_new and foreground is not None and is_in_group(caller.pid, foreground.pid)
