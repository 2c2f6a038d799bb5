"""A token that has `ask` does nothing but what the person, or its allow list, has allowed."""

import os
import socket
import sys

import pytest

from tests.harness.consent import PATIENT, Agent, details, ok
from tests.harness.daemon import RpcError, until
from tests.harness.programs import need
from tests.harness.sshd import running_sshd
from tests.harness.systems import posix_only

pytestmark = posix_only

# Long enough for a call to come to its request.
BRIEF = 50


@pytest.fixture
def agent(module_daemon):
    return Agent(module_daemon, ask=True, allow=["echo", "git status", "sleep", "read"])


@pytest.fixture
def pane(module_daemon, bash, tmp_path):
    module_daemon.run(bash, f"cd {tmp_path}")
    module_daemon.until_at_prompt(bash)
    return bash


def nothing_was_made(daemon, pane, folder):
    daemon.type(pane, "\x03")
    return daemon.run(pane, f"ls {folder}")["stdout"] == ""


def test_a_command_on_the_allow_list_runs_at_once(agent, pane):
    assert (
        ok(agent.run(pane, "echo one && echo 'two; three' 2>&1"))["stdout"] == "one\ntwo; three\n"
    )
    assert agent.requests() == []


def test_a_request_shows_everything_and_allows_one_run(agent, pane, tmp_path):
    (tmp_path / "sub").mkdir()
    command = "cat; printf '%s' \"$KEY\" # \u202e\x1b[2K"
    fields = {"cwd": "sub", "env": {"KEY": "a value"}, "stdin": "input\n"}
    call = agent.run(pane, command, **fields)
    request = agent.request(waiting=True)
    assert request["command"] == command
    assert request["shown"].endswith("# <U+202E><U+001B>[2K")
    assert (request["cwd"], request["env"]) == (str(tmp_path / "sub"), ["KEY"])
    assert (request["host"], details(request)["Input"]) == (socket.gethostname(), "input\n")
    assert "a value" not in str(request)
    assert agent.allowed(call)["stdout"] == "input\na value"
    agent.daemon.until_at_prompt(pane)
    assert (
        agent.unanswered(agent.run(pane, command, **fields, timeout=BRIEF))["id"] != request["id"]
    )


def test_a_refusal_reaches_the_agent_and_the_audit_log(agent, pane, tmp_path):
    call = agent.run(pane, "touch made")
    request = agent.answer(allow=False, reason="Not there.")
    assert (call.result().status, call.result().body) == (
        403,
        {"error": "the person refused this: Not there."},
    )
    assert nothing_was_made(agent.daemon, pane, tmp_path)
    answer, run = agent.daemon.call("audit.list", {"pane": pane})["entries"]
    assert (run["outcome"], run["error"]) == ("refused", "the person refused this: Not there.")
    assert (answer["action"], answer["details"]["request_id"]) == ("request.answer", request["id"])


def test_always_adds_an_entry_for_each_part_that_asked(agent, pane):
    call = agent.run(pane, "echo hi; git --version | tr a-z A-Z; git help -a >/dev/null")
    assert agent.answer(always=True)["entries"] == ["git --version", "tr a-z", "git help"]
    ok(call)
    assert ok(agent.run(pane, "git help --no-such-option"))["exit_code"] != 0


def test_what_no_entry_can_cover_is_only_allowed_once(agent, pane):
    request = agent.unanswered(agent.run(pane, "echo $(date)", timeout=BRIEF))
    path = f"/api/requests/{request['id']}"
    assert agent.daemon.request("POST", path, {"allow": True, "always": True}).status == 400
    assert agent.requests() == [request]


def test_no_token_can_see_or_answer_a_request(agent, pane):
    request = agent.unanswered(agent.run(pane, "true", timeout=BRIEF))
    for verb, path in ("GET", ""), ("POST", f"/{request['id']}"):
        body = {"allow": True} if verb == "POST" else None
        reply = agent.daemon.request(verb, f"/api/requests{path}", body, token=agent.token)
        assert reply.status == 403


