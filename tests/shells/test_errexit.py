"""`set -e` ends the command, as it would end a script, and never the pane."""

import pytest

from tests.harness.shells import BASHES, BOURNE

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
    "set -e; (trap 'echo bye' EXIT; echo hi; false; echo no); echo no": (1, "hi\nbye\n"),
}


@bourne
def test_scripts(open_shell, name):
    shell = open_shell(name)
    for script, expected in SCRIPTS.items():
        assert shell.run(script) == expected, script
        reset = "set +e +o pipefail; trap - ERR"
        assert shell.output(f"{reset}; false; echo alive") == "alive\n"


@bourne
@pytest.mark.parametrize("source", ["run", "rc", "typed"])
def test_errexit_from_before_holds_for_later_runs(open_shell, name, source):
    shell = open_shell(name, rc="set -eu" if source == "rc" else "")
    shell.output("set -eu" if source == "run" else "")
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
    assert shell.output("echo alive") == "alive\n"


@bourne
def test_a_strict_script_may_have_very_many_commands(open_shell, name):
    assert open_shell(name).output("set -eu\n" + ":\n" * 100_000 + "echo end") == "end\n"


@bourne
def test_a_function_from_an_earlier_run_may_be_strict(open_shell, name):
    shell = open_shell(name)
    shell.output("f() { set -eu; echo $unset; echo no; }")
    assert shell.run("f")[0] > 0
    assert shell.output("echo alive") == "alive\n"


@pytest.mark.parametrize("name", BASHES)
def test_the_err_trap_enters_functions_only_with_errtrace(open_shell, name):
    shell = open_shell(name, rc="trap 'echo $BASH_COMMAND: $?' ERR; f() { false; true; }")
    assert shell.output("f; trap -p ERR") == "trap -- 'echo $BASH_COMMAND: $?' ERR\n"
    assert shell.enter("false") == ("false", 1, "false: 1\n")
    assert shell.run("set -eE; f; echo no") == (1, "false: 1\n")


@bourne
def test_errexit_does_not_reach_into_a_function_that_is_tested(open_shell, name):
    shell = open_shell(name)
    assert shell.output("set -e; f() { false; echo a; }; f || echo no") == "a\n"
    assert shell.output("g() { f; f; }; if g; then echo b; fi") == "a\na\nb\n"
    assert shell.run("g; echo no") == (1, "")


@bourne
def test_errexit_from_a_function_of_the_rc_file_ends_only_the_run(open_shell, name):
    shell = open_shell(name, rc="strict() { set -e; (exit 3); echo no; }")
    assert shell.run("strict; echo no") == (3, "")
    assert shell.run("set +e; builtin set -e; false; echo no") == (1, "")
    assert shell.output("echo alive") == "alive\n"


def test_zsh_keeps_errexit_local_where_a_script_would(open_shell):
    shell = open_shell("zsh")
    shell.output("lax() { emulate -L zsh; false; echo a }")
    shell.output("strict() { setopt localoptions errexit; $1; echo b }")
    assert shell.output("strict true; false; echo c") == "b\nc\n"
    assert shell.run("strict false; echo no") == (1, "")
    assert shell.run("set -e; lax; false; echo no") == (1, "a\n")


@pytest.mark.parametrize(
    "trap",
    ["trap 'print \"failed\t$?\"\n' ZERR", 'TRAPZERR() { print "failed\t$?" }'],
    ids=["list", "function"],
)
def test_zsh_gives_the_users_err_trap_back_as_it_was(open_shell, trap):
    shell = open_shell("zsh", rc=f"trap 'echo ERR' USR1; {trap}")
    listing = shell.enter("trap")
    assert shell.run("set -e; f() { return 3 }; f; echo no") == (3, "failed\t3\n")
    assert shell.output("f || echo a; set +e; f; echo b") == "a\nfailed\t3\nb\n"
    assert shell.enter("trap") == listing


def test_zsh_keeps_traps_in_their_scopes_under_errexit(open_shell):
    shell = open_shell("zsh")
    assert shell.output("set -e; f() { trap 'echo b' EXIT; echo a }; f; echo c") == "a\nb\nc\n"
    local = "g() { setopt localoptions localtraps; trap 'echo failed' ERR; $1 }"
    assert shell.run(f"{local}; g true; false; echo no") == (1, "")
    assert shell.run("g false; echo no") == (1, "failed\n")
    assert shell.run("false; echo no") == (1, "")


@pytest.mark.parametrize("rc", ["", "emulate sh"])
def test_zsh_keeps_the_exit_trap_for_the_shells_end(open_shell, rc):
    shell = open_shell("zsh", rc=rc)
    assert shell.run("set -e; trap 'echo bye' EXIT; false; echo no") == (1, "")
    assert shell.run("trap 'echo failed' ERR; false; echo no") == (1, "failed\n")
    assert shell.run("echo a; exit 2") == (2, "a\nbye\n")


@pytest.mark.parametrize("name", BASHES)
def test_other_traps_work_as_ever(open_shell, name):
    shell = open_shell(name)
    cleans_up = "f() { trap 'echo clean; trap - RETURN' RETURN; echo work; }; f; f"
    assert shell.output(cleans_up) == "work\nclean\n" * 2
    assert shell.output("(trap 'echo bye' EXIT; echo hi)") == "hi\nbye\n"
    assert shell.run("trap : NOSUCH")[0] == 1


@bourne
def test_a_script_without_an_interpreter_line_has_its_own_errexit(open_shell, name):
    shell = open_shell(name)
    shell.write("script", "set -e\nfalse\necho no\n")
    assert shell.run("chmod +x script; ./script") == (1, "")


@bourne
@pytest.mark.parametrize(
    "writes",
    [
        "printf 'set -e\\nfalse\\necho no\\n' >script",
        "cat <<'EOF' >script\nset -e\n# it's strict\nfalse\necho no\nEOF",
        'set -o pipefail; : "${HOME:?}"; echo "set -e; false; echo no" >script # set -e',
    ],
)
def test_so_has_one_that_the_same_run_writes(open_shell, name, writes):
    assert open_shell(name).run(f"{writes}\nchmod +x script; ./script") == (1, "")


@bourne
@pytest.mark.parametrize(
    "before",
    [
        "# it's next\n",
        ": \\' \"'\" $'\\'' $((1<<2)) <<<word;",
        ": <<-EOF\n\t'\n\tEOF\n",
        "flag=e; set -$flag; set -u; echo $unset\n",
    ],
)
def test_errexit_is_seen_behind_quotes_and_heredocs(open_shell, name, before):
    shell = open_shell(name)
    code, stdout = shell.run(f"{before} set -eu; echo $unset; echo 'no'")
    assert (code > 0, "no\n" in stdout) == (True, False)
    assert shell.output("echo alive") == "alive\n"
