import { $, classes, counted, fill, hertz, html, setText, svg } from "./dom.js";
import { layOutByForces } from "./forces.js";
import { layOutInLayers } from "./layers.js";
import { shapeOf } from "./shape.js";
import { chosen, link, ownerLink, rateOf, state, topicLink } from "./state.js";
import * as viewport from "./viewport.js";

let shape = { vertices: [], edges: [] };
let layout = { key: "" };
let subject = "";

export function draw(topics) {
  shape = shapeOf(topics);
  place();
  const element = $("graph");
  element.setAttribute("class", classes({ overview: shape.overview }));
  const edges = (troubled) => shape.edges.filter((e) => Boolean(e.trouble) === troubled).map(drawEdge);
  fill(element, edges(false), shape.vertices.map(drawVertex), edges(true));
  const focus = state.domain.ownerByID.get(chosen("owner"));
  fill($("graph-note"), focus && [`Only the topics of ${focus.name}. `, html("a", { href: link({ owner: "" }) }, "Show all"), " "], shape.note);
  drawRates();
}

// place lays the graph out, unless it has the vertices and edges that it had.
function place() {
  const key = [shape.overview, ...shape.vertices.map((v) => v.id + v.width), ...shape.edges.map((e) => e.from.id + e.to.id)].join();
  if (key === layout.key) {
    shape.vertices.forEach((v, i) => Object.assign(v, { x: layout.vertices[i].x, y: layout.vertices[i].y }));
    shape.edges.forEach((e, i) => { e.points = layout.edges[i].points; });
    return;
  }
  if (shape.overview) layOutByForces(shape.vertices, shape.edges, viewport.aspect());
  else layOutInLayers(shape.vertices, shape.edges, viewport.aspect());
  layout = { key, ...shape };
  const former = subject;
  subject = ["owner", "search", "internal"].map(chosen).join();
  viewport.enclose([...shape.vertices, ...shape.edges.flatMap((e) => e.points)], subject !== former);
}

function drawEdge(edge) {
  const points = edge.points;
  const [before, tip] = points.slice(-2);
  let path = `M${points[0].x} ${points[0].y}`;
  points.slice(1).forEach((to, i) => {
    const from = points[i];
    const middle = (from.x + to.x) / 2;
    path += shape.overview ? `L${to.x} ${to.y}` : `C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
  });
  const angle = shape.overview ? Math.atan2(tip.y - before.y, tip.x - before.x) * 180 / Math.PI : (tip.x > points[0].x ? 0 : 180);
  // In columns, the label is in the gap beside the topic, where the edges have fanned out.
  const [a, b] = shape.overview ? points : (edge.from.kind === "topic" ? points.slice(1, 3) : points.slice(-3, -1));
  edge.label = svg("text", { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 - 4 });
  const names = edge.flows.slice(0, 12).map((flow) => flow.topic.name);
  edge.element = svg("g", { class: classes({ edge: true, bad: edge.trouble, watcher: edge.watcher }) },
    shape.overview && svg("title", {}, [counted(edge.flows.length, "topic"), ...names].join("\n")),
    svg("path", { d: path }),
    svg("path", { class: "head", d: "M0 0l-7 3.5v-7z", transform: `translate(${tip.x} ${tip.y}) rotate(${angle})` }),
    edge.label);
  return edge.element;
}

function drawVertex(v) {
  const isTopic = v.kind === "topic";
  const bad = isTopic ? v.of.status.bad : v.of.bad;
  v.element = svg("a", {
    class: classes({ vertex: true, [v.kind]: true, bad, chosen: v.id === chosen(v.kind) }),
    href: isTopic ? topicLink(v.id) : ownerLink(v.id),
    transform: `translate(${v.x} ${v.y})`,
    onpointerenter: () => pointAt(v),
    onpointerleave: () => pointAt(null),
  },
  svg("title", {}, (isTopic ? [v.of.name, v.of.type] : [v.of.name, v.of.program, v.of.host]).filter(Boolean).join("\n")),
  svg("rect", { x: -v.width / 2, y: -v.height / 2, width: v.width, height: v.height, rx: isTopic ? v.height / 2 : 5 }),
  svg("text", { class: "first", y: v.second ? -7 : 0 }, v.label),
  v.second && svg("text", { class: "second", y: 9 }, v.second));
  return v.element;
}

// pointAt fades all but a vertex and its neighbours, in a graph that is too dense to follow otherwise.
function pointAt(vertex) {
  const near = new Set([vertex]);
  for (const edge of shape.edges) {
    if (edge.from === vertex || edge.to === vertex) near.add(edge).add(edge.from).add(edge.to);
  }
  for (const part of [...shape.vertices, ...shape.edges]) part.element.classList.toggle("near", near.has(part));
  $("graph").classList.toggle("pointing", Boolean(vertex) && shape.overview);
}

export function drawRates() {
  for (const edge of shape.edges) {
    const rates = edge.flows.map((flow) => flow.writers.length > 0 && rateOf(flow.topic, flow.writers));
    const hz = rates.every(Boolean) ? rates.reduce((sum, rate) => sum + rate.hz, 0) : undefined;
    setText(edge.label, edge.trouble ? (shape.overview ? "" : edge.trouble) : (hz === undefined ? "" : hertz(hz)));
    edge.element.classList.toggle("live", hz > 0 && !edge.trouble);
  }
}

// measurable returns the topics whose rates the graph can show. Nobody looks at each of a thousand.
export function measurable() {
  const topics = new Set(shape.edges.flatMap((edge) => edge.flows.map((flow) => flow.topic)));
  return topics.size <= 100 ? topics : [];
}