def test_asking_again_joins_the_request_and_an_answer_meanwhile_counts(agent, pane, tmp_path):
    first = agent.unanswered(agent.run(pane, "touch made", timeout=BRIEF))
    assert agent.unanswered(agent.run(pane, "touch made", timeout=BRIEF)) == first
    agent.answer(first)
    assert nothing_was_made(agent.daemon, pane, tmp_path)
    assert ok(agent.run(pane, "touch made"))["exit_code"] == 0
    agent.daemon.until_at_prompt(pane)
    agent.answer(agent.unanswered(agent.run(pane, "rm made", timeout=BRIEF)), allow=False)
    assert agent.run(pane, "rm made").result().status == 403


@pytest.mark.parametrize("change", [{"env": {"A": "2"}}, {"cwd": "/"}, {"stdin": "more"}])
def test_an_answer_holds_for_nothing_but_what_was_shown(agent, pane, change):
    asked = {"env": {"A": "1"}, "timeout": BRIEF}
    allowed = agent.answer(agent.unanswered(agent.run(pane, "true", **asked)))
    assert agent.unanswered(agent.run(pane, "true", **asked | change))["id"] != allowed["id"]


def test_a_command_asks_again_if_its_pane_has_moved(agent, pane, tmp_path):
    call = agent.run(pane, "pwd")
    shown = agent.request(waiting=True)
    agent.daemon.run(pane, "cd /")
    agent.answer(shown)
    agent.answer(agent.request(cwd="/"))
    assert ok(call)["stdout"] == "/\n"


@pytest.mark.parametrize("method", ["pane.run", "pane.stream", "pane.send"])
def test_nothing_runs_after_its_caller_has_gone(agent, pane, tmp_path, method):
    with agent.daemon.connect() as control:
        control.call("auth.login", {"token": agent.token})
        control.send(method, {"pane": pane, "command": "touch made", "timeout": PATIENT})
        request = agent.request(waiting=True)
    agent.answer(request)
    assert nothing_was_made(agent.daemon, pane, tmp_path)


def test_a_request_ends_with_its_pane_or_its_token(agent, module_daemon, pane):
    other = module_daemon.open_pane("sh")
    closed, revoked = agent.run(other, "true"), agent.run(pane, "true")
    until(lambda: len(agent.requests()) == 2)
    module_daemon.call("pane.close", {"pane": other})
    assert closed.result().status == 404
    module_daemon.call("token.revoke", {"token": agent.name})
    assert (revoked.result().status, agent.requests()) == (401, [])


@pytest.mark.parametrize("end", ["restart", "crash"])
def test_requests_and_answers_outlast_the_daemon(daemon, end):
    agent, pane = Agent(daemon, ask=True), daemon.open_pane("bash")
    daemon.until_at_prompt(pane)
    agent.answer(agent.unanswered(agent.run(pane, "echo allowed", timeout=BRIEF)))
    waiting = agent.unanswered(agent.run(pane, "echo waiting", timeout=BRIEF))
    if end == "restart":
        daemon.hand_over()
    else:
        daemon.crash()
        daemon.start()
    assert agent.requests() == [waiting]
    assert ok(agent.run(pane, "echo allowed"))["stdout"] == "allowed\n"
    assert agent.allowed(agent.run(pane, "echo waiting"))["stdout"] == "waiting\n"


def test_a_line_that_is_typed_asks_as_a_run_does(agent, pane):
    ok(agent.send(pane, "echo sent"))
    assert ok(agent.keys(pane, "echo typed", keys=["Enter"], wait=True))["stdout"] == "typed\n"
    call = agent.keys(pane, "expr 1 + 1", keys=["Enter"], wait=True)
    assert agent.request()["command"] == "expr 1 + 1"
    assert agent.allowed(call)["stdout"] == "2\n"


