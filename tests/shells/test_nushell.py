"""nushell as a pane's own shell."""

import pytest

from dinotty_platform import shell_words
from tests.harness.guests import Seat
from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only


@pytest.fixture
def seat(module_daemon, tmp_path):
    opened = Seat(module_daemon, module_daemon.open_pane(need("nu"), cwd=tmp_path))
    yield opened
    opened.close()


def test_runs_have_true_exit_codes_and_keep_the_shells_state(seat):
    assert seat.result("let a = 5; def f [] { '東' }; cd /usr; sh -c 'exit 7'; print no") == (7, "")
    assert seat.result("print $a (f)\npwd") == (0, "5\n東\n/usr\n")
    for failure in ("echo 'open", "error make {msg: bad}", "no-such-command"):
        code, output = seat.result(failure)
        assert (code, "Error" in output) == (1, True)
    for value in "12":
        seat.result(f"let b = {value}")
        assert seat.result("$b") == (0, f"{value}\n")
    assert seat.result("# nothing") == (0, "")
    assert seat.result("sh -c 'kill -9 $$'")[0] == 137


@pytest.mark.parametrize("code", [0, 3])
def test_exit_ends_only_a_longer_run(seat, code):
    assert seat.result(f"let a = 1; print a; exit {code}; print b") == (code, "a\n")
    assert seat.result("$a") == (0, "1\n")
    assert seat.result(f"exit {code}")[0] == code
    assert seat.wait(exit=True)["exit_code"] == code


def test_cwd_and_env_hold_for_one_run_and_children_get_no_secret(seat, tmp_path):
    seat.result("$env.K = 'old'")
    given = {"K": "a'\n東", "Z": "z"}
    assert seat.result("printenv K Z PAGER; pwd", cwd="/", env=given) == (0, "a'\n東\nz\ncat\n/\n")
    assert seat.result("print $env.K $env.Z? $env.PWD") == (0, f"old\n{tmp_path}\n")
    assert "dinotty=" not in seat.result("^env")[1]


def test_a_program_gets_its_words_as_they_are(seat):
    words = ["printf", "%s|", "it's", "a'#b", "", "$x (y) *", "~", "\\"]
    assert seat.result(shell_words.join(words, "nu")) == (0, "|".join([*words[2:], ""]))


def test_a_person_shares_the_shell(seat):
    seat.wait(prompt=True)
    seat.type("sh -c 'exit")
    seat.see("'exit")
    assert seat.result("echo one") == (0, "one\n")
    seat.type(" 6'\r")
    began = seat.run("print up; sleep 99sec", until="up")
    seat.type("\x03")
    assert seat.finish(began)["exit_code"] == 130
    typed = seat.daemon.ok("GET", f"/api/sessions/{seat.pane}/blocks")["blocks"][1]
    assert (typed["command"], typed["exit_code"]) == ("sh -c 'exit 6'", 6)


def test_pipes_are_refused_but_work_in_a_nested_shell(seat):
    request = {"command": "cat", "stdin": "in"}
    refused = seat.daemon.request("POST", f"/api/sessions/{seat.pane}/run", request)
    assert (refused.status, "pipes" in refused.body["error"]) == (400, True)
    seat.enter("sh")
    assert seat.result(**request) == (0, "in")


def test_the_users_prompt_and_hooks_work(make_daemon):
    daemon = make_daemon()
    for folder in (".config/nushell", "Library/Application Support/nushell"):
        (daemon.user_home / folder).mkdir(parents=True, exist_ok=True)
        (daemon.user_home / folder / "config.nu").write_text(
            "$env.PROMPT_INDICATOR = {|| ' mine> ' }\n"
            "$env.config.hooks.pre_prompt = [{|| print before-prompt }]\n"
            "$env.config.hooks.pre_execution = [{|| print before-command }]\n"
        )
    seat = Seat(daemon, daemon.open_pane(need("nu")))
    assert seat.result("echo one") == (0, "one\n")
    seat.see("one\nbefore-prompt")
    seat.see(" mine>")
