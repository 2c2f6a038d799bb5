"""Counts the MCP calls and characters that an agent needs for six everyday jobs.

usage: python -m tests.benchmarks.agent_jobs FOLDER

FOLDER is as for `real_programs`. The scripted agent sees every question before it answers, and no
call is wasted. Characters are those of the results.
"""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.benchmarks.real_programs import install
from tests.harness.daemon import DaemonProcess

SERVER = "python -u -m http.server 0 --bind 127.0.0.1"
READY = "Serving HTTP"
BUILD = (
    "seq -f 'warning: unused variable v%g' 1500; printf 'error: no such type\\n  --> a.c:7\\n'; "
    "seq -f 'warning: unused variable v%g' 1501 3000; false"
)
REPOSITORY = """
git init -q . && git config user.name a && git config user.email a@example.org
git config core.editor 'vim --clean' && git config color.ui always
seq 60 > numbers && git add numbers && git commit -qm one
for name in two three; do echo $name > $name; git add $name; git commit -qm $name; done
"""
ENTER = ["Enter"]


class Agent:
    def __init__(self, client):
        self.client, self.calls, self.characters = client, 0, 0

    async def __call__(self, tool, expect="", **arguments):
        """The first line's facts. The result must show `expect`."""
        result = await self.client.call_tool(tool, arguments)
        text = result.content[0].text
        assert not result.is_error, text
        assert re.search(expect, text), f"{tool} did not show {expect!r}:\n{text}"
        self.calls += 1
        self.characters += len(text)
        return json.loads(text.partition("\n")[0])


def ended(status):
    return rf'"exit_code": ?{status}\b'


VITE_ANSWERS = [
    ({"text": "app", "keys": ENTER}, "Select a framework"),
    ({"keys": ["Down", *ENTER]}, "Select a variant"),
    ({"keys": ["Down", *ENTER]}, ended(0)),
]
# A name that is no package's makes it ask for one, which is the fourth question.
VITE_ANSWERS.insert(0, ({"text": "My App", "keys": ENTER}, "Package name"))
HUNK_ANSWERS = [
    ({"text": "y", "keys": ENTER}, r"\(2/3\)"),
    ({"text": "n", "keys": ENTER}, r"\(3/3\)"),
    ({"text": "y", "keys": ENTER}, ended(0)),
]
REBASE_ANSWERS = [
    ({"text": "jcwsquash\x1b:wq", "keys": ENTER}, "combination of 2 commits"),
    ({"text": ":wq", "keys": ENTER}, ended(0)),
]
WATCHED = [
    "echo started; sleep 1; clear; echo 'a.ts(1,7): error TS2322'; sleep 99",
    "echo started; sleep 1.5; read -p 'Update snapshot? '",
    "echo started; sleep 2; echo 'no lint'",
    "echo started; sleep 2.5; echo 'the server has died'; false",
]
HUNKS = "sed -i 's/^[135]5$/&!/' numbers; git add -p"


class Jobs:
    def __init__(self, agent, pane):
        self.agent, self.pane = agent, {"pane_id": pane}

    async def answer(self, command, first, answers):
        await self.agent("run", first, **self.pane, command=command)
        for keys, expect in answers:
            await self.agent("send_keys", expect, **self.pane, **keys)

    async def vite(self):
        await self.answer("create-vite", "Project name", VITE_ANSWERS)

    async def add(self):
        await self.answer(HUNKS, r"\(1/3\)", HUNK_ANSWERS)

    async def rebase(self):
        await self.answer("git rebase -i HEAD~2", "pick .* three", REBASE_ANSWERS)

    async def server(self):
        await self.agent("run", READY, **self.pane, command=SERVER, until=READY)
        await self.agent("interrupt", ended(0), **self.pane)
        await self.agent("run", READY, **self.pane, command=SERVER, until=READY)

    async def error(self):
        await self.agent("run", "a.c:7", **self.pane, command=BUILD, max_output=1000)

    async def watch(self):
        """Only the calls after the four have started are counted."""
        for command in WATCHED:
            opened = await self.agent("open_pane", shell="bash")
            await self.agent("run", pane_id=opened["pane_id"], command=command, until="started")
        self.agent.calls = self.agent.characters = 0
        for event in ("error TS2322", "Update snapshot", ended(0), ended(1)):
            await self.agent("wait_for_any", event, until=r"error TS\d+")


JOBS = {
    "create-vite": "vite",
    "git rebase -i": "rebase",
    "git add -p": "add",
    "start and restart a server": "server",
    "one error in 3,000 warnings": "error",
    "four events in four panes": "watch",
}


async def measure(daemon, env):
    daemon.agent_token("read", "write", "create", "kill", name="mcp", store=True)
    command = {"command": sys.executable, "args": ["-m", "dinotty", "mcp"], "env": daemon.env}
    async with Client(StdioServerParameters(**command, cwd=daemon.user_home)) as client:
        tools = (await client.list_tools()).tools
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        print(f"tool list: {len(json.dumps(listed))} bytes")
        for name, job in JOBS.items():
            folder = tempfile.mkdtemp(dir=daemon.user_home)
            await asyncio.to_thread(subprocess.run, ["bash", "-ec", REPOSITORY], cwd=folder)
            opened = await Agent(client)("open_pane", shell="bash", cwd=folder, env=env)
            agent, began = Agent(client), time.perf_counter()
            await getattr(Jobs(agent, opened["pane_id"]), job)()
            seconds = time.perf_counter() - began
            print(
                f"{name:28} {agent.calls:2} calls {agent.characters:6} characters {seconds:5.1f} s"
            )


def main(folder):
    env = install(folder)
    with tempfile.TemporaryDirectory() as home:
        daemon = DaemonProcess(Path(home), config="[open_api]\nenabled = true\n").start()
        try:
            asyncio.run(measure(daemon, env))
        finally:
            daemon.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute()) if len(sys.argv) == 2 else sys.exit(__doc__)
