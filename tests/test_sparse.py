"""The sparse fit against its definition, and on awkward tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import isinglit as il
from isinglit.data.spins import as_spins
from isinglit.learning.lasso import Regressions

TRUTH = il.chain(8, 0.5, 0.2)
SPINS = TRUTH.sample(600, rng=0)


def assert_same(first, second, atol=1e-3):
    for name in ("couplings", "field"):
        np.testing.assert_allclose(
            getattr(first.model, name), getattr(second.model, name), atol=atol
        )


def awkward_table(n_rows, n_spins, seed):
    """Columns from constant to even, some of them near copies."""
    rng = np.random.default_rng(seed)
    rates = rng.choice([0, 0.01, 0.1, 0.5, 0.97], n_spins)
    table = rng.random((n_rows, n_spins)) < rates
    for j in range(1, n_spins):
        if rng.random() < 0.5:
            noise = rng.random(n_rows) < rng.choice([0, 0.02, 0.2, 1])
            table[:, j] = table[:, rng.integers(j)] ^ noise
    return np.where(table, 1, -1).astype(np.int8), rng


tables = given(st.integers(1, 3000), st.integers(1, 24), st.integers(0, 9999))
quick = settings(max_examples=60, derandomize=True, deadline=None)


@quick
@tables
def test_every_point_of_a_path_is_a_minimum(n_rows, n_spins, seed):
    spins, rng = awkward_table(n_rows, n_spins, seed)
    weights = rng.uniform(0.5, 1.5, n_rows)
    regressions = Regressions(spins, weights)
    spin = rng.integers(n_spins)
    path = regressions.path(spin)
    if path.penalties[0] < 1e-6:
        assert not path.couplings[0].any()
        return
    shares = weights / weights.sum()
    centred = spins - shares @ spins
    others = regressions.varies & (np.arange(n_spins) != spin)
    inputs = centred[:, others] / np.sqrt(shares @ centred[:, others] ** 2)
    misses = spins[:, [spin]] - np.tanh(spins @ path.couplings.T + path.fields)
    pulls = (shares * misses.T) @ inputs / 2
    limits, signs = path.penalties[:, None], np.sign(path.couplings[:, others])
    excess = np.where(signs, abs(pulls - signs * limits), abs(pulls) - limits)
    # Half the grid's spacing, and a hundredth of a standard error.
    assert np.all(excess < 0.045 * limits + 0.005 / np.sqrt(n_rows))


@quick
@tables
def test_any_table_gives_a_finite_model(n_rows, n_spins, seed):
    spins, rng = awkward_table(n_rows // 10 + 1, n_spins, seed)
    blank = rng.random(spins.shape) < rng.choice([0, 0, 0.1, 1], n_spins)
    blank[0, 0] = False
    rule = rng.choice(["and", "or"])
    model = il.fit_sparse(np.where(blank, np.nan, spins), rule=rule).model
    assert abs(model.couplings).max() < 10 and abs(model.field).max() < 40


def test_penalty_means_what_it_does_in_scikit_learn():
    from sklearn.linear_model import LogisticRegression

    fit, others = il.fit_sparse(SPINS), SPINS[:, 1:]
    peer = LogisticRegression(
        C=1 / (600 * fit.penalties[0]), solver="saga", tol=1e-8, random_state=0
    )
    old = peer.get_params().get("penalty") == "l2"
    peer.set_params(**{"penalty": "l1"} if old else {"l1_ratio": 1})
    scales = others.std(axis=0)
    peer.fit((others - others.mean(axis=0)) / scales, SPINS[:, 0])
    expected = peer.coef_[0] / (2 * scales)
    np.testing.assert_allclose(fit.nodewise[0, 1:], expected, atol=1e-3)


@pytest.mark.parametrize("rule", ["and", "or"])
def test_the_rule_averages_the_two_regressions(rule):
    fit = il.fit_sparse(
        il.lattice(4, 0.3).sample(300, rng=0), rule=rule, raw=True
    )
    chosen = fit.nodewise != 0
    assert (chosen != chosen.T).any()
    kept = chosen & chosen.T if rule == "and" else chosen | chosen.T
    expected = kept * (fit.nodewise + fit.nodewise.T) / 2
    np.testing.assert_allclose(fit.model.couplings, expected)


@pytest.mark.parametrize("gamma", [0, 0.25, 1])
def test_each_spin_takes_the_least_ebic_of_its_whole_path(gamma):
    spins, ones = il.lattice(5, 0.25).sample(400, rng=0), np.ones(400)
    fit, regressions = il.fit_sparse(spins, gamma), Regressions(spins, ones)
    for spin, penalty in enumerate(fit.penalties):
        path = regressions.path(spin)
        ebic = 2 * path.losses + path.sizes * np.log(400 * 24 ** (2 * gamma))
        assert penalty == pytest.approx(path.penalties[ebic.argmin()], 1e-4)


def test_counts_are_repeated_rows():
    counts = np.random.default_rng(0).integers(0, 4, 600)
    weighted = il.fit_sparse(SPINS, counts=counts)
    assert_same(weighted, il.fit_sparse(SPINS.repeat(counts, axis=0)))
    assert weighted.weights.shape == (600,)


def test_rows_of_little_weight_have_little_say():
    planted = np.vstack([SPINS, np.tile([1, -1], (100, 4))])
    weights = np.r_[np.ones(600), np.full(100, 1e-6)]
    fit = il.fit_sparse(as_spins(planted), sample_weight=weights)
    assert_same(fit, il.fit_sparse(SPINS))


def test_flipping_and_reordering_columns_carries_over():
    order, signs = np.arange(8)[::-1], np.array([1, -1] * 4)
    first = il.fit_sparse(SPINS).model
    second = il.fit_sparse((SPINS * signs)[:, order]).model
    expected = (first.couplings * np.outer(signs, signs))[order][:, order]
    np.testing.assert_allclose(second.couplings, expected, atol=1e-3)


def test_constant_and_equal_columns_are_named_and_keep_their_means():
    frame = pd.DataFrame(SPINS > 0, columns=list("abcdefgh"))
    frame = frame.assign(never=False, copy=frame.a, opposite=~frame.a)
    fit = il.fit_sparse(frame)
    J = fit.model.couplings
    assert not J[8].any()
    np.testing.assert_allclose(J[0, 9], [-J[0, 10], -J[9, 10]], rtol=1e-3)
    assert J[0, 9] > 1
    means = 2 * frame.mean() - 1
    np.testing.assert_allclose(fit.model.means(), means, atol=0.02)
    assert "'never'" in fit.summary() and "'opposite'" in fit.summary()


def test_a_large_model_with_two_modes_keeps_its_means():
    truth = il.curie_weiss(22, 1.4, 0.03)
    spins = truth.sample(1500, rng=0)
    gap = il.fit_sparse(spins).model.means() - spins.mean(axis=0)
    assert abs(gap).max() < 2 / np.sqrt(1024)


def test_gaps_that_depend_on_a_neighbour_do_not_bias_the_fit():
    spins = TRUTH.sample(20_000, rng=1)
    gappy = spins.astype(float)
    hidden = (spins[:, 2] > 0) & (np.arange(20_000) % 4 > 0)
    gappy[hidden, 3] = np.nan
    model = il.fit_sparse(gappy).model
    error = 4 * 1.5 / np.sqrt((~hidden).sum())
    np.testing.assert_allclose(model.couplings, TRUTH.couplings, atol=error)
    np.testing.assert_allclose(model.means(), TRUTH.means(), atol=error)


def test_storage_and_threads_do_not_matter(tmp_path):
    spins = il.chain(30, 0.4).sample(5000, rng=0)
    np.save(tmp_path / "spins.npy", spins)
    with il.use_threads(1):
        expected = il.fit_sparse(spins)
    mapped = np.load(tmp_path / "spins.npy", mmap_mode="r")
    with il.use_threads(2):
        for data in (spins, mapped, sparse.csr_array(spins > 0)):
            assert_same(il.fit_sparse(data), expected, atol=0)


@pytest.mark.parametrize(
    "options", [{"gamma": -1}, {"gamma": np.nan}, {"rule": "xor"}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        il.fit_sparse(SPINS, **options)


def test_too_many_columns_are_refused():
    with pytest.raises(MemoryError, match="fewer columns"):
        il.fit_sparse(np.broadcast_to(np.int8(1), (300, 60_000)))


@pytest.mark.parametrize("slips", [0, 1, 20])
@pytest.mark.parametrize("copied", [[3], [3, 4]])
def test_near_copies_share_the_edges_of_their_item(copied, slips):
    spins = TRUTH.sample(2000, rng=2)
    again = spins[:, copied]
    for k in range(len(copied)):
        again[100 * k : 100 * k + slips, k] *= -1
    J = il.fit_sparse(np.c_[spins, again], raw=True).model.couplings
    item = np.eye(8)[[*range(8), *copied]]
    expected = il.fit_sparse(spins, raw=True).model.couplings
    found = np.diag(item.T @ J @ item, 1)
    np.testing.assert_allclose(found, np.diag(expected, 1), atol=0.1)


@pytest.mark.parametrize(
    ("shared", "joined"), [(1, False), (2, False), (6, True)]
)
def test_rare_items_need_more_than_a_coincidence(shared, joined):
    rare = np.zeros((600, 30), bool)
    rare[:shared, :2] = True
    J = il.fit_sparse(np.c_[SPINS > 0, rare]).model.couplings
    assert (J[8, 9] > 0) == joined


def test_with_gaps_the_edges_belong_to_the_data():
    rng = np.random.default_rng(0)
    cells = il.lattice(4, 0.25).sample(400, rng).astype(float)
    cells[rng.random(cells.shape) < 0.1] = np.nan
    edges = il.fit_sparse(cells).model.couplings != 0
    for seed in range(3):
        order = rng.permutation(16)
        found = il.fit_sparse(cells[:, order], rng=seed).model.couplings != 0
        assert np.sum(found != edges[np.ix_(order, order)]) <= 2


def test_filled_gaps_invent_no_edges():
    rng = np.random.default_rng(0)
    cells = rng.choice([-1.0, 1.0], (1000, 12))
    cells[:, :4][rng.random((1000, 4)) < 0.7] = np.nan
    # Each of the 132 choices is wrong less than 0.6% of the time.
    assert np.count_nonzero(il.fit_sparse(cells).nodewise) <= 4
