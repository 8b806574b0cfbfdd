"""Commands that build the book. Run them from the repository's root."""

import re
from functools import cache
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode

BOOK = Path(__file__).resolve().parents[1]
ROOT = BOOK.parent
FIGURES = ROOT / "figures"
SITE = ROOT / "_docs"


def notebooks(book: Path = BOOK) -> list[Path]:
    """Every notebook of the book, without Jupyter's checkpoints."""
    return sorted([*book.glob("*.ipynb"), *book.glob("[!._]*/*.ipynb")])


def name(notebook: Path) -> str:
    """A notebook's path in the book, as a link from the top gives it."""
    return notebook.relative_to(BOOK).as_posix()


def page(notebook: Path) -> str:
    """A notebook's address on the site, which leaves its number out."""
    return re.sub(r"(?:\b\d+_)?(\w+)\.ipynb", r"\1.html", name(notebook))


def read_cells(path: Path) -> list[NotebookNode]:
    """A notebook's cells, each with its `source` as one string."""
    return nbformat.read(path, as_version=4).cells


def read_prose(path: Path) -> str:
    """A notebook's Markdown cells, as one text."""
    cells = read_cells(path)
    return "\n".join(c.source for c in cells if c.cell_type == "markdown")


@cache
def title(notebook: Path) -> str:
    return read_cells(notebook)[0].source.splitlines()[0].lstrip("# ")


def source_of(module: str) -> Path:
    """The notebook that exports a module, such as "isinglit.model.exact"."""
    _, part, stem = module.split(".")
    (notebook,) = BOOK.glob(f"{part}/[0-9][0-9]_{stem}.ipynb")
    return notebook


@cache
def parts() -> dict[str, str]:
    """Each folder of the book and its title, in the sidebar's order."""
    settings = yaml.safe_load((BOOK / "_quarto.yml").read_text("utf-8"))
    return {
        item["contents"].partition("/")[0]: item["section"]
        for item in settings["website"]["sidebar"]["contents"]
        if isinstance(item, dict) and "section" in item
    }
