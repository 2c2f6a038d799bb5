"""Times rivals in alternation, so that a busy moment slows them alike, and prints tables."""

import inspect
import statistics
import time


async def medians(actions, rounds, repeats=1):
    """The median seconds of each named action, after one call that is not counted."""
    samples = {name: [] for name in actions}
    for round_ in range(rounds + 1):
        for name, action in actions.items():
            for _ in range(repeats if round_ else 1):
                began = time.perf_counter()
                if inspect.isawaitable(outcome := action()):
                    await outcome
                if round_:
                    samples[name].append(time.perf_counter() - began)
    return {name: statistics.median(times) for name, times in samples.items()}


def table(header, rows):
    print()
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
