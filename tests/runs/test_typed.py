"""Runs in shells that have no injector: sh panes, nested shells, and shells across ssh."""

import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.cases import cases, check_steps
from tests.harness.guests import REFUSAL_TIMEOUT, SHELLS, Seat
from tests.harness.programs import need
from tests.harness.sshd import HOST
from tests.harness.systems import linux_only, posix_only
from tests.harness.waiters import PYTHON

pytestmark = posix_only

POSIX = [
    "pane dash",
    "argv bash",
    "nested ash",
    "nested ksh",
    "nested bash",
    "nested zsh",
    "ssh dash",
    "ssh ash",
    "ssh bash",
]
FISH = ["nested fish", "ssh fish"]
SOME = ["pane dash", "nested bash", "ssh dash", "ssh bash"]


@pytest.mark.parametrize("place", POSIX)
def test_a_command_means_what_it_would_in_a_script(sit, place, tmp_path):
    seat = sit(place)
    assert seat.result("echo hi; (exit 12)") == (12, "hi\n")
    assert seat.result("echo $?; printf end") == (0, "12\nend")
    assert seat.result("cat <<'Z'\nx\ty! 東京 \\n %s 'q'\nZ\n\necho b # c") == (
        0,
        "x\ty! 東京 \\n %s 'q'\nb\n",
    )
    assert seat.result(f"printf %s {'k' * 9000} | wc -c | tr -d ' '") == (0, "9000\n")
    assert seat.result('echo "open')[0] > 0
    assert seat.result("set -eu; false; echo no") == (1, "")
    assert seat.result(r"printf '\033]133;D;0\007a'; (exit 5)") == (5, "a")
    assert seat.run("mkdir 'a;é%'; cd 'a;é%'; K=v; f() { echo f$K; }")["cwd"] == f"{tmp_path}/a;é%"
    assert seat.result("pwd; printenv Z", cwd="/usr", env={"Z": "a'b"}) == (0, "/usr\na'b\n")
    assert seat.result("f; pwd; printenv Z") == (1, f"fv\n{tmp_path}/a;é%\n")
    assert "printenv Z" in seat.screen()
    assert "__dy" not in seat.screen()


@pytest.mark.parametrize("place", FISH)
def test_fish_is_spoken_to_in_its_own_language(sit, place):
    seat = sit(place)
    assert seat.result("set K 'a\\\\b!\t東'\nfunction f; echo $K; end\nfalse") == (1, "")
    assert seat.result("f; pwd; printenv Z", cwd="/usr", env={"Z": "a'b"}) == (
        0,
        "a\\b!\t東\n/usr\na'b\n",
    )
    assert seat.result('echo "open')[0] > 0
    assert seat.result("exit 3")[0] == 3


@pytest.mark.parametrize("place", ["pane dash", "ssh bash"])
def test_the_shared_cases_hold(sit, place):
    seat = sit(place)
    for case in cases("run.jsonl"):
        # Debian's dash has no pipefail.
        is_possible = not ("dash" in place and "pipefail" in str(case))
        if "bash" in case["shells"] and "rc" not in case and is_possible:
            check_steps(case, seat.result)


@pytest.mark.parametrize("place", [*(f"nested {name}" for name in SHELLS), "ssh dash", "ssh bash"])
def test_ctrl_c_ends_the_whole_command(sit, place):
    seat = sit(place)
    asked = seat.enter("sh -c 'printf \"Name: \"; exec cat'; echo not reached")
    seat.type("\x03")
    ended = seat.finish(asked)
    assert ended["exit_code"] == 130
    assert "reached" not in ended["stdout"]
    assert seat.result("echo next") == (0, "next\n")


@pytest.mark.parametrize("place", SOME)
def test_a_command_can_be_answered(sit, place):
    seat = sit(place)
    asked = seat.enter("printf 'Name: '; read x; echo hello $x")
    assert (asked["input"]["kind"], asked["input"]["prompt"]) == ("line", "Name: ")
    seat.type("kiwi\r")
    assert seat.finish(asked)["stdout"] == "Name: kiwi\nhello kiwi\n"
    assert seat.result("echo $x") == (0, "kiwi\n")


