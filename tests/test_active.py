"""The active learners: error rates, accounts, failures and saved state."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal

import isinglit as il
from isinglit.trees.active import TreeExperiment
from isinglit.trees.error_rates import error_rates, shaped_tree

METHODS = ["passive", "lathe", "margin"]
MODEL = shaped_tree("binary", 9, 0.7)
FIXTURES = Path(__file__).parent / "fixtures"
SAVED = FIXTURES / "experiment_v1_small.json"
ENDINGS = json.loads((FIXTURES / "experiment_v1_endings.json").read_text())


def oracle_of(model, seed=0):
    rng = np.random.default_rng(seed)
    return lambda nodes, n: model.sample(n, rng)[:, nodes]


def unreliable(model, seed=0):
    """Reports 0/1, loses a tenth of its readings and stops batches early."""
    rng = np.random.default_rng(seed)

    def oracle(nodes, n):
        bits = model.sample(rng.integers(1, n + 1), rng)[:, nodes] > 0
        return np.where(rng.random(bits.shape) < 0.1, np.nan, bits)

    return oracle


def is_right(result, model):
    return bool((model.couplings[*result.edges.T] != 0).all())


# Percent wrong for passive and lathe, measured by an independent
# implementation over 40,000 trials each.
@pytest.mark.parametrize(
    "shape, d, rho, n, percents",
    [
        ("chain", 200, 0.9, 150, (57.4, 21.8)),
        ("chain", 200, 0.5, 200, (9.0, 15.1)),
        ("comb", 200, 0.9, 200, (23.8, 4.87)),
        ("comb", 200, 0.7, 150, (8.96, 0.69)),
        ("binary", 255, 0.9, 150, (79.5, 45.9)),
    ],
)
def test_reference_error_rates(shape, d, rho, n, percents):
    table = error_rates(shaped_tree(shape, d, rho), n, METHODS[:2], 600, 0)
    p = np.array(percents) / 100
    error = np.sqrt(p * (1 - p) * (1 / 600 + 1 / 40_000))
    assert (abs(table.rate - p) < 4 * error).all(), table


@pytest.mark.parametrize(
    "model, n",
    [
        (shaped_tree("chain", 60, 0.4), 220),
        (shaped_tree("comb", 30, [-0.9, 0.5] * 14 + [0.9]), 250),
        (shaped_tree("comb", 30, 0.6, [1, -1, -1] * 10), 750),
    ],
    ids=["weak", "signs", "fields"],
)
def test_margin_beats_passive(model, n):
    table = error_rates(model, n, ["passive", "margin"], 150, 0, rounds=12)
    passive, margin = table.rate
    assert passive - margin > 2 * np.sqrt((passive + margin) / 150), table


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "model",
    [
        shaped_tree("star", 7, -0.5),
        shaped_tree("chain", 9, [0.6] * 7 + [-0.15]),
        shaped_tree("chain", 9, 0.45, [1.5, -1.2] * 4 + [1.5]),
        shaped_tree("chain", 12, 0.95, 0.15),
    ],
    ids=["negative", "one negative", "fields", "rare events"],
)
def test_a_large_budget_finds_any_tree(model, method):
    assert error_rates(model, 60_000, method, 2, 0, rounds=8).errors[0] == 0


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.integers(1, 12),
    st.integers(0, 400),
    st.sampled_from(METHODS),
    st.integers(1, 8),
    st.sampled_from(["noise", "constant", "twins"]),
    st.sampled_from([0, 0.3, 1]),
    st.booleans(),
)
def test_any_answers_give_a_tree_within_budget(
    d, extra, method, rounds, kind, lost, sure
):
    rng, asked = np.random.default_rng(extra), []
    confidence = 0.99 if sure and method != "lathe" else None

    def oracle(nodes, n):
        assert n > 0 and len(set(nodes)) == len(nodes) > 0
        asked.append((nodes.tolist(), n))
        shape = {"noise": (n, len(nodes)), "constant": 1, "twins": (n, 1)}[
            kind
        ]
        values = rng.choice([-1, 1], shape) * np.ones((n, len(nodes)))
        values[rng.random(values.shape) < lost] = np.nan
        nodes[:] = 0  # the learner must not depend on its own argument
        return values

    result = il.learn_tree(
        oracle, d, d + extra, method, 0, rounds=rounds, confidence=confidence
    )
    graph = nx.empty_graph(d)
    graph.add_edges_from(result.edges.tolist())
    assert nx.is_tree(graph) and result.edges.shape == (d - 1, 2)
    assert (0 if confidence else extra) < result.spent <= d + extra
    assert result.reached == (d <= 2) and result.cycle is None
    assert result.summary()
    assert asked == [(b.nodes.tolist(), len(b.values)) for b in result.batches]
    assert method != "margin" or len(asked) <= rounds
    assert not np.isnan(result.margins).any()
    assert len(result.to_frame()) == d - 1


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda x: np.r_[x, x[:1]], "shape"),
        (lambda x: x[:, 1:], "shape"),
        (lambda x: x.ravel(), "shape"),
        (lambda x: None, "shape"),
        (lambda x: np.tril(x), "is 0. Mark a lost reading with NaN"),
        (lambda x: x * np.inf, "inf"),
        (lambda x: np.repeat(x, 4, axis=0)[: len(x)], "repeat earlier rows"),
        (lambda x: x.astype(int) + 256, "must be -1 or"),
        (lambda x: np.where(x > 0, "on", "off"), "must be -1 or"),
    ],
)
def test_bad_answers_are_refused_and_change_nothing(spoil, message):
    experiment = TreeExperiment(9, 1800, rng=0)
    values = oracle_of(MODEL)(*experiment.ask())
    with pytest.raises(ValueError, match=message):
        experiment.tell(spoil(values))
    assert experiment.spent == 0
    experiment.tell(values)
    assert experiment.spent == values.size


@pytest.mark.parametrize(
    "options, message",
    [
        ({"n_spins": 0}, "n_spins"),
        ({"budget": 8}, "budget.*at least 9"),
        ({"budget": float("inf")}, "budget"),
        ({"budget": 99.5}, "budget"),
        ({"method": "best"}, "method"),
        ({"rounds": 0}, "rounds"),
        ({"confidence": 99}, "confidence must lie between"),
        ({"confidence": 1.0}, "confidence must lie between"),
        ({"confidence": 0.9, "method": "lathe"}, "fixed budget"),
        ({"names": "aabcdefgh"}, "different names"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        il.learn_tree(
            oracle_of(MODEL), **{"n_spins": 9, "budget": 90} | options
        )


def test_frames_are_matched_by_name():
    names = list("abcdefghi")
    experiment = TreeExperiment(9, 900, "passive", names=names)
    frame = pd.DataFrame(MODEL.sample(100, 0), columns=names)
    with pytest.raises(ValueError, match="not the spins that were asked"):
        experiment.tell(frame.rename(columns={"a": "z"}))
    experiment.tell(frame[names[::-1]])
    assert_array_equal(experiment.result().batches[0].values, frame)
    with pytest.raises(ValueError, match="finished"):
        experiment.tell(frame)


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failing_oracle_loses_nothing(failure, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    oracle, sizes = oracle_of(MODEL), []

    def failing(nodes, n):
        if len(sizes) == 3:
            raise failure
        sizes.append(n * len(nodes))
        return oracle(nodes, n)

    with pytest.raises(failure) as caught:
        il.learn_tree(failing, 9, 2000, rng=0)
    (rescued,) = tmp_path.iterdir()
    assert rescued.name in caught.value.__notes__[0]
    assert caught.value.experiment.spent == sum(sizes)
    resumed = TreeExperiment.load(rescued).run(oracle)
    unbroken = il.learn_tree(oracle_of(MODEL), 9, 2000, rng=0)
    assert_array_equal(resumed.counts, unbroken.counts)


def test_a_new_experiment_does_not_run_over_an_old_one(tmp_path):
    path = tmp_path / "state.json"
    TreeExperiment(9, 900, rng=0).run(oracle_of(MODEL), path)
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match="TreeExperiment.load"):
        TreeExperiment(9, 900, rng=0).run(oracle_of(MODEL), path)
    with pytest.raises(FileExistsError):
        TreeExperiment(9, 900, rng=0).save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "options",
    [{"budget": 500, "method": method, "rounds": 6} for method in METHODS]
    + [{"confidence": 0.9}],
    ids=str,
)
def test_saving_at_every_step_changes_nothing(options, tmp_path):
    path, oracle = tmp_path / "state.json", unreliable(MODEL)
    TreeExperiment(9, **options).save(path)
    while request := (experiment := TreeExperiment.load(path)).ask():
        experiment.save(path)
        experiment = TreeExperiment.load(path)
        experiment.tell(oracle(*request))
        experiment.save(path)
    direct = il.learn_tree(unreliable(MODEL), 9, **options)
    assert_array_equal(experiment.result().counts, direct.counts)
    assert_array_equal(experiment.result().edges, direct.edges)


@pytest.mark.parametrize("name", ENDINGS)
def test_experiments_of_the_first_release_end_as_they_did(name, tmp_path):
    rng, path = np.random.default_rng(1), tmp_path / name

    def oracle(nodes, n):
        x = np.where(rng.random((n, 9)) < 0.85, 1, -1)
        x[:, 0] = np.where(rng.random(n) < 0.5, 1, -1)
        for v in range(1, 9):
            x[:, v] *= x[:, (v - 1) // 2]
        return x[:, nodes]

    path.write_bytes((FIXTURES / name).read_bytes())
    TreeExperiment.load(path).run(oracle, path)
    assert json.loads(path.read_text())["version"] == 2
    result = TreeExperiment.load(path).result()
    assert result.edges.tolist() == ENDINGS[name]["edges"]
    assert result.counts.sum(axis=0).tolist() == ENDINGS[name]["draws"]
    assert result.names == tuple("abcdefghi") and result.target is None


def test_version_one_is_still_read():
    experiment = TreeExperiment.load(SAVED)
    assert experiment.ask().nodes.tolist() == [0, 1, 2]
    assert_array_equal(
        experiment.result().batches[0].values[:2],
        [[1, 1, 1, -1], [-1, -1, -1, -1]],
    )
    assert experiment.run(oracle_of(MODEL)).spent > 36


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"version": 1', '"version": 3', "newer"),
        (
            "isinglit experiment",
            "isinglit model",
            "not a saved isinglit experiment",
        ),
        ('"planned": 1}', '"planned', "truncated"),
        ("+++-", "+++", "damaged"),
        ('"budget": 40', '"budget": 17', "exceeds its budget"),
        ("[1, 2]", "[1, 7]", "not a tree"),
        ('"nodes": [0, 1, 2],', '"nodes": [0, 1, 9],', "nodes must"),
        ('"seed"', '"sead"', "lacks 'seed'"),
    ],
)
def test_damaged_files_are_refused(old, new, message, tmp_path):
    text = json.dumps(json.loads(SAVED.read_text()))
    (tmp_path / "bad.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=message):
        TreeExperiment.load(tmp_path / "bad.json")


def test_executors_and_threads_agree():
    def table(**options):
        return error_rates(MODEL, [30, 50], "lathe", 300, 0, **options)

    with ThreadPoolExecutor(2) as pool, il.use_threads(2):
        assert table(executor=pool).equals(table())


@pytest.mark.parametrize("names", [["$\\oops$"], ["$a", "b$", "$\\x$"]])
def test_the_plot_keeps_names_as_text(names):
    result = il.learn_tree(oracle_of(MODEL), len(names), 90, names=names)
    ax = result.plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    assert len(ax.get_xticklabels()) == len(names)


@pytest.mark.parametrize("method", ["passive", "margin"])
@pytest.mark.parametrize(
    "model",
    [
        shaped_tree("star", 12, -0.6),
        shaped_tree("chain", 9, [0.6] * 7 + [-0.15]),
        shaped_tree("chain", 9, 0.45, [1.5, -1.2] * 4 + [1.5]),
        shaped_tree("comb", 12, 0.9, 0.15),
    ],
    ids=["negative", "one negative", "fields", "rare events"],
)
def test_any_tree_is_proved(model, method):
    result = il.learn_tree(unreliable(model), model.n_spins, method=method)
    assert result.reached and result.confidence >= 0.99
    assert is_right(result, model) and "were lost" in result.summary()


def test_choosing_halves_the_cost_on_an_unequal_tree():
    model = shaped_tree("chain", 100, np.resize([0.5, 0.95] + [0.8] * 9, 99))
    passive, active = (
        il.learn_tree(oracle_of(model), 100, method=method).spent
        for method in ("passive", "margin")
    )
    assert active < passive / 2


def test_a_budget_is_a_ceiling():
    free = il.learn_tree(oracle_of(MODEL), 9, confidence=0.99)
    ample = il.learn_tree(oracle_of(MODEL), 9, 10**12, confidence=0.99)
    assert_array_equal(ample.counts, free.counts)
    short = il.learn_tree(oracle_of(MODEL), 9, 400, confidence=0.99)
    assert 390 < short.spent <= 400 and short.confidence < 0.99
    assert not short.reached and "not reached 99%" in short.summary()


@pytest.mark.parametrize("fault", ["independent", "stuck", "dead"])
def test_a_spin_that_cannot_be_placed_ends_the_run(fault):
    oracle = oracle_of(il.chain(5, [0.8, 0.8, 0.8, 0]))

    def faulty(nodes, n):
        values = oracle(nodes, n).astype(float)
        if fault != "independent":
            values[:, nodes == 4] = 1 if fault == "stuck" else np.nan
        return values

    result = il.learn_tree(faulty, 5)
    assert not result.reached and result.cycle is None
    assert result.counts.sum(axis=0).max() == 100_000
    unproved = result.to_frame().query("confidence < 0.99")
    assert 4 in {*unproved.source, *unproved.target}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "model, hidden",
    [
        (il.chain(3, 0.6, periodic=True), 0),
        (il.chain(8, [0.9] * 7 + [0.7], 0.1, periodic=True), 0),
        (shaped_tree("star", 13, 0.8), 1),
        (shaped_tree("binary", 31, 0.8), 2),
    ],
    ids=["triangle", "unequal ring", "hub", "hub in a tree"],
)
def test_data_that_are_no_tree_get_no_confidence(model, hidden, seed):
    oracle = oracle_of(model, seed)
    result = il.learn_tree(
        lambda nodes, n: oracle(nodes + hidden, n), model.n_spins - hidden
    )
    assert len(result.cycle) >= 3 and "not a tree" in result.summary()
    assert result.confidence == 0 and not result.reached
    assert (result.to_frame().confidence == 0).all()


@pytest.mark.parametrize("budget", [None, 20_000])
@pytest.mark.parametrize("fault", ["one seed", "buffer", "ring", "twice"])
def test_an_instrument_that_repeats_is_refused(
    fault, budget, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    rng = np.random.default_rng(0)
    stored = MODEL.sample(40, rng)
    endless = cycle(stored)
    rows = {
        "one seed": lambda n: MODEL.sample(1000, 3)[:n],
        "buffer": lambda n: np.resize(stored, (n, 9)),
        "ring": lambda n: np.array(list(islice(endless, n))),
        "twice": lambda n: MODEL.sample(n, rng).repeat(2, axis=0)[:n],
    }[fault]
    with pytest.raises(ValueError, match="repeat earlier rows"):
        il.learn_tree(lambda nodes, n: rows(n)[:, nodes], 9, budget)


@pytest.mark.parametrize("method", METHODS)
def test_coding_and_instalments_change_nothing(method):
    rows = MODEL.sample(3000, 0)

    def run(dress, most):
        source = iter(rows)

        def oracle(nodes, n):
            return dress(
                np.array(list(islice(source, min(n, most))))[:, nodes]
            )

        return il.learn_tree(oracle, 9, 1500, method, rounds=5)

    whole, parts = run(lambda x: x, 3000), run(lambda x: (x > 0).tolist(), 7)
    for a, b in zip(whole.batches, parts.batches, strict=True):
        assert_array_equal(a.values, b.values)
    assert_array_equal(whole.edges, parts.edges)


def test_every_way_to_mark_a_lost_reading():
    cells = [[1, None, 0], [0, None, 1]]
    for answer in [
        cells,
        np.ma.masked_equal([[1, 9, -1], [-1, 9, 1]], 9),
        pd.DataFrame(cells, dtype="boolean"),
        pd.DataFrame([[1, pd.NA, 0], [0, None, 1]]),
        pd.DataFrame({"c": [0, 1], "a": [1, 0]}),
    ]:
        experiment = TreeExperiment(3, names="abc")
        experiment.tell(answer)
        (batch,) = experiment.result().batches
        assert batch.values.tolist() == [[1, 0, -1], [-1, 0, 1]]


def test_an_oracle_that_runs_dry_ends_the_run():
    source = iter(MODEL.sample(40, 0))
    with pytest.warns(UserWarning, match="no rows"):
        result = il.learn_tree(
            lambda nodes, n: [row[nodes] for row in islice(source, n)], 9
        )
    assert result.spent == 360 and not result.reached
