"""`set -e`, `exit` and an EXIT trap mean what they do in a script, and end with the run."""

import re

import pytest

from tests.harness.shells import BASH_3, BASHES, BOURNE, FISHES

bourne = pytest.mark.parametrize("name", BOURNE)

SCRIPTS = {
    "set -e; echo a; (exit 3); echo no": (3, "a\n"),
    "set -e\nfalse\necho no": (1, ""),
    "set -o errexit; for i in 1 2; do echo $i; false; done; echo no": (1, "1\n"),
    "set -e; f() { g; echo no; }; g() { (exit 4); echo no; }; f; echo no": (4, ""),
    "f() { set -e; false; echo no; }; f; echo no": (1, ""),
    "set -eo pipefail; false | true; echo no": (1, ""),
    "set -e; (false; echo no); echo no": (1, ""),
    "(set -e; false; echo no); echo $?": (0, "1\n"),
    "set -e; x=$(exit 5); echo no": (5, ""),
    "set -e; false || echo a; if false; then :; fi; ! true; false && :; echo b": (0, "a\nb\n"),
    "set -e; f() { false; }; f || echo a; if f; then echo no; fi": (0, "a\n"),
    "set -e; false && true": (1, ""),
    "set -e; set +e; false; echo a": (0, "a\n"),
    "set -e; set -- a 'b c'; echo $2": (0, "b c\n"),
    "set -e; eval 'false; echo no'; echo no": (1, ""),
    "set -e; f() { eval 'false; echo no'; echo no; }; f; echo no": (1, ""),
    "printf '(exit 6)\\necho no\\n' >lib; set -e; . ./lib; echo no": (6, ""),
    "printf 'false\\necho a\\n' >lib; set -e; . ./lib || echo no": (0, "a\n"),
    "printf 'set -e\\nfalse\\necho no\\n' >lib; . ./lib; echo no": (1, ""),
    "set -e; trap 'echo failed $?' ERR; (exit 3); echo no": (3, "failed 3\n"),
    "trap 'echo failed' ERR; set -e; false; echo no": (1, "failed\n"),
    "trap 'echo failed' ERR; false; echo a; false": (1, "failed\na\nfailed\n"),
    "set -e; trap : ERR; trap - ERR; false; echo no": (1, ""),
    "set -e; trap '' ERR; false; echo no": (1, ""),
    "set -e; trap 'echo failed $?' ERR; f() { return 3; }; f; echo no": (3, "failed 3\n"),
    "set -e; trap : ERR; f() { false; echo no; }; f; echo no": (1, ""),
    "set -e; trap 'echo no' ERR; f() { false; echo a; }; if f; then echo b; fi": (0, "a\nb\n"),
    "set -e; trap ': # comment' ERR; (exit 5); echo no": (5, ""),
    "printf 'set -e\\ntrap : ERR\\nfalse\\necho no\\n' >lib; . ./lib; echo no": (1, ""),
    "set -eu; v=$(trap 'echo bye' EXIT; echo a); echo \"$v\"": (0, "a\nbye\n"),
    "set -e; (trap 'echo bye' EXIT; echo hi; false; echo no); echo no": (1, "hi\nbye\n"),
}


@bourne
def test_scripts(open_shell, name):
    shell = open_shell(name)
    pid = shell.output("echo $$")
    for script, result in SCRIPTS.items():
        # In bash 3.2 errexit has other rules: a failing subshell, for one, does not set it off.
        expected = shell.run_as_script(script) if shell.program == BASH_3 else result
        assert shell.run(script) == expected, script
        now = shell.output("trap - ERR; false; echo $$")
        # It also calls no ERR trap for a subshell, and so gets a new shell there.
        assert now == pid or (shell.program == BASH_3 and "(" in script.replace("()", "")), script
        pid = now
    assert shell.enter("(echo typed)") == ("(echo typed)", 0, "typed\n")


