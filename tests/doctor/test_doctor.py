"""`dinotty doctor`, as a user runs it: with real shells, and start-up files that get in the way."""

import json
import os
import socket
import subprocess
import sys

import pytest

from tests.harness.cli import COMMAND
from tests.harness.daemon import until
from tests.harness.desktop import virtual_screen
from tests.harness.keyring import secret_service  # noqa: F401
from tests.harness.programs import need
from tests.harness.systems import linux_only, posix_only

SECRET = "hunter2-kiwi"
ALL_PROBES = ["start", "output", "exit codes", "Unicode", "state", "env", "pipes", "question"]
ALL_PROBES += ["nested shell", "Ctrl+C", "Ctrl+C in a script"]


@pytest.fixture
def home(tmp_path):
    (tmp_path / "user").mkdir()
    return tmp_path / "user"


@pytest.fixture
def doctor(home, tmp_path):
    """`doctor(*shells)` runs it where only those shells are installed."""

    def run(*shells, arguments=("--json",), command=COMMAND, **variables):
        programs = tmp_path / "bin"
        programs.mkdir(exist_ok=True)
        for name in {*shells, "sh", "sleep", "stty", "uname", "mkdir"} - set(os.listdir(programs)):
            (programs / name).symlink_to(need(name))
        (tmp_path / "tmp").mkdir(exist_ok=True)
        env = {"HOME": home, "PATH": programs, "SHELL": shells[0], "TMPDIR": tmp_path / "tmp"}
        env |= {"LANG": "C.UTF-8", "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
        env = {name: str(value) for name, value in (env | variables).items() if value}
        done = subprocess.run(
            [*command, "doctor", *arguments], env=env, capture_output=True, text=True, timeout=60
        )
        assert done.stderr == ""
        assert not list(tmp_path.glob("tmp/dinotty*"))
        return done.returncode, done.stdout

    return run


def checks(report):
    return {check["name"]: check for check in json.loads(report)["checks"]}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@posix_only
def test_every_shell_passes_and_no_file_of_the_users_changes(doctor, home):
    rc = "HISTFILE=~/.bash_history; shopt -s histappend; PROMPT_COMMAND='history -a'"
    write(home / ".bashrc", rc)
    write(home / ".bash_profile", ". ~/.bashrc")
    write(home / ".zshrc", "HISTFILE=~/.zsh_history; SAVEHIST=99; setopt share_history")
    write(home / ".local/share/powershell/PSReadLine/ConsoleHost_history.txt", "mine\n")
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)
    write(home / ".local/share/fish/fish_history", "- cmd: mine\n  when: 1\n")
    for name in (".bash_history", ".zsh_history"):
        write(home / name, "mine\n")
    before = files(home)
    shells = ("dash", "bash", "zsh", "fish", "pwsh")
    status, report = doctor(*shells)
    assert (status, json.loads(report)["ok"]) == (0, True), report
    found = checks(report)
    for shell in shells:
        expected = set(ALL_PROBES) - ({"pipes"} if shell == "dash" else set())
        assert expected <= set(found[shell]["probes"]), found[shell]
        assert found[shell]["status"] == "ok", found[shell]
    assert "carries on in bash, dash, fish, pwsh, zsh" in found["restart"]["detail"]
    assert {found[name]["status"] for name in ("pty", "socket", "keyring", "tray", "history")} == {
        "ok"
    }
    assert files(home) == before
    assert str(home) not in report


@posix_only
@pytest.mark.parametrize(
    ("rc", "probe", "cause", "exit_status"),
    [
        ("exit 3", "start", "exits at its start, with status 3", 1),
        ("echo() { builtin echo $KEY; }", "output", "other output", 1),
        ("sh() { :; }", "exit codes", "0 and 0 for 7 and 0", 1),
        ("cd() { :; }", "state", "folder", 1),
        ("read() { :; }", "pipes", "input of a run with pipes", 1),
        ("sleep() { :; }", "Ctrl+C", "Ctrl+C", 0),
    ],
)
def test_a_start_up_file_that_is_in_the_way_is_named(doctor, home, rc, probe, cause, exit_status):
    write(home / ".zshrc", f"KEY={SECRET}; print $KEY; {rc}")
    status, report = doctor("zsh", DINOTTY_TOKEN=SECRET * 3)
    zsh = checks(report)["zsh"]
    assert (status, list(zsh["probes"].items())[-1]) == (exit_status, (probe, False)), report
    assert cause in zsh["detail"]
    assert "Without your start-up files it passes" in zsh["detail"]
    assert "~/.zshrc" in zsh["cure"]
    assert SECRET not in report


