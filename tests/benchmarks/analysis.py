"""Intervals, comparisons of groups, and stability."""

import numpy as np

import isinglit as il
from tests.benchmarks.harness import Race

# Seconds for IsingFit's method with glmnet 5.0 on `_group(0)`, on one thread:
# Rscript network_tests.R time FILE. The limits are a tenth of R's time.
GLMNET = 0.051


def _group(seed, n_spins=20, n_rows=500, missing=0.0):
    truth = il.random_regular(n_spins, 4, 0.3, 0.1, random_signs=True, rng=0)
    spins = truth.sample(n_rows, rng=seed)
    blank = np.random.default_rng(seed).random(spins.shape) < missing
    return np.where(blank, np.nan, spins) if missing else spins


def race_compare():
    a, b = _group(0), _group(1)
    return Race(
        "compare, 1,000 permutations (2,000 sparse fits), d = 20, n = 500",
        lambda: il.compare(il.fit_sparse, a, b),
        limit=2000 * GLMNET / 10,
    )


def race_stability():
    spins = _group(0)
    return Race(
        "stability, 1,000 sparse fits with centralities, d = 20, n = 500",
        lambda: il.stability(il.fit_sparse, spins),
        limit=1000 * GLMNET / 10,
    )


def race_bootstrap_small():
    answers = _group(0, missing=0.004)
    return Race(
        "bootstrap, 200 sparse fits, d = 20, n = 500, with gaps",
        lambda: il.bootstrap(il.fit_sparse, answers, 200),
        limit=6,
    )


def race_bootstrap_large():
    spins = _group(0, 50, 50_000)
    return Race(
        "bootstrap, 20 pseudo-likelihood fits, d = 50, n = 50,000",
        lambda: il.bootstrap(il.fit_pseudolikelihood, spins, 20),
        limit=4,
    )


def _errors(learner, n_spins, n_rows, limit, missing=0.0):
    data = _group(0, n_spins, n_rows, missing)
    fit = learner(data)
    title = f"standard_errors after {learner.__name__}, "
    title += f"d = {n_spins}, n = {n_rows:,}" + ", with gaps" * (missing > 0)
    return Race(title, lambda: il.standard_errors(fit, data), limit=limit)


def race_standard_errors_small():
    return _errors(il.fit_pseudolikelihood, 20, 1000, limit=0.05)


def race_standard_errors_large():
    return _errors(il.fit_pseudolikelihood, 50, 50_000, limit=4)


def race_standard_errors_missing():
    return _errors(il.fit_pseudolikelihood, 20, 1000, limit=0.5, missing=0.1)


def race_standard_errors_wide():
    return _errors(il.fit_sparse, 200, 2000, limit=2)
