function compareCells(left, right, numeric) {
  if (!numeric) return left.localeCompare(right, "en", { numeric: true });
  const value = (text) => (/\d/.test(text) ? Number(text.replaceAll(",", "")) : -Number.MAX_VALUE);
  return value(left) - value(right);
}

for (const header of document.querySelectorAll(".sortable th")) {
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

function filterScorecard() {
  const words = document.getElementById("score-text").value.toLowerCase().split(/\s+/);
  const verdict = document.getElementById("score-verdict").value;
  const rows = [...document.querySelectorAll("#scorecard tbody tr")];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    const wanted = !verdict || row.querySelector(".verdict").textContent === verdict;
    row.hidden = !(wanted && words.every((word) => text.includes(word)));
  }
  document.getElementById("score-count").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}

if (document.getElementById("scorecard")) {
  document.querySelector(".filters").addEventListener("input", filterScorecard);
  filterScorecard();
}
