"""What the bootstrap gives its learner, and what it gives back."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import isinglit as il
from isinglit.analysis.resampling import find_units, resample
from isinglit.data.spins import as_spins

SPINS = il.chain(5, 0.5, 0.2).sample(300, rng=0)
FRAME = pd.DataFrame(np.where(SPINS > 0, "yes", "no"), columns=list("abcde"))


def noisy(table, rng=None):
    field = np.random.default_rng(rng).normal(size=5)
    model = il.IsingModel(np.zeros((5, 5)), field)
    return il.Fit(
        model=model, weights=np.ones(len(table.spins)), method="luck"
    )


def draw(table, seed, labels=None):
    units = find_units(table, labels)
    return resample(table, units, np.random.default_rng(seed))


@pytest.mark.parametrize(
    "learner",
    [
        il.fit_sparse,
        il.fit_pseudolikelihood,
        partial(il.fit_sparse, rule="or"),
        lambda data: il.fit_sparse(data, gamma=1),
        noisy,
    ],
)
def test_a_seed_fixes_the_result_on_any_number_of_threads(learner):
    gappy = FRAME.mask(np.random.default_rng(0).random(FRAME.shape) < 0.02)
    draws = []
    for threads, seed in [(1, 0), (2, 0), (1, 1)]:
        with il.use_threads(threads):
            draws.append(il.bootstrap(learner, gappy, 4, seed).field_draws)
    np.testing.assert_array_equal(draws[0], draws[1])
    assert len(np.unique(np.vstack(draws[1:]), axis=0)) == 8


def test_another_process_gives_the_same_results():
    learner, chain = il.fit_pseudolikelihood, il.chain(3, 0.2)
    jobs = [
        lambda **how: il.bootstrap(learner, FRAME, 5, **how).edges(),
        lambda **how: il.compare(
            learner, FRAME[:99], FRAME[99:], 9, **how
        ).edges(),
        lambda **how: il.stability(learner, FRAME, 10, **how).draws,
        lambda **how: il.power(learner, chain, [99], 3, **how).draws,
    ]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for job in jobs:
            pd.testing.assert_frame_equal(job(), job(executor=pool))


def test_a_seed_that_the_caller_fixed_is_kept():
    draws = il.bootstrap(partial(noisy, rng=3), SPINS, 3, 0).field_draws
    assert (draws == draws[0]).all()


def test_relative_weights_and_gaps_stay_with_their_rows():
    cells = np.where(np.eye(6), 1.0, -1.0)
    cells[0, 1] = np.nan
    table = as_spins(cells, [10, 25, 37, 49, 53, 0])
    for seed in range(20):
        drawn = draw(table, seed)
        origin = drawn.spins.argmax(axis=1)
        np.testing.assert_array_equal(drawn.spins, table.spins[origin])
        counts = drawn.weights / table.weights[origin]
        np.testing.assert_allclose(counts, counts.round())
        assert counts.round().sum() == 5
        assert drawn.has_missing == (0 in origin) and drawn.counts is None


def test_counts_are_resampled_as_observations():
    table = as_spins([[1], [-1]], counts=[300, 100])
    drawn = [draw(table, seed) for seed in range(1000)]
    first = [t.weights[0] for t in drawn]
    assert abs(np.var(first) / (400 * 3 / 16) - 1) < 4 * np.sqrt(2 / 1000)
    distinct = np.mean([t.counts.sum() for t in drawn]) / 400
    assert distinct == pytest.approx(1 - np.exp(-1), abs=0.01)


def test_a_cluster_is_drawn_whole():
    table = as_spins(np.where(np.eye(6), 1, -1))
    for seed in range(10):
        drawn = draw(table, seed, np.array(list("abcabc")))
        times = np.bincount(drawn.spins.argmax(axis=1), drawn.weights, 6)
        assert (times[:3] == times[3:]).all() and times.sum() == 6


def test_a_column_that_turns_constant_keeps_its_coding():
    frame = FRAME.assign(rare=["z"] + ["y"] * 299, common=[1] + [2] * 299)
    draws = il.bootstrap(il.fit_pseudolikelihood, frame, 20, 0).field_draws
    signs = np.sign(as_spins(frame).spins[1, 5:])
    assert (np.sign(draws[:, 5:]) == signs).all()


def test_the_robust_fit_takes_a_row_drawn_twice_for_one_witness():
    spins = il.random_regular(20, 3, 0.4, random_signs=True, rng=0).sample(
        600, 0
    )
    spins[:40] = [1, -1] * 10
    drawn = draw(as_spins(spins), 0)
    kept = il.fit_robust(drawn).weights
    np.testing.assert_allclose(kept, il.fit_robust(drawn.spins).weights)
    planted = (drawn.spins == spins[0]).all(axis=1)
    assert kept[planted].mean() < 0.1 and kept[~planted].mean() > 0.98


def test_the_tables_describe_the_draws():
    result = il.bootstrap(il.fit_sparse, FRAME, 41, 0)
    row = result.edges().set_index(["source", "target"]).loc["b", "c"]
    assert row.coupling == result.fit.model.couplings[1, 2]
    assert row["std"] >= result.debiased_draws[:, 4].std()
    assert row.inclusion == 1 > result.edges().inclusion.min()
    first = abs(result.coupling_draws[:, :4]).sum(axis=1)
    np.testing.assert_allclose(result.strength_draws[:, 0], first, 1e-5)
    assert list(result.strength().spin) == list(result.fields().spin)
    with pytest.raises(ValueError, match="level"):
        result.edges(95)


@pytest.mark.parametrize(
    "kind", ["edges", "strength", "expected_influence", "closeness"]
)
def test_differences_are_found_where_they_are(kind):
    """The chain is symmetric, and its middle edge and spins are the stronger."""
    spins = il.chain(4, [0.3, 0.8, 0.3]).sample(3000, rng=0)
    most = 3 if kind == "edges" else 4
    tests = il.bootstrap(il.fit_sparse, spins, 99).differences(kind, most)
    middle = ["1", "2", "1 – 2"]
    real = tests.larger.isin(middle) & ~tests.smaller.isin(middle)
    assert ((tests.p_value <= 0.02) == real).all() and real.any()


@pytest.mark.parametrize("kind", ["edges", "strength"])
def test_names_stay_text(kind):
    frame = FRAME.rename(columns={"b": r"$\bad$<b>", "c": "<b>", "d": "<b>d"})
    result = il.bootstrap(il.fit_sparse, frame.assign(same="no"), 3, 0)
    for plot in (result.plot, result.plot_differences):
        ax = Figure().subplots()
        assert plot(ax, kind=kind) is ax
        ax.figure.draw_without_rendering()
    assert "<b>" in result.summary() and "<b>" not in result._repr_html_()


def test_a_failed_resample_names_its_cause():
    def fussy(table):
        if len(table.spins) < 300:
            raise ArithmeticError("too few rows")
        return il.fit_sparse(table)

    cause = "resample 1 of 5 failed with ArithmeticError: too few rows"
    with pytest.raises(RuntimeError, match=cause):
        il.bootstrap(fussy, SPINS, 5)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ((FRAME, il.fit_sparse), "must be a learner"),
        ((il.fit_sparse, FRAME, 1), "n_resamples"),
        ((lambda frame: il.fit_sparse(frame.dropna()), FRAME), "beforehand"),
        ((lambda table: il.fit_sparse(table).model, FRAME), "not a Fit"),
        ((il.fit_sparse, FRAME, 10**12), "fewer resamples"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    kinds = AttributeError, TypeError, ValueError, MemoryError
    with pytest.raises(kinds, match=message):
        il.bootstrap(*arguments)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"clusters": [1, 2]}, "one value for each"),
        ({"clusters": [7] * 300}, "at least two"),
        ({"clusters": [1, 2, None] * 100}, "no label for row 2"),
        ({"block": 151}, "fewer than two blocks"),
        ({"block": 2.5}, "whole number"),
        ({"block": 5, "clusters": range(300)}, "not both"),
    ],
)
def test_bad_clusters_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        il.bootstrap(il.fit_sparse, FRAME, 2, **options)
