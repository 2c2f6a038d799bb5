"""What a command's `stdout` is, and how it is read in parts."""

from random import Random

import pytest

from dinotty.terminal import Excerpt, Mark, Piece, Position, Terminal
from tests.harness.terminal import Probe, colours, whole

WIDE = "0123456789" * 5  # two and a half rows

CASES = {
    "no line end is added": ("end", "end"),
    "blank lines and spaces stay": ("\r\n a  \r\n\r\n", "\n a  \n\n"),
    "tabs stay": ("a\tb\t\r\n\t\tc", "a\tb\t\n\t\tc"),
    "tabs past the margin stay": ("x" * 19 + "\t" * 40 + "y", "x" * 19 + "\t" * 40 + "y"),
    "long lines are not wrapped": (f"{WIDE * 9}\r\n{'東' * 25}", f"{WIDE * 9}\n{'東' * 25}"),
    "a line as wide as the pane": ("x" * 20 + "\r\ny", "x" * 20 + "\ny"),
    "marks are not composed": ("\ufeffe\u0301" + "\u0302" * 99, "\ufeffe\u0301" + "\u0302" * 99),
    "invalid bytes": (b"a\xff\xc3\x1b]2;t\x07\xa9", "a\ufffd\ufffd\ufffd"),
    "a file with CRLF": ("a\r\r\nb\r\r\n", "a\nb\n"),
    "a raw terminal": ("a\nb\n", "a\nb\n"),
    "a progress bar": ("10%\r55%\r100%\r\n", "100%\n"),
    "a shorter state": ("abcd\rX\r\n", "Xbcd\n"),
    "an erased state": ("abcd\r\x1b[KX\r\nabcd\x1b[2K\x1b[GY", "X\nY"),
    "a bar wider than the pane": (f"{WIDE} 1%\r{WIDE} 2%\r\nok", f"{WIDE} 2%\nok"),
    "a short state over a wide one": (f"{WIDE}\rab\r\nok", f"ab{WIDE[2:]}\nok"),
    "a wide state erased first": (f"{WIDE}\r\x1b[Kdone\r\nok", "done\nok"),
    "a wide state erased after": (f"{WIDE}\rdone\x1b[K\r\nok", "done\nok"),
    "a wide state erased at the end": (f"a\r\n{WIDE}\r\x1b[K", "a\n"),
    "a wide state erased by rows": (f"a\r\n{WIDE}\r\x1b[2K" + "\x1b[A\x1b[2K" * 2 + "b", "a\nb"),
    "a line editor's wrap": (
        "x" * 20 + " \r\x1b[Ky" + "z" * 19 + "w\rw!",
        f"{'x' * 20}y{'z' * 19}w!",
    ),
    "backspaces": ("ab\b\bc\r\n_\bu", "cb\nu"),
    "backspaces over a wrap": ("x" * 20 + "y\b\bAB", "x" * 19 + "AB"),
    "text over a tab": ("a\tb\rXY", "XY      b"),
    "cursor moves for spaces": ("a\x1b[3Cb\x1b[9Gc\x1b[5C\r\n", "a   b   c\n"),
    "bars on several lines": ("a 1\r\nb 1\r\n\x1b[2Aa 2\r\nb 2\r\n", "a 2\nb 2\n"),
    "a cursor left above": ("a\r\nb\r\n\x1b[2Ac", "c\nb\n"),
    "erased lines": ("a\r\nb\r\nc\r\n\x1b[2A\x1b[J", "a\n"),
    "a line end taken back": ("x\r\n\x1b[A\x1b[2G", "x"),
    "a cleared screen": ("old\r\n\x1b[H\x1b[2J\x1b[3J\r\nnew\r\n", "old\n\nnew\n"),
    "blank lines before a clear": ("a\r\n\r\n\x1b[H\x1b[2Jb\r\n", "a\n\nb\n"),
    "a clear and then home": ("a\r\n\x1b[2J\x1b[3J\x1b[Hb\r\n\r\nc\r\n", "a\nb\n\nc\n"),
    "a clear that leaves the cursor": ("a\r\n\x1b[2Jb\r\n", "a\nb\n"),
    "home and an erase below": ("a\r\n\x1b[1;1H\x1b[0Jb\r\n", "a\nb\n"),
    "a full reset": ("a\r\n\x1bcb\r\n\x1bc", "a\nb\n"),
    "a clear in a long line": ("x" * 200 + "\x1b[H\x1b[2Jy", "x" * 200 + "y"),
    "a redraw at the top after a clear": ("a\r\n\x1bc1%\r\n\x1b[A\x1b[J2%\r\x1b[J3%", "a\n3%"),
    "text above where it began": ("\x1b7\x1b[Hclock\x1b8a\r\n", "clock\na\n"),
    "a status line under a margin": (
        "\n\x1b7\x1b[0;7r\x1b8\x1b[A"
        + "".join(f"{n}\r\n\x1b7\x1b[8;0f{n}%\x1b8" for n in range(9))
        + "\x1b7\x1b[0;8r\x1b8\x1b[J",
        "".join(f"{n}\n" for n in range(9)),
    ),
    "the alternate screen": ("a\x1b[?1049h\x1b[2Jhidden\r\n\x1b[?1049lb", "ab"),
    "links and titles": ("\x1b]8;;http://x\x1b\\a\x1b]8;;\x07\x1b]0;t\x07\x07b", "ab"),
    "tput init": ("a\r\n\x1b[!p\x1b[?3;4l\x1b[4l\x1b>b", "a\nb"),
    "a repeat": ("=\x1b[29b", "=" * 30),
}