@pytest.mark.parametrize("place", [*SOME, "nested zsh"])
def test_a_half_typed_line_is_neither_run_nor_lost(sit, place):
    seat = sit(place)
    seat.wait(prompt=True)
    seat.type("echo $((6 * 8\x7f7")
    seat.see("(6 * 7")
    assert seat.result("echo one") == (0, "one\n")
    # Some of these start between the typing back of the line and its echo.
    for pause in range(25):
        seat.wait(quiet=pause + 1)
        assert seat.result("echo two") == (0, "two\n")
    seat.see_last_line("echo $((6 * 7")
    seat.type("))\r")
    seat.see("\n42")
    assert seat.result("echo three") == (0, "three\n")


@pytest.mark.parametrize("place", SOME)
def test_a_line_that_cannot_be_typed_back_is_left_alone(sit, place):
    seat = sit(place)
    seat.wait(prompt=True)
    seat.type("echo kiwi\x01")
    seat.see("kiwi")
    seat.wait(quiet=100)
    seat.assert_refuses_runs()
    seat.type("\x03")
    assert seat.result("echo next") == (0, "next\n")


@pytest.mark.parametrize("place", ["pane dash", "ssh bash"])
def test_a_key_that_a_program_took_is_not_typed_back(sit, place):
    need("less")
    seat = sit(place)
    seat.run("PS1='quiet$ '")
    seat.enter("seq 999 | less")
    seat.type("\x1bOBq")
    seat.run("true")
    seat.enter("seq 999 | less")
    seat.type("q")
    assert seat.result("echo one") == (0, "one\n")
    seat.wait(quiet=200)
    assert seat.screen().rstrip().endswith("one\nquiet$")


IMPOSTORS = {
    "cat": "printf '$ '; cat",
    "read": "read -p '$ ' x",
    "read-as-root": "read -p '# ' x",
    "read-in-a-script": "bash -c 'read -e -p \"$ \" x'",
    "sleep": "printf 'me@box:~$ '; sleep 99",
    "repl-prompt": "printf '>>> '; sleep 99",
    "password": "bash -c 'read -s -p \"Password: \" x'",
    "pager": "seq 999 | less -X",
    "editor": "vim -u NONE -c startinsert",
    "open-quote": "echo 'open",
}


@linux_only
@pytest.mark.parametrize("place", ["pane bash", *SOME])
@pytest.mark.parametrize("by", ["person", "run"])
def test_no_run_is_typed_into_what_is_not_a_prompt(sit, sshd, place, by):
    need("less"), need("vim")
    names = [name for name in IMPOSTORS if (name, by) != ("open-quote", "run")]

    def impose(name):
        seat = sit(place)
        seat.wait(prompt=True)
        if by == "person":
            seat.type(IMPOSTORS[name] + "\r")
        else:
            seat.run("true")
            assert seat.run(IMPOSTORS[name], timeout=REFUSAL_TIMEOUT * 4)["method"] == "timeout"
        seat.wait(quiet=REFUSAL_TIMEOUT)
        seat.assert_refuses_runs()

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(impose, names))


@pytest.mark.parametrize("place", SOME)
def test_the_real_prompt_is_known_again_after_an_impostor(sit, place):
    seat = sit(place)
    seat.run("PS1='$ '")
    seat.type("echo $((6 * 7)); read -p '$ ' x\r")
    seat.see("42\n$")
    seat.type("\x03")
    assert seat.result("echo one") == (0, "one\n")
    seat.wait(prompt=True)
    seat.type("printf '$ '; sleep 0.2\r")
    assert seat.result("echo two") == (0, "two\n")


@pytest.mark.parametrize("far", ["printf '$ '; sleep 99", "bash -c \"read -p '$ '\"", "cat"])
def test_no_run_is_typed_into_the_command_that_ssh_was_given(sit, sshd, far):
    seat = sit("pane bash")
    seat.type(sshd.command("-t", f"echo $((6 * 7)); {far}") + "\r")
    seat.see("\n42")
    seat.wait(quiet=300)
    seat.assert_refuses_runs()


