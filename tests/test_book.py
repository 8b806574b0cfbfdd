"""The book keeps its form: order, links, exercises, citations and figures."""

import re
from functools import cache
from itertools import groupby, pairwise
from urllib.parse import urlsplit

import pytest

from nbs._tools import (
    BOOK,
    FIGURES,
    api,
    name,
    notebooks,
    parts,
    read_cells,
    read_prose,
    reference,
)
from nbs._tools.figures import stored_figures
from nbs._tools.students import SOLUTION

PROSE = {path: read_prose(path) for path in notebooks()}


@cache
def anchors(path):
    """Identifiers, cells' labels, and what Quarto makes from headings."""
    if path not in PROSE:
        return set()
    text, code = PROSE[path], "\n".join(c.source for c in read_cells(path))
    labels = re.findall(r"(?m)^#\| label: (\S+)", code)
    headings = re.findall(r"(?m)^#+ (.+)$", text.lower())
    slugs = ("-".join(re.sub(r"[^\w\s.-]", "", h).split()) for h in headings)
    return {*slugs, *labels, *re.findall(r"\{#([\w-]+)", text)}


def test_each_part_is_numbered_from_one_without_gaps():
    chapters = [path for path in PROSE if path.parent != BOOK]
    for part, paths in groupby(chapters, lambda path: path.parent.name):
        numbers = [path.name.partition("_")[0] for path in paths]
        assert numbers == [f"{k + 1:02}" for k in range(len(numbers))], part


def test_every_link_lands():
    broken = []
    for path, text in PROSE.items():
        for link in re.findall(r"\]\(([^)\s]+\.\w+(?:#[^)\s]+)?)\)", text):
            url = urlsplit(link)
            target = (path.parent / url.path).resolve()
            known = {"", *anchors(target)}
            if not (url.scheme or target.exists() and url.fragment in known):
                broken.append(f"{name(path)}: {link}")
    assert broken == []


@pytest.mark.parametrize(
    "path",
    [p for p in PROSE if ".statement}" in PROSE[p] or "{#exr-" in PROSE[p]],
    ids=name,
)
def test_theory_opens_with_a_question_and_closes_with_exercises(path):
    opening, _, exercises = PROSE[path].partition("\n## Exercises")
    assert "?" in opening.partition("\n## ")[0]
    assert exercises.count("{#exr-") in (2, 3)
    assert exercises.count(SOLUTION) == exercises.count("{#exr-")
    assert any(
        cell.source.startswith(SOLUTION) and following.cell_type == "code"
        for cell, following in pairwise(read_cells(path))
    ), "no solution is executed"


def test_every_figure_has_a_caption_to_be_its_alternative_text():
    assert [
        name(path)
        for path in PROSE
        for cell in read_cells(path)
        if any(
            "image/png" in o.get("data", {}) for o in cell.get("outputs", [])
        )
        and not (
            "#| fig-cap" in cell.source and "#| label: fig-" in cell.source
        )
    ] == []


def test_the_sidebar_has_every_part():
    assert set(parts()) == {p.parent.name for p in PROSE if p.parent != BOOK}


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"(?m)^\| \[`([\w.]+)`\]", PROSE[reference.INDEX])
    assert set(listed) == set(map(reference.call, api.public())), (
        "run python -m nbs._tools.reference"
    )


def test_every_citation_is_in_the_bibliography():
    entries = PROSE[BOOK / "bibliography.ipynb"].split("\n- ")
    author = r"([A-Z]\w+)(?:'s|\set\sal\.|\sand\scolleagues)?"
    citation = rf"{author}(?:\s\(|,\s)((?:19|20)\d\d)[);]"
    cited = {c for text in PROSE.values() for c in re.findall(citation, text)}
    assert ("Sun", "2021") in cited
    assert [
        (author, year)
        for author, year in cited
        if not any(author in e and f"({year})" in e for e in entries)
    ] == []


def test_the_figures_are_those_that_the_notebooks_drew():
    drawn = {f"{k}.png": png for k, (_, png) in stored_figures().items()}
    assert {path.name for path in FIGURES.iterdir()} == set(drawn)
    stale = [k for k in drawn if (FIGURES / k).read_bytes() != drawn[k]]
    assert not stale, "run python -m nbs._tools.figures --stored"
