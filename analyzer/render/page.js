"use strict";

const index = document.getElementById("index");
const more = document.getElementById("more");

// Thousands of rows take a second to lay out, so the list starts with some.
function limitRows() {
  const rows = Array.from(index.tBodies[0].rows).filter((row) => !row.hidden);
  rows.forEach((row, at) => row.classList.toggle("more", at >= more.dataset.rows));
  more.hidden = rows.length <= more.dataset.rows;
  more.textContent = `Show all ${rows.length.toLocaleString("en")}`;
}

function showAllRows() {
  more.dataset.rows = Infinity;
  limitRows();
}

function unpack(section) {
  const waiting = section.querySelector(":scope > noscript");
  if (waiting) waiting.outerHTML = waiting.textContent;
}

function sortBy(heading) {
  const numeric = heading.classList.contains("number");
  const before = heading.ariaSort ?? (numeric ? "ascending" : "descending");
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = before === "ascending" ? "descending" : "ascending";

  const sign = heading.ariaSort === "ascending" ? 1 : -1;
  const words = new Intl.Collator(undefined, { numeric: true });
  const body = heading.closest("table").tBodies[0];
  const keyed = Array.from(body.rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? Number(cell.dataset.key ?? -1) : cell.textContent };
  });
  keyed.sort((a, b) => sign * (numeric ? a.key - b.key : words.compare(a.key, b.key)));
  body.replaceChildren(...keyed.map(({ row }) => row));
  if (index) limitRows();
}

function filterBy(field) {
  const wanted = field.value.trim().toLowerCase();
  const rows = Array.from(index.tBodies[0].rows);
  let shown = 0;
  for (const row of rows) {
    row.hidden = !(row.textContent + row.cells[0].title).toLowerCase().includes(wanted);
    document.getElementById(row.querySelector("a").hash.slice(1)).hidden = row.hidden;
    shown += !row.hidden;
  }
  document.querySelector("output").value = wanted ? `${shown} of ${rows.length}` : "";
  limitRows();
}

// The keyboard needs a stop at what scrolls, and at nothing else.
function markScrollers() {
  const boxes = Array.from(document.querySelectorAll("main > .wide, main > details[open] > .wide"));
  const scrolls = boxes.map((box) => box.scrollWidth > box.clientWidth);
  boxes.forEach((box, at) => (scrolls[at] ? (box.tabIndex = 0) : box.removeAttribute("tabindex")));
}

function revealTarget() {
  const id = location.hash.slice(1);
  const section = id.startsWith("s") && document.getElementById(id.split("-")[0]);
  if (section) unpack(Object.assign(section, { open: true, hidden: false }));
  const target = document.getElementById(id);
  if (!target) return;
  if (target.closest(".more")) showAllRows();
  (section ? section.firstElementChild : target).focus({ preventScroll: true });
  target.scrollIntoView({ block: section ? "start" : "center" });
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("thead th");
  if (heading?.querySelector("button")) sortBy(heading);
  // Back then leads to the link that was followed.
  const link = event.target.closest("a[id]");
  if (link) history.replaceState(null, "", `#${link.id}`);
});
// A browser would leave a heading half hidden, or under the row labels.
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("th button")) target.scrollIntoView({ block: "nearest", inline: "end" });
});
document.addEventListener("toggle", ({ target }) => (unpack(target), markScrollers()), true);
addEventListener("resize", markScrollers);
addEventListener("hashchange", revealTarget);

if (index) {
  const filter = document.getElementById("filter");
  more.addEventListener("click", showAllRows);
  limitRows();
  filter.closest("p").hidden = false;
  filter.addEventListener("input", () => filterBy(filter));
}
markScrollers();
revealTarget();
