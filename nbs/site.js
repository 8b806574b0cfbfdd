// Fits each page to a narrow screen, and tells downloads where the site is.

const top = new URL(".", import.meta.url);
const all = (selector) => [...document.querySelectorAll(selector)];
const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

// A table that is too wide becomes a list of rows, each cell under its label.
function fitTable(table) {
  table.classList.remove("stacked");
  if (!overflows(table)) return;
  const heads = [...(table.tHead?.rows ?? [])].map((row) =>
    [...row.cells].flatMap((th) => Array(th.colSpan).fill(th.innerText.trim())),
  );
  for (const row of table.querySelectorAll("tbody tr")) {
    [...row.cells].forEach((cell, k) => {
      // Count from the right, since a frame's index may span several rows.
      const labels = heads.map((head) => head.at(k - row.cells.length));
      const own = cell.tagName === "TH" ? labels.slice(-1) : labels;
      cell.dataset.label = own.filter(Boolean).join(", ");
    });
  }
  table.classList.add("stacked");
}

// A display shrinks a little to stay on one line. Failing that, it breaks at
// its operators, and shrinks as far as it must.
function fitFormula(display) {
  for (const [isBroken, least] of [[false, 80], [true, 50]]) {
    display.classList.toggle("broken", isBroken);
    for (let size = 100; size >= least; size -= 5) {
      display.style.fontSize = `${size}%`;
      if (!overflows(display)) return;
    }
  }
}

// A figure shrinks only while its 15-pixel lettering stays at 8 pixels or
// more. One that would be smaller keeps 11 pixels, and scrolls sideways.
function fitFigure(image) {
  const frame = image.closest("div");
  const drawn = image.getAttribute("width");
  frame.classList.toggle("wide", frame.clientWidth / drawn < 8 / 15);
  frame.style.setProperty("--width", `${(drawn * 11) / 15}px`);
}

function fit() {
  all("main table").forEach(fitTable);
  all(".katex-display").forEach(fitFormula);
  all("main img").forEach(fitFigure);
}

let fitted = innerWidth;
addEventListener("load", () => document.fonts.ready.then(fit));
addEventListener("toggle", fit, true);
addEventListener("resize", () => {
  if (fitted !== innerWidth) fit();
  fitted = innerWidth;
});

// The site is built without knowing its address, which a command to install
// the package needs, and so do the links in a notebook that travels alone.
function withAddresses(text) {
  const wheel = /(isinglit-[\w.-]+\.whl)\[book\]/g;
  const notebook = /\]\(([\w./]*?)(?:\d+_)?(\w+)\.ipynb/g;
  return text
    .replace(wheel, (_, file) => `isinglit[book] @ ${new URL(file, top)}`)
    .replaceAll("](../figures/", `](${top}figures/`)
    .replace(
      notebook,
      (_, folder, stem) => `](${new URL(`${folder}${stem}.html`, location)}`,
    );
}

async function download(event) {
  event.preventDefault();
  const { href, download } = event.currentTarget;
  const text = withAddresses(await (await fetch(href)).text());
  const file = new Blob([text], { type: "application/x-ipynb+json" });
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download }).click();
}

for (const link of all("a[download$='.ipynb']")) {
  link.addEventListener("click", download);
}
for (const word of all("#from-this-site code .st")) {
  word.textContent = withAddresses(word.textContent);
}
