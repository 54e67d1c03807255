// Panning and zooming of the graph. It follows the graph's size until the user moves it.
import { $ } from "./dom.js";

const element = $("graph");
let bounds = { left: 0, top: 0, right: 1, bottom: 1 };
let view = { x: 0, y: 0, scale: 1 }; // x and y are at the centre
let moved = false;

export const aspect = () => Math.max(element.clientWidth, 1) / Math.max(element.clientHeight - 40, 1);

function apply() {
  const [width, height] = [element.clientWidth / view.scale, element.clientHeight / view.scale];
  element.setAttribute("viewBox", `${view.x - width / 2} ${view.y - height / 2} ${width} ${height}`);
}

function fit() {
  const [margin, footer, largest] = [36, 30, 1.2];
  const scale = Math.max(Math.min(
    (element.clientWidth - margin) / (bounds.right - bounds.left),
    (element.clientHeight - margin - footer) / (bounds.bottom - bounds.top), largest), 0.02);
  view = { x: (bounds.left + bounds.right) / 2, y: (bounds.top + bounds.bottom + footer / scale) / 2, scale };
  moved = false;
  apply();
}

// enclose takes the boxes of a new layout. It keeps the user's view, unless that is of another subject.
export function enclose(boxes, otherSubject) {
  if (boxes.length === 0) return;
  const extreme = (pick, edge) => boxes.map(edge).reduce((a, b) => pick(a, b));
  bounds = {
    left: extreme(Math.min, (b) => b.x - (b.width ?? 0) / 2), right: extreme(Math.max, (b) => b.x + (b.width ?? 0) / 2),
    top: extreme(Math.min, (b) => b.y - (b.height ?? 0) / 2), bottom: extreme(Math.max, (b) => b.y + (b.height ?? 0) / 2),
  };
  if (!moved || otherSubject) fit();
}

// zoom keeps still the point that is so many pixels from the centre.
function zoom(factor, x = 0, y = 0) {
  const scale = Math.min(Math.max(view.scale * factor, 0.02), 4);
  view = { x: view.x + x / view.scale - x / scale, y: view.y + y / view.scale - y / scale, scale };
  moved = true;
  apply();
}

element.addEventListener("wheel", (event) => {
  event.preventDefault();
  const box = element.getBoundingClientRect();
  zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 100) / 500), event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2);
}, { passive: false });

let grip = null;
element.addEventListener("pointerdown", (event) => { grip = { x: event.clientX, y: event.clientY, view }; });
element.addEventListener("pointermove", (event) => {
  if (!grip || event.buttons === 0) return;
  const [x, y] = [event.clientX - grip.x, event.clientY - grip.y];
  if (Math.hypot(x, y) < 4 && !element.hasPointerCapture(event.pointerId)) return; // it may be a click
  element.setPointerCapture(event.pointerId);
  view = { ...view, x: grip.view.x - x / view.scale, y: grip.view.y - y / view.scale };
  moved = true;
  apply();
});
window.addEventListener("pointerup", () => { grip = null; });
element.addEventListener("dragstart", (event) => event.preventDefault());

$("zoom-in").addEventListener("click", () => zoom(1.3));
$("zoom-out").addEventListener("click", () => zoom(1 / 1.3));
$("zoom-fit").addEventListener("click", fit);
new ResizeObserver(() => (moved ? apply() : fit())).observe(element);
