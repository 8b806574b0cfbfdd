"""Binning, the K-pairwise fit and the checks, on simulated recordings."""

import numpy as np

import isinglit as il

from .harness import Race


def _driven(n_bins, n_units):
    rng = np.random.default_rng(0)
    drive = rng.normal(size=(n_bins, 2)) @ rng.uniform(0, 0.6, (2, n_units))
    return drive + rng.normal(size=drive.shape) > 2


def race_binning():
    trains = list(
        np.sort(np.random.default_rng(0).uniform(0, 3600, (200, 20_000)))
    )
    edges = np.linspace(0, 3600, 180_001)
    return Race(
        "bin_spikes, 200 units, 4 million spikes",
        lambda: il.bin_spikes(trains, 0.02, start=0, stop=3600),
        {
            "numpy.histogram": lambda: [
                np.histogram(t, edges)[0] > 0 for t in trains
            ]
        },
        target=2,
    )


def race_k_pairwise_small():
    fired = _driven(40_000, 15)
    return Race(
        "fit_k_pairwise, 40,000 x 15",
        lambda: il.fit_k_pairwise(fired),
        limit=0.5,
    )


def race_k_pairwise():
    fired = _driven(100_000, 50)
    return Race(
        "fit_k_pairwise, 100,000 x 50",
        lambda: il.fit_k_pairwise(fired),
        limit=5,
    )


def race_check_recording():
    fired = _driven(100_000, 50)
    fit = il.fit_k_pairwise(fired)
    return Race(
        "check_recording, 100,000 x 50",
        lambda: il.check_recording(fit, fired),
        limit=5,
    )
