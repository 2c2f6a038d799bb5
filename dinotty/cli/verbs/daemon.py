"""The verbs that start a daemon, report on it, flip its switch, restart it and stop it."""

from __future__ import annotations

import time

from dinotty.cli import output
from dinotty.cli.invocation import Invocation
from dinotty.cli.statuses import UsageError
from dinotty.cli.verbs.history import notice_line
from dinotty.client.connection import Connection
from dinotty.errors import Busy, DinottyError, InvalidRequest, Unreachable

# Seconds for a daemon to end its panes' programs and let go of its home, and between looks.
STOP_TIMEOUT = 30
_STOP_INTERVAL = 0.01

_TOKEN_PLACES = {
    "keyring": "in the OS keyring",
    "file": "in an owner-only file, since there is no OS keyring",
    "environment": "from DINOTTY_TOKEN",
    "pending": "waiting for the OS keyring; `dinotty token show` asks it again",
}
_TERMINAL_BUILDS = {
    True: "compiled",
    False: "not compiled, so slow on full-screen programs; reinstall with a C compiler present",
}


def start_app(cli: Invocation) -> int:
    from dinotty.desktop.app import run_app

    return run_app(cli["--port"], bool(cli["--background"]))


def tray(cli: Invocation) -> int:
    from dinotty.desktop.tray import run_tray

    return run_tray()


def serve(cli: Invocation) -> int:
    from pathlib import Path

    from dinotty.server.daemon import Options, run_daemon

    def file(option: str) -> Path | None:
        return None if cli[option] is None else Path(cli[option])

    options = Options(
        port=cli["--port"],
        listen=cli["--listen"],
        tls_cert=file("--tls-cert"),
        tls_key=file("--tls-key"),
        access_file=file("--access-file"),
    )
    try:
        return run_daemon(options)
    except InvalidRequest as error:
        raise UsageError(str(error)) from None


def status(cli: Invocation) -> None:
    state = cli.call("daemon.status")
    if cli.printed_json(state):
        return
    remedy = "until config.toml is fixed" if state["configError"] else "until `dinotty enable`"
    rows = {
        "Daemon": f"Dinotty {state['version']}, process {state['pid']}",
        "Open API": "enabled" if state["enabled"] else f"disabled {remedy}",
        "HTTP": state["url"],
        "TLS": state["listen"],
        "Socket": state["socket"],
        "Home": state["home"],
        "Global token": _TOKEN_PLACES[state["tokenStorage"]],
        "Panes": str(state["panes"]),
        "Terminal": _TERMINAL_BUILDS.get(state.get("compiled")),
        "Config error": state["configError"],
    }
    notices = [["Notice:", notice_line(each)] for each in state.get("notices", ())]
    output.table([[f"{name}:", value] for name, value in rows.items() if value] + notices)


def enable(cli: Invocation) -> None:
    if not cli.printed_json(cli.call("settings.update", openApi={"enabled": True})):
        output.lines([f"The Open API is enabled at {cli.call('daemon.status')['url']}"])


def disable(cli: Invocation) -> None:
    if not cli.printed_json(cli.call("settings.update", openApi={"enabled": False})):
        output.lines(["The Open API is disabled, and so are agent tokens."])


def viewer(cli: Invocation) -> None:
    link = cli.call("viewer.link")
    if cli["--open"]:
        from dinotty_platform.desktop import open_url

        if open_url(link["url"]):
            return
        output.note("No browser could be opened.")
    if not cli.printed_json(link):
        output.lines([link["url"]])


def restart(cli: Invocation) -> None:
    from dinotty_platform.environment import own_command

    earlier = cli.call("daemon.status").get("startedAt")
    program = own_command() if cli.is_local else None
    try:
        cli.call("daemon.restart", program=program, force=cli["--force"])
    except Busy as error:
        raise Busy(f"{error}\nTo restart all the same: dinotty restart --force") from None
    state = _status_of_successor(cli, earlier)
    if not cli.printed_json(state):
        output.lines([f"Dinotty {state['version']} has taken over. Panes: {state['panes']}."])


def _status_of_successor(cli: Invocation, earlier: float | None) -> dict[str, object]:
    deadline = time.monotonic() + STOP_TIMEOUT
    while time.monotonic() < deadline:
        try:
            with Connection(cli.endpoint) as daemon:
                state: dict[str, object] = daemon.call("daemon.status")
            if state["startedAt"] != earlier:
                return state
        except Unreachable:
            pass
        time.sleep(_STOP_INTERVAL)
    raise DinottyError(
        f"no new daemon answers after {STOP_TIMEOUT} seconds; the shells are kept, "
        "and `dinotty` or `dinotty daemon` takes them over"
    )


def stop(cli: Invocation) -> None:
    home = cli.call("daemon.status")["home"]
    try:
        reply = cli.call("daemon.stop", force=cli["--force"])
    except Busy as error:
        raise Busy(f"{error}\nTo end them too: dinotty stop --force") from None
    if cli.is_local:
        _wait_until_free(home)
    cli.printed_json(reply)


def _wait_until_free(home: str) -> None:
    """So that `dinotty stop && dinotty daemon` works."""
    from pathlib import Path

    from dinotty_platform.files import lock_folder

    for _ in range(int(STOP_TIMEOUT / _STOP_INTERVAL)):
        try:
            with lock_folder(Path(home)):
                return
        except BlockingIOError:
            time.sleep(_STOP_INTERVAL)
    raise DinottyError(f"the daemon is still stopping after {STOP_TIMEOUT} seconds")
