"""Measures a daemon beside three floods, after 10,000 runs on 200 panes, and under mishaps.

Run with `python -m tests.benchmarks.faults [SCENARIO...]`. Each answer is checked. For Linux.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
import timeit
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from tests.benchmarks.timing import table
from tests.harness import loads
from tests.harness.daemon import DaemonProcess, until
from tests.harness.loads import FLOODS, MIB, Holdings

INTERRUPTS = 5
# Seconds that the daemon is given to put things away.
SETTLING = 5


@contextmanager
def fresh_daemon():
    with tempfile.TemporaryDirectory() as folder:
        daemon = DaemonProcess(Path(folder), config="[open_api]\nenabled = true\n").start()
        try:
            yield daemon
        finally:
            daemon.stop()


def spread(seconds):
    median, p99 = statistics.median(seconds), statistics.quantiles(seconds, n=100)[98]
    return f"median {median * 1000:.1f} ms, p99 {p99 * 1000:.1f} ms"


def floods(daemon):
    flooding = {name: loads.start_flood(daemon, command) for name, command in FLOODS.items()}
    seconds = loads.runs_beside_floods(daemon, 1000, 500 * MIB)
    yield (
        f"{len(seconds):,} runs beside three floods",
        spread(seconds),
        "median under 4 ms, p99 under 15 ms",
    )
    for name, (pane, block) in flooding.items():
        delays = []
        for _ in range(INTERRUPTS):
            delays.append(loads.interrupt(daemon, pane, block))
            block = daemon.run(pane, FLOODS[name], timeout=1000, max_output=1)["block_id"]
        longest = f"{max(delays) * 1000:.0f} ms at most, of {INTERRUPTS}"
        yield f"Ctrl+C of one of them: {name}", longest, "under 200 ms"
    yield "Peak memory", peak(daemon), "under 300 MiB"


def crowd(daemon):
    before = Holdings.when_settled(daemon)
    seconds = loads.crowd(daemon, panes=200, runs=10_000, clients=20)
    yield f"{len(seconds):,} runs from 20 clients on 200 panes", spread(seconds), "each right"
    yield "Peak memory", peak(daemon), ""
    *things, memory = before.left_over(daemon, memory=0, patience=SETTLING)
    for name, count in zip(Holdings._fields, things, strict=False):
        yield f"Left over: {name.replace('_', ' ')}", count, "0"
    yield "Left over: memory", f"{memory / MIB:.1f} MiB, on {before.memory / MIB:.0f}", ""
    # Python keeps the room that small objects have taken. Only what it cannot use again is lost.
    before = Holdings.of(daemon)
    loads.crowd(daemon, panes=200, runs=10_000, clients=20)
    memory = before.left_over(daemon, memory=0, patience=SETTLING).memory
    yield "Memory that the same load adds a second time", f"{memory / MIB:.1f} MiB", "about 0"


def milliseconds(action):
    began = time.perf_counter()
    action()
    return f"{(time.perf_counter() - began) * 1000:.0f} ms"


def peak(daemon):
    return f"{loads.peak_memory(daemon) / MIB:.0f} MiB"


def unread_copies(daemon):
    wait = f"/api/blocks/{loads.large_block(daemon)}/wait", {}
    with loads.unread_replies(daemon, [wait] * 40):
        yield "Peak memory, 40 clients leave the same 16 MB unread", peak(daemon), "under 300 MiB"


def unread_runs(daemon):
    path = f"/api/sessions/{daemon.open_pane('bash')}/run"
    with ExitStack() as clients:
        for _ in range(40):
            run = path, {"command": loads.LARGE_OUTPUT}
            clients.enter_context(loads.unread_replies(daemon, [run]))
        yield "Peak memory, 40 clients leave 16 MB each unread", peak(daemon), "under 300 MiB"


def idle_connections(daemon):
    pane = daemon.open_pane("bash")
    daemon.run(pane, "true")
    psutil.Process(daemon.process.pid).rlimit(psutil.RLIMIT_NOFILE, (256, 256))
    with loads.idle_connections(daemon.port, 900):
        run = milliseconds(lambda: daemon.run(pane, "true"))
        yield "A run beside 900 idle connections, with 256 descriptors", run, "succeeds"
        yield "A stop beside them", milliseconds(daemon.stop), "succeeds"


def busy_panes(daemon):
    process, listings, opened = psutil.Process(daemon.process.pid), [], 0
    with daemon.connect() as control:
        for count in (40, 400):
            for _ in range(count - opened):
                daemon.open_pane(argv=["sleep", "600"])
            opened = count
            time.sleep(1)
            listings.append(min(timeit.repeat(lambda: control.call("tab.list"), number=1)))
        few, many = listings
        measured = f"{few * 1000:.0f} ms and {many * 1000:.0f} ms: {many / few:.0f} times"
        yield "Listing 40 and 400 busy panes", measured, "10 times"
        next(control.subscribe("workspace.watch"))
        process.cpu_percent()
        time.sleep(SETTLING)
        yield "A viewer open on those 400", f"{process.cpu_percent():.1f}% of a core", "near 0"


def audit_flood(daemon):
    pane, flooder = daemon.open_pane("bash"), daemon.agent_token("write", name="flooder")
    daemon.run(pane, "echo quiet", token=daemon.agent_token("write", name="quiet"))
    for size, count in [(7 * MIB, 6), (30_000, 4000)]:
        refused = {"command": "x" * size, "cwd": "/missing"}
        for _ in range(count):
            daemon.request("POST", f"/api/sessions/{pane}/run", refused, token=flooder)
    kept = len(daemon.call("audit.list", {"token": "quiet"})["entries"])
    size = sum(path.stat().st_size for path in daemon.home.glob("audit.log*")) / MIB
    measured = f"{kept} of 1, in a log of {size:.0f} MiB"
    yield "Another token's entries after 160 MB of refused commands", measured, "all"


def edits(daemon):
    with daemon.connect() as control:
        states = control.subscribe("access.watch")
        next(states)
        (daemon.home / "config.toml").write_text("[open_api]\nenabled = False\n")
        yield "An edit by hand reaches the tray", milliseconds(lambda: next(states)), "under 1 s"
    shutil.rmtree(daemon.home)
    restored = milliseconds(lambda: until(lambda: os.path.exists(daemon.address)))
    yield "The socket is back after the home is deleted", restored, "under 1 s"


def main():
    scenarios = (
        floods,
        crowd,
        unread_copies,
        unread_runs,
        idle_connections,
        busy_panes,
        audit_flood,
        edits,
    )
    for scenario in [each for each in scenarios if each.__name__ in sys.argv[1:]] or scenarios:
        with fresh_daemon() as daemon:
            table(["Scenario", "Measured", "Goal"], list(scenario(daemon)))


if __name__ == "__main__":
    main()
