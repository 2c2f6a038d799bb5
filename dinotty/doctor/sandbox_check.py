"""Tries the sandbox's guards as a daemon does before its first sandboxed pane."""

import asyncio
from contextlib import suppress

from dinotty import settings
from dinotty.doctor.report import Finding
from dinotty.doctor.trial import Trial
from dinotty.errors import DinottyError
from dinotty.protocol.profiles import Profile, Sandbox
from dinotty.workspace.profiles import Profiles
from dinotty_platform.sandbox.entry import find_tool
from dinotty_platform.sandbox.plan import SandboxError

_CURE = "Mend that, or use a profile with a container. docs/profiles.md has recipes."


def check_sandbox(trial: Trial) -> Finding:
    configured: dict[str, Profile] = {}
    with suppress(DinottyError):  # The check of the settings reports that.
        configured = settings.load(trial.users_home / settings.FILE_NAME).profiles
    own = [profile.sandbox for profile in configured.values() if profile.sandbox]
    try:
        find_tool()
    except SandboxError as error:
        if not own:
            return Finding("sandbox", "ok", f"No profile needs one, and there is none: {error}.")
    try:
        guards = asyncio.run(_guards(Profiles(lambda: configured), own or [Sandbox(network=False)]))
    except DinottyError as error:
        return Finding("sandbox", "warning", f"For a new pane, {error}.", _CURE)
    detail = f"All {len(guards)} of its guards hold on decoy files and sockets."
    return Finding("sandbox", "ok", detail, probes=dict.fromkeys(guards, True))


async def _guards(profiles: Profiles, sandboxes: list[Sandbox]) -> list[str]:
    for sandbox in sandboxes:
        await profiles.check(sandbox)
    return list(dict.fromkeys(guard for held in profiles.guards.values() for guard in held))
