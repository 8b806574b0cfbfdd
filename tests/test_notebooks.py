"""Run every notebook top to bottom, each in a process of its own."""

import multiprocessing
import shutil
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from nbs._tools import name, notebooks

# Forking after numerical libraries have loaded is safe on Linux alone.
START = "forkserver" if sys.platform == "linux" else "spawn"
multiprocessing.set_forkserver_preload(["tests.warm", __name__])


def run(notebook, log):
    from nbdev.test import test_nb

    with log.open("w", encoding="utf-8") as sys.__stderr__:
        passed, _ = test_nb(notebook, ["slow", "notest"], profile=False)
    sys.exit(not passed)


def failure(notebook):
    """Run a notebook where it lies, and return its traceback if it fails."""
    log = notebook.with_suffix(".log")
    process = multiprocessing.get_context(START).Process(
        target=run, args=(notebook, log)
    )
    process.start()
    process.join()
    if process.exitcode:
        return f"exit code {process.exitcode}\n{log.read_text('utf-8')}"


@pytest.mark.parametrize("notebook", notebooks(), ids=name)
def test_notebook(notebook, tmp_path):
    """A copy runs in an empty folder, as a download must."""
    shutil.copy(notebook, tmp_path)
    if report := failure(tmp_path / notebook.name):
        pytest.fail(report, pytrace=False)


def test_a_cell_that_fails_is_reported_unless_it_is_slow(tmp_path):
    cells = ["#| slow\nunknown", "1 / 0"]
    notebook = new_notebook(cells=list(map(new_code_cell, cells)))
    nbformat.write(notebook, tmp_path / "bad.ipynb")
    assert "ZeroDivisionError" in failure(tmp_path / "bad.ipynb")
