"""A run that ends its shell, and shells whose hooks cannot take runs."""

import pytest

from tests.harness.daemon import RpcError, until
from tests.harness.programs import need
from tests.harness.shells import ALL, BOURNE
from tests.harness.systems import posix_only

pytestmark = posix_only


@pytest.mark.parametrize("name", ["bash", "zsh", "dash"])
@pytest.mark.parametrize(("command", "status"), [('"$QUIT"', 5), ("kill -9 $$", 137)])
def test_a_run_that_ends_the_shell_gets_a_new_one_in_its_folder(open_shell, name, command, status):
    shell = open_shell(name)
    shell.write("sub/lib.sh", "quit() { exec sh -c 'exit 5'; }; QUIT=quit")
    shell.output("cd sub")
    shell.output(". ./lib.sh")
    pid = shell.output("echo $$")
    reply = shell.call("pane.run", command=command)
    assert (reply["exitCode"], reply["shellRestarted"]) == (status, True)
    after = shell.call("pane.run", command="echo ${PWD##*/}")
    assert (after["stdout"], "shellRestarted" in after) == ("sub\n", False)
    assert shell.output("echo $$") != pid


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("how", ["run", "typed"])
def test_the_new_shell_has_the_state_of_the_old(open_shell, name, how):
    shell = open_shell(name, rc={"sh": "export MODE=rc GONE=rc", "fish": "set -gx MODE rc"})
    changes = {
        "sh": "export MODE=new; unset GONE; v=$'a\\n\\'b'; list=(p 'q r'); f() { echo f; }; ",
        "fish": "set -gx MODE new; set v a\\n\\'b; set list p 'q r'; function f; echo f; end; ",
    }
    shell.output("")
    (shell.run if how == "run" else shell.enter)(
        shell.choose(changes) + "alias g='echo g'; cd /usr"
    )
    reply = shell.daemon.run(shell.pane, "exec sh -c 'exit 3'", cwd="/", env={"GIVEN": "1"})
    assert (reply["exit_code"], reply["shell_restarted"]) == (3, True)
    items = shell.choose({"sh": '"${list[@]}"', "fish": "$list"})
    shown = shell.output(f'printenv MODE; echo "$v$GONE$GIVEN"; printf %s, {items}; f; g; pwd')
    assert shown == "new\na\n'b\np,q r,f\ng\n/usr\n"
    assert shell.enter("printenv GIT_PAGER")[1] == 1


@pytest.mark.parametrize("name", BOURNE)
def test_a_shell_that_can_tell_of_its_end_leaves_what_the_run_has_set(open_shell, name):
    shell = open_shell(name)
    text = "trap 'echo bye' EXIT; v=1; builtin exit 3"
    assert shell.run(text, cwd="/", env={"GIVEN": "1"}) == (3, "bye\n")
    assert shell.output('echo "$v$GIVEN"; pwd') == f"1\n{shell.home}\n"


def test_a_restart_that_no_reply_has_told_of_is_told_with_the_next_run(open_shell):
    shell = open_shell("bash")
    pid = shell.output("echo $$")
    shell.call("pane.run", command="read; kill -9 $$", returnOnInput=True)
    shell.type("\r")
    until(lambda: shell.call("pane.get")["pid"] != int(pid))
    assert shell.call("pane.run", command="true")["shellRestarted"]


def test_a_plain_exit_ends_the_pane(open_shell):
    shell = open_shell("bash")
    reply = shell.call("pane.run", command="exit 3")
    assert (reply["exitCode"], "shellRestarted" in reply) == (3, False)
    assert shell.call("pane.get")["status"] == "detached"


def test_runs_are_typed_into_a_shell_that_ignores_the_run_key(open_shell):
    unbind = "unbind() { bindkey -s '\\e[24;8~' '' }; zle -N zle-line-init unbind"
    shell = open_shell("zsh", rc=unbind)
    assert shell.run("echo one; (exit 3)") == (3, "one\n")
    assert shell.run("echo two") == (0, "two\n")


@pytest.mark.parametrize(
    ("rc", "cause"),
    [("read -p 'Update now? [Y/n] '", "Update now"), ("exec tmux -S ~/socket", "tmux")],
)
def test_an_rc_file_that_never_ends_is_named_long_before_the_timeout(open_shell, rc, cause):
    need("tmux")
    shell = open_shell("bash", rc=f"[[ $TMUX ]] || {rc}")
    try:
        with pytest.raises(RpcError, match=f"start-up files.*{cause}.*DINOTTY_PANE"):
            shell.call("pane.run", command="true", timeout=3_600_000)
    finally:
        shell.type("\x15exit\r")
