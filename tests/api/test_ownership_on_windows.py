"""Telling an idle pane from one with a background job, where there are no sessions."""

import sys

import pytest

from tests.harness.systems import windows_only

pytestmark = windows_only

# Wine splits a shell's marks at the end of a row.
WIDE = 1000
SLEEP = "import time; time.sleep(600)"


@pytest.mark.parametrize("shell", ["cmd", "pwsh"])
def test_an_idle_shell_has_no_jobs(daemon, shell):
    pane = daemon.open_pane(shell, cols=WIDE)
    daemon.run(pane, "echo hi")
    assert daemon.call("pane.jobs", {"pane": pane})["jobs"] == []


def test_a_background_job_keeps_a_token_from_closing_the_pane(daemon):
    pane = daemon.open_pane("pwsh", cols=WIDE)
    daemon.run(pane, f"""Start-Process -NoNewWindow '{sys.executable}' '-c "{SLEEP}"'""")
    assert daemon.call("pane.jobs", {"pane": pane})["jobs"]
    tab = daemon.call("pane.get", {"pane": pane})["tab"]
    refusal = daemon.request("DELETE", f"/api/tabs/{tab}", token=daemon.agent_token("kill"))
    assert refusal.status == 409


def test_the_command_line_in_an_agents_command_has_only_its_rights(daemon):
    pane, token = daemon.open_pane("cmd", cols=WIDE), daemon.agent_token("read", "write")
    show = f'"{sys.executable}" -m dinotty token show'
    assert "only the operator" in daemon.run(pane, show, token=token)["stdout"]
    assert daemon.token in daemon.run(pane, show)["stdout"]
