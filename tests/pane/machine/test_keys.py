"""What a person types during a run stays with their line, unless the command wants it."""

import pytest

from dinotty.detection.shell_activity import ShellActivity
from dinotty.pane.machine import effects, events
from tests.pane.machine.simulation import AGENT, DASH, Machine, sent


@pytest.fixture
def machine():
    """A run has set aside a half-typed line."""
    machine = Machine()
    machine.type(b"echo do not ")
    machine.wait()
    machine.run()
    return machine


def test_later_keys_follow_the_line_that_was_set_aside(machine):
    assert machine.type(b"rm keep") + machine.type(b"me\r") == b""
    asked = machine.prompt(0)
    assert asked.index(effects.RestoreLine(None)) < asked.index(
        effects.SendKeys(b"rm keepme\r", True)
    )
    assert not machine.state.ready


def test_keys_between_the_end_and_the_prompt_keep_their_place(machine):
    machine.type(b"a")
    machine.mark("D", 0)
    assert machine.type(b"b") == b""
    assert sent(machine.mark("B")) == b"ab"


def test_a_command_that_wants_keys_gets_only_those_typed_after_a_pause(machine):
    machine.type(b"rm ")
    assert machine.type(b"keepme", pause=0.1, wanted=True) == b""
    assert machine.type(b"hunter", wanted=True) == b"hunter"
    assert machine.type(b"2\r", pause=0.1) == b"2\r"
    assert sent(machine.prompt(0)) == b"rm keepme"


def test_ctrl_c_gets_through_and_what_was_held_is_not_entered(machine):
    machine.type(b"rm keepme\rls\r")
    assert machine.type(b"\x03", pause=0.1) == b"\x03"
    assert sent(machine.prompt(130)) == b"rm keepme"


def test_a_script_may_type_ahead_to_its_own_command(machine):
    assert machine.type(b"yes\r", AGENT) == b"yes\r"


def test_where_reads_cannot_be_seen_only_a_half_typed_line_holds_keys(machine):
    assert machine.type(b"x", wanted=None) == b""
    clear = Machine()
    clear.run()
    assert clear.type(b"x", wanted=None) == b"x"


def test_a_line_at_an_unmarked_prompt_is_typed_back_before_later_keys():
    machine = Machine()
    machine.run("dash")
    machine.see(DASH)
    number = machine.stage(secret="inner", erased="echo ")
    machine.mark("C", secret="inner", run=number)
    machine.type(b"one ")
    machine.mark("D", 0, secret="inner")
    machine.effects.clear()
    machine.type(b"two", wanted=True)
    assert machine.effects[0] == effects.RestoreLine("echo ")
    assert sent(machine.effects) == b"one two"


def test_held_cursor_keys_wait_until_the_line_editor_reads(machine):
    machine.type(b"\x1b[H")
    assert sent(machine.prompt(0)) + machine.type(b"x", wanted=True) == b""
    assert not machine.state.ready
    assert sent(machine.wait()) == b"\x1b[Hx"


@pytest.mark.parametrize("seen", [{"is_hidden": True}, {"line": "Password> "}])
def test_the_state_keeps_no_password(machine, seen):
    assert sent(machine.send(events.KeysTyped(b"hunter2\r", AGENT, 1.0, **seen)))
    assert "hunter2" not in repr(machine.state)


@pytest.mark.parametrize(
    ("keys", "is_echoed", "seconds"),
    [(b"dir", False, 0.3), (b"\r", True, 0.3), (b"dir\r", False, 2)],
)
def test_silence_counts_later_while_an_enter_is_not_echoed(keys, is_echoed, seconds):
    machine = Machine()
    machine.type(keys)
    while check := machine.state.idle_check:
        machine.send(events.TimerFired(ShellActivity.UNKNOWN, 60.0, is_echoed))
        elapsed = check.elapsed
    assert machine.state.ready
    assert seconds < elapsed < seconds * 1.25
