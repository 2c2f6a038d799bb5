"""How fast each terminal takes in a large `cat`, and then shows its screen."""

import statistics
from functools import partial

import pyte

from tests.benchmarks.subjects import COLS, ROWS, bare_pty
from tests.benchmarks.timing import medians, table
from tests.benchmarks.workloads import ADDRESSED, LINES, REAL

SIZE = 20_000_000
# Stock pyte would take minutes over the whole.
PYTE_SIZE = 200_000


async def measure(on):
    rows, against_tmux = [], {}
    path = on.folder / "workload"
    for name, make in (LINES | REAL | ADDRESSED).items():
        data = make(SIZE)
        path.write_bytes(data)
        actions = {
            "Dinotty": partial(on.dinotty.run_and_look, f"cat {path}"),
            "bare": partial(bare_pty, ["cat", str(path)]),
            "tmux": partial(on.tmux.run_and_look, f"cat {path}"),
            "tui": partial(on.tui.run_and_look, f"cat {path}"),
            "pyte": partial(_stock_pyte, data[:PYTE_SIZE].replace(b"\n", b"\r\n")),
        }
        rates = {
            who: (PYTE_SIZE if who == "pyte" else len(data)) / time / 1e6
            for who, time in (await medians(actions, rounds=5)).items()
        }
        against_tmux[name] = rates["Dinotty"] / rates["tmux"]
        rows.append((name, *rates.values(), against_tmux[name], rates["Dinotty"] / rates["bare"]))
    peers = ["bare PTY", on.tmux.version, "tui-test", "stock pyte"]
    table(["`cat` of 20 MB, MB/s", "Dinotty", *peers, "x tmux", "x bare PTY"], rows)
    mean = statistics.geometric_mean(against_tmux[name] for name in LINES)
    print(f"\nGeometric mean of the first four against tmux: {mean:.2f}")


def _stock_pyte(data):
    pyte.ByteStream(pyte.Screen(COLS, ROWS)).feed(data)
