"""Files, as people save them, are read right or refused with a reason."""

import gzip
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from isinglit import fit_tree, read_spins
from isinglit.data.spins import as_spins

PLAIN = "a,b,c\n1,0,1\n0,0,1\n1,1,0\n0,1,1\n"
SPINS = [[1, -1, 1], [-1, -1, 1], [1, 1, -1], [-1, 1, 1]]
FRAME = pd.DataFrame(np.equal(SPINS, 1) * 1, columns=list("abc"))
SAVED = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", " "),
    "aligned": " " + PLAIN.replace(",", "   ").replace("\n", " \n "),
    "padded": PLAIN.replace(",", " , "),
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "no last newline": PLAIN.strip(),
    "blank lines": "\n" + PLAIN.replace("\n", "\n\n"),
    "empty rows": PLAIN.replace("\n", "\n,,\n"),
    "trailing separators": PLAIN.replace("\n", ",,\n"),
    "title": "Survey of 2020\n\n" + PLAIN,
    "padded title": '"Survey, wave 2",,\n,,\n' + PLAIN,
    "comment": "# made by hand, in May, at home, twice\n" + PLAIN,
    "numpy header": "# " + PLAIN,
    "two headers": PLAIN.replace("\n", "\nAsleep?,Awake?,Calm?\n", 1),
    "three headers": PLAIN.replace(
        "\n",
        '\n"Asleep,\nat night?",Awake?,Calm?\n{"Id":1},{"Id":2},{"Id":3}\n',
        1,
    ),
    "signs": PLAIN.replace("1", "+").replace("0", "-"),
    "excel hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "words": PLAIN.replace("1", "Yes").replace("0", "no").replace("Y", "y", 1),
    "decimal commas": (FRAME * 1.0).to_csv(index=False, sep=";", decimal=","),
    "minus one": PLAIN.replace("0", "-1"),
    "typeset minus": PLAIN.replace("0", "\N{MINUS SIGN}1"),
    "trailing minus": PLAIN.replace("0", "1-"),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "pandas index": FRAME.to_csv(),
    "r row names": FRAME.set_axis(list("wxyz")).to_csv(index_label=False),
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="data.csv", **options):
        raw = text.encode() if isinstance(text, str) else text
        (tmp_path / name).write_bytes(raw)
        return read_spins(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(read, way):
    text = SAVED[way]
    for frame in [read(text), read(gzip.compress(text.encode()), "a.csv.gz")]:
        assert list(frame) == list("abc")
        assert_array_equal(as_spins(frame).spins, SPINS)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    arrays(
        np.int8,
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=9),
        elements=st.integers(-1, 1),
    ),
    st.sampled_from(
        [("0", "", "1"), ("-1", "NA", "1"), ("1", "", "2"), ("n", "?", "y")]
    ),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_round_trip(tmp_path_factory, spins, labels, mark, header):
    spins = spins[spins.any(axis=1)]
    spins = np.r_[spins, np.outer([1, -1, 1, -1], [1] * spins.shape[1])]
    frame = pd.DataFrame(np.array(labels)[spins + 1]).add_prefix("q")
    path = tmp_path_factory.mktemp("trip") / "data.txt"
    frame.to_csv(path, sep=mark, header=header, index=False)
    assert_array_equal(as_spins(read_spins(path)).spins, spins)


def test_a_header_of_numbers_is_told_from_data(read):
    assert read(PLAIN.replace("a,b,c", "0,1,2")).shape == (4, 3)
    assert read(PLAIN.replace("a,b,c", "0,1,0")).shape == (5, 3)
    assert read("0,1\n1,1\n0,0\n", header=True).shape == (2, 2)


def test_identifiers_without_a_header_lose_no_row(read):
    text = "".join(f"p{k},{k % 2},{k // 2 % 2}\n" for k in range(20))
    assert read(text, index=0).index.tolist() == [f"p{k}" for k in range(20)]


def test_people_who_answered_nothing_keep_their_place(read):
    frame = read("a,b\n1,0\n,\n0,\n1,1\n,\n")
    assert frame.isna().sum(axis=1).tolist() == [0, 2, 1, 0, 2]
    assert len(read("a,b\n1,0\n0,\n1,1\n,\n,\n")) == 3


