"""Needs and traps that users of other network packages have reported."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import cross_val_score

import isinglit as il
from isinglit.interface.estimator import IsingEstimator

CHAIN = il.chain(5, 0.4, 0.1)
every_learner = pytest.mark.parametrize(
    "method", ["robust", "sparse", "tree", "pseudolikelihood", "likelihood"]
)


def learn(method, data, **options):
    return getattr(il, f"fit_{method}")(data, rng=0, **options)


def with_a_rare_item(n_rows):
    """Answers of no and yes; only the first person says yes to `rare`."""
    words = np.where(CHAIN.sample(n_rows, rng=0) > 0, "yes", "no")
    rare = ["yes"] + ["no"] * (n_rows - 1)
    return pd.DataFrame(words, columns=list("abcde")).assign(rare=rare)


def chain_edges(model):
    return np.diag(sparse.csr_array(model.couplings).toarray(), 1)


@every_learner
def test_the_coding_does_not_change_the_fit(method):
    spins = CHAIN.sample(500, rng=0)
    expected, on = learn(method, spins).model, spins > 0
    for data in [on + 1, np.where(on, "Yes", "no"), sparse.csr_array(on * 1)]:
        model = learn(method, data).model
        assert_allclose(chain_edges(model), chain_edges(expected))
        assert_allclose(model.log_prob(data), expected.log_prob(spins))


def test_parameters_convert_to_the_zero_one_scale():
    weights, thresholds = CHAIN.to_zero_one()
    on = (CHAIN.sample(50, rng=0) > 0) * 1
    exponent = np.sum(on @ weights * on, axis=1) / 2 + on @ thresholds
    assert np.ptp(CHAIN.log_prob(on) - exponent) < 1e-9


def test_one_call_draws_samples():
    rows = CHAIN.sample(10_000, rng=0)
    assert_allclose(rows.mean(axis=0), CHAIN.means(), atol=4 / 100)


@every_learner
def test_a_bootstrap_survives_a_nearly_constant_column(method):
    learner = getattr(il, f"fit_{method}")
    edges = il.bootstrap(learner, with_a_rare_item(100), 12, rng=0).edges()
    assert (
        np.isfinite(edges.coupling).all() and (edges.lower < edges.upper).all()
    )
    common = edges[edges.target != "rare"]
    assert np.isfinite(common[["lower", "upper"]]).sum(axis=1).min() >= 1


@every_learner
def test_a_group_that_lacks_a_rare_item_can_be_compared(method):
    data = with_a_rare_item(200)
    first, second = (learn(method, data[k::2]).model for k in (0, 1))
    assert first.coding == second.coding and second.means()[-1] < -0.9
    assert 0 < il.kl_divergence(first, second) < 1


def test_a_fold_that_lacks_a_rare_category_still_scores_it():
    estimator = IsingEstimator("sparse")
    scores = cross_val_score(
        estimator, with_a_rare_item(150), cv=3, error_score="raise"
    )
    assert np.isfinite(scores).all()


def test_labelled_data_from_spss_or_stata_work_or_name_the_label(tmp_path):
    answers = with_a_rare_item(100)
    labels = pd.CategoricalDtype(["yes", "no", "refused"], ordered=True)
    answers.astype(labels).to_stata(tmp_path / "a.dta", write_index=False)
    imported = pd.read_stata(tmp_path / "a.dta")
    assert_allclose(
        il.fit_sparse(imported).model.field, il.fit_sparse(answers).model.field
    )
    answers.loc[3, "b"] = "refused"
    with pytest.raises(ValueError, match="'b' has 3 .*'refused'.*as missing"):
        il.fit_sparse(answers.astype(labels))


def test_a_failed_bootstrap_names_the_cause():
    def fussy(table):
        if np.ptp(table.spins[:, -1]) == 0:
            raise ValueError("the last column is constant")
        return il.fit_tree(table)

    with pytest.raises(RuntimeError, match=r"resample \d+ .*is constant"):
        il.bootstrap(fussy, with_a_rare_item(50), 30, rng=0)


def test_the_choice_of_learner_can_be_left_to_the_data():
    few, many = (il.chain(20, 0.6).sample(n, rng=0) for n in (150, 2000))
    assert (
        np.mean(IsingEstimator(random_state=0).fit(few).couplings_ != 0) < 0.2
    )
    assert (
        np.mean(IsingEstimator(random_state=0).fit(many).couplings_ != 0) > 0.9
    )


def test_weights_stay_with_their_rows_when_cells_are_missing():
    rows = CHAIN.sample(3000, rng=0).astype(float)
    rows[::4, 2] = np.nan
    rows[:1000], weights = rows[:1000, :1], np.repeat([0, 1], [1000, 2000])
    model = il.fit_pseudolikelihood(rows, sample_weight=weights).model
    assert_allclose(chain_edges(model), 0.4, atol=4 * 1.2 / 1500**0.5)
    with pytest.raises(ValueError, match="each of the 2,500 rows"):
        il.fit_sparse(pd.DataFrame(rows).dropna(), sample_weight=weights)


@every_learner
def test_survey_weights_undo_a_biased_design(method):
    rows = CHAIN.sample(12_000, rng=0)
    chance = np.where(rows[:, 0] == rows[:, 1], 0.3, 0.9)
    asked = np.random.default_rng(1).random(len(rows)) < chance
    fit = learn(method, rows[asked], sample_weight=1 / chance[asked])
    assert_allclose(chain_edges(fit.model), 0.4, atol=4 * 1.2 / 4000**0.5)
    assert chain_edges(learn(method, rows[asked]).model)[0] < 0


@every_learner
def test_rows_with_gaps_are_used_even_if_no_row_is_complete(method):
    rows = CHAIN.sample(4000, rng=0).astype(float)
    rows[np.arange(4000), np.arange(4000) % 5] = np.nan
    fit = learn(method, rows)
    assert fit.weights.shape == (4000,) and fit.weights.mean() > 0.99
    assert_allclose(chain_edges(fit.model), 0.4, atol=4 * 1.4 / 2400**0.5)


def test_a_subnetwork_can_be_reported_adjusted_for_other_items():
    rows = pd.DataFrame(CHAIN.sample(4000, rng=0), columns=list("abcde"))
    whole = il.fit_pseudolikelihood(rows).model
    adjusted = whole.condition({"b": 1, "d": 1})
    alone = il.fit_pseudolikelihood(rows[list("ace")]).model
    assert adjusted.names == alone.names
    assert abs(adjusted.couplings).max() < 0.07 < chain_edges(alone).min()


def test_groups_share_their_couplings_if_the_group_is_a_column():
    data = with_a_rare_item(500).assign(rare=["x", "z"] * 250)
    model = il.fit_sparse(data).model
    first, second = (model.condition({"rare": group}) for group in "xz")
    assert_array_equal(first.couplings, second.couplings)
    assert chain_edges(first).all()


def test_a_tree_of_a_thousand_nodes_is_recovered():
    rows = il.chain(1000, 0.8).sample(1000, rng=0)
    assert chain_edges(il.fit_tree(rows).model).all()


def test_a_tree_need_not_link_independent_variables():
    rows = il.chain(6, [0.8, 0, 0.8, 0, 0]).sample(2000, rng=0)
    assert len(il.fit_tree(rows).edges) == 5
    assert len(il.fit_tree(rows, prune=True).edges) == 2


def test_missing_values_do_not_exhaust_memory_in_a_tree():
    rows = il.chain(200, 0.8).sample(2000, rng=0).astype(np.float32)
    rows[np.random.default_rng(1).random(rows.shape) < 0.3] = np.nan
    il.fit_tree(rows[:99, :5])  # compiles
    tracemalloc.start()
    model = il.fit_tree(rows).model
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * rows.nbytes and chain_edges(model).all()


def test_a_tree_spans_columns_with_no_mutual_information():
    fit = il.fit_tree(np.indices((2, 2, 2)).reshape(3, -1).T)
    assert len(fit.edges) == 2
    assert_allclose(fit.model.log_prob([[0, 1, 1]]), -3 * np.log(2))


def test_a_tree_takes_sparse_wide_data():
    half = np.random.default_rng(0).random((1000, 750)) < 0.02
    fit = il.fit_tree(sparse.csr_array(np.c_[half, half]))
    assert np.sum(np.ptp(fit.edges, axis=1) == 750) == 750


def test_the_sampler_is_right_at_extreme_temperatures():
    hot = il.chain(30, 0.0)
    assert abs(il.gibbs(hot, 1000, 2, rng=0).mean()) < 4 / 30_000**0.5
    cold = il.gibbs(il.chain(2, 500.0), 1000, 3, rng=0)
    assert (cold[:, 0] == cold[:, 1]).all()
    assert abs(cold[:, 0].mean()) < 4 / 1000**0.5


def test_gibbs_runs_where_enumeration_cannot():
    rows = il.gibbs(il.chain(2000, 0.3, periodic=True), 50, 30, rng=0)
    agreement = np.mean(rows[:, 1:] * rows[:, :-1])
    assert abs(agreement - np.tanh(0.3)) < 4 / rows.size**0.5
