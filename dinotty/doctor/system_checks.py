"""Checks of what Dinotty needs from the system: its files, sockets, PTYs, keyring and tray."""

import os
import secrets
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from dinotty import __version__, settings
from dinotty.client import Client
from dinotty.client.connection import connect
from dinotty.doctor.report import REPORT_IT, Finding
from dinotty.doctor.trial import Trial
from dinotty.errors import DinottyError, Unreachable
from dinotty.server import ports
from dinotty_platform import autostart, desktop, paths
from dinotty_platform.environment import own_command
from dinotty_platform.secrets import SecretStore

# Seconds for an answer that should come at once.
PATIENCE = 10


def check_settings(home: Path) -> tuple[Finding, settings.Settings]:
    """The settings are the defaults if the user's cannot be read."""
    path = home / settings.FILE_NAME
    try:
        loaded = settings.load(path)
    except DinottyError as error:
        cause = f"{path} cannot be used, and the Open API stays off until it can."
        cure = "Correct the file, or delete it for the defaults."
        return Finding("settings", "warning", cause, cure, str(error)), settings.Settings()
    switch = "on" if loaded.open_api.enabled else "off until `dinotty enable`"
    detail = f"The home is {os.path.realpath(home)}. The Open API is {switch}."
    return Finding("settings", "ok", detail), loaded


def check_users_daemon(home: Path, port: int) -> Finding:
    """That it answers or, if none runs, that nothing stands in the way of its start."""
    try:
        with connect(paths.control_address(str(home))) as connection:
            status = connection.call("daemon.status", timeout=PATIENCE)
    except Unreachable:
        return _check_room_to_start(home, port)
    except (DinottyError, TimeoutError):
        cause = "Your daemon is running, but does not answer."
        return Finding("daemon", "failed", cause, "End its process, and start it again.")
    if status["version"] != __version__:
        cause = f"Your daemon is version {status['version']}, and this is {__version__}."
        return Finding("daemon", "warning", cause, "Run `dinotty restart`.")
    return Finding("daemon", "ok", f"Yours is running on {status['url']}.")


def _check_room_to_start(home: Path, port: int) -> Finding:
    nearest = next(folder for folder in (home, *home.parents) if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        cause = f"Yours cannot start: {nearest} is not a folder that you may write to."
        return Finding("daemon", "failed", cause, "Set DINOTTY_HOME to a folder of your own.")
    try:
        for listener in ports.listen_on_loopback(port):
            listener.close()
    except DinottyError as error:
        cure = "End that program, or choose another port with `--port` or in config.toml."
        return Finding("daemon", "warning", f"Yours is not running, and {error}.", cure)
    return Finding("daemon", "ok", f"Yours is not running. Port {port} is free for it.")


def check_sockets(trial: Trial) -> Finding:
    try:
        with connect(trial.address) as connection:
            url = connection.call("daemon.status", timeout=PATIENCE)["url"]
        with closing(HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)) as http:
            http.request("GET", "/")
            if (status := http.getresponse().status) != HTTPStatus.OK:
                raise HTTPException(f"the viewer's page gave status {status}")
    except (DinottyError, OSError, HTTPException) as error:
        cure = "Let Dinotty through your firewall or security software on 127.0.0.1."
        return Finding("socket", "failed", f"A new daemon cannot be reached: {error}.", cure)
    return Finding("socket", "ok", "A new daemon answers on its control socket and over HTTP.")


def check_pty(trial: Trial) -> Finding:
    try:
        with Client(trial.address) as client:
            pane = client.open_pane(argv=[*own_command(), "--version"])
            waited = pane.wait(exit=True, timeout=PATIENCE * 1000)
            screen = "\n".join(pane.read().lines)
    except DinottyError as error:
        cure = "Close some terminals, in case none is free. If that does not help: " + REPORT_IT
        return Finding("pty", "failed", f"A pseudo-terminal cannot be opened: {error}.", cure)
    if waited.exit_code != 0 or __version__ not in screen:
        cause = "A program on a pseudo-terminal does not give its output and exit status."
        cure = "Reinstall Dinotty, and check that no antivirus has removed a file of it."
        return Finding("pty", "failed", cause, cure, screen)
    return Finding("pty", "ok", "A program on a pseudo-terminal gives its output and exit status.")


def check_keyring(home: Path, folder: Path) -> Finding:
    """Stores an entry under the name of `folder`, and removes it. May wait for an unlock dialog."""
    store, name, value = SecretStore(folder), "doctor", secrets.token_hex(8)
    try:
        is_needed = "keyring" in SecretStore(home).locations().values()
        store.set(name, value)
        try:
            place, kept = store.locations()[name], store.get(name) == value
        finally:
            store.delete(name)
    except OSError as error:
        return keyring_unusable(f"{error}.")
    if not kept:
        return keyring_unusable("The OS keyring does not give back what it was given.")
    if place == "file" and is_needed:
        cause = "Your tokens are in an OS keyring that this session cannot reach."
        cure = "Start Dinotty from your desktop, or give the global token in DINOTTY_TOKEN."
        return Finding("keyring", "warning", cause, cure)
    if place == "file":
        return Finding("keyring", "ok", "There is none, so tokens go to an owner-only file.")
    return Finding("keyring", "ok", "It stores a secret and gives it back.")


def keyring_unusable(cause: str) -> Finding:
    cure = "Unlock it, or give the global token in DINOTTY_TOKEN. HTTP needs one of the two."
    return Finding("keyring", "warning", cause, cure)


def check_tray() -> Finding:
    """Call it on the main thread. No icon is shown."""
    if autostart.is_temporary_place(own_command()[0]):
        cause = "The app runs from a temporary path, which a login item or an agent would lose."
        return Finding("tray", "warning", cause, autostart.MOVE_THE_APP)
    if not desktop.has_display():
        return Finding("tray", "ok", "There is no display, so Dinotty serves without an icon.")
    from dinotty.desktop.icon import draw_icon
    from dinotty_platform.tray import NoTray, Tray

    def give_up(reason: str) -> None:
        raise NoTray(reason)

    try:
        Tray("Dinotty", draw_icon(16)).wait_for_host(give_up)
    except NoTray as error:
        cure = "Start it in a desktop with a system tray. `dinotty viewer` works without one."
        return Finding("tray", "warning", f"There can be no icon: {error}.", cure)
    return Finding("tray", "ok", "The desktop takes an icon.")
