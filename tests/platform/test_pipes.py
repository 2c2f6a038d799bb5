"""The contract of a command's pipes."""

import asyncio
import os
import random
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from dinotty_platform.pipes import local_pipes
from dinotty_platform.pty import Launch, spawn
from tests.harness.daemon import until
from tests.harness.systems import posix_only

COPY = """
import shutil, sys
source, out, err = (open(path, mode, 0) for path, mode in zip(sys.argv[1:], ("rb", "wb", "wb")))
shutil.copyfileobj(source, out)
err.write(b"copied")
"""


@pytest.fixture
def got():
    return {"stdout": bytearray(), "stderr": bytearray()}


@pytest.fixture
async def pty(tmp_path):
    listener = SimpleNamespace(on_output=len, on_exit=int)
    launch = Launch([sys.executable, "-c", "input()"], os.environ)
    terminal = await spawn(launch, str(tmp_path), 80, 24, listener)
    yield terminal
    await terminal.close()


@pytest.fixture
async def pipes(got, tmp_path, pty):
    made = local_pipes(lambda stream, data: got[stream].extend(data), tmp_path, pty, has_input=True)
    yield made
    made.close()


def copier(pipes):
    paths = [pipes.paths[name] for name in ("stdin", "stdout", "stderr")]
    return asyncio.create_subprocess_exec(sys.executable, "-c", COPY, *paths)


@pytest.mark.parametrize("size", [0, 5, 3_000_000])
async def test_bytes_go_through_exactly_even_if_given_before_the_command_starts(pipes, got, size):
    data = random.Random(size).randbytes(size)

    async def give():
        await pipes.write(data)
        await pipes.end_input()

    giving = asyncio.create_task(give())
    assert await (await copier(pipes)).wait() == 0
    await giving
    pipes.close()
    assert got == {"stdout": data, "stderr": b"copied"}


async def test_an_output_may_be_opened_again(pipes, got):
    append = "import sys; open(sys.argv[1], 'wb').write(sys.argv[2].encode())"
    for word in ("one", "two", "three"):
        writer = [sys.executable, "-c", append, pipes.paths["stdout"], word]
        assert await (await asyncio.create_subprocess_exec(*writer)).wait() == 0
    pipes.close()
    assert got["stdout"] == b"onetwothree"


async def test_closing_delivers_what_was_not_being_read(pipes, got):
    pipes.set_reading(False)
    with open(pipes.paths["stderr"], "wb", 0) as file:  # noqa: ASYNC230
        file.write(b"last words")
    pipes.close()
    assert got["stderr"] == b"last words"


async def test_a_job_that_outlasts_the_command_can_write_on_unheard(pipes, got):
    with open(pipes.paths["stdout"], "wb") as file:  # noqa: ASYNC230
        await asyncio.to_thread(lambda: (file.write(b"early"), file.flush()))
        while not got["stdout"]:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        pipes.close()
        await asyncio.to_thread(lambda: (file.write(bytes(3_000_000)), file.flush()))
    assert got["stdout"] == b"early"


async def test_closing_ends_a_write_that_nobody_reads(pipes):
    writing = asyncio.create_task(pipes.write(bytes(3_000_000)))
    assert not (await asyncio.wait([writing], timeout=0.05))[0]
    pipes.close()
    await asyncio.wait_for(writing, 30)


@posix_only
async def test_pipes_that_no_shell_opened_leave_nothing(tmp_path, pty):
    before = psutil.Process().num_fds()
    unused = local_pipes(print, tmp_path, pty, has_input=True)
    await unused.end_input()
    unused.close()
    assert not list(tmp_path.iterdir())
    await asyncio.to_thread(until, lambda: psutil.Process().num_fds() == before)


@posix_only
async def test_the_event_loop_is_never_given_a_fifo(got, tmp_path, pty, monkeypatch):
    """On macOS libuv refuses one with EINVAL: see `uv__io_check_fd` in its src/unix/kqueue.c."""
    loop = asyncio.get_running_loop()
    for name in ("add_reader", "add_writer"):
        monkeypatch.setattr(loop, name, lambda *_: pytest.fail("a descriptor was handed over"))
    pipes = local_pipes(lambda name, data: got[name].extend(data), tmp_path, pty, has_input=True)
    paths = [pipes.paths[name] for name in ("stdin", "stdout", "stderr")]
    with subprocess.Popen([sys.executable, "-c", COPY, *paths]) as copying:  # noqa: ASYNC220
        await pipes.write(bytes(3_000_000))
        await pipes.end_input()
        await asyncio.to_thread(copying.wait)
    pipes.close()
    monkeypatch.undo()
    assert len(got["stdout"]) == 3_000_000
