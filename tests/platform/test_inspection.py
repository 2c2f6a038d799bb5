"""What each system can tell of the programs on a real terminal."""

import importlib
import os
import sys
from collections import deque

import pytest

from dinotty_platform.inspection import UNKNOWN, Reader, one_scan, scans
from dinotty_platform.inspection.windows import WindowsInspector
from tests.harness import other_signals
from tests.harness.pty_session import Session, eventually, python
from tests.harness.systems import WINDOWS, linux_only, not_under_wine, posix_only

NO_ECHO = (
    "import termios; m = termios.tcgetattr(0); m[3] &= ~termios.ECHO; termios.tcsetattr(0, 0, m)"
)
IN_EPOLL = "e = select.epoll(); e.register(0, select.EPOLLIN)"


@pytest.fixture
async def run():
    """`await run(code)` gives the PTY of a program that is about to run the last line."""
    session = Session()

    async def run(*lines, cwd="."):
        code = "\n".join(["import select, socket", *lines[:-1], "report(0)", lines[-1]])
        await session.start(python(code), cwd=cwd)
        await session.report()
        return session.pty

    yield run
    await session.pty.close()


async def reading(pty):
    await eventually(pty.inspector.reader)
    found = pty.inspector.reader()
    return found.kind, found.evidence


@not_under_wine("does not give psutil the names or folders of processes")
async def test_the_program_and_its_folder_are_named(run, tmp_path):
    pty = await run("time.sleep(99)", cwd=tmp_path)
    assert pty.inspector.foreground().name.lower().startswith("python")
    assert os.path.samefile(pty.inspector.working_folder(), tmp_path)  # noqa: ASYNC240
    assert not isinstance(pty.inspector.reader(), Reader)


async def test_a_closed_terminal_has_nothing_to_tell(run):
    pty = await run("time.sleep(99)")
    await pty.close()
    assert (pty.inspector.foreground(), pty.inspector.working_folder()) == (None, None)
    assert not isinstance(pty.inspector.reader(), Reader)
    assert not pty.inspector.hides_input()


@linux_only
@pytest.mark.parametrize(
    ("code", "evidence"),
    [
        ("os.read(0, 1)", "read"),
        ("open('/dev/tty').read()", "read"),
        ("select.select([0], [], [])", "poll"),
        ("p = select.poll(); p.register(0, select.POLLIN); p.poll()", "poll"),
        (f"{IN_EPOLL}; e.poll()", "poll"),
        (f"{IN_EPOLL}; select.select([e], [], [])", "poll"),
        (f"{IN_EPOLL}; p = select.poll(); p.register(e); p.poll()", "poll"),
        (f"{IN_EPOLL}; p = select.epoll(); p.register(e); p.poll()", "poll"),
        (f"{IN_EPOLL}; a, b = socket.socketpair(); select.select([e, a], [], [])", "watch"),
        ("select.select([0], [], [], 99)", "watch"),
        ("p = select.poll(); p.register(0, select.POLLIN); p.poll(99000)", "watch"),
        ("a, b = socket.socketpair(); select.select([0, a], [], [])", "watch"),
        ("a, b = os.openpty(); select.select([0, a], [], [])", "relay"),
    ],
)
async def test_each_way_to_wait_is_told_apart(run, code, evidence):
    assert await reading(await run(code)) == ("line", evidence)


@linux_only
async def test_a_program_that_has_input_to_take_does_not_wait(run):
    pty = await run("select.select([0], [], []); time.sleep(99)")
    await reading(pty)
    pty.write(b"x\n")
    assert pty.inspector.reader() is None


@linux_only
@pytest.mark.parametrize(
    ("code", "expected"),
    [("os.read(0, 1)", ("secret", "read")), ("time.sleep(99)", ("secret", "termios"))],
)
async def test_a_program_that_may_not_be_inspected_is_judged_by_the_driver(
    run, monkeypatch, code, expected
):
    def refuse(thread):
        raise PermissionError

    monkeypatch.setattr("dinotty_platform.inspection.linux.wait_of", refuse)
    pty = await run(NO_ECHO, code)
    await eventually(
        lambda: (found := pty.inspector.reader()) and (found.kind, found.evidence) == expected
    )
    assert pty.inspector.hides_input()


