"""What Microsoft's console host sends and Wine's does not, fed to the terminal as bytes.

The streams follow microsoft/terminal: `VtIo::StartIfNeeded` and `VtIo::Writer` in
src/host/VtIo.cpp, and `WriteCharsLegacy` and `WriteCharsVT` in src/host/_stream.cpp.
"""

import re

import pytest

from tests.harness.terminal import Probe, whole

MODES = "\x1b[?1004h\x1b[?9001h"
DEVICE_ATTRIBUTES = rb"\x1b\[\?6\d(;\d+)*c"
COLS, ROWS = 20, 5

pieces = pytest.mark.parametrize("piece", [1, 4096])


def repaint(lines, cols, cursor):
    """The whole buffer: each row addressed and padded to the margin, and then the cursor."""
    rows = [*lines, *[""] * (ROWS - len(lines))]
    cells = "".join(f"\x1b[{y};1H\x1b[0m{row:{cols}}" for y, row in enumerate(rows, start=1))
    return f"\x1b[?1049l{cells}\x1b[{cursor}H\x1b[0m\x1b[?25h\x1b[?7h"


def shown(terminal):
    return "\n".join(row.rstrip() for row in terminal.everything()).rstrip().split("\n")


@pieces
def test_the_opening_query_is_answered_once_and_draws_nothing(piece):
    terminal = Probe().write(f"\x1b[1t\x1b[c{MODES}", piece)
    assert re.fullmatch(DEVICE_ATTRIBUTES, terminal.replies())
    assert (shown(terminal), terminal.cursor(), terminal.stdout()) == ([""], (0, 0), "")


def test_the_cursor_is_reported_before_the_answer_that_the_host_waits_for():
    terminal = Probe().write(f"\x1b[6n\x1b[c{MODES}")
    assert re.fullmatch(rb"\x1b\[1;1R" + DEVICE_ATTRIBUTES, terminal.replies())


def test_a_viewer_is_not_asked_the_opening_query():
    terminal, relayed = Probe(), []
    terminal.relay = relayed.append
    terminal.write(f"\x1b[c{MODES}ready")
    assert b"ready" in b"".join(relayed)
    assert b"\x1b[c" not in b"".join(relayed)


def test_keys_stay_plain_though_win32_input_mode_is_asked_for():
    assert Probe().write(MODES).encode_keys(["Enter", "Up"]) == b"\r\x1b[A"


def test_the_modes_that_follow_a_reset_are_no_output():
    terminal = Probe().write(f"\x1bc{MODES}after\r\n")
    assert (shown(terminal), terminal.stdout()) == (["after"], "after\n")


def test_after_a_resize_the_cursor_is_reported_where_the_text_now_ends():
    terminal = Probe(COLS, ROWS).write("x" * 30 + "\r\nC:\\>")
    terminal.resize(40, ROWS)
    assert terminal.write("\x1b[6n").replies() == b"\x1b[2;5R"
    assert terminal.stdout() == "x" * 30 + "\nC:\\>"


@pieces
@pytest.mark.parametrize("cols", [15, 30])
def test_a_repaint_after_a_resize_repeats_nothing(piece, cols):
    terminal = Probe(COLS, ROWS).write("earlier\r\nC:\\>tool\r\n")
    output = terminal.record()
    terminal.write("one\r\n")
    terminal.resize(cols, ROWS)
    terminal.write(repaint(["earlier", "C:\\>tool", "one"], cols, "4;1") + "two\r\n", piece)
    assert shown(terminal) == ["earlier", "C:\\>tool", "one", "two"]
    assert [line.rstrip() for line in whole(output).rstrip().split("\n")] == ["one", "two"]


@pieces
def test_a_long_line_is_left_to_the_terminal_to_wrap(piece):
    line = "0123456789" * 4 + "漢字"
    terminal = Probe(COLS, ROWS).write(f"{line}\r\n", piece)
    assert (terminal.stdout(), shown(terminal)) == (f"{line}\n", [line[:20], line[20:40], "漢字"])


@pieces
def test_a_legacy_write_that_ends_at_the_margin_moves_down_one_row(piece):
    # The console API has no pending wrap, so the host adds a line end to keep in step.
    terminal = Probe(COLS, ROWS).write("x" * COLS + "\r\n" + "next", piece)
    assert (shown(terminal), terminal.cursor()) == (["x" * COLS, "next"], (1, 4))


@pieces
def test_a_legacy_line_feed_at_the_left_margin_comes_without_a_return(piece):
    assert Probe().write("a\r\n\n\nb\r\n", piece).stdout() == "a\n\n\nb\n"


def test_cells_written_in_place_leave_the_cursor_and_the_colour_alone():
    terminal = Probe(COLS, ROWS).write("\r\n\x1b[0;31mre\x1b7\x1b[1;1H\x1b[0;97;44m50%\x1b8d")
    plain = Probe(COLS, ROWS).write("\x1b[97;44m50%\x1b[0m\r\n\x1b[31mred")
    assert terminal.screen(ansi=True) == plain.screen(ansi=True)
