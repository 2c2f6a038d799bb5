"""The desktop app as a person starts it, and a virtual screen with a real tray host."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from tests.harness.daemon import until
from tests.harness.programs import need


def start_app(daemon, *arguments, command=(sys.executable, "-m", "dinotty")):
    """Start `dinotty` in place of a stopped daemon. What it prints goes to `daemon.log`."""
    known = len(daemon.log)
    with daemon._log.open("ab") as log:
        daemon.process = subprocess.Popen(
            [*command, "--port", "0", *arguments],
            env=daemon.env,
            cwd=daemon.user_home,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    until(lambda: "Try," in daemon.log[known:] or daemon.process.poll() is not None)
    found = re.search(r"listening on (http://127\.0\.0\.1:(\d+))", daemon.log[known:])
    assert found, daemon.log
    daemon.url, daemon.port = found[1], int(found[2])
    return daemon


class Screen:
    def __init__(self, stack):
        self._stack = stack
        reader, writer = os.pipe()
        self._start(
            "Xvfb",
            "-displayfd",
            str(writer),
            "-noreset",
            "-screen",
            "0",
            "800x600x24",
            pass_fds=[writer],
        )
        os.close(writer)
        with open(reader) as chosen:
            self.display = f":{chosen.readline().strip()}"
        self._env = {**os.environ, "DISPLAY": self.display}

    def start_panel(self):
        return self._start("trayer", "--edge", "top", "--height", "32", env=self._env)

    def xdotool(self, *arguments):
        command = [need("xdotool"), *map(str, arguments)]
        return subprocess.run(command, env=self._env, capture_output=True, text=True).stdout

    def window(self, name):
        """The id of the visible window whose name matches, if there is one."""
        return self.xdotool("search", "--onlyvisible", "--name", name).strip()

    def open_menu(self):
        icon = until(lambda: self.window("^Dinotty: "), "the icon")
        self.xdotool("mousemove", "--window", icon, 8, 8, "click", 1)
        return until(lambda: self.window("^Dinotty menu$"), "the menu")

    def choose(self, keys):
        self.open_menu()
        self.xdotool("key", *keys.split())
        until(lambda: not self.window("^Dinotty menu$"), "the menu to close")

    def _start(self, program, *arguments, **options):
        process = subprocess.Popen(
            [need(program), *arguments], stderr=subprocess.DEVNULL, **options
        )
        self._stack.callback(process.wait)
        self._stack.callback(process.terminate)
        return process


@contextmanager
def virtual_screen():
    with ExitStack() as stack:
        yield Screen(stack)
