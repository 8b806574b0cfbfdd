"""Properties and edge cases of the families, adversaries and Algorithm 1."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import isinglit as il
from isinglit.families.ising import IsingFamily
from isinglit.families.products import BernoulliProduct, GaussianMeans
from isinglit.families.projection import project_dobrushin
from isinglit.families.statistics import IsingStatistics
from isinglit.robust import adversaries, algorithm
from isinglit.robust import filter as filtering
from isinglit.robust.adversaries import log_ratio_error
from isinglit.robust.algorithm import fit_family, fresh_rows
from isinglit.robust.directions import top_directions
from isinglit.robust.means import (
    bounded_covariance_mean,
    known_covariance_mean,
)
from isinglit.robust.repair import repaired_mean

quick = settings(derandomize=True, deadline=None, max_examples=30)
seeds = st.integers(0, 2**32)
PLANTING = ["copies", "straight_liners", "noise", "blocs", "partial_rows"]
TRUTH = il.random_dobrushin(10, 0.2, max_field=0.4, rng=0)
CLEAN = TRUTH.sample(20_000, rng=1)
NOISE = np.sqrt(55 / 20_000)


def error(fit):
    return log_ratio_error(fit.model, TRUTH, CLEAN)


def with_gaps(rows, share=0.1):
    hidden = np.random.default_rng(0).random(rows.shape) < share
    return np.where(hidden, np.nan, rows)


@quick
@given(seeds, st.integers(1, 13), st.integers(1, 1300))
def test_the_two_operators_are_transposes(seed, d, n):
    rng = np.random.default_rng(seed)
    statistics = IsingStatistics(rng.uniform(-1, 1, d))
    rows = np.asfortranarray(rng.choice(np.int8([-1, 1]), (n, d)))
    u, w = rng.normal(size=(2, statistics.dimension)), rng.random((2, n)) / n
    assert_allclose(
        statistics.project(rows, u) @ w.T,
        u @ statistics.accumulate(rows, w).T,
        atol=1e-4,
    )


@quick
@given(seeds, st.integers(2, 25), st.floats(0, 0.95), st.floats(0, 1))
def test_projection_is_feasible_and_nearest(seed, d, row_sum, max_field):
    rng = np.random.default_rng(seed)
    v, pack = rng.uniform(-1, 1, d), IsingStatistics(np.zeros(d)).pack
    points = []
    for _ in range(2):
        Y, c = np.triu(rng.normal(size=(d, d)), 1), rng.normal(size=d)
        J, b = project_dobrushin(Y + Y.T, c, row_sum, max_field, v)
        assert abs(J).sum(1).max() <= row_sum + 1e-12
        assert abs(b - J @ v).max() <= max_field + 1e-12
        points.append((pack(Y, c), pack(J, b)))
    (outside, nearest), (_, other) = points
    assert (outside - nearest) @ (other - nearest) <= 1e-6


def test_search_survives_a_small_and_singular_problem():
    data, model = np.array([4.0, 1, 0]), np.array([2.0, 1, 0])
    start = np.random.default_rng(0).normal(size=(5, 3))
    ratios, _ = top_directions(
        lambda u: u * data, lambda u: u * model, np.asarray, start, 4
    )
    assert_allclose(ratios, [2, 1, 0], atol=1e-6)


@quick
@given(
    st.sampled_from([*PLANTING, "shift", "delete"]),
    st.integers(0, 49),
    st.integers(1, 400),
)
def test_adversaries_spend_exactly_their_budget(name, percent, n):
    clean, budget = CLEAN[:n].copy(), int(Fraction(percent, 100) * n)
    rows, planted = getattr(adversaries, name)(clean, percent / 100, rng=n)
    assert_array_equal(clean, CLEAN[:n])
    assert planted.sum() + n - len(rows) == budget
    if name != "delete":
        assert_array_equal(rows[~planted], clean[~planted])


@pytest.mark.parametrize("name", [*PLANTING, "shift", "adaptive"])
def test_adversaries_keep_names_labels_and_gaps(name):
    frame = pd.DataFrame(np.where(CLEAN[:200, :3] > 0, "yes", "no"))
    frame.columns, frame.index = ["a", "b", "c"], range(1000, 1200)
    frame["bit"], frame["flag"] = CLEAN[:200, 3] // 2 + 1, CLEAN[:200, 4] > 0
    frame.iloc[::7, 0] = np.nan
    rows, planted = getattr(adversaries, name)(frame, 0.1, rng=0)
    pd.testing.assert_frame_equal(rows[~planted], frame[~planted])


@pytest.mark.parametrize("learner", [il.fit_pseudolikelihood, il.fit_tree])
def test_the_error_matches_spins_by_name(learner):
    frame = pd.DataFrame(np.array(CLEAN[:, :4]), columns=list("abcd"))
    truth = learner(frame).model
    turned = learner(frame[list("bcda")]).model
    assert abs(turned.field - truth.field).max() > 0.1
    assert log_ratio_error(turned, truth, frame) < 1e-3


@pytest.mark.parametrize(
    "data", [CLEAN > 0, (CLEAN + 1) // 2, with_gaps(CLEAN + 2)]
)
def test_adversaries_keep_an_arrays_coding(data):
    rows, planted = adversaries.copies(data, 0.1, rng=0)
    assert rows.dtype == data.dtype
    assert_array_equal(rows[~planted], data[~planted])
    assert_array_equal(np.unique(rows), np.unique(data))


@pytest.mark.parametrize(
    "estimator", [bounded_covariance_mean, known_covariance_mean]
)
@pytest.mark.parametrize("distance", [30, 1e8, 1e300])
@pytest.mark.parametrize("share", [0.001, 0.1, 0.4])
def test_robust_means_drop_distant_rows(estimator, distance, share):
    points = np.random.default_rng(0).normal(size=(2000, 5)) + 7
    points[: int(share * 2000), 0] = distance
    assert np.linalg.norm(estimator(points, share).mean - 7) < max(0.2, share)


def test_bounded_mean_follows_a_change_of_units():
    points = np.random.default_rng(0).exponential(size=(3000, 4))
    points[:150] = 9
    small = bounded_covariance_mean(1e-9 * points - 1e-6, 0.05).mean
    expected = bounded_covariance_mean(points, 0.05).mean
    # The two searches start differently, and agree to their tolerance.
    assert_allclose((small + 1e-6) * 1e9, expected, atol=0.02)


@pytest.mark.parametrize("n_directions", [1, 10])
@pytest.mark.parametrize("farthest", [1e3, 1e6, 1e40])
def test_robust_means_survive_outliers_at_many_scales(farthest, n_directions):
    rng = np.random.default_rng(0)
    axes = np.eye(10)[np.arange(300) % n_directions]
    planted = np.geomspace(10, farthest, 300)[:, None] * axes
    heavy = np.r_[planted, rng.standard_t(3, (2700, 10))]
    light = np.r_[planted, rng.normal(size=(2700, 10))]
    assert np.linalg.norm(bounded_covariance_mean(heavy, 0.1).mean) < 0.3**0.5
    assert np.linalg.norm(known_covariance_mean(light, 0.1).mean) < 0.23


@pytest.mark.parametrize(
    ("estimator", "bound"),
    [(bounded_covariance_mean, 1.5 * 0.05**0.5), (known_covariance_mean, 0.3)],
)
def test_robust_means_survive_an_adversary_who_adapts(estimator, bound):
    """It aims at the last error, cuts that tail, and tries each distance."""
    clean = np.random.default_rng(0).normal(size=(8000, 20))
    aim, plain = np.ones(20), 0
    for distance in np.geomspace(1.5, 30, 12):
        aim, points = aim / np.linalg.norm(aim), clean.copy()
        points[np.argsort(clean @ aim)[:400]] = distance * aim
        aim = estimator(points, 0.05).mean
        plain = max(plain, np.linalg.norm(points.mean(0)))
        assert np.linalg.norm(aim) < bound
    assert plain > 4 * bound


@pytest.mark.parametrize(
    "estimator", [bounded_covariance_mean, known_covariance_mean]
)
def test_outliers_cannot_hide_from_the_searchs_start(estimator, monkeypatch):
    """Good rows and outliers vary in subspaces that never mix."""
    starts, search = [], filtering.top_directions

    def watched(*args):
        starts.append(args[3][0])
        return search(*args)

    monkeypatch.setattr(filtering, "top_directions", watched)
    half = np.random.default_rng(0).normal(size=(950, 30))
    estimator(np.r_[half, -half, half[:100]], 0.05)
    hidden, seen = np.linalg.svd(starts)[2][-1], len(starts)
    half -= np.outer(half @ hidden, hidden)
    points = np.r_[half, -half, np.tile(100 * hidden, (100, 1))]
    found = estimator(points, 0.05).mean
    assert np.linalg.norm(found) < 0.3 and abs(starts[seen] @ hidden) > 1e-3
    assert_array_equal(estimator(points, 0.05).mean, found)


@quick
@given(seeds, st.floats(0.01, 0.45), st.booleans())
def test_the_filter_keeps_to_its_budget(seed, eps, ties):
    rng = np.random.default_rng(seed)
    points, counts = rng.standard_cauchy((200, 3)), rng.integers(1, 5, 200)
    points = points.round() if ties else points
    for estimator in bounded_covariance_mean, known_covariance_mean:
        mean, keep = estimator(points, eps, counts=counts)
        assert keep.min() >= 0 and keep.max() <= 1
        assert np.average(keep, weights=counts) >= 1 - 2 * eps - 1e-9
        assert_allclose(mean, np.average(points, 0, counts * keep), atol=1e-9)


def test_algorithm_1_is_made_of_the_two_means(monkeypatch):
    calls = []

    def watched(estimator):
        def step(*args, sample_weight):
            calls.append((estimator, sample_weight))
            return estimator(*args, sample_weight=sample_weight)

        return step

    rough = watched(bounded_covariance_mean)
    monkeypatch.setattr(algorithm, "bounded_covariance_mean", rough)
    rows = np.random.default_rng(0).normal(size=(4000, 3))
    options = {"robust_mean": watched(known_covariance_mean), "rounds": 3}
    fit_family(
        GaussianMeans(3, -1, 1), rows, 0.05, batches=fresh_rows, **options
    )
    steps, batches = zip(*calls, strict=True)
    assert steps == (bounded_covariance_mean, *[known_covariance_mean] * 3)
    assert_array_equal(np.count_nonzero(batches, axis=0), 1)
    assert_allclose(np.sum(batches, axis=1), 1000, atol=4 * 750**0.5)


def test_fresh_rows_share_out_counts():
    counts = np.array([0.0, 1, 9000])
    batches = np.array([*fresh_rows(counts, 3, np.random.default_rng(0))])
    assert_array_equal(batches.sum(0), counts)
    assert_allclose(batches[:, 2], 3000, atol=4 * 2000**0.5)


@pytest.mark.parametrize("points", [[3.0], [3.0] * 5, np.full((4, 9), 3)])
def test_robust_means_of_identical_rows(points):
    for estimator in bounded_covariance_mean, known_covariance_mean:
        assert_allclose(estimator(points, 0.2).mean, 3)


@pytest.mark.parametrize("step", [known_covariance_mean, repaired_mean])
@pytest.mark.parametrize("count", [1, 250])
def test_algorithm_1_drops_distant_rows(count, step):
    family, rng = GaussianMeans(6, -9, 9), np.random.default_rng(0)
    rows = family.sample(np.ones(6), 5000, rng)
    rows[:count] = np.geomspace(1e12, 10, count)[:, None]
    found = fit_family(family, rows, 0.05, rng, robust_mean=step)
    assert np.linalg.norm(found.parameter - 1) < 2.5 * np.sqrt(6 / 5000)


def test_algorithm_1_whitens():
    """The outliers sit on rare bits, whose variance stays the smallest."""
    family, rng = BernoulliProduct(30, 0.005, 0.6), np.random.default_rng(0)
    means = np.repeat([0.5, 0.01], [25, 5])
    rows = family.sample(family.parameter(means), 40_000, rng)
    rows[:800, 25:] = 1
    found = fit_family(family, rows, 0.02, rng)
    assert found.trace[0].removed == 0
    assert abs(found.parameter - family.parameter(means)).max() < 0.25


def test_algorithm_1_restores_a_deleted_tail():
    square = -np.ones((10, 10)), 10 * TRUTH.means().mean() * np.ones(10)
    clean = TRUTH.sample(200_000, rng=2)
    rows = adversaries.delete(clean, 0.05, direction=square).rows
    fit = il.fit_dobrushin(rows, 0.05, rng=0)
    assert error(fit) < 0.7 * error(il.fit_pseudolikelihood(rows))


def test_dobrushin_undoes_a_shift_that_the_proved_filter_cannot_see():
    truth = il.random_dobrushin(14, 0.2, max_field=0.4, rng=0)
    clean = truth.sample(60_000, rng=2)
    rows = adversaries.shift(clean, 0.1, rng=0, reach=3).rows
    repaired, proved = (
        log_ratio_error(
            il.fit_dobrushin(rows, 0.1, robust_mean=step).model, truth, clean
        )
        for step in (repaired_mean, known_covariance_mean)
    )
    assert repaired < 0.1 * np.log(10) < proved


def one_trait(n_rows, strength):
    rng = np.random.default_rng(0)
    return strength * rng.normal(size=(n_rows, 1)) > rng.normal(
        size=(n_rows, 17)
    )


@pytest.mark.parametrize(
    "rows",
    [
        il.chain(10, 0.6).sample(20_000, rng=0),
        adversaries.copies(
            il.chain(16, 0.6).sample(20_000, rng=0), 0.05, 0
        ).rows,
        one_trait(350, 1.0),
        one_trait(500, 0.85),
        with_gaps(one_trait(1000, 1.0)),
    ],
)
def test_dobrushin_refuses_data_outside_its_set(rows):
    with pytest.raises(ValueError, match="fit_robust"):
        il.fit_dobrushin(rows, 0.05)


@pytest.mark.parametrize("name", [*PLANTING, "shift", "delete"])
@pytest.mark.parametrize("n_rows", [300, 10_000])
def test_dobrushin_accepts_a_corrupted_model_on_its_boundary(name, n_rows):
    clean = il.chain(10, 0.45).sample(n_rows, rng=0)
    rows = getattr(adversaries, name)(clean, 0.1, rng=1).rows
    assert il.fit_dobrushin(rows, 0.1).model.dobrushin_margin > 0.0999


def test_dobrushin_repeats_without_a_seed():
    first, second = (il.fit_dobrushin(CLEAN, 0.05).model for _ in range(2))
    assert_array_equal(first.couplings, second.couplings)


@pytest.mark.parametrize("max_field", [0, 0.35, None])
@pytest.mark.parametrize("n_rows", [1, 30, 3000])
def test_dobrushin_stays_in_its_set(max_field, n_rows):
    truth = il.curie_weiss(18, 0.7, 0.3 * (max_field != 0))
    rows = adversaries.copies(truth.sample(n_rows, rng=0), 0.1, rng=1).rows
    model = il.fit_dobrushin(rows, 0.1, 0.3, max_field, rng=0).model
    assert model.dobrushin_margin >= 0.3 - 1e-12
    assert max_field is None or abs(model.field).max() <= max_field + 1e-12


@pytest.mark.parametrize(
    "truth",
    [
        il.curie_weiss(14, 0.8, 0.1),
        il.chain(14, 0.1, -1.8),
        il.chain(14, 0.44, 0.2),
    ],
)
def test_dobrushin_leaves_skewed_clean_data_alone(truth):
    rows = truth.sample(20_000, rng=0)
    fit = il.fit_dobrushin(rows, 0.2, rng=0)
    assert fit.weights.mean() > 0.99
    assert log_ratio_error(fit.model, truth, rows) < 1.4 * np.sqrt(105 / 2e4)


def test_dobrushin_removes_distant_copies_and_nothing_else():
    clean = il.random_dobrushin(40, max_field=0.5, rng=0).sample(8000, rng=1)
    rows, planted = adversaries.copies(clean, 0.05, rng=2)
    weights = il.fit_dobrushin(rows, 0.05, rng=0).weights
    assert weights[planted].max() < 0.01 and weights[~planted].mean() > 0.99


def test_dobrushin_takes_gaps_labels_and_counts():
    rows, planted = adversaries.copies(CLEAN, 0.05, rng=0)
    frame = pd.DataFrame((with_gaps(rows) + 1) / 2, columns=list("abcdefghij"))
    fit = il.fit_dobrushin(frame, 0.05, rng=0)
    assert fit.model.names == tuple("abcdefghij")
    assert (
        error(fit) < 0.05 * np.log(20) < error(il.fit_pseudolikelihood(frame))
    )
    assert fit.weights[planted].mean() < 0.5

    states, counts = np.unique(rows, axis=0, return_counts=True)
    fit = il.fit_dobrushin(states, 0.05, rng=0, counts=counts)
    assert len(fit.weights) == len(states) and error(fit) < 1.5 * NOISE


@pytest.mark.parametrize("n_spins", [1, 2, 8, 24])
def test_constant_columns_stay_finite(n_spins):
    rows = np.random.default_rng(0).choice([-1, 1], (500, n_spins))
    rows[:, 0] = 1
    for fit in il.fit_dobrushin(rows, 0.05, rng=0), il.fit_likelihood(rows, 0):
        assert fit.model.sample(2000, rng=0)[:, 0].mean() > 0.98
        assert abs(fit.model.field).max() < 10


def test_the_same_answer_on_any_number_of_threads():
    rows = il.random_dobrushin(22, max_field=0.3, rng=0).sample(40_000, rng=0)
    rows = adversaries.copies(rows, 0.05, rng=0, flip=0.1).rows
    found = []
    for count in (1, 3):
        with il.use_threads(count):
            fits = (
                il.fit_dobrushin(rows, 0.05, rng=0),
                il.fit_likelihood(rows[:3000], 0),
            )
        found.append([fit.model.couplings for fit in fits])
    assert_array_equal(*found)


def test_likelihood_weights_are_counts():
    states, counts = np.unique(CLEAN, axis=0, return_counts=True)
    merged = il.fit_likelihood(states, counts=counts).model
    assert_allclose(
        merged.couplings, il.fit_likelihood(CLEAN).model.couplings, atol=1e-5
    )


@pytest.mark.parametrize("n_spins", [8, 22])
@pytest.mark.parametrize("field", [True, False])
def test_likelihood_is_efficient_with_gaps(n_spins, field):
    truth = il.chain(n_spins, 0.7, 0.2 * field, periodic=True)
    rows = truth.sample(4000, rng=0)
    model = il.fit_likelihood(with_gaps(rows), 0, field=field).model
    noise = np.sqrt(n_spins * (n_spins + 1) / 2 / 4000)
    assert log_ratio_error(model, truth, rows) < 1.6 * noise
    assert model.field.any() == field


def test_sampled_likelihood_weights_two_modes():
    rng = np.random.default_rng(0)
    party = np.where(rng.random((3000, 1)) < 0.3, 1, -1)
    rows = party * np.where(rng.random((3000, 22)) < 0.08, -1, 1)
    model = il.fit_likelihood(rows, rng=0).model
    assert_allclose(model.means(), rows.mean(axis=0), atol=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: il.fit_dobrushin(CLEAN, 0.5), "contamination"),
        (lambda: il.fit_dobrushin(CLEAN, 0.1, margin=0), "margin"),
        (lambda: il.fit_dobrushin(CLEAN, 0.1, max_field=-1), "max_field"),
        (lambda: il.fit_dobrushin(CLEAN, 0.1, rounds=-1), "rounds"),
        (lambda: il.fit_dobrushin(CLEAN, 0.01, max_field=0), "fit_robust"),
        (lambda: il.fit_dobrushin(CLEAN[:, :1], 0, 0.1, 0), "nothing to fit"),
        (lambda: il.fit_dobrushin(CLEAN[:2], 0.1, batches=fresh_rows), "few"),
        (lambda: il.fit_likelihood(CLEAN, penalty=-1), "penalty"),
        (lambda: fit_family(IsingFamily(10), CLEAN > 0, 0.1), "-1 and"),
        (lambda: fit_family(IsingFamily(9), CLEAN, 0.1), "shape"),
        (lambda: fit_family(GaussianMeans(1, 0, 1), [[np.nan]], 0), "missing"),
        (lambda: bounded_covariance_mean([np.inf], 0.1), "infinite"),
        (lambda: bounded_covariance_mean([], 0.1), "non-empty"),
        (lambda: known_covariance_mean(CLEAN, 0.1, np.eye(3)), "10 by 10"),
        (lambda: known_covariance_mean([1, 2], 0.1, -1), "positive definite"),
        (lambda: adversaries.blocs(CLEAN, 0.1, size=11), "size"),
        (lambda: adversaries.copies(CLEAN, -0.1), "contamination"),
        (lambda: adversaries.delete(CLEAN, 0.1, direction=(1, 2)), "matrix"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
