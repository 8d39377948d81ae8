// All that the searches found about the products that are picked, whatever the thresholds of the rules.
const FIRST = 6;
const HEADINGS = { together: "Goes with", apart: "Avoids", contrasts: "More common in" };

function findingList(kind, wanted, picked) {
  const found = findings[kind].filter(({ items }) => wanted.every((set) => items.some((item) => set.has(item))));
  const entry = ({ items, group, words, check }) => {
    const others = items.filter((item) => !picked.includes(item));
    const subject = [group && html("b", {}, isolated(group), " "), chips(others.length || group ? others : items)];
    return html("li", {}, html("span", {}, subject), " ", html("small", {}, words, " ", badge(check)));
  };
  const rest = html("details", {}, html("summary", {}, `${whole(found.length - FIRST)} more`));
  rest.addEventListener("toggle", () => rest.append(html("ul", {}, found.slice(FIRST).map(entry))), { once: true });
  const list = [html("ul", {}, found.slice(0, FIRST).map(entry)), found.length > FIRST && rest];
  return found.length > 0 && html("div", { class: kind }, html("h3", {}, HEADINGS[kind]), list);
}

function drawProduct(terms) {
  $("#explore").classList.toggle("screen", !terms.length);
  if (!terms.length || terms.some(({ items }) => !items.length)) return $("#product").replaceChildren();
  const picked = terms.filter(({ items }) => items.length === 1).map(({ items }) => items[0]);
  const wanted = terms.map(({ items }) => new Set(items));
  const lists = Object.keys(findings).map((kind) => findingList(kind, wanted, picked));
  const reaches = picked.map((item) => reach[item] && [html("b", {}, isolated(names[item])), ` is in ${reach[item]}. `]);
  const none = lists.length > 0 && !lists.some(Boolean) && "Nothing was found that chance does not explain. ";
  $("#product").replaceChildren(
    html("p", {}, reaches, none, RULES.length > 0 && "The rules below are narrowed to match."),
    html("div", { class: "lists" }, lists),
  );
}

/** Say under a field what was made of a term that is not the name of one item. */
function drawHint({ name, value }) {
  const hint = ({ text, items }) => {
    const some = joined(items.slice(0, 4).map((item) => isolated(names[item])), () => ", ");
    const meaning = items.length ? [" matches ", some, items.length > 4 && ` and ${whole(items.length - 4)} more`] : " is in no rule or finding";
    return html("span", {}, "“", isolated(text), "”", meaning, ". ");
  };
  $(`#${name}-hint`).replaceChildren(...termsOf(value).filter(({ items }) => items.length !== 1).map(hint));
}
