// The panel beside the graph: a topic or a program if one is chosen, and otherwise the problems.
import { $, counted, fill, html } from "./dom.js";
import { drawFindings } from "./findings.js";
import { chosen, link, state } from "./state.js";
import { TopicPanel } from "./topic.js";

let panel = null;

export function draw() {
  const id = chosen("topic");
  if (panel?.id !== id) {
    panel?.close();
    panel = id ? new TopicPanel(id, $("side")) : null;
  }
  const owner = state.domain.ownerByID.get(chosen("owner"));
  if (panel) panel.draw();
  else fill($("side"), owner ? drawOwner(owner) : drawProblems());
}

export const drawRates = () => panel?.drawRates();

function drawProblems() {
  const { findings, participants } = state.domain;
  return [
    html("h2", {}, "Problems"),
    findings.length === 0 && html("p", { class: "dim" }, participants > 0 ? "No mismatch or stall is found." : "There is nothing to check yet."),
    drawFindings(findings),
    participants > 0 && html("p", { class: "dim" }, "Click a topic for its type, QoS and live values."),
  ];
}

function drawOwner(owner) {
  const topics = new Set([...owner.writes, ...owner.reads]);
  const own = new Set([...topics].flatMap((t) => [...t.writers, ...t.readers]).filter((e) => e.owner === owner).map((e) => e.guid));
  return [
    html("button", { class: "close", type: "button", onclick: () => { location.hash = link({ owner: "" }); } }, "Close"),
    html("h2", {}, owner.name),
    html("p", { class: "dim" }, [owner.node && "ROS node", owner.program, owner.vendor, owner.host && `on ${owner.host}`].filter(Boolean).join(" · ")),
    html("p", { class: "dim mono" }, owner.id.slice(0, 24)),
    html("p", {}, `It writes ${counted(owner.writes.size, "topic")} and reads ${owner.reads.size}.`),
    drawFindings(state.domain.findings.filter((f) => f.endpoints?.some((guid) => own.has(guid)))),
  ];
}
