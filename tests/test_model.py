"""Properties and edge cases of IsingModel, its samplers and its files."""

import os
import pickle
from inspect import signature
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import isinglit as il
from isinglit.model.exact import all_states
from isinglit.model.glauber import advance

FIXTURES = Path(__file__).parent / "fixtures"
quick = settings(derandomize=True, deadline=None, max_examples=25)


@st.composite
def models(draw):
    d = draw(st.integers(2, 7))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    J = np.triu(rng.normal(size=(d, d)) * (rng.random((d, d)) < 0.6), 1)
    store = draw(st.sampled_from([np.array, sparse.coo_matrix]))
    names = [f"item {i}" for i in range(d)]
    return il.IsingModel(store(J + J.T), rng.normal(size=d), names)


@quick
@given(models())
def test_joint_is_marginal_times_conditional(model):
    rest = model.condition({"item 0": 1})
    x = all_states(rest.n_spins)
    marginal = model.log_prob([[1] + [np.nan] * rest.n_spins])
    joint = model.log_prob(np.insert(x, 0, 1, axis=1))
    assert_allclose(joint, marginal + rest.log_prob(x), atol=1e-10)
    assert_allclose(np.exp(marginal), model.conditional_probability(0))
    assert rest.names == model.names[1:]
    assert type(rest.couplings) is type(model.couplings)


@quick
@given(models())
def test_round_trips(tmp_path_factory, model):
    path = tmp_path_factory.mktemp("saved") / "model.json"
    model.save(path)
    for copy in [
        il.load(path),
        pickle.loads(pickle.dumps(model)),
        il.IsingModel.from_zero_one(*model.to_zero_one(), model.names),
    ]:
        assert copy.names == model.names
        assert type(copy.couplings) is type(model.couplings)
        assert il.total_variation(copy, model) < 1e-12


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_version_one_files_load(kind):
    model = il.load(FIXTURES / f"model_v1_{kind}.json")
    assert sparse.issparse(model.couplings) == (kind == "sparse")
    assert model.edges().coupling.tolist() == [0.5, -0.25]
    assert model.field.tolist() == [0.1, -0.2, 0.0]


def test_labels_survive_conditioning():
    model = il.load(FIXTURES / "model_v1_dense.json")
    rest = model.condition({"tea": "No"})
    assert_allclose(rest.field, [-0.7, 0])
    row = pd.DataFrame({"cups": [1], "café": [True]})
    assert_allclose(rest.log_prob(row), rest.log_prob([[1, 1]]))
    chance = model.conditional_probability("tea", row)
    assert_allclose(chance, (1 + np.tanh(0.6)) / 2)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("no space")

    (path := tmp_path / "model.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        il.chain(3, 0.5).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"field"', '"bias"', "lacks 'field'"),
        ('"target": [1, 2]', '"target": [1, 9]', "outside the 3"),
        ('"target": [1, 2]', '"target": [1]', "differ in length"),
        ("0.5", "NaN", "finite"),
        ("0.5", '"0.5"', "'coupling' must be a list of numbers"),
        ('["no", "yes"]', '["no", "no"]', "two different labels"),
        ('["no", "yes"]', '["no", ["yes"]]', "two different labels"),
        ('"tea", ', "", "list of 3 names"),
        ('"coding": {', '"coding": 3, "x": {', "'coding' must hold"),
    ],
)
def test_damaged_files_are_refused(tmp_path, old, new, cause):
    text = (FIXTURES / "model_v1_dense.json").read_text()
    (path := tmp_path / "model.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"damaged: .*{cause}"):
        il.load(path)


def test_a_model_cannot_change():
    J = 1 - np.eye(2)
    dense, thin = il.IsingModel(J), il.IsingModel(sparse.csr_array(J))
    J *= 2
    assert dense.couplings[0, 1] == 1
    for array in dense.couplings, dense.field, thin.couplings.data:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 5
    with pytest.raises(AttributeError):
        dense.field = np.ones(2)


def test_names_stay_text():
    model = il.IsingModel(1 - np.eye(2), names=["<b>", "\x1b[2J"])
    assert "<td>&lt;b&gt;</td>" in model._repr_html_()
    assert "\x1b" not in repr(model)
    assert model.to_networkx()["<b>"]["\x1b[2J"]["coupling"] == 1


def test_distances_match_spins_by_name():
    p = il.IsingModel(1 - np.eye(2), [1, 0], ["a", "b"])
    q = il.IsingModel(1 - np.eye(2), [0, 1], ["b", "a"])
    assert il.kl_divergence(p, q) < 1e-12


@pytest.mark.parametrize(
    "model",
    [il.chain(1, 0), il.random_dobrushin(50, rng=0), il.curie_weiss(50, 2)],
)
def test_a_seed_gives_the_same_rows_on_any_threads(model):
    drawn = []
    for count in 1, 3:
        with il.use_threads(count):
            drawn.append(model.sample(5000, rng=0))
    assert_array_equal(*drawn)
    assert model.sample(0).shape == (0, model.n_spins)


def test_huge_fields_decide_their_spins():
    field, start = np.array([1e20, -1e3, 50]), np.ones((999, 3), np.int8)
    assert (advance(1 - np.eye(3), field, start, 2, 0) == [1, -1, 1]).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: model.sample(2.5), "whole number"),
        (lambda model: il.gibbs(model, 4, -1), "sweeps"),
        (lambda model: model.condition({0: 2}), "takes -1/"),
        (lambda model: model.condition({3: 1}), "no spin 3"),
        (lambda model: model.condition({0: 1, 1: 1, 2: 1}), "none is left"),
        (lambda model: model.log_prob([[1, -1]]), "2 columns"),
    ],
)
def test_mistakes_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(il.chain(3, 0.5))


