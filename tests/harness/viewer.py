"""The viewer in a real Chromium or Firefox, with the steps that a person takes in it."""

from contextlib import contextmanager

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.harness.daemon import DEADLINE, until
from tests.harness.programs import need

# Without these, Chromium keeps trying to reach its maker's servers.
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_DELAY_CALLS = """(method) => {
  const send = WebSocket.prototype.send;
  const delayed = [];
  WebSocket.prototype.send = function (message) {
    if (JSON.parse(message).method === method) delayed.push(() => send.call(this, message));
    else send.call(this, message);
  };
  return () => {
    WebSocket.prototype.send = send;
    for (const deliver of delayed) deliver();
  };
}"""


def chromium():
    return _launched("chromium", executable_path=need("chromium"), args=_FLAGS)


def firefox():
    """This channel drives an ordinary Firefox, through WebDriver BiDi."""
    return _launched("firefox", executable_path=need("firefox-esr"), channel="moz-firefox")


@contextmanager
def _launched(kind, **options):
    expect.set_options(timeout=DEADLINE * 500)
    with sync_playwright() as playwright, playwright[kind].launch(**options) as browser:
        yield browser


class Viewer:
    """One page. `complaints` gathers its exceptions, and its console's errors and warnings."""

    def __init__(self, page, daemon):
        self.page, self.daemon = page, daemon
        self.complaints = []
        page.on("pageerror", lambda error: self.complaints.append(error.stack or error.message))
        page.on("console", self._hear)

    def _hear(self, message):
        if message.type in ("error", "warning"):
            self.complaints.append(message.text)

    def forgive(self, text):
        """Chromium logs every request that fails, even where the test means it to."""
        self.complaints = [each for each in self.complaints if text not in each]

    @contextmanager
    def daemon_suspended(self):
        process = psutil.Process(self.daemon.process.pid)
        process.suspend()
        try:
            yield
        finally:
            process.resume()

    @contextmanager
    def calls_delayed(self, method):
        """The page's calls of this method reach the daemon only when the block ends."""
        release = self.page.evaluate_handle(_DELAY_CALLS, method)
        yield
        release.evaluate("(release) => release()")

    def sign_in(self):
        self.page.goto(self.daemon.call("viewer.link")["url"])
        expect(self.page.locator(".pane, #no-panes:visible").first).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        return self.page.get_by_role("tab", name=name)

    def pane(self, pane):
        return self.page.locator(f'[data-pane="{pane}"]')

    def rows(self, pane):
        return self.pane(pane).locator(".xterm-rows")

    def lines(self, pane):
        texts = self.rows(pane).locator("> div").all_text_contents()
        return [text.replace("\xa0", " ").rstrip() for text in texts]

    def shows(self, pane, text):
        expect(self.rows(pane)).to_contain_text(text)

    def has_keyboard(self, pane):
        expect(self.pane(pane).locator("textarea")).to_be_focused()

    def enter(self, line):
        self.page.keyboard.type(line + "\n")

    def paste(self, text):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        self.shortcut("V")

    def pass_an_hour(self):
        self.page.evaluate("""() => {
          const now = performance.now.bind(performance);
          performance.now = () => now() + 3600_000;
        }""")

    def shortcut(self, key):
        self.page.keyboard.press(f"Control+Shift+{key}")

    def fitted(self):
        """Wait until the tab fills the window."""
        settled = "#app:has(#stage[aria-busy=false] .pane):has(#fit[hidden])"
        expect(self.page.locator(settled)).to_be_visible()

    def mirrors(self, pane):
        """Wait until the terminal shows exactly the daemon's screen."""

        def screen():
            return [line.rstrip() for line in self.daemon.screen(pane).split("\n")]

        try:
            until(lambda: self.lines(pane) == screen())
        except AssertionError:
            assert self.lines(pane) == screen()
