// The timeline: the machine's load, a lane for each test that needs a look, for each worker and for
// each reserved CPU, and lanes for the tests that wait.
const LANE_PITCH = 20, WAITING_LANES = 8, OWN_LANES = 12, LOAD_HEIGHT = 44, NAME_LETTERS = 24;
// A mark that is not green is at least so wide, and draws the pointer from so far.
const STRESS = {bad: {width: 5, pull: 4}, doubt: {width: 4, pull: 2}};

const clip = (text, letters) => text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
const fileName = test => test.path.split("/").at(-1);
const hostName = host => report.hosts.some(other => other.name !== host.name) ? `${host.name.split(".")[0].slice(-12)} ` : "";

// "2-3,6" gives 2, 3 and 6.
const cpusOf = list => list.split(",").filter(Boolean).flatMap(part => {
  const [first, last = first] = part.split("-").map(Number);
  return Array.from({length: Math.min(last - first + 1, 4096)}, (_, i) => first + i);
});

function runningPeriods(test) {
  const periods = [];
  let start = test.start;
  for (const [from, to] of [...test.waits, [test.start + test.elapsed, 0]]) {
    periods.push({test, start, end: from});
    start = to;
  }
  return periods.filter(({start, end}) => end > start);
}

// A test that waits gives its worker's turn to another, so a lane is a turn and not a process.
function pack(periods, limit, name) {
  const lanes = [];
  for (const period of periods.sort((a, b) => a.start - b.start)) {
    const free = lanes.filter(lane => lane.at(-1).end <= period.start);
    let lane = free.find(lane => lane.at(-1).test === period.test) ?? free[0];
    if (!lane && lanes.length < limit) lanes.push(lane = []);
    (lane ?? lanes.reduce((a, b) => b.at(-1).end < a.at(-1).end ? b : a)).push(period);
  }
  return lanes.map((lane, i) => [name(i), lane]);
}

function ownLanes(tests, letters) {
  return tests.filter(test => test.tone in STRESS || test.disturbed.length)
    .sort((a, b) => a.group.urgency - b.group.urgency).slice(0, OWN_LANES).map(test => [
      clip(fileName(test), letters),
      [...runningPeriods(test).map(period => ({...period, named: true})),
       ...test.disturbed.map(([start, end, disturbance]) => ({test, start, end, disturbance}))]]);
}

function sharedLanes(tests) {
  const cpus = new Map();
  for (const test of tests) {
    for (const [start, end, list] of test.spans) {
      for (const cpu of cpusOf(list)) {
        const name = `${hostName(report.hosts[test.host])}CPU ${cpu}`;
        if (!cpus.has(name)) cpus.set(name, []);
        cpus.get(name).push({test, start, end});
      }
    }
  }
  const waits = tests.flatMap(test => test.waits.map(([start, end, awaited]) => ({test, start, end, awaited})));
  return [
    ...pack(tests.flatMap(runningPeriods), Math.max(1, report.jobs), i => `worker ${i + 1}`),
    ...[...cpus].sort(([a], [b]) => a.localeCompare(b, "en", {numeric: true}))
                .map(([name, lane]) => [name, lane.sort((a, b) => a.start - b.start)]),
    ...pack(waits.filter(({start, end}) => end - start >= 0.001), WAITING_LANES, i => i ? "" : "waiting"),
  ];
}

function spotOf({test, start, end, awaited, disturbance, named}, top, x) {
  const from = Math.round(x(start)), width = Math.round(x(end)) - from - 1, time = quantity(end - start, "seconds");
  const spot = {x: from, y: top + 2, width: Math.max(1, width), height: LANE_PITCH - 4, test, named};
  const text = what => `${test.code}: ${test.name}\nAt ${quantity(start, "seconds")}, ${what}.`;
  if (awaited) return {...spot, kind: "waiting", text: text(`it waited ${time} for ${awaited}`)};
  if (disturbance) return {...spot, y: top + LANE_PITCH - 8, height: 6, width: Math.max(2, width), pull: 5, named: true,
                           kind: "disturbance", text: text(disturbance)};
  const stress = STRESS[test.tone];
  return {...spot, width: Math.max(stress?.width ?? 1, width), pull: stress?.pull, kind: `bar ${test.tone}`,
          height: named && test.disturbed.length ? LANE_PITCH - 11 : spot.height, text: text(`it ran for ${time}`)};
}

