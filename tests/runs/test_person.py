"""What a person is typing is neither run, lost, reordered nor given to a run's command."""

import pytest

from tests.harness.daemon import RpcError, until
from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only

WAIT = "sh -c 'echo started; until test -e go; do sleep 0.01; done'"


def by_hand(shell, keys):
    shell.call("pane.input", data=keys, byHand=True)


def half_type(shell, text="echo do not "):
    shell.output("")
    shell.call("pane.wait", prompt=True)
    by_hand(shell, text)
    shell.daemon.until_on_screen(shell.pane, text.strip())


def start(shell, command):
    with shell.daemon.connect() as control:
        items = control.subscribe("pane.stream", {"pane": shell.pane, "command": command})
        return next(item for item in items if "started" in item["text"])["block"]


@pytest.mark.parametrize("name", ["bash", "bash-legacy", "zsh", "fish", "pwsh", "nested"])
def test_keys_typed_during_a_run_finish_the_line_that_it_set_aside(open_shell, name, tmp_path):
    shell = open_shell("bash" if name == "nested" else name)
    if name == "nested":
        shell.run(need("dash"))
    shell.write("keepme", "")
    half_type(shell, "/bin/echo do not ")
    block = start(shell, WAIT)
    for keys in ("rm ", "keepme", "\r"):
        by_hand(shell, keys)
    shell.write("go", "")
    assert shell.result(block) == (0, "started\n")
    shell.daemon.until_on_screen(shell.pane, "\ndo not rm keepme")
    assert (tmp_path / "keepme").exists()


def test_keys_typed_before_a_password_is_asked_for_are_not_the_password(open_shell):
    shell = open_shell("bash")
    half_type(shell)
    block = start(shell, f"{WAIT}; read -s -p 'Password: ' word; echo got $word")
    by_hand(shell, "rm keepme")
    shell.write("go", "")
    assert shell.call("pane.wait", input=True)["reason"] == "waiting_input"
    shell.call("pane.wait", quiet=500)
    by_hand(shell, "hunter2\r")
    assert shell.result(block) == (0, "started\nPassword: got hunter2\n")
    shell.daemon.until_on_screen(shell.pane, "echo do not rm keepme")


def test_home_and_end_typed_during_a_run_move_within_the_line(open_shell):
    # As most set-ups of zsh do, it binds them only as they are sent in application mode.
    rc = (
        "bindkey -e; bindkey '\\eOH' beginning-of-line '\\eOF' end-of-line\n"
        "zle-line-init() { echoti smkx }; zle-line-finish() { echoti rmkx }\n"
        "zle -N zle-line-init; zle -N zle-line-finish"
    )
    shell = open_shell("zsh", rc=rc)
    half_type(shell, "cho one")
    block = start(shell, WAIT)
    for keys in ("\x1b[H", "e", "\x1b[F", " two\r"):
        by_hand(shell, keys)
    shell.write("go", "")
    assert shell.result(block) == (0, "started\n")
    shell.daemon.until_on_screen(shell.pane, "\none two")


def test_ctrl_c_gets_through_to_the_run(open_shell):
    shell = open_shell("bash")
    half_type(shell)
    block = start(shell, WAIT)
    by_hand(shell, "more")
    by_hand(shell, "\x03")
    assert shell.result(block)[0] == 130
    shell.daemon.until_on_screen(shell.pane, "echo do not more")


def test_a_run_waits_for_a_pause_in_the_typing(open_shell):
    shell = open_shell("bash")
    half_type(shell)
    with shell.daemon.connect() as control:
        control.send("pane.input", {"pane": shell.pane, "data": "x", "byHand": True})
        with pytest.raises(RpcError, match="a person is typing"):
            control.call("pane.run", {"pane": shell.pane, "command": "true", "timeout": 100})
    assert shell.run("echo after") == (0, "after\n")
    until(lambda: shell.screen().rstrip().endswith("echo do not x"))
