// The charts of samples, past runs and scans.
const TOP = 16, BOTTOM = 30, RIGHT = 8, LETTER_WIDTH = 7.5;
// A trimmed sample is on the scale within so many times the range of the rest.
const TRIMMED_REACH = 2;

const disc = r => (x, y) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const diamond = (x, y) => `M${x} ${y - 3.5}l3.5 3.5l-3.5 3.5l-3.5 -3.5z`;
const MARKS = {
  earlier: {label: "other round, uncorrected", path: disc(2.5)},
  unused: {label: "baseline, left out", path: diamond},
  baseline: {label: "baseline", path: diamond},
  kept: {label: "kept", path: disc(2.5)},
  trimmed: {label: "trimmed", path: disc(2.5)},
  dropped: {label: "dropped", path: (x, y) => `M${x - 3} ${y - 3}l6 6m0 -6l-6 6`},
  disturbed: {label: "disturbed", path: disc(5)},
  pass: {label: "passed", path: disc(3.5)},
  fail: {label: "failed", path: (x, y) => `M${x - 3.5} ${y - 3.5}h7v7h-7z`},
  inconclusive: {label: "inconclusive", path: disc(3)},
  off: {label: "off the scale", path: (x, y) => `M${x - 3} ${y + (y > TOP ? 4 : -4)}l3 ${y > TOP ? 4 : -4}l3 ${y > TOP ? -4 : 4}z`},
};

// The axes of a chart whose scale covers `values`, and those bounds that lie within `reach` times
// their range: a bound that is further off would flatten them. What is off the scale is put just
// outside it. The allowed side of the bounds is shaded.
function frame(svg, width, {values, dimension, bounds = [], reach = 0, logarithmic = false}) {
  const scale = logarithmic ? Math.log10 : value => value, bottom = svg.height.baseVal.value - BOTTOM;
  let low = scale(least(values)), high = scale(most(values));
  // A steady figure should look steady, so the scale spans 2% of it at least.
  const leastSpan = logarithmic ? 0.01 : 0.02 * Math.abs(high) || 1, span = Math.max(high - low, leastSpan);
  const near = bounds.filter(bound => bound != null && bound >= low - reach * span && bound <= high + reach * span);
  [low, high] = [Math.min(low, ...near), Math.max(high, ...near)];
  const pad = Math.max(0.08 * (high - low), (leastSpan - high + low) / 2);
  [low, high] = [low - pad, high + pad];

  const [size] = unitOf(Math.max(-low, high), dimension);
  const levels = !logarithmic ? ticks(low / size, high / size, 4).map(tick => tick * size)
    : ticks(low, high, 4).map(tick => +(10 ** tick).toPrecision(high - low > 1 ? 1 : 3));
  const labels = levels.map(level => quantity(level, dimension, 5));
  const left = 10 + LETTER_WIDTH * Math.max(5, ...labels.map(label => label.length)), right = width - RIGHT;
  const isOff = value => scale(value) > high || scale(value) < low;
  const y = value => scale(value) > high ? TOP - 8 : scale(value) < low ? bottom + 8
    : Math.round(bottom - (bottom - TOP) * (scale(value) - low) / (high - low));
  const rule = (kind, value) => shape("line", {class: kind, x1: left, x2: right, y1: y(value), y2: y(value)});
  if (bounds.some(bound => bound != null)) {
    const top = Math.max(TOP, y(bounds[1] ?? Infinity)), end = Math.min(bottom, y(bounds[0] ?? -Infinity));
    svg.append(shape("rect", {class: "allowed", x: left, width: right - left, y: top, height: Math.max(0, end - top)}));
  }
  levels.forEach((level, i) => isOff(level) || svg.append(
    rule("grid", level), shape("text", {x: left - 6, y: y(level) + 4, "text-anchor": "end"}, labels[i])));
  const caption = (text, x, anchor) => svg.append(shape("text", {x, y: bottom + BOTTOM - 3, "text-anchor": anchor}, text));
  return {
    y, isOff, rule, left, right, bottom, caption,
    x: share => Math.round(left + 6 + (right - left - 12) * share),
    // Call after the marks, which may be dense. Returns the legend's entry.
    drawBounds() {
      const far = bounds.find(bound => bound != null);
      svg.append(...near.map(bound => rule("bound", bound)));
      if (near.length) return strokeEntry(`bound ${near.map(bound => quantity(bound, dimension, 4)).join(" to ")}`, "bound");
      return far !== undefined && element("span", {}, `the bound is far ${far > high ? "above" : "below"}`);
    },
  };
}

// Marks of one kind share one path. Returns their legend's entries.
function drawMarks(svg, spots) {
  return Object.entries(MARKS).map(([mark, {label, path}]) => {
    const own = spots.filter(spot => spot.marks.includes(mark));
    if (!own.length) return null;
    svg.append(shape("path", {class: mark, d: own.map(spot => path(spot.x, spot.y)).join("")}));
    return legendEntry(label, shape("path", {class: mark, d: path(8, mark === "off" ? 12 : 6)}));
  });
}

