// Searching, sorting and paging the table. Without this script the page shows every listed rule.
const PAGE = 20;
const [body, search, output, more] = ["tbody", "input", "output", "#more"].map((it) => document.querySelector(it));
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const side = (cell) => [...cell.children].map((item) => item.textContent).join(", ");
const rows = [...body.rows].map((element) => {
  const name = `${side(element.cells[1])} → ${side(element.cells[2])}`;
  return { element, name, text: folded(name) };
});
const byLink = new Map(rows.map((row) => [`#${row.element.id}`, row]));
let limit = PAGE;

function show() {
  const words = folded(search.value).split(/\s+/);
  const matching = rows.filter((row) => words.every((word) => row.text.includes(word)));
  body.replaceChildren(...matching.slice(0, limit).map((row) => row.element));
  const [shown, total] = [body.rows.length, matching.length].map((amount) => amount.toLocaleString("en"));
  output.value = matching.length ? `Showing ${shown} of ${total}` : "No listed rule matches";
  more.hidden = matching.length <= limit;
}

function sortBy(header) {
  const numeric = header.classList.contains("number");
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric && header.cellIndex > 0;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const cell = (row) => row.element.cells[header.cellIndex];
  const value = (row) => Number(cell(row).dataset.value.replace("nan", "-1"));
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => (numeric ? value(a) - value(b) : collator.compare(cell(a).textContent, cell(b).textContent));
  rows.sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  show();
}

function reveal(row) {
  search.value = "";
  limit = Math.max(limit, rows.indexOf(row) + 1);
  show();
  for (const other of rows) other.element.classList.toggle("chosen", other === row);
  row.element.scrollIntoView({ block: "center" });
}

for (const header of document.querySelectorAll("th")) header.addEventListener("click", () => sortBy(header));
search.addEventListener("input", () => { limit = PAGE; show(); });
more.addEventListener("click", () => { limit += 5 * PAGE; show(); });
for (const link of document.querySelectorAll("svg a")) {
  const row = byLink.get(link.href.baseVal);
  link.addEventListener("click", (event) => { event.preventDefault(); reveal(row); });
  if (link.closest("#plot")) {
    link.tabIndex = -1; // the table gives the keyboard the same rules
    link.appendChild(document.createElementNS(link.namespaceURI, "title")).textContent =
      `${row.name} (lift ${row.element.cells[6].textContent})`;
  }
}
document.querySelector(".controls").hidden = false;
show();
