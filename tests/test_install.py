"""A wheel and a git URL both install, and work outside the checkout.

The dependencies are borrowed from this environment, so no network is needed.
"""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from nbs._tools import ROOT, name, notebooks, read_cells

OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def pip(verb, *arguments):
    run(sys.executable, "-m", "pip", verb, *OFFLINE, *arguments)


def install(source, folder):
    """Install in `folder`, and return a way to run that copy's command."""
    target = folder / "installed"
    pip("install", "--target", target, source)
    outside = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(target)}}

    where = "import isinglit; print(isinglit.__file__)"
    package = Path(run(sys.executable, "-c", where, **outside).strip()).parent
    assert package.samefile(target / "isinglit")
    for file in ("py.typed", "__init__.pyi", "book.mplstyle"):
        assert (package / file).exists()
    return lambda *words: run(target / "bin" / "isinglit", *words, **outside)


def test_a_wheel_installs_and_runs_the_demo(tmp_path):
    pip("wheel", "--wheel-dir", tmp_path, ROOT)
    isinglit = install(next(tmp_path.glob("isinglit-*.whl")), tmp_path)
    assert "robust" in isinglit("demo").lower()
    (figure,) = tmp_path.glob("*.png")
    assert figure.read_bytes().startswith(b"\x89PNG")


def test_a_git_url_installs(tmp_path):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs git and a clone")
    assert "demo" in install(f"git+{ROOT.as_uri()}", tmp_path)("--help")


def required(project, extra):
    """The distributions that an extra names, through our other extras too."""
    for need in map(Requirement, project["optional-dependencies"][extra]):
        yield canonicalize_name(need.name)
        if need.name == project["name"]:
            for inner in need.extras:
                yield from required(project, inner)


def imported(notebook):
    cells = [c.source for c in read_cells(notebook) if c.cell_type == "code"]
    for node in ast.walk(ast.parse("\n".join(cells))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_the_book_extra_holds_what_the_notebooks_import():
    text = (ROOT / "pyproject.toml").read_text("utf-8")
    project = tomllib.loads(text)["project"]
    project["optional-dependencies"]["book"] += project["dependencies"]
    # Whoever runs a notebook has IPython.
    held = {*required(project, "book"), "ipython"}
    homes = packages_distributions()
    assert [
        f"{name(notebook)}: {module}"
        for notebook in notebooks()
        for module in set(imported(notebook)) - {"isinglit"}
        if module not in sys.stdlib_module_names
        and held.isdisjoint(map(canonicalize_name, homes.get(module, ())))
    ] == []
