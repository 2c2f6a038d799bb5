"""Quoting a program's arguments for a pane's shell."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty_platform.shell_words import join
from tests.harness.programs import need
from tests.harness.systems import posix_only

WORDS = st.lists(st.text("a1-.=:,+@%'\"\\ \n\t$`*?~{}[]()#!;&|<>^é", max_size=6), min_size=20)


@posix_only
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "dash"])
@settings(derandomize=True, max_examples=10, deadline=None)
@given(words=WORDS)
def test_the_real_shell_hands_each_word_on_unchanged(tmp_path_factory, shell, words):
    command = join(["printf", "%s\\0", *words], shell)
    env = {"HOME": str(tmp_path_factory.getbasetemp()), "LANG": "C.UTF-8"}
    done = subprocess.run([need(shell), "-c", command], env=env, capture_output=True, check=True)
    assert done.stdout.decode().split("\0")[:-1] == words


@pytest.mark.parametrize(
    ("shell", "words", "command"),
    [
        ("bash", ["git", "commit", "-m", "Fix it", "--x=1"], "git commit -m 'Fix it' --x=1"),
        ("pwsh", ["Get-Item", "-Path", "it's"], "Get-Item -Path 'it''s'"),
        ("pwsh", ["my tool", "-Da.b"], "& 'my tool' '-Da.b'"),
        ("cmd", ["my tool", "a b", "x&y", "%OS%"], '"my tool" ^"a b^" x^&y ^%^OS^%'),
    ],
)
def test_only_what_needs_it_is_quoted(shell, words, command):
    assert join(words, shell) == command


def test_cmd_cannot_take_a_line_break():
    with pytest.raises(ValueError, match="line break"):
        join(["echo", "a\nb"], "cmd")
