"""Tables, as arrays and frames, become the right spins or a clear error."""

import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import isinglit as il
from isinglit.data.repeats import merge_repeats
from isinglit.data.spins import as_spins

quick = settings(derandomize=True, deadline=None, max_examples=60)
tables = arrays(
    np.int8,
    array_shapes(min_dims=2, max_dims=2, max_side=70),
    elements=st.integers(-1, 1),
)
PAIRS = [(0, 1), (1, 2), (-1, 1), (False, True), ("No", " yes"), ("0", "1.0")]
PAIRS += [("disagree", "agree"), (-0.5, 0.5), ("female", "male"), ("(1)", 1)]
TRUTH = np.random.default_rng(0).choice(np.int8([-1, 1]), (40, 3))
ON = TRUTH > 0


@quick
@given(tables, st.sampled_from(PAIRS), st.sampled_from([None, np.nan, "NA"]))
def test_any_coding_gives_the_same_spins(spins, pair, gap):
    spins = np.c_[spins, np.resize([-1, 1], len(spins))]
    spins = np.r_[spins, -spins[:1]]
    cells = np.array([pair[0], gap, pair[1]], object)[spins + 1].tolist()
    table = as_spins(cells)
    assert_array_equal(table.spins, spins)
    assert table.has_missing == (spins == 0).any()
    model = il.IsingModel(np.zeros((spins.shape[1],) * 2), coding=table.coding)
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.json"))
        coding = il.load(path).coding
    assert coding == table.coding
    assert_array_equal(as_spins(cells[-1], coding=coding).spins, spins[-1:])