def test_workbooks(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(columns=["Notes"]).to_excel(book, sheet_name="about")
        FRAME.to_excel(
            book, sheet_name="one", index=False, startrow=2, startcol=1
        )
        book.sheets["one"]["A1"] = "A title"
    pd.testing.assert_frame_equal(read_spins(path), FRAME, check_dtype=False)
    with pd.ExcelWriter(path, mode="a") as book:
        (FRAME == 0).to_excel(book, sheet_name="two", index=False)
    with pytest.raises(
        ValueError, match="sheet= to choose among 'one', 'two'"
    ):
        read_spins(path)
    assert_array_equal(read_spins(path, sheet="two"), 1 - FRAME)


def test_arrays(tmp_path):
    path = tmp_path / "counts.npy"
    np.save(path, [[0, 3, 7], [2, 0, 8], [1, np.nan, 9]])
    frame = read_spins(path, cutoff=1, exclude=2)
    assert_array_equal(frame, [[0, 1], [1, 0], [1, np.nan]])
    np.save(path, np.int8(SPINS))
    assert_array_equal(read_spins(path), SPINS)
    np.save(path, np.array([[{}, 1]], object))
    with pytest.raises(ValueError, match="counts.npy: .*objects"):
        read_spins(path)


def test_cutoffs(read):
    text = "low,high,sex,age\n1,4,1,20\n3,5,2,30\n4,5,2,41\n"
    with pytest.warns(UserWarning, match="'sex' already has two values"):
        frame = read(text, cutoff={"*": 4, "age": 30})
    assert_array_equal(frame, [[0, 1, 1, 0], [0, 1, 2, 1], [1, 1, 2, 1]])


IDS = "id,q\n" + "".join(f"{k},{k % 5 + 1}\n" for k in range(30))


@pytest.mark.parametrize(
    "text, options, message",
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "empty"),
        (PLAIN, {"exclude": list("abc")}, "empty"),
        (PLAIN, {"exclude": "z"}, "no column 'z' among 'a', 'b', 'c'"),
        (PLAIN.replace("c", "a"), {}, "duplicate column names: 'a'"),
        (PLAIN + "Total,2,3\n", {}, "'total' in line 6"),
        (PLAIN + "1,0,1,1\n", {}, "line 6 has 4 cells"),
        (PLAIN + "1,0,1\n" * 99 + "1,0,1,1\n", {}, "line 105"),
        ("1,0\n0,1\n" * 9 + "1,0,1\n", {}, "line 19 has 3 cells"),
        ("a b c\n1 0 1\n0 1\n", {}, "line 3 has 2 cells"),
        ("a,b\n" + "x,\n,x\n" * 9, {}, "'a' holds only 'x'.*ticks="),
        ("a,b\n1,0\n0,1\n-1,1\n", {}, "'a' has 3 .*missing="),
        (IDS, {"exclude": "id", "cutoff": 40}, "check the cut-off"),
        (IDS, {}, "'id' has 30 .*identifier.*exclude="),
        (IDS, {"cutoff": 3}, "'id' runs from 0 to 29"),
        (IDS, {"exclude": "id"}, "'q' has 5 .*cutoff="),
        (IDS + "30,99\n", {"exclude": "id", "cutoff": 3}, "'q' holds 99"),
        (IDS + "30,dk\n", {"exclude": "id", "cutoff": 3}, "'q' holds 'dk'"),
        (PLAIN.encode("utf-16"), {}, "not utf-8 text.*encoding="),
        (PLAIN, {"encoding": "klingon"}, "unknown encoding"),
        (gzip.compress(PLAIN.encode())[:-9], {"name": "a.gz"}, "ended before"),
        (PLAIN, {"name": "a.gz"}, "a.gz is damaged"),
        (PLAIN, {"name": "a.xlsx"}, "a.xlsx is damaged"),
        (PLAIN, {"name": "a.ods"}, "save it as CSV"),
        *[
            (PLAIN * 20, {"name": f"a.{kind}"}, f"^a.{kind}")
            for kind in ["sav", "dta", "mat", "npz", "parquet", "xpt", "xz"]
        ],
        (PLAIN[:-3], {}, "line 5 has 2 cells.*cut off"),
        ("a,b\n1,1\n-1,-1\n1,-", {}, "line 4 ends before its last cell"),
        ("a,b\nRefused,Refused\n" + "no,yes\nyes,no\n" * 9, {}, "in line 2"),
        ("a,b\n" + "1,0\n1,1\n" * 50 + ",0\n" * 6, {}, "tick box"),
        (PLAIN[:-2], {}, "line 5 ends before its last cell"),
        (PLAIN.replace("0,0,1", "0,1"), {}, "line 3 has 2 cells"),
        (PLAIN, {"positive": "yes"}, "'yes', which no column holds"),
        (PLAIN, {"positive": {"a": 2}}, "names 2, but column 'a' holds 0, 1"),
        (PLAIN, {"positive": [0, 1]}, "both values of column 'a'"),
        ("a,b\n1,0\n2,1\n", {"ticks": "a"}, "a tick box has one value"),
        (PLAIN, {"cutoff": "high"}, "one finite number"),
        ("a;b\n1,250;1\n3;0\n4;1\n", {"cutoff": {"a": 2}}, "decimal="),
        ("a;b\n1.250;1\n300;0\n", {"cutoff": {"a": 900}}, "thousands"),
        ("a,b\n1,0\ninf,1\n3,1\n", {"cutoff": {"a": 2}}, "infinity"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_a_named_encoding(read):
    text = PLAIN.replace("a", "é")
    for encoding in ["cp1252", "utf-16"]:
        frame = read(text.encode(encoding), encoding=encoding)
        assert list(frame) == list("ébc")


RNG = np.random.default_rng(0)
RATINGS = pd.DataFrame(RNG.integers(1, 6, (200, 5)), columns=list("abcde"))
ANSWERS = (RATINGS > 3) * 1


def spins_of(frame):
    return as_spins(frame).spins


def with_gaps(frame, n_rows):
    """The spins of a 0/1 frame, with the top of column a missing."""
    spins = 2 * frame.to_numpy() - 1
    spins[:n_rows, 0] = 0
    return spins


@pytest.mark.parametrize("cutoff", [4, dict.fromkeys("abcde", 4)])
@pytest.mark.parametrize(
    "codes",
    [[98, 99], [8, 9], [7], [77], [-1], [-9, 9], [0], [6], [255], [999.9]],
    ids=str,
)
def test_codes_on_a_scale(read, codes, cutoff):
    given = RATINGS.astype(float)
    given.loc[:5, "a"] = np.resize(codes, 6)
    text = given.to_csv(index=False)
    with pytest.raises(ValueError, match=f"'a' holds {codes[0]}.*missing="):
        read(text, cutoff=cutoff)
    found = read(text, cutoff=cutoff, missing={"a": codes})
    assert_array_equal(spins_of(found), with_gaps(ANSWERS, 6))
    assert_array_equal(read(text, cutoff=4, missing={"a": []}), given >= 4)


@pytest.mark.parametrize(
    "scale",
    [
        [-2, -1, 0, 1, 2],
        [-2, -1, 1, 2, 2],
        [-1, -1, -1, 1, 1],
        [0, 25, 50, 75, 100],
        [1, 2, 4, 5, 5],
        [0, 1, 3, 5, 10],
        [5, 6, 7, 8, 9],
        [0.5, 1.5, 2.5, 3.5, 4.5],
    ],
    ids=str,
)
def test_honest_scales_are_read(read, scale):
    given = RATINGS.map(lambda rating: scale[rating - 1])
    found = read(given.to_csv(index=False), cutoff=scale[3])
    assert_array_equal(found, given >= scale[3])


def test_a_measurement_without_a_header_loses_no_row(read):
    cells = np.random.default_rng(0).normal(size=(100, 4)).round(2)
    text = pd.DataFrame(cells).to_csv(index=False, header=False)
    assert_array_equal(read(text, cutoff=0), cells >= 0)


@pytest.mark.parametrize("kept, code", [(0, -99), (0, 2), (1, -1), (1, 9)])
def test_a_code_in_place_of_an_answer(read, kept, code):
    given = ANSWERS.assign(a=np.where(np.arange(200) < 60, code, kept))
    with pytest.raises(ValueError, match=f"'a' holds {code}.*missing="):
        read(given.to_csv(index=False))
    found = read(given.to_csv(index=False), missing=code)
    assert_array_equal(spins_of(found), with_gaps(ANSWERS.assign(a=kept), 60))


@pytest.mark.parametrize("blank", ["", "-", "NA"])
@pytest.mark.parametrize("tick", ["1", "x", "Yes", "Cough", "TRUE"])
def test_tick_boxes(read, tick, blank):
    text = ANSWERS.assign(a=np.where(ANSWERS.a, tick, blank)).to_csv()
    with pytest.raises(ValueError, match="'a' holds only.*ticks=.*missing="):
        read(text)
    for ticks in "a", "*":
        assert_array_equal(spins_of(read(text, ticks=ticks)), 2 * ANSWERS - 1)
    gappy = spins_of(read(text, missing={"a": []}))
    assert_array_equal(gappy[:, 0], ANSWERS.a)


@pytest.mark.parametrize(
    "low, high", [("Whig", "Tory"), (2, 1), ("Yes", "No"), (1, 0)]
)
def test_the_label_that_is_chosen_is_plus_one(read, low, high):
    given = ANSWERS.assign(a=np.where(ANSWERS.a, high, low))
    found = read(given.to_csv(index=False), positive={"a": high})
    for part in found, found.iloc[::-1].sort_index(), pd.concat([found]):
        assert_array_equal(spins_of(part), 2 * ANSWERS - 1)
    model = fit_tree(found).model
    assert str(model.edges().source_positive[0]) == str(high).lower()
    plain = fit_tree(ANSWERS).model
    assert_array_equal(model.log_prob(given), plain.log_prob(ANSWERS))


def test_one_for_yes_reaches_constant_columns(read):
    wanted = ANSWERS.assign(d=0, e=1)
    found = read((2 - wanted).to_csv(index=False), positive=1)
    assert_array_equal(spins_of(found), 2 * wanted - 1)


@pytest.mark.parametrize("where", ["first", "last"])
@pytest.mark.parametrize("opens, closes", [(9, 10), (9, 90), (1, None)])
def test_stray_quotation_marks(read, where, opens, closes):
    notes = ["note"] + [f"remark {k}" for k in range(200)]
    notes[opens] = '"too long'
    if closes:
        notes[closes] = 'I am 6"'
    rows = zip(notes, ANSWERS.to_csv(index=False).splitlines(), strict=True)
    step = 1 if where == "first" else -1
    text = "\n".join(",".join(row[::step]) for row in rows)
    with pytest.raises(ValueError, match=f"line {opens + 1} opens"):
        read(text, exclude="note")


def test_a_comment_may_run_over_lines(read):
    note = 'Well, I think, on the whole,\nyes, or rather, "no", truly'
    given = ANSWERS.assign(note=np.where(ANSWERS.a, note, ""))
    assert_array_equal(read(given.to_csv(), exclude="note"), ANSWERS)


def test_an_export_with_its_own_columns_and_headers(read):
    given = ANSWERS.replace({0: "No", 1: "Yes"})
    for k in range(8):
        given[f"about{k}"] = [f"R_{k}_{row}" for row in range(200)]
    prompts = given.columns.map("What is {}?".format)
    given.columns = pd.MultiIndex.from_arrays([given.columns, prompts])
    found = read(given.to_csv(index=False), columns=list("abcde"))
    assert_array_equal(spins_of(found), 2 * ANSWERS - 1)


def test_a_question_that_spans_its_options(read):
    top = "Age,Which pets?,,,Smoker\nResponse,Cat,Dog,Cat or dog,Response\n"
    found = read(top + ANSWERS.to_csv(index=False, header=False))
    assert list(found)[:3] == [
        "Age: Response",
        "Which pets?: Cat",
        "Which pets?: Dog",
    ]
    assert_array_equal(found, ANSWERS)


def test_decimal_marks(read):
    given = RATINGS * 500.5
    for mark in ";,":
        text = given.to_csv(index=False, sep=mark, decimal=",")
        assert_array_equal(read(text, cutoff=2000), ANSWERS)
    text = "a;b\n1,250;1\n3;0\n4;1\n"
    for decimal, first in [(",", 0), (".", 1)]:
        options = {"cutoff": {"a": 2}, "missing": {"a": []}}
        assert read(text, decimal=decimal, **options).a[0] == first


def test_a_row_for_each_variable(read, tmp_path):
    found = read(ANSWERS.T.to_csv(header=False), transpose=True)
    pd.testing.assert_frame_equal(found, ANSWERS, check_dtype=False)
    savemat(
        path := tmp_path / "a.mat", {"x": sparse.csc_array(ANSWERS.T * 1.0)}
    )
    with pytest.raises(ValueError, match="transpose=True"):
        read_spins(path)
    assert_array_equal(read_spins(path, transpose=True), ANSWERS)


@pytest.mark.parametrize(
    "name, write",
    [
        *[(f"csv.{x}", ANSWERS.to_csv) for x in ["bz2", "xz", "zip", "tar"]],
        ("parquet", ANSWERS.to_parquet),
        ("feather", ANSWERS.to_feather),
        (
            "xpt",
            lambda path: pyreadstat.write_xport(
                ANSWERS, path, file_format_version=5
            ),
        ),
        ("npz", lambda path: np.savez(path, rate=20, x=ANSWERS)),
        ("mat", lambda path: savemat(path, {"s": {"x": ANSWERS.to_numpy()}})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_formats(tmp_path, name, write):
    write(path := tmp_path / f"a.{name}")
    assert_array_equal(read_spins(path), ANSWERS)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_value_labels(tmp_path, kind):
    given = RATINGS.assign(a=5 - 4 * ANSWERS.a, b=ANSWERS.b + 1)
    given.loc[:9, "a"] = 9
    words = {
        "a": {1: "Yes", 5: "No", 9: "Refused"},
        "b": {1: "Whig", 2: "Tory"},
    }
    path = tmp_path / f"a.{kind}"
    if kind == "sav":
        labelled = {
            "variable_value_labels": words,
            "missing_ranges": {"a": [9]},
        }
        pyreadstat.write_sav(given, path, **labelled)
    else:
        given.to_stata(path, write_index=False, value_labels=words)
        with pytest.raises(ValueError, match="'a' holds 'refused'"):
            read_spins(path, cutoff=4)
    found = read_spins(path, cutoff=4, missing=["Refused"] * (kind == "dta"))
    assert_array_equal(spins_of(found), with_gaps(ANSWERS, 10))
    assert as_spins(found).coding.conventions() == {1: "tory"}
    keys = read_spins(path, columns="d", cutoff=4, index=["b", "c"]).index
    assert keys.levels[0].tolist() == ["Tory", "Whig"]
    assert list(map(str, keys.levels[1])) == list("12345")


def test_formulas_without_values(tmp_path):
    path = tmp_path / "a.xlsx"
    FRAME.assign(d="=A2*B2").to_excel(path, index=False)
    with pytest.raises(ValueError, match="'d' holds formulas with no stored"):
        read_spins(path)
    assert_array_equal(read_spins(path, exclude="d"), FRAME)


@pytest.mark.parametrize(
    "module, name, extra",
    [("pyreadstat", "a.sav", "spss"), ("pyarrow", "a.parquet", "parquet")],
)
def test_a_missing_reader_names_its_extra(
    read, monkeypatch, module, name, extra
):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"isinglit\[{extra}\]"):
        read("", name)


def test_ratings_in_words(read):
    scale = ["Never", "Seldom", "Not sure", "Often", "Always"]
    wanted = ANSWERS.assign(e=0)
    ratings = RATINGS.assign(e=1 + ANSWERS.e)
    text = ratings.map(lambda k: scale[k - 1]).to_csv(index=False)
    with pytest.raises(ValueError, match="scale="):
        read(text, cutoff=4)
    assert_array_equal(read(text, cutoff=4, scale=scale), wanted)

    numbered = RATINGS.map(lambda k: f"{k} - {'abcde'[k - 1]}")
    numbered.loc[:5, "a"] = "6 - Don't know"
    with pytest.raises(ValueError, match="'a' holds .6 - don't know"):
        read(numbered.to_csv(index=False), cutoff=4)
    found = read(numbered.to_csv(index=False), cutoff=4, missing=6)
    assert_array_equal(spins_of(found), with_gaps(ANSWERS, 6))


def test_options_under_a_mostly_empty_row_of_questions(read):
    top = "ID,Pets,,,,\n,Cat,Dog,Fish,Bird,Rat\n"
    found = read(top + ANSWERS.to_csv(header=False), index="ID")
    assert found.columns[1] == "Pets: Dog"
    assert_array_equal(found, ANSWERS)
