"""Plots draw what they are given, at every size, and keep names as text."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import sparse

import isinglit as il
from isinglit.plots.labels import short_labels
from isinglit.plots.measures import plot_centrality
from isinglit.plots.networks import plot_matrix, plot_network

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def chain(count):
    values = np.resize([0.5, -0.3], count - 1)
    return sparse.diags_array(
        [values, values], offsets=[1, -1], shape=(count, count)
    )


@pytest.mark.parametrize("plot", [plot_network, plot_matrix])
@pytest.mark.parametrize(
    "couplings", [np.zeros((1, 1)), np.zeros((3, 3)), chain(2), chain(400)]
)
def test_extreme_models_draw_on_the_axes_given(plot, couplings):
    ax = plt.subplots()[1]
    assert plot(couplings, ax=ax) is ax
    ax.figure.canvas.draw()


@pytest.mark.parametrize("plot", [plot_network, plot_matrix])
def test_names_that_look_like_tex_are_drawn_as_text(plot):
    names = ["$a_b_c$", r"$\nosuch$", r"\$x$ $y^", "50% & #1"]
    plot(chain(4), names).figure.canvas.draw()  # as TeX, these would raise


def test_a_hundred_long_names_are_legible_and_apart():
    ax = plot_network(chain(100), [f"SENATOR {k} (D MA)" for k in range(100)])
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert len(boxes) == 100 and ax.texts[0].get_fontsize() >= 7
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_each_edge_joins_its_spins_and_shows_its_sign():
    points = [[0, 0], [1, 0], [1, 1]]
    negative, positive = plot_network(chain(3), positions=points).collections
    np.testing.assert_allclose(positive.get_segments()[0][[0, -1]], points[:2])
    np.testing.assert_allclose(negative.get_segments()[0][[0, -1]], points[1:])
    assert positive.get_color()[0, 2] > positive.get_color()[0, 0]  # blue
    assert (
        negative.get_linestyle()[0][1] and not positive.get_linestyle()[0][1]
    )


def test_the_legend_says_when_edges_are_left_out():
    legend = plot_network(1 - np.eye(20)).get_legend()
    assert legend.get_title().get_text() == "the strongest 60 of 190 couplings"


def test_a_huge_layout_is_refused():
    with pytest.raises(ValueError, match="limited to 3,000 spins"):
        plot_network(chain(100_000))


def questions(count, rng):
    words = [
        "often",
        "feel",
        "worry",
        "about",
        "sleep",
        "people",
        "difficult",
        "to",
        "plans",
        "my",
        "a",
    ]
    return [
        f"{k}. " + " ".join(rng.choice(words, rng.integers(2, 10)))
        for k in range(count)
    ]


def curves(ax):
    """Each edge in pixels, finely sampled."""
    for lines in ax.collections:
        for curve in map(ax.transData.transform, lines.get_segments()):
            steps = np.linspace(0, len(curve) - 1, 500)
            yield np.transpose(
                [np.interp(steps, range(len(curve)), x) for x in curve.T]
            )


@pytest.mark.parametrize("seed", range(3))
def test_fifty_questions_hide_neither_one_another_nor_an_edge(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(
        rng.normal(size=(50, 50)) * (rng.random((50, 50)) < 0.1), 1
    )
    ax = plot_network(
        upper + upper.T, questions(50, rng), rings=rng.random(50)
    )
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert ax.texts[0].get_fontsize() >= 7
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert len(list(curves(ax))) == np.count_nonzero(upper)
    for curve in curves(ax):
        under = np.array([box.count_contains(curve) for box in boxes])
        length = np.hypot(*np.diff(curve, axis=0).T).sum() * 72 / ax.figure.dpi
        assert np.count_nonzero(under) == 2
        assert (1 - under.sum() / len(curve)) * length > 12


WORDS = st.sampled_from(
    ["did you feel ", "at home ", "not ", "x" * 40, "é_", "?"]
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(WORDS, max_size=9).map("".join).map(str.strip),
        min_size=1,
        max_size=8,
        unique=True,
    )
)
def test_distinct_names_get_distinct_labels(names):
    assert len(set(short_labels(names, len(names)))) == len(names)


def test_a_name_that_fits_keeps_its_negation():
    names = [f"Am not interested in {x}" for x in ["abstract ideas", "art"]]
    assert short_labels(names, 2) == names


def test_groups_positions_and_rings_are_matched_by_name():
    names, long = list("abc"), "Posttraumatic {} symptom cluster".format
    ax = plot_network(
        chain(3),
        names,
        Figure().subplots(),
        groups=pd.Series(
            {"c": long("one"), "a": long("two"), "b": long("two")}
        ),
        positions=pd.DataFrame({"x": [2, 1, 0], "y": [5, 7, 5]}, list("cba")),
        rings={"b": 0.5, "c": -0.2, "a": 1},
    )
    boxes = [text.get_bbox_patch() for text in ax.texts]
    a, b, c = (box.get_facecolor() for box in boxes)
    assert a == b != c
    assert [t.get_position() for t in ax.texts] == [(0, 5), (1, 7), (2, 5)]
    assert [box.get_path_effects()[0].share for box in boxes] == [1, 0.5, 0]
    assert long("one") in [t.get_text() for t in ax.get_legend().texts]


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_rings_are_drawn_in_every_format(suffix, tmp_path):
    ax = plot_network(chain(3), rings=[0, 0.5, 1])
    ax.figure.savefig(tmp_path / f"a.{suffix}", bbox_inches="tight")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"groups": {"a": 1, "b": 2}}, "'c'"),
        ({"groups": [1, None, 2]}, "no group for 'b'"),
        (
            {"groups": {"x": ["a", "b"], "y": ["b", "c"]}},
            "more than one group",
        ),
        ({"positions": [[0, 0], [1, 1], [np.nan, 0]]}, "finite"),
        ({"rings": [10, 50, 90]}, "at most 1"),
        ({"max_edges": -1}, "negative"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        plot_network(chain(3), list("abc"), **options)


def test_networks_side_by_side_share_places_and_scale():
    a = il.IsingModel(il.chain(3, [0.8, 0.4]).couplings, names=list("abc"))
    b = il.IsingModel(il.chain(3, [0.4, 0.1]).couplings, names=list("cba"))
    left, right = il.plot_networks({"$a_b_c$": a, "b": b})
    left.figure.canvas.draw()
    for one, other in zip(left.texts, right.texts, strict=True):
        assert one.get_position() == other.get_position()
    first, second = left.collections[0], right.collections[0]
    assert first.get_linewidth()[0] == second.get_linewidth()[1]  # both 0.4
    assert_allclose(first.get_segments()[0], second.get_segments()[1])
    same = il.plot_difference(
        a, b, Figure(left.figure.get_size_inches() / [2, 1]).subplots()
    )
    assert [t.get_text() for t in same.get_legend().texts] == ["+0.7"]


def test_one_law_under_two_codings_has_no_difference():
    rows = pd.DataFrame(
        il.chain(3, 0.6).sample(300, rng=0) > 0, columns=list("abc")
    )

    def fit(order):
        labels = pd.Categorical(
            np.where(rows.a, "red", "blue"), order, ordered=True
        )
        return il.fit_pseudolikelihood(rows.assign(a=labels))

    ax = il.plot_difference(fit(["red", "blue"]), fit(["blue", "red"]))
    assert all(abs(float(t.get_text())) < 1e-3 for t in ax.get_legend().texts)


def test_networks_of_other_spins_are_refused():
    a, b = (il.IsingModel(chain(2), names=list(n)) for n in ["ab", "ac"])
    with pytest.raises(ValueError, match="'b', 'c'"):
        il.plot_networks([a, b])


def test_centralities_of_two_groups_are_matched_by_name():
    a = pd.DataFrame({"strength": [1, 3], "positive": "yes"}, ["$x_y_z$", "b"])
    (ax,) = plot_centrality({"a": a, "_b": a[::-1].assign(strength=[5, 2])})
    ax.figure.canvas.draw()
    assert ax.get_yticklabels()[0].get_text() == "b"
    assert [list(x.get_xdata()) for x in ax.lines[:2]] == [[3, 1], [5, 2]]
    assert len(ax.get_legend().texts) == 2


def test_the_rows_of_a_frame_are_matched_to_its_columns():
    J = chain(3).toarray()
    frame = pd.DataFrame(J, list("cab"), list("cab")).sort_index()
    assert_allclose(plot_matrix(frame).images[0].get_array(), J)
    found, expected = (plot_network(x, list("cab")) for x in (frame, J))
    assert found.get_legend().get_title().get_text() == "2 couplings"
    assert [t.get_position() for t in found.texts] == [
        t.get_position() for t in expected.texts
    ]
