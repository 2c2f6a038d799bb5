"""Start-up, memory and idle processor time, and how time and memory grow with the work."""

import asyncio
import statistics
import time
from contextlib import ExitStack, contextmanager
from itertools import count

import psutil

from tests.benchmarks.subjects import Dinotty, new_daemon
from tests.benchmarks.timing import table
from tests.benchmarks.workloads import LINES

IDLE_SECONDS = 5
_numbers = count()


@contextmanager
def _daemon(on):
    daemon = new_daemon(on.folder / f"daemon {next(_numbers)}")
    began = time.perf_counter()
    daemon.start()
    daemon.seconds_to_start = time.perf_counter() - began
    try:
        yield daemon
    finally:
        daemon.stop()


def _memory(daemon):
    return psutil.Process(daemon.process.pid).memory_info().rss / 2**20


def _panes(daemon, number, command="true"):
    for pane in [daemon.open_pane("bash") for _ in range(number)]:
        daemon.run(pane, command, max_output=0)
        daemon.screen(pane)


async def measure(on):
    starts = []
    for _ in range(7):
        with _daemon(on) as daemon:
            starts.append(daemon.seconds_to_start)
    path = on.folder / "workload"
    path.write_bytes(b"".join(LINES["plain log lines"](10**6).splitlines(True)[:10_100]))
    with _daemon(on) as daemon:
        _panes(daemon, 1)
        one = _memory(daemon)
        _panes(daemon, 20, f"cat {path}")
        full = (_memory(daemon) - one) / 20
        _panes(daemon, 79)
        process = psutil.Process(daemon.process.pid)
        await asyncio.sleep(2)
        before = process.num_ctx_switches().voluntary, sum(process.cpu_times()[:2])
        await asyncio.sleep(IDLE_SECONDS)
        wakings = process.num_ctx_switches().voluntary - before[0]
        busy = sum(process.cpu_times()[:2]) - before[1]
    table(
        ["Cost", ""],
        [
            ("Ready to serve, s", statistics.median(starts)),
            ("Memory with one pane, MiB", one),
            ("Each further pane with full scrollback, MiB", full),
            (f"100 idle panes for {IDLE_SECONDS} s: processor time, s", busy),
            (f"100 idle panes for {IDLE_SECONDS} s: wake-ups", wakings),
        ],
    )


def _output(daemon, megabytes):
    Dinotty(daemon).run_and_look(f"yes {'x' * 79} | head -c {megabytes}000000")


def _blocks(daemon, number):
    dinotty = Dinotty(daemon)
    for _ in range(number):
        dinotty.run("echo hi")


def _subscribers(daemon, number):
    with ExitStack() as stack:
        controls = [stack.enter_context(daemon.connect()) for _ in range(number)]
        streams = [
            each.subscribe("events.subscribe", {"kinds": ["block.finished"]}) for each in controls
        ]
        dinotty = Dinotty(daemon)
        for _ in range(200):
            dinotty.run("echo hi")
            for stream in streams:
                next(stream)


async def measure_growth(on):
    rows = []
    for name, work, usual in (
        ("MB of output", _output, 20),
        ("panes", _panes, 20),
        ("blocks", _blocks, 1000),
        ("subscribers to 200 runs", _subscribers, 10),
    ):
        figures = []
        for amount in (usual, usual * 10):
            with _daemon(on) as daemon:
                memory, began = _memory(daemon), time.perf_counter()
                work(daemon, amount)
                figures += [time.perf_counter() - began, _memory(daemon) - memory]
        rows.append((f"{usual} and {usual * 10} {name}", *figures))
    table(["Growth", "s", "MiB more", "s at ten times", "MiB more at ten times"], rows)
