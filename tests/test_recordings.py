"""Binning, the K-pairwise fit and the checks: forms of input, and mistakes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import isinglit as il
from isinglit.recordings.potential import KPairwiseModel


def bursts(n_bins, n_units, seed=0):
    rng = np.random.default_rng(seed)
    gain = rng.choice([1, 15], (n_bins, 1), p=[0.95, 0.05])
    return 1 * (
        rng.random((n_bins, n_units))
        < gain * np.linspace(0.003, 0.01, n_units)
    )


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.integers(-5000, 5000), min_size=1),
    st.integers(1, 50),
    st.sampled_from([0, 3600, 1_700_000_000]),
)
def test_seconds_are_binned_as_whole_milliseconds_are(ticks, width, origin):
    ticks = np.add(ticks, 1000 * origin)
    table = il.bin_spikes([ticks / 1000], width / 1000)
    bins = np.unique(ticks // width)
    assert np.array_equal(np.flatnonzero(table[0]), bins - bins[0])
    assert len(table) == bins[-1] - bins[0] + 1


def test_forms_of_spike_times_agree():
    trains = {"a": [0.31, 0.05], "b": [0.12], "silent": []}
    labels = pd.Categorical(["b", "a", "a"], categories=list(trains))
    table = il.bin_spikes(trains, 0.1)
    assert table.sum().tolist() == [2, 1, 0]
    assert table.equals(il.bin_spikes([0.12, 0.31, 0.05], 0.1, units=labels))
    assert len(il.bin_spikes(trains, 0.1, start=0, stop=0.35)) == 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: il.bin_spikes([0.1, 0.2], 0.1), "units="),
        (lambda: il.bin_spikes([[0.1, np.nan]], 0.1), "finite"),
        (lambda: il.bin_spikes([[0.1]], 0), "width"),
        (lambda: il.bin_spikes([[], []], 1), "no spikes"),
        (lambda: il.bin_spikes([1, 2], 1, units=["a"]), "each of 2 spikes"),
        (lambda: il.bin_spikes([[1]], 1, start=5, stop=2), "no whole bin"),
        (lambda: il.bin_spikes([[1]], 1, observed={7: (0, 1)}), "7"),
        (lambda: il.bin_spikes([[0, 3e9]], 1e-4), "same unit"),
        (lambda: il.fit_k_pairwise([[0], [1]]), "two columns"),
        (lambda: KPairwiseModel(np.zeros((2, 2)), potential=[0]), "0 to 2"),
        (lambda: il.check_recording(il.chain(2, 1), [[1, 1]]), "three units"),
        (lambda: il.check_recording(il.chain(3, 1), [[1, 1, 1]]), "40 bins"),
        (lambda: il.check_recording(bursts(9, 3), il.chain(3, 1)), "Fit or"),
    ],
)
def test_mistakes_name_their_cause(call, cause):
    with pytest.raises((ValueError, TypeError, MemoryError), match=cause):
        call()


def test_a_fit_past_enumeration_fires_as_the_data_do():
    fired, n = bursts(20_000, 40), 60_000
    drawn = il.fit_k_pairwise(fired).model.sample(n, 0) > 0

    def events(x):
        return np.r_[
            x.sum(axis=0), np.bincount(x.sum(axis=1), minlength=41)
        ] / len(x)

    seen = events(fired)
    assert np.all(abs(events(drawn) - seen) < 4 * np.sqrt(2 * seen / n) + 1e-4)


def test_counts_stand_for_repeated_rows():
    fired = bursts(20_000, 8)
    rows, counts = np.unique(fired, axis=0, return_counts=True)
    whole, short = (
        il.fit_k_pairwise(fired),
        il.fit_k_pairwise(rows, counts=counts),
    )
    assert_allclose(
        short.model.log_prob(rows), whole.model.log_prob(rows), atol=0.01
    )
    a = il.check_recording(whole, fired, temperatures=[])
    b = il.check_recording(whole, rows, counts=counts, temperatures=[])
    assert_allclose(a.triplets.observed, b.triplets.observed, atol=1e-8)
    apart = abs(a.information.share - b.information.share)
    assert (apart < 2 * a.information.std_error).all()


def test_weights_undo_a_biased_selection():
    fired = bursts(60_000, 6)
    kept = fired.any(axis=1) | (np.arange(len(fired)) % 10 == 0)
    weights = np.where(fired[kept].any(axis=1), 1, 10)
    fit = il.fit_k_pairwise(fired[kept], sample_weight=weights)
    assert_allclose((1 + fit.model.means()) / 2, fired.mean(axis=0), rtol=0.05)
    check = il.check_recording(fit, fired[kept], sample_weight=weights)
    assert_allclose(
        check.counts.observed[0], 1 - fired.any(axis=1).mean(), atol=0.002
    )


def test_a_true_model_passes_with_gaps_and_independence_captures_nothing():
    rng = np.random.default_rng(0)
    truth = KPairwiseModel(
        np.zeros((8, 8)), -0.8, potential=[1, 0, 0, 1, 2, 2, 1, 0, 0]
    )
    rows = truth.sample(20_000, rng)
    gapped = np.where(rng.random(rows.shape) < 0.2, np.nan, rows)
    check = il.check_recording(truth, gapped)
    assert check.counts.gap.abs().max() < 4
    assert (
        abs(check.information.share - 1) < 4 * check.information.std_error
    ).all()
    plain = il.IsingModel(np.zeros((8, 8)), np.arctanh(rows.mean(axis=0)))
    assert_allclose(
        il.check_recording(plain, rows).information.share, 0, atol=1e-6
    )


def test_the_potential_is_never_dropped(tmp_path):
    model = KPairwiseModel(
        np.zeros((2, 2)), names=["a", "b"], potential=[0, 1, 0]
    )
    copy = pickle.loads(pickle.dumps(model))
    assert copy.names == model.names and copy.entropy() == model.entropy()
    with pytest.raises(TypeError, match="potential"):
        model.save(tmp_path / "model.json")
    with pytest.raises(TypeError):
        il.total_variation(model, model)
