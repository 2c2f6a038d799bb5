"""`run` in several panes, and `wait --any`."""

import json
import signal
import sys

import pytest

from tests.harness.cli import blocks, finish, until_running

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are bash's")


@pytest.fixture
def panes(cli):
    labels = {"web-1": "0", "web-2": "3", "db": "0"}
    return [cli.daemon.open_pane(label=label, env={"CODE": code}) for label, code in labels.items()]


def test_lines_are_labelled_and_any_failure_is_the_status(cli, panes):
    result = cli("run", "--pane", "WEB-*", "--pane", "db", "--", "printf 'a\\nb'; (exit $CODE)")
    assert result.status == 3
    assert sorted(result.out.splitlines()) == [
        f"{label:5} | {line}" for label in ("db", "web-1", "web-2") for line in "ab"
    ]
    assert result.err.strip().splitlines() == ["web-1  exit 0", "web-2  exit 3", "db     exit 0"]
    assert "pane not found" in cli.fails(3, "run", "--pane", "db", "--pane", "api-*", "--", "true")
    assert len(blocks(cli.daemon, panes[2])) == 1


def test_the_panes_run_at_once(cli, panes, tmp_path):
    meet = "touch $DINOTTY_PANE; until [ $(ls | wc -l) = 3 ]; do sleep 0.02; done; cat"
    arguments = "run", "--pane", "*", "--cwd", tmp_path, "--pipes", "--", meet
    results = cli.json(*arguments, input=b"in")["results"]
    assert [(each["label"], each["exitCode"], each["stdout"]) for each in results] == [
        (label, 0, "in") for label in ("web-1", "web-2", "db")
    ]


def test_a_busy_pane_fails_alone(cli, panes):
    cli.daemon.run(panes[0], "read", return_on_input=True)
    cli.daemon.until_at_prompt(panes[2])
    result = cli("run", "--json", "--pane", "web-1", "--pane", "db", "--timeout", 2, "--", "true")
    busy, done = json.loads(result.out)["results"]
    assert (result.status, busy["error"]["code"], done["exitCode"]) == (1, "busy", 0)


def test_more_panes_than_a_token_may_run_in_at_once_take_turns(cli):
    from dinotty.api.methods.runs import MAX_RUNS_PER_TOKEN

    daemon, count = cli.daemon, MAX_RUNS_PER_TOKEN + 2
    token, home = daemon.agent_token("read", "write"), daemon.open_pane()
    for number in range(count):
        daemon.open_pane("dash", label=f"n{number}")
    command = f"{sys.executable} -m dinotty run --pane 'n*' -- 'sleep 0.3; echo ran'"
    reply = daemon.run(home, command, token=token)
    assert (reply["exit_code"], reply["stdout"].count("| ran")) == (0, count)


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_ctrl_c_interrupts_every_pane(cli, panes, options):
    with cli.started("run", *options, "--pane", "web-*", "--", "echo up; sleep 99") as process:
        for pane in panes[:2]:
            until_running(cli.daemon, pane)
            cli.daemon.until_on_screen(pane, "\nup")
        process.send_signal(signal.SIGINT)
        assert finish(process).status == 130
    for pane in panes[:2]:
        cli.daemon.until_at_prompt(pane)


def test_wait_any_prints_the_news_and_exits_with_its_status(cli, panes):
    cli.ok("run", "--pane", "web-2", "--until", "up\n", "--", "echo up; read; echo down; (exit 3)")
    cli.daemon.type(panes[1], "\r")
    cli.daemon.until_at_prompt(panes[1])
    assert cli("wait", "--any") == (3, "web-2 | \nweb-2 | down\n", "web-2: exit 3\n")
    assert "timed out" in cli.fails(1, "wait", "--any", "--pane", "web-*", "--timeout", "0.1")
    assert "--any" in cli.fails(2, "wait", "--pane", "db", "--pane", "web-1")
