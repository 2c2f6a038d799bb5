"""The echo of typed keys is covered however the output is split."""

from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty.pane.echo_cover import EchoCover

STREAM = b"typed\x1b[?2004l\r\n> \x1b[?2004hmore\x1b[?2004l\r\n\x1b]MARK output \x1b]MARK"


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(0, len(STREAM))))
def test_only_the_modes_and_the_command_come_before_the_mark(cuts):
    cover, edges = EchoCover(b"\x1b]MARK", b"ls\r\n"), sorted(cuts)
    pieces = (STREAM[start:end] for start, end in zip([0, *edges], [*edges, None], strict=True))
    assert b"".join(map(cover.filter, pieces)) == b"\x1b[?2004lls\r\n\x1b]MARK output \x1b]MARK"


def test_without_the_mark_nothing_is_lost():
    cover = EchoCover(b"\x1b]MARK", b"ls\r\n")
    assert [cover.filter(b"error"), cover.lift(), cover.filter(b"$ ")] == [b"", b"error", b"$ "]


def test_a_question_for_the_cursor_gets_through_once():
    cover = EchoCover(b"<mark>", b"shown")
    assert [cover.filter(each) for each in (b"a\x1b[", b"6nb", b"c")] == [b"", b"\x1b[6n", b""]
    assert cover.lift() == b"abc"


def test_a_request_that_comes_late_is_still_answered():
    cover, answers = EchoCover(b"<mark>", b"shown"), []
    cover.answer(b"<ask>", lambda: answers.append("given"))
    cover.lift()
    assert (cover.filter(b"<a") + cover.filter(b"sk>"), answers) == (b"<ask>", ["given"])
