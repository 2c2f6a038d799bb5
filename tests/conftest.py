"""Fixtures that give a test real daemons, and fail it if one of them logs a traceback."""

from contextlib import ExitStack

import pytest

from tests.harness.daemon import DaemonProcess

SWITCH_ON = "[open_api]\nenabled = true\n"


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