@pytest.fixture
def macos(monkeypatch):
    """Gives macOS's inspector of a PTY. On Linux, /proc stands in for libproc."""
    if sys.platform == "linux":
        monkeypatch.setattr("dinotty_platform.inspection.libproc.state_of", other_signals.state_of)
    module = importlib.import_module("dinotty_platform.inspection.macos")
    return lambda pty: module.MacInspector(pty.pid, lambda: pty.fd)


@posix_only
@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("", "os.read(0, 1)", UNKNOWN),
        (NO_ECHO, "os.read(0, 1)", ("secret", "termios")),
        ("import tty; tty.setcbreak(0)", "os.read(0, 1)", ("keys", "termios")),
        ("", "os.execlp('cat', 'cat')", ("line", "idle")),
        ("", "os.execlp('bash', 'bash', '-c', 'read x')", ("line", "idle")),
        ("", "os.execlp('bash', 'bash', '-c', 'sleep 99; :')", None),
        ("os.mkfifo('fifo')", "os.execlp('cat', 'cat', 'fifo')", None),
        ("os.dup2(os.pipe()[0], 0)", "time.sleep(99)", None),
        ("", "while True: pass", None),
    ],
)
async def test_macos_finds_a_reader_by_elimination(run, macos, tmp_path, first, last, expected):
    pty = await run(first, last, cwd=tmp_path)
    inspector, latest = macos(pty), deque(maxlen=5)

    def has_settled():
        found = inspector.reader()
        latest.append((found.kind, found.evidence) if isinstance(found, Reader) else found)
        return list(latest) == [expected] * 5

    await eventually(has_settled)
    assert inspector.foreground().pid == pty.pid


@posix_only
async def test_macos_sees_no_reader_while_output_is_unread(run, macos, tmp_path):
    script = "read x; echo answered; : > written; read x"
    pty = await run(f"os.execlp('bash', 'bash', '-c', {script!r})", cwd=tmp_path)
    inspector = macos(pty)
    await eventually(lambda: isinstance(inspector.reader(), Reader))
    pty.pause()
    pty.write(b"\n")
    await eventually(lambda: (tmp_path / "written").exists() and inspector._look())
    assert inspector.reader() is None
    pty.resume()
    await eventually(lambda: isinstance(inspector.reader(), Reader))


async def test_descendants_come_from_one_scan_however_many_are_asked_for(run, monkeypatch):
    inner = python("report(os.getpid()); time.sleep(99)")
    outer = python(f"subprocess.run({inner!r})")
    pty = await run(f"subprocess.run({outer!r})")
    await eventually(lambda: len(scans.descendants(pty.pid)) >= 2)
    taken, scan = [], scans.parents
    monkeypatch.setattr(scans, "parents", lambda: taken.append(scan()) or taken[-1])
    with one_scan():
        child, *others = scans.descendants(pty.pid)
        assert set(scans.descendants(child)) <= set(others)
        assert scans.descendants(others[-1]) == []
    assert len(taken) == 1
    assert taken[0][child] == pty.pid


@not_under_wine("does not give psutil the names or times of processes")
async def test_windows_rules_out_a_program_that_uses_the_processor(run, monkeypatch):
    monkeypatch.setattr("dinotty_platform.inspection.windows.BUSY_SHARE", 0.02)
    code = "import select\nwhile not select.select([0], [], [], 0)[0]: pass\ninput(); input()"
    if WINDOWS:
        code = "import msvcrt\nwhile not msvcrt.kbhit(): pass\ninput(); input()"
    pty = await run(f"subprocess.run({python(code)!r})")
    inspector = WindowsInspector(pty.pid)
    await eventually(lambda: inspector.reader() is None)
    pty.write(b"\r")
    await eventually(lambda: inspector.reader() is UNKNOWN)
