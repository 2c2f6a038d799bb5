"""What a command means in bash, zsh and fish, and what it leaves behind."""

import os
import random
import re
from pathlib import Path

import pytest

from tests.harness.shells import ALL, BASHES, BOURNE, FISHES

every_shell = pytest.mark.parametrize("name", ALL)
STATUS = {"sh": "echo $?", "fish": "echo $status"}
WAITS = "sh -c 'echo started; exec sleep 300'"


@every_shell
def test_text_means_what_it_would_in_a_script(open_shell, name):
    shell = open_shell(name)
    for command, stdout in {
        "": "",
        " \n\n": "",
        "# only a comment": "",
        "printf end": "end",
        "echo a # note\n\necho b\n": "a\nb\n",
        "echo 'a\tb' \"go!now\" !!": "a\tb go!now !!\n",
        "echo a \\\nb": "a b\n",
        "\ufeffecho a\r\necho b\r\n": "a\nb\n",
        "echo é東京🙂": "é東京🙂\n",
        "echo $(echo a # note\n)": "a\n",
        "printf %s 'a\x01\x7f\x1bb' | wc -c | tr -d ' '": "5\n",
    }.items():
        shell.run("false")
        assert shell.run(command) == (0, stdout), command
    assert shell.run("echo a \\")[0] != -1
    assert shell.output("echo next") == "next\n"


@every_shell
def test_any_text_arrives_unchanged(open_shell, name):
    shell, chance = open_shell(name), random.Random(7)
    for _ in range(15):
        text = "".join(chance.choices("'\"\\$`!#%;&|(){}[]*?~=^ \t\n\x01\x03\x1b\x7faé東", k=40))
        quoted = text.replace("'", "'\"'\"'")
        if shell.kind == "fish":
            quoted = text.replace("\\", "\\\\").replace("'", "\\'")
        shell.output(f"printf %s '{quoted}' \"$GIVEN\" >got", env={"GIVEN": text})
        assert (shell.home / "got").read_bytes().decode() == text * 2


@every_shell
def test_a_mebibyte_of_text_runs_and_is_shown_in_short(open_shell, name):
    shell = open_shell(name)
    size = 1024 * 1024 - 100
    assert shell.output(f"printf %s {'k' * size} | wc -c").strip() == str(size)
    assert "morecharacters)" in "".join(shell.screen().split())
    assert shell.output("# filler\n" * 100_000 + "echo end") == "end\n"


@every_shell
def test_errors_come_at_once_and_name_nothing_of_ours(open_shell, name):
    shell = open_shell(name)
    for command in ["echo 'open", "echo (", "echo a |", "while true", "fi; end", "no-such-program"]:
        if (shell.kind, command) == ("zsh", "while true"):
            continue  # A whole loop in zsh, and an endless one.
        code, stdout = shell.run(command)
        assert code > 0, command
        assert stdout
        assert "dinotty" not in stdout
    assert shell.output("echo next") == "next\n"


@every_shell
def test_status_reaches_the_next_command(open_shell, name):
    shell = open_shell(name)
    assert shell.run("sh -c 'exit 7'") == (7, "")
    assert shell.output(STATUS) == "7\n"
    shell.run("sh -c 'exit 8'")
    assert shell.enter(STATUS)[1:] == (0, "8\n")


@every_shell
def test_exit_gives_its_status_and_no_noise(open_shell, name):
    assert open_shell(name).run("echo bye; exit 3") == (3, "bye\n")


@pytest.mark.parametrize("name", BOURNE)
def test_state_persists_as_if_typed(open_shell, name):
    shell = open_shell(name)
    shell.output(
        "typeset a=1; typeset -a b; b+=(x y); set -- p q; f() { echo f; }; alias g='echo g'\n"
        "set -o noclobber; trap 'echo caught' USR1; umask 027"
    )
    assert shell.output('echo $a "${b[@]}" $2; f; g; [[ -o noclobber ]]') == "1 x y q\nf\ng\n"
    assert shell.output("kill -USR1 $$; umask").split()[0] == "caught"
    assert shell.output("alias h='echo h'\nh") == "h\n"
    assert shell.run("echo a; return 4; echo b") == (4, "a\n")
    assert shell.output("cat <<Z\nunended").endswith(("unended", "unended\n"))