@pytest.mark.parametrize("place", SOME)
def test_runs_go_on_after_a_person_has_used_the_shell(sit, place):
    seat = sit(place)
    seat.wait(prompt=True)
    seat.type("cd /usr; sleep 0.2; K=v\r")
    assert seat.result("pwd; echo $K") == (0, "/usr\nv\n")


@pytest.mark.parametrize("place", ["nested dash", "nested zsh", "ssh bash"])
def test_exit_gives_its_status_and_returns_to_the_outer_shell(sit, place):
    seat = sit(place)
    seat.run("INNER=yes")
    assert seat.result("exit 3")[0] == 3
    assert seat.finish(seat.entry)["exit_code"] == 3
    assert seat.result("echo outer $INNER") == (0, "outer\n")


@pytest.mark.parametrize("place", SOME)
def test_runs_go_on_after_a_command_has_left_the_alternate_screen_on(sit, place):
    seat = sit(place)
    assert seat.run(r"printf '\033[?1049h'")["exit_code"] == 0
    assert seat.run("echo seen")["stdout"] == "seen\n"


def test_the_block_of_a_panes_own_program_lasts_until_it_exits(sit):
    seat = sit("argv bash")
    seat.wait(quiet=300)
    assert seat.result("exit 3")[0] == 3
    blocks = seat.daemon.ok("GET", f"/api/sessions/{seat.pane}/blocks")["blocks"]
    assert [block["exit_code"] for block in blocks] == [3, 3]


def test_a_refusal_names_the_program_that_a_person_started(sit):
    seat = sit("pane dash")
    seat.type("printf 'Name: '; cat\r")
    seat.wait(input=True)
    request = {"command": "true", "timeout": 1}
    reply = seat.daemon.request("POST", f"/api/sessions/{seat.pane}/run", request)
    assert "cat is not at a prompt" in reply.body["error"]


def test_exit_ends_a_pane_of_sh(sit):
    assert sit("pane dash").result("exit 3") == (3, "")


def test_the_status_of_a_shell_that_dies_is_not_its_commands(sit):
    assert sit("nested dash").run("kill -9 $$")["exit_code"] == -1


def test_a_login_needs_no_preparation_and_shells_nest_beyond_it(sit, sshd):
    seat = sit("pane bash")
    seat.type(sshd.command() + "\r")
    seat.wait(input=True)
    assert seat.result("echo $HOME; false") == (1, f"{sshd.home}\n")
    inner = seat.enter(f"LEVEL=2 {need('dash')}")
    assert seat.result("echo $LEVEL") == (0, "2\n")
    seat.enter(f"{PYTHON} -q")
    assert seat.run("6 * 7")["stdout"] == "42\n"
    seat.run("exit()")
    assert seat.result("exit 4")[0] == 4
    assert seat.finish(inner)["exit_code"] == 4
    assert seat.result("echo $LEVEL") == (0, "\n")


@pytest.mark.parametrize("place", ["pane bash", "pane dash", "ssh bash"])
@pytest.mark.parametrize("shell", ["zsh", "bash"])
def test_exec_is_answered_and_leaves_the_pane_usable(sit, place, shell):
    seat = sit(place)
    reply = seat.run(f"exec {need(shell)}")
    assert (reply["method"], reply["exit_code"]) == ("prompt_detection", -1)
    assert seat.result(f"test ${shell.upper()}_VERSION && (exit 7)") == (7, "")
    assert seat.run("cd /usr")["cwd"] == "/usr"


@pytest.mark.parametrize("place", ["pane bash", "pane dash"])
def test_a_run_that_starts_a_shell_returns_at_its_prompt(sit, place):
    seat = sit(place)
    reply = seat.run(need("dash"))
    assert (reply["method"], reply["exit_code"]) == ("prompt_detection", -1)
    assert seat.result("exit 5")[0] == 5
    assert seat.finish(reply)["exit_code"] == 5


