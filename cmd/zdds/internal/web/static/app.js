import { $, counted, fill, html, setText } from "./dom.js";
import { choose, chosen, link, repeat, request, setDomain, shownTopics, state } from "./state.js";
import * as graph from "./graph.js";
import * as side from "./side.js";
import * as table from "./table.js";

// maxMeasured bounds the topics that one page has the server read for their rates.
const maxMeasured = 120;

function draw() {
  if (document.activeElement !== $("search")) $("search").value = chosen("search");
  $("rates").checked = Boolean(chosen("rates"));
  $("internal").checked = Boolean(chosen("internal"));
  const domain = state.domain;
  if (!domain) return;
  const topics = shownTopics();
  const problems = domain.problems.length;
  const nodes = domain.owners.filter((o) => o.node).length;
  const internal = domain.topics.filter((t) => t.internal).length;
  const counts = [`Domain ${domain.domain}`, counted(domain.participants, "participant"), nodes && counted(nodes, "node"), counted(domain.topics.length - internal, "topic"), internal && `${internal} internal`];
  document.title = `${problems ? `(${problems}) ` : ""}zdds, domain ${domain.domain}`;
  setText($("counts"), counts.filter(Boolean).join("  ·  "));
  setText($("health"), problems ? counted(problems, "problem") : "No problems");
  $("health").className = problems ? "bad" : "";
  $("health").hidden = domain.participants === 0 && problems === 0;
  $("internal-label").hidden = internal === 0;
  drawNothing(domain, topics);
  graph.draw(topics);
  table.draw(topics);
  side.draw();
}

function drawNothing(domain, topics) {
  let words;
  if (domain.participants === 0) {
    words = [`No participant is heard in domain ${domain.domain}`, "Programs show here as they start. If some are running, check their domain, or run zdds doctor."];
  } else if (topics.length === 0 && chosen("search")) {
    words = ["No topic matches the search", "It looks at the names of topics, types, programs and nodes."];
  }
  $("nothing").hidden = !words;
  fill($("nothing"), words && [html("h2", {}, words[0]), html("p", {}, words[1])]);
}

async function pollDomain() {
  let domain;
  let online = true;
  try {
    const response = await request("domain", { have: state.domain?.version ?? "" });
    if (response.status !== 204) domain = await response.json();
  } catch {
    online = false;
  }
  $("offline").hidden = online;
  document.body.classList.toggle("offline", !online);
  if (domain) {
    setDomain(domain);
    draw();
  }
}

async function pollRates() {
  const onScreen = chosen("rates") ? [...graph.measurable(), ...table.onScreen()].map((t) => t.id) : [];
  const ids = [...new Set([chosen("topic"), ...onScreen])].filter(Boolean).slice(0, maxMeasured);
  if (!state.domain || ids.length + Object.keys(state.rates).length === 0) return;
  state.rates = await request("rates", { ids }).then((response) => response.json()).catch(() => ({}));
  graph.drawRates();
  table.drawRates();
  side.drawRates();
}

window.addEventListener("hashchange", () => {
  state.choice = new URLSearchParams(location.hash.slice(1));
  draw();
});
window.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.tagName !== "INPUT") location.hash = link(chosen("topic") ? { topic: "" } : { owner: "" });
});
$("search").addEventListener("input", (event) => choose({ search: event.target.value }));
$("health").addEventListener("click", () => { location.hash = link({ topic: "", owner: "" }); });
for (const name of ["rates", "internal"]) {
  $(name).addEventListener("change", (event) => choose({ [name]: event.target.checked ? "1" : "" }));
}

draw();
repeat(1000, pollDomain);
repeat(1000, pollRates);
