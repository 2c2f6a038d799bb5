"""Bytes as Windows' ConPTY writes them, composed from its source in microsoft/terminal.

From 1.22 on it passes output through (src/host/VtIo.cpp). Before that it painted its own buffer
(src/renderer/vt/XtermEngine.cpp), and did so again after every resize.
"""

from tests.harness.terminal import Probe, whole

LINE = "".join(f"{number:04} " for number in range(9)) + "end"


def running(cols=20, rows=8):
    terminal = Probe(cols, rows, output="PS> first\r\none\r\nPS> second\r\n")
    return terminal, terminal.record()


def repaint(terminal):
    """Every row from the top, wrapped ones running on, and then the cursor."""
    rows = [row if len(row) == terminal.cols else f"{row}\x1b[K\r\n" for row in terminal.screen()]
    y, x = terminal.cursor()
    start = f"\x1b[?25l\x1b[8;{terminal.rows};{terminal.cols}t\x1b[H"
    return start + "".join(rows).removesuffix("\r\n") + f"\x1b[{y + 1};{x + 1}H\x1b[?25h"


def test_the_startup_queries_are_answered_in_order_and_draw_nothing():
    terminal = Probe(output="\x1b[1t\x1b[6n\x1b[c\x1b[?1004h\x1b[?9001h")
    assert terminal.replies() == b"\x1b[1;1R\x1b[?62;22c"
    assert terminal.stdout() == ""
    assert terminal.encode_keys(["a", "Enter"]) == b"a\r"


def test_the_cursor_is_reported_where_a_resize_left_it():
    terminal = Probe(20, 8, output=LINE)
    terminal.resize(30, 8)
    assert terminal.write("\x1b[6n").replies() == b"\x1b[2;19R"


def test_one_carriage_return_serves_several_line_feeds():
    terminal, transcript = running()
    terminal.write("a\r\n\n\nb\r\n" * 100)
    assert whole(transcript) == "a\n\n\nb\n" * 100
    assert terminal.everything()[3:-1] == ["a", "", "", "b"] * 100


def test_addresses_and_cursor_moves_stand_for_blank_lines_and_spaces():
    terminal, transcript = running()
    terminal.write("\x1b[?25l\x1b[5;1HName\x1b[6X\x1b[6CId\x1b[K\x1b[7;1Hpwsh\r\n\x1b[?25h")
    assert whole(transcript) == "\nName      Id\n\npwsh\n"


def test_a_line_that_wraps_at_the_bottom_is_one_line():
    # To scroll, the painter feeds a line, then writes the last cell again so that the row wraps.
    terminal, transcript = running(rows=4)
    terminal.write(f"{LINE[:20]}\r\n\x1b[3;20H{LINE[19:40]}\r\n\x1b[3;20H{LINE[39:]}\r\n")
    assert whole(transcript) == f"{LINE}\n"


def test_a_repaint_after_a_resize_adds_nothing_to_stdout():
    for cols, rows in ((13, 12), (60, 8), (13, 4)):
        terminal, transcript = running()
        terminal.write(f"{LINE}\r\nhalf")
        terminal.resize(cols, rows)
        before = terminal.everything()
        assert terminal.write(repaint(terminal)).everything() == before
        assert whole(transcript) == f"{LINE}\nhalf"
        terminal.write(" done\r\n")
        assert whole(transcript) == f"{LINE}\nhalf done\n"


def test_what_is_drawn_aside_and_erased_again_leaves_nothing():
    # Console calls that write at a position are wrapped in a save and a restore of the cursor.
    terminal, transcript = running()
    terminal.write("a\r\n\x1b7\x1b[5;1H\x1b[0;93;46mWorking 50%\x1b8\x1b7\x1b[5;1H\x1b[K\x1b8b\r\n")
    assert whole(transcript) == "a\nb\n"
