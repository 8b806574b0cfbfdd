"""Write a copy of the book for students, without the solutions."""

import argparse
import re
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from nbs._tools import FIGURES, ROOT, notebooks

SOLUTION = '::: {.callout-tip collapse="true" title="Solution"}'
SLOW = "# A long experiment. Skip it, and the other slow cells, if you like."
PLAIN = {
    r"^::: *\{#(exr-[\w-]+)\}$": r'<a id="\1"></a>**Exercise.**\n',
    r"^::: *\{#([\w-]+).*\}$": r'<a id="\1"></a>\n',
    r'^::: *\{.*title="(.+)"\}$': r"**\1.**\n",
    r"^::: *\{\.proof\}$": "*Proof.*",
    r"^:::.*$": "",
    r"^(#+ .*) \{#([\w-]+)\}$": r'\1 <a id="\2"></a>',
}


def without_solutions(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The cells, with one for the student's answer in each solution's place.

    A solution opens a Markdown cell, and ends with the fence that closes it.
    """
    kept, depth = [], 0
    for cell in cells:
        is_prose = cell.cell_type == "markdown"
        if not depth and not (is_prose and cell.source.startswith(SOLUTION)):
            if SOLUTION in cell.source:
                raise ValueError("a solution must start a cell")
            kept.append(cell)
            continue
        lines = cell.source.splitlines() if is_prose else []
        for number, line in enumerate(lines, 1):
            if line.startswith(":::"):
                depth += 1 if line.strip(": ") else -1
            if not depth:
                kept.append(new_code_cell("# Your answer"))
                if rest := "\n".join(lines[number:]).strip():
                    kept += without_solutions([new_markdown_cell(rest)])
                break
    if depth:
        raise ValueError("a solution is never closed")
    return kept


def for_jupyter(cell: NotebookNode) -> None:
    """Put what Jupyter can show in the place of what only the site can."""
    if cell.cell_type == "markdown":
        for markup, plain in PLAIN.items():
            cell.source = re.sub(f"(?m){markup}", plain, cell.source)
    elif re.search(r"(?m)^#\| slow$", cell.source):
        cell.source = f"{SLOW}\n{cell.source}"
        cell.metadata.tags = ["skip-execution"]


def write_copy(folder: Path, solutions: bool = False, note: str = "") -> None:
    """Write nbs/ and figures/ in `folder`, which must not exist yet.

    `note` goes under each notebook's title.
    """
    folder.mkdir(parents=True)
    shutil.copytree(FIGURES, folder / FIGURES.name)
    for path in notebooks():
        notebook = nbformat.read(path, as_version=4)
        try:
            if not solutions:
                notebook.cells = without_solutions(notebook.cells)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        for cell in notebook.cells:
            for_jupyter(cell)
        notebook.cells[0].source += f"\n\n{note}".rstrip()
        target = folder / path.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists, and may hold answers: name a new one")
    write_copy(folder)
    print(f"Wrote {folder}. Start at {folder / 'nbs' / 'syllabus.ipynb'}")


if __name__ == "__main__":
    main()
