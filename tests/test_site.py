"""The built site, as a reader meets it: in Chromium, under a sub-path.

Plain `pytest` leaves these out. Run `.ci/site`, and then `pytest -m site`.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect, sync_playwright

from nbs._tools import (
    SITE,
    api,
    name,
    notebooks,
    page,
    read_cells,
    reference,
    source_of,
)

pytestmark = pytest.mark.site

PREFIX = "/some/where"
PHONE = {"width": 390, "height": 800}
DESK = {"width": 1400, "height": 900}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-component-update"]
LECTURE = source_of("isinglit.model.exact")

# What a reader on a phone could not read, with every fold open.
UNREADABLE = """async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  all("main details").forEach((fold) => (fold.open = true));
  await document.fonts.ready;
  await new Promise((done) => setTimeout(() => requestAnimationFrame(done)));
  const spills = (box) => box.scrollWidth > box.clientWidth + 1 ||
    box.getBoundingClientRect().right > innerWidth;
  const tiny = (box) => parseFloat(getComputedStyle(box).fontSize) < 10;
  const faults = {
    "overflows": all("html, main table, .katex-display").filter(spills),
    "runs off the screen": all(".math.inline .base").filter(
      (box) => box.getBoundingClientRect().right > innerWidth),
    "is too small": [
      ...all(".katex-display").filter(tiny),
      ...all("main img").filter(
        (image) => image.width < image.getAttribute("width") / 2),
    ],
    "is missing": all("main img").filter((image) => !image.naturalWidth),
    "has no text": all("main img").filter((image) => !image.alt.trim()),
    "is not typeset": all(".math:not(:has(.katex)), .katex-error"),
  };
  const label = (box) =>
    box.src ?? (box.querySelector("annotation") ?? box).textContent.trim();
  return Object.entries(faults).flatMap(([fault, boxes]) =>
    boxes.map((box) => `${box.tagName} ${fault}: ${label(box).slice(0, 150)}`));
}"""


class UnderPrefix(SimpleHTTPRequestHandler):
    def send_head(self):
        if not self.path.startswith(f"{PREFIX}/"):
            return self.send_error(404)
        self.path = self.path.removeprefix(PREFIX)
        return super().send_head()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def top():
    """The address at which the site is served."""
    assert (SITE / "index.html").exists(), "build the site with .ci/site"
    handler = partial(UnderPrefix, directory=SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}{PREFIX}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser_tab(top):
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "install chromium, or name the program in $CHROMIUM"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=QUIET
        )
        yield browser.new_page(base_url=top)
        browser.close()


@pytest.fixture
def tab(browser_tab, top):
    """A tab in which no script may fail, and no file be missing or remote."""
    faults = []

    def check(response):
        if response.status >= 400 and "favicon" not in response.url:
            faults.append(f"missing {response.url}")

    def check_host(request):
        if re.match("https?:", request.url) and top not in request.url:
            faults.append(f"outside the site: {request.url}")

    listeners = {
        "pageerror": lambda error: faults.append(error),
        "response": check,
        "request": check_host,
    }
    for event, listener in listeners.items():
        browser_tab.on(event, listener)
    browser_tab.set_viewport_size(DESK)
    yield browser_tab
    for event, listener in listeners.items():
        browser_tab.remove_listener(event, listener)
    assert faults == []


def download(tab, label, folder):
    with tab.expect_download() as started:
        tab.get_by_role("link", name=label).click()
    file = folder / started.value.suggested_filename
    started.value.save_as(file)
    return file


def first_hit(tab, query):
    """Search for `query`, and return the first result's link."""
    box = tab.locator("#quarto-search input")
    box.fill(query)
    hit = tab.locator(".aa-Item a.search-result-link").first
    asked = re.compile(rf"\?q={re.escape(query)}(#|$)")
    expect(hit).to_have_attribute("href", asked)
    return hit


@pytest.mark.parametrize("notebook", notebooks(), ids=name)
def test_a_page_reads_on_a_phone_and_offers_its_notebook(tab, notebook):
    tab.set_viewport_size(PHONE)
    tab.goto(page(notebook))
    assert tab.evaluate(UNREADABLE) == []
    link = tab.get_by_role("link", name="Download this notebook")
    assert link.get_attribute("download") == notebook.name
    sources = [c.source for c in read_cells(notebook) if c.cell_type == "code"]
    n_slow = sum("#| slow" in source.splitlines() for source in sources)
    assert tab.locator(".slow-note:visible").count() == n_slow
    assert not re.search(r"\s[–—]\w", tab.locator("main").inner_text())


