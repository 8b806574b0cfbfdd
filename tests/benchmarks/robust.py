"""The robust fit, beside a peer that is not robust."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import isinglit as il

from .harness import Race
from .learning import coupling_error, nodewise_logistic, problem

NOISY_COPIES = partial(il.adversaries.copies, flip=0.05)


def robust(data):
    model = il.fit_robust(data).model
    return model.couplings, model.field


def race(n_spins, n_rows, label, attack=NOISY_COPIES, peer=True, **bars):
    model, spins = problem(n_spins, n_rows)
    rows = attack(spins, 0.05, 0)[0]
    peers = {"scikit-learn, node-wise": lambda: nodewise_logistic(rows)}
    return Race(
        f"fit_robust, d = {n_spins}, n = {n_rows:,}, {label}",
        lambda: robust(rows),
        peers if peer else {},
        error=coupling_error(model),
        **bars,
    )


def race_robust():
    return race(100, 200_000, "5% planted", target=10)


def race_robust_small():
    return race(20, 1000, "5% planted", limit=0.25, slack=0.01)


def race_robust_blocs():
    blocs = partial(il.adversaries.blocs, size=12, count=10)
    return race(30, 200_000, "ten blocs", blocs, target=3)


def race_robust_gaps():
    def blank(spins, contamination, rng):
        rows = NOISY_COPIES(spins, contamination, rng)[0]
        gaps = np.random.default_rng(rng).random(rows.shape) < 0.1
        return (pd.DataFrame(rows).mask(gaps),)

    return race(30, 20_000, "a DataFrame with 10% gaps", blank, peer=False)


def race_robust_rare():
    model = il.chain(50, 0.4, field=-1.3)
    rows = NOISY_COPIES(model.sample(100_000, 0), 0.05, 0)[0]
    return Race(
        "fit_robust, d = 50, n = 100,000, rare events",
        lambda: robust(rows),
        {"scikit-learn, node-wise": lambda: nodewise_logistic(rows)},
        error=coupling_error(model),
    )


def race_robust_tall():
    def on_disk(spins, contamination, rng):
        np.save(path, NOISY_COPIES(spins, contamination, rng)[0])
        return (np.load(path, mmap_mode="r"),)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "rows.npy"
        return race(100, 1_000_000, "memory-mapped", on_disk, peer=False)


def race_robust_wide():
    return race(300, 500_000, "5% planted", peer=False)


def race_robust_memory():
    """A whole process, which holds the 100 MB of rows as well."""
    folder = tempfile.TemporaryDirectory()
    rows = NOISY_COPIES(problem(100, 1_000_000)[1], 0.05, 0)[0]
    np.save(Path(folder.name) / "rows.npy", rows)
    script = (
        "import isinglit as il, numpy as np\n"
        "il.fit_robust(np.load('rows.npy'), rng=0)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return Race(
        "fit_robust, 1,000,000 x 100, new process; checks peak GB on Linux",
        lambda: subprocess.check_output(
            [sys.executable, "-c", script], cwd=folder.name
        ),
        error=lambda kilobytes: int(kilobytes) * 1024 / 1e9,
    )
