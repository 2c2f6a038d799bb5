"""Import this `module_daemon` to give a module's tests the process inspection of Windows."""

import pytest

from tests.harness import other_signals


@pytest.fixture(scope="module")
def module_daemon(make_module_daemon):
    daemon = make_module_daemon(start=False)
    daemon.wrapper = other_signals.wrapper("windows")
    return daemon.start()
