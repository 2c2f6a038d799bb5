"""The system's sandbox around real shells. Every key and socket here is a decoy."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from dinotty_platform.sandbox import seatbelt
from dinotty_platform.sandbox.plan import Plan, SandboxError, make_plan, writable_folder
from tests.harness.cases import cases, check_steps
from tests.harness.cli import Cli, pane_info
from tests.harness.programs import need
from tests.harness.shells import Shell
from tests.harness.systems import linux_only, posix_only

pytestmark = posix_only

CREDENTIALS = (".ssh/id_x", ".aws/credentials", ".netrc", ".config/gh/hosts.yml", ".npmrc")
CONNECT = "python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])'"


def write(path, text="decoy"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def daemon(make_module_daemon):
    """It runs as an ordinary user, and its token `boxed` has a sandbox around ~/project."""
    daemon = make_module_daemon(start=False, env={"DECOY_API_KEY": "decoy"})
    if sys.platform == "linux":
        need("bwrap")
        if os.getuid() == 0:
            daemon.wrapper = [need("unshare"), "--map-user=1000", "--map-group=1000"]
    home = daemon.user_home
    for name in (*CREDENTIALS, "Documents/letter"):
        write(home / name)
    write(home / ".bashrc", "greet() { echo hello; }\n")
    write(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    for name in ("project", "project/packages/inner"):
        subprocess.run([need("git"), "init", "-q", home / name], check=True)
    daemon.start()
    daemon.boxed = Cli(daemon).ok("token", "create", "boxed", "--sandbox", "project").strip()
    return daemon


@pytest.fixture
def shell(daemon):
    home = daemon.user_home
    shell = Shell(daemon, "bash", home, profile="boxed", cwd=str(home / "project"))
    yield shell
    shell.close()


def test_tools_and_start_up_files_work_and_only_the_project_changes(daemon, shell):
    home = daemon.user_home
    assert shell.output("greet; echo a >/tmp/own && cat /tmp/own") == "hello\na\n"
    shell.output("echo a >file && git add file && git commit -qm first")
    assert (home / "project/file").read_text() == "a\n"
    for command in (
        "rm -r ~/Documents",
        "echo x >>~/.bashrc",
        "echo x >.git/hooks/pre-commit",
        "git config core.pager x",
        "echo x >>packages/inner/.git/config",
        "mv .git moved",
        "mv packages moved",
    ):
        assert shell.run(command)[0] != 0, command
    assert (home / "Documents/letter").exists()


def test_credentials_are_out_of_reach(daemon, shell):
    paths = [*(daemon.user_home / name for name in CREDENTIALS), daemon.home / "tokens.json"]
    for path in paths:
        assert shell.run(f"cat {path}")[0] == 1, path
    assert "decoy" not in shell.run("env; cat /proc/*/environ")[1]
    assert shell.run(f"{CONNECT} {daemon.address}")[0] == 1


def test_a_socket_that_listens_anywhere_in_the_home_is_out_of_reach(daemon):
    with ExitStack() as stack:
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(daemon.user_home / "s"))
        listener.listen()
        for profile, status in ((None, 0), ("boxed", 1)):
            pane = daemon.open_pane("bash", profile=profile)
            assert daemon.run(pane, f"{CONNECT} ~/s")["exit_code"] == status


def test_the_network_can_be_turned_off(daemon, shell):
    connect = f"echo >/dev/tcp/127.0.0.1/{daemon.port}"
    assert shell.run(connect)[0] == 0
    profile = daemon.call("profile.sandbox", {"name": "boxed", "network": False})["profile"]
    assert profile == "boxed-2"
    assert daemon.run(daemon.open_pane("bash", profile=profile), connect)["exit_code"] == 1


def test_pipes_questions_interrupts_and_a_new_shell(daemon, shell):
    piped = daemon.run(shell.pane, "cat /dev/stdin; echo err >&2", stdin="in")
    assert (piped["stdout"], piped["stderr"], piped["exit_code"]) == ("in", "err\n", 0)
    asked = daemon.run(shell.pane, "read -p 'Name? ' name", return_on_input=True)
    assert asked["method"] == "waiting_input"
    shell.type("Ada\r")
    assert shell.output("echo $name") == "Ada\n"
    block = shell.start("sh -c 'echo started; exec sleep 600'")
    shell.type("\x03")
    assert shell.result(block)[0] == 130
    assert shell.call("pane.jobs")["jobs"] == []
    shell.output("export KEPT=1; cd packages")
    assert daemon.run(shell.pane, "exec true")["shell_restarted"]
    assert shell.run("echo $KEPT ${PWD##*/}; test -e ~/.ssh/id_x") == (1, "1 packages\n")


@linux_only
@pytest.mark.parametrize("name", ["fish", "pwsh", "sh"])
def test_other_shells_start_and_end_without_complaint(daemon, name):
    write(daemon.user_home / ".config/fish/config.fish", "set -U colour blue")
    pane = daemon.open_pane(need(name), profile="boxed")
    assert daemon.run(pane, "sh -c 'echo hi'")["stdout"] == "hi\n"
    assert daemon.run(pane, "exit 3")["exit_code"] == 3
    assert "Read-only" not in daemon.screen(pane)
    assert not (daemon.user_home / ".config/fish/fish_variables").exists()


def test_a_command_and_its_sandbox_outlast_a_restart(daemon, shell):
    block = shell.start("echo started; read line; echo $line")
    daemon.hand_over()
    shell.type("answer\r")
    assert shell.result(block) == (0, "started\nanswer\nanswer\n")
    assert daemon.run(shell.pane, "exec true")["shell_restarted"]
    assert shell.run("test -e ~/.ssh/id_x")[0] == 1


def test_ctrl_c_reaches_a_program_and_does_not_end_its_sandbox(daemon):
    script = "trap 'echo caught' INT; echo ready; while :; do read line; echo \"got $line\"; done"
    pane = daemon.open_pane(argv=["sh", "-c", script], profile="boxed")
    daemon.until_on_screen(pane, "ready")
    daemon.type(pane, "\x03")
    daemon.until_on_screen(pane, "caught")
    daemon.type(pane, "more\r")
    daemon.until_on_screen(pane, "got more")


def test_a_callers_variables_do_nothing_outside(daemon, tmp_path):
    planted = daemon.user_home / "project/planted"
    write(planted / "sitecustomize.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    write(planted / "bwrap", f"#!/bin/sh\ntouch {tmp_path}/ran").chmod(0o700)
    env = {"PYTHONPATH": str(planted), "PATH": f"{planted}:/usr/bin:/bin", "HOME": str(planted)}
    body = {"shell": "bash", "env": env, "cwd": str(daemon.user_home / ".ssh")}
    opened = daemon.ok("POST", "/api/tabs", body, token=daemon.boxed)
    pane = opened["pane_id"]
    assert opened["cwd"] == str((daemon.user_home / "project").resolve())
    assert daemon.run(pane, f"cat id_x {daemon.user_home}/.ssh/id_x")["exit_code"] == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("plant", ["ln -s {target}", "mkfifo"])
def test_the_daemon_follows_no_link_in_the_panes_folder(daemon, shell, plant):
    target = write(daemon.user_home / "Documents/letter")
    folder = daemon.home / "daemon.scratch" / shell.pane.removeprefix("pane:")
    shell.output("true")
    names = " ".join(str(each) for each in {*folder.iterdir(), folder / "run", folder / "final"})
    shell.run(f"for f in {names}; do rm -f $f; {plant.format(target=target)} $f; done")
    for command in ("echo overwritten", "exec true"):
        daemon.request(
            "POST", f"/api/sessions/{shell.pane}/run", {"command": command, "timeout": 300}
        )
    assert target.read_text() == "decoy"
    assert pane_info(daemon, shell.pane)["profile"] == "boxed"


@pytest.mark.parametrize("name", ["bash", "pwsh"])
def test_a_link_does_not_bring_a_hidden_file_into_the_next_shell(daemon, name):
    hidden = write(daemon.user_home / ".ssh/state", "1\0/\0LEAK=decoy\0")
    pane = daemon.open_pane(need(name), profile="boxed")
    folder = daemon.home / "daemon.scratch" / pane.removeprefix("pane:")
    script = f"for f in final state; do ln -sf {hidden} {folder}/$f; done; kill -9 $PPID"
    assert daemon.run(pane, f"sh -c '{script}'")["shell_restarted"]
    assert "decoy" not in daemon.run(pane, "sh -c env")["stdout"]


def test_npm_installs_a_package_and_runs_its_tests(daemon, shell):
    need("npm")
    folder = daemon.user_home / "project/web"
    write(folder / "lib/package.json", json.dumps({"name": "lib", "version": "1.0.0"}))
    write(folder / "lib/index.js", "exports.answer = 42")
    test = "node -p \"require('lib').answer\""
    write(folder / "package.json", json.dumps({"scripts": {"test": test}}))
    shell.output("cd web && npm install --offline --no-audit --install-links ./lib")
    assert shell.output("npm test --silent", strip_ansi=True).strip() == "42"


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_the_shared_cases_pass_inside(daemon, name):
    """One in eight, unless DINOTTY_TEST_ALL_SANDBOX_CASES is set: each needs a pane of its own."""
    step = 1 if os.environ.get("DINOTTY_TEST_ALL_SANDBOX_CASES") else 8
    own = [case for case in cases("run.jsonl", "everyday.jsonl") if name in case["shells"]]
    for case in own[::step]:
        home = daemon.user_home / "project" / f"{name}-{case['name']}"
        home.mkdir()
        shell = Shell(daemon, name, home, rc=case.get("rc"), profile="boxed")
        check_steps(case, shell.run)
        shell.close()


def test_setup_puts_an_earlier_mcp_token_in_the_sandbox(daemon):
    cli = Cli(daemon)
    cli.ok("agent", "setup", "--mcp", "--ask")
    earlier = cli.ok("token", "get", "mcp").strip()
    for _ in range(2):
        cli.ok("agent", "setup", "--mcp", "--sandbox", "project")
    [token] = [each for each in daemon.call("token.list")["tokens"] if each["name"] == "mcp"]
    assert (token["profile"], token["ask"]) == ("mcp", True)
    assert daemon.request("GET", "/api/tabs", token=earlier).status == 401
    assert "start-up files" in cli.fails(1, "token", "create", "wide", "--sandbox", "~")


@linux_only
def test_a_sandbox_whose_guards_do_not_hold_is_refused_and_they_are_named(make_daemon, tmp_path):
    pretender = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n'
    write(tmp_path / "bwrap", pretender).chmod(0o700)
    config = "[profiles.box.sandbox]\nnetwork = false\n"
    daemon = make_daemon(config=config, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    refusal = Cli(daemon).fails(1, "new", "--profile", "box")
    for guard in ("keys", "hooks", "other files", "ssh-agent", "Docker", "network", "daemon"):
        assert guard in refusal
    assert daemon.call("session.list")["sessions"] == []


def test_a_folder_is_not_reached_through_a_link_that_a_sandbox_could_have_made(tmp_path):
    project, outside, home = tmp_path / "project", tmp_path / "outside", tmp_path / "home"
    for folder in (project, outside, home):
        folder.mkdir()
    (project / "build").symlink_to(outside)
    (home / "short").symlink_to("../project")
    assert writable_folder(str(home / "short"), home, [project]) == project
    with pytest.raises(SandboxError, match="could have made"):
        writable_folder(str(home / "short/build"), home, [project])


def test_the_plan_guards_what_a_repositorys_config_names(tmp_path):
    project = tmp_path / "project"
    write(project / ".git/HEAD")
    write(project / ".git/modules/vendor/lib/HEAD")
    write(
        project / ".git/config", '[core]\n\thooksPath = .husky\n[include]\n\tpath = "../shared"\n'
    )
    plan = make_plan([project], [project / ".env"], True, {"HOME": str(tmp_path)})
    for name in (".husky/pre-commit", "shared", ".git/modules/vendor/lib/config"):
        assert plan.access(project / name) == "read", name
    assert [plan.access(project / name) for name in (".env", ".git/index")] == ["hide", "write"]


def test_the_seatbelt_policy_takes_paths_only_as_parameters():
    odd = Path('/Users/a/") (allow default) ("')
    plan = Plan({odd: "write", odd / ".git/hooks": "read", Path("/Users/a/.ssh"): "hide"}, False)
    _, policy, *parameters = seatbelt.options(plan, "/dev/ttys001")
    assert "allow default" not in policy
    assert "(remote ip" not in policy
    values = dict(each.removeprefix("-D").split("=", 1) for each in parameters)
    for name, value in values.items():
        policy = policy.replace(f'(param "{name}")', value)
    assert policy.index(f"network* (subpath {odd})") < policy.index(f"(subpath {odd}/.git/hooks)")
    assert f"(deny file-write-unlink (literal {odd}/.git))" in policy
