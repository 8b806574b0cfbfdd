"""A learner's model describes its data: rates, spread and likelihood."""

import numpy as np
import pytest

import isinglit as il

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def waves(n_rows, n_units, seed=0):
    """Rare bursts of neighbouring units, which give a false mode."""
    rng = np.random.default_rng(seed)
    distance = abs(rng.uniform(0, 400, (n_rows, 1)) - np.arange(n_units))
    return rng.random(distance.shape) < 0.002 + 0.5 * np.exp(-distance / 4)


def ratios(model, ups, weights=None):
    """The count's mean and spread over the data's, by enumeration."""
    means, counts = model.means(), ups.sum(axis=1)
    variance = (model.correlations().sum() - means.sum() ** 2) / 4
    return (
        (1 + means).sum() / 2 / np.average(counts, weights=weights),
        np.sqrt(variance / np.cov(counts, aweights=weights, ddof=0)),
    )


def independent(seen, fresh):
    rates = (seen.sum(axis=0) + 0.5) / (len(seen) + 1)
    return np.log(np.where(fresh, rates, 1 - rates)).sum(axis=1).mean()


@pytest.mark.parametrize("n_units", [16, 26])
@pytest.mark.parametrize("learner", [il.fit_pseudolikelihood, il.fit_sparse])
def test_a_false_mode_is_removed_and_the_edges_are_kept(learner, n_units):
    seen, fresh = np.split(waves(40_000, n_units), 2)
    raw, fit = learner(seen, raw=True), learner(seen)
    assert ratios(raw.model, seen)[0] > 1.5 and raw.refitted is None
    mean, spread = ratios(fit.model, seen)
    assert abs(mean - 1) < 0.15 and abs(spread - 1) < 0.15
    assert fit.model.log_prob(fresh).mean() > independent(seen, fresh)
    assert fit.refitted and "then likelihood" in fit.method
    assert ((fit.model.couplings != 0) == (raw.model.couplings != 0)).all()


def test_reversed_columns_do_not_hide_a_false_mode():
    ups = waves(20_000, 26) ^ (np.arange(26) % 2 == 0)
    means = il.fit_pseudolikelihood(ups).model.means()
    np.testing.assert_allclose(
        1 - abs(means), 1 - abs(2 * ups.mean(0) - 1), 0.2
    )


def test_the_model_describes_the_rows_that_have_weight():
    ups = waves(20_000, 16)
    ups[:1000] = True
    weights = np.random.default_rng(0).random(20_000) * (
        np.arange(20_000) >= 1000
    )
    gappy = np.where(
        np.random.default_rng(1).random(ups.shape) < 0.02, np.nan, ups
    )
    model = il.fit_pseudolikelihood(gappy, sample_weight=weights).model
    np.testing.assert_allclose(ratios(model, ups, weights), 1, atol=0.1)


def test_a_sound_estimate_is_left_alone():
    rows = il.lattice(6, 0.2, 0.1).sample(3000, 0)
    fit, raw = (il.fit_pseudolikelihood(rows, raw=r) for r in (False, True))
    assert fit.method == "pseudo-likelihood"
    np.testing.assert_array_equal(fit.model.couplings, raw.model.couplings)


@pytest.mark.parametrize(
    "learner", [il.fit_pseudolikelihood, il.fit_likelihood, il.fit_tree]
)
def test_the_prior_does_not_move_rare_rates(learner):
    rng = np.random.default_rng(0)
    ups = rng.random((300, 12)) < 0.02 * np.exp(rng.normal(size=(300, 1)))
    assert ups.any(axis=0).all()
    assert abs(ratios(learner(ups).model, ups)[0] - 1) < 0.05


@pytest.mark.parametrize(
    "learner", [il.fit_pseudolikelihood, il.fit_likelihood]
)
def test_few_rows_still_beat_independent_columns(learner):
    rng = np.random.default_rng(0)
    ups = 0.6 * rng.normal(size=(5080, 1)) > rng.normal(size=(5080, 18))
    seen, fresh = ups[:80], ups[80:]
    weak, fit = learner(seen, penalty=2.5), learner(seen)
    scores = [f.model.log_prob(fresh).mean() for f in (weak, fit)]
    assert scores[0] < independent(seen, fresh) < scores[1]
    assert weak.penalty == 2.5 < fit.penalty
    np.testing.assert_allclose(ratios(fit.model, seen), 1, atol=0.2)


@pytest.mark.parametrize("field", [True, False])
def test_the_sampled_likelihood_fit_has_the_correlations(field):
    truth = il.curie_weiss(22, 1.5, 0.03 * field)
    rows = truth.sample(3000, 0).astype(float)
    model = il.fit_likelihood(rows, field=field).model
    gaps = model.correlations() - rows.T @ rows / 3000
    assert abs(gaps).max() < 2 / np.sqrt(3000)
    assert model.field.any() == field


def test_a_refit_of_the_size_keeps_the_pattern_of_the_couplings():
    seen = waves(20_000, 26)
    raw, fit = (il.fit_pseudolikelihood(seen, raw=r) for r in (True, False))
    pairs = np.triu_indices(26, 1)
    before, after = raw.model.couplings[pairs], fit.model.couplings[pairs]
    assert fit.refitted == "size" and "scale and shift" in fit.method
    assert np.corrcoef(before, after)[0, 1] > 1 - 1e-9
    np.testing.assert_allclose(ratios(fit.model, seen), 1, atol=0.1)