@pytest.mark.parametrize(
    "address",
    [
        "install.html",
        "changelog.html",
        "contributing.html",
        "reference/IsingModel-class.html",
        "reference/IsingModel.estimate_log_partition.html",
        "reference/plot_network.html",
        "reference/read_spins.html",
    ],
)
def test_the_other_pages_read_on_a_phone(tab, address):
    tab.set_viewport_size(PHONE)
    tab.goto(address)
    assert tab.evaluate(UNREADABLE) == []


def test_the_phone_check_fails_without_the_script_that_fits(tab):
    tab.set_viewport_size(PHONE)
    tab.route(
        "**/site.js",
        lambda r: r.fulfill(content_type="text/javascript"),
        times=1,
    )
    tab.goto("index.html")
    assert any("is too small" in fault for fault in tab.evaluate(UNREADABLE))


def test_the_site_installs_the_package_and_a_download_runs(tab, tmp_path):
    tab.goto(page(LECTURE))
    file = download(tab, "Download this notebook", tmp_path)
    tab.get_by_role("link", name="Install the package").click()
    tab.wait_for_url("**/install.html")
    line = tab.locator("pre code > span", has_text="pip install").inner_text()
    wanted, target = shlex.split(line)[2], tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", target, wanted], check=True)

    notebook = nbformat.read(file, as_version=4)
    assert wanted in notebook.cells[0].source
    where = new_code_cell("import isinglit; print(isinglit.__file__)")
    notebook.cells.append(where)
    NotebookClient(notebook).execute(
        cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(target)}
    )
    assert str(target) in where.outputs[0].text


def test_the_links_of_a_download_lead_back_to_the_site(tab, top, tmp_path):
    tab.goto(page(LECTURE))
    cells = read_cells(download(tab, "without solutions", tmp_path))
    text = "\n".join(c.source for c in cells if c.cell_type == "markdown")
    assert "**Exercise.**" in text
    assert not re.search(r":::|\*\*Solution|\.ipynb", text)
    links = re.findall(rf"\]\(({re.escape(top)}[^)]+)\)", text)
    assert links
    assert all(tab.request.get(link).ok for link in links)


@pytest.mark.parametrize("label", ["with the solutions", "without them"])
def test_the_whole_book_downloads(tab, tmp_path, label):
    tab.goto("install.html")
    with zipfile.ZipFile(download(tab, label, tmp_path)) as book:
        held = {file.partition("/nbs/")[2]: file for file in book.namelist()}
        assert set(held) >= {name(notebook) for notebook in notebooks()}
        is_solved = b"**Solution.**" in book.read(held[name(LECTURE)])
    assert is_solved == (label == "with the solutions")


def test_contributing_opens_from_the_first_page(tab):
    tab.goto("index.html")
    tab.locator("main").get_by_role("link", name="Contributing").click()
    expect(tab.locator("main h1")).to_have_text("Contributing")


def test_a_solution_opens_from_the_keyboard(tab):
    tab.goto(page(LECTURE))
    solution = tab.locator(".folded").first
    expect(solution.locator("p").first).to_be_hidden()
    solution.locator("summary").first.focus()
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(solution.locator("p").first).to_be_visible()


def test_a_search_for_a_public_name_finds_its_entry_first(tab):
    tab.goto("install.html")
    for key in ["IsingModel.sample", *api.public()]:
        href = first_hit(tab, key).get_attribute("href")
        entry = rf"reference/{re.escape(key)}(-class)?\.html"
        assert re.search(entry, href, re.IGNORECASE), key


def test_an_entry_explains_its_arguments_and_links_its_result(tab):
    tab.goto(page(LECTURE))
    first_hit(tab, "fit_robust").click()
    expect(tab.locator("main h1")).to_have_text("fit_robust")
    terms = tab.locator("#parameters dt strong").all_inner_texts()
    assert terms == [a.name for a in api.arguments(api.public()["fit_robust"])]
    assert "float" in tab.locator("#parameters dt").nth(1).inner_text()
    tab.locator("#returns dt a").click()
    expect(tab.locator("main h1")).to_have_text("RobustFit")
    tab.locator("#methods").get_by_role("link", name="summary").click()
    expect(tab.locator("#examples")).to_contain_text(".summary()")


def test_the_index_leads_to_every_entry(tab):
    tab.goto("reference.html")
    links = tab.locator("main td:first-child a").evaluate_all(
        "(links) => links.map((link) => link.pathname)"
    )
    assert sorted(links) == sorted(
        f"{PREFIX}/{reference.address(t)}" for t in api.public().values()
    )


def test_the_search_reads_a_page_before_its_first_heading(tab):
    tab.goto("install.html")
    summary = read_cells(LECTURE)[0].source.partition("> ")[2]
    query = " ".join(summary.split()[:5])
    assert page(LECTURE) in first_hit(tab, query).get_attribute("href")
