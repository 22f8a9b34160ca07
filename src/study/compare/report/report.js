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

const NOT_RUN = { measures: {}, error: "not run", code: "", hottest: [] };

// Fills a pane. It marks the hottest loop, and the lines whose mnemonic the other side has fewer of.
function fill(pane, { measures, error, code, hottest }, otherCode, names) {
  const left = new Map();
  for (const name of otherCode.split("\n").map(mnemonic)) left.set(name, (left.get(name) ?? 0) + 1);
  const known = names.filter((name) => name in measures);
  pane.querySelector("p").textContent = known.map((name) => `${name} ${measures[name]}`).join(", ");
  const listing = pane.querySelector("pre");
  listing.replaceChildren();
  (error ?? code).split("\n").forEach((line, number) => {
    const spare = left.get(mnemonic(line)) ?? 0;
    left.set(mnemonic(line), spare - 1);
    const element = document.createElement(spare > 0 || error ? "span" : "mark");
    if (hottest.some(({ start, end }) => start <= number && number < end)) element.className = "hot";
    element.textContent = line + "\n";
    listing.append(element);
  });
  listing.scrollTop = (listing.querySelector(".hot")?.offsetTop ?? 0) - 24;
}

// Writes one measure into a row of the table: each variant's figure, and then its difference from the baseline's.
function tabulate(row, results, measure, baseline) {
  const figures = results.map((result) => result?.measures[measure]);
  const own = results.map((result, at) => (result?.error ? "failed" : figures[at] ?? ""));
  const differences = figures.filter((_, at) => at !== baseline).map((figure) => figure - figures[baseline]);
  const signed = differences.map((by) => (isNaN(by) ? "" : by > 0 ? `+${by}` : by));
  [...own, ...signed].forEach((text, at) => {
    const cell = row.cells[2 + at];
    const better = (measure === "occupancy" ? 1 : -1) * differences[at - own.length];
    cell.textContent = text;
    cell.className = better > 0 ? "win" : better < 0 || text === "failed" ? "loss" : "";
  });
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
  const measure = section.querySelector(".measure");
  const baseline = panes[1].querySelector("select").selectedIndex;
  let current = rows[0];

  const show = (row) => {
    current.classList.remove("current");
    (current = row).classList.add("current");
    section.querySelector(".shown").textContent = row.cells[0].textContent;
    const sides = panes.map((pane) => listings[rows.indexOf(row)][pane.querySelector("select").selectedIndex] ?? NOT_RUN);
    const names = [...measure.options].map((option) => option.text);
    panes.forEach((pane, side) => fill(pane, sides[side], sides[1 - side].code, names));
  };
  const showMeasure = () => {
    rows.forEach((row, at) => tabulate(row, listings[at], measure.value, baseline));
    const firstDifference = [...section.querySelectorAll(".functions th")].find((th) => th.textContent[0] === "\u0394");
    if (firstDifference) sortBy(firstDifference, "ascending");
    show(section.querySelector(".functions tbody tr"));
  };

  for (const row of rows) onActivate(row, () => show(row));
  measure.addEventListener("change", showMeasure);
  for (const pane of panes) pane.querySelector("select").addEventListener("change", () => show(current));
  section.querySelector("input").addEventListener("input", ({ target }) => {
    for (const row of rows) row.hidden = ![0, 1].some((at) => row.cells[at].textContent.includes(target.value));
  });
  showMeasure();
}
