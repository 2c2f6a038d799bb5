"""What macOS asks of an app that hosts shells. No Mac is needed."""

import plistlib
from pathlib import Path

import pytest

from dinotty_platform import autostart
from tests.harness.systems import posix_only

FILES = Path(__file__).parents[2] / "installer/macos"
# Apple's "Hardened Runtime" page: a signed app needs the entitlement as well as the usage string.
ENTITLEMENTS = {
    "AppleEvents": "automation.apple-events",
    "Calendars": "personal-information.calendars",
    "Camera": "device.camera",
    "Contacts": "personal-information.addressbook",
    "Location": "personal-information.location",
    "Microphone": "device.audio-input",
    "PhotoLibrary": "personal-information.photos-library",
}


def test_the_app_may_ask_for_what_its_programs_use():
    info, entitled = (
        plistlib.loads((FILES / name).read_bytes()) for name in ("Info.plist", "entitlements.plist")
    )
    assert info["NSLocalNetworkUsageDescription"]  # Apple's TN3179
    for resource, entitlement in ENTITLEMENTS.items():
        assert info[f"NS{resource}UsageDescription"]
        assert entitled[f"com.apple.security.{entitlement}"]


def test_the_login_item_belongs_to_the_app():
    agent = plistlib.loads(autostart.launch_agent(["dinotty"], {}))
    assert agent["AssociatedBundleIdentifiers"] == ["dev.dinotty.app"]


@posix_only
def test_no_login_item_names_a_translocated_app(monkeypatch, tmp_path):
    program = "/private/var/folders/x/T/AppTranslocation/1F2E/d/Dinotty.app/Contents/MacOS/dinotty"
    monkeypatch.setattr("sys.executable", program)
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(OSError, match="drag it to Applications"):
        autostart.set_enabled(True)
    assert not autostart.is_enabled()
