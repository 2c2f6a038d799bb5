"""What the record of commands costs a run and a flood, and how fast it is searched.

usage: python -m tests.benchmarks.history [COMMANDS [MEGABYTES]]    by default 1000000 and 1000
"""

import asyncio
import itertools
import random
import statistics
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil

from dinotty.history.record import tables
from dinotty.history.record.database import Database
from dinotty.history.record.record import FILE_NAME, now_ms
from tests.benchmarks.timing import medians, table
from tests.harness.daemon import DaemonProcess

SETTINGS = {"off": "enabled = false", "commands": "", "commands and output": "output = true"}
_BATCH = 50_000
_LOG_SIZE = 20 * 10**6


def _start(stack, folder, setting):
    config = f"[open_api]\nenabled = true\n[history]\nmax_size_mb = 4096\n{setting}\n"
    daemon = DaemonProcess(folder, config=config)
    stack.callback(daemon.stop)
    return daemon


def _write_log(path):
    chance, size = random.Random(1), 0
    with path.open("w") as file:
        file.write("log begins\n")
        while size < _LOG_SIZE:
            level = chance.choice(["INFO", "INFO", "DEBUG", "WARN"])
            size += file.write(
                f"2027-01-04T09:{size // 60 % 60:02}:{size % 60:02} {level} worker-{size % 7} GET "
                f"/api/items/{chance.randrange(10**5)} 200 in {chance.randrange(900)} ms\n"
            )


async def _round_trips(stack, daemons):
    keys, actions = itertools.count(), {}
    for name, daemon in daemons.items():
        control = stack.enter_context(daemon.connect())
        run = {"pane": daemon.open_pane("bash"), "command": "echo hi"}
        actions[name] = partial(control.call, "pane.run", run)
        if name == "commands":
            actions["commands, with a run_key"] = lambda control=control, run=run: control.call(
                "pane.run", {**run, "runKey": str(next(keys))}
            )
    times = await medians(actions, rounds=5, repeats=100)
    rows = [(name, each * 1000, each / times["off"]) for name, each in times.items()]
    table(["A run's round trip, by what is recorded", "ms", "x off"], rows)


def _floods(daemons, log, megabytes):
    rows, copies = [], max(megabytes * 10**6 // _LOG_SIZE, 1)
    for name, count in (("off", min(copies, 10)), ("commands and output", copies)):
        daemon = daemons[name]
        pane, began = daemon.open_pane("bash"), time.perf_counter()
        command = f"for _ in $(seq {count}); do cat {log}; done; echo needle"
        with daemon.connect() as control:
            control.socket.settimeout(None)
            run = {"pane": pane, "command": command, "maxOutput": 0, "timeout": 3_600_000}
            block = control.call("pane.run", run)["block"]
        speed = count * _LOG_SIZE / 10**6 / (time.perf_counter() - began)
        memory = psutil.Process(daemon.process.pid).memory_info().rss / 2**20
        found = daemon.call("block.search", {"block": block, "regex": "^log begins", "limit": 1000})
        rows.append(
            (name, count * _LOG_SIZE // 10**6, speed, memory, len(found["matches"]) / count)
        )
    table(["A flood, by what is recorded", "MB", "MB/s", "memory, MiB", "share kept"], rows)


def _searches(daemon):
    rows, run = [], {"pane": daemon.open_pane("bash"), "command": "echo hi"}
    with daemon.connect() as control, ThreadPoolExecutor() as pool:
        for pattern in ("needle", r"(?i)error|panic"):
            began, waits = time.perf_counter(), []
            search = pool.submit(daemon.call, "history.list", {"output": pattern})
            while not search.done():
                start = time.perf_counter()
                control.call("pane.run", run)
                waits.append(time.perf_counter() - start)
                time.sleep(0.01)
            found = len(search.result()["blocks"])
            rows.append((pattern, found, time.perf_counter() - began, max(waits) * 1000))
    table(["A search of that output", "commands", "s", "slowest run meanwhile, ms"], rows)


def _fill(home, count):
    """Commands of 20 tokens in 1,000 panes over the last 20 days, of which one in 20 failed."""
    chance, database = random.Random(2), Database(home / FILE_NAME)
    panes = [tables.PaneRow(f"pane:{uuid.uuid4()}", f"pane{n}", None, None) for n in range(1000)]
    texts = ["git status", "make -j8 test", "pytest tests/test_{}.py", "rg -n item_{} src", "ls"]
    first, step = now_ms() - 20 * 86_400_000, 20 * 86_400_000 // count

    def row(n):
        token, began = chance.randrange(20), first + n * step
        ending = int(chance.random() < 0.05), None, began, began + 50, "shell_integration", 0
        command = chance.choice(texts).format(n) if n else "terraform destroy"
        names = f"block:{uuid.uuid4()}", panes[n * 1000 // count].id, f"agent{token}"
        return tables.CommandRow(*names, f"token:{token}", False, *ending, "host", "/work", command)

    for start in range(0, count, _BATCH):
        rows = list(map(row, range(start, min(start + _BATCH, count))))
        changes = tables.Changes(panes, rows, [], [], [])
        database.use(partial(tables.store, changes=changes), creates=True)
    database.close()


def _pages(daemon, count):
    _fill(daemon.home, count)
    size, rows = (daemon.home / FILE_NAME).stat().st_size / 2**20, []
    daemon.start()
    for query in (
        {},
        {"failed": True},
        {"token": "agent3"},
        {"token": "agent3", "failed": True},
        {"pane": "pane7"},
        {"since": time.strftime("%Y-%m-%d"), "failed": True},
        {"text": "pytest"},
        {"text": "terraform"},
        {"text": "no such command"},
        {"text": "pytest", "pane": "pane7", "failed": True},
    ):
        times = []
        for _ in range(5):
            began = time.perf_counter()
            found = len(daemon.call("history.list", query)["blocks"])
            times.append(time.perf_counter() - began)
        rows.append((query, found, statistics.median(times) * 1000))
    table([f"A page of {count:,} commands, in {size:.0f} MiB", "rows", "ms"], rows)


async def main(commands=1_000_000, megabytes=1000):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        daemons = {
            name: _start(stack, folder / str(n), setting).start()
            for n, (name, setting) in enumerate(SETTINGS.items())
        }
        await _round_trips(stack, daemons)
        _write_log(folder / "log")
        _floods(daemons, folder / "log", megabytes)
        _searches(daemons["commands and output"])
        _pages(_start(stack, folder / "full", ""), commands)


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