def test_zsh_keeps_options_that_a_run_would_otherwise_borrow(open_shell):
    shell = open_shell("zsh")
    assert shell.enter("[[ -o interactivecomments ]]")[1] == 1
    shell.output("setopt interactive_comments; unsetopt prompt_sp")
    assert shell.enter("[[ -o interactivecomments && ! -o promptsp && -o notify ]]")[1] == 0


def test_zsh_asks_and_says_no_more_than_in_a_script(open_shell):
    shell = open_shell("zsh")
    assert shell.output("mkdir d; touch d/a d/b; rm d/*; ls d") == ""
    assert shell.output("pushd d; popd; cd d; cd -") == ""
    assert shell.enter("[[ -o rmstarsilent || -o pushdsilent || -o nohup ]]")[1] == 1


@pytest.mark.parametrize("name", FISHES)
def test_state_persists_as_if_typed_in_fish(open_shell, name):
    shell = open_shell(name, rc="abbr -a true false")
    shell.output("set a 1; set -l b 2; function f; echo f; end; alias g 'echo g'; cd /usr")
    assert shell.output("echo $a $b; f; g; pwd") == "1 2\nf\ng\n/usr\n"
    assert shell.run("true") == (0, "")


@every_shell
def test_a_command_can_read_the_terminal(open_shell, name):
    shell = open_shell(name)
    block = shell.start("sh -c 'echo started; read line; echo got $line'")
    shell.type("kiwi\r")
    assert shell.result(block) == (0, "started\nkiwi\ngot kiwi\n")


@every_shell
def test_ctrl_c_ends_the_whole_run_and_its_scope(open_shell, name):
    shell = open_shell(name)
    block = shell.start(f"{WAITS}\necho later", cwd="/usr", env={"GIVEN": "1"})
    shell.type("\x03")
    code, stdout = shell.result(block)
    assert (code, stdout.rstrip()) == (130, "started\n^C")
    assert shell.output('pwd; echo "[$GIVEN]"') == f"{shell.home}\n[]\n"


@every_shell
def test_ctrl_c_ends_a_loop_of_builtins(open_shell, name):
    shell = open_shell(name)
    loop = {"sh": "while :; do :; done", "fish": "while true; end"}
    command = f"echo started; {shell.choose(loop)}"
    block = shell.start(command)
    shell.type("\x03")
    assert shell.result(block)[0] == 130
    reply = shell.call("block.interrupt", block=shell.start(command), timeout=20_000)
    assert (reply["ended"], reply["exitCode"]) == (True, 130)


@every_shell
def test_job_control(open_shell, name):
    shell = open_shell(name)
    block = shell.start("sh -c 'echo started; read line; exit 5'")
    shell.type("\x1a")
    shell.result(block)
    assert "sh -c" in shell.output("jobs")
    block = shell.start("echo started; fg")
    shell.type("\r")
    assert shell.result(block)[0] == 5 or shell.kind == "fish"  # whose `fg` only says it worked
    shell.output("sleep 300 &")
    assert shell.run({"sh": "kill %1", "fish": "kill $last_pid"})[0] == 0


@pytest.mark.parametrize("name", BASHES)
def test_bash_keeps_news_of_background_jobs_out(open_shell, name):
    shell = open_shell(name)
    assert shell.run("sleep 0.05 & (exit 4) & wait; echo done") == (0, "done\n")
    shell.output("(sleep 0.05; exit 6) &")
    assert shell.run("wait $!") == (6, "")


