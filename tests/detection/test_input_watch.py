"""A run returns when its command waits for input, and not when it only seems to."""

import base64
import re

import pytest

from tests.harness.programs import need
from tests.harness.systems import linux_only, posix_only
from tests.harness.waiters import LOOK_ALIKES, PYTHON, WAITERS

SECRET = "hunter2-kiwi"


@pytest.fixture
def pane(module_daemon, tmp_path):
    pane = module_daemon.open_pane("bash", cwd=tmp_path, env={"LC_ALL": "C.UTF-8", "LESS": ""})
    yield pane
    module_daemon.call("pane.close", {"pane": pane})


def ask(daemon, pane, command):
    reply = daemon.run(pane, command, return_on_input=True)
    assert reply["method"] == "waiting_input", reply
    return reply


def finish(daemon, reply, **fields):
    return daemon.ok("POST", f"/api/blocks/{reply['block_id']}/wait", {"timeout": 45000, **fields})


@linux_only
@pytest.mark.parametrize("name", WAITERS)
def test_a_program_that_waits_is_found(module_daemon, pane, name):
    waiter = WAITERS[name]
    need(waiter.needs)
    reply = ask(module_daemon, pane, waiter.command)
    assert reply["exit_code"] == -1
    assert re.fullmatch(waiter.kind, reply["input"]["kind"]), reply
    assert re.fullmatch(waiter.prompt, reply["input"]["prompt"]), reply


@linux_only
@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_look_alike_is_left_to_finish(module_daemon, pane, name):
    program, command = LOOK_ALIKES[name]
    need(program)
    reply = module_daemon.run(pane, command, return_on_input=True)
    assert (reply["method"], reply["exit_code"]) == ("shell_integration", 0), reply


@posix_only
def test_the_command_carries_on_from_question_to_question(module_daemon, pane):
    first = ask(
        module_daemon, pane, "echo hi; read -p 'A? ' a; read -p 'B? ' b; echo $a$b; (exit 4)"
    )
    assert first["stdout"] == "hi\nA? "
    module_daemon.type(pane, "1\r")
    assert finish(module_daemon, first, return_on_input=True)["input"]["prompt"] == "B? "
    module_daemon.type(pane, "2\r")
    last = finish(module_daemon, first, return_on_input=True)
    assert (last["exit_code"], last["stdout"]) == (4, "hi\nA? 1\nB? 2\n12\n")


@posix_only
def test_without_being_asked_a_run_waits_for_its_timeout(module_daemon, pane):
    ask(module_daemon, pane, "read -p '> '; echo")
    module_daemon.type(pane, "\r")
    assert module_daemon.run(pane, "read -p '$ '", timeout=600)["method"] == "timeout"


@posix_only
@pytest.mark.parametrize(("said", "kind"), [("auth", "secret"), ("permission", "line")])
def test_a_program_may_say_that_it_is_blocked(module_daemon, pane, said, kind):
    report = f"state=blocked:kind={said}:msg={base64.b64encode(b'Touch the key').decode()}"
    reply = ask(module_daemon, pane, rf"printf '\e]7501;{report}\e\\'; sleep 99")
    assert reply["input"] == {"kind": kind, "prompt": "Touch the key", "evidence": "program_status"}


@posix_only
def test_a_shell_at_its_own_prompt_does_not_wait_for_input(module_daemon):
    pane = module_daemon.open_pane("dash")
    module_daemon.run(pane, "true")
    waited = module_daemon.ok("POST", f"/api/sessions/{pane}/wait", {"input": True, "timeout": 500})
    assert waited["reason"] == "timeout"


@posix_only
@pytest.mark.parametrize(
    "command",
    [
        "read -s -p 'Word: ' x; echo ${#x}",
        f"{PYTHON} -c 'import getpass; print(len(getpass.getpass()))'",
        "read -s -n 99 -p 'Password: ' x; echo ${#x}",
    ],
)
@pytest.mark.parametrize(("route", "field"), [("keys", "text"), ("send", "command")])
def test_a_secret_is_recorded_nowhere(module_daemon, pane, command, route, field):
    daemon, token = module_daemon, module_daemon.agent_token("read", "write")
    with daemon.connect() as control:
        events = control.subscribe("events.subscribe", {"pane": pane})
        asked = ask(daemon, pane, command)
        assert asked["input"]["kind"] == "secret"
        text = SECRET + "\r" * (route == "keys")
        daemon.ok("POST", f"/api/sessions/{pane}/{route}", {field: text}, token=token)
        assert finish(daemon, asked)["stdout"].split()[-1] == str(len(SECRET))
        heard = [next(events)]
        while heard[-1]["type"] != "block.finished":
            heard.append(next(events))
    audit = (daemon.home / "audit.log").read_text()
    assert daemon.call("audit.list")["entries"][0]["details"]["withheld"]
    blocks = daemon.ok("GET", f"/api/sessions/{pane}/blocks")
    assert SECRET not in str([audit, heard, blocks, daemon.screen(pane), daemon.log])


@linux_only
@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("fish", "read -P 'Who goes there ' name; read -s word"),
        ("pwsh", "$name = Read-Host 'Who goes there'; $word = Read-Host 'Speak' -AsSecureString"),
    ],
)
def test_a_shell_that_draws_a_mask_asks_for_a_secret(open_shell, shell, command):
    pane = open_shell(shell)
    assert pane.call("pane.run", command=command, returnOnInput=True)["input"]["kind"] != "secret"
    asked = pane.call("pane.type", text="Ada", keys=["Enter"], wait=True)
    assert asked["input"]["kind"] == "secret"
