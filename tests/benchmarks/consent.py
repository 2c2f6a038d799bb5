"""What consent and masking cost: a run that is on an allow list, and a flood with 20 secrets.

usage: python -m tests.benchmarks.consent [MEGABYTES]
"""

import asyncio
import base64
import random
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.benchmarks.subjects import Dinotty, new_daemon
from tests.benchmarks.timing import medians, table
from tests.benchmarks.workloads import LINES, REAL

SECRETS = 20
PREFIXES = ["ghp_", "sk-", "npm_", "AKIA", "xoxb-", ""]
WORKLOADS = ["plain log lines", "coloured lines", "short lines (`seq`)", "`git log -p --color`"]


def store_secrets(daemon):
    chance = random.Random(1)
    for number in range(SECRETS):
        value = chance.choice(PREFIXES) + base64.b64encode(chance.randbytes(30)).decode()
        daemon.call("secret.set", {"name": f"KEY_{number}", "value": value})


async def measure_runs(daemon):
    entries = [*(f"tool{number} check" for number in range(19)), "echo"]
    terms = {"without ask": {}, "on the allow list": {"ask": True, "allow": entries}}
    actions = {}
    for name, each in terms.items():
        token = daemon.agent_token("read", "write", name=name, **each)
        actions[name] = partial(Dinotty(daemon, token=token).run, "echo hi")
    plain, allowed = (await medians(actions, rounds=20, repeats=25)).values()
    row = "`echo hi`", plain * 1000, allowed * 1000, allowed / plain
    table(["A token's run, ms", *actions, "ratio"], [row])


async def measure_floods(plain, masked, path, size):
    subjects = {"no secrets": Dinotty(plain), f"{SECRETS} secrets": Dinotty(masked)}
    actions = {name: partial(each.run_and_look, f"cat {path}") for name, each in subjects.items()}
    rows = []
    for name in WORKLOADS:
        written = path.write_bytes((LINES | REAL)[name](size))
        before, after = (written / t / 1e6 for t in (await medians(actions, rounds=5)).values())
        rows.append((name, before, after, after / before))
    table(["Flood, MB/s", *actions, "ratio"], rows)


async def main(megabytes="10"):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        plain, masked = daemons = [new_daemon(folder / each).start() for each in "ab"]
        for daemon in daemons:
            stack.callback(daemon.stop)
        store_secrets(masked)
        await measure_runs(plain)
        await measure_floods(plain, masked, folder / "workload", int(float(megabytes) * 1e6))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
