"""Run the benchmarks: `python -m tests.benchmarks [--page] [WORD ...]`.

A job is a function named `race_*` in a module of this folder. Words select
the jobs whose `module.function` name contains one of them.
"""

import argparse
import os
import pkgutil
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

import isinglit as il

from . import page
from .harness import best_time, run, shortfalls
from .kernels import peak


def jobs(words):
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if found.name == "__main__":
            continue
        module = import_module(f"{__package__}.{found.name}")
        for name, job in vars(module).items():
            label = f"{found.name}.{name}"
            chosen = not words or any(word in label for word in words)
            if name.startswith("race_") and chosen:
                yield found.name, job


@contextmanager
def threads(count):
    """Hold us, the peers and any child process to `count` threads."""
    os.environ["OMP_NUM_THREADS"] = str(count)
    with il.use_threads(count), threadpool_limits(count):
        yield


def measure(race):
    """One line of the table, as its cells."""
    with threads(1):
        rows = (ours, *peers) = run(race)
        remarks = [f"**{short}**" for short in shortfalls(race, rows)]
        if race.work and ours["seconds"] > 0.005:
            amount, unit = race.work
            share = amount / ours["seconds"] / peak(unit)
            remarks.append(f"{share:.0%} of peak")
    if ours["seconds"] > 0.15:
        with threads(2):
            gain = ours["seconds"] / best_time(race.ours)[0]
        remarks.append(f"{gain:.2f}x on two threads")
    if race.error:
        errors = " against ".join(f"{row['error']:.2g}" for row in rows[:2])
        remarks.append(f"check {errors}")
    ratios = [
        f"{peer['seconds'] / ours['seconds']:.3g}x {peer['tool']}"
        for peer in peers
    ]
    seconds = f"{ours['seconds']:.2g}"
    return [race.title, seconds, "; ".join(ratios), "; ".join(remarks)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument(
        "--page", action="store_true", help="update the book's page on speed"
    )
    options = parser.parse_args()
    with threads(1):
        for unit in ("flop", "double flop", "popcount"):
            print(f"peak: {peak(unit) / 1e9:.0f} billion {unit}s a second")
    for area, job in jobs(options.words):
        cells = measure(job())
        print(*cells, sep=" | ", flush=True)
        if options.page:
            emulated = os.getenv("NUMBA_CPU_NAME")
            page.record("avx2" if emulated else area, cells)


if __name__ == "__main__":
    main()
