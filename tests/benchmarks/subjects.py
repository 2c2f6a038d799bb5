"""What is measured: a daemon, tmux and tui-test, each with a plain bash on a 120x32 terminal."""

import codecs
import http.client
import io
import json
import os
import re
import shlex
import shutil
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from types import SimpleNamespace

from ptyprocess import PtyProcess
from tui_test import TuiTest

from tests.harness.daemon import DaemonProcess

COLS, ROWS, SCROLLBACK = 120, 32, 10_000


def new_daemon(folder):
    return DaemonProcess(folder, config="[open_api]\nenabled = true\n")


class Dinotty:
    """Over one kept-alive connection of the standard library's HTTP client."""

    def __init__(self, daemon, shell="bash", token=None):
        self.pane = daemon.open_pane(shell, focus=False)
        self._connection = http.client.HTTPConnection("127.0.0.1", daemon.port)
        self._headers = {"Authorization": f"Bearer {token or daemon.token}"}

    def request(self, verb, action, body=None):
        data = body and json.dumps(body).encode()
        self._connection.request(verb, f"/api/sessions/{self.pane}/{action}", data, self._headers)
        return json.loads(self._connection.getresponse().read())

    def run(self, command, **fields):
        reply = self.request("POST", "run", {"command": command, **fields})
        assert reply["exit_code"] == 0, reply
        return reply["stdout"]

    def run_and_look(self, command):
        self.run(command, max_output=65536)
        return self.request("GET", "screen")["content"]


class Tmux:
    def __init__(self, folder, env):
        program = shutil.which("tmux-3.6") or shutil.which("tmux")
        self._command = [program, "-u", "-S", str(folder / "tmux"), "-f", os.devnull]
        self._env = env
        self.version = self.call("-V").strip()
        size = ["-x", str(COLS), "-y", str(ROWS)]
        self.call("set", "-g", "history-limit", str(SCROLLBACK), ";", "new", "-d", *size, "bash")

    def call(self, *arguments):
        return subprocess.check_output([*self._command, *arguments], env=self._env).decode()

    def run_and_look(self, command):
        line = f"{command}; {shlex.join(self._command)} wait-for -S done"
        return self.call(
            "send-keys", line, "Enter", ";", "wait-for", "done", ";", "capture-pane", "-p"
        )

    def control_mode(self):
        return subprocess.Popen(
            [*self._command, "-C", "new", "bash"],
            env=self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )


class TmuxControl:
    """tmux's quickest way: an open connection, and a sentinel with the status after the command.

    The caller finds the output between the echo and the sentinel, which serves a simple command.
    """

    _SENTINEL = re.compile(rb"\n(?:.*\r)?(.*)\r\nend:(\d+)\r\n")

    def __init__(self, process):
        self._input, self._output = process.stdin, io.BufferedReader(process.stdout)

    def run(self, command):
        self._input.write(f"send-keys '{command}; echo end:$?' Enter\n".encode())
        written = b""
        while not (found := self._SENTINEL.search(written)):
            kind, _, rest = self._output.readline().rstrip(b"\n").partition(b" ")
            if kind == b"%output":
                written += codecs.escape_decode(rest.partition(b" ")[2])[0]
        assert found[2] == b"0"
        return found[1].decode()


class Tui:
    def __init__(self, terminal):
        self._terminal = terminal
        self._last_output = None

    async def run(self, command):
        """Asks until the output changes. That is its quickest way: `wait_command` sleeps 50 ms."""
        await self._terminal.submit(command)
        while (output := await self._terminal.get_output()) in (None, "", self._last_output):
            pass
        self._last_output = output
        assert await self._terminal.get_exit_code() == 0
        return output

    async def run_and_look(self, command):
        await self._terminal.submit(command)
        await self._terminal.wait_command()
        return await self._terminal.text()


def bare_pty(argv):
    """Read all that a program writes, and do nothing with it."""
    process = PtyProcess.spawn(argv, dimensions=(ROWS, COLS))
    process.delayafterclose = 0
    with suppress(OSError):
        while os.read(process.fd, 1 << 18):
            pass
    process.wait()


@asynccontextmanager
async def subjects(folder):
    async with AsyncExitStack() as stack:
        daemon = new_daemon(folder / "daemon").start()
        stack.callback(daemon.stop)
        tmux = Tmux(folder, daemon.env)
        stack.callback(tmux.call, "kill-server")
        terminal = await stack.enter_async_context(
            TuiTest.ephemeral(recording={"directory": str(folder)})
        )
        await terminal.open(shell="bash", cols=COLS, rows=ROWS, env={"HOME": daemon.env["HOME"]})
        yield SimpleNamespace(
            folder=folder, daemon=daemon, dinotty=Dinotty(daemon), tmux=tmux, tui=Tui(terminal)
        )