@linux_only
@pytest.mark.parametrize("error", ['echo "open', "echo $((1 / 0)); echo no"])
def test_mksh_gives_a_status_when_it_abandons_the_line(module_daemon, error):
    seat = Seat(module_daemon, module_daemon.open_pane("mksh"))
    reply = seat.run(error)
    assert (reply["method"], reply["exit_code"]) == ("shell_integration", 1)
    assert seat.result("echo next") == (0, "next\n")


@pytest.mark.parametrize("place", ["pane dash", "ssh bash"])
def test_a_wait_passes_over_the_command_as_it_is_shown(sit, place):
    seat = sit(place)
    seat.run("echo kiwi | tr i a")
    assert seat.wait(regex="kiwi|kawa")["match"] == "kawa"


@pytest.mark.parametrize("place", ["nested bash", "nested zsh"])
def test_job_notices_are_left_out(sit, place):
    seat = sit(place)
    start = "mkfifo up; sh -c 'echo >up; exec sleep 300' & read v <up; echo a"
    assert seat.result(start) == (0, "a\n")
    assert seat.result("kill $!; wait; echo b") == (0, "b\n")
    assert seat.result("echo '[1] 23'") == (0, "[1] 23\n")


def test_a_missing_folder_runs_nothing(sit):
    local, far = sit("nested dash"), sit("ssh dash")
    request = {"command": "echo ran", "cwd": "/absent"}
    assert local.daemon.request("POST", f"/api/sessions/{local.pane}/run", request).status == 400
    code, output = far.result(**request)
    assert code > 0
    assert "/absent" in output
    assert "ran" not in output


@pytest.mark.parametrize("question", ["Password: ", "Word: "])
def test_a_secret_asked_for_across_ssh_is_not_audited(sit, question):
    seat = sit("ssh bash")
    daemon, token = seat.daemon, seat.daemon.agent_token("read", "write")
    asked = seat.enter(f"read -s -p '{question}' x; echo ${{#x}}")
    assert asked["input"]["evidence"] == "relay"
    assert (asked["input"]["kind"] == "secret") == (question == "Password: ")
    daemon.ok("POST", f"/api/sessions/{seat.pane}/send", {"command": "hunter2"}, token=token)
    assert seat.finish(asked)["stdout"] == f"{question}7\n"
    seat.wait(prompt=True)
    daemon.ok("POST", f"/api/sessions/{seat.pane}/send", {"command": "echo open"}, token=token)
    audit = daemon.home / "audit.log"
    daemon.until(lambda: "echo open" in audit.read_text())
    assert "hunter2" not in audit.read_text() + seat.screen()


def test_the_passphrase_of_ssh_itself_is_a_secret(sit, sshd, tmp_path):
    key = shutil.copy(sshd.config.with_name("user_key"), tmp_path)
    subprocess.run(
        [need("ssh-keygen"), "-qp", "-P", "", "-N", "open sesame", "-f", key], check=True
    )
    config = tmp_path / "config"
    config.write_text(sshd.config.read_text().replace(f"{sshd.config.parent}/user_key", key))
    seat = sit("pane bash")
    asked = seat.enter(shlex.join([need("ssh"), "-F", str(config), HOST, "-t", need("dash")]))
    assert asked["input"]["kind"] == "secret"
    seat.assert_refuses_runs()
    token = seat.daemon.agent_token("write")
    seat.daemon.ok(
        "POST", f"/api/sessions/{seat.pane}/send", {"command": "open sesame"}, token=token
    )
    assert seat.result("echo in") == (0, "in\n")
    assert "sesame" not in (seat.daemon.home / "audit.log").read_text() + seat.screen()


@linux_only
def test_a_shell_that_was_left_without_echo_still_takes_runs(sit):
    seat = sit("pane dash")
    seat.run("stty -echo")
    assert seat.result("echo hi") == (0, "hi\n")


