// What the page knows, and what its user has chosen. The choice is kept in the URL, so that it can be shared.

export const state = {
  // domain is the server's view, with the indexes that setDomain adds.
  domain: null,
  // rates is by topic id, and then by writer. A topic is missing until it has been measured.
  rates: {},
  choice: new URLSearchParams(location.hash.slice(1)),
};

export const chosen = (name) => state.choice.get(name) ?? "";

// link returns the URL of the present choice with some changes. An empty value removes one.
export function link(changes) {
  const choice = new URLSearchParams(state.choice);
  for (const [name, value] of Object.entries(changes)) {
    if (value) choice.set(name, value);
    else choice.delete(name);
  }
  return `#${choice}`;
}

// choose makes no step in the browser's history, unlike following a link.
export const choose = (changes) => location.replace(link(changes));

export const topicLink = (id) => link({ topic: id, key: "", field: "" });
export const ownerLink = (id) => link({ owner: id, topic: "", key: "", field: "", search: "" });

export function setDomain(domain) {
  domain.topicByID = new Map(domain.topics.map((t) => [t.id, t]));
  domain.ownerByID = new Map(domain.owners.map((o) => [o.id, o]));
  domain.problems = domain.findings.filter((f) => f.problem);
  const troubled = new Set(domain.problems.flatMap((f) => f.endpoints ?? []));
  for (const owner of domain.owners) Object.assign(owner, { writes: new Set(), reads: new Set(), bad: false });
  for (const topic of domain.topics) {
    topic.findings = [];
    for (const [endpoints, role] of [[topic.writers, "writes"], [topic.readers, "reads"]]) {
      for (const e of endpoints) {
        e.owner = domain.owners[e.owner];
        e.owner[role].add(topic);
        e.bad = troubled.has(e.guid);
      }
    }
    for (const r of topic.readers) r.owner.bad ||= r.bad;
    const owners = [...topic.writers, ...topic.readers].map((e) => e.owner.name);
    topic.words = [topic.name, topic.type, ...new Set(owners)].join("\n").toLowerCase();
  }
  for (const finding of domain.findings) domain.topicByID.get(finding.topic)?.findings.push(finding);
  for (const topic of domain.topics) topic.status = statusOf(topic);
  state.domain = domain;
}

// statusOf ranks the worst highest.
function statusOf(topic) {
  if (topic.readers.some((r) => r.stalled)) return { rank: 4, text: "stalled", bad: true };
  if (topic.findings.some((f) => f.problem)) return { rank: 3, text: "mismatch", bad: true };
  if (topic.writers.length === 0) return { rank: 2, text: "no writer" };
  if (topic.readers.every((r) => r.watcher)) return { rank: 1, text: "no reader" };
  return { rank: 0, text: "" };
}

// shownTopics returns those that the search and the chosen program leave. One with a problem is never hidden as internal.
export function shownTopics() {
  const words = chosen("search").toLowerCase().split(/\s+/).filter(Boolean);
  const owner = state.domain.ownerByID.get(chosen("owner"));
  return state.domain.topics.filter((t) =>
    (!t.internal || t.status.bad || chosen("internal")) &&
    (!owner || owner.writes.has(t) || owner.reads.has(t)) &&
    words.every((word) => t.words.includes(word)));
}

// rateOf adds up some writers of a topic. It is undefined if the topic is not being measured.
export function rateOf(topic, writers = topic.writers) {
  const measured = state.rates[topic.id];
  if (!measured) return undefined;
  const sum = (name) => writers.reduce((total, w) => total + (measured[w.guid]?.[name] ?? 0), 0);
  return { hz: sum("hz"), bytes: sum("bytes") };
}

// A Refusal is an answer from the server, unlike other errors of a request.
export class Refusal extends Error {}

export async function request(path, query) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal: AbortSignal.timeout(8000) });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

// repeat calls step again and again, never two at once and not in a hidden tab, until stopped says so.
export async function repeat(milliseconds, step, stopped = () => false) {
  while (!stopped()) {
    const pause = new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (!document.hidden) await step().catch(console.error);
    await pause;
  }
}