ANSWERS = pd.DataFrame(
    (il.chain(3, [0.6, -0.4], 0.3).sample(500, rng=0) > 0) * 1,
    columns=list("abc"),
)


def fitted(data):
    return il.fit_tree(data).model


def test_labelled_parameters_are_matched_by_label():
    J = pd.DataFrame(il.chain(3, [0.5, -0.2]).couplings, *[list("abc")] * 2)
    h = pd.Series({"a": 0.3, "b": -1.0, "c": 0.1})
    for build in il.IsingModel, il.IsingModel.from_zero_one:
        wanted = build(J.to_numpy(), h.to_numpy(), list("abc"))
        for found in [
            build(J.iloc[::-1], h.sort_values()),
            build(J.iloc[:, ::-1], h.to_frame(), list("bca")),
            build(J.to_numpy(), dict(h[::-1]), list("abc")),
        ]:
            assert il.total_variation(found, wanted) < 1e-12
    with pytest.raises(ValueError, match="field's entries lack 'c'"):
        il.IsingModel(J, h[:2])
    assert il.chain(2, 0.1, pd.Series([5, 7], [1, 0])).field.tolist() == [7, 5]


def test_integer_column_labels_are_labels():
    data = ANSWERS.set_axis([1, 2, 3], axis=1)
    model, plain = fitted(data), fitted(ANSWERS)
    assert model.condition({1: 1}).names == ("2", "3")
    assert_allclose(
        model.conditional_probability(2, data.iloc[:, ::-1]),
        plain.conditional_probability("b", ANSWERS),
    )
    with pytest.raises(ValueError, match="no spin 0"):
        model.condition({0: 1})
    with pytest.raises(ValueError, match="lack '3'"):
        model.log_prob(data.set_axis(range(3), axis=1))


