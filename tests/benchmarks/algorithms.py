"""Algorithm 1, maximum likelihood, the robust means and their parts."""

import numpy as np

import isinglit as il
from isinglit.families.products import PoissonProduct
from isinglit.families.projection import project_dobrushin
from isinglit.families.statistics import IsingStatistics
from isinglit.robust.algorithm import fit_family
from isinglit.robust.means import (
    bounded_covariance_mean,
    known_covariance_mean,
)

from .harness import Race


def _dobrushin(n_spins, n_rows, attack):
    truth = il.random_dobrushin(n_spins, 0.2, max_field=0.5, rng=0)
    clean = il.gibbs(truth, n_rows, 8, rng=1)
    rows = attack(clean, 0.05, rng=2).rows
    return Race(
        f"fit_dobrushin, d = {n_spins}, n = {n_rows:,}, {attack.__name__}",
        lambda: il.fit_dobrushin(rows, 0.05, rng=0),
        {
            "the paper's step": lambda: il.fit_dobrushin(
                rows, 0.05, robust_mean=known_covariance_mean
            )
        },
        error=lambda fit: il.adversaries.log_ratio_error(
            fit.model, truth, clean[:20_000]
        ),
        slack=0.02,
    )


def race_dobrushin_small():
    return _dobrushin(20, 1000, il.adversaries.copies)


def race_dobrushin_copies():
    return _dobrushin(30, 200_000, il.adversaries.copies)


def race_dobrushin_blocs():
    return _dobrushin(30, 200_000, il.adversaries.blocs)


def race_dobrushin_shift():
    return _dobrushin(20, 200_000, il.adversaries.shift)


def race_dobrushin_wide():
    return _dobrushin(100, 200_000, il.adversaries.copies)


def _likelihood(n_spins, n_rows, limit):
    truth = il.random_regular(n_spins, 4, 0.3, 0.1, random_signs=True, rng=0)
    rows = il.gibbs(truth, n_rows, 50, rng=1)
    return Race(
        f"fit_likelihood, d = {n_spins}, n = {n_rows:,}",
        lambda: il.fit_likelihood(rows, rng=0),
        limit=limit,
    )


def race_likelihood_exact():
    return _likelihood(20, 20_000, limit=0.5)


def race_likelihood_sampled():
    return _likelihood(100, 20_000, limit=5)


def _robust_mean(estimator, n_rows, width):
    from sklearn.covariance import MinCovDet

    points = np.random.default_rng(0).normal(size=(n_rows, width))
    points[: n_rows // 20] += 1
    peer = MinCovDet(support_fraction=0.9, random_state=0)
    return Race(
        f"{estimator.__name__}, {n_rows:,} x {width}",
        lambda: estimator(points, 0.05).mean,
        {"scikit-learn MinCovDet": lambda: peer.fit(points).location_},
        error=np.linalg.norm,
        slack=0.03,
        target=2,
    )


def race_mean_bounded():
    return _robust_mean(bounded_covariance_mean, 10_000, 50)


def race_mean_known():
    return _robust_mean(known_covariance_mean, 10_000, 50)


def race_family():
    family = PoissonProduct(100, 1, 10)
    rows = family.sample(np.ones(100), 50_000, np.random.default_rng(0))
    rows[:2500] += 2
    return Race(
        "fit_family, 100 Poisson counts, n = 50,000",
        lambda: fit_family(family, rows, 0.05, rng=0),
        limit=1,
    )


def race_projection():
    upper = np.triu(np.random.default_rng(0).normal(0, 0.1, (300, 300)), 1)
    return Race(
        "project_dobrushin, d = 300",
        lambda: project_dobrushin(upper + upper.T, np.zeros(300), 0.9),
        limit=0.1,
    )


def race_statistics():
    rng, statistics = np.random.default_rng(0), IsingStatistics(np.zeros(100))
    rows = rng.choice(np.int8([-1, 1]), (200_000, 100))
    ones, u = np.ones(len(rows)), rng.normal(size=(4, 5050))
    mean = statistics.mean(rows, ones)
    return Race(
        "covariance of the statistics times 4 directions, 200,000 x 100",
        lambda: statistics.covariance_times(rows, ones, u, mean),
        limit=0.3,
        work=(4 * 4 * 5050 * len(rows), "flop"),
    )


def race_adversary():
    rows = np.random.default_rng(0).choice(np.int8([-1, 1]), (200_000, 100))
    return Race(
        "adversaries.shift, 200,000 x 100",
        lambda: il.adversaries.shift(rows, 0.05, rng=0),
        limit=0.3,
    )