@pytest.mark.parametrize("fast_lane", [True, False])
@pytest.mark.parametrize(("output", "stdout"), CASES.values(), ids=CASES)
def test_stdout_is_what_the_command_wrote(output, stdout, fast_lane):
    terminal = Probe(20, 8, output="earlier\r\ncommands\r\n$ this\r\n", fast_lane=fast_lane)
    transcript = terminal.record()
    terminal.write(output)
    assert whole(transcript) == stdout
    transcript.close()
    terminal.write("\x1b[H\x1b[2J$ later")
    assert whole(transcript) == stdout


def test_a_transcript_runs_from_one_mark_to_the_next_within_a_read():
    transcripts = []

    def notify(notice):
        assert isinstance(notice, Mark)
        if notice.kind == "C":
            assert terminal.cursor_line() == "$ "
            transcripts.append(terminal.record())
        else:
            transcripts[-1].close()

    terminal = Terminal(20, 5, notify)
    for text in (b"one\r\n", b"1\btwo\r\n"):
        terminal.feed(b"$ \x1b]133;C;dinotty=s\x07%b\x1b]133;D;0;dinotty=s\x07" % text)
        while terminal.busy:
            terminal.work()
    assert [whole(transcript) for transcript in transcripts] == ["one\n", "two\n"]


def test_a_command_that_ends_on_the_alternate_screen_does_not_hide_the_output_of_later_ones():
    terminal = Probe(output="a\x1b[?1049hkilled")
    terminal.end_program()
    later = terminal.record()
    terminal.write("b\x1b[?1049hvim\x1b[?1049lc")
    assert (terminal.stdout(), whole(later)) == ("ac", "bc")


@pytest.mark.parametrize(
    "left",
    ["\x1b(0", "\x1b[2;3r\x1b[?6h", "\x1b[4h", "\x1b[?7l", "\x1b[31m\x1b[3;3H\x1b7", WIDE * 9],
)
def test_a_transcript_inherits_nothing_from_one_that_has_closed(left):
    Probe(30, 9, output=f"e\u0301\r\n{left}").transcript.close()
    terminal = Probe(20, 5, output=f"old\x1b8a\r\n{WIDE}\r\n")
    assert terminal.stdout(ansi=True) == f"ald\n{WIDE}\n"


@pytest.mark.parametrize("early", ["", "wo"])
@pytest.mark.parametrize("rows", [1, 2, 9])
def test_a_transcript_that_began_in_mid_row_gains_no_spaces_from_a_resize(rows, early):
    terminal = Probe(output="a long prompt: ")
    transcript = terminal.record()
    terminal.write(early).resize(4, rows)
    terminal.write("word".removeprefix(early)).resize(30, rows)
    assert whole(transcript) == "word"


def test_colours_are_kept_on_request_and_do_not_count_against_the_limit():
    terminal = Probe(output="\x1b[1;31mred\x1b[0m\x1b[K ok\r\n")
    assert terminal.transcript.excerpt(7, ansi=True).head == "\x1b[1;31mred\x1b[0m ok\n"
    assert Probe(output="\x1b[32m0123456789").transcript.excerpt(4, ansi=True) == Excerpt(
        "\x1b[32m01\x1b[0m", "\x1b[32m89\x1b[0m", (Position(0, 2), Position(0, 8))
    )


def test_an_empty_transcript():
    transcript = Probe().transcript
    assert transcript.excerpt(0) == Excerpt("", "", None)
    assert transcript.read(Position(3, 0), 10) == Piece("", Position(0, 0), Position(0, 0))


def index_of(text, position):
    return sum(len(line) + 1 for line in text.split("\n")[: position.line]) + position.column


@pytest.fixture(scope="module")
def long_output():
    random = Random(1)
    lengths = [random.choice((0, 5, 30, 30, 200)) for _ in range(6000)]
    lengths[3000] = 70_000
    lines = [f"{n} é{'x' * length}" for n, length in enumerate(lengths)]
    return "".join(f"\x1b[3{len(line) % 8}m{line}\r\n" for line in lines), "\n".join(lines) + "\n"


