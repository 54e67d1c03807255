// A layout for many programs: edges pull, all vertices push, and boxes do not overlap.
// It is Fruchterman and Reingold's. After a small change, vertices start where they last were, so the picture stays familiar.

const gap = 13;
let remembered = new Map();
let rememberedEdges = new Set();

// aspect is the width of the screen over its height.
export function layOutByForces(vertices, edges, aspect) {
  const spacing = 42;
  const ids = edges.map((e) => e.from.id + e.to.id);
  const familiar = ids.filter((id) => rememberedEdges.has(id)).length > edges.length * 0.9;
  if (!familiar) rememberedEdges = new Set(ids);
  for (const v of vertices) v.neighbours = [];
  for (const e of edges) {
    e.from.neighbours.push(e.to);
    e.to.neighbours.push(e.from);
  }
  // On a circle in this order, groups start apart, and need not pass through each other.
  depthFirst(vertices).forEach((v, i) => {
    const [angle, radius] = [2 * Math.PI * i / vertices.length, spacing * (Math.sqrt(vertices.length) + i % 3)];
    Object.assign(v, familiar && remembered.get(v.id) || { x: radius * Math.cos(angle), y: radius * Math.sin(angle) });
  });
  const steps = Math.max(Math.min(300, Math.round(1e7 / vertices.length ** 2)), 10);
  const heat = familiar ? 4 : 30;
  for (let step = 0; step < steps; step++) {
    move(vertices, edges, spacing, heat * (1 - step / steps));
  }
  remembered = new Map(vertices.map((v) => [v.id, { x: v.x, y: v.y }]));
  fitToArea(vertices, aspect);
  for (let step = 0; step < steps && separate(vertices); step++);
  for (const e of edges) e.points = [border(e.from, e.to), border(e.to, e.from)];
}

function depthFirst(vertices) {
  const seen = new Set();
  for (const stack = [...vertices].reverse(); stack.length > 0;) {
    const v = stack.pop();
    if (!seen.has(v)) stack.push(...[...v.neighbours].sort((a, b) => b.neighbours.length - a.neighbours.length));
    seen.add(v);
  }
  return [...seen];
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
  for (const { from, to } of edges) push(from, to, -Math.hypot(from.x - to.x, from.y - to.y) / spacing * 4 / Math.max(from.neighbours.length, to.neighbours.length));
  for (const v of vertices) {
    const scale = Math.min(limit / (Math.hypot(v.dx, v.dy) + 1e-9), 0.1);
    v.x += v.dx * scale;
    v.y += v.dy * scale;
  }
}

// fitToArea gives the picture the screen's shape, and a few times the area of its boxes.
function fitToArea(vertices, aspect) {
  const area = 3 * vertices.reduce((sum, v) => sum + (v.width + gap) * (v.height + gap), 0);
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
