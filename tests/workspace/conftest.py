import sys

import pytest


@pytest.fixture
def bash(module_daemon):
    """A new bash pane at its first prompt."""
    if sys.platform == "win32":
        pytest.skip("these commands are written for a POSIX system")
    pane = module_daemon.open_pane("bash")
    module_daemon.run(pane, "PS1='ready> '")
    yield pane
    module_daemon.request("DELETE", f"/api/tabs/{_tab_of(module_daemon, pane)}")


@pytest.fixture
def call(module_daemon, bash):
    """Calls a method on that pane."""
    return lambda method, **params: module_daemon.call(method, {"pane": bash, **params})


def _tab_of(daemon, pane):
    sessions = daemon.call("session.list")["sessions"]
    return next((each["tab"] for each in sessions if each["pane"] == pane), "closed")
