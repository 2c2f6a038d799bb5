import asyncio
import errno
import os
import random
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from dinotty_platform.local_socket import blocking, open_connection, serve
from dinotty_platform.paths import control_address
from tests.harness.acl import admitted, is_owner_only
from tests.harness.systems import WINDOWS, not_under_wine, posix_only, windows_only

LIMIT = 2**21


@pytest.fixture(params=["home", "a long home " * 10 + "indeed"], ids=["short", "long"])
def address(request, tmp_path_factory):
    return control_address(str(tmp_path_factory.mktemp("s") / request.param))


async def echo(reader, writer):
    while line := await reader.readline():
        writer.write(line)
        await writer.drain()


async def exchange(address, line):
    reader, writer = await open_connection(address, LIMIT)
    with closing(writer):
        writer.write(line)
        return await reader.readline()


async def test_many_clients_are_served_at_once(address):
    lines = [b"%d\n" % number for number in range(40)] + [b"x" * 1_000_000 + b"\n"]
    async with serve(address, echo, LIMIT):
        assert await asyncio.gather(*(exchange(address, line) for line in lines)) == lines


async def test_the_blocking_client_gets_everything_and_then_the_end(address):
    line = random.Random(1).randbytes(300_000).hex().encode() + b"\n"

    async def answer_once(reader, writer):
        writer.write(await reader.readline())

    def talk():
        with closing(blocking.connect(address)) as connection:
            connection.sendall(line)
            return b"".join(iter(lambda: connection.recv(5000), b""))

    async with serve(address, answer_once, LIMIT):
        assert await asyncio.to_thread(talk) == line


async def test_the_blocking_client_can_time_out_and_carry_on(address):
    def talk():
        with closing(blocking.connect(address)) as connection:
            connection.settimeout(0.01)
            with pytest.raises(TimeoutError):
                connection.recv(10)
            connection.settimeout(None)
            connection.sendall(b"late\n")
            return connection.recv(10)

    async with serve(address, echo, LIMIT):
        assert await asyncio.to_thread(talk) == b"late\n"


async def test_clients_that_leave_at_once_do_no_harm(address):
    async with serve(address, echo, LIMIT):
        for _ in range(20):
            await asyncio.to_thread(lambda: blocking.connect(address).close())
        assert await exchange(address, b"next\n") == b"next\n"


async def test_leaving_ends_the_connections_and_frees_the_address(address):
    async with serve(address, echo, LIMIT):
        reader, writer = await open_connection(address, LIMIT)
        writer.write(b"hello\n")
        await reader.readline()
    assert await reader.read() == b""
    writer.close()
    with pytest.raises(FileNotFoundError):
        await open_connection(address, LIMIT)
    with pytest.raises(FileNotFoundError):
        blocking.connect(address)


@not_under_wine("ignores FILE_FLAG_FIRST_PIPE_INSTANCE")
async def test_an_address_in_use_is_not_taken_over(address):
    async with serve(address, echo, LIMIT):
        with pytest.raises(OSError, match="in use") as failure:
            async with serve(address, echo, LIMIT):
                pass
        assert failure.value.errno == errno.EADDRINUSE
        assert await exchange(address, b"mine\n") == b"mine\n"


async def test_clients_refuse_another_users_server(address, monkeypatch):
    async with serve(address, echo, LIMIT):
        if WINDOWS:
            from dinotty_platform.local_socket import pipe_client

            monkeypatch.setattr(pipe_client, "current_user", lambda: "S-1-5-21-1-2-3-1234")
        else:
            monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        with pytest.raises(PermissionError, match="Another user"):
            await open_connection(address, LIMIT)
        with pytest.raises(PermissionError, match="Another user"):
            await asyncio.to_thread(blocking.connect, address)


@posix_only
async def test_the_server_refuses_another_user(address, monkeypatch):
    async def greet(reader, writer):
        writer.write(b"welcome")

    async with serve(address, greet, LIMIT):
        assert is_owner_only(address)
        assert is_owner_only(Path(address).parent)
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        reader, writer = await asyncio.open_unix_connection(address)
        assert await reader.read() == b""
        writer.close()


@posix_only
async def test_a_stale_socket_is_cleared(address):
    Path(address).parent.mkdir(0o700, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(address)
    async with serve(address, echo, LIMIT):
        assert await exchange(address, b"alive\n") == b"alive\n"


@windows_only
async def test_every_instance_of_the_pipe_admits_only_its_owner(address):
    import win32security

    from dinotty_platform.win32.identity import current_user

    async with serve(address, echo, LIMIT):
        for _ in range(2):
            _, writer = await open_connection(address, LIMIT)
            descriptor = win32security.GetSecurityInfo(
                writer.get_extra_info("pipe").handle,
                win32security.SE_KERNEL_OBJECT,
                win32security.DACL_SECURITY_INFORMATION,
            )
            assert admitted(descriptor) == {current_user()}
            writer.close()


def test_what_the_cli_needs_imports_nothing_heavy():
    code = """
import sys
before = set(sys.modules)
import dinotty_platform.local_socket.blocking, dinotty_platform.paths
print(*set(sys.modules) - before)
"""
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "dinotty_platform.paths" in imported
    assert not imported & {"asyncio", "socket", "typing", "pathlib", "re", "enum", "hashlib"}


@pytest.mark.parametrize(
    ("handler", "status"),
    [("signal.default_int_handler", 42), ("lambda *_: connection.sendall(b'!\\n')", ord("!"))],
    ids=["raises", "returns"],
)
async def test_ctrl_c_reaches_its_handler_while_the_client_waits(address, handler, status):
    code = f"""
import os, signal, sys, threading
from dinotty_platform.local_socket.blocking import connect
signal.signal(signal.SIGINT, {handler})
def interrupt():
    if os.name == "nt":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
connection = connect(sys.argv[1])
try:
    threading.Timer(0.1, interrupt).start()
    sys.exit(connection.recv(1)[0])
except KeyboardInterrupt:
    sys.exit(42)
"""
    async with serve(address, echo, LIMIT):
        client = await asyncio.create_subprocess_exec(sys.executable, "-c", code, address)
        assert await client.wait() == status
