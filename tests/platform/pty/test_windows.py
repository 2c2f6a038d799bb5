"""What a pseudoconsole does beyond the contract."""

import asyncio
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from tests.harness.programs import REPOSITORY
from tests.harness.pty_session import PYTHON, eventually, is_gone, python
from tests.harness.systems import WINE, windows_only

pytestmark = windows_only

HOST = """
import asyncio, ctypes, json, sys
from tests.harness.pty_session import Session, python
async def main():
    first = await Session().start(python("input()"))
    session = await Session().start(python("report(os.getpid()); time.sleep(600)"))
    await first.pty.close()
    pid = await session.report()
    window = ctypes.windll.kernel32.GetConsoleWindow()
    print(json.dumps([pid, bool(ctypes.windll.user32.IsWindowVisible(window))]), flush=True)
    print(await asyncio.to_thread(input), flush=True)
    await asyncio.Event().wait()
asyncio.run(main())
"""


async def test_a_status_keeps_all_32_bits(start):
    session = await start(python("import ctypes; ctypes.windll.kernel32.ExitProcess(-5)"))
    assert await session.exit_status() == 2**32 - 5


async def test_cmd_gets_a_command_with_quotes(start):
    session = await start(["cmd", "/d", "/c", 'echo "a  b"& exit 4'])
    assert await session.exit_status() == 4
    assert '"a  b"' in session.text


@pytest.mark.parametrize("suffix", [".bat", ".cmd"])
async def test_a_batch_file_gets_its_arguments_as_text(start, tmp_path, suffix):
    folder = tmp_path / "my scripts"
    folder.mkdir()
    (folder / "show.py").write_text(python("report(sys.argv[1:])")[-1])
    (folder / f"tool{suffix}").write_text(f'@"{PYTHON}" "%~dp0show.py" %*\n')
    arguments = ["plain", "a b", "x&exit", "a=b", "(c)"]
    if not WINE:  # whose cmd expands variables a second time
        arguments += ["%PATH%", "%PATH:a=b%", 'say "hi"']
    session = await start(["tool", *arguments], env={"PATH": str(folder)})
    assert await session.report() == arguments


async def test_a_pause_holds_the_program_back_and_loses_nothing(start, monkeypatch):
    from dinotty_platform.pty import windows_backlog

    monkeypatch.setattr(windows_backlog, "HIGH_WATER", 5_000)
    monkeypatch.setattr(windows_backlog, "LOW_WATER", 1_000)
    code = "report('ready'); input()\nfor n in range(1500): print(f'line-{n}-end', 'x' * 60)"
    session = await start(python(code))
    await session.report()
    session.pty.pause()
    session.pty.write(b"\r")
    await eventually(lambda: not session.pty._backlog.flowing.is_set())
    await (await start(python(code.replace("input()", "")))).exit_status()
    assert not is_gone(session.pty.pid)
    session.pty.resume()
    assert await session.exit_status() == 0
    assert re.findall(r"line-(\d+)-end", session.text) == [str(n) for n in range(1500)]


@pytest.mark.parametrize("then", ["blocks", "reads nothing"])
async def test_the_exit_is_reported_though_pywinpty_never_ends_the_output(start, monkeypatch, then):
    """It does so now and then, when a child floods the console and its own cancel misses."""
    import winpty

    class Endless:
        def __init__(self, *arguments, real=winpty.PTY, **options):
            self.real, self.cancelled = real(*arguments, **options), threading.Event()

        def __getattr__(self, name):
            return getattr(self.real, name)

        def read(self, blocking):
            with suppress(winpty.WinptyError):
                if text := self.real.read(blocking):
                    return text
            if then == "blocks":
                self.cancelled.wait()
            return ""

        def iseof(self):
            return False

        def cancel_io(self):
            self.cancelled.set()
            return self.real.cancel_io()

    monkeypatch.setattr(winpty, "PTY", Endless)
    session = await start(python("report('last words'); sys.exit(6)"))
    assert (await session.report(), await session.exit_status()) == ("last words", 6)


async def test_a_windowless_daemon_keeps_its_streams_and_its_panes_die_with_it():
    with subprocess.Popen(  # noqa: ASYNC220
        [sys.executable, "-c", HOST],
        cwd=REPOSITORY,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=subprocess.DETACHED_PROCESS,
    ) as daemon:
        try:
            pid, has_window = json.loads(await asyncio.to_thread(daemon.stdout.readline))
            daemon.stdin.write(b"still here\n")
            daemon.stdin.flush()
            assert (daemon.stdout.readline(), is_gone(pid)) == (b"still here\r\n", False)
            # In a venv, the launcher is detached and the interpreter gets a console of its own.
            assert not has_window or sys.executable != PYTHON
        finally:
            daemon.kill()
    await eventually(lambda: is_gone(pid))
