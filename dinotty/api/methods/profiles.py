"""The operator's method for making a sandbox."""

import itertools

from dinotty.api.declaration import Call, Route, method
from dinotty.protocol.profiles import MakeSandbox, Profile, Sandbox, SavedProfile
from dinotty.protocol.spelling import to_dicts


@method(
    "profile.sandbox",
    None,
    Route("POST", "/api/sandboxes"),
    example={"name": "offline", "network": False},
)
async def make_sandbox(call: Call, request: MakeSandbox) -> SavedProfile:
    """Try a sandbox's guards, and save it as a profile. No other profile is changed."""
    sandbox = Sandbox(request.write, request.hide, request.network)
    await call.workspace.known_profiles.check(sandbox)
    wanted, taken = Profile(sandbox=sandbox), call.services.settings.checked().profiles
    names = itertools.chain([request.name], (f"{request.name}-{n}" for n in itertools.count(2)))
    name = next(each for each in names if taken.get(each, wanted) == wanted)
    await call.services.settings.update({"profiles": {name: {"sandbox": to_dicts(sandbox)}}})
    return SavedProfile(name)