@bourne
@pytest.mark.parametrize("source", ["rc", "typed"])
def test_errexit_of_the_shell_itself_holds_for_runs(open_shell, name, source):
    shell = open_shell(name, rc="set -eu" if source == "rc" else "")
    shell.output("")
    if source == "typed":
        shell.enter("set -eu")
    assert shell.run("false; echo no") == (1, "")
    for fatal in ["echo $unset\necho no", "echo ${unset:?}\necho no", "echo 'open", "fi", "nope"]:
        code, stdout = shell.run(fatal)
        assert code > 0
        assert "no\n" not in stdout
    block = shell.start("sh -c 'echo started; exec sleep 300'; echo no")
    shell.type("\x03")
    assert shell.result(block)[0] == 130
    assert shell.enter("false") == ("false", 1, "")
    assert shell.output("set +eu") == ""
    assert shell.output("false; echo alive$unset") == "alive\n"


@bourne
def test_a_strict_script_may_have_very_many_commands(open_shell, name):
    assert open_shell(name).output("set -eu\n" + ":\n" * 100_000 + "echo end") == "end\n"


@pytest.mark.parametrize("name", BASHES)
def test_the_err_trap_enters_functions_only_with_errtrace(open_shell, name):
    shell = open_shell(name, rc="trap 'echo $BASH_COMMAND: $?' ERR; f() { false; true; }")
    assert shell.output("f") == ""
    assert shell.enter("trap -p ERR")[2] == "trap -- 'echo $BASH_COMMAND: $?' ERR\n"
    assert shell.enter("false") == ("false", 1, "false: 1\n")
    assert shell.run("set -eE; f; echo no") == (1, "false: 1\n")
    assert shell.run("test a = b") == (1, "test a = b: 1\n")


@bourne
def test_errexit_does_not_reach_into_a_function_that_is_tested(open_shell, name):
    shell = open_shell(name)
    assert shell.output("set -e; f() { false; echo a; }; f || echo no") == "a\n"
    assert shell.output("set -e; g() { f; f; }; if g; then echo b; fi") == "a\na\nb\n"
    assert shell.run("set -e; g; echo no") == (1, "")


@bourne
def test_what_a_function_or_a_sourced_file_sets_ends_with_the_run(open_shell, name):
    rc = "strict() { set -euo pipefail; }; needs() { : ${1?}; }; file=lib"
    shell = open_shell(name, rc=rc)
    assert shell.output("kept=1; strict; echo a") == "a\n"
    assert shell.output("false; false | true && echo b$unset") == "b\n"
    assert shell.run("needs 2>/dev/null\necho no") == (1, "")
    shell.write("lib", "trap 'echo bye $?' EXIT")
    assert shell.run('. "$(echo ./lib)"; (exit 4)') == (4, "bye 4\n")
    assert shell.run("echo $kept") == (0, "1\n")
    assert shell.run("exit 2") == (2, "")


CHANGES = """mkdir -p d; cd d; v='a "b'\\''
declare -- w=\\'; export x=1; typeset +x was_exported; unset gone; list=(p 'q r')
new() { cat <<Z
}
fake ()\x20
Z
}
changed() { echo changed; }; unset -f removed; eval "alias hello='echo hi'; unalias bye"
"""
SHOWS = """echo "${PWD##*/} $v ${gone-unset} ${list[*]} $shadowed ${inner-unset}"
printenv x was_exported; new; changed; same; hello
type removed bye >/dev/null 2>&1 || cd - >/dev/null"""


