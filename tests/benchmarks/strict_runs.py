"""Times strict runs and a large heredoc beside a plain run, in each shell.

usage: python -m tests.benchmarks.strict_runs
"""

import asyncio
import tempfile
from functools import partial
from pathlib import Path

from dinotty.client import Client
from tests.benchmarks.timing import medians, table
from tests.harness.daemon import DaemonProcess

TEXTS = {
    "plain": "echo hi",
    "strict": "set -euo pipefail\necho hi",
    "strict, failing": "set -euo pipefail\nfalse\necho no",
    "heredoc of 500 KB": "cat >/dev/null <<'Z'\n" + f"{'k' * 79}\n" * 6250 + "Z",
}


def measure(daemon, shell):
    pane = daemon.open_pane(shell)
    with Client(daemon.address) as client:
        actions = {
            name: partial(client.call, "pane.run", {"pane": pane, "command": text})
            for name, text in TEXTS.items()
        }
        times = asyncio.run(medians(actions, rounds=5, repeats=10))
    return [shell, *(seconds * 1000 for seconds in times.values())]


def main():
    with tempfile.TemporaryDirectory() as folder:
        daemon = DaemonProcess(Path(folder), config="[open_api]\nenabled = true\n").start()
        try:
            rows = [measure(daemon, shell) for shell in ("bash", "zsh")]
        finally:
            daemon.stop()
    table(["Milliseconds", *TEXTS], rows)


if __name__ == "__main__":
    main()
