// The rows of the table of rules, and the same rows as a file. The headings in the page say which columns there are.
const [HEADS, FIGURES, OTHER] = [$$("th[data-name]"), $$("th.number"), $("table").dataset.other];

function tableRow(rule) {
  const figure = ({ className, textContent, dataset: { name } }) => {
    const [value, spell] = [valueOf(name, rule), SPELLINGS[name.replace("other_", "")]];
    return html("td", { class: className, "data-label": textContent }, value === null ? "–" : spell(value));
  };
  const sides = SIDES.map((side) => html("td", { class: side }, chips(valueOf(side, rule))));
  const notes = joined([badge(valueOf("check", rule)), valueOf("note", rule)].filter(Boolean), () => ", ");
  const attributes = { tabindex: -1, class: hasFailed(rule) ? "failed" : null, "data-other": OTHER };
  return html("tr", attributes, sides, FIGURES.map(figure), html("td", { class: "note" }, notes));
}

/** List rules up to a limit. The first `kept` rows are there already. */
function drawTable(rules, limit, filters, order, kept) {
  $("tbody")[kept ? "append" : "replaceChildren"](...Array.from(rules.subarray(kept, limit), tableRow));
  const [name, direction] = order.split(" ");
  for (const head of HEADS) head.setAttribute("aria-sort", head.dataset.name === name ? direction : "none");
  const amount = rules.length ? counted(rules.length, "rule") : "No rule";
  const asked = filters.length > 0 && [": ", joined(filters.map(({ words }) => words), () => "; ")];
  const shown = rules.length > limit && ` The first ${whole(limit)} are shown.`;
  $("#status").replaceChildren(html("span", {}, html("b", {}, amount), asked, ".", shown));
  $("table").hidden = $("#download").hidden = !rules.length;
  $("#more").hidden = rules.length <= limit;
  $("#clear").hidden = !filters.length;
  $("#download").textContent = `Download ${amount} (CSV)`;
}

/** Save rules with the columns and spellings of `arm rules -o rules.csv`, and then their notes. */
function download(rules) {
  const header = Object.keys(columns).filter((name) => OTHER || name !== "check");
  const text = (value) => (Array.isArray(value) ? value.map((item) => cells[item]).join(", ") : value);
  const cell = (value) => (typeof value === "string" ? `"${value}"` : value);
  const lines = [header, ...Array.from(rules, (rule) => header.map((name) => cell(text(valueOf(name, rule)))))];
  // The byte order mark tells Excel that the names are in UTF-8.
  const file = new Blob(["\ufeff", lines.map((line) => `${line.join(",")}\n`).join("")], { type: "text/csv" });
  const link = html("a", { href: URL.createObjectURL(file), download: "rules.csv" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
