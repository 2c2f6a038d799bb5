"""A pane still gives true answers after its shell has lost a mark, or all its hooks."""

import psutil
import pytest

from tests.harness.programs import need
from tests.harness.shells import ALL, BASHES, Shell


def assert_answers(shell):
    assert shell.run("sh -c 'echo a; exit 3'", timeout=20_000) == (3, "a\n")
    assert shell.run("cd /usr") == (0, "")
    assert shell.output("pwd") == "/usr\n"


@pytest.mark.parametrize(
    ("name", "upset"),
    [
        *((name, "unset PROMPT_COMMAND; PS1='new$ '") for name in BASHES),
        *((name, "PROMPT_COMMAND=(true) PS1='new> '") for name in BASHES),
        ("bash", "unset PROMPT_COMMAND PS0 PS1"),
        ("bash", "PROMPT_COMMAND=(\"$PROMPT_COMMAND\"); PS1='new> '"),
        ("zsh", "precmd_functions=() preexec_functions=(); unfunction precmd; PS1='new> '"),
        ("zsh", "precmd_functions=(); zle -D zle-line-init"),
        ("fish", "functions --erase fish_prompt"),
    ],
)
def test_a_typed_command_removes_the_hooks(open_shell, name, upset):
    shell = open_shell(name)
    shell.output("")
    shell.type(f"{upset}; echo gone$?\r".replace("$?", "0" if name == "fish" else "$?"), "gone0\n")
    assert_answers(shell)


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
@pytest.mark.parametrize("other", ["dash", "bash --norc", "zsh -f", "fish --no-config"])
def test_an_rc_file_ends_in_another_shell(open_shell, name, other):
    need(other.split()[0])
    assert_answers(open_shell(name, rc=f"exec {other}"))


def test_the_end_of_a_prompt_goes_unmarked(open_shell):
    shell = open_shell("bash")
    shell.output("")
    # As when Ctrl-C discards the mark.
    shell.type("__dinotty_mark=$'\\001\\e]0;'; echo gone$?\r", "gone0\n")
    assert shell.run("sh -c 'echo a; exit 3'") == (3, "a\n")


@pytest.mark.parametrize("name", ALL)
def test_ctrl_c_on_the_heels_of_a_run_does_not_hide_that_it_began(open_shell, name):
    shell = open_shell(name)
    shell.output("")
    assert shell.call("pane.wait", prompt=True)["reason"] == "prompt"
    process = psutil.Process(shell.call("pane.get")["pid"])
    with shell.daemon.connect() as control:
        process.suspend()
        run = control.send("pane.run", {"pane": shell.pane, "command": "sleep 0.1"})
        control.send("pane.input", {"pane": shell.pane, "data": "\x03"})
        assert control.call("block.list", {"pane": shell.pane})["blocks"][0]["state"] == "pending"
        process.resume()
        assert control.result(run)["method"] == "shell_integration"


def test_a_prompt_is_found_though_the_terminal_lags_behind_the_shell(make_daemon, tmp_path):
    lagging = """
import time
from dinotty.terminal import terminal
terminal.SLICE, work = 0, terminal.Terminal.work
terminal.Terminal.work = lambda self: (time.sleep(0.02), work(self))
"""
    (tmp_path / "sitecustomize.py").write_text(lagging)
    shell = Shell(make_daemon(env={"PYTHONPATH": tmp_path}), "bash", tmp_path)
    shell.output("")
    shell.type("unset PROMPT_COMMAND PS0 PS1; echo gone$?\r", "gone0\n")
    assert shell.run("sh -c 'echo a; exit 3'", timeout=20_000) == (3, "a\n")
