"""Each lecture fits two hours, and owns up to what it needs."""

import pytest

from nbs._tools import BOOK, name, notebooks, read_cells, source_of, syllabus

CELLS = read_cells(syllabus.SYLLABUS)
CORES = syllabus.read_cores(CELLS)


def chapters(*modules):
    return [source_of(f"isinglit.{module}") for module in modules]


def test_the_lectures_are_numbered_and_share_no_page():
    assert list(CORES) == list(range(1, len(CORES) + 1))
    taught = [page for core in CORES.values() for page in core]
    assert len(taught) == len(set(taught)) >= len(CORES) > 0


@pytest.mark.parametrize("number", CORES)
def test_a_lecture_fits_two_hours(number):
    assert sum(map(syllabus.minutes, CORES[number])) <= 120


def test_three_pages_of_proofs_do_not_fit():
    forms = "model.linear_forms", "families.concentration", "families.centring"
    assert sum(map(syllabus.minutes, chapters(*forms))) > 120


def test_the_prerequisites_are_those_that_the_notebooks_use():
    for cell in CELLS:
        assert cell.source == syllabus.derived(cell.source, CORES), (
            "run python -m nbs._tools.syllabus"
        )


def test_nothing_that_a_lecture_needs_is_hidden():
    model, dynamics, condition, fit = chapters(
        "model.ising",
        "model.glauber",
        "model.dobrushin",
        "learning.conditionals",
    )
    cores = {1: [model], 2: [fit], 3: [condition], 4: [dynamics]}
    needed, quoted, *_ = syllabus.prerequisites(3, cores).split("\n\n")
    assert needed == "**Prerequisites.** Lecture 1."
    assert quoted.startswith("**Quotes.**")
    assert name(dynamics) in quoted
    assert source_of("isinglit.model.forest") in syllabus.calls(model)
    assert syllabus.derived("| Short | 3 |", cores) == "| Short | 1, 3 |"


def test_every_page_with_exercises_has_a_place_in_the_course():
    text = "\n".join(cell.source for cell in CELLS)
    assert [
        name(path)
        for path in notebooks()
        if path.parent != BOOK
        and path.parent.name not in syllabus.PLUMBING
        and any("{#exr-" in cell.source for cell in read_cells(path))
        and name(path) not in text
    ] == []
