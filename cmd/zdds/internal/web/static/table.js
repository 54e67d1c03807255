// The table of topics. Only the rows on the screen exist, so its cost does not grow with their number.
import { $, bandwidth, classes, fill, hertz, html, setText } from "./dom.js";
import { chosen, rateOf, topicLink } from "./state.js";

const rowHeight = 26; // as in style.css
const pane = $("table-pane");
const body = $("topics").tBodies[0];
const collator = new Intl.Collator("en", { numeric: true });

const rated = (topic, name, format) => (rateOf(topic) ? format(rateOf(topic)[name]) : "");

// A column whose order is a number starts with the highest.
const columns = [
  { title: "Topic", order: (t) => t.name, cell: (t) => html("a", { href: topicLink(t.id), title: t.name }, t.name) },
  { title: "Type", class: "dim", order: (t) => t.type, cell: (t) => t.type },
  { title: "Writers", class: "number", order: (t) => t.writers.length, cell: (t) => t.writers.length },
  { title: "Readers", class: "number", order: (t) => t.readers.length, cell: (t) => t.readers.length },
  { title: "Rate", class: "number", live: true, order: (t) => rateOf(t)?.hz ?? -1, cell: (t) => rated(t, "hz", hertz) },
  { title: "Bandwidth", class: "number wide", live: true, order: (t) => rateOf(t)?.bytes ?? -1, cell: (t) => rated(t, "bytes", bandwidth) },
  { title: "Status", class: "status", order: (t) => t.status.rank, cell: (t) => t.status.text && html("span", { class: classes({ tag: true, bad: t.status.bad }) }, t.status.text) },
];

let topics = [];
let drawn = [];
// Until a column is clicked, topics with problems come first.
let sorting = { column: { order: (t) => Number(Boolean(t.status.bad)) }, sign: -1 };

function sortBy(column) {
  const first = column.class?.includes("number") || column.class === "status" ? -1 : 1;
  sorting = { column, sign: sorting.column === column ? -sorting.sign : first };
  for (const [i, cell] of [...$("topics").tHead.rows[0].cells].entries()) {
    cell.ariaSort = columns[i] === column ? (sorting.sign > 0 ? "ascending" : "descending") : null;
  }
  pane.scrollTop = 0;
  draw(topics);
}

export function draw(shown) {
  const { column, sign } = sorting;
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  topics = [...shown].sort((a, b) => sign * compare(column.order(a), column.order(b)) || collator.compare(a.name, b.name));
  drawRows();
}

function spacer(rows) {
  const row = html("tr");
  row.style.height = `${rows * rowHeight}px`;
  return row;
}

function drawRows() {
  const fitting = Math.ceil(pane.clientHeight / rowHeight) + 1;
  const first = Math.max(Math.min(Math.floor(pane.scrollTop / rowHeight), topics.length - fitting), 0);
  drawn = topics.slice(first, first + fitting);
  const rows = drawn.map((t) => html("tr",
    { class: classes({ pick: true, chosen: t.id === chosen("topic") }), onclick: () => { location.hash = topicLink(t.id); } },
    columns.map((column) => html("td", { class: column.class }, column.cell(t)))));
  fill(body, spacer(first), rows, spacer(topics.length - first - drawn.length));
}

export function drawRates() {
  if (sorting.column.live) {
    draw(topics);
    return;
  }
  drawn.forEach((topic, i) => {
    columns.forEach((column, j) => column.live && setText(body.rows[i + 1].cells[j], column.cell(topic)));
  });
}

export const onScreen = () => drawn;

fill($("topics").tHead.rows[0], columns.map((column) =>
  html("th", { class: column.class }, html("button", { type: "button", onclick: () => sortBy(column) }, column.title))));
pane.addEventListener("scroll", drawRows);
new ResizeObserver(drawRows).observe(pane);
