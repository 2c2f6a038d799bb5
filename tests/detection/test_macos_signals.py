"""Waits for input, with no more to go by than macOS tells."""

import sys

import pytest

from tests.harness import other_signals
from tests.harness.systems import posix_only
from tests.harness.waiters import LOOK_ALIKES, PYTHON, WAITERS, python

pytestmark = posix_only


@pytest.fixture(scope="module")
def mac(make_module_daemon):
    daemon = make_module_daemon(start=False)
    if sys.platform == "linux":
        daemon.wrapper = other_signals.wrapper("macos")
    return daemon.start()


@pytest.fixture
def pane(mac, tmp_path):
    pane = mac.open_pane("bash", cwd=tmp_path)
    yield pane
    mac.call("pane.close", {"pane": pane})


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("read-without-prompt", "idle"),
        ("read-one-key", "idle"),
        ("tty-in-a-pipeline", "idle"),
        ("getpass", "termios"),
        ("rm", "prompt"),
    ],
)
def test_a_wait_is_found_and_marked_as_a_guess(mac, pane, name, evidence):
    found = mac.run(pane, WAITERS[name].command, return_on_input=True)["input"]
    assert (found["evidence"], found["guess"]) == (evidence, True)


@pytest.mark.parametrize("name", ["read-of-a-pipe", "input-of-a-pipe", "read-of-a-fifo", "wait"])
def test_a_look_alike_is_left_to_finish(mac, pane, name):
    assert mac.run(pane, LOOK_ALIKES[name][1], return_on_input=True)["exit_code"] == 0


@pytest.mark.parametrize("command", ["awk '{print $1}'", "xargs echo", "touch a; diff a -"])
def test_a_program_that_is_to_read_its_input_needs_no_prompt(mac, pane, command):
    assert mac.run(pane, command, return_on_input=True)["input"]["evidence"] == "idle"


def test_a_program_that_waits_for_its_child_asks_nothing(mac, pane):
    command = r"printf 'Name: '; find . -maxdepth 0 -exec sleep 0.8 \;"
    assert mac.run(pane, command, return_on_input=True)["exit_code"] == 0


def test_a_question_may_have_a_line_to_itself(mac, pane):
    asked = mac.run(pane, python("print('Your name?'); input()"), return_on_input=True)
    assert (asked["input"]["prompt"], asked["input"]["guess"]) == ("Your name?", True)


def test_a_question_that_enter_has_answered_is_not_asked_again(mac, pane):
    mac.run(pane, python("import time; input('Go on?'); time.sleep(0.8)"), return_on_input=True)
    answer = mac.ok("POST", f"/api/sessions/{pane}/keys", {"keys": ["Enter"], "wait": True})
    assert answer["exit_code"] == 0


def test_a_nested_shell_takes_runs_but_its_read_does_not(mac, pane):
    assert mac.run(pane, "PS1='$ ' sh")["method"] == "prompt_detection"
    assert mac.run(pane, "(exit 4)")["exit_code"] == 4
    assert mac.run(pane, "read x", return_on_input=True)["method"] == "waiting_input"


def test_a_repl_takes_runs_but_its_question_does_not(mac, pane):
    assert mac.run(pane, f"{PYTHON} -q")["context"]["kind"] == "repl"
    assert mac.run(pane, "for word in 'a\tb', '':\n\tprint(len(word))")["stdout"] == "3\n0\n"
    assert mac.run(pane, "input('Age ? ')", return_on_input=True)["method"] == "waiting_input"