@posix_only
def test_a_shell_that_never_prompts_is_given_up_and_its_screen_is_shown(doctor, home):
    write(home / ".zshrc", "read -k 'answer?Update now? [Y/n] '")
    impatient = "import sys, dinotty.cli.main as cli, dinotty.doctor.shell_probes as check\n"
    impatient += "check.START_TIME = 2; sys.exit(cli.main())"
    status, text = doctor("zsh", arguments=(), command=[sys.executable, "-c", impatient])
    assert status == 1
    for expected in ("shows no prompt", "| Update now? [Y/n]", "Cure: ", "Failed: zsh."):
        assert expected in " ".join(text.split())  # Where lines wrap depends on the path.


@posix_only
def test_a_shell_that_hands_over_to_another_is_a_warning(doctor, home):
    write(home / ".zshrc", f"exec {need('dash')}")
    status, report = doctor("zsh")
    assert (status, checks(report)["zsh"]["status"]) == (0, "warning")
    assert "hands over to dash" in checks(report)["zsh"]["detail"]


@posix_only
def test_a_stub_with_a_shells_name_fails_only_as_the_default(doctor, tmp_path):
    write(tmp_path / "bin/powershell", "#!/bin/sh")
    (tmp_path / "bin/powershell").chmod(0o700)
    for default, status in [("dash", "warning"), ("powershell", "failed")]:
        assert checks(doctor("dash", SHELL=default)[1])["powershell"]["status"] == status


@posix_only
def test_what_runs_can_do_without_is_a_warning(doctor, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        write(home / "own/config.toml", f"port = {taken.getsockname()[1]}")
        status, report = doctor(
            "dash", DINOTTY_HOME=home / "own", PYTHON_KEYRING_BACKEND="absent.Keyring"
        )
    warned = {name: each for name, each in checks(report).items() if each["status"] != "ok"}
    assert (status, set(warned)) == (0, {"daemon", "keyring"})
    assert all(each["cure"] for each in warned.values())


@posix_only
@pytest.mark.parametrize(
    ("config", "name", "exit_status"),
    [(f"shell = '{SECRET}'", "shell", 1), (f"{SECRET} = 1", "settings", 0)],
)
def test_bad_settings_are_named_but_not_quoted(doctor, home, config, name, exit_status):
    write(home / "own/config.toml", config)
    status, report = doctor("dash", DINOTTY_HOME=home / "own")
    assert (status, "config.toml" in str(checks(report)[name])) == (exit_status, True)
    assert checks(report)[name]["cure"]
    assert SECRET not in report


@posix_only
def test_a_running_daemon_is_seen_and_left_alone(doctor, daemon):
    before = daemon.call("workspace.list"), files(daemon.home)
    _, report = doctor("dash", DINOTTY_HOME=daemon.home)
    assert "is running on" in checks(report)["daemon"]["detail"]
    assert (daemon.call("workspace.list"), files(daemon.home)) == before


@linux_only
def test_a_real_keyring_is_tried_and_left_as_it_was(doctor, home, secret_service):  # noqa: F811
    real = {"PYTHON_KEYRING_BACKEND": None, **secret_service.env}
    assert "stores a secret" in checks(doctor("dash", **real)[1])["keyring"]["detail"]
    assert not secret_service.secrets()

    write(home / "own/secrets.json", '{"version": 1, "secrets": {"global": null}}')
    out_of_reach = checks(doctor("dash", DINOTTY_HOME=home / "own")[1])["keyring"]
    assert (out_of_reach["status"], "cannot reach" in out_of_reach["detail"]) == ("warning", True)

    secret_service.lock()
    status, report = doctor("dash", **real)
    assert (status, checks(report)["keyring"]["status"]) == (0, "warning")


@linux_only
def test_the_tray_needs_a_panel(doctor):
    with virtual_screen() as screen:

        def tray():
            return checks(doctor("dash", DISPLAY=screen.display)[1])["tray"]

        assert "no panel" in tray()["detail"]
        screen.start_panel()
        until(lambda: tray()["status"] == "ok")