@pytest.mark.parametrize(
    "typed",
    [
        {"text": "touch made"},
        {"text": "echo a\rtouch made\r"},
        {"text": "echo \x15touch made\r"},
        {"text": "touch made\n", "paste": True},
        {"keys": ["Up", "Enter"]},
    ],
)
def test_other_keys_at_a_prompt_ask(agent, pane, tmp_path, typed):
    assert agent.unanswered(agent.keys(pane, **typed, timeout=BRIEF))["kind"] == "input"
    assert nothing_was_made(agent.daemon, pane, tmp_path)


def test_an_allowed_line_asks_if_the_prompt_already_holds_text(agent, pane):
    agent.daemon.type(pane, "touch made; ")
    agent.daemon.until_on_screen(pane, "touch made;")
    request = agent.unanswered(agent.send(pane, "echo hi", timeout=BRIEF))
    assert details(request)["Line so far"] == "ready> touch made; "


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_an_allowed_line_is_typed_after_an_answer_unless_some_of_that_is_left(open_shell, name):
    shell = open_shell(name)
    agent = Agent(shell.daemon, ask=True, allow=["echo", "bash"])
    for answer, status in ("y", 200), ("ytouch made; ", 409):
        ok(agent.run(shell.pane, "bash -c 'read -n1 -p Sure?'", return_on_input=True))
        ok(agent.keys(shell.pane, answer, wait=True))
        shell.daemon.until_at_prompt(shell.pane)
        assert agent.send(shell.pane, "echo hi", timeout=BRIEF).result().status == status


def test_typing_ahead_asks_but_ctrl_c_does_not(agent, pane, tmp_path):
    ok(agent.run(pane, "sleep 60", timeout=BRIEF))
    request = agent.unanswered(agent.send(pane, "touch made", timeout=BRIEF))
    assert details(request)["Type into"] == "sleep 60"
    assert ok(agent.keys(pane, keys=["C-c"], wait=True))["exit_code"] == 130


def test_the_questions_of_an_allowed_command_are_answered_freely(agent, pane):
    command = 'read -p "Name? " a; read -n1 -p "Sure? " b; read -ep "Why? " c; echo "$a$b$c"'
    agent.allowed(agent.run(pane, command, return_on_input=True))
    ok(agent.keys(pane, "Ada\ry", wait=True))
    assert ok(agent.keys(pane, "so", keys=["Enter"], wait=True))["stdout"].endswith("Adayso\n")


@pytest.mark.parametrize(
    ("command", "text"), [("read a", "y\rtouch made\r"), ("read -n1 a", "ytouch made\r")]
)
def test_what_a_command_leaves_unread_starts_nothing(agent, pane, tmp_path, command, text):
    ok(agent.run(pane, command, return_on_input=True))
    agent.keys(pane, text).result()
    assert nothing_was_made(agent.daemon, pane, tmp_path)


def test_an_allowed_editor_is_driven_freely(agent, pane, tmp_path):
    agent.allowed(agent.run(pane, f"{need('vim')} -u NONE -i NONE note", return_on_input=True))
    ok(agent.keys(pane, "ione\rtwo", keys=["Escape"], wait=True))
    assert ok(agent.keys(pane, ":wq", keys=["Enter"], wait=True))["exit_code"] == 0
    assert (tmp_path / "note").read_text() == "one\ntwo\n"


def test_answering_the_persons_command_asks(agent, pane):
    agent.daemon.run(pane, "read -p 'Delete all? ' a", return_on_input=True)
    request = agent.unanswered(agent.keys(pane, "y\r", timeout=BRIEF))
    assert details(request)["Line so far"] == "Delete all? "


