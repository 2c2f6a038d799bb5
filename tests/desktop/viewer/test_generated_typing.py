"""A key goes to the place that showed the cursor, once and in order, or its line does not run.

Seeded sequences mix a person's lines with what scripts and the daemon do in the middle of them.
"""

import random

import pytest
from playwright.sync_api import expect

from tests.harness.daemon import until
from tests.harness.systems import posix_only

pytestmark = posix_only

# Whatever runs leaves a line in ~/ran, however many of its keys are missing.
BASHRC = """
PS1='ready> '
say() { echo "$DINOTTY_PANE say $*" >> ~/ran; }
command_not_found_handle() { echo "$DINOTTY_PANE $*" >> ~/ran; }
"""
PERSON = ["type", "type", "type", "paste", "paste", "find", "rename"]
HARMLESS = ["new_tab", "split", "focus", "run", "restart"]
# After these a line may be whole, or may not run.
HARMFUL = ["crash", "crash_with_keys_in_flight", "close"]


class Session:
    def __init__(self, viewer, seed):
        self.viewer, self.daemon, self.random = viewer, viewer.daemon, random.Random(seed)
        self.keyboard = viewer.page.keyboard
        self.expected = []

    def ran(self):
        return (self.daemon.user_home / "ran").read_text().splitlines()

    def panes(self):
        return [
            each["pane"] for tab in self.daemon.call("tab.list")["tabs"] for each in tab["panes"]
        ]

    def pane_with_cursor(self):
        return self.viewer.page.locator(".pane:has(textarea:focus)").get_attribute("data-pane")

    def line(self, way, disturbance):
        """One line of the person's, and one disturbance at some place in it."""
        self.viewer.shortcut(self.random.choice(["J", "K", "ArrowDown"]))
        pane, line = self.pane_with_cursor(), f"say {self.random.getrandbits(40):x}"
        self.started_at = self.daemon.call("daemon.status")["startedAt"]
        cut = self.random.randrange(1, len(line))
        if way == "find":
            self.viewer.shortcut("G")
        elif way == "rename":
            self.viewer.pane(pane).get_by_role("button", name="Pane menu").click()
            self.viewer.page.get_by_role("menuitem", name="Rename").click()
        self.keyboard.type(line[:cut])
        if way in ("find", "rename") and disturbance != "close":
            self.viewer.pass_an_hour()
        rest = getattr(self, disturbance)(pane, line[cut:]) or line[cut:]
        lines = [line]
        if way == "paste":
            self.viewer.paste(f"{rest}\n{line}-second")
            lines.append(f"{line}-second")
            if disturbance not in HARMFUL:
                self.viewer.shows(pane, "-second")
            assert self.ran() == self.expected, "a paste ran without Enter"
        else:
            self.keyboard.type(rest, delay=30 if disturbance == "restart" else 0)
        self.keyboard.press("Enter")
        if way == "find":
            self.keyboard.press("Escape")
        meant = [f"{pane} {each}" for each in lines] if way in ("type", "paste") else []
        self.check(pane, meant, disturbance)

    def check(self, pane, meant, disturbance):
        """A last line in the same pane shows that all before it has been dealt with."""
        if disturbance.startswith("crash"):
            self.daemon.start()
        elif disturbance == "restart":
            self.daemon.until_succeeded(self.started_at)
        expect(self.viewer.page.locator("#offline")).to_be_hidden()
        if disturbance == "close":
            self.viewer.page.locator(".pane .screen").first.click()
            pane = self.pane_with_cursor()
        elif disturbance in HARMFUL:
            self.keyboard.press("Control+u")
        last = f"say last-{len(self.expected)}"
        self.viewer.enter(last)
        until(lambda: any(each.endswith(last) for each in self.ran()), last)
        allowed = [meant, []] if disturbance in HARMFUL else [meant]
        assert self.ran() in [[*self.expected, *each, f"{pane} {last}"] for each in allowed]
        self.expected = self.ran()
        self.daemon.until_at_prompt(pane)

    def new_tab(self, pane, rest):
        self.daemon.open_pane("bash")

    def split(self, pane, rest):
        self.daemon.call("pane.split", {"pane": pane, "shell": "bash", "direction": "vertical"})

    def focus(self, pane, rest):
        self.daemon.call("pane.activate", {"pane": self.random.choice(self.panes())})

    def run(self, pane, rest):
        self.daemon.run(pane, "echo begun; sleep 0.5", until="begun")

    def restart(self, pane, rest):
        self.daemon.call("daemon.restart")

    def crash(self, pane, rest):
        self.daemon.crash()

    def crash_with_keys_in_flight(self, pane, rest):
        """Returns the part of the line that is still to be typed."""
        with self.viewer.daemon_suspended():
            self.keyboard.type(rest[:-1])
            self.daemon.process.kill()
        self.daemon.process.wait()
        return rest[-1]

    def close(self, pane, rest):
        self.daemon.open_pane("bash", focus=False)
        self.daemon.call("pane.close", {"pane": pane})
        expect(self.viewer.pane(pane)).to_have_count(0)


@pytest.mark.parametrize("seed", range(2))
def test_only_whole_lines_run_and_only_where_they_were_typed(make_viewer, make_daemon, seed):
    daemon = make_daemon()
    daemon.arguments = ["--port", str(daemon.port)]
    (daemon.user_home / ".bashrc").write_text(BASHRC)
    (daemon.user_home / "ran").touch()
    first = daemon.open_pane("bash")
    daemon.until_at_prompt(first)
    viewer = make_viewer(daemon).sign_in()
    viewer.has_keyboard(first)
    session = Session(viewer, seed)
    disturbances = [*HARMLESS, *HARMLESS[:-1], *HARMFUL]
    session.random.shuffle(disturbances)
    for disturbance in disturbances:
        way = session.random.choice(PERSON)
        print(way, disturbance)
        session.line(way, disturbance)
    viewer.forgive("net::ERR_")
    viewer.forgive("WebSocket")
