"""Consent and secrets in cmd and PowerShell, with Windows's own keyring."""

from contextlib import suppress
from pathlib import Path

import pytest

from tests.harness.consent import Agent, ok
from tests.harness.daemon import until
from tests.harness.systems import windows_only

pytestmark = windows_only

# Wine splits a shell's marks at the end of a row.
WIDE = 1000
VALUE = "sk-Zq7vK2mXw9Lp4RtY"
PRINT = {"cmd": "echo %KEY%", "pwsh": "echo $env:KEY"}


@pytest.fixture(scope="module")
def daemon(make_module_daemon):
    daemon = make_module_daemon(env={"PYTHON_KEYRING_BACKEND": None, "DINOTTY_TOKEN": "a" * 64})
    request = "PUT", "/api/secrets/KEY", {"value": VALUE}
    # The first use loads the keyring's backend, which can take longer than a call waits.
    until(lambda: daemon.request(*request).status != 409, "the keyring")
    assert daemon.ok(*request)["stored_in"] == "keyring"
    yield daemon
    daemon.ok("DELETE", "/api/secrets/KEY")


@pytest.mark.parametrize("shell", PRINT)
def test_a_run_asks_gets_its_secret_and_is_masked(daemon, shell):
    agent, pane = Agent(daemon, ask=True, allow=["echo"]), daemon.open_pane(shell, cols=WIDE)
    assert ok(agent.run(pane, "echo hi"))["stdout"] == "hi\n"
    asked = agent.allowed(agent.run(pane, PRINT[shell], secrets=["KEY"]))
    assert asked["stdout"] == "[secret:KEY]\n"
    assert "secret:" not in daemon.run(pane, PRINT[shell])["stdout"]
    assert "[secret:KEY]" in daemon.run(pane, PRINT[shell], secrets=["KEY"], pipes=True)["stdout"]
    refused = agent.send(pane, "mkdir made")
    agent.answer(allow=False)
    assert refused.result().status == 403
    assert VALUE not in daemon.screen(pane)


@pytest.mark.parametrize(("shell", "ask"), [("cmd", "set /p a=Name?"), ("pwsh", "Read-Host Name")])
def test_a_secret_is_in_no_file_during_its_run(daemon, shell, ask):
    pane = daemon.open_pane(shell, cols=WIDE)
    daemon.run(pane, ask, secrets=["KEY"], until="Name")
    for path in filter(Path.is_file, daemon.home.rglob("*")):
        with suppress(PermissionError):  # The daemon's lock.
            data = path.read_bytes()
            assert VALUE.encode() not in data.replace(b"\0", b""), path


def test_a_secret_is_typed_into_powershells_hidden_prompt(daemon):
    agent, pane = Agent(daemon, ask=True, secrets=["KEY"]), daemon.open_pane("pwsh", cols=WIDE)
    command = "(Read-Host Password -AsSecureString).Length"
    agent.allowed(agent.run(pane, command, return_on_input=True))
    assert ok(agent.keys(pane, secret="KEY", wait=True))["stdout"].split()[-1] == str(len(VALUE))
