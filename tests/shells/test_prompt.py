"""What a person at the prompt sees and keeps, and the blocks that their commands become."""

import pytest

from tests.harness.daemon import until
from tests.harness.shells import ALL, BASHES, BOURNE

every_shell = pytest.mark.parametrize("name", ALL)
PROMPT = {
    "sh": "PS1=$'top\\nready> '",
    "fish": "set fish_greeting; function fish_prompt; echo top; echo 'ready> '; end",
}
VI = {"bash": "set -o vi", "zsh": "bindkey -v", "fish": "fish_vi_key_bindings"}
LEFT, UP = "\x02", "\x10"


def rows(shell):
    return [row.rstrip() for row in shell.screen().rstrip().split("\n")]


@every_shell
def test_the_screen_shows_the_real_command(open_shell, name):
    shell = open_shell(name, rc=PROMPT, rows=8)
    for word in "abcde":  # The later ones scroll the screen.
        shell.output(f"echo {word}")
        expected = ["top", f"ready> echo {word}", word, "top", "ready>"]
        until(lambda: rows(shell)[-5:] == expected, f"{expected} on the screen")  # noqa: B023
    shell.output("true '\x1b[2J\x07'")
    assert "true '^[[2J^G'" in shell.screen()
    assert "dinotty" not in shell.screen()


@every_shell
def test_a_pane_narrower_than_its_prompt_works(open_shell, name):
    shell = open_shell(name, rc=PROMPT, cols=5, rows=2)
    for _ in range(3):
        assert shell.run("echo longer than a row") == (0, "longer than a row\n")


@every_shell
def test_the_history_holds_the_real_command(open_shell, name):
    shell = open_shell(name)
    shell.output("echo kiwi")
    assert shell.enter(UP) == ("echo kiwi", 0, "kiwi\n")
    shell.run("echo 'open")
    history = shell.output("history | cat")
    assert "_dy" not in history
    assert "dinotty" not in history


@every_shell
def test_typed_commands_become_blocks(open_shell, name):
    hooks = {
        "bash": "PROMPT_COMMAND='echo hook'; PS0='before\\n'",
        "zsh": "precmd() { echo hook }; preexec() { echo before }",
        "fish": "function hook --on-event fish_preexec --on-event fish_postexec; echo hook; end",
    }
    shell = open_shell(name, rc=hooks)
    assert shell.run("printf job") == (0, "job")
    assert shell.enter("printf '%s;é' 1") == ("printf '%s;é' 1", 0, "1;é")
    assert shell.enter("sh -c 'exit 3'") == ("sh -c 'exit 3'", 3, "")


@pytest.mark.parametrize("name", BASHES)
@pytest.mark.parametrize("rc", ["HISTCONTROL=ignoreboth:erasedups", "set +o history"])
def test_typed_commands_are_named_without_the_history(open_shell, name, rc):
    shell = open_shell(name, rc=rc)
    shell.output("echo job")
    for line in ["echo a", " echo b", "(echo c)", "(echo c)", "echo a"]:
        assert shell.enter(line)[0] == line.strip()


@pytest.mark.parametrize("name", BOURNE)
def test_nothing_runs_at_a_continuation_prompt(open_shell, name):
    shell = open_shell(name, rc="PS2='more> '")
    shell.output("")
    shell.type("echo 'a\r", shows="more>")
    request = {"command": "echo no", "timeout": 200}
    assert shell.daemon.request("POST", f"/api/sessions/{shell.pane}/run", request).status == 409
    assert shell.enter("b'") == ("echo 'a\nb'", 0, "a\nb\n")


@every_shell
def test_a_half_typed_line_is_neither_run_nor_lost(open_shell, name):
    shell = open_shell(name)
    shell.output("")
    shell.type(f"echo éc{LEFT}", shows="echo éc")
    for _ in range(2):
        assert shell.run("echo job") == (0, "job\n")
    shell.until_editing("echo éc")
    # bash 3.2 keeps the line, but not the place in it.
    line = shell.enter("b")[2]
    is_legacy = shell.output('echo "$__dinotty_version"') == "302\n"
    assert line == ("écb\n" if is_legacy else "ébc\n")
    assert shell.run("echo 3") == (0, "3\n")
    assert shell.enter("echo 4") == ("echo 4", 0, "4\n")


@every_shell
@pytest.mark.parametrize("state", ["search", "escape", "vi-command"])
def test_a_line_survives_the_editor_s_other_states(open_shell, name, state):
    shell = open_shell(name, rc=VI if state == "vi-command" else None)
    shell.output("echo old one")
    shell.output("echo job")
    shell.call("pane.wait", prompt=True)  # Until then the terminal itself would take Ctrl+R.
    shell.type("\x12old" if state == "search" else "echo old one")
    shell.until_editing("old one")
    if state != "search":
        shell.type("\x1b")
    assert shell.run("echo job") == (0, "job\n")
    shell.until_editing("old one")
    assert shell.enter("")[1:] == (0, "old one\n")


@every_shell
def test_ctrl_c_in_a_slow_prompt_does_not_strand_the_pane(open_shell, name):
    slow = "sh -c 'if rm slow 2>/dev/null; then echo dawdling >&2; exec sleep 300; fi'"
    rc = {
        "bash": f"theme() {{ {slow}; PS1='> '; }}; PROMPT_COMMAND=theme",
        "zsh": f"theme() {{ {slow} }}; precmd_functions=(theme)",
        "fish": f"function fish_prompt; {slow}; echo '> '; end",
    }
    shell = open_shell(name, rc=rc)
    shell.output("touch slow")
    shell.daemon.until_on_screen(shell.pane, "dawdling")
    shell.type("\x03")
    assert shell.run("echo next") == (0, "next\n")


@every_shell
def test_the_run_key_alone_runs_nothing(open_shell, name):
    shell = open_shell(name)
    shell.output("echo once >>log")
    shell.type("\x1b[24;8~")
    assert shell.output("cat log") == "once\n"
    assert "_dy" not in shell.output("history | cat") + shell.screen()


@pytest.mark.parametrize("name", ["bash", "bash-4.4", "zsh", "fish"])
def test_a_line_comes_back_in_vi_s_command_mode(open_shell, name):
    shell = open_shell(name, rc=VI)
    shell.output("")
    shell.daemon.until_at_prompt(shell.pane)
    shell.type("echo abc\x1b", shows="echo abc")
    assert shell.run("echo job") == (0, "job\n")
    shell.until_editing("echo abc")
    assert shell.enter("x")[2] == "ab\n"


@pytest.mark.parametrize(
    ("name", "rc"),
    [("bash", "HISTIGNORE='ls:echo pw*'"), ("zsh", "HISTORY_IGNORE='(ls|echo pw*)'")],
)
def test_what_the_shell_keeps_out_of_its_history_is_not_stored(open_shell, name, rc):
    shell = open_shell(name, rc=rc)
    shell.output("echo pw1")
    shell.enter("echo pw2")
    shell.output("echo kept")
    assert [block["command"] for block in shell.call("history.list")["blocks"]] == ["echo kept"]
