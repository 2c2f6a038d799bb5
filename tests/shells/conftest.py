from contextlib import ExitStack

import pytest

from tests.harness.shells import Shell


@pytest.fixture
def open_shell(module_daemon, tmp_path):
    """`open_shell(name, rc=, env=, cols=)`, with `tmp_path` as its home and folder."""
    with ExitStack() as stack:

        def open_shell(name, **options):
            shell = Shell(module_daemon, name, tmp_path, **options)
            stack.callback(shell.close)
            return shell

        yield open_shell
