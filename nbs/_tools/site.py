"""Build the site in _docs/. It needs Quarto, so run it through .ci/site."""

import argparse
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import matplotlib
from hatchling.builders.wheel import WheelBuilder
from lxml import html
from nbdev.quarto_render import render_quarto
from PIL import Image

from nbs._tools import (
    BOOK,
    FIGURES,
    ROOT,
    SITE,
    api,
    name,
    notebooks,
    page,
    read_prose,
    reference,
    students,
)

STAGE = ROOT / "_proc"
ENTRIES = "reference/entries"
PLACEHOLDER = "ENTRY-TITLE"
DPI = 100  # as in book.mplstyle
UNSEARCHED = """.//h1 | .//h2 | .//script | .//style | .//summary | .//nav
    | .//*[@class="crumbs" or @class="signature"]"""


def read_page(file: Path) -> html.HtmlElement:
    return html.document_fromstring(file.read_text("utf-8"))


def as_text(part: html.HtmlElement) -> str:
    return html.tostring(part, encoding="unicode")


def stage_documents(wheel: str) -> None:
    """Add the pages that are not notebooks."""
    install = (BOOK / "_tools" / "install.md").read_text("utf-8")
    texts = {"install.md": install.format(wheel=wheel)}
    for file in ("CONTRIBUTING.md", "CHANGELOG.md"):
        text = (ROOT / file).read_text("utf-8").replace("](nbs/", "](")
        texts[file.lower()] = re.sub(r"\]\(([A-Z]+\.md)", r"](../\1", text)
    for file, text in texts.items():
        titled = re.sub(r"\A# (.*)", r"---\ntitle: \1\n---", text)
        (STAGE / file).write_text(titled, "utf-8")


def stage_entries() -> None:
    """Write the reference's entries as one page, for `cut_entries` to cut.

    Quarto spends a second on each page, however short, and there are hundreds.
    """
    file = STAGE / f"{ENTRIES}.md"
    file.parent.mkdir()
    blocks = [f"---\ntitle: {PLACEHOLDER}\ntoc: false\nlightbox: false\n---"]
    for key, thing in reference.entries().items():
        text = reference.entry(key, thing, file.parent)
        blocks.append(f':::: {{.entry key="{key}"}}\n\n{text}\n\n::::')
    file.write_text("\n\n".join(blocks), "utf-8")


def cut_entries() -> None:
    """Give each entry a page, in the frame that Quarto made for them all."""
    file = SITE / f"{ENTRIES}.html"
    frame = read_page(file)
    entries = frame.find_class("entry")
    for entry in entries:
        entry.getparent().remove(entry)
    before, end, after = as_text(frame.getroottree()).partition("</main>")
    for entry in entries:
        key = entry.get("data-key")
        # Quarto numbered the headings that the entries have in common.
        for section in entry.iter("section"):
            section.set("id", re.sub(r"-\d+$", "", section.get("id")))
            section[0].set("data-anchor-id", section.get("id"))
        text = before.replace(PLACEHOLDER, key) + as_text(entry) + end + after
        target = SITE / reference.address(reference.entries()[key])
        target.write_text(text, "utf-8")
    file.unlink()


def copy_book(wheel: str) -> None:
    """Write the notebooks to download, with and without their solutions."""
    note = f'*To run this notebook:* `pip install "{wheel}[book]"`'
    for copy in ("book", "students"):
        students.write_copy(SITE / copy, copy == "book", note)
        shutil.make_archive(str(SITE / copy), "zip", SITE, copy)


def downloads(notebook: Path) -> str:
    """The links that stand under the title of a notebook's page."""
    top = "../" * name(notebook).count("/")
    copies = {"book": "Download this notebook"}
    if students.SOLUTION in read_prose(notebook):
        copies["students"] = "Download without solutions"
    links = [
        f'<a href="{top}{copy}/nbs/{name(notebook)}" '
        f'download="{notebook.name}">{label}</a>'
        for copy, label in copies.items()
    ]
    links.append(f'<a href="{top}install.html">Install the package</a>')
    return f'<nav class="downloads">{" ".join(links)}</nav>'


