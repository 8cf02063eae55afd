// The views of the whole run: a comparison, what was excused, where the time went, and the machine.
// A fold's view is its `gist` and a function that builds its `body`, or null if it has nothing to show.
const FIRST_ROWS = 8, TIME_ROWS = 15;

function comparisonView({caption, confidence, sides, cells, left_out}) {
  const [headings = [], ...rows] = Array.from({length: cells.length / sides.length},
    (_, i) => cells.slice(i * sides.length, (i + 1) * sides.length));
  const toneIn = verdict => verdict.endsWith("likely FAIL") ? "bad" : toneOf(verdict.split(",")[0]);
  const named = name => testsById.has(name) ? linkTo(testsById.get(name), name) : name;
  const table = grid("Comparison", headings, sides, rows.map(([name, ...figures]) =>
    [named(name), ...figures.slice(0, -1), figures.at(-1) && badge(figures.at(-1), toneIn(figures.at(-1)))]));
  const shown = Math.max(FIRST_ROWS, rows.filter(row => toneIn(row.at(-1)) === "bad").length);
  const later = [...table.querySelectorAll("tbody tr")].slice(shown);
  const more = element("button", {}, `Show all ${number(rows.length)} rows`);
  for (const row of later) row.hidden = true;
  more.addEventListener("click", () => {
    for (const row of later) row.hidden = false;
    more.remove();
    table.focus({preventScroll: true});
  });
  return [element("p", {}, caption), rows.length ? table : element("p", {}, "Nothing was measured."), later.length && more,
          rows.length && element("p", {class: "muted"}, confidence, left_out && ` ${number(left_out)} more rows are in the CSV report.`)];
}

// Those of this run, and then those that only the history has, most often first.
function excusedView() {
  const often = test => test.track?.excuse_count ?? 0;
  const listed = tests.filter(test => isExcused(test) || often(test))
    .sort((a, b) => isExcused(b) - isExcused(a) || often(b) - often(a));
  const now = listed.filter(isExcused).length, earlier = listed.length - now;
  const entry = test => element("section", {class: "panel"},
    element("h2", {}, linkTo(test, test.name)),
    element("p", {}, isExcused(test) ? element("b", {}, sentence(test.reason)) : `Last time: ${test.track.excuse}`),
    test.track?.excuses && element("p", {class: "muted often"}, sentence(test.track.excuses)),
    isExcused(test) && [trialsTable(test), attemptFolds(test, false)]);
  return listed.length ? {
    gist: [`${now ? plural(now, "test") : "nothing"} in this run`, earlier && `, and ${number(earlier)} ${now ? "more " : ""}in earlier runs`],
    body: () => element("div", {class: "detail"},
      element("p", {class: "muted"}, "lull excuses a failure only when an experiment shows that the clock alone decides it."),
      listed.slice(0, PAGE_ROWS).map(entry)),
  } : null;
}

function timeView() {
  if (!tests.some(test => test.time || test.steps.length)) return null;
  const rows = tests.map(test => ({test, parts: timeParts(test)})).sort((a, b) => sum(b.parts) - sum(a.parts));
  const totals = TIME_PARTS.map((_, i) => sum(rows.map(row => row.parts[i])));
  const used = [...TIME_PARTS.keys()].filter(i => totals[i] > 0.001 * sum(totals));
  const cells = (name, parts, whole) =>
    [name, timeBar(parts, whole), ...used.map(i => parts[i] >= 0.0005 ? quantity(parts[i], "seconds") : "")];
  return {
    gist: describeTime(totals),
    body: () => element("div", {class: "detail"},
      grid("Time", ["Test", "Share", ...used.map(i => [element("i", {class: `swatch ${TIME_PARTS[i].key}`}), sentence(TIME_PARTS[i].label)])],
           "ll" + "r".repeat(used.length),
           [cells(element("b", {}, "All tests"), totals, sum(totals)),
            ...rows.slice(0, TIME_ROWS).map(({test, parts}) => cells(linkTo(test, test.path), parts, sum(rows[0].parts)))]),
      element("p", {class: "muted"}, "Tests run side by side, so their times can add up to more than the run took.",
              tests.some(test => test.time?.skipped) && " Skipped sleeps took no real time.")),
  };
}

function timelineView() {
  const started = tests.filter(test => test.elapsed > 0), disturbed = tests.filter(test => test.disturbed.length);
  return started.length ? {
    gist: disturbed.length ? `${plural(disturbed.length, "test was", "tests were")} disturbed` : "what ran and waited when",
    body: () => timelineChart(started),
  } : null;
}

function machineView() {
  const models = new Set(report.hosts.map(host => `${host.cpu_model ?? "unknown"}, ${plural(host.cpus, "CPU")}`));
  const load = report.machine.find(remark => remark.startsWith("Load"));
  const warnings = report.machine.filter(remark => remark.startsWith("Doctor")).length;
  return {
    gist: [warnings && [badge(plural(warnings, "warning"), "doubt"), " "], load?.replace(/^Load: /, "") ?? "its load was not measured"],
    body: () => element("ul", {id: "remarks"}, [...models, ...report.machine].map(text => element("li", {}, text))),
  };
}

const FOLDS = {excused: excusedView, time: timeView, timeline: timelineView, machine: machineView};
