"""Forests and Chow-Liu: properties, and input as users bring it."""

import tracemalloc
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import logsumexp

import isinglit as il
from isinglit.model.forest import as_forest
from isinglit.trees.error_rates import shaped_tree

quick = settings(derandomize=True, deadline=None, max_examples=60)


def edge_set(edges):
    return set(map(frozenset, np.asarray(edges).tolist()))


@pytest.fixture(scope="module")
def spins():
    rng = np.random.default_rng(0)
    model = shaped_tree("random", 12, rng.uniform(-0.8, 0.8, 11), 0.2, rng)
    return model.sample(700, rng)


@quick
@given(st.integers(1, 7), st.integers(0, 10**6), st.booleans())
def test_forests_are_recognised_and_solved(d, seed, as_sparse):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.normal(size=(d, d)) * (rng.random((d, d)) < 0.4), 1)
    J, h = upper + upper.T, rng.normal(size=d)
    forest = as_forest(sparse.csr_array(J) if as_sparse else J, h)
    assert (forest is not None) == nx.is_forest(nx.from_numpy_array(J))
    if forest:
        states = np.array(list(product([-1, 1], repeat=d)))
        exponents = ((states @ J) * states).sum(1) / 2 + states @ h
        assert_allclose(forest.log_partition(), logsumexp(exponents))
        p = np.exp(exponents - logsumexp(exponents))
        assert_allclose(
            forest.correlations(), states.T * p @ states, atol=1e-12
        )


def test_forest_samples_are_independent_and_reach_certainty():
    forest = as_forest(np.zeros((3, 3)), np.array([0.0, 400, -400]))
    rows = forest.sample(1_500_000, 0)
    assert (rows[:, 1] == 1).all() and (rows[:, 2] == -1).all()
    for lag in (1, 64, 500_000):
        products = rows[lag:, 0] * rows[:-lag, 0]
        assert abs(products.mean()) < 4 / np.sqrt(len(products))
    assert_array_equal(
        forest.sample(99, 1, [2, 0]), forest.sample(99, 1)[:, [2, 0]]
    )


@quick
@given(
    st.integers(1, 70), st.integers(1, 8), st.integers(0, 10**6), st.booleans()
)
def test_any_table_gives_a_finite_spanning_tree(n, d, seed, blanks):
    rng = np.random.default_rng(seed)
    cells = 1.0 * (rng.random((n, d)) < rng.choice([0, 0.1, 0.5, 1], d))
    if blanks:
        cells[1:][rng.random((n - 1, d)) < rng.random(d)] = np.nan
    fit = il.fit_tree(cells, rng=seed)
    graph = nx.empty_graph(d)
    graph.add_edges_from(fit.edges.tolist())
    assert nx.is_tree(graph)
    assert np.isfinite(fit.model.field).all()
    if not blanks:  # a value that is never seen gets a quarter of a row
        means = np.minimum(abs(2 * cells.mean(axis=0) - 1), n / (n + 0.5))
        assert_allclose(np.abs(fit.model.means()), means, atol=1e-9)


@pytest.mark.parametrize(
    "recode",
    [
        lambda x: x > 0,
        lambda x: np.asfortranarray((x > 0) + 1),
        lambda x: sparse.csc_array(x > 0),
        lambda x: pd.DataFrame(np.where(x > 0, "Yes", "no")).add_prefix("q"),
    ],
)
def test_codings_give_the_same_model(spins, recode):
    plain = il.fit_tree(spins, rng=0).model
    other = il.fit_tree(recode(spins), rng=0).model
    assert_allclose(other.couplings, plain.couplings)
    assert_allclose(other.log_prob(recode(spins)), plain.log_prob(spins))


def test_counts_equal_repeated_rows(spins):
    counts = np.random.default_rng(1).integers(0, 6, len(spins))
    weighted = il.fit_tree(spins, counts=counts, prune=True).model
    repeated = il.fit_tree(spins.repeat(counts, axis=0), prune=True).model
    assert_allclose(weighted.couplings, repeated.couplings)
    assert_allclose(weighted.field, repeated.field, atol=1e-12)


