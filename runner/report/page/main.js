// The header, the filters and the list, which is built a page at a time.
const PAGE_ROWS = 200, OPENED_FAILURES = 3;
const URGENCY = ["FAIL", "XPASS", "TIMEOUT", "UNRESOLVED", "INCONCLUSIVE", "FLAKYPASS", "SKIPPED",
                 "PASS", "XFAIL", "UNSUPPORTED", "EXCLUDED"];

const tracks = new Map(summary.tracks.map(track => [track.machine + track.name, track]));
const tests = report.tests.concat(report.lull.unrun);
tests.forEach((test, place) => Object.assign(test, {
  place,
  urgency: URGENCY.indexOf(test.code) + (codes.get(test.code).fails ? 0 : URGENCY.length),
  headroom: findingsOf(test).reduce((least, finding) => Math.min(least, headroomOf(finding)), 1e9),
  track: tracks.get(report.lull.hosts[test.lull.host].fingerprint + test.name),
}));

const ORDERS = {
  failures: (a, b) => a.urgency - b.urgency || b.lull.timing - a.lull.timing,
  slowest: (a, b) => b.elapsed - a.elapsed,
  headroom: (a, b) => a.headroom - b.headroom,
  name: (a, b) => a.name < b.name ? -1 : +(a.name > b.name),
};

// A test is shown if it has any chosen code, and every chosen trait.
const chosen = {codes: new Set(), traits: new Set()};
const TRAITS = {
  "Timing": test => test.lull.timing,
  "Flaky in History": test => test.track?.flaky,
  "Often Inconclusive": test => test.track?.often_inconclusive,
};
let matches = [];

function gistOf(test) {
  if (test.lull.stress.runs) return stressText(test.lull.stress);
  const measured = findingsOf(test).filter(finding => finding.measured);
  const finding = measured.find(finding => finding.code === test.code);
  if (!finding) return test.lull.reason?.replace(`${test.lull.file}:`, "line ") ?? "";
  return `${finding.left} ${quantity(figureOf(finding).value, judgedDimension(finding))}, expected ` +
         expectedText(finding);
}

function rowOf(test, open) {
  const row = element("details", {class: "test"}, element("summary", {},
    badge(test.code),
    element("span", {class: "name"}, element("span", {class: "muted"}, `${test.lull.suite} :: `), test.lull.path,
            test.lull.warnings.length && badge("warning", "doubt"),
            test.track?.flaky && badge("flaky", "doubt"),
            test.track?.often_inconclusive && badge("often inconclusive", "doubt")),
    element("span", {class: "gist"}, gistOf(test)),
    element("span", {class: "time"}, test.elapsed && quantity(test.elapsed, "seconds", 3))));
  const complete = () => row.open && row.children.length === 1 && row.append(detailOf(test));
  row.addEventListener("toggle", complete);
  row.open = open;
  complete();
  return row;
}

function showMore() {
  const list = byId("tests"), from = list.children.length;
  list.append(...matches.slice(from, from + PAGE_ROWS).map((test, i) =>
    rowOf(test, matches.length === 1 || (from + i < OPENED_FAILURES && codes.get(test.code).fails > 0))));
  byId("shown").textContent = matches.length
    ? `${list.children.length.toLocaleString("en")} of ${plural(matches.length, "test")}` : "No test matches.";
  byId("more").hidden = list.children.length === matches.length;
}

function show(selection) {
  matches = selection;
  byId("tests").replaceChildren();
  showMore();
}

function refresh() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const order = ORDERS[byId("order").value], traits = [...chosen.traits].map(name => TRAITS[name]);
  const has = (test, word) => (test.text ??= `${test.name}\n${test.output}`.toLowerCase()).includes(word);
  show(tests.filter(test => (!chosen.codes.size || chosen.codes.has(test.code)) &&
                            traits.every(trait => trait(test)) && words.every(word => has(test, word)))
            .sort((a, b) => order(a, b) || a.place - b.place));
}

function addFilter(set, key, label, count, tone = "") {
  if (!count) return;
  const button = element("button", {class: tone, "aria-pressed": false},
                         element("b", {}, count.toLocaleString("en")), ` ${label}`);
  button.addEventListener("click", () => {
    if (!set.delete(key)) set.add(key);
    button.setAttribute("aria-pressed", set.has(key));
    refresh();
  });
  byId("filters").append(button);
}

function showHeader() {
  const run = report.lull;
  const machines = new Set(run.hosts.map(host => `${host.cpu_model}, ${plural(host.cpus, "CPU")}`));
  document.title = `lull: ${summary.verdict}`;
  byId("verdict").textContent = summary.verdict;
  byId("verdict").className = {failed: "bad", inconclusive: "doubt", passed: "good"}[summary.verdict];
  byId("facts").textContent = [
    `${plural(tests.length, "test")} in ${quantity(report.elapsed, "seconds", 3)}`,
    run.shard && `shard ${run.shard} of ${run.shard_count}`,
    plural(run.jobs, "worker"),
    new Date(run.started_unix_s * 1000).toLocaleString(),
    run.revision?.slice(0, 12),
    ...machines,
  ].filter(Boolean).join(" · ");
  byId("warnings").append(...summary.warnings.map(text => element("p", {class: "warning"}, `Warning: ${text}`)));
  for (const code of URGENCY) {
    const count = tests.filter(test => test.code === code).length;
    addFilter(chosen.codes, code, codes.get(code).label, count, toneOf(code));
    if (count) byId("shares").append(element("i", {class: toneOf(code), style: `flex: ${count}`}));
  }
  for (const [name, trait] of Object.entries(TRAITS))
    addFilter(chosen.traits, name, name, tests.filter(trait).length);
}

function showTimeline() {
  byId("timeline-card").hidden = !report.tests.length;
  const chart = timelineChart(report.tests, test => {
    byId("search").value = test.name;
    show([test]);
  });
  byId("timeline").append(chart);
  byId("timeline-card").open = chart.viewBox.baseVal.height < 200;
}

showHeader();
showTimeline();
refresh();
byId("search").addEventListener("input", refresh);
byId("order").addEventListener("change", refresh);
byId("more").addEventListener("click", showMore);
addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
