"""Times `dinotty cp` each way, in a pane's own shell, a nested one and one behind ssh.

usage: python -m tests.benchmarks.copy [MEGABYTES]
"""

import filecmp
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.harness.cli import Cli
from tests.harness.daemon import DaemonProcess
from tests.harness.guests import Seat
from tests.harness.sshd import running_sshd


def measure(daemon, name, entry, original):
    seat = Seat(daemon, daemon.open_pane("bash"))
    if entry:
        seat.enter(entry)
    far, back = original.with_name("far"), original.with_name("back")
    rates = []
    for source, target in ((original, f"{seat.pane}:{far}"), (f"{seat.pane}:{far}", back)):
        began = time.perf_counter()
        Cli(daemon).ok("cp", source, target)
        rates.append(original.stat().st_size / 1e6 / (time.perf_counter() - began))
    assert filecmp.cmp(original, back, shallow=False)
    memory = psutil.Process(daemon.call("daemon.status")["pid"]).memory_info().rss / 1e6
    print(f"{name:12} in {rates[0]:6.1f} MB/s   out {rates[1]:6.1f} MB/s   daemon {memory:4.0f} MB")
    seat.close()


def main():
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 50
    with tempfile.TemporaryDirectory() as name, running_sshd(folder := Path(name)) as sshd:
        (original := folder / "original").write_bytes(random.randbytes(megabytes * 10**6))
        (folder / "daemon").mkdir()
        daemon = DaemonProcess(folder / "daemon", config="[open_api]\nenabled = true\n").start()
        try:
            entries = {"own bash": None, "nested dash": "dash", "ssh": sshd.command("-t", "bash")}
            for place, entry in entries.items():
                measure(daemon, place, entry, original)
        finally:
            daemon.stop()


if __name__ == "__main__":
    main()