def test_smoothing_changes_the_odds_ratio_and_not_the_rates():
    rows = [[1, 1]] * 5 + [[1, 0]] * 2 + [[0, 0]]
    model = il.fit_tree(rows, smoothing=0.5).model
    p = np.exp(model.log_prob([[0, 0], [0, 1], [1, 0], [1, 1]]))
    assert_allclose(p[0] * p[3] / (p[1] * p[2]), 1.5 * 5.5 / (0.5 * 2.5))
    assert_allclose([p[2] + p[3], p[1] + p[3]], [7 / 8, 5 / 8])
    with pytest.raises(ValueError, match="smoothing must be"):
        il.fit_tree(rows, smoothing=-1)


def test_pruning_leaves_unrelated_columns_alone():
    noise = np.random.default_rng(2).random((500, 200)) < 0.3
    noise[:, :2] = False
    assert len(il.fit_tree(noise).edges) == 199
    assert len(il.fit_tree(noise, prune=True).edges) == 0


def test_a_barely_answered_column_is_no_hub():
    rng = np.random.default_rng(3)
    chain = il.chain(60, 0.15).sample(20_000, rng)
    cells = np.c_[chain, rng.choice([-1.0, 1.0], 20_000)]
    cells[15:, -1] = np.nan
    links = edge_set([(v, v + 1) for v in range(59)])
    assert links <= edge_set(il.fit_tree(cells).edges)


def test_ties_follow_the_seed():
    twins = np.tile([[1], [0], [1], [1]], 6)
    trees = [
        il.fit_tree(twins, rng=seed).edges.tobytes() for seed in (0, 0, 1)
    ]
    assert trees[0] == trees[1] != trees[2]


def test_threads_do_not_change_the_answer():
    model, found = shaped_tree("binary", 300, 0.3), []
    for count in (1, 3):
        with il.use_threads(count):
            found.append(il.fit_tree(model.sample(9000, 0), rng=0).edges)
    assert_array_equal(*found)


def test_wide_tables_take_four_bytes_a_pair():
    rows = shaped_tree("chain", 4000, 0.7).sample(500, 0)
    il.fit_tree(rows[:, :5])
    tracemalloc.start()
    with il.use_threads(2):
        edges = il.fit_tree(rows).edges
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 4000**2 and (np.ptp(edges, axis=1) == 1).all()
    with pytest.raises(MemoryError, match="every pair of 300,000 spins"):
        il.fit_tree(np.ones((300, 300_000), np.int8))


def test_constant_and_rare_columns_are_not_joined(spins):
    extra = np.zeros((len(spins), 4), bool)
    extra[:, 0] = extra[5, 2] = extra[9, 3] = True
    couplings = il.fit_tree(np.c_[spins > 0, extra]).model.couplings
    assert not couplings[12:14].any() and couplings[14, 15] == 0


def test_skipped_follow_up_questions_do_not_bias_the_tree():
    rng, truth = np.random.default_rng(0), il.chain(7, 0.6, -0.1)
    cells = truth.sample(20_000, rng).astype(float)
    cells[(cells[:, 2] < 0) & (rng.random(20_000) < 0.8), 3:5] = np.nan
    fit, error = il.fit_tree(cells), 4 / np.sqrt(2000)
    assert edge_set(fit.edges) == edge_set([(v, v + 1) for v in range(6)])
    assert_allclose(fit.model.means(), truth.means(), atol=error / 2)
    assert_allclose(fit.model.couplings, truth.couplings, atol=error)


def test_a_wide_weighted_table_has_its_weighted_moments():
    rng = np.random.default_rng(0)
    rows, weights = (
        il.chain(200, 0.6).sample(2000, rng),
        rng.lognormal(size=2000),
    )
    model = il.fit_tree(rows, smoothing=0, sample_weight=weights).model
    neighbours = np.average(rows[:, 1:] * rows[:, :-1], 0, weights)
    assert_allclose(np.diag(model.correlations(), 1), neighbours, atol=1e-5)


def test_rows_of_no_weight_do_not_choose_a_wide_tree():
    rng = np.random.default_rng(0)
    rows = il.chain(150, 0.8).sample(4000, rng)
    rows[1000:] = rows[1000:, rng.permutation(150)]
    weights = rng.lognormal(size=4000) * (np.arange(4000) < 1000)
    edges = il.fit_tree(rows, sample_weight=weights).edges
    assert (np.ptp(edges, axis=1) == 1).all() and len(edges) == 149
