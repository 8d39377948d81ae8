// What the reader has asked for, and drawing all that follows from it. A jump is a step in the browser's history.
const [PAGE, MORE, PAPER, AXIS] = [20, 50, 640, 74]; // two numbers of rows, and the plot's width in print and beside its axis
const [inputs, order] = [$$("main input"), $("[name=order]")];
const property = (control) => (control.type === "checkbox" ? "checked" : "value");
const valuesOf = () => Object.fromEntries([...inputs, order].map((control) => [control.name, control[property(control)]]));

const START = { limit: PAGE, chosen: null, from: null }; // `chosen` are the rules of a dot or node in the section `from`
let view = START;
let filters, passing, listed; // the rules that pass the filters, and those of them that the table lists

/** Apply the filters, and draw everything. */
function draw() {
  filters = inputs.flatMap(filtersOf);
  passing = filters.reduce((rules, { passes }) => rules.filter(passes), RULES);
  $("#plot").hidden = $("#graph").hidden = !passing.length;
  replot(); // first, since it measures the page
  $$(".fields input").forEach(drawHint);
  drawProduct(termsOf($("[name=item]").value));
  list();
}

function replot(width = $("#rules .lead").clientWidth - AXIS) {
  if (passing.length) drawPlot(passing, Math.max(width, 200), (rules) => choose(rules, "plot"));
}

/** Draw what depends on the order, or on the rules that are chosen. */
function list(keptRows = 0) {
  const among = (rules, wanted) => {
    const marks = new Uint8Array(RULES.length);
    wanted.forEach((rule) => (marks[rule] = 1));
    return rules.filter((rule) => marks[rule]);
  };
  const sorted = order.value ? among(ordered(order.value), passing) : passing;
  listed = view.chosen ? among(sorted, view.chosen) : sorted;
  drawTable(listed, view.limit, view.chosen ? [...filters, { words: `picked in the ${view.from}` }] : filters, order.value, keptRows);
  if (sorted.length) drawGraph(sorted, (rules) => choose(rules, "graph"));
  Object.assign($("#back"), { hidden: !view.chosen, textContent: `Back to the ${view.from}` });
}

function show(state) {
  for (const control of [...inputs, order]) control[property(control)] = state.values[control.name] ?? "";
  view = state.view;
  draw();
}

/** Go to another state and place, so that Back returns to this one, with the focus on `origin`. */
function jump(state, target, origin) {
  history.replaceState({ values: valuesOf(), view, focus: pathOf(origin), top: scrollY }, "");
  show(state);
  $(target).focus({ preventScroll: true });
  (target === "#product" ? $("#explore") : $(".status")).scrollIntoView();
  history.pushState({ ...state, focus: target, top: scrollY }, "");
}

function choose(chosen, from) {
  jump({ values: valuesOf(), view: { limit: PAGE, chosen, from } }, "#status", document.activeElement);
}

/** Return a selector that finds an element again, after the page has been drawn anew. */
function pathOf(element) {
  if (element.id || !element.parentElement) return element.id ? `#${element.id}` : ":root";
  return `${pathOf(element.parentElement)} > :nth-child(${[...element.parentElement.children].indexOf(element) + 1})`;
}

addEventListener("popstate", ({ state }) => {
  if (!state) return;
  show(state);
  $(state.focus)?.focus({ preventScroll: true });
  requestAnimationFrame(() => scrollTo(0, state.top)); // after the browser has tried to
});

$("main").addEventListener("input", ({ target }) => {
  if (target === order) return list();
  view = START;
  draw();
});

$("main").addEventListener("click", (event) => {
  const link = event.target.closest("a.item");
  if (!link) return;
  event.preventDefault();
  jump({ values: { order: order.value, item: link.textContent }, view: START }, "#product", link);
});

for (const head of HEADS) {
  const [first, second] = [...order.options].map(({ value }) => value).filter((value) => value.startsWith(`${head.dataset.name} `));
  head.addEventListener("click", () => {
    order.value = order.value === first ? second : first;
    list();
  });
}

$("#more").addEventListener("click", () => {
  const shown = view.limit;
  view = { ...view, limit: shown + MORE };
  list(shown);
  $("tbody").rows[shown].focus();
});

$("#clear").addEventListener("click", () => {
  show({ values: {}, view: START });
  $("#status").focus();
});

$("#back").addEventListener("click", () => history.back());
$("#download").addEventListener("click", () => download(listed));
for (const event of ["resize", "afterprint"]) addEventListener(event, () => replot());
addEventListener("beforeprint", () => replot(PAPER));
document.body.classList.add("live");
draw();