@linux_only
def test_a_shell_under_a_local_relay_is_seen_as_it_is(sit):
    seat = sit("pane bash")
    assert (
        seat.enter(f"{need('script')} -qc {need('dash')} /dev/null")["input"]["evidence"] == "read"
    )
    assert seat.result("printf '# '; sleep 0.5; (exit 3)", return_on_input=True) == (3, "# ")


def test_an_rc_file_may_replace_the_shell(make_daemon):
    daemon = make_daemon()
    (daemon.user_home / ".bashrc").write_text(f"exec {need('zsh')}\n")
    (daemon.user_home / ".bash_profile").write_text(". ~/.bashrc\n")
    assert Seat(daemon, daemon.open_pane("bash")).result("print -r $ZSH_NAME") == (0, "zsh\n")


def test_a_repl_that_a_person_started_gives_way_to_the_shell(sit):
    seat = sit("pane dash")
    seat.type(f"{PYTHON} -q\r")
    seat.see(">>>")
    # Not `exit(3)`, which Python 3.13.0's own REPL turns into status 1.
    reply = seat.run("print('bye'); import os; os._exit(3)")
    assert (reply["method"], reply["exit_code"], reply["stdout"]) == (
        "prompt_detection",
        -1,
        "bye\n",
    )
    assert seat.result("echo $?") == (0, "3\n")


@linux_only
def test_a_function_that_edits_a_line_is_not_taken_for_the_prompt(sit):
    seat = sit("pane bash")
    seat.run("ask() { read -e -p 'command> ' x; (exit 6); }")
    asked = seat.enter("ask")
    seat.assert_refuses_runs()
    seat.type("\r")
    assert seat.finish(asked)["exit_code"] == 6


@pytest.mark.parametrize("place", [*POSIX[:1], *POSIX[2:6], "ssh bash"])
def test_what_ends_a_script_ends_only_the_run(sit, place):
    seat = sit(place)
    script = "set -eu; cd /usr; v=1; f() { echo f; }; trap 'echo bye $?' EXIT; false; echo no"
    assert seat.result(script) == (1, "bye 1\n")
    assert seat.result("false; f; echo $v$unset $PWD $GIT_PAGER") == (0, "f\n1 /usr cat\n")
    assert seat.result("cd /absent 2>/dev/null || exit 4; echo no") == (4, "")
    assert seat.result("set -u; : $unset\necho no")[0] > 0
    assert seat.result("return 6; echo no") == (6, "")
    assert seat.result("die() { exit 5; }") == (0, "")
    assert seat.result("die") == (5, "")
    assert seat.result("set -e; IFS=:; trap 'echo bye' INT EXIT; cd /") == (0, "bye\n")
    assert seat.result("pwd") == (0, "/\n")
    assert seat.result("echo $v") == (0, "1\n")


@pytest.mark.parametrize("place", ["nested bash", "nested zsh", "nested ash", "nested ksh"])
def test_a_strict_run_leaves_the_shell_and_its_jobs(sit, place):
    seat = sit(place)
    seat.result("sleep 300 & job=$!; fail() { sh -c 'exit 3'; echo no; }")
    failed = seat.run("set -e; trap 'echo err' ERR; umask 027; for i in 1 2; do fail; done")
    assert (failed["exit_code"], failed["stdout"], "shell_restarted" in failed) == (
        3,
        "err\n",
        False,
    )
    assert seat.result("echo $?; false; (exit 4); echo $? $(exit 5) $(umask)")[1] in (
        "3\n4 0027\n",
        "3\n4 027\n",
    )
    assert seat.result("[ $! = $job ] && kill %%")[0] == 0


@pytest.mark.parametrize(
    ("place", "fatal"), [("ssh dash", "false"), ("ssh bash", ": $typo"), ("pane dash", "false")]
)
def test_a_shell_that_a_run_ends_is_replaced_with_its_state(sit, place, fatal):
    seat = sit(place)
    seat.result("v='a\nb'; export E=e; alias hi='echo hi'; f() { echo \"}$v\"; }; cd /usr")
    for _ in range(2):
        ended = seat.run(f"set -eu; {{ {fatal}; }} >/dev/null 2>&1; echo no", env={"KEY": "plum"})
        assert (ended["exit_code"], ended["stdout"], ended["shell_restarted"]) == (1, "", True)
        assert seat.result("false; f; hi; printenv E; pwd; set | grep -c 'plu[m]'") == (
            1,
            "}a\nb\nhi\ne\n/usr\n0\n",
        )


