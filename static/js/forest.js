// Folds and searches process forests. A forest is a flat table whose rows carry their depth.
"use strict";

const depthOf = (row) => Number(row.style.getPropertyValue("--depth"));
const toggleOf = (row) => row.cells[0].querySelector("button");
const searchForm = document.querySelector(".forest-search");
const searchWords = () => searchForm.q.value.toLowerCase().split(/\s+/).filter(Boolean);

// Another page of this report, cut down to the element that the address's fragment names.
async function loadPart(address) {
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.getElementById(address.split("#")[1]);
}

// Calls `visit` with each row and the rows above it in the tree, nearest last.
function walk(table, visit) {
  const lineage = [];
  for (const row of table.tBodies[0].rows) {
    while (lineage.length && depthOf(lineage.at(-1)) >= depthOf(row)) lineage.pop();
    visit(row, lineage);
    lineage.push(row);
  }
}

function addToggles(table) {
  const children = new Map();
  walk(table, (row, lineage) => {
    const parent = lineage.at(-1);
    if (parent) children.set(parent, (children.get(parent) ?? 0) + 1);
  });
  for (const [row, count] of children) {
    const button = document.createElement("button");
    button.setAttribute("aria-expanded", "true");
    button.setAttribute("aria-label", "Child processes");
    button.addEventListener("click", () => {
      button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") === "false");
      showFolds(table);
    });
    row.cells[0].dataset.below = count === 1 ? "1 child" : `${count} children`;
    row.cells[0].prepend(button);
  }
}

function showFolds(table) {
  walk(table, (row, lineage) => {
    const parent = lineage.at(-1);
    const folded = parent && (parent.hidden || toggleOf(parent).getAttribute("aria-expanded") === "false");
    row.hidden = Boolean(folded || row.dataset.unwanted);
  });
}

// Keeps the rows that hold every word, with their ancestors, and returns how many hold them.
function filter(table, words) {
  let found = 0;
  walk(table, (row, lineage) => {
    const text = [...row.cells].map((cell) => cell.lastChild?.textContent ?? "").join(" ").toLowerCase();
    const matches = words.every((word) => text.includes(word));
    row.classList.toggle("found", matches && words.length > 0);
    row.dataset.unwanted = matches ? "" : "yes";
    if (!matches || !words.length) return;
    found += 1;
    for (let above = lineage.length - 1; above >= 0; above -= 1) {
      const wasKept = !lineage[above].dataset.unwanted && toggleOf(lineage[above]).ariaExpanded === "true";
      if (wasKept) break;
      lineage[above].dataset.unwanted = "";
      toggleOf(lineage[above]).setAttribute("aria-expanded", "true");
    }
  });
  showFolds(table);
  table.hidden = words.length > 0 && !found;
  return found;
}

const isWholeOnPage = () => !searchForm.q.defaultValue && !document.querySelector("#processes :is(.more, .pages) a");

function search() {
  const words = searchWords();
  let found = 0;
  for (const opened of document.querySelectorAll("details[data-opened-by-search]")) {
    opened.open = opened.toggleAttribute("data-opened-by-search");
  }
  for (const table of document.querySelectorAll("table.forest")) {
    const count = filter(table, words);
    found += count;
    for (const fold of count ? [table.closest(".folded"), table.closest(".host")] : []) {
      if (fold && !fold.open) fold.open = fold.toggleAttribute("data-opened-by-search");
    }
  }
  const where = isWholeOnPage() ? "" : " on this page. Press Enter to search the whole report.";
  searchForm.querySelector("output").value = words.length ? `${found} found${where}` : "";
}

document.querySelectorAll("table.forest").forEach(addToggles);

for (const host of document.querySelectorAll("details[data-load]")) {
  const load = async () => {
    const part = await loadPart(host.dataset.load);
    if (!part) return;
    document.getElementById(part.id).replaceWith(part);
    part.querySelectorAll("table.forest").forEach(addToggles);
    if (searchWords().length) search();
  };
  host.addEventListener("toggle", load, { once: true });
}

if (searchForm) {
  searchForm.hidden = false;
  searchForm.q.addEventListener("input", search);
  searchForm.addEventListener("submit", (event) => isWholeOnPage() && event.preventDefault());
  if (searchWords().length) search();
}
