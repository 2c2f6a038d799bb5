"""Runs with pipes in place of the terminal, in every shell."""

import base64
import random
import sys

import pytest

from dinotty_platform import shell_words
from tests.harness.driven_shell import DrivenShell
from tests.harness.systems import WINDOWS

SHELLS = ["cmd", "pwsh"] if WINDOWS else ["bash", "zsh", "fish", "pwsh"]
BYTES = bytes(range(256)) + b"\r\n\x1b]133;D;0\x07\x1b[6n" + random.Random(1).randbytes(300_000)
COPY = "import sys; data = sys.stdin.buffer.read(); sys.stdout.buffer.write(data); "
COPY += "sys.stderr.buffer.write(data[::-1]); sys.exit(3)"
TERMINALS = "import os; print(*map(os.isatty, range(3)))"
# By shell: setting a variable, showing it, and text that cannot be parsed.
WORDS = {
    "bash": ("kept=yes", "echo $kept", "if then"),
    "zsh": ("kept=yes", "echo $kept", "if then fi fi"),
    "fish": ("set kept yes", "echo $kept", "end"),
    "pwsh": ("$kept = 'yes'", "$kept", "1 +* 2"),
    "cmd": ("set kept=yes", "echo %kept%", "(echo"),
}


class Piped(DrivenShell):
    def __init__(self, daemon, name):
        super().__init__(daemon, name)
        self.name = name

    def python(self, code):
        path = self.daemon.user_home / f"{abs(hash(code))}.py"
        path.write_text(code)
        return shell_words.join([sys.executable, str(path)], self.name)

    def piped(self, command, **fields):
        reply = self.reply(command, pipes=True, **fields)
        assert reply["method"] == "shell_integration", self.daemon.screen(self.pane)
        return reply["exit_code"], *(reply[name].replace("\r\n", "\n") for name in OUTPUTS)


OUTPUTS = ("stdout", "stderr")


@pytest.fixture(scope="module", params=SHELLS)
def shell(request, module_daemon):
    with Piped(module_daemon, request.param) as piped:
        yield piped


@pytest.fixture(scope="module", params=[] if WINDOWS else ["bash", "zsh", "fish"])
def bourne_or_fish(request, module_daemon):
    with Piped(module_daemon, request.param) as piped:
        yield piped


def test_bytes_pass_exactly_and_apart(shell):
    stdin = base64.b64encode(BYTES).decode()
    reply = shell.reply(shell.python(COPY), stdin=stdin, encoding="base64")
    assert [base64.b64decode(reply[name]) for name in OUTPUTS] == [BYTES, BYTES[::-1]]
    assert (reply["exit_code"], reply["truncated"], "invalid_utf8" in reply) == (3, False, False)


def test_the_pipes_last_for_one_run_and_the_shells_state_goes_on(shell):
    assign, show, _ = WORDS[shell.name]
    assert shell.piped(shell.python(TERMINALS), stdin="x") == (0, "False False False\n", "")
    assert shell.piped(f"{assign}\n{show}\necho more") == (0, "yes\nmore\n", "")
    assert shell.output(show) == "yes\n"
    assert shell.piped('echo one&& echo "a&b"')[1].replace('"', "") == "one\na&b\n"
    assert shell.output(shell.python(TERMINALS)) == "True True True\n"


def test_without_stdin_the_input_is_empty_and_unread_input_reaches_nothing(shell):
    assert shell.piped(shell.python(COPY)) == (3, "", "")
    assert shell.piped("echo hi", stdin="echo leaked\n" * 100_000) == (0, "hi\n", "")
    assert shell.output("echo next") == "next\n"


def test_the_shells_own_errors_go_to_stderr(shell):
    for command in ("no-such-command-here", WORDS[shell.name][2]):
        status, out, err = shell.piped(command)
        assert (bool(status), out, bool(err.strip())) == (True, "", True), command


def test_a_block_has_what_was_written_just_before_the_end(bourne_or_fish):
    for _ in range(30):
        bourne_or_fish.piped("echo last")
        assert bourne_or_fish.call("block.read")["output"] == "last\n"


