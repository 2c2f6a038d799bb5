"""cmd, end to end through /run."""

import re
import shutil
import sys
import zlib
from pathlib import Path

import pytest

from tests.harness.daemon import until
from tests.harness.driven_shell import DrivenShell
from tests.harness.systems import WINE, not_under_wine, windows_only

pytestmark = windows_only

PYTHON = f'"{sys.executable}"'


@pytest.fixture(scope="module")
def common(module_daemon):
    """A shell for the tests that leave its settings alone."""
    with DrivenShell(module_daemon, "cmd") as shell:
        yield shell


@pytest.fixture
def shell(module_daemon, tmp_path):
    with DrivenShell(module_daemon, "cmd", cwd=tmp_path) as shell:
        yield shell


def real_cmd(*values, lacks):
    return pytest.param(*values, marks=not_under_wine(f"has a cmd that lacks {lacks}"))


@pytest.mark.parametrize(
    ("command", "stdout"),
    [
        ("", ""),
        ("echo hi", "hi\n"),
        ("echo.& echo.", "\n\n"),
        real_cmd("echo spaces  ", "spaces  \n", lacks="trailing spaces in its console"),
        ("<nul set /p =end& cmd /c exit 0", "end"),
        ("set /a 6*7", "42"),
        ("for %i in (a b) do @echo %i", "a\nb\n"),
        ("for %i in (1 2) do @for %j in (x y) do @echo %i%j", "1x\n1y\n2x\n2y\n"),
        ("for /f \"tokens=2\" %i in ('echo a b') do @echo %i", "b\n"),
        ("for %i in (*.absent) do @echo %i\necho after", "after\n"),
        ("for %i in () do @echo %i\necho after", "after\n"),
        ("if 1==2 echo no", ""),
        ("if 1==2 (echo no) else echo (yes)", "(yes)\n"),
        ("set P=a (x86) b\nif 1==1 echo %P%\necho after", "a (x86) b\nafter\n"),
        ("if 1==1 (\n\trem not :)\n\techo yes\n) else (\n\techo no\n)\necho after", "yes\nafter\n"),
        ("echo %undefined% 100%", "%undefined% 100%\n"),
        ("echo a&& echo b", "a\nb\n"),
        real_cmd("cmd /c exit 1 && echo no || echo yes& cmd /c exit 0", "yes\n", lacks="&&"),
        (f'echo hi| {PYTHON} -c "print(input().upper())"', "HI\n"),
        ("echo a ^& b ^^ ^| ^<", "a & b ^ | <\n"),
        ("echo go!now! done!", "go!now! done!\n"),
        ('echo "a & b"', '"a & b"\n'),
        ('echo "open & | (', '"open & | (\n'),
        ("echo a) (b", "a) (b\n"),
        ("echo one^\ntwo", "onetwo\n"),
        ("rem a & echo no", ""),
        ("echo a& rem b & echo no", "a\n"),
        ("echo a&", "a\n"),
        ("\ufeff:: label\r\n\r\n@echo a\r\nREM\r\n", "a\n"),
        ("set X=1\necho %X%\nset X=2\necho %X%", "1\n2\n"),
        ("set /a 1+2\necho x", "3x\n"),
        ("echo é東京", "é東京\n"),
        (f'{PYTHON} -c "import sys; print(sys.argv[1:])" "a\tb"', "['a\\tb']\n"),
    ],
)
def test_a_command_means_what_it_does_at_the_prompt(common, command, stdout):
    assert common.run(command) == (0, stdout)


def test_the_errorlevel_is_real_and_never_stale(common):
    for command, status in [
        ("cmd /c exit 12", 12),
        ("cmd /c exit 12", 12),
        ("echo fine", 0),
        ("no-such-command", 9009),
        ("set A=1", 0),
        ("cd absent", 1),
        ("rem", 0),
        ("if 1==1 cmd /c exit 5", 5),
        ("cmd /c exit 5\ncmd /c exit 0", 0),
        ("cmd /c exit -2", -2),
    ]:
        assert common.run(command)[0] == status, command


@pytest.mark.parametrize(
    ("command", "status"),
    [
        real_cmd("echo a> absent\\file", 1, lacks="||"),
        real_cmd("if 1==1 echo a> absent\\file", 1, lacks="||"),
        ("echo a> file", 0),
        ("cmd /c exit 7 > file", 7),
    ],
)
def test_a_failed_redirection_is_a_failure(shell, command, status):
    assert shell.run(command)[0] == status


def test_the_errorlevel_carries_from_line_to_line(common):
    assert common.run("cmd /c exit 3\necho %errorlevel%\nif errorlevel 3 echo so") == (3, "3\nso\n")