def test_a_row_of_ones_and_twos_is_read_the_same_in_any_company():
    model, plain = fitted(ANSWERS + 1), fitted(ANSWERS)
    assert_allclose(model.log_prob([[1, 1, 1]]), plain.log_prob([[0, 0, 0]]))
    drawn = model.sample(50, rng=0)
    wanted = plain.log_prob(np.array(drawn))
    assert (drawn == 1).all(axis=1).any()
    assert_allclose([model.log_prob(row)[0] for row in drawn], wanted)
    assert_allclose(model.log_prob((drawn + 3) // 2), wanted)
    for call in (
        lambda: model.log_prob(np.array(drawn)),
        lambda: model.condition({"a": -1}),
    ):
        with pytest.raises(ValueError, match="codes it as 1"):
            call()


def test_samples_and_results_speak_in_the_datas_labels(tmp_path):
    data = ANSWERS.assign(
        a=np.where(ANSWERS.a, "Whig", "Tory"), c=ANSWERS.c > 0
    )
    fitted(data).save(tmp_path / "model.json")
    model = il.load(tmp_path / "model.json")
    frame, spins = model.sample(99, 0, frame=True), model.sample(99, 0)
    assert frame.dtypes.tolist() == data.dtypes.tolist()
    assert_array_equal(frame == ["Whig", 1, True], spins > 0)
    assert model.edges().source_positive.tolist() == ["Whig", 1]
    assert model.centrality().positive["a"] == "Whig"
    assert model.what_if().positive["a"] == "Whig"
    assert model.to_networkx().nodes["a"]["positive"] == "Whig"
    assert "'Whig' is +1" in repr(model) and "Whig" in model._repr_html_()
    assert list(fitted(ANSWERS).edges()) == ["source", "target", "coupling"]


@pytest.mark.parametrize("distance", [il.total_variation, il.kl_divergence])
def test_one_law_under_two_codings(distance):
    words = ANSWERS.assign(a=np.where(ANSWERS.a, "left", "centre"))
    listed = pd.Categorical(words.a, ["left", "centre"], ordered=True)
    p, q = fitted(words), fitted(words.assign(a=listed).iloc[:, ::-1])
    assert p.couplings[0, 1] * q.couplings[2, 1] < 0
    assert distance(p, q) < 1e-6
    assert distance(fitted(ANSWERS), fitted(ANSWERS + 1)) < 1e-6
    with pytest.raises(ValueError, match="'a' is coded as"):
        distance(p, fitted(ANSWERS))


def test_networkx_measures_use_sizes():
    graph = il.chain(4, [0.5, -0.8, 0.25]).to_networkx()
    assert graph.degree(1, weight="weight") == pytest.approx(1.3)
    assert nx.shortest_path_length(graph, 0, 3, "distance") == 2 + 1.25 + 4
    assert graph.edges[1, 2]["coupling"] == -0.8


def test_plot_takes_the_options_of_plot_network():
    ours = set(signature(il.IsingModel.plot).parameters) - {"self"}
    theirs = set(signature(il.plot_network).parameters)
    assert ours == theirs - {"couplings", "names"}


@pytest.mark.parametrize("n_spins", [6, 40])
def test_the_estimators_scores_agree(n_spins):
    rows = il.chain(n_spins, 0.5, periodic=True).sample(300, rng=0)
    estimator = il.IsingEstimator("pseudolikelihood").fit(rows)
    pull = rows @ estimator.couplings_ + estimator.field_
    wanted = -np.logaddexp(0, -2 * rows * pull).sum(axis=1)
    assert_allclose(estimator.score_samples(rows), wanted, rtol=1e-5)
    assert estimator.score(rows) == pytest.approx(wanted.mean(), rel=1e-5)


def test_the_estimators_weights_are_repeats():
    times = np.arange(500) % 4
    weighted = il.IsingEstimator("sparse").fit(ANSWERS, sample_weight=times)
    repeated = ANSWERS.loc[ANSWERS.index.repeat(times)]
    wanted = il.IsingEstimator("sparse").fit(repeated)
    assert_allclose(weighted.couplings_, wanted.couplings_, atol=1e-5)
    found = weighted.score(ANSWERS, sample_weight=times)
    assert found == pytest.approx(weighted.score(repeated))


def test_distances_do_not_ignore_a_potential():
    model = il.fit_k_pairwise(ANSWERS).model
    with pytest.raises(TypeError, match="K-pairwise"):
        il.total_variation(fitted(ANSWERS), model)
