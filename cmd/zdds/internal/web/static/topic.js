import { ago, bandwidth, classes, counted, fill, hertz, html, setRows, setText } from "./dom.js";
import { drawFindings } from "./findings.js";
import { drawPlot } from "./plot.js";
import { Refusal, choose, chosen, link, ownerLink, rateOf, repeat, request, state } from "./state.js";

const maxEndpoints = 200;

// table returns one whose rows can be clicked.
function table(id, pick) {
  const onclick = (event) => event.target.closest("tr.pick") && pick(event.target.closest("tr").dataset.id);
  const body = html("tbody", { onclick });
  return { body, element: html("div", { id, class: "scroll mono" }, html("table", {}, body)) };
}

// A TopicPanel shows one topic. The server reads that topic for as long as the panel polls.
export class TopicPanel {
  closed = false;
  title = html("h2");
  summary = html("p", { class: "dim" });
  findings = html("div");
  status = html("p", { id: "values-status", class: "dim" });
  trouble = html("p", { class: "trouble" });
  match = html("input", { type: "search", placeholder: "Find a key", "aria-label": "Find a key", hidden: "" });
  keys = table("keys", (key) => choose({ key }));
  fields = table("fields", (field) => choose({ field }));
  image = html("img", { alt: "The latest image", hidden: "" });
  imageNote = html("p", { class: "trouble" });
  field = html("input", { type: "text", class: "mono", placeholder: "Click a number, or type a path such as ranges[90]", "aria-label": "Field to plot", onchange: (event) => choose({ field: event.target.value.trim() }) });
  plotNote = html("p", { class: "trouble" });
  canvas = html("canvas", { id: "plot", role: "img", hidden: "" });
  plot = html("div", { hidden: "" }, html("h3", {}, "Plot"), this.field, this.plotNote, this.canvas);
  endpoints = html("div", { id: "endpoints" });
  idl = html("pre", { id: "idl", class: "mono" }, "Not known.");

  constructor(id, parent) {
    this.id = id;
    fill(parent,
      html("button", { class: "close", type: "button", onclick: () => { location.hash = link({ topic: "", key: "", field: "" }); } }, "Close"),
      this.title, this.summary, this.findings,
      html("h3", {}, "Latest value"), this.status, this.trouble, this.match, this.keys.element, this.image, this.imageNote, this.fields.element,
      this.plot, html("h3", {}, "Writers and readers"), this.endpoints, html("h3", {}, "Type"), this.idl);
    parent.scrollTop = 0;
    repeat(200, () => this.poll(), () => this.closed);
  }

  close() {
    this.closed = true;
    URL.revokeObjectURL(this.image.src);
  }

  get topic() {
    return state.domain.topicByID.get(this.id);
  }

  draw() {
    if (document.activeElement !== this.field) this.field.value = chosen("field");
    setText(this.title, this.topic?.name ?? (this.title.textContent || "Topic"));
    fill(this.findings, drawFindings(this.topic?.findings ?? []));
    this.drawRates();
  }

  drawRates() {
    const rate = this.topic && rateOf(this.topic);
    setText(this.summary, [this.topic?.type, rate && hertz(rate.hz), rate && bandwidth(rate.bytes)].filter(Boolean).join(" · "));
  }

  async poll() {
    try {
      const query = { id: this.id, key: chosen("key"), field: chosen("field"), match: this.match.value };
      const values = await (await request("values", query)).json();
      if (this.closed) return;
      this.drawValues(values);
      const version = state.domain.version + values.typed;
      if (version !== this.version) this.drawDetail(await (await request("topic", { id: this.id })).json());
      this.version = version;
      await this.pollImage(values);
    } catch (error) {
      if (error instanceof Refusal) setText(this.status, error.message); // the page's banner tells of any other
    }
  }

  describe(values) {
    const latest = values.chosen;
    if (!latest) {
      if (values.trouble) return "";
      if (values.total > 0) return "No key matches.";
      if (!values.typed) return "Asking for the type…";
      return this.topic?.writers.length === 0 ? "The topic has no writer." : "Waiting for a sample…";
    }
    const keys = values.keyed && `${values.overflowed ? "The first " : ""}${counted(values.total, "key")}${values.matching > values.keys.length ? `, ${values.keys.length} listed` : ""}`;
    return [keys, `${values.keyed ? `${latest.key} was received` : "Received"} ${ago(latest.age)}`, latest.state !== "alive" && latest.state].filter(Boolean).join(" · ");
  }

  drawValues(values) {
    setText(this.status, this.describe(values));
    setText(this.trouble, values.trouble ?? "");
    this.match.hidden = values.total <= 8;
    this.keys.element.hidden = !values.keyed || values.total < 2;
    setRows(this.keys.body, values.keys.map((k) => ({
      id: k.id, cells: [k.key, k.state === "alive" ? k.summary : `(${k.state}) ${k.summary}`], class: classes({ pick: true, chosen: k.id === values.chosen.id }),
    })));
    setRows(this.fields.body, values.fields.map((f) => ({
      id: f.path, cells: [f.path, f.text], class: classes({ pick: f.numeric, chosen: f.path === chosen("field") }),
    })));
    this.plot.hidden = !values.chosen;
    this.canvas.hidden = !values.plot || Boolean(values.plot.trouble);
    setText(this.plotNote, values.plot?.trouble ?? "");
    if (!this.canvas.hidden) drawPlot(this.canvas, values.plot);
  }

  drawDetail(detail) {
    const { writers = [], readers = [], type } = this.topic ?? {};
    const details = new Map(detail.endpoints.map((e) => [e.guid, e]));
    const all = [...writers.map((e) => ["writer", e]), ...readers.map((e) => ["reader", e])].sort((a, b) => b[1].bad - a[1].bad);
    fill(this.endpoints, all.slice(0, maxEndpoints).map(([role, e]) => html("div", { class: "endpoint" },
      html("span", { class: classes({ tag: true, bad: e.bad }) }, role), " ",
      html("a", { href: ownerLink(e.owner.id), title: e.guid }, e.owner.name), " ",
      html("span", { class: "dim" }, e.owner.vendor),
      html("div", {}, details.get(e.guid)?.qos, details.get(e.guid)?.type !== type && html("div", { class: "dim" }, details.get(e.guid)?.type)))),
    all.length > maxEndpoints && html("p", { class: "dim" }, `And ${counted(all.length - maxEndpoints, "other")}.`));
    setText(this.idl, detail.idl || "Not known.");
  }

  async pollImage(values) {
    const frame = values.image ? values.chosen.id + values.chosen.updated : "";
    if (frame === this.frame) return;
    this.frame = frame;
    const former = this.image.src;
    let trouble = "";
    try {
      if (frame) this.image.src = URL.createObjectURL(await (await request("image", { id: this.id, key: values.chosen.id })).blob());
    } catch (error) {
      trouble = error.message;
    }
    this.image.hidden = !frame || trouble !== "";
    setText(this.imageNote, trouble);
    if (former !== this.image.src) URL.revokeObjectURL(former);
  }
}
