import plistlib
import subprocess
import sys

import pytest

from dinotty_platform import autostart
from tests.harness.daemon import until
from tests.harness.programs import need


def test_it_is_set_and_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    if sys.platform == "win32":
        monkeypatch.setattr(autostart, "_VALUE", f"Dinotty {tmp_path.name}")
    for wanted in (False, True, True, False):
        autostart.set_enabled(wanted)
        assert autostart.is_enabled() == wanted


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_a_real_launcher_reads_the_entry_s_words_as_they_were(tmp_path):
    word, out, entry = "a \"b\" $HOME `c` 100% \\ 'd'", tmp_path / "out", tmp_path / "a.desktop"
    script = f"import os, sys; open({str(out)!r}, 'w').write(sys.argv[1] + os.environ['V'] + '.')"
    entry.write_bytes(autostart.desktop_entry([sys.executable, "-c", script, word], {"V": word}))
    subprocess.run([need("gio"), "launch", entry], check=True)
    until(lambda: out.exists() and out.read_text().endswith("."))
    assert out.read_text() == f"{word}{word}."


def test_a_launch_agent_runs_the_command_at_login():
    agent = plistlib.loads(autostart.launch_agent(["/A & B/dinotty", "--background"], {}))
    assert agent["ProgramArguments"] == ["/A & B/dinotty", "--background"]
    assert agent["RunAtLoad"] is True
