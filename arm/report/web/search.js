// From what is typed to the rules that it asks for.
const wordsOf = (text) => text.match(/[^\s,]+|,/g) ?? [];
const keyOf = (text) => wordsOf(text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()).join(" ");
const ITEMS = Object.entries(names).map(([item, name]) => ({ item: Number(item), name, key: keyOf(name) }));

/** Return the items that a phrase means: those of just that name, or else with a word that starts so, or else any. */
function meant(phrase) {
  const typed = keyOf(phrase);
  const holding = ITEMS.filter(({ key }) => key.includes(typed));
  const tests = [({ name }) => name === phrase, ({ key }) => key === typed, ({ key }) => ` ${key}`.includes(` ${typed}`)];
  return (tests.map((test) => holding.filter(test)).find((items) => items.length) ?? holding).map(({ item }) => item);
}

/** Cut text into terms, each the longest run of words that names anything. So commas between items are optional. */
function termsOf(text) {
  if (text && ITEMS.some(({ name }) => name === text)) return [{ text, items: meant(text) }];
  const [words, terms] = [wordsOf(text), []];
  const phrase = (length) => words.slice(0, length).join(" ").replaceAll(" ,", ",");
  while (words.length) {
    let length = 1;
    if (words[0] !== ",") {
      for (let longer = 2; longer <= words.length && meant(phrase(longer)).length; longer++) {
        if (words[longer - 1] !== ",") length = longer;
      }
      terms.push({ text: phrase(length), items: meant(phrase(length)) });
    }
    words.splice(0, length);
  }
  return terms;
}

// For each field of items, a test of rules, made from those of whether each side holds the item.
const FIELDS = {
  item: (left, right) => (rule) => left(rule) || right(rule),
  antecedent: (left) => left,
  consequent: (_, right) => right,
  without: (left, right) => (rule) => !left(rule) && !right(rule),
};

/** Return the filters that a control sets, each with its words for the line above the table, and its test of a rule. */
function filtersOf({ name, type, value, checked, dataset: { words, unit } }) {
  if (type === "checkbox") {
    const passes = name === "held" ? where("check", (check) => check === HELD) : where("note", (note) => !note);
    return checked ? [{ words, passes }] : [];
  }
  if (type === "number") {
    const bound = unit ? Number((value / 100).toPrecision(15)) : Number(value); // 0.7 / 100 alone is not 0.007
    const within = (figure) => figure !== null && (name.startsWith("min_") ? figure >= bound : figure <= bound);
    return value ? [{ words: `${words} ${value}${unit}`, passes: where(name.slice(4), within) }] : [];
  }
  return termsOf(value).map(({ text, items }) => {
    const wanted = new Set(items);
    const holds = (side) => side.some((item) => wanted.has(item));
    const passes = FIELDS[name](...SIDES.map((side) => where(side, holds)));
    return { words: [`${words} `, isolated(items.length === 1 ? names[items[0]] : `“${text}”`)], passes };
  });
}

const orders = { "": RULES };

/** Return all rules in an order such as "lift descending". Ties, and the order "", are as the rules came. */
function ordered(order) {
  if (orders[order]) return orders[order];
  const [name, direction] = order.split(" ");
  const [{ ranks }, total] = [columns[name], RULES.length];
  // A rank and a rule go into one number, which sorts with no function to call.
  const keys = new Float64Array(ranks).map((rank, rule) => (direction === "descending" ? total - rank : rank) * total + rule);
  return (orders[order] = new Uint32Array(keys.sort().map((key) => key % total)));
}