@pytest.mark.parametrize("place", ["pane dash", "nested zsh", "ssh bash"])
def test_one_run_does_not_spoil_the_next(sit, place):
    seat = sit(place)
    seat.result("stty raw")
    assert seat.result("stty -a | grep -c -e -isig") == (1, "0\n")
    seat.result(r"printf '\033[>q'")
    seat.wait(quiet=100)
    assert seat.result("echo next") == (0, "next\n")


@pytest.mark.parametrize("name", ["dash", "bash", "zsh", "fish"])
@linux_only
def test_env_is_never_echoed_traced_or_left_behind(sit, tmp_path, name):
    seat = sit("pane bash")
    seat.enter(shlex.join([need("script"), "-qfc", SHELLS[name], "typescript"]))
    if name != "fish":
        seat.result("set -ax; KEPT=old; set +a; PLAIN=old")
    for _ in range(2):
        env = {"KEY": "plum", "KEPT": "plum", "PLAIN": "plum"}
        assert "5\n" in seat.result("printenv KEY | wc -c; exit 3", env=env)[1]
    listed = seat.result("env | grep -e .=old -e 'plu[m]'; set | grep 'plu[m]'")[1]
    assert ("KEPT=old" in listed, "PLAIN=old" in listed) == (name != "fish", False)
    assert b"plum" not in (tmp_path / "typescript").read_bytes()


@linux_only
def test_a_syntax_error_in_a_substitution_ends_a_typed_run(sit, tmp_path):
    seat = sit("nested bash")
    seat.result("v=1")
    assert seat.result("true\necho $(fi)\ntouch later")[0] == 2
    assert seat.result("echo $v; test -e later") == (1, "1\n")


@pytest.mark.parametrize("place", ["nested bash", "nested zsh", "nested dash", "nested fish"])
def test_cwd_is_left_again_though_the_shells_folder_is_gone(sit, place, tmp_path):
    seat = sit(place)
    seat.result("mkdir gone; cd gone; rmdir ../gone")
    assert seat.result("pwd", cwd="/usr") == (0, "/usr\n")
    assert seat.result("pwd") == (0, f"{tmp_path}\n")


@linux_only
@pytest.mark.parametrize("name", ["ksh", "mksh"])
def test_env_stays_out_of_a_history_that_cannot_be_edited(sit, tmp_path, name):
    need(name)
    seat = sit("pane bash")
    seat.enter(f"HISTFILE=$PWD/saved {name}")
    for _ in range(2):
        assert seat.result("echo ${#KEY}", env={"KEY": "plum"}) == (0, "4\n")
    seat.result("exit")
    saved = (tmp_path / "saved").read_bytes()
    assert b"__dy_n" in saved
    assert b"plum" not in saved


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("bash", "PROMPT_COMMAND='history -a'"),
        ("zsh", "SAVEHIST=99; setopt incappendhistory"),
        ("zsh", "SAVEHIST=99; setopt incappendhistory; bindkey -v"),
    ],
)
def test_a_history_file_gets_the_command_and_not_its_env(sit, tmp_path, name, setting):
    for rc in (".bashrc", ".zshrc"):
        (tmp_path / rc).write_text(f"HISTFILE=~/saved; {setting}")
    seat = sit("pane bash")
    seat.enter(f"HOME=$PWD {name}")
    for _ in range(2):
        assert seat.result("echo kiwi", env={"KEY": "plum"}) == (0, "kiwi\n")
    assert seat.result("set | grep -c 'plu[m]'") == (1, "0\n")
    seat.result("exit")
    saved = (tmp_path / "saved").read_text()
    assert "echo kiwi" in saved
    assert "plum" not in saved
    assert "__dy" not in saved or "bindkey -v" in setting
