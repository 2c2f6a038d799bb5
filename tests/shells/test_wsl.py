"""WSL as a pane's shell, against a stand-in for wsl.exe.

Like the real one (doc/docs/technical-documentation/wsl.exe.md in microsoft/WSL), it takes no hooks,
and relays its terminal to a shell on another terminal, which cannot be inspected.
"""

import shutil

import pytest

from dinotty_platform.shells import windows_places
from tests.harness.driven_shell import DrivenShell
from tests.harness.programs import need
from tests.harness.systems import linux_only
from tests.harness.windows_view import module_daemon  # noqa: F401


@linux_only
def test_runs_give_the_exit_code_and_folder_of_the_linux_shell(module_daemon, tmp_path):  # noqa: F811
    # With no argument, `script` relays $SHELL. Its child has the name of the real one's.
    shutil.copy(need("script"), tmp_path / "wsl")
    shutil.copy(need("bash"), tmp_path / "wslhost")
    (tmp_path / "project").mkdir()
    env = {"SHELL": str(tmp_path / "wslhost"), "HOME": str(tmp_path)}
    with DrivenShell(module_daemon, str(tmp_path / "wsl"), cwd=tmp_path, env=env) as shell:
        reply = shell.reply("cd project; echo hi; (exit 7)")
        assert (reply["exit_code"], reply["stdout"]) == (7, "hi\n")
        assert (reply["cwd"], reply["context"]["program"]) == (str(tmp_path / "project"), "wsl")
        assert shell.output("pwd; echo $K", cwd="/", env={"K": "v"}) == "/\nv\n"


@pytest.mark.parametrize(
    ("name", "place"),
    [
        (r"C:\Windows\System32\bash.exe", "wsl"),
        (r"C:\Users\ada\AppData\Local\Microsoft\WindowsApps\bash.exe", "wsl"),
        (r"C:\msys64\usr\bin\bash.exe", r"C:\msys64\usr\bin\bash.exe"),
    ],
)
def test_the_bash_that_only_launches_wsl_is_driven_as_wsl(name, place):
    assert windows_places.places(name) == [place]
