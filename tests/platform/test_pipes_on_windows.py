"""A command's named pipes, against stand-ins for the shells of Windows."""

import asyncio
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dinotty_platform.pipes.handover import Outgoing
from tests.harness.systems import WINDOWS, windows_only

if WINDOWS:
    from dinotty_platform.pipes.windows import NamedPipes
    from dinotty_platform.win32.named_pipe import PipeInstance

pytestmark = windows_only

# MSYS2 opens each path to look for a symbolic link, and closes it, before it opens it for use:
# `symlink_info::check` in winsup/cygwin/path.cc.
COPY_AS_GIT_BASH = """
import shutil, sys
def open_twice(path, mode):
    open(path, mode, 0).close()
    return open(path, mode, 0)
shutil.copyfileobj(open_twice(sys.argv[1], "rb"), open_twice(sys.argv[2], "wb"))
"""
CRASHING_DAEMON = """
import asyncio, os, sys
from dinotty_platform.pipes.windows import NamedPipes
async def main():
    pipes = NamedPipes(print, int(sys.argv[1]))
    await pipes.write(b"half")
    print(pipes.paths["stdin"], flush=True)
    input()
    os._exit(1)
asyncio.run(main())
"""


@pytest.mark.parametrize("size", [0, 5, 7_000_000])
async def test_a_shell_that_probes_each_path_first_gets_all_the_input(size):
    data, got = random.Random(size).randbytes(size), bytearray()
    pipes = NamedPipes(lambda stream, piece: got.extend(piece), os.getpid())

    async def give():
        for start in range(0, size, 900_000):
            await pipes.write(data[start : start + 900_000])
        await pipes.end_input()

    giving = asyncio.create_task(give())
    paths = pipes.paths["stdin"], pipes.paths["stdout"]
    shell = await asyncio.create_subprocess_exec(sys.executable, "-c", COPY_AS_GIT_BASH, *paths)
    assert await shell.wait() == 0
    await giving
    pipes.close()
    assert got == data


def test_a_daemon_that_crashes_does_not_end_the_input():
    import msvcrt

    import win32pipe

    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    daemon = subprocess.Popen([sys.executable, "-c", CRASHING_DAEMON, str(os.getpid())], **streams)
    with daemon, open(daemon.stdout.readline().strip(), "rb", 0) as stdin:
        assert stdin.read(4) == b"half"
        daemon.communicate("\n")
        # At the end of the input this raises "the pipe has been ended".
        assert win32pipe.PeekNamedPipe(msvcrt.get_osfhandle(stdin.fileno()), 0)[1] == 0


def test_a_shell_that_probes_the_path_first_gets_its_message(tmp_path):
    message = Outgoing(tmp_path, b"value")
    open(message.path, "rb", 0).close()
    with open(message.path, "rb", 0) as pipe:
        assert pipe.read(5) == b"value"
    message.close()


def test_threads_that_close_a_pipe_at_once_close_its_handle_once():
    """A second close fails, or closes whatever has been given the handle's number since."""
    together = threading.Barrier(4)

    def close(pipe):
        together.wait()
        pipe.close()

    with ThreadPoolExecutor(together.parties) as threads:
        for _ in range(200):
            pipe = PipeInstance(rf"\\.\pipe\dinotty-test-{os.getpid()}", 64)
            list(threads.map(close, [pipe] * together.parties))
            assert not pipe.handle
