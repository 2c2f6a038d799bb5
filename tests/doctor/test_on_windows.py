"""`dinotty doctor` with Windows's shells."""

import json
import os
import subprocess

import pytest

from tests.harness.cli import COMMAND
from tests.harness.systems import WINE, windows_only

pytestmark = windows_only


@pytest.mark.timeout(300)
def test_it_passes(tmp_path):
    env = os.environ | {"DINOTTY_HOME": str(tmp_path)}
    report = tmp_path / "report.json"
    # Not a pipe, which Wine's desktop process would inherit and keep open.
    with report.open("wb") as file:
        done = subprocess.run([*COMMAND, "doctor", "--json"], env=env, stdout=file, timeout=240)
    checks = {check["name"]: check for check in json.loads(report.read_bytes())["checks"]}
    assert done.returncode == 0, [each for each in checks.values() if each["status"] == "failed"]
    assert {
        checks[name]["status"] for name in ("pty", "socket", "keyring", "history", "restart")
    } == {"ok"}
    for shell in ("cmd", "pwsh"):
        failed = [name for name, passed in checks[shell]["probes"].items() if not passed]
        # Wine ends a shell at Ctrl+C.
        assert failed in ([], ["Ctrl+C"] if WINE else []), checks[shell]
