"""The time from sending `echo hi` to having its output and exit code, through each interface."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
from contextlib import AsyncExitStack
from functools import partial
from itertools import cycle
from pathlib import Path

import aiohttp
import mcp
import psutil

from dinotty.client import AsyncClient, Client
from tests.benchmarks.subjects import Dinotty, TmuxControl, new_daemon
from tests.benchmarks.timing import medians, table

_COUNTED_RUNS = 5000


async def measure(on):
    async with AsyncExitStack() as stack:
        control = stack.enter_context(on.tmux.control_mode())
        actions = {
            "tui-test, in process, polled": _checked(on.tui.run),
            f"{on.tmux.version}, control mode": _checked(TmuxControl(control).run),
            "HTTP": _checked(on.dinotty.run),
            **await _other_interfaces(on, stack),
        }
        for shell in filter(shutil.which, ("zsh", "fish", "pwsh", "dash")):
            actions[f"HTTP, in {shell}"] = _checked(Dinotty(on.daemon, shell).run)
        for shell in filter(shutil.which, ("bash", "zsh")):
            nested = Dinotty(on.daemon)
            nested.request("POST", "run", {"command": shell})
            actions[f"HTTP, in a nested {shell}"] = _checked(nested.run)
        if shutil.which("fish"):
            fish = Dinotty(on.daemon, "fish")
            fish.run("function fish_prompt; echo '> '; end; function fish_title; end")
            actions["HTTP, in fish with a plain prompt and no title"] = _checked(fish.run)
        times = await medians(actions, rounds=5, repeats=100)
    tui, tmux, *_ = times.values()
    table(
        ["`echo hi` in bash", "ms", "x tui-test", "x tmux"],
        [(name, each * 1000, each / tui, each / tmux) for name, each in times.items()],
    )
    _shares(on)
    await _strict_runs(on)
    await _first_runs(on)
    await _whole_processes(on)
    await _mcp_start(on)
    await _fan_out(on)


async def _strict_runs(on):
    """DINOTTY_BENCH_BASHRC and DINOTTY_BENCH_ZSHRC name a file to source first, such as nvm.sh."""
    commands = {
        "plain": "echo hi",
        "strict": "set -euo pipefail; echo hi",
        "strict, defining a function": "set -e; f() { echo $RANDOM; }; v=$(f)",
        "strict, failing": "set -e; false; echo no",
        "a heredoc of 500 KB": "cat > /dev/null << 'END'\n" + f"{'x' * 49}\n" * 10_000 + "END",
    }
    rows = []
    for shell in filter(shutil.which, ("bash", "zsh")):
        pane = Dinotty(on.daemon, shell)
        if rc := os.environ.get(f"DINOTTY_BENCH_{shell.upper()}RC"):
            pane.run(f'rc={shlex.quote(rc)}; eval "$(<$rc)"')
        actions = {
            name: partial(pane.request, "POST", "run", {"command": command})
            for name, command in commands.items()
        }
        times = await medians(actions, rounds=5, repeats=20)
        rows.append((shell, *(seconds * 1000 for seconds in times.values())))
    table(["A run over HTTP, ms", *commands], rows)


async def _first_runs(on):
    def first_run(shell):
        pane = Dinotty(on.daemon, shell)
        assert pane.run("echo hi") == "hi\n"
        opened.append(pane.pane)

    opened = []
    shells = filter(shutil.which, ("bash", "zsh", "fish", "pwsh"))
    times = await medians({shell: partial(first_run, shell) for shell in shells}, rounds=5)
    for pane in opened:
        on.daemon.call("pane.close", {"pane": pane})
    table(["A new pane and its first run", "ms"], [(name, t * 1000) for name, t in times.items()])


def _shares(on):
    daemon = psutil.Process(on.daemon.process.pid)
    shell = psutil.Process(on.daemon.call("pane.get", {"pane": on.dinotty.pane})["pid"])
    parts = {"the daemon": daemon, "bash": shell, "the client": psutil.Process()}
    before = {name: sum(process.cpu_times()[:2]) for name, process in parts.items()}
    for _ in range(_COUNTED_RUNS):
        on.dinotty.run("echo hi")
    used = {name: sum(process.cpu_times()[:2]) - before[name] for name, process in parts.items()}
    table(
        ["Processor time of one run over HTTP", "ms"],
        [(name, seconds * 1000 / _COUNTED_RUNS) for name, seconds in used.items()],
    )


def _checked(run):
    words = cycle(["hi", "ho"])

    async def action():
        output = run(f"echo {(word := next(words))}")
        assert (output if isinstance(output, str) else await output).strip() == word

    return action


async def _other_interfaces(on, stack):
    daemon, pane = on.daemon, on.dinotty.pane
    token = daemon.agent_token("write", name="mcp", store=True)
    session = await stack.enter_async_context(aiohttp.ClientSession())
    blocking = stack.enter_context(Client(daemon.address)).pane(pane)
    awaiting = (await stack.enter_async_context(AsyncClient(daemon.address))).pane(pane)
    as_agent = stack.enter_context(Client(daemon.address, token=token)).pane(pane)
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "dinotty", "mcp"], env=daemon.env
    )
    agent = await stack.enter_async_context(mcp.Client(server))
    # This socket hears every pane of its daemon, so it has one to itself.
    apart = new_daemon(on.folder / "apart").start()
    stack.callback(apart.stop)
    apart.open_pane("bash")
    url = f"{apart.url}/ws/events?token={apart.token}"
    socket = await stack.enter_async_context(session.ws_connect(url))

    async def by_websocket(command):
        await socket.send_json({"type": "run", "id": "1", "command": command})
        while (message := await socket.receive_json())["type"] != "result":
            pass
        return message["stdout"]

    async def by_asyncio(command):
        return (await awaiting.run(command)).stdout

    async def by_mcp(command):
        result = await agent.call_tool("run", {"pane_id": pane, "command": command})
        return result.content[0].text.partition("\n")[2]

    return {
        "WebSocket": _checked(by_websocket),
        "Python client": _checked(lambda command: blocking.run(command).stdout),
        "Python client, asyncio": _checked(by_asyncio),
        "Python client, audited": _checked(lambda command: as_agent.run(command).stdout),
        "MCP, audited": _checked(by_mcp),
    }


async def _whole_processes(on):
    env = {**on.daemon.env, "DINOTTY_PANE": on.dinotty.pane}
    programs = {"": Path(sysconfig.get_path("scripts"), "dinotty")}
    if frozen := os.environ.get("DINOTTY_FROZEN"):
        programs[", frozen"] = frozen
    commands = {"`python -c pass`": [sys.executable, "-c", "pass"]}
    for suffix, program in programs.items():
        for words in ("ls", "run -- true"):
            commands[f"`dinotty {words}`{suffix}"] = [program, *words.split()]
    actions = {
        name: partial(subprocess.check_output, argv, env=env) for name, argv in commands.items()
    }
    actions["`tmux send-keys ; wait-for ; capture-pane`"] = partial(on.tmux.run_and_look, "true")
    times = await medians(actions, rounds=40)
    python, *_ = times.values()
    table(
        ["Whole process", "ms", "x python"],
        [(name, each * 1000, each / python) for name, each in times.items()],
    )


async def _mcp_start(on):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "benchmark", "version": "1"}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n"
    argv, samples = [sys.executable, "-m", "dinotty", "mcp"], []
    for _ in range(7):
        began = time.perf_counter()
        with psutil.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
            server.stdin.write(line.encode())
            assert "result" in json.loads(server.stdout.readline())
            samples.append(((time.perf_counter() - began) * 1000, server.memory_info().rss / 2**20))
    table(["`dinotty mcp`", "ms", "MiB"], [("to its first answer", *sorted(samples)[3])])


async def _fan_out(on):
    for number in range(50):
        on.daemon.until_at_prompt(on.daemon.open_pane("bash", label=f"fan-{number}", focus=False))
    run = [sys.executable, "-m", "dinotty", "run", "--pane"]
    actions = {
        name: partial(
            subprocess.run,
            [*run, panes, "sleep 1"],
            env=on.daemon.env,
            capture_output=True,
            check=True,
        )
        for name, panes in {"one pane": "fan-0", "fifty panes": "fan-*"}.items()
    }
    table(["`dinotty run 'sleep 1'`", "s"], (await medians(actions, rounds=3)).items())
