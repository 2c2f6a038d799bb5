"""Nested shells, remote shells and REPLs: where a run goes, and what their exits mean."""

import pytest

from dinotty.history.blocks import PERSON
from dinotty.pane.machine import events
from dinotty.pane.machine.contexts import context_of, expectations_of, surprise
from dinotty.protocol.runs import Context
from tests.pane.machine.simulation import AGENT, DASH, PYTHON, SSH, Machine


def inside(prompt, command=None):
    machine = Machine()
    machine.run(command or prompt.program)
    machine.see(prompt)
    return machine


def ended(machine):
    found = surprise(machine.state, AGENT, expectations_of(machine.state, AGENT))
    return found and found.expected


def run_inside(machine, text="true"):
    number = machine.run(text, "inner")
    machine.mark("D", 0, secret="inner", cwd="/far")
    return number


def test_each_prompt_adds_a_shell_to_the_stack():
    machine = inside(DASH)
    machine.run("python", "inner")
    machine.see(PYTHON)
    contexts = [context_of(machine.state, shell.prompt) for shell in machine.state.shells]
    assert contexts == [
        Context("shell", "bash"),
        Context("nested", "dash"),
        Context("repl", "python"),
    ]
    machine.mark("D", 0, secret="inner")
    assert len(machine.state.shells) == 2


def test_a_remote_folder_is_not_taken_for_a_local_one():
    machine = inside(SSH)
    run_inside(machine)
    assert (machine.state.shells[-1].cwd, machine.state.local_cwd) == ("/far", None)


def test_a_dropped_session_stays_unreported_until_its_caller_is_told():
    machine = inside(SSH)
    run_inside(machine)
    assert ended(machine) is None
    machine.prompt(255)
    machine.send(events.ContextReported(PERSON))
    assert ended(machine) == Context("remote", "ssh")
    machine.send(events.ContextReported(AGENT))
    assert ended(machine) is None


def test_a_session_that_a_reply_announced_is_expected_until_its_caller_leaves_it():
    dropped, left = inside(SSH), inside(SSH)
    for machine in (dropped, left):
        machine.send(events.ContextReported(AGENT))
    dropped.type(b"ls\r", AGENT), left.type(b"exit\r", AGENT)
    dropped.prompt(255), left.prompt(0)
    assert (ended(dropped), ended(left)) == (Context("remote", "ssh"), None)


def test_a_repl_that_a_person_started_and_left_has_ended():
    machine = inside(DASH)
    machine.see(PYTHON)
    machine.run("1", None)
    machine.send(events.ReplRunEnded(PYTHON))
    machine.see(DASH, dead=[PYTHON.pid])
    assert ended(machine) == Context("repl", "python")


@pytest.mark.parametrize(
    ("prompt", "outer", "text", "status", "expected"),
    [
        (PYTHON, "python", "raise SystemExit(3)", 3, 3),
        (PYTHON, "python; true", "raise SystemExit(3)", 0, None),
        (DASH, "dash", "ship", 1, 1),
        (DASH, "dash", "sleep 9", 137, None),
        (DASH, "dash", "exit 200", 200, 200),
        (SSH, "ssh far", "exit 255", 255, None),
    ],
)
def test_a_program_that_exits_gives_its_status_to_its_run(prompt, outer, text, status, expected):
    machine = inside(prompt, outer)
    number = machine.run(text, None if prompt.repl else "inner")
    machine.prompt(status)
    assert machine.result(number) == ("finished", expected)
