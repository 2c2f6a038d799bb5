import asyncio
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dinotty.api.catalog import METHODS
from dinotty.client import AsyncClient, Client, Pane
from dinotty.errors import Busy, Forbidden, InvalidRequest, NotFound, Unreachable
from tests.harness.programs import REPOSITORY, need

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are bash's")
EXAMPLES = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.S)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manual_s_examples_print_what_their_comments_say(daemon, example):
    daemon.call("settings.update", {"shell": need("bash")})
    printed = subprocess.run(
        [sys.executable, "-W", "always", "-c", example],
        env=daemon.env,
        capture_output=True,
        text=True,
    )
    assert printed.stderr == ""
    assert printed.stdout.split() == " ".join(re.findall(r"# (.*)", example)).split()


def test_a_type_checker_knows_parameters_and_results(tmp_path):
    (tmp_path / "use.py").write_text(
        "from dinotty.client import AsyncClient, Client\n"
        "reveal_type(Client().open_pane().run('true', timeout=1).exit_code)\n"
        "Client().open_pane().run('true', timout=1)\n"
        "async def use(client: AsyncClient) -> None:\n"
        "    pane = await client.open_pane()\n"
        "    reveal_type((await pane.wait('ready')).match)\n"
    )
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path, "--follow-imports=silent"]
    checked = subprocess.run(
        [*command, tmp_path / "use.py"], cwd=REPOSITORY, capture_output=True, text=True
    )
    assert re.search(r'use.py:2: note: Revealed type is "(builtins.)?int"', checked.stdout)
    assert 'use.py:3: error: Unexpected keyword argument "timout"' in checked.stdout
    assert re.search(r'use.py:6: note: Revealed type is "(builtins.)?str \| None"', checked.stdout)


def test_the_blocking_client(module_daemon, tmp_path):
    with Client(module_daemon.address) as client:
        pane = client.open_pane(shell=need("bash"), label="mine")
        events = pane.events(kinds=["block.finished"])
        assert client.pane("mine").run("pwd", cwd=tmp_path).stdout == f"{tmp_path}\n"
        assert next(events).payload["block"]["command"] == "pwd"
        assert "".join(item.text for item in pane.stream("seq 3")) == "1\n2\n3\n"
        assert pane.read_block(from_line=-1).output == "3\n"
        assert pane.search_block("2").matches[0].line == 2
        other = pane.split(direction="vertical", shell="bash")
        other.resize(50, 10)
        assert len(other.read().lines) == 10
        other.close()
        with pytest.raises(NotFound):
            other.read()


def test_a_token_limits_the_client_to_its_capabilities(module_daemon):
    token = module_daemon.agent_token("list")
    with Client(module_daemon.address, token=token) as client, pytest.raises(Forbidden):
        client.open_pane()


async def test_awaited_calls_run_side_by_side(module_daemon, tmp_path):
    async with AsyncClient(module_daemon.address) as client:
        reader, writer = [await client.open_pane(shell=need("bash"), cwd=tmp_path) for _ in "rw"]
        await reader.run("mkfifo pipe")
        read, _ = await asyncio.gather(reader.run("cat pipe"), writer.run("echo across > pipe"))
        assert read.stdout == "across\n"
        assert "".join([item.text async for item in await reader.stream("seq 2")]) == "1\n2\n"


def test_paths_are_taken_and_bytes_are_refused(module_daemon):
    with Client(Path(module_daemon.address)) as client:
        pane = client.open_pane(shell=need("bash"))
        for binary in (b"ls", bytearray(b"ls"), memoryview(b"ls")):
            for call in (pane.run, pane.type, pane.stream):
                with pytest.raises(InvalidRequest, match=type(binary).__name__):
                    call(binary)
        with pytest.raises(InvalidRequest, match="bytes"):
            pane.run("true", env={"NAME": b"value"})
        assert pane.run("echo clean").stdout == "clean\n"
        assert len(pane.blocks().blocks) == 1


async def test_a_cancelled_run_that_was_queued_never_runs(module_daemon):
    async with AsyncClient(module_daemon.address) as client:
        pane = await client.open_pane(shell=need("bash"))
        await pane.run("read", return_on_input=True)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pane.run("ran=1"), 0.1)
        with pytest.raises(Busy):
            await pane.run("true", timeout=50)
        await pane.type(keys=["Enter"])
        assert (await pane.run('echo "[$ran]"')).stdout == "[]\n"


async def test_a_daemon_that_dies_fails_calls_and_subscriptions(daemon):
    async with AsyncClient(daemon.address) as client:
        pane = await client.open_pane(shell=need("bash"))
        events = await client.events(kinds=["pane.bell"])
        waiting = asyncio.ensure_future(pane.wait("never"))
        await pane.read()
        daemon.kill()
        for pending in (waiting, anext(events), pane.read()):
            with pytest.raises(Unreachable):
                await pending


def test_the_client_loads_little_and_nothing_of_the_daemon():
    code = "import sys; from dinotty.client import Client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = [name for name in loaded if name.startswith("dinotty")]
    assert len(ours) < 45
    packages = {name.split(".")[1] for name in ours if name.startswith("dinotty.")}
    assert packages == {"client", "errors", "protocol"}
    assert not {"pyte", "psutil", "aiohttp"} & set(loaded)


@pytest.mark.parametrize("owner", [Client, Pane])
def test_each_method_has_the_types_that_the_catalog_declares(owner):
    declared = [each for _, each in inspect.getmembers(owner) if hasattr(each, "result_type")]
    assert declared
    for each in declared:
        method = METHODS[each.name]
        assert each.result_type is method.result
        assert issubclass(method.request, each.request)
