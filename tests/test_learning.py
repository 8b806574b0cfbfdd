"""The plain fit and its companions, on awkward input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.optimize import minimize

import isinglit as il
from isinglit.learning.conditionals import Loss, attainable
from isinglit.learning.pseudolikelihood import (
    PENALTY,
    maximise_pseudolikelihood,
)

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
quick = settings(
    derandomize=True, deadline=None, max_examples=30, phases=[Phase.generate]
)
TRUTH = il.chain(6, [0.5, 0.3, -0.4, 0.6, 0.2, 0.1], 0.3, periodic=True)


def tables(values):
    shapes = st.tuples(st.integers(1, 30), st.integers(1, 6))
    return arrays(np.int8, shapes, elements=st.sampled_from(values))


def parameters(fit):
    return np.vstack([fit.model.couplings, fit.model.field])


def penalised_loss(spins, weights, couplings, field):
    margins = 2 * spins * (spins @ couplings + field)
    means, total = np.average(spins, 0, weights), weights.sum()
    lift = total * (means - attainable(means, total))
    prior = PENALTY * np.sum(couplings**2) / 4
    prior += lift @ (field + couplings @ means)
    return weights @ np.logaddexp(0, -margins).sum(1) + prior


def least_loss(spins, weights):
    d = spins.shape[1]

    def loss(flat):
        upper = np.zeros((d, d))
        upper[np.triu_indices(d, 1)] = flat[d:]
        return penalised_loss(spins, weights, upper + upper.T, flat[:d])

    return minimize(loss, np.zeros(d * (d + 1) // 2)).fun


@pytest.fixture
def passes(monkeypatch):
    seen, evaluate = [], Loss.__call__
    monkeypatch.setattr(
        Loss, "__call__", lambda *args: seen.append(1) or evaluate(*args)
    )
    return seen


@quick
@given(tables([-1, 1]), st.sampled_from([1, 7, 1000]))
def test_any_table_reaches_the_minimum(spins, count):
    weights = count * (1.0 + np.arange(len(spins)) % 3)
    found = maximise_pseudolikelihood(spins, weights)
    excess = penalised_loss(spins, weights, *found) - least_loss(
        spins, weights
    )
    assert excess < 0.02


@quick
@given(tables([-1, 0, 1]).filter(np.any), st.booleans())
def test_any_table_with_gaps_gets_a_fit_and_a_score(spins, field):
    data = np.where(spins == 0, np.nan, spins)
    fit = il.fit_pseudolikelihood(data, field=field)
    assert np.isfinite(parameters(fit)).all()
    assert field or not fit.model.field.any()
    assert fit.score(data) < 0


def test_flipping_and_reordering_columns_does_the_same_to_the_fit():
    spins, signs = TRUTH.sample(2000, 0), np.array([1, -1, -1, 1, -1, 1])
    first = il.fit_pseudolikelihood(spins).model
    second = il.fit_pseudolikelihood((spins * signs)[:, ::-1]).model
    expected = (first.couplings * np.outer(signs, signs))[::-1, ::-1]
    np.testing.assert_allclose(second.couplings, expected, atol=1e-4)
    np.testing.assert_allclose(
        second.field[::-1], first.field * signs, atol=1e-4
    )


def test_counts_are_repeats_and_zero_weights_are_deletions():
    spins = TRUTH.sample(500, 0)
    counts = np.random.default_rng(0).integers(4, size=500)
    repeated = spins.repeat(counts, axis=0)
    weighted = il.fit_pseudolikelihood(spins, counts=counts)
    plain = il.fit_pseudolikelihood(repeated)
    np.testing.assert_allclose(
        parameters(weighted), parameters(plain), atol=1e-4
    )
    assert weighted.score(spins, counts=counts) == pytest.approx(
        plain.score(repeated)
    )


@pytest.mark.parametrize("missing", [0, 0.05])
def test_threads_and_storage_do_not_change_the_answer(missing, tmp_path):
    rng = np.random.default_rng(0)
    spins = il.chain(40, 0.3).sample(15_000, rng)
    data = np.where(rng.random(spins.shape) < missing, np.nan, spins)
    np.save(tmp_path / "rows.npy", data)
    with il.use_threads(1):
        first = il.fit_pseudolikelihood(data)
    with il.use_threads(3):
        second = il.fit_pseudolikelihood(np.load(tmp_path / "rows.npy", "r"))
    np.testing.assert_array_equal(parameters(first), parameters(second))


def test_a_fit_takes_few_passes_and_a_warm_one_fewer(passes):
    model = il.random_regular(20, 4, 0.3, 0.1, random_signs=True, rng=0)
    spins, weights = model.sample(20_000, 0), np.ones(20_000)
    start = maximise_pseudolikelihood(spins, weights)
    assert len(passes) <= 9
    passes.clear()
    weights[:1000] = 0
    maximise_pseudolikelihood(spins, weights, start=start, tolerance=0.5)
    assert len(passes) <= 2


def test_one_hot_codes_converge_in_few_passes(passes):
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(10_000, 1)) + rng.normal(size=(10_000, 6))
    codes = 2 * np.eye(5, dtype=np.int8) - 1
    spins = codes[np.digitize(levels, [-3, -1, 1, 3])].reshape(10_000, 30)
    weights = np.ones(10_000)
    found = maximise_pseudolikelihood(spins, weights)
    assert len(passes) < 60
    closer = maximise_pseudolikelihood(
        spins, weights, start=found, tolerance=0.003
    )
    losses = [penalised_loss(spins, weights, *fit) for fit in (found, closer)]
    assert losses[0] < losses[1] + 0.05


def test_counted_rows_with_gaps_are_as_good_as_repeated_ones():
    rng = np.random.default_rng(0)
    spins = TRUTH.sample(100_000, rng) * (rng.random((100_000, 6)) > 0.2)
    rows, counts = np.unique(spins, axis=0, return_counts=True)
    rows = np.where(rows == 0, np.nan, rows)
    fit = il.fit_pseudolikelihood(rows, counts=counts)
    assert (
        abs(fit.model.couplings - TRUTH.couplings).max() < 4 * 2 / 100_000**0.5
    )


def test_empty_rows_add_nothing_and_unseen_pairs_are_not_coupled():
    data = TRUTH.sample(2000, 0).astype(float)
    data[:1000, 0] = data[1000:, 3] = np.nan
    padded = np.vstack([data, np.full((500, 6), np.nan)])
    fit = il.fit_pseudolikelihood(padded)
    assert len(fit.weights) == 2500 and fit.model.couplings[0, 3] == 0
    plain = il.fit_pseudolikelihood(data)
    np.testing.assert_allclose(parameters(fit), parameters(plain), atol=0.02)


def test_a_sparse_model_is_summarised_and_scored_like_a_dense_one():
    spins = TRUTH.sample(100, 0).astype(float)
    spins[::3, 2] = np.nan
    thin = il.IsingModel(sparse.csr_array(TRUTH.couplings), TRUTH.field)
    fits = [
        il.Fit(model=model, weights=np.ones(100), method="hand")
        for model in (TRUTH, thin)
    ]
    assert fits[0].summary() == fits[1].summary()
    assert fits[0].score(spins) == pytest.approx(
        fits[1].score(spins), rel=1e-5
    )


def test_names_reach_every_report_as_text():
    names = ["<script>", "$\\x$", "\x1b[2J", "d", "e", "f"]
    data = pd.DataFrame(TRUTH.sample(500, 0), columns=names)
    fit = pickle.loads(pickle.dumps(il.fit_pseudolikelihood(data)))
    assert fit.predictability(data).index.tolist() == names
    assert "<script>" not in fit._repr_html_() and "\x1b" not in repr(fit)
    assert "&lt;script&gt;" in fit._repr_html_()


def test_mistakes_are_named():
    spins = TRUTH.sample(50, 0)
    fit = il.fit_pseudolikelihood(spins)
    with pytest.raises(ValueError, match="penalty"):
        il.fit_pseudolikelihood(spins, penalty=-1)
    with pytest.raises(TypeError, match="field must be"):
        il.fit_pseudolikelihood(spins, field=np.zeros(6))
    with pytest.raises(ValueError, match="5 columns"):
        fit.score(spins[:, :5])
    with pytest.raises(ValueError, match="n_folds"):
        fit.predictability(spins, n_folds=1)


def test_oversized_jobs_are_refused(monkeypatch):
    wide = np.random.default_rng(0).choice([-1, 1], (400, 60))
    monkeypatch.setattr(
        "isinglit.compute.limits._available_bytes", lambda: 1e8
    )
    with pytest.raises(MemoryError, match="dense fit of 1,200 spins"):
        il.fit_pseudolikelihood(np.tile(wide, 20))


LEARNERS = [
    il.fit_pseudolikelihood,
    il.fit_sparse,
    il.fit_likelihood,
    il.fit_tree,
]


@pytest.mark.parametrize("learner", LEARNERS)
def test_counts_are_repeats_for_every_learner(learner):
    spins = TRUTH.sample(400, 0)
    counts = np.random.default_rng(0).integers(4, size=400)
    fits = learner(spins, counts=counts), learner(spins.repeat(counts, 0))
    first, second = (fit.model.log_prob(spins) for fit in fits)
    np.testing.assert_allclose(first, second, atol=1e-3)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_summary_says_which_party_is_up(learner):
    votes = pd.DataFrame(TRUTH.sample(300, 0) > 0).add_prefix("vote")
    votes["party"] = np.where(votes.pop("vote0"), "Whig", "Tory")
    fit = learner(votes)
    assert "'Whig' is +1" in fit.summary()
    assert fit.predictability(votes, n_folds=2).positive["party"] == "Whig"


def test_predictability_of_a_pair_is_its_correlation_despite_gaps():
    rng = np.random.default_rng(0)
    rows = il.chain(3, [0.8, 0]).sample(8000, rng).astype(float)
    rows[rng.random(8000) < 0.25, 1] = np.nan
    found = il.fit_sparse(rows).predictability(rows).predictability
    expected = np.tanh(0.8) * np.array([0.75, 1, 0])
    np.testing.assert_allclose(found, expected, atol=4 * 1.5 / np.sqrt(6000))


@pytest.mark.parametrize("counts", [None, np.ones(150)])
def test_noise_is_not_predictable_from_its_own_rows(counts):
    noise = np.random.default_rng(0).random((150, 25)) < 0.5
    fit = il.fit_pseudolikelihood(noise, counts=counts, raw=True)
    assert fit.score(noise) > 25 * np.log(0.5) + 1  # it has overfitted
    found = fit.predictability(noise)
    assert abs(found.accuracy.mean() - 0.5) < 4 * np.sqrt(0.5 / noise.size)
    assert found.deviance_explained.mean() < 0


def test_predictability_deals_people_and_not_patterns():
    rows, counts = [[1, 1], [1, 0], [0, 1], [0, 0]], [400, 100, 100, 400]
    fit = il.fit_pseudolikelihood(rows, counts=counts)
    np.testing.assert_allclose(fit.predictability(rows).predictability, 0.6)


def test_predictability_of_new_rows_follows_their_weights():
    fit = il.fit_sparse(il.chain(2, 0.8).sample(500, 0))
    found = fit.predictability([[1, 1], [-1, -1], [1, -1]], [3, 3, 2])
    np.testing.assert_allclose(found.accuracy, 0.75)
    np.testing.assert_allclose(found.baseline, 5 / 8)
