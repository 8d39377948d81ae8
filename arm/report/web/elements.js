// Making elements. Text only ever enters the page as a text node, so a name is never taken for markup.
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];

function filled(element, { style, onclick, ...attributes }, children) {
  for (const name in attributes) if (attributes[name] != null) element.setAttribute(name, attributes[name]);
  for (const name in style) element.style.setProperty(name, style[name]);
  element.onclick = onclick;
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const isolated = (text) => html("bdi", {}, text);
const joined = (parts, between) => parts.map((part, place) => [place > 0 && between(), part]);
const chip = (item) => html("a", { class: "item", href: "#explore" }, isolated(names[item]));
const badge = (check) => check && html("span", { class: { [HELD]: "badge held", [FAILED]: "badge failed" }[check] ?? "badge" }, check);

/** The commas are hardly seen between chips, but keep the names apart when they are copied or read aloud. */
const chips = (items) => joined(items.map(chip), () => html("span", { class: "comma" }, ", "));
