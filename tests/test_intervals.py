"""An interval means what it says, by formula and by resampling."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats.contingency import odds_ratio

import isinglit as il
from isinglit.analysis.resampling import by_pair

TRUTH = il.chain(6, [0.5, 0.3, -0.4, 0.6, 0.2, 0.3], 0.2, periodic=True)


def by_formula(learner, data, clusters=None, **weights):
    fit = learner(data, **weights)
    return il.standard_errors(fit, data, clusters=clusters)


def by_resampling(learner, data, **options):
    return il.bootstrap(learner, data, 20, **options)


both_ways = pytest.mark.parametrize("way", [by_formula, by_resampling])
both_fits = pytest.mark.parametrize(
    "learner", [il.fit_pseudolikelihood, il.fit_sparse]
)


def covers(table, truth):
    return ((table.lower <= truth) & (truth <= table.upper)).to_numpy()


def near_nominal(covered):
    """Within four standard errors of 95%, were the intervals independent."""
    return abs(covered.mean() - 0.95) < 4 * np.sqrt(0.0475 / covered.size)


@both_ways
@both_fits
@pytest.mark.parametrize("n", [300, 3000])
def test_rare_independent_items_are_not_linked(way, learner, n):
    rare = np.random.default_rng(n).random((n, 20)) < 0.015
    assert covers(way(learner, rare).edges(), 0).mean() > 0.93


@both_ways
def test_the_lassos_shrinkage_is_undone_even_with_few_rows(way):
    truth = il.random_regular(60, 4, 0.3, 0.2, random_signs=True, rng=1)
    true = by_pair(truth.couplings)
    edges = way(il.fit_sparse, truth.sample(200, rng=2)).edges()
    assert abs(edges.coupling[true != 0]).mean() < 0.2
    assert near_nominal(covers(edges, true)[true != 0])
    assert 0.93 < covers(edges, true).mean() < 0.98


def test_a_tree_does_not_hide_the_edges_that_it_left_out():
    truth = il.curie_weiss(20, 1.0)
    edges = by_formula(il.fit_tree, truth.sample(5000, rng=0)).edges()
    assert near_nominal(covers(edges, by_pair(truth.couplings)))


@both_ways
@pytest.mark.parametrize(
    "learner", [il.fit_pseudolikelihood, il.fit_sparse, il.fit_tree]
)
def test_what_the_data_cannot_identify_is_unknown(way, learner):
    data = np.c_[TRUTH.sample(600, 0), np.ones(600)]
    data[:300, 0] = data[300:, 1] = np.nan
    result = way(learner, np.vstack([data, np.full((50, 7), np.nan)]))
    edges = result.edges()
    unknown = (edges.target == 6) | (edges.target == 1)
    assert (np.isinf(edges.lower) == unknown).all()
    assert (np.isinf(edges.upper) == unknown).all()
    assert (edges.debiased.isna() == unknown).all()
    assert "Couplings unknown: 7." in result.summary()


@both_fits
def test_an_empty_cell_opens_one_side(learner):
    """Nobody has both items. The closed end is that of Fisher's test."""
    rows, counts = [[1, 0], [0, 1], [0, 0]], [40, 50, 400]
    result = by_formula(learner, rows, counts=counts)
    edge, fields = result.edges().iloc[0], result.fields()
    exact = odds_ratio([[0, 40], [50, 400]]).confidence_interval().high
    assert edge.lower == -np.inf
    assert edge.upper == pytest.approx(np.log(exact) / 4, abs=0.05)
    assert np.isinf(fields.lower).all() and (fields.upper < 0).all()


def test_an_empty_cell_opens_the_two_fields_in_its_own_directions():
    rows, counts = [[1, 1], [0, 1], [0, 0]], [40, 50, 400]  # never [1, 0]
    fields = by_formula(il.fit_pseudolikelihood, rows, counts=counts).fields()
    assert np.isinf(fields[["lower", "upper"]]).values.tolist() == [
        [True, False],
        [False, True],
    ]


@both_fits
def test_counts_are_repeats_and_clusters_undo_them(learner):
    spins = TRUTH.sample(500, 0)
    counts = np.random.default_rng(0).integers(4, size=500)
    copies, people = (
        spins.repeat(counts, axis=0),
        np.arange(500).repeat(counts),
    )
    np.testing.assert_allclose(
        by_formula(learner, spins, counts=counts).couplings,
        by_formula(learner, copies).couplings,
        rtol=0.01,
    )
    weighted = by_formula(learner, spins, sample_weight=counts).edges()["std"]
    clustered = by_formula(learner, copies, people).edges()["std"]
    # Only the weights raise the floor of the cells, by up to a few per cent.
    assert 1 <= (weighted / clustered).mean() < 1.08