def test_the_command_and_its_output_show_in_the_pane_as_plain_text(shell):
    shell.piped(shell.python(r"print('\33[31m\33[?1049h' + 'on' + 'view')"))
    shell.see("onview")
    assert "onview\n" in shell.call("block.read")["output"]
    shell.piped(shell.python("print(end='un' + 'ended')"))
    shell.output("echo next")
    shell.see("unended\n")


def test_an_interrupt_gives_the_terminal_back(shell):
    sleeper = shell.python("import time; print('up', flush=True); time.sleep(99)")
    began = shell.reply(sleeper, pipes=True, until="up")
    assert (began["method"], began["stdout"].strip()) == ("match", "up")
    assert shell.call("block.interrupt", timeout=30_000)["ended"]
    assert shell.output(shell.python(TERMINALS)) == "True True True\n"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo out; echo err >&2; exit 4; echo never", (4, "out\n", "err\n")),
        ("head -c 2 /dev/stdin; echo x | tee /dev/stderr >/dev/null; cat", (0, "input\n", "x\n")),
        ("read line; echo $line", (0, "input\n", "")),
        ("sleep 20 & echo on", (0, "on\n", "")),
    ],
)
def test_a_script_means_the_same_with_pipes(bourne_or_fish, command, expected):
    assert bourne_or_fish.piped(command, stdin="input\n") == expected
    assert bourne_or_fish.output("echo next") == "next\n"


@pytest.mark.parametrize("name", [] if WINDOWS else ["bash", "zsh"])
def test_strict_scripts_and_exit_traps_write_to_the_pipes(module_daemon, name, tmp_path):
    (tmp_path / "lib").write_text("trap 'echo bye' EXIT\n")
    with Piped(module_daemon, name) as shell:
        strict = "set -e; trap 'echo bye >&2' EXIT; cd /; echo one; false; echo two"
        assert shell.piped(strict) == (1, "one\n", "bye\n")
        assert shell.piped(f". {tmp_path}/lib; pwd")[1] == "/\nbye\n"
        assert shell.piped("exec >/dev/null; echo lost") == (0, "", "")
        assert shell.output("echo next") == "next\n"


def test_powershell_writes_objects_and_host_text_plainly_and_keeps_the_users_functions(
    module_daemon,
):
    with Piped(module_daemon, "pwsh") as shell:
        command = "Write-Host a b -ForegroundColor Red; 1, 2 | Write-Host -NoNewline; throw 'bad'"
        status, out, err = shell.piped(command)
        assert (status, out, "bad" in err) == (1, "a b\n12", True)
        assert shell.piped("[pscustomobject] @{ Key = 'é' }")[1].split() == ["Key", "---", "é"]
        assert shell.output("(Get-Command Write-Host).CommandType") == "Cmdlet\n"
        shell.output("function Write-Host { 'mine' }")
        shell.piped("1")
        assert shell.output("Write-Host") == "mine\n"


def test_text_that_is_not_utf8_is_reported(shell):
    latin = shell.python(r"import os; os.write(1, b'caf\xe9')")
    reply = shell.reply(latin, pipes=True)
    assert (reply["stdout"], reply["invalid_utf8"]) == ("caf\ufffd", True)
    if not WINDOWS:  # A console has decoded the bytes before Dinotty sees them.
        assert shell.reply(latin)["invalid_utf8"]
        assert "invalid_utf8" not in shell.reply(shell.python(r"print('\ufffd')"))


def test_what_cannot_have_pipes_is_refused_and_does_not_run(call, module_daemon, bash):
    path = f"/api/sessions/{bash}/run"
    bad = module_daemon.request(
        "POST", path, {"command": "cat", "stdin": "@", "encoding": "base64"}
    )
    assert (bad.status, "not base64" in bad.body["error"]) == (400, True)
    program = f"{sys.executable} -q"
    call("pane.run", command=program)
    refused = module_daemon.request("POST", path, {"command": "1", "pipes": True})
    assert (refused.status, "pipes need" in refused.body["error"]) == (400, True)
    assert [each["command"] for each in call("block.list", limit=1)["blocks"]] == [program]
