"""The command line and the scikit-learn estimator, as their users call them."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import isinglit as il
from isinglit.interface import cli
from isinglit.interface.estimator import IsingEstimator
from isinglit.interface.methods import METHODS

OUT = Path("votes_ising")


@pytest.fixture
def votes(tmp_path, monkeypatch):
    """A chain of four spins, saved as votes.csv in the working folder."""
    monkeypatch.chdir(tmp_path)
    rows = il.chain(4, 0.5).sample(600, rng=0)
    frame = pd.DataFrame(
        np.where(rows > 0, "yea", "nay"), columns=list("abcd")
    )
    frame.to_csv("votes.csv", index=False)
    return frame


def run(command):
    try:
        return cli.main(command.split())
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_each_method_writes_a_model_that_scores_the_file(
    votes, method, capsys
):
    assert run(f"fit votes.csv --method {method}") == 0
    assert "'nay' is -1 and 'yea' is +1" in capsys.readouterr().out
    model, edges = il.load(OUT / "model.json"), pd.read_csv(OUT / "edges.csv")
    assert sorted((edges.source + edges.target)[:3]) == ["ab", "bc", "cd"]
    assert_allclose(edges.coupling[:3], 0.5, atol=0.2)  # 4 standard errors
    assert model.log_prob(il.read_spins("votes.csv")).mean() > -4 * np.log(2)
    assert pd.read_csv(OUT / "weights.csv").row.tolist() == [*range(1, 601)]
    assert (OUT / "network.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(OUT.iterdir())) == 4


def test_options_reach_the_reader_and_the_learner(votes):
    rng = np.random.default_rng(0)
    mood, weights = (
        rng.choice([1, 2, 3, 4, 5, -9], 600),
        rng.uniform(1, 3, 600),
    )
    people = [f"p{k}" for k in range(600)]
    votes.assign(who=people, note=people, mood=mood, w=weights).to_csv(
        "a.csv", index=False
    )
    status = run(
        "fit a.csv --id who --exclude note --cutoff mood=4 --missing -9 "
        "--weights w --method pseudolikelihood --seed 3 --out b/c --format svg"
    )
    data = votes.assign(mood=np.where(mood < 0, np.nan, mood >= 4))
    expected = il.fit_pseudolikelihood(data, sample_weight=weights, rng=3)
    assert status == 0 and Path("b/c/network.svg").exists()
    assert_allclose(
        il.load("b/c/model.json").couplings, expected.model.couplings
    )
    assert pd.read_csv("b/c/weights.csv").id.tolist() == people


def test_bootstrap_adds_intervals(votes):
    assert run("fit votes.csv --method sparse --bootstrap 30") == 0
    assert (pd.read_csv(OUT / "edges.csv").lower[:3] > 0).all()


def test_nothing_is_overwritten_unasked_and_that_is_checked_first(
    votes, monkeypatch
):
    OUT.mkdir()
    (OUT / "edges.csv").write_text("precious")
    with monkeypatch.context() as patch:
        patch.setattr(cli, "_read", lambda args: pytest.fail("work began"))
        assert run("fit votes.csv") == 1
        assert run(f"fit {OUT}/edges.csv --out {OUT} --overwrite") == 1
        assert run("demo --figure votes.csv") == 1
    assert run("fit votes.csv --overwrite --contamination 0.7") == 1
    assert [path.read_text() for path in OUT.iterdir()] == ["precious"]
    assert run("fit votes.csv --overwrite --method tree") == 0
    assert "source" in (OUT / "edges.csv").read_text()


@pytest.mark.parametrize(
    "command, message",
    [
        ("", "required"),
        ("fit", "FILE"),
        ("fit nothing.csv", "nothing.csv: No such file"),
        ("fit .", "directory"),
        ("fit votes.csv --method magic", "invalid choice"),
        ("fit votes.csv --cutoff high", "invalid cutoff"),
        ("fit votes.csv --contamination 5", "contamination"),
        ("fit votes.csv --method tree --gamma 1", "gamma does not apply"),
        ("fit votes.csv --seed -1", "--seed"),
        ("fit votes.csv --bootstrap 0", "2 or more"),
        ("fit votes.csv --exclude z", "no column 'z'"),
        ("fit votes.csv --exclude a b c", "two columns"),
        ("fit votes.csv --weights a", "must be numbers"),
        ("fit votes.csv --header no", "--missing, or use --exclude"),
        ("fit votes.csv --out votes.csv/x", "cannot write in votes.csv"),
        ("demo --figure nowhere/a.png", "folder that exists"),
    ],
)
def test_a_mistake_is_one_line(votes, capsys, command, message):
    assert run(command) in (1, 2)
    out, err = capsys.readouterr()
    assert message in err and err.count("\n") == 1 and not out
    assert [path.name for path in Path().iterdir()] == ["votes.csv"]


def test_names_stay_text(votes, capsys):
    names = ["=SUM(A1;A2)", "@x\x1b[2J", "$a_b_c$", "-1+1"]
    votes.set_axis(names, axis=1).assign(id="+cmd").to_csv(
        "votes.csv", index=False
    )
    assert run("fit votes.csv --id id --method pseudolikelihood") == 0
    assert "\x1b" not in capsys.readouterr().out
    assert il.load(OUT / "model.json").names == tuple(names)
    for name in ["edges.csv", "weights.csv"]:
        lines = (OUT / name).read_text().splitlines()
        cells = sum(csv.reader(lines, quoting=csv.QUOTE_NONNUMERIC), [])
        assert not any(c[0] in "=+-@" for c in cells if isinstance(c, str))


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from isinglit.interface.cli import main\n"
        "try: main(['fit', '--help'])\n"
        "except SystemExit as stop: sys.exit(stop.code or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("method", ["sparse", "pseudolikelihood", "robust"])
def test_scikit_learns_checks(method):
    check_estimator(IsingEstimator(method, binarize=0.5), on_skip=None)


def test_a_grid_search_takes_words_gaps_and_weights(votes):
    votes.iloc[::9, 1] = None
    search = GridSearchCV(
        IsingEstimator("sparse", random_state=0),
        {"gamma": [0.25, 1000]},
        cv=2,
        error_score="raise",
    ).fit(votes, sample_weight=np.resize([1, 2], 600))
    assert search.best_params_ == {"gamma": 0.25}
    assert search.best_estimator_.model_.names == tuple("abcd")


def test_binarize_keeps_names_and_gaps():
    frame = pd.DataFrame({"a": [1, 5, 4, np.nan], "b": [5, 3, 4, 1]})
    cut = pd.DataFrame({"a": [0, 1, 1, np.nan], "b": [1, 0, 1, 0]})
    found = IsingEstimator("tree", binarize=3).fit(frame)
    assert_array_equal(found.field_, il.fit_tree(cut).model.field)
    assert found.model_.names == ("a", "b")
