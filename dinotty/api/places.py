"""Remembers how much of each pane's output a caller has had, for its waits across panes."""

from dinotty.api.declaration import Call
from dinotty.api.shapes import cursor_text
from dinotty.history.segments import Cursor
from dinotty.pane.pane import Pane


def give_cursor(call: Call, pane: Pane, cursor: Cursor) -> str:
    """The cursor of a reply that has the output up to there."""
    pane.history.places[call.principal.id] = cursor
    return cursor_text(pane, cursor)
