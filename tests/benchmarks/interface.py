"""Starting up, reading and checking data, plots, and the two interfaces."""

import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import isinglit as il
from isinglit.data.spins import as_spins

from .harness import Race

COMMAND = Path(sysconfig.get_path("scripts"), "isinglit")


@cache
def _scratch():
    return TemporaryDirectory()


def _call(*command):
    return lambda: subprocess.run(command, check=True, capture_output=True)


def _cells(labels, n_rows, n_columns, shares=None):
    return np.random.default_rng(0).choice(
        labels, (n_rows, n_columns), p=shares
    )


def _saved(cells, name):
    path = Path(_scratch().name, name)
    pd.DataFrame(cells).add_prefix("q").to_csv(path, index=False)
    return path


def race_import():
    return Race(
        "import isinglit",
        _call(sys.executable, "-c", "import isinglit"),
        limit=0.5,
    )


def race_help():
    return Race("isinglit --help", _call(COMMAND, "--help"), limit=0.5)


def _check(title, data):
    from sklearn.preprocessing import binarize

    return Race(
        f"as_spins, {title}",
        lambda: as_spins(data).spins,
        {"scikit-learn binarize": lambda: binarize(data)},
        error=lambda cells: np.mean((cells[:999] > 0) != (data[:999] > 0)),
    )


def race_as_spins_clean():
    cells = np.tile(_cells(np.int8([-1, 1]), 10_000, 100), (100, 1))
    title = "as_spins, 1,000,000 x 100 int8 spins"
    return Race(title, lambda: as_spins(cells), {"a copy": cells.copy})


def race_as_spins_frame():
    return _check(
        "frame of 100,000 x 100", pd.DataFrame(_cells([0, 1], 100_000, 100))
    )


def race_as_spins_small():
    return _check(
        "frame of 1,000 x 20", pd.DataFrame(_cells([0, 1], 1000, 20))
    )


def _read(title, cells):
    """The peer only parses; read_spins also tidies and checks."""
    path = _saved(cells, "table.csv")
    return Race(
        f"read_spins, {title}",
        lambda: il.read_spins(path),
        {"pandas read_csv": lambda: pd.read_csv(path)},
        error=lambda frame: abs(frame.count().sum() - np.sum(cells != "")),
    )


def race_read_gaps():
    cells = _cells(["0", "1", ""], 50_000, 50, [0.48, 0.48, 0.04])
    return _read("50,000 x 50 digits with gaps", cells)


def race_read_words():
    return _read("50,000 x 50 words", _cells(["no", "yes"], 50_000, 50))


def race_read_small():
    return _read("1,000 x 20 digits", _cells(["0", "1"], 1000, 20))


def _draw(n_spins):
    import matplotlib.pyplot as plt
    import networkx as nx

    model = il.random_regular(n_spins, 4, 0.3, rng=0)

    def render(ax):
        ax.figure.canvas.draw()
        plt.close(ax.figure)

    def peer():
        ax = plt.subplots(figsize=(13.2, 11))[1]
        nx.draw_networkx(model.to_networkx(), ax=ax)
        render(ax)

    title = f"plot_network, {n_spins:,} spins"
    return Race(title, lambda: render(model.plot()), {"networkx": peer})


def race_plot_small():
    return _draw(100)


def race_plot_large():
    return _draw(1000)


def _questionnaire(n_spins):
    rows = il.random_regular(n_spins, 4, 0.25, rng=0).sample(2000, rng=0)
    return il.fit_sparse(rows).model


def race_centrality():
    import networkx as nx

    model = _questionnaire(50)

    def peer():
        graph = model.to_networkx()
        return (
            dict(graph.degree(weight="weight")),
            dict(graph.degree(weight="coupling")),
            nx.closeness_centrality(graph, distance="distance"),
            nx.betweenness_centrality(graph, weight="distance"),
        )

    return Race("centrality, 50 spins", model.centrality, {"networkx": peer})


def race_what_if():
    """The peer is the usual method: simulate each changed model in turn."""
    model = _questionnaire(40)

    def peer():
        return [
            il.IsingModel(model.couplings, model.field - unit / 2)
            .sample(5000, rng=0)
            .mean()
            for unit in np.eye(40)
        ]

    return Race(
        "what_if, 40 spins, 5,000 draws",
        lambda: model.what_if(n_draws=5000),
        {"a simulation for each item": peer},
    )


def race_report():
    path = _saved(il.chain(20, 0.4).sample(1000, rng=0), "report.csv")
    command = COMMAND, "fit", path, "--out", path.parent, "--overwrite"
    options = "--method", "sparse", "--report", "--resamples", "100"
    title = "isinglit fit --report, 1,000 x 20, 100 resamples"
    return Race(title, _call(*command, *options))


def race_command_line():
    path = _saved(il.chain(20, 0.4).sample(1000, rng=0), "chain.csv")
    command = COMMAND, "fit", path, "--out", path.parent, "--overwrite"
    return Race("isinglit fit, 1,000 x 20, whole process", _call(*command))


def _estimate(n_rows, n_spins):
    from isinglit.interface.estimator import IsingEstimator

    rows = il.chain(n_spins, 0.4).sample(n_rows, rng=0)
    return Race(
        f"IsingEstimator, sparse, {n_rows:,} x {n_spins}",
        lambda: IsingEstimator("sparse").fit(rows),
        {"fit_sparse alone": lambda: il.fit_sparse(rows)},
    )


def race_estimator_small():
    return _estimate(1000, 20)


def race_estimator_large():
    return _estimate(50_000, 50)
