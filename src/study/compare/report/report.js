"use strict";

// Sorts by a column; cells with no number come last in either order.
function sortBy(heading, order) {
  const table = heading.closest("table");
  const isText = heading.classList.contains("text");
  const sign = order === "ascending" ? 1 : -1;
  const compare = (first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex].textContent);
    if (isText) return sign * a.localeCompare(b);
    const [x, y] = [parseFloat(a), parseFloat(b)];
    return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
  };
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  for (const row of [...table.tBodies[0].rows].sort(compare)) table.tBodies[0].append(row);
}

function onActivate(element, action) {
  element.tabIndex = 0;
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => event.key === "Enter" && action());
}

const mnemonic = (line) => line.trim().split(/\s/)[0].replace(/_e(32|64)$/, "");

// Fills a pane, and marks the lines whose mnemonic the other side has fewer of.
function fill(pane, [figures, code], otherCode) {
  const left = new Map();
  for (const name of otherCode.split("\n").map(mnemonic)) left.set(name, (left.get(name) ?? 0) + 1);
  pane.querySelector("p").textContent = figures;
  const listing = pane.querySelector("pre");
  listing.replaceChildren();
  for (const line of code.split("\n")) {
    const spare = left.get(mnemonic(line)) ?? 0;
    left.set(mnemonic(line), spare - 1);
    const element = document.createElement(spare > 0 || !figures ? "span" : "mark");
    element.textContent = line + "\n";
    listing.append(element);
  }
}

for (const heading of document.querySelectorAll(".sortable th")) {
  onActivate(heading, () =>
    sortBy(heading, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending"));
}

for (const cell of document.querySelectorAll("td.text")) cell.title = cell.textContent;

for (const section of document.querySelectorAll("section")) {
  const listings = JSON.parse(section.querySelector("script").textContent);
  const rows = [...section.querySelectorAll(".functions tbody tr")];
  const panes = [...section.querySelector(".panes").children];
  let current = rows[0];

  const show = (row) => {
    current.classList.remove("current");
    (current = row).classList.add("current");
    section.querySelector(".shown").textContent = row.cells[0].textContent;
    const sides = panes.map((pane) =>
      listings[rows.indexOf(row)][pane.querySelector("select").selectedIndex] ?? ["", "not run"]);
    panes.forEach((pane, side) => fill(pane, sides[side], sides[1 - side][1]));
  };

  for (const row of rows) {
    onActivate(row, () => show(row));
    for (const cell of row.querySelectorAll("td:not(.text)")) {
      if (cell.textContent.startsWith("-")) cell.className = "win";
      if (/^[+f]/.test(cell.textContent)) cell.className = "loss";
    }
  }
  for (const pane of panes) pane.querySelector("select").addEventListener("change", () => show(current));
  section.querySelector("input").addEventListener("input", ({ target }) => {
    for (const row of rows) row.hidden = ![0, 1].some((at) => row.cells[at].textContent.includes(target.value));
  });

  const firstDifference = [...section.querySelectorAll(".functions th")].find((th) => th.textContent[0] === "\u0394");
  if (firstDifference) sortBy(firstDifference, "ascending");
  show(section.querySelector(".functions tbody tr"));
}
