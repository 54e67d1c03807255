// Which vertices and edges the graph has. An edge has flows, each of which is a topic and those of its writers that it carries.
import { counted, visible } from "./dom.js";
import { chosen, state } from "./state.js";

// Past these, topics are folded into the edges between programs.
const maxTopics = 48;
const maxEdges = 200;
// A topic with more pairs of programs than this stays a vertex even then.
const maxPairs = 24;

const ruler = document.createElement("canvas").getContext("2d");
const widthOf = (text, font) => Object.assign(ruler, { font: `${font} system-ui, sans-serif` }).measureText(text).width;

// shorten keeps the end of a name, which tells it from its siblings.
function shorten(name, length) {
  const letters = [...visible(name)];
  return letters.length <= length ? letters.join("") : `${letters.slice(0, 8).join("")}…${letters.slice(9 - length).join("")}`;
}

class Shape {
  vertices = new Map();
  edges = new Map();

  constructor(overview) {
    this.overview = overview;
  }

  owner(owner) {
    if (!this.vertices.has(owner.id)) {
      const label = shorten(owner.name, 28);
      const second = this.overview ? "" : shorten(owner.node ? "ROS node" : owner.vendor, 24);
      const width = Math.max(widthOf(label, "600 13px"), widthOf(second, "10.5px")) + (this.overview ? 14 : 24);
      this.vertices.set(owner.id, { id: owner.id, kind: "owner", of: owner, label, second, width, height: second ? 42 : 22 });
    }
    return this.vertices.get(owner.id);
  }

  topic(topic) {
    const label = shorten(topic.name, 34);
    const vertex = { id: topic.id, kind: "topic", of: topic, label, width: widthOf(label, "13px") + 22, height: 24 };
    this.vertices.set(topic.id, vertex);
    return vertex;
  }

  // connect adds a flow. reader is the endpoint that it leads to, if it leads to one.
  connect(from, to, topic, writers, reader) {
    const id = `${from.id} ${to.id}`;
    if (!this.edges.has(id)) this.edges.set(id, { from, to, flows: [], watcher: true });
    const edge = this.edges.get(id);
    if (!reader || edge.flows.at(-1)?.topic !== topic) edge.flows.push({ topic, writers });
    edge.watcher &&= Boolean(reader?.watcher);
    if (reader?.stalled) edge.trouble = "stalled";
    else if (reader?.bad && writers.some((w) => w.bad)) edge.trouble ??= "mismatch";
  }

  addWhole(topic, { writers, readers }) {
    const vertex = this.topic(topic);
    for (const w of writers) this.connect(this.owner(w.owner), vertex, topic, [w]);
    for (const r of readers) this.connect(vertex, this.owner(r.owner), topic, topic.writers, r);
  }

  addFolded(topic, { writers, readers }) {
    const writersOf = new Map();
    for (const w of writers) writersOf.set(w.owner, [...(writersOf.get(w.owner) ?? []), w]);
    if (writersOf.size > 1 && readers.length > 1 && writersOf.size * readers.length > maxPairs) {
      this.addWhole(topic, { writers, readers });
      return;
    }
    for (const r of readers) this.owner(r.owner);
    for (const [owner, own] of writersOf) {
      const from = this.owner(owner);
      for (const r of readers.filter((r) => r.owner !== owner)) this.connect(from, this.owner(r.owner), topic, own, r);
    }
  }
}

// partiesOf leaves out, if a program is chosen, the endpoints that it does not trade with.
function partiesOf(topic, focus) {
  if (!focus) return topic;
  return {
    writers: focus.reads.has(topic) ? topic.writers : topic.writers.filter((w) => w.owner === focus),
    readers: focus.writes.has(topic) ? topic.readers : topic.readers.filter((r) => r.owner === focus),
  };
}

export function shapeOf(topics) {
  const focus = state.domain.ownerByID.get(chosen("owner"));
  const parties = topics.map((t) => partiesOf(t, focus));
  const endpoints = parties.reduce((sum, p) => sum + p.writers.length + p.readers.length, 0);
  const shape = new Shape(topics.length > maxTopics || endpoints > maxEdges);
  topics.forEach((t, i) => (shape.overview ? shape.addFolded(t, parties[i]) : shape.addWhole(t, parties[i])));
  // A program with no topic is shown too, but not what is left of one whose nodes have all its topics.
  const isIdle = (o) => o.node || o.writes.size + o.reads.size === 0;
  for (const owner of state.domain.owners) {
    if (focus ? owner === focus : !chosen("search") && isIdle(owner)) shape.owner(owner);
  }
  const note = shape.overview ? `${counted(topics.length, "topic")} are folded into the edges. Click a program, or search, to see them.` : "";
  return { vertices: [...shape.vertices.values()], edges: [...shape.edges.values()], overview: shape.overview, note };
}