CONTAINERS = {
    "bool": ON,
    "uint8": ON.astype(np.uint8) * 255,
    "int8 extremes": np.where(ON, 127, -128).astype(np.int8),
    "float16": ON.astype(np.float16),
    "big-endian": ON.astype(">i4"),
    "fortran": np.asfortranarray(TRUTH),
    "strided": np.repeat(TRUTH, 2, axis=1)[:, ::2],
    "bytes": np.where(ON, b"y", b"n"),
    "masked": np.ma.masked_array(TRUTH),
    "records": np.rec.fromarrays(ON.T),
    "dict": dict(zip("abc", ON.T, strict=True)),
    "records of dicts": pd.DataFrame(ON).to_dict("records"),
    "arrow": pa.table(dict(zip("abc", ON.T, strict=True))),
    "polars": pl.DataFrame(np.where(ON, "yes", "no")),
    "csr": sparse.csr_matrix(ON),
    "coo": sparse.coo_array(ON * 1.0),
    "dok": sparse.dok_array(ON * 1),
    "mixed": pd.DataFrame(ON).astype({0: int, 1: float}),
    **{
        kind: pd.DataFrame(ON).astype(kind)
        for kind in ["boolean", "Int8", "Float64", "category", "string"]
    },
    "pandas sparse": pd.DataFrame(ON * 1).astype(pd.SparseDtype(int, 0)),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_containers(kind):
    table = as_spins(CONTAINERS[kind])
    assert_array_equal(table.spins, TRUTH, strict=True)
    assert table.spins.flags.c_contiguous and table.spins.flags.writeable
    assert not table.has_missing


def test_masked_cells_are_missing():
    hidden = np.eye(*TRUTH.shape, dtype=bool)
    table = as_spins(np.ma.masked_array(ON, hidden))
    assert_array_equal(table.spins, TRUTH * ~hidden)


def test_an_ordered_categorical_keeps_its_order_even_if_constant():
    kind = pd.CategoricalDtype(["small", "large"], ordered=True)
    frame = pd.DataFrame({"a": ["small", "large"], "b": "small"}, dtype=kind)
    table = as_spins(frame)
    assert_array_equal(table.spins, [[-1, -1], [1, -1]])
    again = as_spins(frame.astype(str), coding=table.coding)
    assert_array_equal(again.spins, table.spins)


@pytest.mark.parametrize(
    "other, spin", [([0, 1], 1), ([1, 2], -1), ([-1, 1], 1), ([2, 2], -1)]
)
def test_a_constant_column_takes_the_tables_coding(other, spin):
    assert (as_spins(np.c_[other, [1, 1]]).spins[:, 1] == spin).all()


def test_new_data_are_matched_by_name():
    frame = pd.DataFrame(ON + 1, columns=list("abc"))
    coding = as_spins(frame).coding
    for data in [frame.assign(id=range(40)).iloc[:, ::-1], ON + 1]:
        assert_array_equal(as_spins(data, coding=coding).spins, TRUTH)
    assert_array_equal(
        as_spins(frame.iloc[3], coding=coding).spins, TRUTH[3:4]
    )
    for data, message in [
        (frame[["a", "b"]], "lack 'c'"),
        (TRUTH, r"holds -1, 1, but the model codes it as 1 \(-1\)"),
        (TRUTH[:, :2], "2 columns, but the model has 3"),
        (frame - 1, r"'a' holds 0, 1, but the model codes it as 1 \(-1\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            as_spins(data, coding=coding)


@pytest.mark.parametrize(
    "data, message",
    [
        ([], "empty"),
        (np.empty((0, 3)), "empty"),
        (pd.DataFrame(index=range(3)), "empty"),
        (np.full((3, 2), np.nan), "every cell is missing"),
        ([0, 1, 1], "two-dimensional"),
        (np.ones((2, 2, 2)), "two-dimensional"),
        ([[0, 1], [1]], "same length"),
        (np.int8([[1, 1], [1, 0], [1, -1]]), "column 1 has 3"),
        (sparse.csr_array([[1, 1], [1, 0], [1, 2]]), "column 1 has 3"),
        ([[0.0], [0.5], [1.0]], "column 0 has 3"),
        ([[0, 1], [np.inf, 0]], "column 0 holds infinity"),
        ({"id": range(40), "a": ON[:, 0]}, "'id' has 40 .*identifier"),
        ({"mood": np.arange(40) % 5}, "'mood' has 5 .*cut-off"),
        (pd.DataFrame(ON, columns=list("aba")), "duplicate column names: 'a'"),
    ],
)
def test_bad_tables(data, message):
    with pytest.raises(ValueError, match=message):
        as_spins(data)


@pytest.mark.parametrize(
    "weights, message",
    [
        ([1, 1], "each of the 3 rows"),
        ([1, -1, 1], "-1.0 for row 1"),
        ([1, 1, np.nan], "nan for row 2"),
        ([0, 0, 0], "zero for every row"),
        (list("abc"), "must be numbers"),
        (pd.Series([1, 2, 3], [7, 1, 0]), "does not match"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        as_spins(pd.DataFrame(TRUTH[:3]), weights)


@pytest.mark.parametrize("scale", [1e-300, 0.37, 1, 3000])
def test_the_scale_of_relative_weights_does_not_matter(scale):
    weights = as_spins(TRUTH[:3], scale * np.array([1, 2, 3])).weights
    assert_allclose(weights, np.array([1, 2, 3]) * 6 / 14)


@pytest.mark.parametrize("low", [-1, 0])
def test_a_memory_map_is_not_copied(tmp_path, low):
    cells = np.tile(np.where(ON, 1, low).astype(np.int8), (2500, 60))
    np.save(tmp_path / "rows.npy", cells)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    tracemalloc.start()
    spins = as_spins(mapped).spins
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < cells.nbytes / 5
    for rows in [slice(5, 90), np.array([99_999, 3, 3])]:
        assert_array_equal(spins[rows], np.where(cells[rows] > 0, 1, -1))
        assert spins[rows].flags.writeable and spins[rows].dtype == np.int8


def test_a_huge_sparse_matrix_stays_sparse():
    spins = as_spins(sparse.eye_array(70_000, 2_000, dtype=bool)).spins
    assert not isinstance(spins, np.ndarray)
    assert_array_equal(spins[np.array([7])][0], 2 * (np.arange(2000) == 7) - 1)


@quick
@given(tables)
def test_merging_keeps_each_rows_total_weight(spins):
    spins = np.tile(spins, (2, 1))
    weights = np.arange(len(spins), dtype=float)
    rows, summed, index = merge_repeats(spins, weights)
    assert_array_equal(rows[index], spins)
    assert len(rows) == len(np.unique(spins, axis=0))
    for row, total in zip(rows, summed, strict=True):
        assert total == weights[(spins == row).all(axis=1)].sum()


def test_merging_foresees_repeats_that_its_sample_barely_shows():
    spins = np.random.default_rng(0).choice(np.int8([-1, 1]), (200_000, 16))
    assert len(merge_repeats(spins, np.ones(len(spins)))[0]) <= 2**16


@pytest.mark.parametrize(
    "no, yes",
    [
        ("Unchecked", "Checked"),
        ("Not selected", "Selected"),
        ("Dislike", "Like"),
        ("Non-smoker", "Current smoker"),
        ("Nonsmoker", "Smoker"),
        ("Incomplete", "Completed"),
        ("Undetectable", "Detected"),
        ("Painless", "Pain"),
        ("Doesn't apply to me", "Applies"),
        ("Without", "With"),
        ("(2) No", "(1) Yes"),
        ("2 = Disagree", "1 = Agree"),
        ("No, never", "Yes, but not lately"),
        ("Nee", "Ja"),
        ("\N{MINUS SIGN}", "+"),
        ("✗", "✓"),
    ],
)
def test_the_negated_label_is_the_no(no, yes):
    column = np.where(ON[:, 0], yes, no)
    listed = pd.Categorical(column, [yes, no], ordered=True)
    table = as_spins({"a": column, "b": listed})
    assert_array_equal(table.spins, TRUTH[:, [0, 0]])
    assert table.coding.conventions() == {}


def test_a_dash_is_an_answer_only_beside_a_plus():
    tests = {"a": ["+", "-", ""], "b": ["-", "-", "-"], "c": ["1", "-", "0"]}
    table = as_spins(tests)
    assert table.spins.T.tolist() == [[1, -1, 0], [-1, -1, -1], [1, 0, -1]]
    alone = as_spins([["-", "-", "-"]], coding=table.coding)
    assert alone.spins.tolist() == [[-1, -1, 0]]


def test_nulls_in_arrow_and_polars_are_gaps():
    cells = {
        "a": [True, None, False],
        "b": [0, 1, None],
        "c": [None, "y", "n"],
    }
    for data in pa.table(cells), pl.DataFrame(cells):
        table = as_spins(data)
        assert table.spins.T.tolist() == [[1, 0, -1], [-1, 1, 0], [0, 1, -1]]
        assert table.names == tuple("abc")


@pytest.mark.parametrize(
    "low, high, message",
    [
        (-99, 0, "'odd' holds -99.*missing="),
        (1, 9, "'odd' holds 9"),
        (98, 99, "'odd' holds 98, 99"),
        ("No", "Prefer not to say", "'odd' holds 'prefer not to say'"),
        (None, "x", "'odd' holds only 'x' and blanks"),
        (np.nan, 1, "'odd' holds only 1 and blanks"),
    ],
)
def test_a_frame_with_a_value_that_is_no_answer(low, high, message):
    frame = pd.DataFrame(ON * 1).assign(odd=np.where(ON[:, 0], high, low))
    with pytest.raises(ValueError, match=message):
        as_spins(frame)
    frame["odd"] = pd.Categorical(frame.odd, ordered=True)
    assert as_spins(frame).spins.shape == (40, 4)


def test_honest_codings_may_be_mixed():
    pairs = [(0, 1), (0, 1), (1, 2), (-1, 1), (0, 10), (10, 20), (7, 7)]
    as_spins(np.array(pairs).T[ON[:, 0] * 1])
    as_spins(np.where(ON, 9, 1))
    votes = pd.DataFrame(ON * 1.0).assign(unanimous=1.0)
    as_spins(votes.mask(np.random.default_rng(0).random((40, 4)) < 0.3))


def test_a_table_on_its_side_gets_a_hint():
    raster = np.random.default_rng(0).random((60, 2000)) < 0.1
    with pytest.raises(ValueError, match="transpose"):
        as_spins(raster)
    as_spins(raster.T)
    as_spins(raster[:, :500])
    as_spins(pd.DataFrame(raster).add_prefix("gene"))


def test_a_series_of_weights_is_matched_by_its_index():
    frame = pd.DataFrame(TRUTH[:3], index=list("cab"))
    given = pd.Series([1, 2, 3, 4], list("abcd"))
    assert as_spins(frame, counts=given).weights.tolist() == [3, 1, 2]
    assert_allclose(as_spins(frame, given).weights, np.r_[3, 1, 2] * 6 / 14)
    with pytest.raises(ValueError, match="whole numbers.*sample_weight"):
        as_spins(frame, counts=given / 2)


def test_a_table_is_lined_up_with_another_coding():
    frame = pd.DataFrame({"side": np.where(ON[:, 0], "b", "a"), "q": ON[:, 1]})
    backwards = pd.Categorical(frame.side, ["b", "a"], ordered=True)
    ours = as_spins(frame)
    theirs = as_spins(frame.assign(side=backwards).iloc[:, ::-1])
    assert_array_equal(as_spins(theirs, coding=ours.coding).spins, ours.spins)
    renamed = as_spins(frame.replace({"a": "x", "b": "y"}))
    with pytest.raises(ValueError, match="'side' is coded as"):
        as_spins(renamed, coding=ours.coding)
