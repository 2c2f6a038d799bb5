"""Measures a daemon beside three floods, and after 10,000 runs on 200 panes. For Linux.

Run with `python -m tests.benchmarks.faults`. Every answer is checked as it is timed.
"""

import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.timing import table
from tests.harness import loads
from tests.harness.daemon import DaemonProcess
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
    yield f"{len(seconds):,} runs beside three floods", spread(seconds), "p99 under 100 ms"
    for name, (pane, block) in flooding.items():
        delays = []
        for _ in range(INTERRUPTS):
            delays.append(loads.interrupt(daemon, pane, block))
            block = daemon.run(pane, FLOODS[name], timeout=1000, max_output=1)["block_id"]
        longest = f"{max(delays) * 1000:.0f} ms at most, of {INTERRUPTS}"
        yield f"Ctrl+C of one of them: {name}", longest, "under 200 ms"
    yield "Peak memory", f"{loads.peak_memory(daemon) / MIB:.0f} MiB", "under 300 MiB"


def crowd(daemon):
    loads.crowd(daemon, panes=1, runs=1, clients=1)
    time.sleep(SETTLING)
    before = Holdings.of(daemon)
    seconds = loads.crowd(daemon, panes=200, runs=10_000, clients=20)
    yield f"{len(seconds):,} runs from 20 clients on 200 panes", spread(seconds), "each right"
    yield "Peak memory", f"{loads.peak_memory(daemon) / MIB:.0f} MiB", ""
    *things, memory = before.left_over(daemon, memory=0, patience=SETTLING)
    for name, count in zip(Holdings._fields, things, strict=False):
        yield f"Left over: {name.replace('_', ' ')}", count, "0"
    yield "Left over: memory", f"{memory / MIB:.1f} MiB, on {before.memory / MIB:.0f}", ""
    # Python keeps the room that small objects have taken. Only what it cannot use again is lost.
    before = Holdings.of(daemon)
    loads.crowd(daemon, panes=200, runs=10_000, clients=20)
    memory = before.left_over(daemon, memory=0, patience=SETTLING).memory
    yield "Memory that the same load adds a second time", f"{memory / MIB:.1f} MiB", "about 0"


def main():
    for scenario in (floods, crowd):
        with fresh_daemon() as daemon:
            table(["Scenario", "Measured", "Goal"], list(scenario(daemon)))


if __name__ == "__main__":
    main()
