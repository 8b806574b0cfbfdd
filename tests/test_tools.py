"""The students' copy, and the check of a built site."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from nbs._tools import BOOK, check_site, notebooks, read_cells, read_prose
from nbs._tools.students import SOLUTION, without_solutions


def students(folder):
    command = [sys.executable, "-m", "nbs._tools.students", folder]
    return subprocess.run(command, cwd=BOOK.parent, capture_output=True)


def test_only_the_solution_goes():
    cells = [
        new_markdown_cell("::: {#exr-a}\nWhy?\n:::"),
        new_markdown_cell(f"{SOLUTION}\n::: {{.proof}}\nSecret.\n:::"),
        new_code_cell("secret = 1"),
        new_markdown_cell("Secret.\n:::\n\nAfterword."),
        new_code_cell("later = 2"),
    ]
    assert [cell.source for cell in without_solutions(cells)] == [
        cells[0].source,
        "# Your answer",
        "Afterword.",
        "later = 2",
    ]


@pytest.mark.parametrize(
    ("source", "fault"),
    [(SOLUTION, "never closed"), (f"Text\n{SOLUTION}\n:::", "start a cell")],
)
def test_a_malformed_solution_is_refused(source, fault):
    with pytest.raises(ValueError, match=fault):
        without_solutions([new_markdown_cell(source)])


def test_the_students_copy_keeps_the_exercises_and_runs(tmp_path):
    folder = tmp_path / "course"
    assert students(folder).returncode == 0
    copies = notebooks(folder / "nbs")
    for original, copy in zip(notebooks(), copies, strict=True):
        before, after = (p.read_text("utf-8") for p in (original, copy))
        assert after.count("**Exercise.**") == before.count("{#exr-")
        assert after.count("# Your answer") == before.count("{#exr-")
        assert "**Solution.**" not in after
        assert ":::" not in read_prose(copy)
        nbformat.validate(nbformat.reads(after, as_version=4))

    # No notebook uses a name that only a solution defined.
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--select"]
    subprocess.run([*ruff, "F821", "--no-cache", *copies], check=True)

    (lecture,) = folder.glob("nbs/model/*_exact.ipynb")
    cells = [c for c in read_cells(lecture) if c.cell_type == "code"]
    script = "\n".join(cell.source for cell in cells)
    script = f"import matplotlib; matplotlib.use('agg')\n{script}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)

    lecture.write_text("my answers")
    assert students(folder).returncode != 0
    assert lecture.read_text() == "my answers"


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<a href="gone.html">', "broken link"),
        ('<a href="/other.html">', "broken link"),
        ('<img src="gone.png">', "broken link"),
        ('<a href="other.html#gone">', "broken anchor"),
        ('<a href="#there">', "broken anchor"),
        ('<script src="https://example.org/a.js"></script>', "network"),
        ("?@thm-flip", "unrendered"),
        (r"$\alpha $", "unrendered"),
        ("::: {.proof}", "unrendered"),
        ('<span class="citation">@flip</span>', "unresolved"),
    ],
)
def test_the_site_check_finds_a_fault(html, fault, tmp_path):
    sound = r"""<a href="page.html">a</a> <a href="other.html#there">b</a>
        <a href="https://example.org">c</a> <span class="math">\alpha</span>"""
    (tmp_path / "other.html").write_text(f'<main id="there">{sound}</main>')
    (tmp_path / "page.html").write_text(f"<main>{html}</main>")
    pages = check_site.read_pages(tmp_path)
    found = [*check_site.link_faults(pages), *check_site.text_faults(pages)]
    ((path, message),) = found
    assert path.name == "page.html"
    assert fault in message
