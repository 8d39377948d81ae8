// The data, from payload.py. The scripts are joined into one module, in the order that page.py gives.
//
// An item is a key of `names`, `cells` (its spelling in a CSV file) and `reach` (in how many baskets it is). Each of
// `columns` has its distinct `values` in order, and `ranks`, which gives for each rule a position among those. The
// values of the two sides are lists of items. `findings` has the patterns, avoided pairs and contrasts, the best first.
const { names, cells, reach, columns, findings } = JSON.parse(document.getElementById("data").textContent);
const RULES = Uint32Array.from(columns.note.ranks.keys());
const SIDES = ["antecedent", "consequent"];
const [HELD, FAILED] = ["held", "did not last"];

const valueOf = (name, rule) => columns[name].values[columns[name].ranks[rule]];
const sidesOf = (rule) => SIDES.map((side) => valueOf(side, rule));

/** Make a test of rules from a test of one column's values, which is tried once on each. */
function where(name, test) {
  const [passing, { ranks }] = [columns[name].values.map(test), columns[name]];
  return (rule) => passing[ranks[rule]];
}
const hasFailed = where("check", (check) => check === FAILED);

const format = (options) => new Intl.NumberFormat("en", options).format;
const decimals = (digits, style) => format({ style, minimumFractionDigits: digits, maximumFractionDigits: digits });
const [whole, tenths, hundredths, percent] = [decimals(0), decimals(1), decimals(2), decimals(1, "percent")];
const [finePercent, smallPercent] = [decimals(2, "percent"), format({ style: "percent", maximumSignificantDigits: 2 })];
const support = (share) => (share < 0.001 ? smallPercent : finePercent)(share);
const SPELLINGS = { count: whole, support, confidence: percent, lift: hundredths, amount: whole };
const counted = (amount, noun) => `${whole(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const times = (lift) => `${(lift >= 9.95 ? whole : lift >= 1.15 ? tenths : hundredths)(lift)}×`;

/** Say a rule in a tooltip. The marks around each name keep one that runs from right to left in its place. */
function inWords(rule) {
  const [given, then] = sidesOf(rule).map((side) => side.map((item) => `\u2068${names[item]}\u2069`).join(", "));
  const notes = [valueOf("note", rule), valueOf("check", rule)].filter(Boolean);
  return [`${given} → ${then}: ${times(valueOf("lift", rule))} the usual`, ...notes].join(", ");
}