@pytest.mark.parametrize("limit", [0, 1, 101, 50_000, 300_000])
def test_an_excerpt_is_head_and_tail_and_says_what_lies_between(long_output, limit):
    output, text = long_output
    transcript = Probe(80, 24).write(output, piece=5000).transcript
    head, tail, (start, end) = transcript.excerpt(limit)
    assert len(head) + len(tail) == limit
    assert (head, tail) == (text[: index_of(text, start)], text[index_of(text, end) :])
    styled, painted = transcript.excerpt(limit, ansi=True), colours(output)
    assert colours(styled.head) == painted[: len(colours(head))]
    assert colours(styled.tail) == painted[len(painted) - len(colours(tail)) :]
    assert transcript.excerpt(len(text)) == Excerpt(text, "", None)


def test_reading_by_position_gives_any_range(long_output):
    output, text = long_output
    transcript = Probe(80, 24, output=output).transcript
    random = Random(2)
    for _ in range(100):
        index, limit = random.randrange(len(text)), random.choice((1, 70, 90_000))
        lines = random.choice((None, 1, 500))
        start = Position(0, 0).after(text[:index])
        expected = "".join(text[index : index + limit].splitlines(keepends=True)[:lines])
        assert transcript.read(start, limit, lines) == Piece(expected, start, start.after(expected))


def test_reading_what_is_new_as_it_comes_gives_everything_once(long_output):
    output, text = long_output
    terminal, position, seen = Probe(80, 24), Position(0, 0), []
    for start in range(0, len(output), 9973):
        piece = terminal.write(output[start : start + 9973]).transcript.read(position, 10**6)
        seen.append(piece.text)
        position = piece.end
    assert "".join(seen) == text


def test_a_shrunk_transcript_keeps_its_ends_and_reading_steps_over_the_gap(long_output):
    output, text = long_output
    transcript = Probe(80, 24).write(output, piece=4096).transcript
    transcript.close()
    before = transcript.excerpt(2000)
    transcript.shrink(2000)
    assert transcript.size < len(text) / 4
    assert transcript.excerpt(2000) == before
    head = transcript.read(Position(0, 0), 10**6)
    tail = transcript.read(head.end, 10**6)
    assert transcript.excerpt(10**6) == Excerpt(head.text, tail.text, (head.end, tail.start))
    assert text.startswith(head.text)
    assert text[index_of(text, tail.start) :] == tail.text


@pytest.mark.parametrize("limit", [500, 50_000, 300_000])
def test_an_excerpt_of_whole_lines_is_cut_between_lines(long_output, limit):
    output, text = long_output
    transcript = Probe(80, 24).write(output, piece=5000).transcript
    head, tail, (start, end) = transcript.excerpt(limit, whole_lines=True)
    lines = text.splitlines(keepends=True)
    assert (head, tail) == ("".join(lines[: start.line]), "".join(lines[end.line :]))
    assert len(head + tail) <= limit < len(head + lines[start.line] + tail)


@pytest.mark.parametrize(
    ("output", "head", "tail"),
    [
        ("a\r\nbc\r\ndefgh\r\nijk\r\n", "a\n", "ijk\n"),
        ("0123456789\r\nz", "0123456", "z"),
        ("a\r\n0123456789\r\n", "a\n", "789\n"),
    ],
)
def test_an_end_is_cut_inside_a_line_only_if_it_has_no_whole_one(output, head, tail):
    assert Probe(output=output).transcript.excerpt(8, whole_lines=True)[:2] == (head, tail)


@pytest.mark.parametrize(
    ("output", "invalid"),
    [("é\ufffd".encode(), False), (b"a\xe9b", True), (b"\x1b[?1049h\xff\x1b[?1049l", False)],
)
def test_a_transcript_says_whether_its_bytes_were_utf8(output, invalid):
    terminal = Probe().write(output, piece=1)
    assert (terminal.transcript.invalid_utf8, terminal.record().invalid_utf8) == (invalid, False)


def test_lost_output_leaves_a_gap():
    terminal = Probe(output="before\r\n")
    terminal.transcript.mark_lost()
    gap = (Position(1, 0), Position(2, 0))
    assert terminal.transcript.excerpt(100) == Excerpt("before\n", "", gap)
    terminal.write("after\r\n")
    assert terminal.transcript.excerpt(100) == Excerpt("before\n", "after\n", gap)
    assert terminal.transcript.read(gap[0], 100) == Piece("after\n", gap[1], Position(3, 0))


def test_output_that_was_lost_at_the_start_leaves_no_head():
    terminal = Probe()
    terminal.transcript.mark_lost()
    gap = (Position(0, 0), Position(1, 0))
    assert terminal.write("1\r\n").transcript.excerpt(100) == Excerpt("", "1\n", gap)


def test_inserted_text_goes_before_the_mark_that_is_being_told_and_is_only_text():
    terminal = Terminal(20, 5, lambda mark: terminal.insert("b\x1b[2J\n"))
    transcript, relayed = terminal.record(), []
    terminal.relay = relayed.append
    terminal.feed(b"a\x1b]133;D;0;dinotty=s\x07c\x1b[3")
    while terminal.busy:
        terminal.work()
    terminal.insert("d")
    terminal.feed(b"Ce")
    assert whole(transcript) == "ab[2J\ncd   e"
    assert b"".join(relayed) == b"ab[2J\r\ncd\x1b[3Ce"
