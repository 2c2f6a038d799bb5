"""Named keys and pasted text."""

import re

import pytest

from tests.harness.terminal import Probe

KEYS = {
    "Enter return": "\r",
    "Tab C-i": "\t",
    "Escape ESC C-[": "\x1b",
    "Space": " ",
    "Backspace BSpace": "\x7f",
    "C-c Ctrl+C control-c ^C": "\x03",
    "C-Space C-@": "\0",
    "M-x Alt+x": "\x1bx",
    "C-M-a": "\x1b\x01",
    "M-Enter": "\x1b\r",
    "M--": "\x1b-",
    "S-Tab BTab": "\x1b[Z",
    "Up ArrowUp": "\x1b[A",
    "Home": "\x1b[H",
    "C-Left": "\x1b[1;5D",
    "PageUp page_up PgUp": "\x1b[5~",
    "C-S-Delete": "\x1b[3;6~",
    "F1": "\x1bOP",
    "F5 f5": "\x1b[15~",
    "F12": "\x1b[24~",
    "A S-a": "A",
    "é": "é",
    "^": "^",
}


@pytest.mark.parametrize(("names", "sent"), KEYS.items())
def test_each_spelling_of_a_key_sends_what_xterm_sends(names, sent):
    assert {Probe().encode_keys([name]) for name in names.split()} == {sent.encode()}


def test_cursor_keys_follow_the_mode():
    terminal = Probe(output="\x1b[?1h")
    assert terminal.encode_keys(["Up", "End", "C-Up"]) == b"\x1bOA\x1bOF\x1b[1;5A"
    assert terminal.write("\x1b[!p").encode_keys(["Up"]) == b"\x1b[A"


@pytest.mark.parametrize("name", ["", "Entr", "C-", "F99", "C-é", "hello"])
def test_an_unknown_key_is_named(name):
    with pytest.raises(ValueError, match=re.escape(repr(name))):
        Probe().encode_keys(["Enter", name])


def test_a_paste_is_bracketed_only_if_the_program_asked():
    assert Probe().encode_paste("a\tb\r\nc\n") == b"a\tb\rc\r"
    assert Probe(output="\x1b[?2004h").encode_paste("é") == "\x1b[200~é\x1b[201~".encode()


@pytest.mark.parametrize("escape", ["\x1b[201~", "\x1b[20\x1b[201~1~", "\x9b201~", "\x03"])
def test_pasted_text_cannot_end_the_paste(escape):
    pasted = Probe(output="\x1b[?2004h").encode_paste(f"{escape}id").decode()
    assert pasted.removeprefix("\x1b[200~").removesuffix("\x1b[201~").isprintable()
