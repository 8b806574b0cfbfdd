"""Centralities, communities and threshold shifts, against independent answers."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import isinglit as il
from isinglit.model import centrality
from isinglit.model.centrality import centralities, find_communities
from isinglit.model.interventions import shift_thresholds

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def test_the_four_measures_are_qgraphs():
    """The expected values are those of `centrality_auto` in qgraph 1.9.8."""
    J = np.round(np.sin(np.outer(range(1, 9), range(1, 9))) / 2, 2)
    J[(abs(J) < 0.3) | np.eye(8, dtype=bool)] = 0
    expected = {
        "strength": [2.13, 1.44, 1.58, 1.78, 2.13, 2.16, 1.71, 1.69],
        "expected_influence": [
            0.41,
            1.44,
            -0.08,
            0.12,
            0.19,
            -2.16,
            0.79,
            0.03,
        ],
        "closeness": np.array(
            [49031, 42926, 42083, 44178, 48875, 50005, 44556, 43223]
        )
        / 1e6,
        "betweenness": [2, 1, 1, 1, 1, 2, 2, 1],
    }
    for couplings in J, sparse.csr_array(J):
        for name, found in centralities(couplings).items():
            assert_allclose(found, expected[name], atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_bridges_and_broken_graphs_by_listing_every_path(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.choice([0, 0.5, -0.25], (9, 9), p=[0.7, 0.2, 0.1]), 1)
    J, groups = upper + upper.T, np.arange(9) % 3
    graph = nx.from_numpy_array(np.divide(1, abs(J), out=0 * J, where=J != 0))
    passed, total, reached = np.zeros((3, 9))
    for i, j in combinations(range(9), 2):
        if groups[i] != groups[j] and nx.has_path(graph, i, j):
            paths = list(nx.all_shortest_paths(graph, i, j, "weight"))
            total[[i, j]] += nx.path_weight(graph, paths[0], "weight")
            reached[[i, j]] += 1
            for path in paths:
                passed[path[1:-1]] += 1 / len(paths)
    found = centralities(J, groups=groups)
    assert_allclose(found["bridge_betweenness"], passed)
    assert_allclose(found["bridge_closeness"] * total, reached**2 / 6)
    closeness = nx.closeness_centrality(graph, distance="weight")
    assert_allclose(8 * found["closeness"], list(closeness.values()))


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_network_without_edges(count, form):
    J = form(np.zeros((count, count)))
    assert not np.any(list(centralities(J, groups=np.arange(count)).values()))
    assert find_communities(J).tolist() == list(range(count))


def test_only_the_measures_asked_for_are_computed(monkeypatch):
    monkeypatch.setattr(centrality, "_sizes", None)
    assert list(centralities(1 - np.eye(3), ["strength"])) == ["strength"]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"measures": ["degree"]}, "no measure 'degree'"),
        ({"measures": ["bridge_strength"]}, "need groups"),
        ({"groups": ["x"] * 3}, "two groups"),
        ({"groups": {"a": 0, "b": 1}}, "'c'"),
    ],
)
def test_a_bad_request_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        il.IsingModel(1 - np.eye(3), names=list("abc")).centrality(**options)


@pytest.mark.parametrize("shift, spin", [(-np.inf, -1), (np.inf, 1)])
def test_an_infinite_shift_on_a_long_chain_is_conditioning(shift, spin):
    model = il.IsingModel(il.chain(60, 0.7).couplings, np.linspace(-1, 1, 60))
    rest = (1 + model.condition({20: spin}).means()).sum() / 2
    found = shift_thresholds(model, shift).loc[20]
    assert_allclose(found.new_count, rest + (spin > 0))


def test_an_item_that_is_never_drawn_still_has_an_effect():
    ring = 0.3 * (1 - np.eye(3))
    small = il.IsingModel(ring, [-9, 0, 0])
    large = il.IsingModel(
        sparse.block_diag([sparse.csr_array(ring)] * 11), [-9, 0, 0] * 11
    )
    found = shift_thresholds(large, np.inf, n_draws=20_000).loc[0]
    exact = shift_thresholds(small, np.inf).change[0]
    assert abs(found.change - exact) < 4 * found.standard_error < 0.2


@pytest.mark.parametrize("field", [10, 17, 25])
def test_an_effect_that_rounding_would_spoil_is_nan(field):
    change = il.chain(3, 0.5, [field, 0, 0]).what_if(-np.inf).change
    exact = -np.sum(np.tanh(0.5) ** np.arange(3))
    assert_allclose(change[0], exact if field == 10 else np.nan, rtol=1e-4)
    assert change[1:].notna().all()
