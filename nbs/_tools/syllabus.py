"""Derive each lecture's prerequisites and length from its core notebooks."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import nbformat

from nbs._tools import (
    BOOK,
    api,
    name,
    parts,
    read_cells,
    read_prose,
    source_of,
    title,
)

SYLLABUS = BOOK / "syllabus.ipynb"
# Parts that a lecture's code may call without anyone having to be told.
PLUMBING = {"compute", "data", "plots", "interface"}
# A guess at a lecturer's pace, in a minute. It has not been timed in a class.
WORDS, FORMULAS, LINES = 50, 3, 20
LECTURE = re.compile(r"### Lecture (\d+)\.")
DERIVED = re.compile(r"(?s)\*\*Prerequisites\.\*\*.*?(?=\n\n\*\*Core)")
COURSE = re.compile(r"(?m)^(\| [^|]+ \| )(\d[\d, ]*)( \|)")

Cores = dict[int, list[Path]]


def links(text: str, notebook: Path) -> Iterator[tuple[Path, str]]:
    """The notebook and the anchor of each link in some text of `notebook`."""
    for file, anchor in re.findall(r"\]\(([\w./]+\.ipynb)#?([^)]*)\)", text):
        yield (notebook.parent / file).resolve(), anchor


@cache
def lesson(notebook: Path) -> str:
    """A notebook's prose, without the homework."""
    return read_prose(notebook).partition("\n## Exercises")[0]


def place(notebook: Path) -> tuple[int, str]:
    """Where a chapter comes in the book. Guides and other pages come last."""
    order = [part for part in parts() if part != "guides"]
    part = notebook.parent.name
    return order.index(part) if part in order else len(order), notebook.name


@cache
def relies_on(notebook: Path) -> set[Path]:
    """The pages that it names as prerequisites, or whose results it cites.

    One that names none relies on the earlier pages that its opening links.
    """
    text = lesson(notebook)
    if named := re.search(r"(?is)prerequisite.*?(?:\.\s|\n\n|\Z)", text):
        used = {page for page, _ in links(named[0], notebook)}
    else:
        opening = links(text.partition("\n## ")[0], notebook)
        used = {page for page, _ in opening if place(page) < place(notebook)}
    for page, anchor in links(text, notebook):
        if page.exists() and f"{{#{anchor} .statement}}" in lesson(page):
            used.add(page)
    return {page for page in used if page.exists()}


@cache
def calls(notebook: Path) -> set[Path]:
    """The pages whose code it imports, or calls as `il.name`."""
    code = [c.source for c in read_cells(notebook) if c.cell_type == "code"]
    paths = []
    for node in ast.walk(ast.parse("\n".join(code))):
        match node:
            case ast.ImportFrom(module=module, names=names):
                paths += [f"{module}.{alias.name}" for alias in names]
            case ast.Attribute(value=ast.Name(id="il"), attr=attribute):
                paths.append(f"{api.PACKAGE}.{attribute}")
    # A top-level name stands for the path that it is imported from.
    paths = [api.stub().get(p.removeprefix("isinglit."), p) for p in paths]
    modules = (re.match(r"isinglit\.\w+\.\w+", path) for path in paths)
    return {source_of(module[0]) for module in modules if module}


def minutes(notebook: Path) -> float:
    """How long its prose, formulas and open code take to present."""
    words, formulas = re.subn(r"\$+[^$]+\$+", "", lesson(notebook))
    sources = [cell.source for cell in read_cells(notebook)]
    code = "".join(s for s in sources if s.startswith("#| exports"))
    lines = re.sub(r'(?s)""".*?"""', "", code).count("\n")
    return len(words.split()) / WORDS + formulas / FORMULAS + lines / LINES


def read_cores(cells: Iterable[nbformat.NotebookNode]) -> Cores:
    """Each lecture's core notebooks, by its number."""
    cores = {}
    for cell in cells:
        if lecture := LECTURE.match(cell.source):
            core = cell.source.partition("**Core.**")[2].partition("\n\n")[0]
            cores[int(lecture[1])] = [p for p, _ in links(core, SYLLABUS)]
    return cores


def needs(number: int, cores: Cores) -> set[Path]:
    """What a lecture's notebooks rely on, apart from each other."""
    core = cores[number]
    return set().union(*map(relies_on, core)) - set(core)


def before(number: int, cores: Cores) -> set[int]:
    """The earlier lectures that teach something that this one needs."""
    needed = needs(number, cores)
    return {k for k in cores if k < number and needed.intersection(cores[k])}


def course(numbers: Iterable[int], cores: Cores) -> set[int]:
    """Some lectures, and all that lead up to them."""
    return set().union(
        *({k} | course(before(k, cores), cores) for k in numbers)
    )


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def pages(notebooks: set[Path]) -> str:
    return "; ".join(f"[{title(p)}]({name(p)})" for p in sorted(notebooks))


def prerequisites(number: int, cores: Cores) -> str:
    """The paragraphs that say what a lecture needs and where to find it."""
    earlier = [str(k) for k in sorted(before(number, cores))]
    taught = {page for k in course([number], cores) for page in cores[k]}
    quoted = needs(number, cores) - taught
    called = set().union(*map(calls, cores[number])) - taught - quoted
    called = {page for page in called if page.parent.name not in PLUMBING}
    noun = "Lectures" if len(earlier) > 1 else "Lecture"
    said = {
        "Prerequisites": f"{noun} {listed(earlier)}" if earlier else "None",
        "Quotes": pages(quoted),
        "Calls": pages(called),
    }
    return "\n\n".join(f"**{k}.** {text}." for k, text in said.items() if text)


def derived(source: str, cores: Cores) -> str:
    """A cell of the syllabus, with what is derived brought up to date."""

    def complete(row: re.Match[str]) -> str:
        numbers = sorted(course(map(int, row[2].split(",")), cores))
        return row[1] + ", ".join(map(str, numbers)) + row[3]

    if lecture := LECTURE.match(source):
        text = prerequisites(int(lecture[1]), cores)
        return DERIVED.sub(lambda _: text, source)
    return COURSE.sub(complete, source)


def main() -> None:
    notebook = nbformat.read(SYLLABUS, as_version=4)
    cores = read_cores(notebook.cells)
    for cell in notebook.cells:
        cell.source = derived(cell.source, cores)
    nbformat.write(notebook, SYLLABUS)
    for number, core in cores.items():
        print(f"Lecture {number}: {sum(map(minutes, core)):.0f} minutes")


if __name__ == "__main__":
    main()
