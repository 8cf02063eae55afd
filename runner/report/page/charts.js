// SVG charts. Marks of one kind share one path and one per pixel is drawn, so their number is free.
const MARGIN = {left: 64, right: 10, top: 8, bottom: 20};
const CHART_WIDTH = 600;

const disc = r => (x, y) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const MARKS = {
  earlier: {label: "earlier round", path: disc(2.5)},
  baseline: {label: "baseline", path: (x, y) => `M${x} ${y - 3.5}l3.5 3.5l-3.5 3.5l-3.5 -3.5z`},
  kept: {label: "kept", path: disc(2.5)},
  trimmed: {label: "trimmed", path: disc(2.5)},
  dropped: {label: "dropped", path: (x, y) => `M${x - 3} ${y - 3}l6 6m0 -6l-6 6`},
  disturbed: {label: "disturbed", path: disc(5)},
};

function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({length: count + 1}, (_, i) => (first + i) * step).filter(tick => tick <= high);
}

const rule = (kind, y, width) =>
  shape("line", {class: kind, x1: MARGIN.left, x2: width - MARGIN.right, y1: y, y2: y});

// An empty chart whose vertical axis covers `values`, and the bounds unless they lie so far off
// that the values would be flattened. The allowed side of the bounds is shaded.
function frame(values, bounds, dimension, count, height) {
  let low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
  const reach = 4 * Math.max(Math.abs(low), Math.abs(high), high - low);
  const near = bounds.filter(bound => bound !== null && bound >= low - reach && bound <= high + reach);
  [low, high] = [Math.min(low, ...near), Math.max(high, ...near)];
  // A steady figure should look steady, so the scale spans 2% of it at least.
  const pad = Math.max(0.08 * (high - low), 0.01 * Math.abs(high)) || 1;
  [low, high] = [low - pad, high + pad];

  const bottom = height - MARGIN.bottom, across = CHART_WIDTH - MARGIN.left - MARGIN.right;
  const x = index => Math.round(MARGIN.left + across * (index + 0.5) / count);
  const y = value => Math.round(bottom - (bottom - MARGIN.top) *
                                Math.min(1, Math.max(0, (value - low) / (high - low))));
  const svg = shape("svg", {viewBox: `0 0 ${CHART_WIDTH} ${height}`, role: "img"});
  if (bounds.some(bound => bound !== null)) {
    const top = y(bounds[1] ?? high);
    svg.append(shape("rect", {class: "allowed", x: MARGIN.left, width: across, y: top,
                              height: Math.max(0, y(bounds[0] ?? low) - top)}));
  }
  const [size] = unitOf(high, dimension);
  for (const tick of ticks(low / size, high / size, 5).map(tick => tick * size))
    svg.append(rule("grid", y(tick), CHART_WIDTH),
               shape("text", {x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end"},
                     tick ? quantity(tick, dimension === "cycles" ? "count" : dimension, 5) : "0"));
  svg.append(...near.map(bound => rule("bound", y(bound), CHART_WIDTH)));
  return {svg, x, y, bounded: near.length > 0};
}

function caption(svg, height, left, right) {
  svg.append(shape("text", {x: MARGIN.left, y: height - 4}, left),
             shape("text", {x: CHART_WIDTH - MARGIN.right, y: height - 4, "text-anchor": "end"}, right));
  svg.setAttribute("aria-label", `${left} ${right}`);
}

// `describe` gets a point in the chart's own coordinates and returns the tip's text, if any.
function onHover(svg, describe) {
  const tip = byId("tip");
  svg.addEventListener("pointerleave", () => tip.hidden = true);
  svg.addEventListener("pointermove", event => {
    const text = describe(new DOMPoint(event.clientX, event.clientY)
                            .matrixTransform(svg.getScreenCTM().inverse()));
    tip.hidden = !text;
    tip.textContent = text ?? "";
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  });
}

function nearest(points, at) {
  let best, least = 14;
  for (const point of points) {
    const distance = Math.hypot(point.x - at.x, point.y - at.y);
    if (distance < least) [best, least] = [point, distance];
  }
  return best;
}

function markOf(sample, launch) {
  if (sample.fate === "superseded") return "earlier";
  if (sample.fate === "invalid" || sample.fate === "set-aside") return "dropped";
  return launch.baseline ? "baseline" : sample.fate;
}

function describeSample(sample, step, finding) {
  const launch = step.launches[sample.launch];
  return [
    `${quantity(sample.value, finding.dimension)}: ${sample.fate}${launch.baseline ? ", baseline" : ""}`,
    sample.disturbed && `disturbed; without that ${range(sample.low, sample.high, finding.dimension)}`,
    `process ${sample.launch + 1}, round ${launch.round}, waited ${quantity(launch.delay_s, "seconds")} for a CPU`,
    ...step.validations.map((text, i) =>
      `${text}: ${quantity(sample.checks?.[i] ?? null, forms.get(text)?.dimension ?? "count")}`),
  ].filter(Boolean).join("\n");
}

function legendEntry(label, mark) {
  return element("span", {}, shape("svg", {viewBox: "0 0 16 12"}, mark), label);
}

function samplesChart(step, finding) {
  const samples = finding.samples.filter(sample => sample.value !== null), height = 190;
  if (!samples.length) return null;
  const scale = finding.relative ? finding.baseline : 1;
  const bounds = [finding.bound_low, finding.bound_high].map(b => b === null || scale === null ? null : b * scale);
  const figure = finding.measured ? (finding.relative ? finding.raw : figureOf(finding)).value : null;
  const {svg, x, y, bounded} = frame(samples.map(sample => sample.value).concat(figure ?? []), bounds,
                                     finding.dimension, samples.length, height);
  const drawn = new Map(Object.keys(MARKS).map(mark => [mark, new Map()]));
  samples.forEach((sample, i) => {
    const point = {x: x(i), y: y(sample.value), sample}, pixel = point.x * height + point.y;
    drawn.get(markOf(sample, step.launches[sample.launch])).set(pixel, point);
    if (sample.disturbed) drawn.get("disturbed").set(pixel, point);
  });

  const legend = element("div", {class: "legend"}), points = [];
  for (const [mark, pixels] of drawn) {
    if (!pixels.size) continue;
    const {label, path} = MARKS[mark], own = [...pixels.values()];
    svg.append(shape("path", {class: mark, d: own.map(point => path(point.x, point.y)).join("")}));
    legend.append(legendEntry(label, shape("path", {class: mark, d: path(8, 6)})));
    points.push(own);
  }
  svg.append(...svg.querySelectorAll(".bound")); // above the marks, which may be dense
  const stroke = kind => shape("line", {class: kind, x1: 0, x2: 16, y1: 6, y2: 6});
  if (figure !== null) {
    svg.append(rule("figure", y(figure), CHART_WIDTH));
    legend.append(legendEntry(finding.left, stroke("figure")));
  }
  legend.append(bounded ? legendEntry("bound", stroke("bound")) : "the bound is off the scale");
  caption(svg, height, "in the order taken", plural(samples.length, "sample"));
  onHover(svg, at => {
    const point = nearest(points.flat(), at);
    return point && describeSample(point.sample, step, finding);
  });
  return element("div", {}, svg, legend);
}

function trendChart(trend) {
  const last = trend.points.at(-1), height = 140;
  const {svg, x, y} = frame(trend.points.map(run => run.value), [last.bound_low, last.bound_high],
                            trend.dimension, trend.points.length, height);
  const points = trend.points.map((run, i) => ({x: x(i), y: y(run.value), run}));
  const when = run => new Date(run.time * 1000).toLocaleString();
  svg.append(shape("polyline", {class: "line", points: points.map(p => `${p.x},${p.y}`).join(" ")}),
             ...points.map(p => shape("circle", {class: `bar ${toneOf(p.run.code)}`, cx: p.x, cy: p.y, r: 3.5})));
  caption(svg, height, when(trend.points[0]), when(last));
  onHover(svg, at => {
    const run = nearest(points, at)?.run;
    return run && `${quantity(run.value, trend.dimension)}: ${run.code}\n${when(run)} ${run.revision}`;
  });
  return svg;
}

// "2-3,6" gives 2, 3 and 6.
const cpusOf = list => list.split(",").filter(Boolean).flatMap(part => {
  const [first, last = first] = part.split("-").map(Number);
  return Array.from({length: Math.min(last - first + 1, 4096)}, (_, i) => first + i);
});

function lanesOf(tests) {
  const hosts = report.lull.hosts, several = hosts.some(host => host.name !== hosts[0].name);
  const lanes = new Map();
  const add = (test, lane, start, end) => {
    const name = several ? `${hosts[test.lull.host].name.split(".")[0]} ${lane}` : lane;
    if (!lanes.has(name)) lanes.set(name, []);
    lanes.get(name).push({test, start, end});
  };
  for (const test of tests) {
    add(test, `worker ${test.lull.worker + 1}`, test.lull.start_s, test.lull.start_s + test.elapsed);
    for (const span of test.lull.spans)
      for (const cpu of cpusOf(span.cpus)) add(test, `CPU ${cpu}`, span.start_s, span.end_s);
  }
  return [...lanes].sort(([a], [b]) => a.localeCompare(b, "en", {numeric: true}));
}

function timelineChart(tests, choose) {
  const lanes = lanesOf(tests), width = 1080, pitch = 18;
  const left = 16 + 6.5 * lanes.reduce((most, [name]) => Math.max(most, name.length), 0);
  const total = tests.reduce((most, t) => Math.max(most, t.lull.start_s + t.elapsed), 1e-3);
  const x = seconds => left + (width - left - 24) * seconds / total, bottom = lanes.length * pitch;
  const svg = shape("svg", {viewBox: `0 0 ${width} ${bottom + 20}`, role: "img", "aria-label": "Timeline"});
  for (const tick of ticks(0, total, 10))
    svg.append(shape("line", {class: "grid", x1: x(tick), x2: x(tick), y1: 0, y2: bottom}),
               shape("text", {x: x(tick), y: bottom + 14, "text-anchor": "middle"},
                     tick ? quantity(tick, "seconds") : "0"));
  const bars = {idle: new Set(), good: new Set(), doubt: new Set(), bad: new Set()}, labels = [];
  lanes.forEach(([name, stretches], row) => {
    svg.append(shape("text", {x: 0, y: row * pitch + 12}, name));
    for (const {test, start, end} of stretches) {
      const from = Math.round(x(start)), length = Math.max(1, Math.round(x(end)) - from - 1);
      bars[toneOf(test.code)].add(`M${from} ${row * pitch + 2}h${length}v${pitch - 4}h${-length}z`);
      const label = test.lull.path.split("/").at(-1);
      if (length > 8 + 6.5 * label.length)
        labels.push(shape("text", {class: "inside", x: from + 4, y: row * pitch + 13}, label));
    }
  });
  for (const [tone, paths] of Object.entries(bars))
    svg.append(shape("path", {class: `bar ${tone}`, d: [...paths].join("")}));
  svg.append(...labels);

  let hovered;
  onHover(svg, at => {
    const under = lanes[Math.floor(at.y / pitch)]?.[1]
      .filter(({start, end}) => at.x >= x(start) - 1 && at.x <= x(end) + 1) ?? [];
    hovered = (under.find(({test}) => codes.get(test.code).fails) ?? under[0])?.test;
    svg.style.cursor = hovered ? "pointer" : "";
    return hovered && `${hovered.code}: ${hovered.name}\n${quantity(hovered.elapsed, "seconds", 3)}`;
  });
  svg.addEventListener("click", () => hovered && choose(hovered));
  return svg;
}
