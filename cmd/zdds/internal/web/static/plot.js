// drawPlot draws a field's recent values. Each point is its age in seconds, and its lowest and highest value.
export function drawPlot(canvas, { span, points }) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const style = getComputedStyle(canvas);
  const color = (name) => style.getPropertyValue(name);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: color("--dim"), strokeStyle: color("--line"), textBaseline: "middle", textAlign: "right" });

  const ticks = ticksFor(Math.min(...points.map((p) => p[1])), Math.max(...points.map((p) => p[2])));
  const [low, high] = [ticks[0].value, ticks.at(-1).value];
  canvas.ariaLabel = `${points.length} points, on a scale from ${ticks[0].label} to ${ticks.at(-1).label}`;
  // A young plot is stretched, so that it does not start as a speck.
  const seconds = [5, 10, 20].find((s) => s >= (points[0]?.[0] ?? 0)) ?? span;
  const area = { left: Math.max(...ticks.map((t) => pen.measureText(t.label).width)) + 8, right: width - 4, top: 8, bottom: height - 20 };
  const x = (age) => area.right - age / seconds * (area.right - area.left);
  const y = (value) => area.bottom - (value - low) / (high - low) * (area.bottom - area.top);

  for (const tick of ticks) {
    pen.fillText(tick.label, area.left - 6, y(tick.value));
    pen.moveTo(area.left, Math.round(y(tick.value)) + 0.5);
    pen.lineTo(area.right, Math.round(y(tick.value)) + 0.5);
  }
  pen.stroke();
  pen.fillText("now", area.right, height - 7);
  pen.textAlign = "left";
  pen.fillText(`${seconds} s ago`, area.left, height - 7);
  if (points.length === 0) return;

  pen.beginPath();
  pen.rect(area.left, 0, width, height);
  pen.clip();
  pen.beginPath();
  Object.assign(pen, { strokeStyle: color("--accent"), fillStyle: color("--accent"), lineWidth: 1.6, lineJoin: "round" });
  for (const [age, lowest, highest] of points) {
    pen.lineTo(x(age), y(lowest));
    pen.lineTo(x(age), y(highest));
  }
  pen.stroke();
  pen.beginPath();
  pen.arc(x(points.at(-1)[0]), y(points.at(-1)[2]), 3, 0, 2 * Math.PI);
  pen.fill();
}

// ticksFor returns a few round values that enclose a range.
function ticksFor(low, high) {
  if (!Number.isFinite(high - low)) [low, high] = [0, 1];
  const least = Math.abs(high) * 1e-12;
  if (high - low <= least) [low, high] = [low - Math.max(least, 1), high + Math.max(least, 1)];
  const power = 10 ** Math.floor(Math.log10((high - low) / 3));
  const step = [1, 2, 5, 10].map((n) => n * power).find((s) => s >= (high - low) / 3) ?? high - low;
  const first = Math.floor(low / step);
  const count = Math.min(Math.ceil(high / step) - first + 1, 8);
  return Array.from({ length: count }, (_, i) => (first + i) * step).map((value) => ({ value, label: String(Number(value.toPrecision(14))) }));
}
