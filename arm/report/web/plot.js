// The plot of support, confidence and lift. It is a grid, and the rules of one cell share a dot, which is a button.
const [CELL, ROWS, SHADES] = [28, 11, 5];
const compact = format({ notation: "compact", maximumSignificantDigits: 1, roundingMode: "floor" });
const tickPercent = format({ style: "percent", maximumSignificantDigits: 4 });

/** Return an axis for some rules, which gives any value a place from 0 to 1. `places` has those of the rules. */
function axisOf(name, rules) {
  const [{ values, ranks }, places] = [columns[name], new Float64Array(rules.length)];
  let [low, high] = [Infinity, 0];
  for (let at = 0; at < rules.length; at++) {
    places[at] = values[ranks[rules[at]]];
    low = Math.min(low, places[at]);
    high = Math.max(high, places[at]);
  }
  const axis = { low, high, places, logarithmic: name !== "confidence" && high > 5 * low };
  for (let at = 0; at < rules.length; at++) places[at] = placeOf(places[at], axis);
  return axis;
}

function placeOf(value, { low, high, logarithmic }) {
  if (low === high) return 0.5;
  return logarithmic ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

function ticksOf({ low, high, logarithmic }, most) {
  if (low === high) return [low];
  const round = Array.from({ length: 24 }, (_, power) => [1, 2, 5].map((digit) => Number(`${digit}e${power - 12}`))).flat();
  const within = round.filter((tick) => low <= tick && tick <= high);
  if (logarithmic) return within.filter((tick) => within.length <= most || round.indexOf(tick) % 3 === 0);
  const step = round.find((each) => (high - low) / each <= most);
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step);
}

function drawPlot(rules, width, choose) {
  const [across, up, lift] = ["support", "confidence", "lift"].map((name) => axisOf(name, rules));
  const [steps, levels] = [Math.floor(width / CELL), ROWS - 1];
  const grid = Array.from({ length: (steps + 1) * ROWS }, () => ({ members: [], strength: 0, last: 0 }));
  for (let at = 0; at < rules.length; at++) {
    const cell = grid[Math.round(across.places[at] * steps) * ROWS + Math.round(up.places[at] * levels)];
    cell.members.push(rules[at]);
    cell.strength += lift.places[at];
    cell.last = at;
  }

  function dot({ members, strength, last }, cell) {
    const [amount, failed] = [members.length, members.filter(hasFailed).length];
    if (!amount) return null;
    const shade = `shade${Math.min(Math.floor((strength / amount) * SHADES), SHADES - 1)}`;
    // A lone rule moves towards its exact place, as far as it can without touching a neighbour.
    const at = (centre, exact, cells) => `${(100 * (centre + (amount > 1 ? 0 : 0.55 * (exact * cells - centre)))) / cells}%`;
    const style = { left: at(Math.floor(cell / ROWS), across.places[last], steps), bottom: at(cell % ROWS, up.places[last], levels) };
    style["--size"] = `${amount > 1 ? Math.min(16 + 4.4 * Math.log10(amount), CELL - 1) : 11}px`;
    const title = amount > 1 ? counted(amount, "rule") + (failed ? `, of which ${whole(failed)} did not last` : "") : inWords(rules[last]);
    const look = `dot ${shade} ${failed === amount ? "failed" : failed ? "mixed" : ""}`;
    const attributes = { class: look, style, title, "aria-label": title, tabindex: -1, onclick: () => choose(members) };
    return html("button", attributes, amount > 1 && (amount < 1000 ? amount : compact(amount)));
  }

  const ticks = (axis, most, side) =>
    ticksOf(axis, most).map((tick) => html("i", { class: side, style: { [side]: `${100 * placeOf(tick, axis)}%` } }, tickPercent(tick)));
  $("#dots").replaceChildren(...ticks(across, Math.ceil(steps / 2.5), "left"), ...ticks(up, 6, "bottom"), ...grid.map(dot).filter(Boolean));
  $(".dot").tabIndex = 0;
  [$("#weakest").textContent, $("#strongest").textContent] = [times(lift.low), times(lift.high)];
}

// The dots are one stop for the Tab key, and the arrow keys go through them.
$("#dots").addEventListener("keydown", (event) => {
  const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  $$(".dot")[$$(".dot").indexOf(event.target) + step]?.focus();
});
