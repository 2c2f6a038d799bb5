"""Finds the panes that several `--pane` options name, each by a target or a pattern of labels."""

from __future__ import annotations

from fnmatch import fnmatchcase

from dinotty.cli import output, own_pane
from dinotty.cli.invocation import Invocation
from dinotty.errors import NotFound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def named_panes(cli: Invocation, targets: list[str]) -> list[dict[str, Any]]:
    """In order, each once. The caller's own is left out, since it would wait for itself."""
    listed = [pane for tab in cli.call("tab.list")["tabs"] for pane in tab["panes"]]
    found = {pane["pane"]: pane for target in targets for pane in _matching(cli, target, listed)}
    if (own := cli.surrounding("DINOTTY_PANE")) in found and own_pane.is_inside(cli, own):
        output.note(f"{name_of(found.pop(own))} is left out, because this is running inside it.")
    if not found:
        raise NotFound("pane not found", "no other pane is named")
    return list(found.values())


def name_of(pane: dict[str, Any]) -> str:
    return output.visible(pane["label"] or output.short(pane["pane"]))


def _matching(cli: Invocation, target: str, listed: list[dict[str, Any]]) -> list[dict[str, Any]]:
    try:
        return [cli.call("pane.get", pane=target)]
    except NotFound:
        live = [pane for pane in listed if pane["status"] == "connected"]
        pattern = target.casefold()
        if matches := [each for each in live if fnmatchcase(name_of(each).casefold(), pattern)]:
            return matches
        raise
