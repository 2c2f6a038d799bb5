"""`viewer.type` gives a pane each piece of the person's input once and in order."""

from tests.harness.systems import posix_only

pytestmark = posix_only


def test_a_repeat_is_skipped_and_a_gap_is_refused_even_after_a_restart(daemon):
    pane = daemon.open_pane(argv=["cat"])

    def typed(number, text, **fields):
        piece = {"pane": pane, "typist": "page", "number": number, "text": text, **fields}
        return daemon.call("viewer.type", piece)["typed"]

    assert typed(1, "a")
    assert not typed(3, "c", follows=True)
    daemon.hand_over()
    assert typed(1, "a")
    assert typed(2, "b", follows=True)
    assert not typed(3, "x\ny", paste=True)
    assert typed(4, "c.")
    daemon.until_on_screen(pane, ".")
    assert daemon.screen(pane).strip() == "abc."