@bourne
@pytest.mark.parametrize(
    ("ending", "code"),
    [
        ("set -e", 0),
        ("set -e; false", 1),
        ("exit 3", 3),
        ("set -u; return 4", 4),
        ("set -u; : $unset", 1),
        ("set -eu; : $unset", 1),
        ("trap : EXIT; set -eu; trap : ERR; : $unset", 1),
        ("echo ': $unset' >lib; set -eu; . ./lib", 1),
        ("set -e; shopt -s failglob 2>/dev/null || :; : *.none", 1),
        ("trap 'exit 5' EXIT", 5),
        ("builtin exit 8", 8),
        ("set -e; trap : EXIT; trap : ERR; false", 1),
        ("set -e; f() { local inner=1 shadowed=1; false; }; f", 1),
        ("f() { local inner=1 shadowed; exit 6; }; trap : EXIT; f", 6),
        ("set -e; sh -c 'kill -INT 0'", 130),
    ],
)
def test_the_state_is_kept_however_the_run_ends(open_shell, name, ending, code):
    rc = "export was_exported=1; gone=1 shadowed=0; alias bye=true\n"
    shell = open_shell(name, rc=rc + "same() { echo same; }; changed() { :; }; removed() { :; }")
    if (name == "zsh" and "set -e" in ending and re.search(r"\$unset|none", ending)) or (
        shell.program == BASH_3 and "INT" in ending
    ):
        # zsh exits with no hook, and bash 3.2 forgets the signal.
        shell.output(CHANGES)
        assert shell.run(ending)[0] > 0
    else:
        assert shell.run(CHANGES + ending)[0] == code
    value = "a \"b'\ndeclare -- w=\\"
    shown = f"d {value} unset p q r 0 unset\n1\n}}\nfake () \nchanged\nsame\nhi\n"
    assert shell.output(SHOWS) == shown
    assert shell.output("pwd") == f"{shell.home}\n"


SETTINGS = {
    "zsh": ["IFS=$'\\n\\t'", "setopt posixargzero", "setopt errreturn", "unsetopt debugbeforecmd"],
    "bash": ["IFS=$'\\n\\t'", "set +B", "shopt -s extdebug"],
}


@pytest.mark.parametrize(
    ("name", "setting"), [(name, each) for name in SETTINGS for each in SETTINGS[name]]
)
def test_a_strict_run_works_under_the_users_settings(open_shell, name, setting):
    shell = open_shell(name, rc=setting)
    for number, ending in enumerate(["echo $v; false", "echo $v; exit 1"]):
        script = f"set -eu; v={number}; f{number}() {{ echo f; }}; mkdir d$v; cd d$v; set -- a b"
        assert shell.run(f"{script}; trap : ERR USR1; {ending}") == (1, f"{number}\n")
        assert shell.output("pwd", cwd="/usr") == "/usr\n"
        assert shell.output(f"echo $v ${{PWD##*/}}; f{number}") == f"{number} d{number}\nf\n"


@bourne
def test_a_background_job_of_a_strict_run_keeps_running(open_shell, name):
    shell = open_shell(name)
    assert shell.output("set -e; mkfifo pipe; { cat pipe >got; echo >pipe; } & pid=$!") == ""
    assert shell.output("kill -0 $pid && echo a >pipe && cat pipe got") == "\na\n"


EVERYDAY_SCRIPTS = [
    "trap 'echo bye; exit 7' EXIT; : ${unset?}",
    "set -e; mkfifo up; sh -c 'echo >up; exec sleep 300' & read v <up; rm up\n"
    "{ kill %1; wait $!; } 2>/dev/null || echo $?",
    "trap 'echo bye $?' EXIT; if :; then false; echo a$v; fi; echo b; false",
    "for signal in EXIT; do trap 'echo bye' $signal; done; echo a",
    "eval exit 3; echo no",
    "set -e; printf '%s\\n' a; sh -c 'exit 3' & wait $!; echo no",
    "zz=1; set | grep zz",
]
BASH_SCRIPTS = [
    "set -e\ntrap 'echo line $LINENO' ERR\nfalse",
    "trap 'echo no' EXIT; trap 0 2",
    "v='b[<]'; echo $((v))",
    "yy=1; declare -p | grep yy",
]
ZSH_SCRIPTS = [
    "set -u; (exit 2) | true; echo $pipestatus; true | false; echo $pipestatus",
    "echo a\nfi\necho no",
    "set -e\necho a\nfi",
    "sh -c 'kill $$'; echo $?",
    "setopt err_return; f() { false; }; f; echo no",
    "set -eu; trap 'echo out' EXIT; (trap 'echo in' EXIT; echo $#)",
    "PS4='> '; set -ex; echo a$none",
    "PS4='> '; set -ex; false",
    "PS4='> '; set -ex; exit 3",
]


