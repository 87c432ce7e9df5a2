const all = (selector) => [...document.querySelectorAll(selector)];

function compareCells(left, right, numeric) {
  if (!numeric) return left.localeCompare(right, "en", { numeric: true });
  const value = (text) => parseFloat(text.replaceAll(",", ""));
  const [first, second] = [left, right].map((text) => (isNaN(value(text)) ? -Number.MAX_VALUE : value(text)));
  return first - second;
}

for (const header of all(".sortable th")) {
  header.addEventListener("click", () => {
    const body = header.closest("table").tBodies[0];
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const text = (row) => row.cells[header.cellIndex].textContent;
    const numeric = header.classList.contains("number");
    body.append(...[...body.rows].sort((a, b) => sign * compareCells(text(a), text(b), numeric)));
  });
}

// "Fig 10" and "s = 2" are one term each, so that they match neither "s = 10" nor "s = 20".
function terms(text) {
  const joined = text.toLowerCase().replace(/\b(fig|table)(?:ure|\.)?\s*(?=\d)/g, "$1").replace(/\s*=\s*/g, "=");
  const spelled = joined.replace(/\btau\b/g, "τ").replace(/\bkappa\b/g, "κ").replace(/(?<=\d),(?=\d{3})/g, "");
  return spelled.split(/[\s,:]+/).filter(Boolean);
}

const filters = document.querySelector(".filters");
const choices = all(".filters select");

function filterScorecard() {
  const wanted = terms(filters.elements.words.value);
  const rows = all(".scores tbody tr");
  for (const row of rows) {
    const own = terms(`${row.cells[0].textContent} ${row.cells[5].textContent.replace(/[()]/g, "")}`);
    const has = (term) => own.some((word) => (/\d/.test(term) ? word === term : word.startsWith(term)));
    row.hidden = !(choices.every(({ name, value }) => !value || row.dataset[name] === value) && wanted.every(has));
  }
  filters.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}

function setFilters(values) {
  for (const control of [...choices, filters.elements.words]) control.value = values[control.name] ?? "";
  filterScorecard();
}

if (filters) {
  filters.addEventListener("input", filterScorecard);
  filters.addEventListener("submit", (event) => event.preventDefault());
  // Browsers refill a form after Back without an event, so the form opts out and is restored here.
  for (const event of ["input", "click"]) {
    addEventListener(event, () => history.replaceState(Object.fromEntries(new FormData(filters)), ""));
  }
  addEventListener("pageshow", (event) => event.persisted ? filterScorecard() : setFilters(history.state ?? {}));
  for (const link of all("a[data-paper]")) link.addEventListener("click", () => setFilters(link.dataset));
}

const contents = document.querySelector("nav details");
const narrow = matchMedia("(max-width: 68rem)");
const foldContents = () => (contents.open = !narrow.matches);
narrow.addEventListener("change", foldContents);
contents.querySelector("ul").addEventListener("click", foldContents);
foldContents();

function markPlace() {
  const links = all("nav details > ul > li > a");
  const passed = links.filter((link) => document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 3);
  const current = passed.at(-1) ?? links[0];
  for (const link of links) link.setAttribute("aria-current", link === current);
  document.getElementById("place").textContent = `: ${current.textContent}`;
}
addEventListener("scroll", markPlace, { passive: true });
markPlace();
