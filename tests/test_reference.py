"""Each public name is fully documented, and its examples run as printed.

To check one module: pytest -n0 tests/test_reference.py -k learning.fit
"""

import doctest

import griffe
import matplotlib
import matplotlib.pyplot as plt
import pytest

from nbs._tools import api

THINGS = api.documented()
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def name(thing):
    return thing.path.removeprefix("isinglit.")


def text(thing):
    return thing.docstring.value if thing.docstring else ""


def argument_faults(thing):
    """Arguments with no type or description, and descriptions of none."""
    told = api.descriptions(thing, "parameters", "other parameters")
    for argument in api.arguments(thing):
        if not told.pop(argument.name, ""):
            yield f"Parameters does not describe {argument.name}"
        if argument.annotation is None:
            yield f"{argument.name} has no type"
    if not any(a.kind.value == "variadic keyword" for a in thing.parameters):
        yield from (f"there is no argument {stale}" for stale in told)


def attribute_faults(thing):
    told = api.descriptions(thing, "attributes", "parameters")
    for key, member in api.members(thing).items():
        if member.is_attribute and not (told.get(key) or text(member)):
            yield f"Attributes does not describe {key}"


def result_faults(thing):
    told = api.sections(thing, "returns", "yields")
    if thing.returns is None:
        yield "the result has no type"
    elif str(thing.returns) != "None" and not (
        told and all(item.description for item in told)
    ):
        yield "Returns does not describe the result"


def faults(thing):
    """What the reference would leave unsaid about `thing`."""
    if not text(thing):
        yield "no docstring"
    if thing.is_attribute:
        return
    if thing.is_function or not api.is_record(thing):
        yield from argument_faults(thing)
    yield from (attribute_faults if thing.is_class else result_faults)(thing)
    if not api.sections(thing, "examples") or ">>> " not in text(thing):
        yield "no Examples"


@pytest.mark.parametrize("thing", THINGS, ids=name)
def test_it_is_documented(thing):
    if found := list(faults(thing)):
        pytest.fail("; ".join(found), pytrace=False)


@pytest.mark.parametrize(
    "thing", [t for t in THINGS if ">>> " in text(t)], ids=name
)
def test_its_examples_run(thing, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    exec(api.IMPORTS, names := {})
    test = doctest.DocTestParser().get_doctest(
        text(thing), names, name(thing), None, None
    )
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=LENIENT)
    failed = runner.run(test, out=report.append).failed
    plt.close("all")
    if failed:
        pytest.fail("".join(report), pytrace=False)


def test_methods_and_results_count_as_public():
    names = {name(thing) for thing in THINGS}
    assert {
        "model.ising.IsingModel.sample",
        "learning.sparse.SparseFit",
        "robust.adversaries.copies",
        "interface.estimator.IsingEstimator.score",
    } <= names


SOUND = '''
def f(a: int, *, b: str = "") -> int:
    """Add.

    Parameters
    ----------
    a, b
        The terms.

    Returns
    -------
    int
        The sum.

    Examples
    --------
    >>> f(1)
    1
    """
'''


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("    a, b\n", "    a\n", "Parameters does not describe b"),
        ("    a, b\n", "    a, b, c\n", "there is no argument c"),
        ("a: int", "a", "a has no type"),
        (" -> int", "", "the result has no type"),
        ("        The sum.\n", "", "Returns does not describe the result"),
        (">>> f(1)", "", "no Examples"),
    ],
)
def test_an_omission_is_seen(old, new, fault):
    source = SOUND.replace(old, new)
    module = griffe.visit("m", None, source, docstring_parser="numpy")
    assert list(faults(module["f"])) == [fault]