// Other programs' use of the CPUs, with this run's on top of it.
function loadSpots(host, top, x) {
  const scale = (LOAD_HEIGHT - 8) / host.usable_cpus, floor = top + LOAD_HEIGHT - 6;
  return host.periods.filter(([, , foreign]) => foreign != null).flatMap(([start, end, foreign, own]) => {
    const box = {x: Math.round(x(start)), width: Math.round(x(end)) - Math.round(x(start)),
                 text: `From ${quantity(start, "seconds")} to ${quantity(end, "seconds")}, other programs used ` +
                       `${foreign.toFixed(1)} of ${plural(host.usable_cpus, "CPU")}, and this run ${(own ?? 0).toFixed(1)}.`};
    return [{...box, kind: "foreign", y: floor - scale * foreign, height: scale * foreign},
            {...box, kind: "own", y: floor - scale * (foreign + own), height: scale * own}];
  });
}

// Periods overlap where many tests wait, and in stored results that have no record of waits.
function drawLabels(svg, spots) {
  let last = {};
  for (const {x, y, width, kind, test} of spots.filter(spot => spot.test && !spot.named)) {
    const letters = Math.floor((width - 8) / LETTER_WIDTH), label = clip(fileName(test), letters);
    if (letters < 4 || (y === last.y && x < last.end)) continue;
    svg.append(shape("text", {class: kind === "waiting" ? "" : "inside", x: x + 4, y: y + 12}, label));
    last = {y, end: x + 8 + LETTER_WIDTH * label.length};
  }
}

// From the bottom layer up.
const TIMELINE_KINDS = {
  "foreign": "CPUs used by other programs", "own": "by this run", "waiting": "waiting", "bar idle": "skipped",
  "bar good": "passed", "bar doubt": "in doubt or excused", "bar bad": "failed", "disturbance": "disturbed",
};

function drawKinds(svg, spots) {
  return Object.entries(TIMELINE_KINDS).map(([kind, label]) => {
    const boxes = spots.filter(spot => spot.kind === kind).map(s => `M${s.x} ${s.y}h${s.width}v${s.height}h${-s.width}z`);
    if (!boxes.length) return null;
    svg.append(shape("path", {class: kind, d: [...new Set(boxes)].join("")}));
    return legendEntry(label, shape("rect", {class: kind, x: 1, y: 1, width: 14, height: 10}));
  });
}

function timelineChart(tests) {
  const hosts = report.hosts.filter(host => host.periods.length && host.usable_cpus).slice(0, WAITING_LANES);
  const shared = sharedLanes(tests), top = hosts.length * LOAD_HEIGHT;
  const bottom = top + (ownLanes(tests, 1).length + shared.length) * LANE_PITCH;
  const total = Math.max(1e-3, most([...tests.map(test => test.start + test.elapsed), ...hosts.map(host => host.periods.at(-1)[1])]));
  return explorer("Timeline", bottom + 20, (svg, width) => {
    const lanes = [...ownLanes(tests, Math.min(NAME_LETTERS, Math.floor(width / 4 / LETTER_WIDTH))), ...shared];
    const names = [...hosts.map((host, row) => [`${hostName(host)}load`, (row + 0.5) * LOAD_HEIGHT + 4]),
                   ...lanes.map(([name], row) => [name, top + row * LANE_PITCH + 14])];
    const left = 10 + LETTER_WIDTH * most(names.map(([name]) => name.length));
    const x = seconds => left + (width - left - 24) * seconds / total;
    for (const tick of ticks(0, total, Math.ceil((width - left) / 80)))
      svg.append(shape("line", {class: "grid", x1: x(tick), x2: x(tick), y1: 0, y2: bottom}),
                 shape("text", {x: x(tick), y: bottom + 15, "text-anchor": "middle"}, quantity(tick, "seconds")));
    svg.append(...names.map(([name, y]) => shape("text", {class: "lane", x: 0, y}, name)));
    const spots = [...hosts.flatMap((host, row) => loadSpots(host, row * LOAD_HEIGHT, x)),
                   ...lanes.flatMap(([, periods], row) => periods.map(period => spotOf(period, top + row * LANE_PITCH, x)))];
    const legend = drawKinds(svg, spots);
    drawLabels(svg, spots);
    return {spots, legend};
  });
}
