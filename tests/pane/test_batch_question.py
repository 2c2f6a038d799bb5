"""Ctrl+C in a batch file, against a stand-in for cmd.

Wine's cmd dies of Ctrl+C. The real one waits for its program, then asks a localised question, and
takes another Ctrl+C for yes (microsoft/terminal#217, cmderdev/cmder#1488).
"""

import shutil

import pytest

from tests.harness.programs import need
from tests.harness.systems import linux_only
from tests.harness.windows_view import module_daemon  # noqa: F401

pytestmark = linux_only

CMD = """
trap : INT
question=$1; shift
"$@"
trap 'echo; exit 255' INT
printf '%s' "$question"
read -r answer
echo "carried on after $answer"
"""
SLEEPER = "echo started; exec sleep 100"
ASKER = """
trap 'printf "Really quit (Y/N)? "; read -r answer; echo "got $answer"; exit' INT
echo started; while :; do sleep 0.1; done
"""


@pytest.fixture
def shell(open_shell, tmp_path):
    shutil.copy(need("dash"), tmp_path / "cmd")
    shell = open_shell("bash")
    for name, text in {"batch": CMD, "sleeper": SLEEPER, "asker": ASKER}.items():
        shell.write(name, text)
    return shell


def test_an_interrupt_ends_a_batch_file_in_any_language(shell):
    for question in (
        "Terminate batch job (Y/N)? ",
        "Terminer le programme de commandes (O/N) ? ",
        "Завершить выполнение пакетного файла [Y(да)/N(нет)]? ",
        "バッチ ジョブを終了しますか (Y/N)? ",
    ):
        block = shell.start(f"./cmd batch '{question}' sh sleeper")
        ending = shell.call("block.interrupt", block=block, timeout=20_000)
        assert (ending["ended"], ending["exitCode"]) == (True, 255), question


def test_a_programs_own_question_is_left_for_its_answer(shell):
    block = shell.start("./cmd batch 'Batchvorgang abbrechen (J/N)? ' sh asker")
    shell.type("\x03", shows="Really quit")
    assert not shell.call("pane.wait", text="got", timeout=500)["match"]
    shell.type("yes\r")
    status, stdout = shell.result(block)
    assert (status, "got yes\n" in stdout, "carried on" in stdout) == (255, True, False)
