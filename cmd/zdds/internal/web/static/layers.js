// A layout in columns, so that samples flow from left to right: Sugiyama's method, in its simplest form.
// It sets x and y on each vertex, and on each edge the points that it passes through.

const columnGap = 72;
const rowGap = 14;

// aspect is the width of the screen over its height.
export function layOutInLayers(vertices, edges, aspect) {
  const arcs = withoutCycles(vertices, edges);
  assignRanks(vertices, arcs);
  const columns = [];
  const place = (v) => (columns[v.rank] ??= []).push(Object.assign(v, { before: [], after: [] }));
  vertices.forEach(place);
  for (const arc of arcs) {
    // An edge that spans columns gets a bend in each, which keeps vertices out of its way.
    arc.chain = [arc.from];
    for (let rank = arc.from.rank + 1; rank < arc.to.rank; rank++) {
      arc.chain.push({ rank, width: 0, height: 0 });
      place(arc.chain.at(-1));
    }
    arc.chain.push(arc.to);
    for (let i = 1; i < arc.chain.length; i++) {
      arc.chain[i - 1].after.push(arc.chain[i]);
      arc.chain[i].before.push(arc.chain[i - 1]);
    }
  }
  const used = columns.filter(Boolean);
  arrange(used);
  const widths = used.map((column) => Math.max(...column.map((v) => v.width)));
  // The gaps grow in the direction in which the screen has room to spare.
  const levels = used.flat().map((v) => v.y);
  const spare = aspect * (Math.max(...levels) - Math.min(...levels) + 50) / widths.reduce((sum, w) => sum + w + columnGap, 0);
  const between = (factor, most) => Math.min(Math.max(factor, 1), most);
  let left = 0;
  used.forEach((column, i) => {
    for (const v of column) Object.assign(v, { x: left + widths[i] / 2, y: v.y * between(0.8 / spare, 2.6), columnWidth: widths[i] });
    left += widths[i] + columnGap * between(spare, 2);
  });
  for (const arc of arcs) route(arc);
}

// withoutCycles returns an arc for each edge, turned around if it closes a cycle. It orders the vertices
// greedily, as Eades, Lin and Smyth do, so that few edges lead back.
function withoutCycles(vertices, edges) {
  const left = new Set(vertices);
  for (const v of vertices) Object.assign(v, { ins: 0, outs: 0, touching: [] });
  for (const e of edges) {
    e.from.outs++;
    e.to.ins++;
    e.from.touching.push(e);
    e.to.touching.push(e);
  }
  const score = (v) => (v.ins === 0 || v.outs === 0 ? Infinity : v.outs - v.ins + (v.kind === "owner" ? 1000 : 0));
  for (let first = 0, last = vertices.length; left.size > 0;) {
    const v = [...left].reduce((best, other) => (score(other) > score(best) ? other : best));
    v.order = v.outs === 0 ? last-- : first++;
    left.delete(v);
    for (const e of v.touching) {
      if (e.from === v) e.to.ins--;
      else e.from.outs--;
    }
  }
  return edges.map((edge) => (edge.from.order < edge.to.order
    ? { edge, from: edge.from, to: edge.to }
    : { edge, from: edge.to, to: edge.from, turned: true }));
}

function assignRanks(vertices, arcs) {
  for (const v of vertices) v.rank = v.kind === "topic" ? 1 : 0;
  for (const arc of [...arcs].sort((a, b) => a.from.order - b.from.order)) arc.to.rank = Math.max(arc.to.rank, arc.from.rank + 1);
  // A vertex that more arcs leave than enter moves up to what it feeds.
  for (const v of [...vertices].sort((a, b) => b.order - a.order)) {
    const targets = arcs.filter((arc) => arc.from === v).map((arc) => arc.to.rank);
    if (targets.length > v.touching.length - targets.length) v.rank = Math.min(...targets) - 1;
  }
}

// arrange sweeps back and forth, moving each vertex level with its neighbours.
function arrange(columns) {
  for (const column of columns) {
    column.forEach((v, i) => { v.y = (i - column.length / 2) * 50; });
  }
  const sweeps = 13;
  for (let sweep = 0; sweep < sweeps; sweep++) {
    const forward = sweep % 2 === 0;
    for (const column of forward ? columns : [...columns].reverse()) {
      for (const v of column) {
        const side = forward ? v.before : v.after;
        const neighbours = sweep < sweeps - 4 && side.length > 0 ? side : [...v.before, ...v.after];
        if (neighbours.length > 0) v.y = neighbours.reduce((sum, n) => sum + n.y, 0) / neighbours.length;
      }
      spread(column.sort((a, b) => a.y - b.y));
    }
  }
}

// spread parts the vertices of a column that overlap, and moves each run of them as little as it can.
function spread(column) {
  const runs = [];
  let offset = 0;
  for (const v of column) {
    v.offset = offset + v.height / 2;
    offset += v.height + rowGap;
    let run = { members: [v], sum: v.y - v.offset };
    while (runs.length > 0 && runs.at(-1).sum / runs.at(-1).members.length > run.sum / run.members.length) {
      const above = runs.pop();
      run = { members: above.members.concat(run.members), sum: above.sum + run.sum };
    }
    runs.push(run);
  }
  for (const run of runs) {
    for (const v of run.members) v.y = run.sum / run.members.length + v.offset;
  }
}

// route gives an edge two points in each column, between which it runs level.
function route(arc) {
  const drop = arc.turned ? 7 : 0; // so that it does not hide an edge the other way
  const last = arc.chain.length - 1;
  const points = arc.chain.flatMap((v, i) => [
    { x: i === 0 ? v.x + v.width / 2 : v.x - v.columnWidth / 2, y: v.y + drop },
    { x: i === last ? v.x - v.width / 2 : v.x + v.columnWidth / 2, y: v.y + drop },
  ]);
  arc.edge.points = arc.turned ? points.reverse() : points;
}
