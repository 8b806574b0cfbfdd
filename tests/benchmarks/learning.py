"""The dense fits, missing values, scores and fit checks."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np

import isinglit as il
from isinglit.learning.checks import check_fit
from isinglit.learning.conditionals import PENALTY
from isinglit.learning.scores import held_out_score

from .harness import Race


def nodewise_logistic(spins):
    """Regress each spin on the rest with scikit-learn, in float32.

    Returns the couplings, averaged over their two regressions, and the field.
    """
    from sklearn.linear_model import LogisticRegression

    inputs = np.asarray(spins, np.float32)
    n_spins = inputs.shape[1]
    slopes, intercepts = np.zeros((n_spins, n_spins)), np.zeros(n_spins)
    for node in range(n_spins):
        others = np.arange(n_spins) != node
        fit = LogisticRegression(C=8 / PENALTY)  # the same prior as ours
        fit.fit(inputs[:, others], inputs[:, node])
        slopes[node, others], intercepts[node] = fit.coef_, fit.intercept_[0]
    return (slopes + slopes.T) / 4, intercepts / 2


@cache
def problem(n_spins, n_rows):
    """A degree-4 model with couplings of either sign, and rows from it."""
    rng = np.random.default_rng(0)
    sizes = rng.uniform(0.2, 0.4, 2 * n_spins)
    field = rng.uniform(-0.2, 0.2, n_spins)
    model = il.random_regular(
        n_spins, 4, sizes, field, random_signs=True, rng=rng
    )
    return model, il.gibbs(model, n_rows, 40, rng)


def plain(data):
    model = il.fit_pseudolikelihood(data).model
    return model.couplings, model.field


def coupling_error(model):
    return lambda found: np.sqrt(np.mean((found[0] - model.couplings) ** 2))


def against_nodewise(n_spins, n_rows, **bars):
    model, spins = problem(n_spins, n_rows)
    return Race(
        f"fit_pseudolikelihood, d = {n_spins}, n = {n_rows:,}",
        lambda: plain(spins),
        {"scikit-learn, node-wise": lambda: nodewise_logistic(spins)},
        error=coupling_error(model),
        slack=0.01 / np.sqrt(n_rows),
        **bars,
    )


def race_pseudolikelihood():
    return against_nodewise(100, 100_000, target=40)


def race_pseudolikelihood_small():
    return against_nodewise(20, 1000, target=2, limit=0.005)


def race_pseudolikelihood_wide():
    model, spins = problem(300, 100_000)
    return Race(
        "fit_pseudolikelihood, d = 300, n = 100,000",
        lambda: plain(spins),
        error=coupling_error(model),
        limit=4,
    )


def race_pseudolikelihood_streamed():
    model, spins = problem(100, 1_000_000)
    folder = tempfile.TemporaryDirectory()  # lives as long as the race
    np.save(Path(folder.name, "spins.npy"), spins)
    return Race(
        "fit_pseudolikelihood, d = 100, n = 1,000,000, memory-mapped",
        lambda: plain(np.load(Path(folder.name, "spins.npy"), mmap_mode="r")),
        error=coupling_error(model),
        limit=6,
    )


def on_awkward_columns(title, spins):
    """Fit half of the rows; the error is minus the score on the rest."""
    seen, fresh = spins[::2], spins[1::2]
    return Race(
        f"fit_pseudolikelihood, {title}, d = {spins.shape[1]}, "
        f"n = {len(seen):,}",
        lambda: plain(seen),
        {"scikit-learn, node-wise": lambda: nodewise_logistic(seen)},
        error=lambda found: -held_out_score(il.IsingModel(*found), fresh),
        slack=0.001,
        target=2,
    )


def race_pseudolikelihood_rare():
    rng = np.random.default_rng(0)
    distance = np.abs(rng.uniform(0, 300, (100_000, 1)) - np.arange(30))
    fires = rng.random(distance.shape) < 0.002 + 0.6 * np.exp(-distance / 3)
    return on_awkward_columns("rare events", 2 * fires.astype(np.int8) - 1)


def race_pseudolikelihood_one_hot():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(20_000, 1)) + rng.normal(size=(20_000, 12))
    codes = (2 * np.eye(5, dtype=np.int8) - 1)[
        np.digitize(levels, [-3, -1, 1, 3])
    ]
    return on_awkward_columns("one-hot codes", codes.reshape(20_000, 60))


def with_gaps(spins):
    blank = np.random.default_rng(1).random(spins.shape) < 0.1
    return np.where(blank, np.nan, spins)


def race_missing():
    model, spins = problem(30, 20_000)
    data = with_gaps(spins)
    return Race(
        "fit_pseudolikelihood, d = 30, n = 20,000, a tenth of cells missing",
        lambda: plain(data),
        error=coupling_error(model),
        limit=0.5,
    )


def after_a_fit(job, n_spins, n_rows, limit, gaps=False):
    spins = problem(n_spins, n_rows)[1]
    data = with_gaps(spins) if gaps else spins
    fit = il.fit_pseudolikelihood(data)
    title = f"{job.__name__}, d = {n_spins}, n = {n_rows:,}"
    title += ", a tenth of cells missing" * gaps
    return Race(title, lambda: job(fit, data), limit=limit)


def race_predictability():
    return after_a_fit(il.Fit.predictability, 20, 1000, limit=0.1)


def race_check_small():
    return after_a_fit(check_fit, 20, 1000, limit=0.1)


def race_check_large():
    return after_a_fit(check_fit, 100, 100_000, limit=10)


def race_score():
    return after_a_fit(il.Fit.score, 100, 100_000, limit=0.1)


def race_score_missing():
    return after_a_fit(il.Fit.score, 30, 20_000, limit=1, gaps=True)


def race_false_mode():
    rng = np.random.default_rng(0)
    distance = np.abs(rng.uniform(0, 400, (70_000, 1)) - np.arange(30))
    fires = rng.random(distance.shape) < 0.002 + 0.5 * np.exp(-distance / 4)
    title = (
        "fit_pseudolikelihood, going on to the likelihood, d = 30, n = 70,000"
    )
    return Race(title, lambda: plain(fires), limit=5)


def race_likelihood_exact():
    spins = problem(20, 1000)[1]
    title = "fit_likelihood, d = 20, n = 1,000"
    return Race(title, lambda: il.fit_likelihood(spins), limit=0.2)


def race_likelihood_votes():
    """Roll calls of a senate's size: two parties, and some absences."""
    rng = np.random.default_rng(0)
    ideals = np.repeat([-1, 1], [45, 55]) + rng.normal(0, 0.4, 100)
    pulls = rng.normal(0, 2.5, (645, 1)) * ideals + rng.normal(
        0.7, 2, (645, 1)
    )
    votes = 1.0 * (pulls > rng.normal(size=pulls.shape))
    votes[rng.random(votes.shape) < 0.03] = np.nan
    title = "fit_likelihood, simulated roll calls, d = 100, n = 645"
    return Race(title, lambda: il.fit_likelihood(votes), limit=6)
