"""Editors and type checkers see the package's real types."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import isinglit

PACKAGE = Path(isinglit.__file__).parent

# Each line with a comment must fail with that code, and no other may.
SCRIPT = """
import numpy as np
import isinglit as il

rows = il.chain(5, 0.4).sample(100, rng=0)
fit = il.fit_robust(rows, contamination=0.05, rng=np.random.default_rng(0))
entropy: float = fit.model.entropy()
chance: float = fit.model.conditional_probability(0, {1: 1})
il.fit_sparse([[0, 1], [1, 0]], counts=[3, 4]).model.save("model.json")
il.read_spins("a.csv", cutoff={"*": 4}, missing=[98, 99], positive="yes")
il.fit_robust(rows, contamination="high")  # arg-type
fit.modle  # attr-defined
fit.model.smaple(3)  # attr-defined
il.fit_spares(rows)  # attr-defined
il.fit_tree(rows, sample_wieght=None)  # call-arg
il.read_spins("a.csv", header="yes")  # arg-type
text: str = il.load("model.json").means()  # assignment
"""


def test_mistakes_in_a_users_script_fail_mypy(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    options = ["--follow-imports=silent", "--ignore-missing-imports"]
    report = subprocess.run(
        [sys.executable, "-m", "mypy", *options, str(script)],
        cwd=PACKAGE.parent,
        capture_output=True,
        text=True,
    )
    found = re.findall(r"py:(\d+): error: .*\[([a-z-]+)\]", report.stdout)
    wanted = [
        (str(number), line.partition("# ")[2])
        for number, line in enumerate(SCRIPT.splitlines(), 1)
        if "# " in line
    ]
    assert found == wanted, report.stdout + report.stderr


def test_the_package_says_that_it_is_typed():
    assert (PACKAGE / "py.typed").exists()


def uses_any(source):
    """Whether code imports `Any`, or reaches it through a module."""
    return any(
        "Any" in (getattr(node, "name", None), getattr(node, "attr", None))
        for node in ast.walk(ast.parse(source))
    )


def test_the_source_has_no_any():
    assert uses_any("from typing import Any as A") and uses_any("typing.Any")
    paths = sorted(PACKAGE.rglob("*.py*"))
    assert not [
        str(path.relative_to(PACKAGE))
        for path in paths
        if path.suffix in (".py", ".pyi") and uses_any(path.read_bytes())
    ]
