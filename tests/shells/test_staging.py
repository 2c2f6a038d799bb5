"""The text that injectors stage and show, and the scripts that they install."""

import asyncio
import subprocess
import sys
import unicodedata
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty_platform.shells import injector_for, staging
from dinotty_platform.shells.base import Run
from tests.harness.programs import need

SCRIPTS = files("dinotty_platform.shells")


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_what_is_shown_cannot_disturb_a_terminal(text):
    controls = {each for each in staging.display_text(text) if unicodedata.category(each) == "Cc"}
    assert controls <= {"\t", "\n"}


def test_a_long_command_is_shown_in_short():
    assert staging.display_text("a\n" * 20) == "a\n" * 11 + "a ... (16 more characters)"
    assert staging.display_text("a" * 1003) == "a" * 1000 + " ... (3 more characters)"


def test_no_part_of_a_huge_command_can_be_rerun_from_the_history():
    entry = staging.history_text("rm -r a\n" * 10_000)
    assert entry.startswith("# rm -r a")
    assert "\n" not in entry


def test_only_a_bare_exit_is_a_plain_one():
    assert all(map(staging.is_plain_exit, ["exit", " exit 3\r\n", "exit -1;"]))
    assert not any(
        map(staging.is_plain_exit, ["exit $?", "exit\n3", "a; exit", "exit3", "exit; a"])
    )


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_a_staged_run_is_private_and_gone_once_withdrawn(name, tmp_path):
    async def stage_and_withdraw():
        injector, staged = injector_for(name)(name, tmp_path, "secret"), tmp_path / "run"
        assert b"kiwi" not in injector.stage(Run(1, "echo kiwi"), line_is_clear=True)
        assert sys.platform == "win32" or staged.stat().st_mode & 0o777 == 0o600
        injector.withdraw()
        assert not staged.exists()
        injector.close()

    asyncio.run(stage_and_withdraw())


@pytest.mark.parametrize("lengths", [(5, 300, 1), (100_000, 5), (300, 100_000, 5)])
def test_nothing_of_a_script_stays_on_disk_or_in_the_next(lengths, tmp_path):
    file = staging.StagedFile(tmp_path / "run")
    for length in lengths:
        file.write("k" * length)
        assert file.path.read_bytes().rstrip(b" ") == b"k" * length
        file.blank()
        assert not any(path.read_bytes().strip(b" ") for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("suffix", "linter"),
    [(".bash", ["shellcheck"]), (".zsh", ["zsh", "-n"]), (".fish", ["fish", "--no-execute"])],
)
def test_scripts_pass_their_linter(suffix, linter):
    scripts = list(SCRIPTS.glob(f"*/*{suffix}"))
    assert scripts
    for script in scripts:
        command = [need(linter[0]), *linter[1:], str(script)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
