"""Who is credited with a command that the shell read some time after it was typed."""

import pytest

from dinotty.history.blocks import PERSON, Actor
from dinotty.pane.typed_lines import TypedLines

AGENT = Actor("agent", "token:1")


@pytest.mark.parametrize(
    ("typing", "commands"),
    [
        ([(AGENT, "one\r"), (PERSON, "two\r")], {"one": AGENT, "two": PERSON}),
        ([(PERSON, "one\r"), (AGENT, "tw")], {"one": PERSON}),
        ([(AGENT, "y\r"), (PERSON, "ls\r")], {"ls": PERSON}),
        ([(AGENT, "rm -r x"), (PERSON, "\r")], {"rm -r x": AGENT}),
        ([(AGENT, "rm -r x"), (PERSON, "\x15ls\r")], {"ls": PERSON}),
        ([(AGENT, "ls\r"), (PERSON, "\x03ls\r")], {"ls": PERSON}),
        ([(AGENT, "y\r"), (PERSON, "\x1b[A\r"), (AGENT, "z\r")], {"make": PERSON, "z": AGENT}),
        (
            [(AGENT, "for n in 1\rdo ls\rdone\r"), (PERSON, "ls\r")],
            {"for n in 1; do ls; done": AGENT, "ls": PERSON},
        ),
        ([(PERSON, "echo a &&\r"), (AGENT, "rm x\r")], {"echo a &&\nrm x": AGENT}),
        ([(AGENT, "\x1b[200~a\rb\x1b[201~\r"), (PERSON, "c\r")], {"a\nb": AGENT, "c": PERSON}),
    ],
)
def test_lines_typed_while_a_command_runs(typing, commands):
    lines = TypedLines(str)
    for typist, keys in typing:
        lines.add(keys.encode(), typist, is_at_prompt=False)
    assert {command: lines.take(command).typist for command in commands} == commands


def test_what_a_program_has_read_does_not_count_at_the_next_prompt():
    lines = TypedLines(str)
    lines.add(b"ls\r", AGENT, is_at_prompt=False)
    lines.add(b"ls\r", PERSON, is_at_prompt=True)
    assert (lines.take("ls").typist, lines.take("ls")) == (PERSON, None)


@pytest.mark.parametrize(("shown", "typist"), [("$ ", PERSON), ("$ q", AGENT)])
def test_keys_without_enter_count_only_if_the_next_prompt_shows_them(shown, typist):
    lines = TypedLines(lambda: shown)
    lines.add(b"q", AGENT, is_at_prompt=False)
    lines.add(b"dbus\r", PERSON, is_at_prompt=True)
    assert lines.take(f"{shown[2:]}dbus").typist == typist
