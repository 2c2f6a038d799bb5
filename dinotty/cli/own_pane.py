"""Notices that the caller runs inside the very pane that it is about to wait for."""

from __future__ import annotations

from dinotty.errors import Busy, Forbidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dinotty.cli.invocation import Invocation

# Milliseconds for the shell to come to its prompt, which shows that the caller is a background job.
_PROMPT_PATIENCE = 200


def is_inside(cli: Invocation, target: str | None = None) -> bool:
    """Whether it is inside that pane, by default that of `--pane`.

    $DINOTTY_PANE is only a hint, since scripts set it to choose a target.
    """
    own = cli.surrounding("DINOTTY_PANE")
    if own is None or not cli.is_local:
        return False
    try:
        pane = cli.call("pane.get", pane=target or cli.pane)
    except Forbidden:
        return False
    if pane["pane"] != own:
        return False
    from dinotty_platform.console.ancestry import descends_from

    return pane["pid"] is not None and descends_from(pane["pid"])


def refuse_to_wait_on_itself(cli: Invocation) -> None:
    if not is_inside(cli):
        return
    waited = cli.call("pane.wait", pane=cli.pane, prompt=True, timeout=_PROMPT_PATIENCE)
    if waited["reason"] == "timeout":
        raise Busy(
            "this is running inside that pane, so it would wait for itself for ever.\n"
            "Name another pane with --pane. To open one: dinotty split --no-focus --label work"
        )
