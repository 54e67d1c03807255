// A layout for many programs: edges pull, all vertices push, and boxes do not overlap.
// It is Fruchterman and Reingold's. Vertices start where they last were, so the picture stays familiar.

const gap = 9;
let remembered = new Map();

// aspect is the width of the screen over its height.
export function layOutByForces(vertices, edges, aspect) {
  const known = vertices.filter((v) => remembered.has(v.id)).length;
  const spacing = 42;
  vertices.forEach((v, i) => {
    const [angle, radius] = [i * 2.39996, spacing * Math.sqrt(i + 1)]; // a sunflower's spiral
    Object.assign(v, remembered.get(v.id) ?? { x: radius * Math.cos(angle), y: radius * Math.sin(angle) }, { degree: 0 });
  });
  for (const e of edges) {
    e.from.degree++;
    e.to.degree++;
  }
  const steps = Math.max(Math.min(300, Math.round(1e7 / vertices.length ** 2)), 10);
  const heat = known > vertices.length * 0.9 ? 4 : 120;
  for (let step = 0; step < steps; step++) {
    move(vertices, edges, spacing, heat * (1 - step / steps));
  }
  remembered = new Map(vertices.map((v) => [v.id, { x: v.x, y: v.y }]));
  fitToArea(vertices, aspect);
  for (let step = 0; step < steps && separate(vertices); step++);
  for (const e of edges) e.points = [border(e.from, e.to), border(e.to, e.from)];
}

function move(vertices, edges, spacing, limit) {
  for (const v of vertices) Object.assign(v, { dx: -v.x * 0.5, dy: -v.y * 0.5 });
  const push = (a, b, strength) => {
    const [x, y] = [(a.x - b.x) * strength, (a.y - b.y) * strength];
    a.dx += x;
    a.dy += y;
    b.dx -= x;
    b.dy -= y;
  };
  for (let i = 0; i < vertices.length; i++) {
    for (let j = 0; j < i; j++) {
      const [a, b] = [vertices[i], vertices[j]];
      push(a, b, spacing ** 2 / ((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + 1));
    }
  }
  // The edges of a hub pull less, or it would draw everything into one lump.
  for (const { from, to } of edges) push(from, to, -Math.hypot(from.x - to.x, from.y - to.y) / spacing * 4 / Math.max(from.degree, to.degree));
  for (const v of vertices) {
    const scale = Math.min(limit / (Math.hypot(v.dx, v.dy) + 1e-9), 0.1);
    v.x += v.dx * scale;
    v.y += v.dy * scale;
  }
}

// fitToArea gives the picture the screen's shape, and a few times the area of its boxes.
function fitToArea(vertices, aspect) {
  const area = 2.6 * vertices.reduce((sum, v) => sum + (v.width + gap) * (v.height + gap), 0);
  for (const [axis, length] of [["x", Math.sqrt(area * aspect)], ["y", Math.sqrt(area / aspect)]]) {
    const places = vertices.map((v) => v[axis]);
    const scale = length / (Math.max(...places) - Math.min(...places) + 1);
    for (const v of vertices) v[axis] *= scale;
  }
}

// separate parts the boxes that overlap, and reports whether there were any.
function separate(vertices) {
  let moved = false;
  for (let i = 0; i < vertices.length; i++) {
    for (let j = 0; j < i; j++) {
      const [a, b] = [vertices[i], vertices[j]];
      const x = (a.width + b.width) / 2 + gap - Math.abs(a.x - b.x);
      const y = (a.height + b.height) / 2 + gap - Math.abs(a.y - b.y);
      if (x < 1 || y < 1) continue;
      const [axis, overlap] = x < y ? ["x", x] : ["y", y];
      const shift = (a[axis] >= b[axis] ? overlap : -overlap) / 2;
      a[axis] += shift;
      b[axis] -= shift;
      moved = true;
    }
  }
  return moved;
}

// border returns where the line from one vertex to another leaves the first one's box.
function border(v, towards) {
  const [x, y] = [towards.x - v.x, towards.y - v.y];
  const share = Math.min(v.width / 2 / Math.abs(x), v.height / 2 / Math.abs(y), 1);
  return { x: v.x + x * share, y: v.y + y * share };
}
