import os
import sys
from pathlib import Path

import pytest

from dinotty_platform.paths import MAX_SOCKET_PATH, control_address, home
from tests.harness.systems import linux_only, posix_only, windows_only


def test_the_variable_moves_the_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DINOTTY_HOME", "relative")
    assert home() == str(Path.cwd() / "relative")
    monkeypatch.setenv("DINOTTY_HOME", "~/mine")
    assert home() == str(Path.home() / "mine")


def test_the_default_home_is_in_the_systems_config_folder(monkeypatch):
    monkeypatch.setenv("DINOTTY_HOME", "")
    monkeypatch.setenv("XDG_CONFIG_HOME", "relative, and so not valid")
    monkeypatch.delenv("LOCALAPPDATA", raising=False)
    folders = {"win32": "AppData/Local", "darwin": "Library/Application Support"}
    assert home() == str(Path.home() / folders.get(sys.platform, ".config") / "dinotty")


@pytest.mark.parametrize(
    "variable",
    [
        pytest.param("XDG_CONFIG_HOME", marks=linux_only),
        pytest.param("LOCALAPPDATA", marks=windows_only),
    ],
)
def test_the_config_folder_can_be_moved(tmp_path, monkeypatch, variable):
    monkeypatch.delenv("DINOTTY_HOME", raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    assert home() == str(tmp_path / "dinotty")


@pytest.mark.parametrize("name", ["short", "é" * 100])
def test_each_home_has_one_address_of_its_own(tmp_path, name):
    address = control_address(str(tmp_path / name))
    assert address == control_address(f"{tmp_path}/other/../{name}/")
    assert address != control_address(str(tmp_path / f"{name}2"))


@posix_only
def test_an_address_always_fits_a_socket():
    for length in range(1, 120):
        assert len(os.fsencode(control_address("/" + "é" * length))) <= MAX_SOCKET_PATH


@posix_only
def test_a_link_to_a_home_leads_to_its_address(tmp_path):
    (tmp_path / "link").symlink_to(real := tmp_path / ("x" * 120))
    assert control_address(str(tmp_path / "link")) == control_address(str(real))


@windows_only
def test_case_does_not_matter_to_a_pipes_name():
    assert control_address(r"C:\No Such\Home") == control_address(r"c:\no such\HOME")
