// Elements are made only here, and text goes into them only as text nodes, so a peer's is never markup.

export const $ = (id) => document.getElementById(id);

// visible escapes what would not show, or would turn other text around. Lines stay lines.
export function visible(text) {
  return String(text).replace(/(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u${c.codePointAt(0).toString(16).padStart(4, "0")}`);
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function fill(element, ...children) {
  const present = children.flat(Infinity).filter((c) => c !== undefined && c !== null && c !== false);
  element.replaceChildren(...present.map((c) => (c instanceof Node ? c : visible(c))));
}

// setText leaves text alone that has not changed, so that it can be selected.
export function setText(element, text) {
  if (element.textContent !== visible(text)) element.textContent = visible(text);
}

// setRows updates a table's rows in place, so that a click or a selection outlives a refresh.
// Each row has an id, cells of text, and a class.
export function setRows(body, rows) {
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach((row, i) => {
    const element = body.rows[i] ?? body.insertRow();
    element.className = row.class;
    element.dataset.id = row.id;
    row.cells.forEach((text, j) => setText(element.cells[j] ?? element.insertCell(), text));
  });
}

export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function scaled(n, step, units) {
  let i = 0;
  for (; n >= step && i < units.length - 1; i++) n /= step;
  return `${n >= 100 ? Math.round(n) : Number(n.toPrecision(n >= 10 ? 3 : 2))} ${units[i]}`;
}

export const hertz = (n) => scaled(n, 1000, ["Hz", "kHz", "MHz"]);
export const bandwidth = (n) => scaled(n, 1024, ["B/s", "KiB/s", "MiB/s", "GiB/s"]);

export function ago(seconds) {
  if (seconds < 2) return "just now";
  return seconds < 120 ? `${Math.round(seconds)} s ago` : `${Math.round(seconds / 60)} min ago`;
}
