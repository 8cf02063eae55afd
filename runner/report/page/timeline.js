// The timeline: a lane for each reserved CPU and each worker, and lanes for the tests that wait.
const LANE_PITCH = 20, WAITING_LANES = 8;

// "2-3,6" gives 2, 3 and 6.
const cpusOf = list => list.split(",").filter(Boolean).flatMap(part => {
  const [first, last = first] = part.split("-").map(Number);
  return Array.from({length: Math.min(last - first + 1, 4096)}, (_, i) => first + i);
});

function runningStretches(test) {
  const stretches = [];
  let start = test.start;
  for (const [from, to] of [...test.waits, [test.start + test.elapsed, 0]]) {
    stretches.push({test, start, end: from});
    start = to;
  }
  return stretches.filter(({start, end}) => end > start);
}

// A test that waits gives its worker's turn to another, so a lane is a turn and not a process.
function pack(stretches, limit, name) {
  const lanes = [];
  for (const stretch of stretches.sort((a, b) => a.start - b.start)) {
    const free = lanes.filter(lane => lane.at(-1).end <= stretch.start);
    let lane = free.find(lane => lane.at(-1).test === stretch.test) ?? free[0];
    if (!lane && lanes.length < limit) lanes.push(lane = []);
    (lane ?? lanes.reduce((a, b) => b.at(-1).end < a.at(-1).end ? b : a)).push(stretch);
  }
  return lanes.map((lane, i) => [name(i), lane]);
}

function lanesOf(tests) {
  const several = report.hosts.some(host => host.name !== report.hosts[0].name), cpus = new Map();
  for (const test of tests) {
    for (const [start, end, list] of test.spans) {
      for (const cpu of cpusOf(list)) {
        const name = `${several ? report.hosts[test.host].name.split(".")[0].slice(-12) + " " : ""}CPU ${cpu}`;
        if (!cpus.has(name)) cpus.set(name, []);
        cpus.get(name).push({test, start, end});
      }
    }
  }
  const waits = tests.flatMap(test => test.waits.map(([start, end, awaited]) => ({test, start, end, awaited})));
  return [
    ...pack(tests.flatMap(runningStretches), Math.max(1, report.jobs), i => `worker ${i + 1}`),
    ...[...cpus].sort(([a], [b]) => a.localeCompare(b, "en", {numeric: true}))
                .map(([name, lane]) => [name, lane.sort((a, b) => a.start - b.start)]),
    ...pack(waits.filter(({start, end}) => end - start >= 0.001), WAITING_LANES, i => i ? "" : "waiting"),
  ];
}

function drawLane(stretches, top, x) {
  return stretches.map(({test, start, end, awaited}) => {
    const from = Math.round(x(start)), time = quantity(end - start, "seconds");
    return {x: from, y: top + 2, width: Math.max(1, Math.round(x(end)) - from - 1), height: LANE_PITCH - 4, test,
            kind: awaited ? "waiting" : `bar ${test.tone}`,
            text: `${test.code}: ${test.name}\n${awaited ? `waited ${time} for ${awaited}` : `ran for ${time}`}.`};
  });
}

// Stretches overlap where many tests wait, and in stored results that have no record of waits.
function drawLabels(svg, spots) {
  let last = {};
  for (const {x, y, width, kind, test} of spots) {
    const label = test.path.split("/").at(-1), room = 8 + LETTER_WIDTH * label.length;
    if (width <= room || (y === last.y && x < last.end)) continue;
    svg.append(shape("text", {class: kind === "waiting" ? "" : "inside", x: x + 4, y: y + 12}, label));
    last = {y, end: x + room};
  }
}

function timelineChart(tests) {
  const lanes = lanesOf(tests), bottom = lanes.length * LANE_PITCH;
  const left = 10 + LETTER_WIDTH * most(lanes.map(([name]) => name.length));
  const total = Math.max(1e-3, most(tests.map(test => test.start + test.elapsed)));
  return explorer("Timeline", bottom + 20, (svg, width) => {
    const x = seconds => left + (width - left - 24) * seconds / total;
    for (const tick of ticks(0, total, Math.ceil((width - left) / 80)))
      svg.append(shape("line", {class: "grid", x1: x(tick), x2: x(tick), y1: 0, y2: bottom}),
                 shape("text", {x: x(tick), y: bottom + 15, "text-anchor": "middle"}, quantity(tick, "seconds")));
    svg.append(...lanes.map(([name], row) => shape("text", {class: "lane", x: 0, y: row * LANE_PITCH + 14}, name)));
    const spots = lanes.flatMap(([, stretches], row) => drawLane(stretches, row * LANE_PITCH, x));
    for (const kind of ["waiting", "bar idle", "bar good", "bar doubt", "bar bad"]) {
      const boxes = spots.filter(spot => spot.kind === kind).map(s => `M${s.x} ${s.y}h${s.width}v${s.height}h${-s.width}z`);
      if (boxes.length) svg.append(shape("path", {class: kind, d: [...new Set(boxes)].join("")}));
    }
    drawLabels(svg, spots);
    const box = kind => shape("rect", {class: kind, x: 1, y: 1, width: 14, height: 10});
    return {spots, legend: [legendEntry("running, in its result's colour", box("bar good")), legendEntry("waiting", box("waiting"))]};
  });
}
