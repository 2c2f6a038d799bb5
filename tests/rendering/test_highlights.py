"""Which parts of a screen get markers."""

import pytest

from dinotty.rendering.cells import find
from dinotty.rendering.highlights import marked
from dinotty.terminal import Terminal

PANEL = "\x1b[44m"


def screen_of(text):
    terminal = Terminal(20, 10, lambda notice: None)
    terminal.feed(text.replace("\n", "\r\n").encode())
    return terminal


def seen(text, *, colours_select=True):
    rows = marked(screen_of(text).screen(ansi=True), colours_select=colours_select)
    return "|".join(rows).rstrip("|")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one\n\x1b[7m two  \x1b[m\nthree", "one| «two»|three"),
        ("\x1b[48;2;9;9;9m漢字\x1b[m e\u0301", "«漢字» e\u0301"),
        (f"{PANEL}\x1b[2Jone\n\x1b[41mtwo{PANEL}\nthree", "one|«two»|three"),
        (f"{PANEL}\x1b[2J\x1b[m one \n {PANEL}two\x1b[m \n six ", " one| «two»| six"),
        ("- one\n- \x1b[1mtwo\x1b[m hint\n- three", "- one|- «two» hint|- three"),
        ("one\n\x1b[2mtwo", "«one»|two"),
        ("\x1b[4mYes\x1b[m / No", "«Yes» / No"),
        ("\x1b[31mred\n\x1b[32mgreen\n\x1b[34mblue", "red|green|blue"),
        ("one\n\x1b[2mdisabled\x1b[m\nthree", "one|disabled|three"),
        ("\x1b[2m○ \x1b[34mTS\n\x1b[0;32m● \x1b[33mJS\x1b[m", "○ TS|● «JS»"),
        ("● \x1b[34mTS\n\x1b[0;2m○ \x1b[33mJS\n○ \x1b[0;2;4mlink", "● «TS»|○ JS|○ link"),
        (" ◉ one\n❯◯ two\n ◯ six", " ◉ one|❯◯ «two»| ◯ six"),
        ("◇ Name:\n│ \x1b[2manswer", "◇ Name:|│ answer"),
    ],
)
def test_what_stands_out_is_marked(text, expected):
    assert seen(text) == expected


def test_in_an_editor_colours_are_only_syntax():
    text = "a = 1\n\x1b[34mnote\x1b[m\nb = \x1b[7m2"
    assert seen(text, colours_select=False) == "a = 1|note|b = «2»"


def test_text_is_found_by_its_cell_and_not_its_character():
    assert list(find(screen_of("\n漢e\u0301☂\ufe0f ok").screen(), "ok")) == [(1, 6)]
