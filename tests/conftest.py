"""Fixtures that give a test real daemons, and fail it if one of them logs a traceback."""

import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.harness.daemon import DaemonProcess
from tests.harness.shells import Shell

SWITCH_ON = "[open_api]\nenabled = true\n"
# What `--quick` runs: the code that does no I/O, and the main paths through a real daemon.
QUICK = (
    *("terminal/", "history/", "rendering/", "pane/", "test_masking", "test_settings"),
    *("access/test_gate", "access/test_audit", "access/test_token", "workspace/test_layout"),
    *("api/test_examples", "api/test_blocks", "api/test_scopes", "api/test_wait_for_any"),
    *("shells/test_cases", "runs/test_waiting", "server/web/test_http", "server/web/test_routes"),
    *("cli/test_parsing", "cli/test_run.", "agents/test_mcp_waits", "docs/test_pages"),
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the core's tests, in a minute")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("--quick") and collection_path.match("test_*.py"):
        name = collection_path.relative_to(Path(__file__).parent).as_posix()
        return None if name.startswith(QUICK) else True
    return None


def _stop(daemon):
    if daemon.process:
        daemon.stop()
    assert "Traceback" not in daemon.log, daemon.log


def _daemons(tmp_path_factory):
    with ExitStack() as stack:

        def make(*arguments, env=None, config=SWITCH_ON, start=True):
            daemon = DaemonProcess(tmp_path_factory.mktemp("d"), arguments, env, config)
            stack.callback(_stop, daemon)
            return daemon.start() if start else daemon

        yield make


@pytest.fixture
def make_daemon(tmp_path_factory):
    """`make_daemon(*arguments, env=, config=, start=)`. With `config=None` there is no file."""
    yield from _daemons(tmp_path_factory)


@pytest.fixture
def daemon(make_daemon):
    """A daemon of the test's own, with the switch on and no pane."""
    return make_daemon()


@pytest.fixture(scope="module")
def make_module_daemon(tmp_path_factory):
    yield from _daemons(tmp_path_factory)


@pytest.fixture(scope="module")
def module_daemon(make_module_daemon):
    """A daemon that a module's tests share, which spares each the time of a start."""
    return make_module_daemon()


@pytest.fixture
def bash(module_daemon):
    """A new bash pane at its first prompt."""
    if sys.platform == "win32":
        pytest.skip("these commands are written for a POSIX system")
    pane = module_daemon.open_pane("bash")
    module_daemon.run(pane, "PS1='ready> '")
    module_daemon.until_at_prompt(pane)
    yield pane
    module_daemon.request("DELETE", f"/api/tabs/{_tab_of(module_daemon, pane)}")


@pytest.fixture
def call(module_daemon, bash):
    """Calls a method on that pane."""
    return lambda method, **params: module_daemon.call(method, {"pane": bash, **params})


def _tab_of(daemon, pane):
    sessions = daemon.call("session.list")["sessions"]
    return next((each["tab"] for each in sessions if each["pane"] == pane), "closed")


@pytest.fixture
def open_shell(module_daemon, tmp_path):
    """`open_shell(name, rc=, env=, cols=)`, with `tmp_path` as its home and folder."""
    with ExitStack() as stack:

        def open_shell(name, **options):
            shell = Shell(module_daemon, name, tmp_path, **options)
            stack.callback(shell.close)
            return shell

        yield open_shell
