"""The operator's methods for the daemon itself: its state and its settings."""

import os
import shutil

from dinotty import __version__
from dinotty.api.declaration import Call, Route, method
from dinotty.api.recorded import notices
from dinotty.errors import Busy, InvalidRequest
from dinotty.protocol.admin import Restart, Settings, SettingsChange, Status, Stop, ViewerLink
from dinotty.protocol.base import Done, Request
from dinotty.protocol.spelling import to_dicts
from dinotty.terminal import COMPILED
from dinotty_platform.environment import own_command
from dinotty_platform.shells import find_shell


@method("daemon.status", None, example={})
async def status(call: Call, request: Request) -> Status:
    """Report the daemon's version, addresses and state."""
    services = call.services
    return Status(
        version=__version__,
        pid=os.getpid(),
        holder_pid=call.workspace.holder.pid,
        started_at=services.started_at,
        port=services.addresses.port,
        url=services.addresses.url,
        socket=services.addresses.socket,
        listen=services.addresses.tls,
        home=str(services.addresses.home),
        enabled=services.settings.current.open_api.enabled,
        token_storage=services.vault.global_location,
        config_error=services.settings.fault,
        panes=len(call.workspace.panes),
        compiled=COMPILED,
        notices=await notices(services),
    )


@method("daemon.stop", None, example={"force": True})
async def stop(call: Call, request: Stop) -> Done:
    """Close every pane and end the daemon. Refused while commands run, unless forced."""
    if not request.force and (running := call.workspace.running()):
        raise Busy("commands are still running:\n" + "\n".join(running))
    call.services.successor = None
    call.services.stop_requested.set()
    return Done()


@method("daemon.restart", None, example={})
async def restart(call: Call, request: Restart) -> Done:
    """Replace the daemon with a new one, which takes over every pane and running command."""
    services, program = call.services, request.program or own_command()
    if not services.owns_process:
        raise InvalidRequest("this daemon is part of another program, which cannot be restarted")
    if not os.path.isabs(program[0]) or not shutil.which(program[0]):
        raise InvalidRequest(f"program is not the full path of a program: {program[0]}")
    # The new daemon would refuse to start.
    services.settings.checked()
    commands = (
        each for pane in call.workspace.panes.values() for each in pane.recorder.commands.values()
    )
    if not request.force and (piped := [each.block.command for each in commands if each.piped]):
        raise Busy("a restart would break the pipes of these runs:\n" + "\n".join(piped))
    if not services.stop_requested.is_set():
        services.successor = program
        services.stop_requested.set()
    return Done()


@method("settings.get", None, Route("GET", "/api/settings"), example={})
async def get_settings(call: Call, request: Request) -> Settings:
    """Read the settings."""
    return call.services.settings.checked()


@method(
    "settings.update", None, Route("PUT", "/api/settings"), example={"openApi": {"enabled": True}}
)
async def update_settings(call: Call, request: SettingsChange) -> Settings:
    """Merge changes into the settings. What is left out stays, and null removes."""
    settings, shell = call.services.settings, request.shell
    if isinstance(shell, str) and shell != settings.current.shell:
        try:
            find_shell(shell)
        except (OSError, ValueError) as error:
            raise InvalidRequest(str(error)) from None
    await settings.update(to_dicts(request))
    return settings.checked()


@method("viewer.link", None, example={})
async def viewer_link(call: Call, request: Request) -> ViewerLink:
    """Make a one-time link to the viewer."""
    # Browsers send a fragment to no server, and leave it out of Referer.
    return ViewerLink(f"{call.services.addresses.url}/#code={call.services.sessions.new_code()}")
