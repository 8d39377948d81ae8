// The graph, in three columns: antecedents' items, rules, and consequents' items. The nodes of a column are equally
// tall and the lines stretch with the page, so one drawing fits a phone, a desk and paper, and no name is cut.
const [GRAPHED, TRIED] = [10, 500];
const shared = (some, others) => some.filter((item) => others.includes(item)).length;

/** Take rules in order, passing over each that shares two items with one already taken. */
function varied(rules) {
  const taken = [];
  for (const rule of rules.subarray(0, TRIED)) {
    if (taken.every((other) => shared(sidesOf(rule).flat(), sidesOf(other).flat()) < 2)) taken.push(rule);
    if (taken.length === GRAPHED) break;
  }
  return taken;
}

/** Start from the first rule, and always go on to the one that shares most with the last. That avoids most crossings. */
function relatedTogether([first, ...rest]) {
  const [given, then] = sidesOf(first);
  const nearness = (rule) => 100 * shared(then, valueOf("consequent", rule)) + shared(given, valueOf("antecedent", rule));
  return rest.length ? [first, ...relatedTogether(rest.sort((one, other) => nearness(other) - nearness(one)))] : [first];
}

function drawGraph(all, choose) {
  const rules = relatedTogether(varied(all));
  const items = SIDES.map((side) => {
    const uses = rules.map((rule) => valueOf(side, rule));
    const middle = (item) => uses.findIndex((items) => items.includes(item)) + uses.findLastIndex((items) => items.includes(item));
    return [...new Set(uses.flat())].sort((one, other) => middle(one) - middle(other));
  });
  const height = (nodes, node) => (100 * (nodes.indexOf(node) + 0.5)) / nodes.length;
  const line = (rule, side, item) => {
    const [edge, bend, from, to] = [100 * side, 25 + 50 * side, height(items[side], item), height(rules, rule)];
    return svg("path", { d: `M${edge} ${from}C${bend} ${from} ${bend} ${to} 50 ${to}` });
  };
  const node = (rule) => {
    const [look, title] = [hasFailed(rule) ? "failed" : valueOf("note", rule) && "marked", inWords(rule)];
    const lines = sidesOf(rule).map((members, side) => members.map((item) => line(rule, side, item)));
    return [
      html("button", { class: look, title, "aria-label": title, onclick: () => choose([rule]) }, times(valueOf("lift", rule))),
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "stroke-width": 1 + 2.5 * valueOf("confidence", rule) }, lines),
    ];
  };
  $("#network .nodes").replaceChildren(...rules.flatMap(node));
  SIDES.forEach((side, at) => $(`#network .${side}`).replaceChildren(...items[at].map(chip)));
}
