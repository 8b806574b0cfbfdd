"""Find broken links, unresolved references and bad TeX in a built site."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lxml import html

# Reads a JSON list of [TeX, is a display], and writes KaTeX's verdicts.
RENDER = """
const katex = require(process.argv[1]);
const formulas = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(formulas.map(([tex, displayMode]) => {
  try { katex.renderToString(tex, {displayMode}); return null; }
  catch (error) { return error.message; }
})));
"""
# Source that Quarto should have turned into something else.
LEFTOVER = re.compile(r"\?@[\w-]+|:::|\$\$|\\[A-Za-z]{2,}|\{#[\w-]+")

PROSE = """//main//text()[not(ancestor::*[self::pre or self::code or self::script
    or self::style or starts-with(@class, "math")])]"""

Pages = dict[Path, html.HtmlElement]
Faults = Iterator[tuple[Path, str]]


def read_pages(site: Path) -> Pages:
    return {
        path: html.document_fromstring(path.read_text("utf-8"))
        for path in sorted(site.resolve().rglob("*.html"))
    }


@cache
def locate(folder: Path, link: str) -> Path:
    """The file that a link names. The sidebar repeats each on every page."""
    target = (folder / unquote(link)).resolve()
    return target / "index.html" if target.is_dir() else target


def link_faults(pages: Pages) -> Faults:
    """Links that miss, and scripts, styles or images from elsewhere."""
    anchors = {path: set(page.xpath("//@id")) for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.xpath("//a[@href] | //link[@href] | //*[@src]"):
            link = tag.get("href", tag.get("src"))
            url = urlsplit(link)
            if url.netloc and tag.tag != "a":
                yield path, f"needs the network for {link}"
            if url.scheme or url.netloc:
                continue
            target = locate(path.parent, url.path or path.name)
            is_raw = target.suffix == ".ipynb" and not tag.get("download")
            if is_raw or not target.exists():
                yield path, f"broken link {link}"
            elif url.fragment and unquote(url.fragment) not in anchors.get(
                target, ()
            ):
                yield path, f"broken anchor {link}"


def text_faults(pages: Pages) -> Faults:
    """Unresolved references, unclosed blocks and TeX outside formulas."""
    for path, page in pages.items():
        for text in page.xpath(PROSE):
            if found := LEFTOVER.search(text):
                yield path, f"unrendered {found.group()}"
        for citation in page.find_class("citation"):
            yield path, f"unresolved reference {citation.text_content()}"


def tex_faults(pages: Pages, katex: Path) -> Faults:
    """Formulas that the site's own KaTeX rejects."""
    found = [
        (path, [tag.text_content(), "display" in tag.classes])
        for path, page in pages.items()
        for tag in page.find_class("math")
    ]
    verdicts = subprocess.check_output(
        ["node", "-e", RENDER, katex.resolve()],
        input=json.dumps([formula for _, formula in found]).encode(),
    )
    for (path, _), error in zip(found, json.loads(verdicts), strict=True):
        if error:
            yield path, error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    site = parser.parse_args().site.resolve()
    pages = read_pages(site)
    faults = {
        *link_faults(pages),
        *text_faults(pages),
        *tex_faults(pages, site / "katex" / "katex.min.js"),
    }
    for path, fault in sorted(faults):
        print(f"{path.relative_to(site)}: {fault}")
    print(f"{len(pages)} pages, {len(faults)} faults")
    sys.exit(bool(faults) or not pages)


if __name__ == "__main__":
    main()
