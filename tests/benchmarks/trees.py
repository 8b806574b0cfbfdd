"""Chow-Liu, forests and the active learners."""

from importlib.util import find_spec

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

import isinglit as il
from isinglit.trees.error_rates import error_rates, shaped_tree

from .harness import Race


def random_tree(n_spins):
    rng = np.random.default_rng(0)
    correlations = rng.uniform(0.5, 0.9, n_spins - 1)
    return shaped_tree("random", n_spins, correlations, rng=rng)


def false_edges(model):
    return lambda edges: sum(model.couplings[i, j] == 0 for i, j in edges)


def heaviest(scores):
    return np.transpose(minimum_spanning_tree(2 - np.abs(scores)).nonzero())


def numpy_and_scipy(spins):
    rows = spins.astype(np.float32)
    return heaviest(rows.T @ rows / len(rows))


def deeprob(bits):
    from deeprob.spn.structure.cltree import BinaryCLT

    scope = list(range(bits.shape[1]))
    tree = BinaryCLT(scope, root=0)
    tree.fit(bits, [[0, 1]] * len(scope), alpha=1.0)
    return list(enumerate(tree.tree))[1:]


def chow_liu(n_spins, n_rows, target=None):
    model = random_tree(n_spins)
    spins = model.sample(n_rows, 0)
    peers = {"NumPy and SciPy": lambda: numpy_and_scipy(spins)}
    if find_spec("deeprob"):
        bits = (spins > 0).astype(np.float32)
        peers["deeprob-kit"] = lambda: deeprob(bits)
    return Race(
        f"fit_tree, {n_spins:,} columns, {n_rows:,} rows",
        lambda: il.fit_tree(spins).edges,
        peers,
        error=false_edges(model),
        target=target,
        work=(n_spins**2 / 2 * n_rows / 64, "popcount"),
    )


def race_fit_tree():
    return chow_liu(1000, 10_000, target=6)


def race_fit_tree_small():
    return chow_liu(20, 1000)


def race_fit_tree_tall():
    return chow_liu(100, 500_000, target=2)


def race_fit_tree_missing():
    model = random_tree(1000)
    cells = model.sample(10_000, 0).astype(np.float32)
    cells[np.random.default_rng(0).random(cells.shape) < 0.1] = np.nan

    def pairwise():
        seen, rows = np.float32(cells == cells), np.nan_to_num(cells)
        return heaviest(rows.T @ rows / (seen.T @ seen))

    return Race(
        "fit_tree, 1,000 columns, 10,000 rows, a tenth missing",
        lambda: il.fit_tree(cells).edges,
        {"NumPy and SciPy": pairwise},
        error=false_edges(model),
        limit=1,
    )


def race_fit_tree_weighted():
    model = random_tree(1000)
    spins = model.sample(10_000, 0)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(spins))

    def weighted():
        rows = spins * np.float32(np.sqrt(weights / weights.sum()))[:, None]
        return heaviest(rows.T @ rows)

    return Race(
        "fit_tree, 1,000 columns, 10,000 rows, survey weights",
        lambda: il.fit_tree(spins, sample_weight=weights).edges,
        {"NumPy and SciPy": weighted},
        error=false_edges(model),
        target=2,
    )


def race_fit_tree_wide():
    spins = random_tree(10_000).sample(10_000, 0)
    return Race(
        "fit_tree, 10,000 columns, 10,000 rows",
        lambda: il.fit_tree(spins),
        limit=3,
    )


def race_forest():
    chain = il.chain(100_000, 0.5, field=0.1)

    def job():
        model = il.IsingModel(chain.couplings, chain.field)
        return model.log_partition(), model.means(), model.sample(1000, 0)

    return Race(
        "log Z, means and 1,000 rows of a tree of 100,000 spins", job, limit=1
    )


def race_lathe_trials():
    model = shaped_tree("chain", 200, 0.9)
    return Race(
        "2,000 Active-LATHE trials, 200 spins, n = 200",
        lambda: error_rates(model, 200, "lathe", 2000, rng=0),
        limit=1,
    )


def race_learn_tree():
    model, rng = random_tree(1000), np.random.default_rng(0)

    def oracle(nodes, n):
        return model.sample(n, rng)[:, nodes]

    return Race(
        "learn_tree by the margin method, 1,000 spins, n = 400",
        lambda: il.learn_tree(oracle, 1000, 400_000, rng=0),
        limit=2,
    )


def race_learn_tree_until_sure():
    model, rng = random_tree(1000), np.random.default_rng(0)

    def oracle(nodes, n):
        return model.sample(n, rng)[:, nodes]

    return Race(
        "learn_tree to 99% confidence, 1,000 spins",
        lambda: il.learn_tree(oracle, 1000, confidence=0.99),
        limit=5,
    )
