"""What is typed into a shell that has no injector is safe to type, and says what was meant."""

import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty_platform.shells import typed
from dinotty_platform.shells.base import Run
from tests.harness.programs import need
from tests.harness.systems import posix_only

# A CR before a line end is taken for a CRLF, and dropped.
texts = st.text(
    st.characters(codec="utf-8", exclude_characters="\0\r") | st.sampled_from("'\\!%\n-~")
)
long_texts = st.builds(lambda text, times: text * times, texts, st.integers(1, 300))


@settings(derandomize=True, deadline=None)
@given(long_texts, st.sampled_from([typed.Dialect.POSIX, typed.Dialect.FISH]))
def test_the_keys_are_short_printable_lines(command, dialect):
    keys = typed.keys_for(Run(1, command, command, {"A": command}), "secret", dialect)
    for sent in (keys.at_prompt.rpartition(typed.CLEAR_LINE)[2], keys.answer()):
        assert re.fullmatch(rb"(?:[ \"-}]{1,1000}\n)+", sent)


@pytest.mark.parametrize("dialect", typed.Dialect)
def test_env_is_not_among_the_keys_for_the_prompt(dialect):
    def at_prompt(value):
        return typed.keys_for(Run(1, "true", env={"KEY": value}), "secret", dialect).at_prompt

    assert at_prompt("plum") == at_prompt("kiwi")


def output_of(command):
    """A session of its own gives the shell no terminal, so its marks go nowhere."""
    keys = typed.keys_for(Run(1, command), "secret")
    result = subprocess.run(
        [need("dash"), "-c", keys.at_prompt.rpartition(typed.CLEAR_LINE)[2]],
        input=keys.answer(),
        capture_output=True,
        start_new_session=True,
    )
    return result.stdout.decode()


@posix_only
@settings(derandomize=True, max_examples=20, deadline=None)
@given(long_texts)
def test_the_shell_gets_the_very_text(text):
    assert output_of(f"cat <<'THE_END'\n.{text}\nTHE_END") == f".{text}\n"


@pytest.mark.parametrize(
    ("run", "cause"),
    [(Run(1, "a\0"), "NUL"), (Run(1, "a", env={"A;b": ""}), "not a variable name")],
)
def test_a_run_that_no_shell_can_take_is_refused(run, cause):
    with pytest.raises(ValueError, match=cause):
        typed.keys_for(run, "secret")