@pytest.mark.parametrize(
    ("name", "scripts"),
    [("bash", BASH_SCRIPTS), ("bash-4.4", BASH_SCRIPTS), ("zsh", ZSH_SCRIPTS)],
    ids=["bash", "bash-4.4", "zsh"],
)
def test_everyday_scripts_agree_with_the_shell_s_own_result(open_shell, name, scripts):
    def unnamed(result):
        code = result[0] if result[0] >= 0 else 128 - result[0]
        return code, re.sub(r"(?m)^(\./script|bash[-.\d]*|zsh|/[a-z/]*/fd/\d+):.*\n", "", result[1])

    shell = open_shell(name)
    shell.output("kept=1")
    for script in [*EVERYDAY_SCRIPTS, *scripts]:
        assert unnamed(shell.run(script)) == unnamed(shell.run_as_script(script)), script
        assert shell.output("echo $kept") == "1\n", script


@pytest.mark.parametrize("name", BASHES)
def test_a_syntax_error_in_a_test_does_not_outlast_its_run(open_shell, name):
    shell = open_shell(name)
    assert shell.run("[[ -f a ]")[0] > 0
    assert shell.run("set -e\n[[ ! -f a ]] && echo a\n[[ -f a ]")[1].startswith("a\n")
    assert shell.output("[[ ! -f a ]] && echo b") == "b\n"


def test_no_line_runs_twice_after_a_syntax_error_in_a_substitution(open_shell):
    shell = open_shell("bash", rc="f() { :; }")
    code, _ = shell.run("f; echo a >>log\necho $(fi)\necho b >>log")
    log = shell.home / "log"
    assert code > 0
    assert not log.exists() or log.read_text() == "a\n"


@pytest.mark.parametrize("name", BASHES)
@pytest.mark.parametrize("text", ["v=$(fi)", "v=(a (b))"])
def test_a_strict_run_tells_of_a_nested_syntax_error(open_shell, name, text):
    code, stdout = open_shell(name).run(f"set -e; {text}; echo no")
    assert (code > 0, "syntax error" in stdout, "no\n" in stdout) == (True, True, False)


@bourne
def test_a_process_substitution_is_waited_for(open_shell, name):
    shell = open_shell(name)
    assert shell.output("seq 2 > >(sleep 0.1; cat)") == "1\n2\n"
    assert shell.output("exec > >(sleep 0.1; cat); echo a") == "a\n"


@pytest.mark.parametrize("name", FISHES)
def test_return_and_exit_end_a_run_in_fish(open_shell, name):
    shell = open_shell(name, rc="function leave; exit 5; end")
    assert shell.run("leave; echo no") == (5, "")
    assert shell.run("set kept 1; echo a; return 3; echo no") == (3, "a\n")
    assert shell.run("cd nowhere 2>/dev/null; or exit 4\necho no") == (4, "")
    block = shell.start("sh -c 'echo started; read line; echo $line'; or return")
    shell.type("b\r")
    assert shell.result(block) == (0, "started\nb\nb\n")
    assert shell.run("trap 'echo bye' EXIT; echo a; false") == (1, "a\nbye\n")
    assert shell.output("echo $kept") == "1\n"


def test_zsh_keeps_errexit_local_where_a_script_would(open_shell):
    shell = open_shell("zsh")
    shell.output("lax() { emulate -L zsh; false; echo a }")
    shell.output("strict() { setopt localoptions errexit; $1; echo b }")
    assert shell.output("strict true; false; echo c") == "b\nc\n"
    assert shell.run("strict false; echo no") == (1, "")
    assert shell.run("set -e; lax; false; echo no") == (1, "a\n")
    for mode in ["zsh", "sh"]:
        assert shell.run(f"set -e; f() {{ emulate -L {mode}; return 3 }}; f; echo no") == (3, "")
    own_trap = "set -e; f() { emulate -L zsh; trap 'echo bye' EXIT; false }; f; echo no"
    assert shell.run(own_trap) == (1, "bye\n")


