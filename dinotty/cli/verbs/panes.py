"""The verbs that change the workspace: `new`, `split`, `label`, `pane ...` and `close`."""

import os

from dinotty.cli import output
from dinotty.cli.invocation import Invocation
from dinotty.cli.statuses import UsageError


def new(cli: Invocation) -> None:
    window = None if cli["--new-window"] else cli.target("--window", "DINOTTY_WINDOW")
    is_here = cli["--cwd"] is None and cli.is_local and cli["--profile"] is None
    folder = _current_folder() if is_here else cli["--cwd"]
    _open(cli, "tab.create", folder, window=window, newWindow=cli["--new-window"])


def split(cli: Invocation) -> None:
    direction = "vertical" if cli["--below"] else "horizontal"
    ratio = cli["--ratio"] / 100
    _open(cli, "pane.split", cli["--cwd"], pane=cli.pane, direction=direction, ratio=ratio)


def _open(cli: Invocation, method: str, folder: str | None, **place: object) -> None:
    if cli["CMD"] and cli["--shell"] is not None:
        raise UsageError("--shell and CMD exclude each other")
    opened = cli.call(
        method,
        shell=_program(cli, cli["--shell"]),
        argv=cli["CMD"] or None,
        cwd=cli.path(folder),
        env=dict(cli["--env"]),
        profile=cli["--profile"],
        label=cli["--label"],
        focus=not cli["--no-focus"],
        **place,
    )
    if not cli.printed_json(opened):
        output.lines([opened["pane"]])


def _program(cli: Invocation, name: str | None) -> str | None:
    return cli.path(name) if name and os.path.dirname(name) else name


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def label(cli: Invocation) -> None:
    cli.printed_json(cli.call("label.set", target=cli["OBJECT"], label=cli["LABEL"]))


def focus(cli: Invocation) -> None:
    cli.printed_json(cli.call("pane.activate", pane=cli.pane))


def give(cli: Invocation) -> None:
    cli.printed_json(cli.call("pane.give", pane=cli.pane, token=cli["TOKEN"]))


def take(cli: Invocation) -> None:
    cli.printed_json(cli.call("pane.take", pane=cli.pane))


def hold(cli: Invocation) -> None:
    cli.printed_json(cli.call("pane.hold", pane=cli.pane))


def release(cli: Invocation) -> None:
    cli.printed_json(cli.call("pane.release", pane=cli.pane))


def close(cli: Invocation) -> None:
    if cli["--tab"] is None:
        cli.printed_json(cli.call("pane.close", pane=cli.pane))
    else:
        cli.printed_json(cli.call("tab.close", tab=cli["--tab"]))