def finish(file: Path, notebook: Path | None) -> None:
    """Add a page's downloads, and give each figure the size it was drawn at.

    Lettering is then alike at any resolution, which site.js relies on.
    """

    def sized(tag: re.Match[str]) -> str:
        with Image.open(file.parent / tag[1]) as image:
            scale = DPI / image.info.get("dpi", [DPI])[0]
            width, height = (round(side * scale) for side in image.size)
        return f'{tag[0]} width="{width}" height="{height}"'

    head, start, body = file.read_text("utf-8").partition("<main")
    body = re.sub(r'<img [^>]*?src="([^":]+\.png)"', sized, body)
    if notebook:
        body = body.replace("</header>", f"</header>{downloads(notebook)}", 1)
    file.write_text(head + start + body, "utf-8")


def words(part: html.HtmlElement) -> str:
    """The text of part of a page, which is emptied of what is not text."""
    for tag in part.xpath(UNSEARCHED):
        tag.drop_tree()
    return " ".join(part.text_content().split())


def search_items(file: Path, key: str | None) -> Iterator[dict[str, str]]:
    """A page's opening and its sections, or the whole of the entry `key`.

    The search ranks exact matches of title and section first, so an entry's
    are the name as it is typed, and the bare name: `Family.fit` leaves that to
    `Fit`.
    """
    href = file.relative_to(SITE).as_posix()
    main = read_page(file).find(".//main")
    item = {"href": href, "title": main.find(".//h1").text_content()}
    if key:
        bare = key.rpartition(".")[2]
        is_taken = bare in map(str.lower, api.public())
        yield item | {
            "title": reference.call(key),
            "section": key if is_taken else bare,
            "text": words(main),
        }
        return
    sections = main.find_class("level2")
    for section in sections:
        section.drop_tree()
    yield item | {"section": "", "text": words(main)}
    for section in sections:
        yield item | {
            "href": f"{href}#{section.get('id')}",
            "section": section[0].text_content(),
            "text": words(section),
        }


def write_search_index() -> None:
    """Replace Quarto's index, which misses most of each page's opening."""
    keys = {
        SITE / reference.address(t): k for k, t in reference.entries().items()
    }
    items = [
        item | {"objectID": item["href"]}
        for file in sorted(SITE.rglob("*.html"))
        for item in search_items(file, keys.get(file))
    ]
    (SITE / "search.json").write_text(json.dumps(items), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("katex", type=Path, help="the folder of KaTeX")
    parser.add_argument("only", nargs="?", help="a pattern of notebooks")
    options = parser.parse_args()
    matplotlib.use("agg")

    # nbdev's cache cannot see that pages depend on the tools and docstrings.
    shutil.rmtree(STAGE, ignore_errors=True)
    only = ["--file-re", f"index|{options.only}"] if options.only else []
    subprocess.run(["nbdev-proc-nbs", *only], check=True)
    built = WheelBuilder(str(ROOT)).build(
        directory=str(STAGE), versions=["standard"]
    )
    wheel = Path(next(built))
    shutil.copytree(FIGURES, STAGE / FIGURES.name)
    stage_documents(wheel.name)
    stage_entries()

    shutil.rmtree(SITE, ignore_errors=True)
    render_quarto(STAGE, STAGE / SITE.name, os.cpu_count())
    shutil.move(STAGE / SITE.name, SITE)

    # The site carries its own KaTeX, so mathematics needs no network.
    shutil.copytree(options.katex / "dist" / "fonts", SITE / "katex" / "fonts")
    for file in ("dist/katex.min.js", "dist/katex.min.css", "LICENSE"):
        shutil.copy(options.katex / file, SITE / "katex")
    # A map needs the site's address, which is not known here.
    for file in ("sitemap.xml", "robots.txt"):
        (SITE / file).unlink()
    cut_entries()
    sources = {SITE / page(notebook): notebook for notebook in notebooks()}
    for built_page in SITE.rglob("*.html"):
        finish(built_page, sources.get(built_page))
    copy_book(wheel.name)
    write_search_index()


if __name__ == "__main__":
    main()