@pytest.mark.parametrize(
    "trap",
    ["trap 'print \"failed\t$?\"\n' ZERR", 'TRAPZERR() { print "failed\t$?" }'],
    ids=["list", "function"],
)
def test_zsh_gives_the_users_err_trap_back_as_it_was(open_shell, trap):
    shell = open_shell("zsh", rc=f"trap 'echo ERR' USR1; {trap}")
    listing = shell.enter("trap")
    assert shell.run("set -e; f() { return 3 }; f; echo no") == (3, "failed\t3\n")
    assert shell.output("f || echo a; f; echo b") == "a\nfailed\t3\nb\n"
    assert shell.enter("trap") == listing


def test_zsh_keeps_traps_in_their_scopes_under_errexit(open_shell):
    shell = open_shell("zsh")
    assert shell.output("set -e; f() { trap 'echo b' EXIT; echo a }; f; echo c") == "a\nb\nc\n"
    local = "set -e; g() { setopt localoptions localtraps; trap 'echo failed' ERR; $1 }"
    assert shell.run(f"{local}; g false; echo no") == (1, "failed\n")


@pytest.mark.parametrize("rc", ["", "emulate sh"])
def test_zsh_runs_the_exit_trap_at_the_end_of_its_run(open_shell, rc):
    shell = open_shell("zsh", rc=rc)
    assert shell.run("set -e; trap 'echo bye' EXIT; false; echo no") == (1, "bye\n")
    assert shell.run("echo a; exit 2") == (2, "a\n")
    for number, ending in enumerate(["false", "exit 1"]):
        assert shell.run(f"set -e; v={number}; {ending}")[0] == 1
        assert shell.output("echo $v") == f"{number}\n"


@pytest.mark.parametrize("name", BASHES)
def test_other_traps_work_as_ever(open_shell, name):
    shell = open_shell(name)
    cleans_up = "f() { trap 'echo clean; trap - RETURN' RETURN; echo work; }; f; f"
    assert shell.output("(trap 'echo bye' EXIT; echo hi)") == "hi\nbye\n"
    assert shell.run("trap : NOSUCH")[0] == 1
    assert shell.output(cleans_up).startswith("work\nclean\n" * 2)


@bourne
def test_a_script_without_an_interpreter_line_has_its_own_errexit(open_shell, name):
    shell = open_shell(name)
    shell.write("script", "set -e\nfalse\necho no\n")
    assert shell.run("chmod +x script; ./script") == (1, "")


@bourne
@pytest.mark.parametrize(
    ("ending", "code"),
    [("exit 0", 0), ("eval 'f() { exit 3; }; f'", 3), ("set -e; f() { false; }; f", 1)],
)
def test_jobs_descriptors_and_limits_outlast_a_run_that_is_cut_short(
    open_shell, name, ending, code
):
    shell = open_shell(name)
    pid = shell.output("echo $$")
    text = f"sleep 300 & job=$!; ulimit -Sn 300; umask 027; exec 7>out; {ending}; echo no"
    assert shell.run(text) == (code, "")
    check = "echo $? $$; [ $job = $! ] && kill %1 && echo a >&7; ulimit -Sn; cat out"
    assert shell.output(check) == f"{code} {pid}300\na\n"


@bourne
def test_ctrl_c_in_a_strict_run_keeps_the_shell_and_runs_the_exit_trap(open_shell, name):
    shell = open_shell(name)
    pid = shell.output("echo $$")
    block = shell.start(
        "set -e; trap 'echo bye' EXIT; sh -c 'echo started; exec sleep 300'; echo no"
    )
    shell.type("\x03")
    code, stdout = shell.result(block)
    assert (code, "bye\n" in stdout, "no\n" in stdout) == (130, True, False)
    assert shell.output("echo $$") == pid


@bourne
def test_an_exit_trap_sees_locals_and_may_fail(open_shell, name):
    shell = open_shell(name)
    pid = shell.output("echo $$")
    text = "set -e; trap 'echo $v; false' EXIT; f() { local v=a; false; }; f"
    assert shell.run(text) == (1, "a\n")
    assert shell.output("echo $$") == pid


@bourne
def test_exit_in_a_subshell_ends_only_that(open_shell, name):
    text = "trap 'echo bye' EXIT; f() { exit 3; }; f | cat; (f); echo $? $(exit 4; echo no)"
    assert open_shell(name).run(text) == (0, "3\nbye\n")