@every_shell
def test_cwd_and_env_hold_for_one_run(open_shell, name):
    shell = open_shell(name)
    odd = shell.home / "a b;100%é"
    odd.mkdir()
    shell.output(
        {
            "sh": "cd /usr; cd; PLAIN=p; export SHARED=s; chpwd() { echo moved; }",
            "fish": "cd /usr; cd; set PLAIN p; set -x SHARED s\n"
            "function moved --on-variable PWD; echo moved; end",
        }
    )
    env = {"PLAIN": "1", "SHARED": "2 '", "NEW": "=3", "PATH": f"/none:{os.environ['PATH']}"}
    show = """sh -c 'pwd; echo "$PLAIN|${SHARED}|${NEW-unset}|${PATH%%:*}"; exit 2'"""
    before = shell.run(show)
    assert before[1].startswith(f"{shell.home}\n|s|unset|")
    assert shell.run(show, cwd=odd, env=env) == (2, f"{odd}\n1|2 '|=3|/none\n")
    assert shell.run(show) == before
    assert shell.output("echo $PLAIN") == "p\n"
    assert shell.output("cd - >/dev/null; pwd").endswith("/usr\n")
    assert shell.daemon.run(shell.pane, f"cd '{odd}'")["cwd"] == str(odd)


@every_shell
def test_a_run_whose_scope_cannot_be_set_does_not_run(open_shell, name):
    shell = open_shell(name)
    fixed = {"bash": "UID", "zsh": "status", "fish": "status"}[shell.kind]
    code, stdout = shell.run("touch ran", env={fixed: "5"})
    assert code > 0
    assert fixed in stdout
    assert not (shell.home / "ran").exists()
    assert shell.output("echo next") == "next\n"


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_what_a_shell_cannot_take_is_refused(open_shell, name):
    shell = open_shell(name)
    for request in [{"command": "a\0"}, {"env": {"A-B": "1"}}, {"env": {"A": "\0"}}]:
        path = f"/api/sessions/{shell.pane}/run"
        assert shell.daemon.request("POST", path, {"command": "true", **request}).status == 400
    assert shell.output("echo next") == "next\n"


@every_shell
def test_no_variable_reaches_the_disk_the_screen_or_the_history(open_shell, name):
    shell = open_shell(name)
    shell.output('export KEPT="$(echo fig)-2210"')
    folder = Path(shell.output("echo $__dinotty_folder").strip())
    block = shell.start("sh -c 'echo started; read line; echo ${#KEY}'", env={"KEY": "plum-4417"})
    stored = [path.read_text() for path in folder.iterdir() if path.is_file()]
    shell.type("\r")
    assert shell.result(block) == (0, "started\n\n9\n")
    assert not re.search("plum-4417|fig-2210", "".join([*stored, shell.screen()]))
    assert "plum-4417" not in shell.output("history | cat; set")


@every_shell
def test_a_large_env_arrives_whole(open_shell, name):
    env = {"EMPTY": "", "LARGE": "é\n" * 30_000, "LAST": "z"}
    shown = open_shell(name).output("printenv LARGE | wc -c; printenv EMPTY; echo $LAST", env=env)
    assert shown.split() == ["90001", "z"]


@every_shell
def test_cwd_in_a_deleted_folder_leaves_the_shell_above_it(open_shell, name):
    shell = open_shell(name)
    shell.output("mkdir gone; cd gone; rmdir ../gone")
    assert shell.output("pwd", cwd="/usr") == "/usr\n"
    assert shell.output("pwd") == f"{shell.home}\n"


@pytest.mark.parametrize("name", BOURNE)
@pytest.mark.parametrize("ending", ["stty raw", "stty -icanon -echo; exit 124"])
def test_a_terminal_that_was_left_raw_is_reset(open_shell, name, ending):
    shell = open_shell(name)
    shell.run(f"sh -c 'stty -ixon; {ending}'")
    assert {"isig", "icanon", "echo", "opost"} <= set(shell.output("stty -a").split())


@pytest.mark.parametrize("name", ["bash", "bash-4.4", "zsh"])
def test_an_unread_reply_to_a_query_leaves_nothing_at_the_prompt(open_shell, name):
    shell = open_shell(name)
    shell.output("printf '\\033[>q\\033[=c'")
    shell.output("true")
    assert shell.enter("echo a") == ("echo a", 0, "a\n")


def test_a_script_that_reads_a_reply_gets_it(open_shell):
    text = "printf '\\033[5n'; read -rs -d n reply; echo ${reply#??}"
    assert open_shell("bash").output(text) == "0\n"
