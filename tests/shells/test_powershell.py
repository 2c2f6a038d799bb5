"""PowerShell 7 and Windows PowerShell 5.1, end to end through /run."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dinotty_platform.shells import powershell
from dinotty_platform.shells.base import Run
from tests.harness.cases import cases, check_steps
from tests.harness.driven_shell import DrivenShell
from tests.harness.programs import need
from tests.harness.systems import WINDOWS, WINE, not_under_wine, posix_only, windows_only

CASES = [case for case in cases("run.jsonl", "everyday.jsonl") if "pwsh" in case["shells"]]
MISSING = "Get-Item ./absent"


def native(status):
    return f"cmd /c exit {status}" if WINDOWS else f"sh -c 'exit {status}'"


def python(code):
    return f"& '{sys.executable}' -c '{code}'"


@pytest.fixture(scope="module", params=["pwsh", "powershell"] if WINDOWS and not WINE else ["pwsh"])
def program(request):
    return need(request.param)


@pytest.fixture(scope="module")
def common(module_daemon, program):
    """A shell for the tests that leave its settings alone."""
    with DrivenShell(module_daemon, program) as shell:
        yield shell


@pytest.fixture
def shell(module_daemon, program, tmp_path):
    with DrivenShell(module_daemon, program, cwd=tmp_path) as shell:
        yield shell


@pytest.fixture
def with_profile(module_daemon, program, tmp_path):
    """Opens a shell for a user who has this profile."""
    env = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    path = tmp_path / ".config" / "powershell" / "profile.ps1"
    if WINDOWS:
        (tmp_path / "Documents").mkdir()
        ask = [program, "-NoProfile", "-Command", "$PROFILE.CurrentUserAllHosts"]
        path = Path(subprocess.check_output(ask, env={**os.environ, **env}, text=True).strip())
        if not path.is_relative_to(tmp_path):
            pytest.skip("the profile here is that of the real user")
        env["PSExecutionPolicyPreference"] = "RemoteSigned"

    def open_shell(profile):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(profile, "utf-8-sig")
        return DrivenShell(module_daemon, program, env=env, cwd=tmp_path)

    return open_shell


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(common, case):
    check_steps(case, common.run)


STATUSES = [
    (native(7), 7),
    (f"$kept = {native(7)}", 7),
    (f"{native(7)} | Out-String", 7),
    (f"if ($true) {{ {native(7)} }}", 7),
    (f"{MISSING}; {native(7)}", 7),
    (f"{native(7)}; {MISSING}", 1),
    (f"{native(7)}; throw 'no'", 1),
    (f"{native(7)}; 'fine'", 0),
    (f"{MISSING}; 'fine'", 0),
    (f"{native(7)}; {native(0)}", 0),
    (MISSING, 1),
    (f"{MISSING} -ErrorAction SilentlyContinue", 1),
    (f"{MISSING} -ErrorAction Ignore", 1),
    (f"try {{ {MISSING} -ErrorAction Stop }} catch {{ 'caught' }}", 0),
    ("Write-Error no", 1),
    ("Write-Warning careful", 0),
    ("throw 'no'", 1),
    ("[guid]::Parse('x')", 1),
    ("$null.Missing()", 1),
    ("1 +* 2", 1),
    ("param([int] $n = 'x') $n", 1),
    ("no-such-command", 1),
    ("$false", 0),
    ("$kept = 1", 0),
    ("function Get-Nothing {}", 0),
    ("if ($false) { Get-Date }", 0),
    ("# a comment", 0),
]


@pytest.mark.parametrize(("command", "status"), STATUSES)
def test_the_status_is_the_commands_own_whatever_came_before(common, command, status):
    for before in ("'fine'", MISSING, native(7), command):
        common.run(before)
        assert common.run(command)[0] == status, f"after {before}"


def test_typed_commands_have_the_same_statuses(common):
    common.output("")
    for command, status in STATUSES:
        assert common.enter(command)[0] == status, command
        assert common.call("block.read")["block"]["command"] == command


def test_a_typed_command_is_reported_as_it_was_typed(common):
    common.output("")
    assert common.enter("'é;50%'") == (0, "é;50%\n")
    assert common.call("block.read")["block"]["command"] == "'é;50%'"


@pytest.mark.parametrize("text", ["'open", "if ($true) {", "1 |", "@'\nhalf", "'a' + (‘b"])
def test_an_unfinished_statement_fails_at_once_and_none_of_it_runs(common, text):
    exit_code, stdout = common.run(f"$ran = $true; {text}")
    assert exit_code == 1
    assert stdout
    assert common.output("$null -eq $ran") == "True\n"


def test_a_script_gives_its_exit_code(shell, tmp_path):
    (tmp_path / "build.ps1").write_text("Write-Error first; exit 4")
    shell.output("if ($env:OS) { Set-ExecutionPolicy Bypass -Scope Process -Force }")
    assert [shell.run("./build.ps1")[0] for _ in range(2)] == [4, 4]


def test_a_program_that_writes_to_redirected_stderr_has_not_failed(common):
    assert common.run(python("import sys; print(1, file=sys.stderr)") + " 2>&1")[0] == 0


def test_exit_ends_the_pane_with_its_code(shell):
    assert shell.run("exit 3")[0] == 3
    assert shell.session()["status"] == "detached"


@pytest.mark.parametrize("pipes", [False, True])
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("'a'; exit 7; 'b'", 7),
        ("function Stop-Here { exit 7 }; 'a'; Stop-Here; 'b'", 7),
        ("1..2 | ForEach-Object { 'a'; exit 7 }", 7),
        ("try { exit 7 } catch { 'b' } finally { Write-Host a }", 7),
        (f"'a'; {MISSING} -ErrorAction Ignore; exit", 0),
        ("'a'; $Host.SetShouldExit(-2)", -2),
    ],
)
def test_exit_in_a_longer_text_ends_only_the_run(common, command, status, pipes):
    before = common.output("$kept = $PID; $kept")
    reply = common.reply(command, pipes=pipes)
    assert (reply["exit_code"], reply["stdout"].split()) == (status, ["a"])
    assert common.output("$kept; $LASTEXITCODE") == f"{before}{status}\n"


def test_a_typed_exit_still_leaves_the_shell_with_its_own_code(shell):
    assert shell.run("'a'; exit 7")[0] == 7
    shell.type("'b'; exit 3\r")
    assert shell.call("pane.wait", exit=True)["exitCode"] == 3


def test_a_new_shell_has_the_state_from_before_the_run_that_ended_the_old_one(shell):
    shell.output(
        "$env:KEPT = 'é=1'; $env:LANG = $null; $empty = ''; $half = 0.5; $no = $false; "
        "function Add-One($n) { $n + $half }; Set-Alias inc Add-One"
    )
    reply = shell.reply("[Environment]::Exit(5)", env={"GIVEN": "x"})
    assert (reply["exit_code"], reply["shell_restarted"]) == (5, True)
    shown = shell.output("$env:KEPT; Test-Path env:GIVEN, env:LANG; inc 2; -not $no; $Error.Count")
    assert shown == "é=1\nFalse\nFalse\n2.5\nTrue\n0\n"


@pytest.mark.parametrize(
    ("command", "status", "code"),
    [
        (f"& {{ {native(7)} }}", 0, 7),
        (f"{native(7)}; 'fine'", 0, 7),
        (f"{native(7)}; throw 'no'", 1, 7),
        (native(7), 7, None),
        ("'no program'", 0, None),
        (f"& {{ {native(7)}; {native(0)} }}", 0, None),
    ],
)
def test_the_last_programs_code_is_given_beside_the_verdict(common, command, status, code):
    reply = common.reply(command)
    assert (reply["exit_code"], reply.get("program_exit_code")) == (status, code)
    assert common.call("block.read")["block"].get("programExitCode") == code


@pytest.mark.parametrize("pipes", [False, True])
@pytest.mark.parametrize("failure", ["throw 'gone' + 1", "Write-Error gone1", "gi gone1; exit"])
def test_an_error_and_the_rows_before_it_are_both_written(common, failure, pipes):
    common.output("$Error.Clear(); Get-Date")
    reply = common.reply(f"[pscustomobject] @{{ N = 6 * 7 }}; {failure}", pipes=pipes)
    assert "42" in reply["stdout"]
    assert "gone1" in reply["stderr" if pipes else "stdout"]
    assert common.output("$Error.Count") == "1\n"


@pytest.mark.parametrize("failure", [MISSING, "1 / 0", native(7), "no-such-command"])
def test_a_failure_is_still_known_after_its_error_has_been_written(common, failure):
    assert common.output(f"{failure}; $?").endswith("False\n")


LONG_LINES = [pytest.param(False, marks=not_under_wine("breaks long lines at the margin")), True]


@pytest.mark.parametrize("pipes", LONG_LINES)
def test_formatting_does_not_depend_on_the_panes_width(common, pipes):
    def lines(command):
        return [line for line in common.output(command, pipes=pipes).splitlines() if line]

    long = "word" * 300
    common.output(f"$wide = [pscustomobject] @{{ Text = '{long}'; Size = 42 }}")
    for command in ("$wide", "$wide | Format-Table", "$wide | Out-Host"):
        assert lines(command)[2] == f"{long}   42"
        assert lines(command)[0] == f"{'Text':1200} Size"
    assert lines("$wide | Format-List") == [f"Text : {long}", "Size : 42"]
    assert lines("$wide.Text | Select-String word") == [long]
    stretched = "Get-Item $PSHOME; Get-PSDrive Env | Out-Host; 1..4 | Format-Wide { $_ } -Force"
    assert max(map(len, lines(stretched))) < 300


@pytest.mark.parametrize("pipes", LONG_LINES)
@pytest.mark.parametrize("ending", ["", "exit 3", "throw 'no'"])
def test_strings_keep_their_place_and_spaces_among_rows_however_the_run_ends(common, ending, pipes):
    row = "[pscustomobject] @{ N = 1 }"
    stdout = common.run(f"{row}; 'a' + ' ' * 5000 + 'b'; {row}; {ending}", pipes=pipes)[1]
    assert "N\n-\n1\na" + " " * 5000 + "b\n1\n" in stdout.replace("\r\n", "\n")


@posix_only
def test_a_table_and_a_string_keep_their_colours(common):
    stdout = common.output('[pscustomobject] @{ N = 1 }; "`e[31mred`e[0m"', strip_ansi=False)
    assert re.search(r"\x1b\[[0-9;]+mN.*\x1b\[[0-9;]*31mred", stdout, re.DOTALL)
    assert common.output("$PSStyle.OutputRendering") == "Host\n"


def test_no_variable_of_a_run_or_of_the_shell_is_on_disk_or_on_the_screen(common):
    common.output("$env:OWN = 'kiwi' + 'fruit'")
    wait = "$env:GIVEN.Length + $env:LARGE.Length; $null = Read-Host"
    block = common.start(wait, printing="30007", env={"GIVEN": "hunter2", "LARGE": "東" * 30_000})
    assert not re.search("hunter2|kiwifruit", common.stored_and_shown())
    common.type("\r")
    assert common.finish(block=block)[0] == 0


def test_the_staged_file_holds_no_variable(tmp_path):
    injector = powershell.PowerShell("pwsh", tmp_path, "secret")
    injector.stage(Run(1, "'text'", env={"GIVEN": "hunter2"}), line_is_clear=True)
    staged = b"".join(path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
    injector.withdraw()
    assert (b"'text'" in staged, b"hunter2" in staged) == (True, False)
    assert not list(tmp_path.iterdir())


@windows_only
def test_a_mark_turns_escape_sequences_back_on(common):
    """5.1 leaves them off after a program (PowerShell/PowerShell#14413), and 7 does not.

    So the hooks' function is called in the same pipeline that has turned them off.
    """
    steps = (
        "$console, $mode = $ConsoleApi::GetStdHandle(-11), 0; "
        "$null = $ConsoleApi::SetConsoleMode($console, 3); Write-Terminal ''; "
        "$null = $ConsoleApi::GetConsoleMode($console, [ref] $mode); $mode"
    )
    assert common.output(f"& (Get-Command __DinottyPrompt).Module {{ {steps} }}") == "7\n"


def test_the_next_run_leaves_piped_output_on_the_screen(common):
    common.output('1..5 | ForEach-Object { "shown $_" }', pipes=True)
    common.output("'next'")
    lines = common.call("pane.read")["lines"]
    assert "".join(f"shown {number}\n" for number in range(1, 6)) in "\n".join(lines)


def test_a_program_that_pages_gives_all_its_output(common):
    assert "Return the number of items" in common.output(python("help(len)"))
    page = "import os, subprocess as s; s.run(os.getenv(''AWS_PAGER''), shell=True, input=b''all'')"
    assert common.output(python(page)) == "all"


@not_under_wine("ends PowerShell on Ctrl+C")
def test_ctrl_c_is_a_failure(common):
    block = common.start("'sleeping'; Start-Sleep 100; 'woke'", printing="sleeping")
    common.type("\x03")
    exit_code, stdout = common.finish(block=block)
    assert (exit_code, "woke" in stdout) == (130, False)
    assert common.run("'next'") == (0, "next\n")


def test_strict_settings_end_the_command_and_do_not_disturb_the_hooks(shell, tmp_path):
    shell.output("$ErrorActionPreference = 'Stop'; Set-StrictMode -Version Latest")
    exit_code, stdout = shell.run(f"{MISSING}; 'went on'")
    assert (exit_code, "went on\n" in stdout) == (1, False)
    assert shell.run("$undefined")[0] == 1
    assert shell.run(native(5))[0] == 5
    shell.output("$PSNativeCommandUseErrorActionPreference = $true")
    assert shell.run(native(6))[0] == 6
    shell.output("$WhatIfPreference = $true; $VerbosePreference = 'Continue'; $Error.Clear()")
    assert shell.output("$env:K", env={"K": "v"}, cwd=tmp_path.parent) == "v\n"
    assert shell.output("$Error.Count") == "0\n"


def test_clearing_variables_and_modules_does_not_disturb_the_hooks(shell):
    shell.run(native(3))
    shell.output("Remove-Variable LASTEXITCODE; Get-Module | Remove-Module -Force")
    assert shell.run(native(3))[0] == 3


def test_state_is_global_and_the_hooks_add_none(common):
    common.output(
        "$v = 4; function Get-V { $global:v }; class Kept { $n = 5 }; Set-Alias gv2 Get-V"
    )
    assert common.output("gv2; [Kept]::new().n") == "4\n5\n"
    assert common.output("Test-Path variable:Secret, variable:line") == "False\nFalse\n"


def test_the_next_command_finds_the_automatic_variables_as_they_were_left(common):
    common.run(native(7))
    assert common.output("$?; $LASTEXITCODE") == "False\n7\n"
    assert common.output("$?; $LASTEXITCODE") == "True\n7\n"


@pytest.mark.parametrize(
    ("command", "stdout"),
    [
        ("", ""),
        ("Write-Host -NoNewline end", "end"),
        ("'a'; [Console]::Write('b')", "a\nb"),
        ("@'\n$one\n\n  two\n'@", "$one\n\n  two\n"),
        ("\ufeff@'\r\na\r\n'@.Length\r\n'b' # note", "1\nb\n"),
        ("'é東京'; '😀'.Length", "é東京\n2\n"),
        ("'a\tb'.IndexOf([char] 9)", "1\n"),
    ],
)
def test_the_output_is_exactly_the_commands(common, command, stdout):
    assert common.run(command) == (0, stdout)


def test_a_table_is_whole_and_in_its_own_result(common):
    stdout = common.output("1..3 | ForEach-Object { [pscustomobject] @{ N = $_; Twice = 2 * $_ } }")
    assert stdout.split() == ["N", "Twice", "-", "-----", "1", "2", "2", "4", "3", "6"]
    assert common.output("'next'") == "next\n"


def test_a_command_of_a_mebibyte(common):
    assert common.output(f"'{'k' * 1_048_000}'.Length") == "1048000\n"


def test_a_command_can_read_the_console(common):
    block = common.start("'got ' + (Read-Host name)", printing="name:")
    common.type("Ada\r")
    assert common.finish(block=block) == (0, "name: Ada\ngot Ada\n")


def test_cwd_and_env_hold_for_one_command(common, tmp_path):
    folder = tmp_path / "é [x] 'y'; 5%"
    folder.mkdir()
    before = common.reply("$env:OLD = 'old'")["cwd"]
    show = "$PWD.Path; $env:OLD; $env:NEW"
    reply = common.reply(f"{show}; throw 'no'", cwd=folder, env={"OLD": "'$a'", "NEW": "é\nb"})
    assert reply["stdout"].startswith(f"{folder}\n'$a'\né\nb\n")
    assert common.output("$PWD.Path; $env:OLD; Test-Path env:NEW") == f"{before}\nold\nFalse\n"


def test_the_folder_and_title_are_reported(shell, tmp_path):
    folder = tmp_path / "é; 5%"
    folder.mkdir()
    assert shell.reply("Set-Location 'é; 5%'")["cwd"] == str(folder)
    assert shell.reply("Set-Location env:")["cwd"] == str(folder)
    shell.output("$Host.UI.RawUI.WindowTitle = 'mine'")
    shell.until_titled("mine")


def test_the_command_is_on_the_screen_and_in_both_histories(shell, tmp_path):
    # PSReadLine takes in what other shells add to its file, and on Windows they all share one.
    shell.output(f"Set-PSReadLineOption -HistorySavePath '{tmp_path / 'history'}'")
    shell.output("function prompt { 'mine> ' }")
    shell.output("'seen' + 1")
    shell.see("'seen' + 1\nseen1\n")
    assert shell.output("(Get-History -Count 1).CommandLine") == "'seen' + 1\n"
    recalled = "[Microsoft.PowerShell.PSConsoleReadLine]::GetHistoryItems()[-3].CommandLine"
    assert shell.output(recalled) == "'seen' + 1\n"


@pytest.mark.parametrize(
    "setup",
    ["", "Set-PSReadLineOption -EditMode Vi", "Remove-Module PSReadLine"],
    ids=["default", "vi", "no PSReadLine"],
)
def test_a_half_typed_line_is_neither_run_nor_lost(shell, setup):
    shell.output(f"function prompt {{ 'mine> ' }}; {setup}")
    shell.type("$typed = 'hal")
    shell.see("$typed = 'hal")
    assert shell.output("$null -eq $typed") == "True\n"
    assert shell.run(native(4))[0] == 4
    shell.until_editing("$typed = 'hal")
    assert shell.enter("f'; $typed") == (0, "half\n")


@posix_only
def test_a_run_whose_key_a_history_search_takes_is_refused_and_never_runs(shell):
    shell.output("")
    shell.type("\x12")
    shell.see("bck-i-search")
    reply = shell.daemon.request("POST", f"/api/sessions/{shell.pane}/run", {"command": "$ran = 1"})
    assert reply.status == 409
    shell.type("\x07")
    assert shell.output("$null -eq $ran") == "True\n"


def test_a_run_starts_from_vi_command_mode(shell):
    shell.output(
        "Set-PSReadLineOption -EditMode Vi -ViModeIndicator Script -ViModeChangeHandler "
        "{ $Host.UI.RawUI.WindowTitle = $args[0] }"
    )
    shell.type("\x1b")
    shell.until_titled("Command")
    assert shell.run("'fine'") == (0, "fine\n")


def test_the_secret_reaches_no_child_and_no_transcript(shell, tmp_path):
    secret = shell.output("& (Get-Command __DinottyPrompt).Module { $Secret }").strip()
    assert len(secret) >= 16
    assert secret not in shell.output(python("import os; print(os.environ)")).replace("\n", "")
    assert secret not in shell.output("[Environment]::CommandLine").replace("\n", "")
    shell.output("Start-Transcript log.txt")
    shell.output("Stop-Transcript")
    assert secret.encode() not in (tmp_path / "log.txt").read_bytes().replace(b"\0", b"")


def test_a_prompt_that_is_redefined_sees_the_status_and_stays_out_of_the_output(shell):
    shell.output('function prompt { $ok = $?; Write-Host banner; "[$ok $LASTEXITCODE]> " }')
    assert shell.run(native(7)) == (7, "")
    shell.see("[False 7]>")
    shell.output("$old = $function:prompt; function prompt { '(env) ' + (& $old) }")
    shell.see("(env) [True 7]>")
    shell.output("function prompt { throw 'broken' }")
    assert shell.run("'fine'") == (0, "fine\n")
    shell.output("Remove-Item function:prompt")
    assert shell.run("'fine'") == (0, "fine\n")


def test_the_profile_is_kept_and_dinotty_stays_on_the_path(with_profile):
    profile = "function greet { 'hello' }; function prompt { 'mine> ' }; $env:PATH = $PSHOME"
    with with_profile(profile) as shell:
        assert shell.output("greet") == "hello\n"
        shell.see("mine>")
        first, second, *_ = shell.output("$PSHOME; $env:DINOTTY_BIN").splitlines()
        assert shell.output("$env:PATH") == f"{first}{os.pathsep}{second}\n"


def test_a_profile_that_fails_or_removes_psreadline_does_no_harm(with_profile):
    with with_profile("Remove-Module PSReadLine; Set-StrictMode -Version 3; throw 'no'") as shell:
        assert shell.run("'fine'") == (0, "fine\n")
        assert shell.enter(native(2))[0] == 2
        shell.output("Import-Module PSReadLine")
        assert shell.run("'fine'") == (0, "fine\n")


@posix_only
@pytest.mark.parametrize("theme", ["starship", "oh-my-posh"])
def test_a_theme_draws_the_prompt_with_the_true_status(with_profile, tmp_path, theme):
    config = tmp_path / ("theme.toml" if theme == "starship" else "theme.json")
    if theme == "starship":
        config.write_text(
            'format = "$status> "\n[status]\ndisabled = false\nformat = "code=$status"'
        )
        start = f"$env:STARSHIP_CONFIG = '{config}'; & '{need(theme)}' init powershell"
    else:
        segment = {"type": "text", "style": "plain", "template": "code={{ .Code }}> "}
        blocks = [{"type": "prompt", "alignment": "left", "segments": [segment]}]
        transient = {"template": "was> "}
        config.write_text(
            json.dumps({"version": 3, "blocks": blocks, "transient_prompt": transient})
        )
        start = f"& '{need(theme)}' init pwsh --config '{config}'"
    with with_profile(f"{start} | Out-String | Invoke-Expression") as shell:
        assert shell.run(native(7)) == (7, "")
        shell.see("code=7>")
        assert shell.enter(native(9)) == (9, "")
        shell.see("code=9>")
        assert shell.run("'fine'") == (0, "fine\n")
        assert shell.run(MISSING)[0] == 1


@windows_only
def test_a_policy_that_refuses_scripts_is_neither_in_the_way_nor_changed(
    module_daemon, program, tmp_path
):
    (tmp_path / "script.ps1").write_text("'ran'")
    env = {"PSExecutionPolicyPreference": "Restricted"}
    with DrivenShell(module_daemon, program, env=env, cwd=tmp_path) as shell:
        assert shell.output("$env:PSExecutionPolicyPreference") == "Restricted\n"
        assert shell.run("./script.ps1")[0] == 1
        assert shell.run(native(7))[0] == 7


def test_the_hooks_use_no_syntax_or_encoding_that_is_new_since_5_1(common, tmp_path):
    script = tmp_path / "hooks.txt"
    script.write_text(powershell.module_source(), "ascii")
    parse = f"[Management.Automation.Language.Parser]::ParseFile('{script}', [ref] $t, [ref] $null)"
    new = "'^(Question|AndAnd|OrOr|Clean)'"
    listed = f"$t = $null; $null = {parse}; $t.Count -gt 100; $t.Kind -match {new}"
    assert common.output(listed) == "True\n"
    assert not re.search(r"(?m)^[^#\n]*`e", script.read_text())


def test_no_pager_or_progress_bar_is_on_in_a_run_and_both_are_back_after_it(shell):
    show = '"$env:PAGER $env:GIT_PAGER $ProgressPreference"'
    shell.output("$env:PAGER = 'less'")
    pager = "dinotty-cat" if WINDOWS else "cat"
    assert shell.output(show) == f"{pager} cat SilentlyContinue\n"
    assert shell.enter(show) == (0, "less  Continue\n")
    assert shell.enter("(Get-Command Out-Default, Out-Host).CommandType")[1] == "Cmdlet\n" * 2
    shell.output("$ProgressPreference = 'SilentlyContinue'")
    assert shell.enter("$ProgressPreference") == (0, "SilentlyContinue\n")
