"""Plots draw what they are given, at every size, and keep names as text."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import sparse

from isinglit.plots.networks import plot_matrix, plot_network

pytestmark = pytest.mark.filterwarnings("error")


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
