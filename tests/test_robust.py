"""`fit_robust` as a user calls it: odd tables, budgets and repeatability."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse

import isinglit as il

TRUTH = il.random_regular(20, 3, 0.3, random_signs=True, rng=0)


@pytest.fixture(scope="module")
def attacked():
    clean = TRUTH.sample(4000, rng=0)
    return il.adversaries.copies(clean, 0.05, rng=0, flip=0.02)


def repaired(fit, planted):
    return (
        fit.weights[planted].mean() < 0.1 < 0.99 < fit.weights[~planted].mean()
    )


@settings(
    derandomize=True, deadline=None, max_examples=40, phases=[Phase.generate]
)
@given(
    n_rows=st.sampled_from([1, 2, 4, 5, 33, 60, 300]),
    n_spins=st.sampled_from([1, 2, 3, 4, 9, 40]),
    rate=st.sampled_from([0, 0.003, 0.1, 0.5, 1]),
    gaps=st.sampled_from([0, 0, 0.1]),
    copied=st.sampled_from([0, 0.2, 0.5, 0.97]),
    contamination=st.sampled_from([0, 0.01, 0.49, None]),
)
def test_any_table_gives_a_finite_fit_within_budget(
    n_rows, n_spins, rate, gaps, copied, contamination
):
    rng = np.random.default_rng(0)
    rows = np.where(rng.random((n_rows, n_spins)) < rate, 1.0, -1.0)
    rows[rng.random(n_rows) < copied] = rng.choice([-1, 1], n_spins)
    rows[1:][rng.random((n_rows - 1, n_spins)) < gaps] = np.nan
    fit = il.fit_robust(rows, contamination, rng=0)
    assert np.isfinite(fit.model.couplings).all()
    assert fit.weights.shape == (n_rows,)
    assert 0 <= fit.weights.min() <= fit.weights.max() <= 1
    assert 1 - fit.weights.mean() <= fit.budget + 1e-6
    assert fit.budget == min(
        0.5, 2 * (1 if contamination is None else contamination)
    )
    assert fit.audit().p_value.between(0, 1).all()
    assert fit.removed == pytest.approx(1 - fit.weights.mean(), abs=1e-6)


@pytest.mark.parametrize("bad", [-0.1, 0.5, 5, np.nan])
def test_contamination_out_of_range(bad):
    with pytest.raises(ValueError, match="contamination"):
        il.fit_robust(np.eye(4), bad)


def test_too_many_columns_are_refused_at_once():
    with pytest.raises(ValueError, match="2,000 columns.*fit_sparse"):
        il.fit_robust(np.eye(300, 2001))


def test_every_container_gives_the_same_fit(attacked):
    rows, planted = attacked
    fit = il.fit_robust(rows, rng=1)
    assert repaired(fit, planted)
    words = pd.DataFrame(np.where(rows > 0, "yes", "no")).add_prefix("q")
    for data in (rows > 0, sparse.csr_array(rows > 0), words):
        other = il.fit_robust(data, rng=1)
        np.testing.assert_allclose(other.weights, fit.weights, atol=1e-6)
    assert set(other.findings[0].columns) <= set(words.columns)


def test_threads_do_not_change_the_answer():
    rows, _ = il.adversaries.blocs(TRUTH.sample(60_000, 0), 0.05, 0, size=9)

    def couplings(count):
        with il.use_threads(count):
            fit = il.fit_robust(rows, rng=0)
        assert fit.findings
        return fit.model.couplings

    with ThreadPoolExecutor(2) as pool:
        one, three = pool.map(couplings, [1, 3])
    assert np.array_equal(one, three)


def test_gaps_do_not_hide_copies(attacked):
    rows, planted = attacked
    blank = np.random.default_rng(0).random(rows.shape) < 0.1
    fit = il.fit_robust(np.where(blank, np.nan, rows), rng=0)
    assert repaired(fit, planted)


def test_a_table_of_counts_is_the_table_it_counts(attacked):
    rows, planted = attacked
    patterns, index, counts = np.unique(
        rows, axis=0, return_inverse=True, return_counts=True
    )
    fit = il.fit_robust(patterns, rng=0, counts=counts)
    assert fit.weights[index.ravel()][planted].mean() < 0.1
    assert fit.removed == pytest.approx(0.05, abs=0.006)


@pytest.mark.parametrize("whole", [False, True])
def test_survey_weights_are_not_copies(whole):
    weights = 100 * np.random.default_rng(0).lognormal(0, 0.7, 1500)
    weights = np.ceil(weights) if whole else weights
    fit = il.fit_robust(TRUTH.sample(1500, 1), rng=0, sample_weight=weights)
    assert fit.removed == 0


def test_without_a_field(attacked):
    fit = il.fit_robust(attacked[0], rng=0, field=False)
    assert repaired(fit, attacked[1])
    assert not fit.model.field.any()


def test_the_summary_says_what_is_unfinished(attacked):
    assert "Left in" in il.fit_robust(attacked[0], 0.01, 0).summary()
    rows = TRUTH.sample(20_000, 1)
    assert "not exactly Ising" not in il.fit_robust(rows, rng=0).summary()
    rng = np.random.default_rng(0)
    rates = np.where(rng.random((40_000, 1)) < 0.02, 0.3, 0.01)
    bursts = rng.random((40_000, 20)) < rates
    fit = il.fit_robust(bursts, explanations=[], learner=il.fit_tree)
    assert fit.removed == 0 and "not exactly Ising" in fit.summary()


def test_a_fit_can_be_sent_to_another_process(attacked):
    fit = il.fit_robust(attacked[0], rng=0)
    assert pickle.loads(pickle.dumps(fit)).summary() == fit.summary()


def test_the_audit_keeps_the_index_and_scores_new_rows(attacked):
    rows, planted = attacked
    frame = pd.DataFrame(rows > 0, [f"p{k}" for k in range(4000)]).add_prefix(
        "q"
    )
    fit = il.fit_robust(frame)
    audit = fit.audit()
    assert list(audit) == ["weight", "score", "p_value", "finding"]
    assert audit.index.equals(frame.index)
    np.testing.assert_array_equal(audit.weight, fit.weights)
    assert np.array_equal(audit.finding != "", audit.weight < 0.5)
    again = fit.audit(frame.iloc[::-1, ::-1]).iloc[::-1]
    np.testing.assert_allclose(again.weight, audit.weight, atol=0.1)


def test_rows_are_ranked_when_none_is_removed():
    rows = il.chain(20, 0.8).sample(1000, rng=0).astype(float)
    rows[0], rows[1] = np.resize([1, -1], 20), np.nan
    audit = il.fit_robust(rows, 0).audit()
    assert audit.weight.min() == 1
    assert audit.score.idxmax() == 0 and audit.p_value[1] == 1


def test_a_shifted_batch_is_named_and_placed():
    rng = np.random.default_rng(0)
    model = il.IsingModel(
        il.random_regular(50, 3, 0.3, rng=0).couplings, rng.normal(size=50)
    )
    rows = model.sample(2000, rng).astype(float)
    rows[500:600] = np.c_[np.full(100, np.nan), rows[500:600, :-1]]
    (finding,) = il.fit_robust(rows).findings
    assert "all consecutive (rows 501 to 600)" in str(finding)
    assert "shifted one column to the right" in str(finding)


def test_the_seed_hardly_matters(attacked):
    first, *rest = (
        il.fit_robust(attacked[0], rng=k).weights for k in range(3)
    )
    assert all(np.abs(other - first).sum() < 2 for other in rest)


def test_a_symmetry_of_the_model_is_no_finding():
    rows = il.chain(20, -0.3).sample(600, rng=0)
    rows[100:208] = 1
    assert [f.kind for f in il.fit_robust(rows).findings] == ["straight line"]


@pytest.mark.parametrize("n_rows, n_spins", [(630, 30), (300, 80)])
@pytest.mark.parametrize("model", [il.chain, il.curie_weiss])
def test_the_noise_of_a_small_sample_is_no_finding(model, n_rows, n_spins):
    rows = il.gibbs(model(n_spins, 0.9), n_rows, 100, rng=0)
    assert il.fit_robust(rows, learner=il.fit_tree).removed == 0


def one_hot(rng):
    levels = rng.choice(4, (3000, 6), p=[0.5, 0.3, 0.15, 0.05])
    return np.where(np.eye(4)[levels].reshape(3000, 24), 1, -1)


def rare_events(rng):
    return il.chain(24, 0.3, field=-1.2).sample(3000, rng)


@pytest.mark.parametrize("table", [one_hot, rare_events])
def test_rows_from_an_unrelated_model_among_hard_columns(table):
    rng = np.random.default_rng(0)
    rows = table(rng)
    assert il.fit_robust(rows).removed == 0
    rows[:240] = il.curie_weiss(24, 0.9).sample(240, rng) * rng.choice(
        [-1, 1], 24
    )
    assert repaired(il.fit_robust(rows), np.arange(3000) < 240)


def test_a_table_entered_three_times_loses_nothing():
    assert il.fit_robust(np.tile(TRUTH.sample(700, 0), (3, 1))).removed == 0


@pytest.mark.parametrize("place", [0, -1])
@pytest.mark.parametrize("parents", [2, 3])
def test_a_derived_column_costs_no_rows_and_is_named(place, parents):
    model = il.random_regular(20, 3, 0.3, random_signs=True, rng=0)
    rows = model.sample(5000, 1)
    rows[:, place] = rows[:, 1 : 1 + parents].prod(axis=1)
    fit = il.fit_robust(rows, learner=il.fit_tree)
    assert fit.removed == 0 and "Not used to judge" in fit.summary()

    rows[:250] = np.random.default_rng(0).choice([-1, 1], 20)
    weights = il.fit_robust(rows, learner=il.fit_tree).weights
    assert weights[:250].max() < 0.01 and weights[250:].mean() > 0.99


def test_a_mild_misfit_does_not_pass_the_guard_by_luck():
    """A skewed trait is nearly Ising, so the guard's surprise hovers."""
    rng = np.random.default_rng(0)
    trait = rng.exponential(size=(16_000, 1))
    rows = trait + rng.logistic(size=(16_000, 12)) > np.linspace(1, 4, 12)
    for seed in range(10):
        fit = il.fit_robust(
            rows, None, seed, explanations=[], learner=il.fit_tree
        )
        assert fit.removed == 0


def test_an_explanation_that_drops_rows_is_told_so(attacked):
    class Short(il.Explanation):
        def log_prob(self, genuine):
            return genuine.log_prob(genuine.rows[1:])

    with pytest.raises(ValueError, match="shape of those judged"):
        il.fit_robust(attacked[0], explanations=[Short()])
