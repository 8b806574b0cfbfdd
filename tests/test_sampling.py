"""The checked sampler against exact answers, on glasses and rare events."""

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

import isinglit as il
from isinglit.model.convergence import draw_checked
from isinglit.model.exact import Law


def test_a_light_mode_of_a_cold_glass_gets_its_weight():
    """Starts that are merely far apart miss one mode of this glass."""
    rng = np.random.default_rng(2010)
    size = rng.choice([3, 5, 8]) / 28**0.5
    upper = np.triu(rng.normal(0, size, (28, 28)), 1)
    glass = il.IsingModel(
        upper + upper.T, rng.normal(0, rng.choice([0, 0.2]), 28)
    )
    law, exact = Law.of(glass), glass.correlations()
    generators = map(np.random.default_rng, range(12))
    x = 1.0 * np.vstack([draw_checked(law, 2048, 1, g) for g in generators])
    gaps = (x.T @ x / len(x) - exact) / np.sqrt((1 - exact**2 + 1e-9) / len(x))
    assert np.abs(gaps).max() < 4


@pytest.mark.parametrize("d", [30, 100])
@pytest.mark.parametrize("burst", [1e-12, 0.01])
def test_rare_events_with_and_without_a_burst(d, burst):
    """Units fire 1% of the time, but for a mode in which all of them do."""
    k, threshold = np.arange(d + 1), np.log(0.01)
    weight = (np.log(burst) - d * threshold) / (d * (d - 1) / 2)
    H = weight * k * (k - 1) / 2 + threshold * k
    logs = H + gammaln(d + 1) - gammaln(k + 1) - gammaln(d - k + 1)
    law = np.exp(logs - logsumexp(logs))
    model = il.IsingModel.from_zero_one(weight * (1 - np.eye(d)), threshold)

    n = 30_000
    seen = np.bincount((model.sample(n, 0) > 0).sum(axis=1), minlength=d + 1)
    assert np.all(np.abs(seen - n * law) < 4 * np.sqrt(n * law + 1))
    entropy, error = model.estimate_entropy(n_chains=512)
    assert abs(entropy - (logsumexp(logs) - law @ H)) < 4 * error
    if d == 30:
        np.testing.assert_allclose((1 + model.means()) / 2, law @ k / d)