@pytest.mark.parametrize(
    "command",
    [
        "(echo a",
        "for %i in (a",
        "echo a^",
        "echo a &&",
        "echo a |",
        real_cmd("if", lacks="syntax errors"),
        real_cmd("| echo a", lacks="syntax errors"),
    ],
)
def test_a_syntax_error_fails_at_once(common, command):
    exit_code, stdout = common.run(command)
    assert (exit_code, stdout[:14]) == (1, "Syntax error: ")
    assert common.run("echo next") == (0, "next\n")


def test_cd_and_set_persist_and_the_folder_and_title_are_reported(shell, tmp_path):
    folder = tmp_path / "é 東 (x); y"
    folder.mkdir()
    assert shell.reply(f'cd "{folder.name}"\nset K=é\ntitle mine')["cwd"] == str(folder)
    assert shell.output("cd& echo %K%") == f"{folder}\né\n"
    shell.until_titled("mine")


def test_a_batch_file_runs_and_returns(shell, tmp_path):
    (tmp_path / "my tool.bat").write_text("@echo off\nset FROM_TOOL=%1\necho in\nexit /b 5\n")
    assert shell.run('"my tool.bat" 1\necho %FROM_TOOL%') == (5, "in\n1\n")


def test_the_prompts_that_a_batch_file_echoes_do_not_end_the_command(shell, tmp_path):
    (tmp_path / "loud.bat").write_text(
        f'echo one\n{PYTHON} -c "import time; time.sleep(0.6)"\necho two\nexit /b 4\n'
    )
    exit_code, stdout = shell.run("loud.bat")
    assert (exit_code, re.findall("^(one|two)$", stdout, re.MULTILINE)) == (4, ["one", "two"])


@pytest.mark.parametrize("command", ["exit 3", real_cmd("exit /b 3", lacks="exit /b at a prompt")])
def test_exit_ends_the_pane_with_its_code(shell, command):
    assert shell.run(command)[0] == 3
    assert shell.session()["status"] == "detached"


def test_a_new_shell_has_the_variables_of_the_one_that_a_run_ended(shell):
    shell.output("set KEPT=a & set OS=")
    reply = shell.reply("echo a& exit 3", env={"GIVEN": "1"})
    assert (reply["exit_code"], reply["shell_restarted"]) == (3, True)
    assert shell.output("echo %KEPT%%GIVEN% %OS%") == "a %GIVEN% %OS%\n"


@pytest.mark.parametrize(
    "reader", ["set /p NAME=name: ", f"if 1==1 {PYTHON} -c \"input('name: ')\"& set NAME=Ada"]
)
def test_a_program_that_reads_the_console_gets_the_persons_input_only(common, reader):
    block = common.start(f"{reader}\necho got %NAME%", printing="name:")
    common.type("Ada\r")
    assert common.finish(block=block) == (0, "name: Ada\ngot Ada\n")


@not_under_wine("ends cmd on Ctrl+C")
def test_ctrl_c_ends_the_whole_command(shell):
    sleep = f'{PYTHON} -c "import time; print(6 * 7, flush=True); time.sleep(100)"'
    block = shell.start(f"{sleep}\nset AFTER=1", printing="42")
    shell.type("\x03")
    assert shell.finish(block=block)[0] != 0
    assert shell.output("echo %AFTER%") == "%AFTER%\n"


def test_cwd_and_env_hold_for_one_command(shell, tmp_path):
    folder = tmp_path / "é 東 (x) & y"
    folder.mkdir()
    show = f"{PYTHON} -c \"import os; print(os.getcwd(), os.getenv('OLD'), os.getenv('NEW'))\""
    shell.output('set "OLD=a&b!"')
    value = 'é "a" & (b) | ^ ! 5%'
    assert shell.output(show, cwd=folder, env={"OLD": "x", "NEW": value}) == f"{folder} x {value}\n"
    assert value not in shell.daemon.screen(shell.pane).replace(f" x {value}", "")
    assert shell.output(show) == f"{tmp_path} a&b! None\n"


@not_under_wine("has a cmd that lacks delayed expansion in the set of a for")
def test_a_variable_with_a_quoted_operator_survives_a_run_that_overrides_it(shell):
    shell.output('set OLD=-D"a&b"')
    shell.output("rem", env={"OLD": "x"})
    assert shell.output("set OLD") == 'OLD=-D"a&b"\n'


def test_what_cmd_cannot_take_is_refused_and_nothing_runs(common):
    assert "8191" in common.refusal("set RAN=1\necho " + "k" * 8200)
    assert "8191" in common.refusal("set RAN=1", env={"K": "k" * 8200})
    assert "control character" in common.refusal("set RAN=1\necho \x1b")
    assert "control character" in common.refusal("set RAN=1", env={"K": "a\nb"})
    assert common.output("echo %RAN%") == "%RAN%\n"


