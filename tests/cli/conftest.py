"""A daemon for each module, emptied of panes after each test."""

import pytest

from tests.harness.cli import Cli


@pytest.fixture
def cli(module_daemon):
    yield Cli(module_daemon)
    for tab in module_daemon.call("tab.list")["tabs"]:
        module_daemon.call("tab.close", {"tab": tab["tab"]})


@pytest.fixture
def pane(cli):
    """The active pane: bash, or cmd on Windows."""
    return cli.daemon.open_pane()
