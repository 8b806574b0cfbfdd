"""What nbdev does to a cell on its way to the site: see `doc_procs`."""

import ast
import json
from typing import Any

from fastcore.nbio import mk_cell
from nbdev.process import Processor

from nbs._tools import reference

SHORT_PLOT = 8  # lines
SLOW = """::: {.slow-note}
Slow cell: a long experiment, shown with its stored output.
:::"""


def fold_code(cell: Any) -> None:
    """Leave algorithms open, and fold imports, plumbing and long plots."""
    if cell.cell_type != "code":
        return
    if "default_exp" in cell.directives_:
        del cell["source"]
    elif summary := _summary(cell):
        options = f"#| code-fold: true\n#| code-summary: {json.dumps(summary)}"
        cell.source = f"{options}\n{cell.source}"


def _summary(cell: Any) -> str | None:
    """What to show in place of a cell's code, or None to show the code."""
    statements = cell.parsed_() or []
    exported = not {"export", "exporti"}.isdisjoint(cell.directives_)
    if statements and all(
        isinstance(s, ast.Import | ast.ImportFrom) for s in statements
    ):
        return "The module's imports" if exported else "Imports"
    if exported:
        names = [f"`{s.name}`" for s in statements if hasattr(s, "name")]
        return f"Source of {', '.join(names)}" if names else "Source"
    is_long = cell.source.count("\n") > SHORT_PLOT + 1
    if "fig-cap" in cell.directives_ and is_long:
        return "Code for the figure"
    return None


def inline_html(cell: Any) -> None:
    """Pass HTML outputs as Markdown, or Quarto adds scripts from a CDN."""
    for output in cell.get("outputs", []):
        if "text/html" in (data := output.get("data", {})):
            html = "".join(data.pop("text/html"))
            data["text/markdown"] = f"```{{=html}}\n{html}\n```"


class MarkSlow(Processor):
    """Put a note above each long experiment."""

    def begin(self) -> None:
        cells = self.nb.cells
        for number, cell in reversed(list(enumerate(cells))):
            if "slow" in cell.directives_ and "hide" not in cell.directives_:
                cells.insert(number, mk_cell(SLOW, "markdown"))


def link_entries(cell: Any) -> None:
    """Point the reference's index at the entries, not at the notebooks."""
    if cell.source.startswith(reference.MARK):
        cell.source = reference.index(reference.address)
