"""One pane of a real daemon, as the tests of PowerShell and cmd drive it."""

from pathlib import Path

from tests.harness.daemon import DEADLINE, until
from tests.harness.systems import WINE


class DrivenShell:
    def __init__(self, daemon, shell, **fields):
        self.daemon = daemon
        # Wine's console keeps marks as cells, and breaks them at the margin.
        self.pane = daemon.open_pane(shell, cols=1000 if WINE else 120, **fields)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.daemon.ok("DELETE", f"/api/tabs/{self.session()['tab_id']}")

    def call(self, method, **params):
        return self.daemon.call(method, {"pane": self.pane, **params})

    def session(self):
        sessions = self.daemon.ok("GET", "/api/sessions")["sessions"]
        return next(each for each in sessions if each["pane_id"] == self.pane)

    def until_titled(self, title):
        until(lambda: title in (self.call("pane.get")["title"] or ""), f"the title {title!r}")

    def until_editing(self, text):
        """Wait for the last line on the screen to show this text."""
        until(lambda: text in self.daemon.screen(self.pane).rstrip().split("\n")[-1], repr(text))

    def reply(self, command, **fields):
        return self.daemon.run(self.pane, command, **fields)

    def run(self, command, **fields):
        """The exit code and the output."""
        reply = self.reply(command, **fields)
        assert reply["method"] != "timeout", self.daemon.screen(self.pane)
        return reply["exit_code"], reply["stdout"]

    def output(self, command, **fields):
        """The output of a command that must succeed."""
        exit_code, stdout = self.run(command, **fields)
        assert exit_code == 0, stdout
        return stdout

    def refusal(self, command, **fields):
        """The error for a request that must be refused as bad."""
        body = {"command": command, **fields}
        reply = self.daemon.request("POST", f"/api/sessions/{self.pane}/run", body)
        assert reply.status == 400, reply.body
        return reply.body["error"]

    def start(self, command, printing, **fields):
        """Leave a command running once it has printed this line, and return its block."""
        self.output("")
        block = self.reply(command, timeout=1000, **fields)["block_id"]
        until(lambda: printing in self.call("block.read", block=block)["output"], printing)
        return block

    def finish(self, **which):
        result = self.call("block.wait", timeout=DEADLINE * 750, **which)
        return result["exitCode"], result["stdout"]

    def type(self, keys):
        self.daemon.type(self.pane, keys)

    def enter(self, line):
        """Type a line as a person would, and return its exit code and output."""
        return self.finish(since=self.call("pane.type", text=line + "\r")["cursor"])

    def stored_and_shown(self):
        """The screen, and every file of the shells' scratch folders."""
        files = filter(Path.is_file, (self.daemon.home / "daemon.scratch").rglob("*"))
        texts = [path.read_text("utf-8", "replace") for path in files]
        return "\n".join([self.daemon.screen(self.pane), *texts])

    def see(self, text):
        self.daemon.until_on_screen(self.pane, text)
