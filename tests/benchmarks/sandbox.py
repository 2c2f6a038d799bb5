"""What a run and a new pane cost inside the sandbox, beside the same outside it.

usage: python -m tests.benchmarks.sandbox [ROUNDS]
"""

import asyncio
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.subjects import new_daemon
from tests.benchmarks.timing import medians, table


async def measure(daemon, rounds):
    project = daemon.user_home / "project"
    project.mkdir()
    daemon.call("profile.sandbox", {"name": "box", "write": [str(project)]})
    places = {"outside": None, "inside": "box"}
    with daemon.connect() as control:

        def run(pane, command):
            control.call("pane.run", {"pane": pane, "command": command})

        def open_pane(profile):
            pane = control.call("tab.create", {"shell": "bash", "profile": profile})["pane"]
            run(pane, "true")
            return pane

        panes = {place: open_pane(profile) for place, profile in places.items()}
        times = {}
        for command in ("echo hi", "/bin/echo hi"):
            runs = {place: partial(run, pane, command) for place, pane in panes.items()}
            times[f"`{command}`"] = await medians(runs, rounds, repeats=20)
        openings = {place: partial(open_pane, profile) for place, profile in places.items()}
        times["A new pane and its first run"] = await medians(openings, min(rounds, 10))
    rows = [(name, *(each[place] * 1000 for place in places)) for name, each in times.items()]
    table(["Milliseconds", "Outside", "In the sandbox"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        started = new_daemon(Path(folder) / "daemon").start()
        try:
            asyncio.run(measure(started, int(sys.argv[1]) if sys.argv[1:] else 50))
        finally:
            started.stop()