@both_fits
@pytest.mark.parametrize("flaw", ["weights", "gaps", "clusters"])
def test_the_formula_and_the_resamples_agree(learner, flaw):
    rng = np.random.default_rng(0)
    data, options = TRUTH.sample(1500, rng).astype(float), {}
    if flaw == "weights":
        options["sample_weight"] = rng.integers(100, 900, 1500)
    elif flaw == "gaps":
        data[rng.random(data.shape) < 0.15] = np.nan
    else:
        data[:, :3] = data[::5, :3].repeat(5, axis=0)
        options["clusters"] = np.arange(1500) // 5
    one = by_formula(learner, data, **options)
    other = il.bootstrap(learner, data, 60, **options)
    for table in ("edges", "fields"):
        ratios = getattr(one, table)()["std"] / getattr(other, table)()["std"]
        assert abs(np.log(ratios)).max() < 4 / np.sqrt(2 * 60)
        assert abs(np.log(ratios).mean()) < 0.12


@both_fits
def test_doubt_about_rows_widens_the_formula(learner):
    """Half of each of 4,000 rows: a meat of 1/4 + 1/2 on a bread of 1/2."""
    spins = TRUTH.sample(4000, 0)
    fit = learner(spins)
    doubted = il.Fit(model=fit.model, weights=np.full(4000, 0.5), method="")
    sure, unsure = (
        il.standard_errors(f, spins).edges() for f in (fit, doubted)
    )
    np.testing.assert_allclose(unsure["std"] / sure["std"], 3**0.5, rtol=0.05)


@both_ways
def test_intervals_after_filtering_are_for_the_genuine_rows(way):
    truth = il.chain(16, 0.3)
    spins, true = truth.sample(1000, rng=0), by_pair(truth.couplings)
    spins[:120] = np.resize([1, 1, -1], 16)
    assert covers(by_formula(il.fit_sparse, spins).edges(), true).mean() < 0.8
    robust = way(partial(il.fit_robust, contamination=0.15), spins)
    assert near_nominal(covers(robust.edges(), true))


def test_counted_rows_with_gaps_are_as_good_as_repeated_ones():
    rng = np.random.default_rng(0)
    spins = TRUTH.sample(100_000, rng) * (rng.random((100_000, 6)) > 0.2)
    rows, counts = np.unique(spins, axis=0, return_counts=True)
    rows = np.where(rows == 0, np.nan, rows)
    errors = by_formula(il.fit_pseudolikelihood, rows, counts=counts)
    misses = abs(errors.model.couplings - TRUTH.couplings)
    assert (misses <= 4 * errors.couplings).all()
    assert errors.couplings.max() < 2.5 / np.sqrt(100_000)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    arrays(
        "i1",
        array_shapes(min_dims=2, max_dims=2, max_side=7),
        elements=st.integers(-1, 1),
    ).filter(np.any),
    st.sampled_from([il.fit_pseudolikelihood, il.fit_sparse]),
    st.sampled_from([1, 50]),
)
def test_any_table_gets_ordered_intervals(spins, learner, count):
    data = np.where(spins == 0, np.nan, spins)
    result = by_formula(learner, data, counts=[count] * len(data))
    for table in (result.edges(), result.fields()):
        assert (table.lower <= table.upper).all()
    assert result.summary()


def test_a_k_pairwise_fit_is_its_own_centre():
    spins = TRUTH.sample(500, 0)
    result = il.bootstrap(il.fit_k_pairwise, spins, 3)
    assert (result.debiased_draws == result.coupling_draws).all()
    with pytest.raises(TypeError, match="use bootstrap"):
        il.standard_errors(result.fit, spins)


def test_many_weak_edges_that_the_lasso_drops_do_not_bias_the_rest():
    truth = il.curie_weiss(30, 1.1)
    edges = by_formula(il.fit_sparse, truth.sample(200, rng=0)).edges()
    assert near_nominal(covers(edges, by_pair(truth.couplings)))


def test_the_label_that_is_positive_is_shown():
    frame = pd.DataFrame(
        TRUTH.sample(200, 0)[:, :2] > 0, columns=["aye", "party"]
    )
    frame["party"] = frame.party.map({False: "Tory", True: "Whig"})
    result = by_formula(il.fit_sparse, frame)
    assert result.edges().target_positive[0] == "Whig"
    assert "'Whig' is +1" in result.summary()


def test_mistakes_are_named(monkeypatch):
    spins = TRUTH.sample(50, 0)
    fit = il.fit_pseudolikelihood(spins)
    for other in (spins[:40], spins[::-1]):
        with pytest.raises(ValueError, match="table that was fitted"):
            il.standard_errors(fit, other)
    with pytest.raises(ValueError, match="those of the fit"):
        il.standard_errors(fit, spins, counts=[2] * 50)
    with pytest.raises(TypeError, match="learner's result"):
        il.standard_errors(fit.model, spins)
    wide = np.random.default_rng(0).choice([-1, 1], (700, 60))
    fit = il.fit_pseudolikelihood(wide, raw=True)
    monkeypatch.setattr(
        "isinglit.compute.limits._available_bytes", lambda: 1e8
    )
    with pytest.raises(MemoryError, match="1,830 parameters"):
        il.standard_errors(fit, wide)