def test_a_line_near_the_limit_runs(common):
    count = f'{PYTHON} -c "import sys; print(len(sys.argv[1]))" '
    assert common.output(count + "k" * 7500) == "7500\n"


@pytest.mark.parametrize(
    ("change", "prompt"),
    [
        ("prompt mine$G", "mine>"),
        ("set PROMPT=(env) %PROMPT%", "(env) C:"),
        ("set PROMPT=", "C:"),
        ("@echo off", "C:"),
    ],
)
def test_changing_the_prompt_does_not_break_later_runs(shell, change, prompt):
    shell.run(change)
    assert shell.run("cmd /c exit 2") == (2, "")
    assert shell.run("echo next") == (0, "next\n")
    until(lambda: shell.daemon.screen(shell.pane).split("next\n")[-1].strip().startswith(prompt))


@pytest.mark.parametrize("change", ["prompt mine$G", 'set "PROMPT=mine$G"', "@echo off"])
def test_a_person_who_changes_the_prompt_does_not_break_later_runs(shell, change):
    shell.output("")
    shell.enter(change)
    assert shell.run("echo next") == (0, "next\n")


@not_under_wine("ignores an inherited PROMPT")
def test_the_users_prompt_is_kept(module_daemon):
    with DrivenShell(module_daemon, "cmd", env={"PROMPT": "mine$G"}) as shell:
        shell.output("echo hi")
        shell.see("hi\n\nmine>")


def test_a_watcher_sees_the_command_and_not_the_typing(common):
    common.output("echo é& echo 100%")
    common.see("echo é& echo 100%\né\n100%\n")


def test_a_half_typed_line_is_neither_run_nor_lost(shell):
    shell.output("")
    shell.type("set TYPED=1& echo hal")
    shell.see("echo hal")
    assert shell.output("echo %TYPED%") == "%TYPED%\n"
    assert shell.output("echo é") == "é\n"
    shell.until_editing("echo hal")
    assert shell.enter("f") == (-1, "half\n")


def test_a_typed_command_is_a_block_of_unknown_status(shell):
    shell.output("")
    assert shell.enter("echo typed") == (-1, "typed\n")
    assert shell.run("echo next") == (0, "next\n")


def test_the_keys_of_a_run_that_has_ended_start_nothing(shell):
    shell.output("set /a COUNT+=1")
    shell.enter('%DINOTTY_RUN% begin 1 ""')
    assert shell.output("echo %COUNT%") == "1\n"


def test_the_programs_of_a_run_inherit_no_secret(common):
    hooks = Path(common.output("echo %DINOTTY_RUN%").strip().strip('"'))
    secret = re.search(r"dinotty=(\w+)", hooks.read_text())[1]
    find = f"{PYTHON} -c \"import os; print(sum('{secret}' in v for v in os.environ.values()))\""
    assert common.output(find) == "0\n"


def test_a_nested_cmd_is_driven_until_it_exits(shell):
    assert shell.run("cmd /k prompt $P$G%PROMPT%")[0] == 0
    assert shell.run("echo inner") == (0, "inner\n")
    assert shell.run("exit 3")[0] == 3
    assert shell.run("echo outer") == (0, "outer\n")


def test_runs_go_on_after_the_scratch_folder_is_deleted(daemon):
    pane = daemon.open_pane("cmd")
    daemon.run(pane, "cd")
    shutil.rmtree(daemon.home / "daemon.scratch", ignore_errors=True)
    assert daemon.run(pane, "echo hi")["stdout"] == "hi\n"


def test_no_pager_is_on_in_a_run_and_the_users_is_back_after_it(shell):
    shell.output("set PAGER=less")
    assert shell.output("echo %GIT_PAGER% %PAGER%") == "cat dinotty-cat\n"
    assert "Return the number of items" in shell.output(f'{PYTHON} -c "help(len)"')
    assert shell.enter("echo %GIT_PAGER% %PAGER%")[1] == "%GIT_PAGER% less\n"


def test_no_variable_is_on_disk_on_the_screen_or_typed(shell):
    shell.output("set A=kiwi\nset OWN=%A%fruit")
    # Wine's cmd would expand a % in a long value once more.
    secret = "hunter2 пароль\t" + ('^"&(x)' if WINE else '^"&%PATH%') * 100 + "\t"
    digest = "import os, zlib; print(zlib.crc32(os.getenv('GIVEN').encode()), flush=True); input()"
    printed = str(zlib.crc32(secret.encode()))
    block = shell.start(f'{PYTHON} -c "{digest}"', printing=printed, env={"GIVEN": secret})
    assert not re.search("hunter2|kiwifruit|[пароль]", shell.stored_and_shown())
    shell.type("\r")
    assert shell.finish(block=block)[0] == 0
    assert "hunter2" not in shell.output("set")