function samplesChart(finding) {
  const {samples, total, dimension, corrected, figure, bound_low, bound_high} = finding.plot;
  const kept = samples.filter(([, , mark]) => mark === "kept" || mark === "baseline");
  const values = (kept.length ? kept : samples).map(([, value]) => value).concat(figure ?? []);
  // Unless it passed, the distance to the bound is what the reader came for.
  if (finding.code !== "PASS") values.push(...[bound_low, bound_high].filter(bound => bound != null));
  const low = least(values), high = most(values), reach = TRIMMED_REACH * Math.max(high - low, 0.02 * Math.abs(high));
  values.push(...samples.filter(([, value, mark]) => mark === "trimmed" && value >= low - reach && value <= high + reach)
    .map(([, value]) => value));
  return samples.length && explorer(`Samples for ${finding.text}`, 200, (svg, width) => {
    const axes = frame(svg, width, {values, dimension, bounds: [bound_low, bound_high], reach: 3});
    const spots = samples.map(([index, value, mark, disturbed, text]) => ({
      x: axes.x((index + 0.5) / total), y: axes.y(value), text,
      marks: [mark, axes.isOff(value) && "off", disturbed && "disturbed"]}));
    const legend = drawMarks(svg, spots);
    if (figure != null) {
      svg.append(axes.rule("figure", figure));
      legend.push(strokeEntry(`${finding.left} ${finding.figure}`, "figure"));
    }
    axes.caption(`${samples.length < total ? `${number(samples.length)} of ` : ""}` +
                 `${plural(total, corrected ? "corrected sample" : "sample")}, in order`, axes.right, "end");
    return {spots, legend: [...legend, axes.drawBounds()]};
  });
}

function drawChanges(svg, axes, changes, runCount) {
  let free = 0;
  for (const change of changes.filter(change => change.run > 0)) {
    const x = axes.x(change.run / runCount), room = LETTER_WIDTH * change.size.length;
    const from = Math.min(x + 4, axes.right - room);
    svg.append(shape("line", {class: "change", x1: x, x2: x, y1: TOP - 2, y2: axes.bottom}));
    if (from < free) continue;
    svg.append(shape("text", {class: "strong", x: from, y: TOP - 5}, change.size));
    free = from + room;
  }
  return changes.some(change => change.run > 0) && strokeEntry("change", "change");
}

function trendChart(trend, runs) {
  const conclusive = trend.points.filter(([, , code]) => code !== "INCONCLUSIVE");
  const values = (conclusive.length ? conclusive : trend.points).map(([, value]) => value);
  return explorer(`Trend of ${trend.key}`, 170, (svg, width) => {
    const axes = frame(svg, width, {values, dimension: trend.dimension, reach: 1,
                                    bounds: [trend.bound_low, trend.bound_high]});
    const x = run => axes.x((run + 0.5) / runs.length), day = ([, text]) => text.slice(0, 10);
    const spots = trend.points.map(([run, value, code, text]) => ({
      x: x(run), y: axes.y(value), text: `${text}: ${code}\n${runs[run][1]}`, marks: [code.toLowerCase()]}));
    svg.append(shape("polyline", {class: "line", points: conclusive.map(([run, value]) => [x(run), axes.y(value)]).join(" ")}));
    axes.caption(day(runs[0]), axes.left, "start");
    axes.caption(day(runs.at(-1)), axes.right, "end");
    return {spots, legend: [...drawMarks(svg, spots), drawChanges(svg, axes, trend.changes, runs.length), axes.drawBounds()]};
  });
}

// A run that failed is the tallest, so that colour is not the only sign.
function runsChart(runs) {
  return explorer("Results of past runs", 24, (svg, width) => {
    const pitch = Math.min(18, width / runs.length);
    const spots = runs.map(([code, text], i) => {
      const height = {bad: 22, doubt: 16}[toneOf(code)] ?? 10;
      const box = {x: i * pitch, y: 23 - height, width: 0.8 * pitch, height};
      svg.append(shape("rect", {class: `bar ${toneOf(code)}`, rx: 2, ...box}));
      return {...box, text: `${code}: ${text}`};
    });
    return {spots, legend: []};
  });
}

// One figure at each point of a scan. Both axes are logarithmic when they can be.
function scanChart(variable, points) {
  const values = points.map(({finding}) => finding.value), {left, dimension} = points[0].finding;
  const logarithmic = points.every(({point, finding}) => point > 0 && finding.value > 0);
  const places = points.map(({point}, i) => logarithmic ? Math.log(point) : i);
  const first = least(places), last = most(places);
  return explorer(`${left} over ${variable}`, 200, (svg, width) => {
    const axes = frame(svg, width, {values, dimension, logarithmic});
    const spots = points.map(({point, finding}, i) => ({
      x: axes.x((places[i] - first) / (last - first || 1)), y: axes.y(finding.value), point,
      text: `${variable}=${point}: ${finding.figure}: ${finding.code}`,
      marks: [{PASS: "pass", FAIL: "fail"}[finding.code] ?? "inconclusive"]})).sort((a, b) => a.x - b.x);
    svg.append(shape("polyline", {class: "line", points: spots.map(spot => [spot.x, spot.y]).join(" ")}));
    axes.caption(`${variable}=${spots[0].point}`, axes.left, "start");
    axes.caption(spots.at(-1).point, axes.right, "end");
    return {spots, legend: [...drawMarks(svg, spots), logarithmic && element("span", {}, "both scales are logarithmic")]};
  });
}
