"""The sparse fit."""

import os
from importlib.util import find_spec

import numpy as np

import isinglit as il
from isinglit.learning.sparse import edge_price, reconcile
from tests.benchmarks.harness import Race


def _one_penalty(spins):
    """scikit-learn's node-wise lasso, at the size of penalty theory asks."""
    from sklearn.linear_model import LogisticRegression

    n_rows, n_spins = spins.shape
    peer = LogisticRegression(
        C=2 / np.sqrt(n_rows * np.log(n_spins)), l1_ratio=1, solver="liblinear"
    )
    rows, nodewise = spins.astype(np.float32), np.zeros((n_spins, n_spins))
    for spin in range(n_spins):
        others = np.arange(n_spins) != spin
        peer.fit(rows[:, others], rows[:, spin])
        nodewise[spin, others] = peer.coef_[0] / 2
    return (nodewise + nodewise.T) / 2


def _by_ebic(spins, path):
    """IsingFit's method on a peer's `path(inputs, ups, penalties)`.

    The path gives (k, d - 1) slopes and (k,) intercepts, in log odds. It stops
    at a fiftieth of the first penalty, which here is past the least EBIC.
    """
    n_rows, n_spins = spins.shape
    scales, nodewise = spins.std(axis=0), np.zeros((n_spins, n_spins))
    standard = (spins - spins.mean(axis=0)) / scales
    for spin in range(n_spins):
        others, x = np.arange(n_spins) != spin, spins[:, spin]
        inputs = np.asfortranarray(standard[:, others])
        top = abs(x @ inputs).max() / (2 * n_rows)
        penalties = top * 1e-4 ** (np.arange(43) / 99)
        slopes, intercepts = path(inputs, 1.0 * (x > 0), penalties)
        margins = (slopes @ inputs.T + intercepts[:, None]) * x
        price = edge_price(n_rows, n_spins, 0.25) * (slopes != 0).sum(axis=1)
        best = np.argmin(np.log1p(np.exp(-margins)).sum(axis=1) + price)
        nodewise[spin, others] = slopes[best] / (2 * scales[others])
    return reconcile(nodewise, "and")


def _adelie(inputs, ups, penalties):
    os.environ["OMP_PROC_BIND"] = "FALSE"  # or it pins later jobs to one core
    import adelie

    state = adelie.grpnet(
        inputs,
        adelie.glm.binomial(ups),
        lmda_path=penalties,
        early_exit=False,
        progress_bar=False,
    )
    return state.betas.toarray(), state.intercepts


def _skglm(inputs, ups, penalties):
    from skglm import SparseLogisticRegression

    peer, found = SparseLogisticRegression(warm_start=True), []
    for penalty in penalties:
        peer.set_params(alpha=penalty).fit(inputs, ups)
        found.append(np.append(peer.coef_, peer.intercept_))
    return np.array(found)[:, :-1], np.array(found)[:, -1]


def _against_peers(n_rows, n_spins):
    truth = il.random_regular(n_spins, 4, 0.3, 0.1, random_signs=True, rng=0)
    spins = truth.sample(n_rows, rng=0)
    peers = {"scikit-learn, one penalty": lambda: _one_penalty(spins)}
    for name, path in ("adelie", _adelie), ("skglm", _skglm):
        if find_spec(name):
            _by_ebic(spins[:200, :3], path)  # compiles
            peers[f"{name}, path and EBIC"] = lambda p=path: _by_ebic(spins, p)
    return Race(
        f"fit_sparse, path and EBIC, d = {n_spins}, n = {n_rows:,}",
        lambda: il.fit_sparse(spins).model.couplings,
        peers,
        error=lambda couplings: abs(couplings - truth.couplings).max(),
        slack=2 / np.sqrt(n_rows),
        target=2,
    )


def race_sparse_large():
    return _against_peers(10_000, 50)


def race_sparse_small():
    return _against_peers(1000, 20)


def race_sparse_questionnaire():
    answers = _questionnaire(500, 20, missing=0)
    title = "fit_sparse, d = 20, n = 500"
    return Race(title, lambda: il.fit_sparse(answers), limit=0.02)


def race_sparse_wide():
    spins = il.chain(1000, 0.5, -0.3).sample(1500, rng=0)
    title = "fit_sparse, d = 1,000, n = 1,500"
    return Race(title, lambda: il.fit_sparse(spins), limit=5)


def _questionnaire(n_rows, n_spins, missing):
    """Items that all go together, as symptoms do, with some left blank."""
    spins = il.curie_weiss(n_spins, 1.4).sample(n_rows, rng=0)
    blank = np.random.default_rng(0).random(spins.shape) < missing
    return np.where(blank, np.nan, spins)


def race_sparse_missing():
    answers = _questionnaire(20_000, 30, missing=0.1)
    title = "fit_sparse, d = 30, n = 20,000, a tenth missing"
    return Race(title, lambda: il.fit_sparse(answers), limit=2)
