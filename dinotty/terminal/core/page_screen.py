"""The screen of a transcript, which has settings of its own and a `Page` for its cells."""

from typing import Any

import cython

from dinotty.terminal.core.buffer import TextBuffer
from dinotty.terminal.core.grid import Grid
from dinotty.terminal.core.page import Page
from dinotty.terminal.core.row import Row, fit_rows
from dinotty.terminal.core.screen import Screen

# Every command opens several pages, and making one costs five times what clearing an old one does.
_MAX_SPARE_PAGES = cython.declare(cython.int, 4)
_MAX_SPARE_CELLS = cython.declare(cython.int, 32 * 1024)
_spare_pages: "list[PageScreen]" = []


class PageScreen(Screen):
    grid: Page

    @staticmethod
    def open(pane: Screen, scrolled: TextBuffer) -> "PageScreen":
        """Start where the pane's cursor is, below rows that belong to other commands."""
        screen = _spare_pages.pop() if _spare_pages else PageScreen(Page(1, 1, scrolled))
        shown: Grid = pane.grid
        page: Page = screen.grid
        page.columns, page.lines, page.scrolled = shown.columns, shown.lines, scrolled
        page.reset()
        screen.reset_settings()
        page.x, page.y = shown.x, shown.y
        page.begin_at_cursor()
        return screen

    def hard_reset(self) -> None:
        page: Page = self.grid
        page.settle_text()
        super().hard_reset()

    def close(self) -> None:
        """Add its text to what has scrolled off. It must not be used after this."""
        page: Page = self.grid
        page.write_text(page.scrolled, True)
        page.scrolled, page.straddles, page.following = TextBuffer(), False, None
        if len(_spare_pages) < _MAX_SPARE_PAGES and page.columns * page.lines <= _MAX_SPARE_CELLS:
            _spare_pages.append(self)

    def text(self, styles: bool) -> bytes:
        page: Page = self.grid
        out: TextBuffer = TextBuffer()
        page.write_text(out, styles)
        return out.take()

    def change_tab_stop(self, clear: int | None) -> None:
        """Tabs stay tabs in a transcript, wherever their stops are."""

    def follow(self, pane: Screen) -> None:
        """Take the pane's new size, and keep the cursor on the same row as the pane's."""
        shown: Grid = pane.grid
        page: Page = self.grid
        flowing = page.row() is page.flow or not page.row().wrapped
        page.before_home, page.cleared = None, False
        row: Row
        page.y -= sum([row.is_foreign() for row in page.rows[: page.y]])
        page.rows = fit_rows([row for row in page.rows if not row.is_foreign()], page.lines)
        self.resize(shown.lines, shown.columns)
        page.flow = page.row() if flowing else None
        # ConPTY may now repaint the whole screen; what it repeats of other commands is no output.
        above = 0 if shown.alternate or page.straddles else max(shown.y - page.y, 0)
        for row in reversed(shown.rows[:above]):
            if not page.rows[-1].is_blank():
                break
            page.rows = [Row(), *page.rows[:-1]]
            page.rows[0].foreign = row.shown(False)
            page.y += 1

    def save(self) -> dict[str, Any]:
        page: Page = self.grid
        flow = page.rows.index(page.flow) if page.flow in page.rows else None
        clearing = page.before_home, page.cleared
        return super().save() | {"flow": flow, "returning": page.returning, "clearing": clearing}

    def load(self, state: dict[str, Any]) -> None:
        super().load(state)
        page: Page = self.grid
        page.flow = None if state["flow"] is None else page.rows[state["flow"]]
        page.returning = state["returning"]
        before_home, page.cleared = state.get("clearing", (None, False))
        page.before_home = before_home and (before_home[0], before_home[1])