def test_the_input_of_the_persons_piped_command_is_closed_to_it(agent, pane):
    with agent.daemon.connect() as person, agent.daemon.connect() as control:
        next(person.subscribe("pane.stream", {"pane": pane, "command": "sh", "stdinOpen": True}))
        control.call("auth.login", {"token": agent.token})
        with pytest.raises(RpcError, match="only to its own command"):
            control.call("block.write", {"pane": pane, "stdin": "touch made\n"})


def test_a_call_from_inside_an_allowed_command_asks_too(agent, pane):
    other = agent.daemon.open_pane("bash")
    call = agent.run(pane, f"dinotty requests; dinotty run --pane {other} -- expr 1 + 1")
    agent.answer()
    agent.answer(agent.request(command="expr 1 + 1"))
    refusal, output = ok(call)["stdout"].splitlines()
    assert ("forbidden" in refusal, output) == (True, "2")


def test_a_copy_and_a_run_in_many_panes_ask_in_each_pane(agent, pane, tmp_path):
    others = [agent.daemon.open_pane("bash", cwd=tmp_path) for _ in range(2)]
    (tmp_path / "original").write_text("text")
    many = f"dinotty run --pane {others[0]} --pane {others[1]} -- true"
    call = agent.run(pane, f"dinotty cp original {others[0]}:copy && {many}")
    agent.answer()
    copying = agent.request(pane_id=others[0])
    assert "more follows" in details(copying)["Input"]
    assert not (tmp_path / "copy").exists()
    agent.answer(copying)
    for other in others:
        agent.answer(agent.request(pane_id=other, command="true"))
    assert (ok(call)["exit_code"], (tmp_path / "copy").read_text()) == (0, "text")


def test_everything_in_a_repl_asks(agent, pane):
    agent.allowed(agent.run(pane, f"PYTHON_BASIC_REPL=1 {sys.executable} -q"))
    for method, label in (agent.run, "Run in"), (agent.send, "Type into"):
        call = method(pane, "echo")
        assert details(agent.answer(allow=False))[label].startswith("python")
        assert call.result().status == 403
    assert agent.allowed(agent.run(pane, "6 * 7"))["stdout"] == "42\n"


def test_a_request_names_the_way_to_a_remote_host(agent, pane, tmp_path):
    with running_sshd(tmp_path) as sshd:
        agent.allowed(agent.run(pane, sshd.command("-t", need("dash"))))
        assert ok(agent.run(pane, "echo far"))["stdout"] == "far\n"
        call = agent.run(pane, "true")
        request = agent.request(waiting=True)
        assert "far -t" in request["host"]
        agent.daemon.type(pane, "exit\r")
        until(lambda: agent.daemon.call("pane.get", {"pane": pane})["running"] is None)
        agent.answer(request)
        assert "has ended" in call.result().body["error"]
    agent.daemon.until_at_prompt(pane)
    assert agent.unanswered(agent.run(pane, "true", timeout=BRIEF))["host"] == socket.gethostname()


@pytest.mark.parametrize(
    "fields", [{"argv": ["sh", "-c", "true"]}, {"shell": "sh"}, {"env": {"BASH_ENV": "x"}}]
)
def test_a_panes_program_and_variables_ask(agent, module_daemon, pane, fields):
    before = len(module_daemon.call("session.list")["sessions"])
    request = agent.unanswered(agent.post("/api/tabs", **fields, timeout=BRIEF))
    assert (request["kind"], request["cwd"]) == ("pane", os.fspath(module_daemon.user_home))
    with module_daemon.connect() as control, pytest.raises(RpcError, match="has yet to allow"):  # noqa: PT012
        control.call("auth.login", {"token": agent.token})
        control.call("pane.split", {"pane": pane, **fields, "timeout": BRIEF})
    assert len(module_daemon.call("session.list")["sessions"]) == before
    agent.answer(request)
    ok(agent.post("/api/tabs", **fields))


def test_a_plain_pane_and_an_allowed_program_need_no_consent(agent):
    ok(agent.post("/api/tabs"))
    ok(agent.post("/api/tabs", argv=["echo", "a b"]))
