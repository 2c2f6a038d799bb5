"""What a pipe gets of output that is revised as it comes."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty.cli import output
from dinotty.cli.live_output import LiveOutput


def piped(revisions):
    written = []
    with patch.multiple(output, write=written.append, is_terminal=lambda: False):
        live = LiveOutput()
        for erase, text in revisions:
            live.revise(erase, text)
        live.flush()
    return written


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.text("ab\n", max_size=6))))
def test_redrawing_the_last_line_leaves_only_its_last_state(steps):
    final, revisions = "", []
    for wish, text in steps:
        erase = min(wish, len(final.rpartition("\n")[2]))
        revisions.append((erase, text))
        final = final[: len(final) - erase] + text
    assert "".join(piped(revisions)) == final


def test_a_line_redrawn_after_it_was_written_is_written_again_whole():
    assert piped([(0, "top\nbar 1\n"), (2, "2\n")]) == ["top\nbar 1\n", "bar 2\n"]


def test_an_endless_line_is_not_held_back_for_ever():
    written = piped([(0, "x" * 100_000)] * 10)
    assert "".join(written) == "x" * 1_000_000
    assert max(map(len, written)) <= 100_000
