"use strict";

// A cell such as "96 → 1,352" sorts by its last number, and one without any first.
function numberIn(cell) {
  const last = cell.textContent.replaceAll(",", "").match(/[\d.]+(?=%?$)/);
  return last ? Number(last[0]) : -1;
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
    return { row, key: numeric ? numberIn(cell) : cell.textContent };
  });
  keyed.sort((a, b) => sign * (numeric ? a.key - b.key : words.compare(a.key, b.key)));
  for (const { row } of keyed) body.append(row);
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest(".figures th");
  if (heading) sortBy(heading);
  const link = event.target.closest("a");
  if (link) document.querySelector(link.hash).open = true;
});
