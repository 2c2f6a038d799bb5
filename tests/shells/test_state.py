"""What a new bash is given of the state that the old one has sent."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty_platform.shells.bash import Bash
from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only

PIECES = ["\n", "'", '"', "\\", "$", "$'", "a", "\ndeclare -- UID=1\n", "\n__dinotty_a ()"]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["bash", "bash-4.4"]))
def test_any_value_is_restored_and_the_shell_s_own_variables_are_not(tmp_path_factory, value, name):
    def output(code, *arguments):
        done = subprocess.run([need(name), "-c", code, "-", *arguments], capture_output=True)
        assert done.stderr == b""
        return done.stdout

    state = output('v=$1; list=("$1" b); __dinotty_secret=$1; declare -p', value)
    code = Bash("bash", tmp_path_factory.getbasetemp(), "secret").restoring_code(state)
    shown = output(code + b'printf %s "$v|${list[0]}|${__dinotty_secret-unset}"')
    assert shown.decode() == f"{value}|{value}|unset"
