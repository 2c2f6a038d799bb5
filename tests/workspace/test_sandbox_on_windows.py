"""Windows has no sandbox, and says what to use instead."""

from tests.harness.cli import Cli
from tests.harness.systems import windows_only

pytestmark = windows_only


def test_a_sandbox_is_refused_and_no_token_is_made(daemon):
    refusal = Cli(daemon).fails(1, "token", "create", "boxed", "--sandbox", ".")
    assert "WSL" in refusal
    assert daemon.call("token.list")["tokens"] == []
