"""Full-screen programs on a real PTY, with the terminal answering their queries."""

import os
import select
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.harness.programs import need
from tests.harness.terminal import Probe

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX PTY")


class Session:
    def __init__(self, process):
        self.process = process
        self.terminal = Probe(80, 24)

    def press(self, *keys):
        self.process.write(self.terminal.encode_keys(keys))

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition(rows := self.terminal.screen()):
            ready = select.select([self.process.fd], [], [], max(deadline - time.monotonic(), 0))[0]
            assert ready, "\n".join(rows)
            self.terminal.write(self.process.read(65536))
            self.process.write(self.terminal.replies())
            self.terminal.notices.clear()
        assert Probe(80, 24, output=self.terminal.dump()).screen(True) == self.terminal.screen(True)


@pytest.fixture
def start(tmp_path):
    from ptyprocess import PtyProcess

    (tmp_path / "text").write_text("".join(f"{n}\t東京 é\n" for n in range(1, 101)), "utf-8")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "xterm-256color"}

    @contextmanager
    def start(program, *arguments):
        argv, environment = [need(program), *arguments], env | {"LC_ALL": "C.UTF-8"}
        process = PtyProcess.spawn(argv, str(tmp_path), environment, dimensions=(24, 80))
        try:
            yield Session(process)
        finally:
            process.close(force=True)

    return start


def lines(first, last):
    return [f"{n:<8}東京 é" for n in range(first, last + 1)]


def test_vim(start):
    with start("vim", "-u", "NONE", "-N", "--cmd", "set encoding=utf-8", "text") as vim:
        vim.until(lambda rows: rows[:23] == lines(1, 23))
        vim.press("C-e", "C-e", "Down", "d", "d")
        vim.until(lambda rows: rows[:23] == lines(3, 3) + lines(5, 26))
        vim.press("C-y", *":q!", "Enter")
        vim.until(lambda rows: not vim.terminal.alternate)
        assert vim.terminal.stdout().strip() == ""


def test_less(start):
    with start("less", "text") as less:
        less.until(lambda rows: rows == [*lines(1, 23), "text"])
        less.press("Space", "Up", "Up")
        less.until(lambda rows: rows == [*lines(22, 44), ":"])


def test_htop(start):
    with start("htop", "--pid", str(os.getpid())) as htop:
        htop.until(lambda rows: rows[-1].startswith("F1Help  F2Setup") and "F10Quit" in rows[-1])
        htop.until(lambda rows: any(row.split()[:2] == ["PID", "USER"] for row in rows))
        htop.until(lambda rows: any(row.split()[:1] == [str(os.getpid())] for row in rows))


def test_tmux(start):
    server = ["-L", f"dinotty-test-{os.getpid()}", "-f", os.devnull]
    panes = ["new-session", "cat text; cat", ";", "split-window", "-h", "echo right; cat"]
    with start("tmux", "-u", *server, *panes) as tmux:
        try:
            left = [f"{line:<38}│" for line in lines(79, 100)]
            tmux.until(lambda rows: rows[:22] == [f"{left[0]}right", *left[1:]])
            tmux.until(lambda rows: rows[-1].startswith("[0] 0:"))
        finally:
            subprocess.run([need("tmux"), *server, "kill-server"], env={}, check=False)
