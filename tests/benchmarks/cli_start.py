"""Times `dinotty ls` and `dinotty run -- true` as whole processes, beside `python -c pass`.

usage: python -m tests.benchmarks.cli_start
Exits 1 if either takes more than LIMIT times as long.
"""

import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.harness.daemon import DaemonProcess

LIMIT = 4
ROUNDS = 100

DINOTTY = shutil.which("dinotty", path=sysconfig.get_path("scripts"))
BASELINE = "python -c pass"
COMMANDS = {
    BASELINE: [sys.executable, "-c", "pass"],
    "dinotty ls": [DINOTTY, "ls"],
    "dinotty run -- true": [DINOTTY, "run", "--", "true"],
}


def medians(env):
    """In seconds. The commands take turns, so that a change of load touches all alike."""
    times = {name: [] for name in COMMANDS}
    for _ in range(ROUNDS):
        for name, argv in COMMANDS.items():
            start = time.perf_counter()
            subprocess.run(argv, env=env, capture_output=True, check=True)
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(each) for name, each in times.items()}


def main():
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode.
        daemon = DaemonProcess(Path(folder), env={"PYTHONDONTWRITEBYTECODE": None}).start()
        try:
            daemon.open_pane()
            results = medians(daemon.env)
        finally:
            daemon.stop()
    for name, seconds in results.items():
        print(f"{name:20} {seconds * 1000:6.1f} ms {seconds / results[BASELINE]:5.2f}x")
    return int(max(results.values()) > LIMIT * results[BASELINE])


if __name__ == "__main__":
    sys.exit(main())
