"""Imports run one way through the parts, and notebooks mirror modules."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from nbs._tools import BOOK, notebooks, read_cells

PACKAGE = BOOK.parent / "isinglit"
# A part may import only itself and those before it.
PARTS = [
    "compute",
    "data",
    "plots",
    "model",
    "families",
    "learning",
    "trees",
    "robust",
    "screening",
    "analysis",
    "recordings",
    "interface",
]
MODULES = sorted(PACKAGE.glob("*/[!_]*.py"))


def imported_names(source, package):
    """Everything imported anywhere in `source`, by its full dotted name."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name(
                "." * node.level + (node.module or ""), package
            )
            yield from (f"{base}.{alias.name}" for alias in node.names)


def upward_imports(source, part):
    """The imports that `part` may not make. The top level holds every part."""
    if part == PARTS[-1]:
        return []
    allowed = set(PARTS[: PARTS.index(part) + 1])
    names = imported_names(source, f"isinglit.{part}")
    return [
        name
        for name in names
        if re.match(r"isinglit\b", name)
        and allowed.isdisjoint(name.split(".")[1:2])
    ]


def test_imports_run_one_way():
    assert {module.parent.name for module in MODULES} == set(PARTS)
    for module in MODULES:
        source = module.read_text(encoding="utf-8")
        assert upward_imports(source, module.parent.name) == [], module


@pytest.mark.parametrize(
    "source",
    [
        "from ..robust.tails import thin_tail",
        "from .. import trees",
        "import isinglit as il",
        "from isinglit import fit_robust",
        "def f():\n    from isinglit.learning.fit import Fit",
    ],
)
def test_an_upward_import_is_seen(source):
    assert upward_imports(source, "model")
    assert not upward_imports("from ..data import spins", "model")


def in_order(sources):
    """Modules by dotted name, each after all that it imports."""
    needs = {
        module: {
            other
            for name in imported_names(source, module.rpartition(".")[0])
            for other in {name, name.rpartition(".")[0]} & sources.keys()
        }
        for module, source in sources.items()
    }
    return list(TopologicalSorter(needs).static_order())


def test_no_module_imports_itself_by_any_route():
    sources = {
        f"isinglit.{m.parent.name}.{m.stem}": m.read_text(encoding="utf-8")
        for m in MODULES
    }
    assert len(in_order(sources)) == len(MODULES)
    hidden = {"p.a": "from .b import f", "p.b": "def f():\n  from . import a"}
    with pytest.raises(CycleError):
        in_order(hidden)


def test_each_module_has_the_name_of_its_notebook():
    exported = []
    for path in notebooks():
        source = "\n".join(cell.source for cell in read_cells(path))
        for name in re.findall(r"(?m)^#\| default_exp (\S+)", source):
            stem = path.stem.partition("_")[2]
            assert name == f"{path.parent.name}.{stem}", path
            exported.append(PACKAGE / path.parent.name / f"{stem}.py")
    assert sorted(exported) == MODULES
