import { classes, counted, html } from "./dom.js";
import { topicLink } from "./state.js";

const maxShown = 50;

// A subject names an endpoint by its GUID and then its program. The page has room for the second only.
const withoutGUIDs = (subject) => subject.replace(/\b(writer|reader) [0-9a-f]{24}\.[0-9a-f]{8} \(/g, "$1 (");

// drawFindings returns zdds doctor's causes and mends, with the problems ahead of the notes.
export function drawFindings(findings) {
  const sorted = [...findings].sort((a, b) => b.problem - a.problem);
  return [
    sorted.slice(0, maxShown).map((f) => html("div", { class: classes({ finding: true, bad: f.problem }) },
      html(f.topic ? "a" : "div", { class: "subject", href: f.topic && topicLink(f.topic), title: f.subject }, withoutGUIDs(f.subject)),
      html("p", {}, html("b", {}, "Cause: "), f.cause),
      (f.mends ?? []).map((mend) => html("p", {}, html("b", {}, "Mend: "), mend)))),
    sorted.length > maxShown && html("p", { class: "dim" }, `And ${counted(sorted.length - maxShown, "other")}. The table lists every topic that has one.`),
  ];
}
