// The view: which tests are listed, in what order, and which are open. It lives in the address, so
// that it can be shared, reloaded and gone back to.
const PAGE_ROWS = 200;
const URGENCY = ["FAIL", "XPASS", "TIMEOUT", "UNRESOLVED", "INCONCLUSIVE", "FLAKYPASS", "SKIPPED",
                 "PASS", "XFAIL", "UNSUPPORTED", "EXCLUDED"];

// A reason need not name its own test's file.
const shorten = (test, reason) => reason.replace(/^.*?:(\d+): /, (all, line) =>
  test.file && all.endsWith(`${test.file}:${line}: `) ? `line ${line}: ` : all);

// A group is a row of the console's summary. Its key is its code, unless two groups have that.
for (const group of report.groups) {
  const isFirst = report.groups.find(other => other.code === group.code) === group;
  Object.assign(group, {key: isFirst ? group.code : group.label, tone: toneOf(group.code, group.fails),
                        urgency: URGENCY.indexOf(group.code) + (group.fails ? 0 : URGENCY.length)});
}

const tests = report.tests, testsById = new Map();
tests.forEach((test, place) => {
  const name = `${test.suite} :: ${test.path}`;
  // Two suites may share a name, and so two tests.
  const id = testsById.has(name) ? `${name} #${place}` : name;
  const group = report.groups[test.group];
  testsById.set(id, Object.assign(test, {name, id, place, group, reason: test.reason && shorten(test, test.reason), tone: group.tone}));
});

const ORDERS = new Map(Object.entries({
  failures: (a, b) => a.group.urgency - b.group.urgency || b.timing - a.timing,
  slowest: (a, b) => b.elapsed - a.elapsed,
  headroom: (a, b) => (a.headroom ?? Infinity) - (b.headroom ?? Infinity),
  name: () => 0,
}));

const lastChange = test => test.track?.trends.flatMap(trend => trend.changes)
  .filter(change => change.run > 0).sort((a, b) => a.run - b.run).at(-1);

// A test is listed if it has any chosen code, and every chosen trait.
const TRAITS = new Map(Object.entries({
  excused: {label: "Excused", holds: isExcused},
  timing: {label: "Timing", holds: test => test.timing},
  changed: {label: "Changed in History", holds: lastChange},
  flaky: {label: "Flaky in History", holds: test => test.track?.flaky},
  "often-inconclusive": {label: "Often Inconclusive", holds: test => test.track?.often_inconclusive},
}));

// `open` is null until the reader has opened or closed a test.
function readView() {
  const query = new URLSearchParams(location.hash.slice(1));
  return {
    search: query.get("search") ?? "",
    order: ORDERS.has(query.get("order")) ? query.get("order") : "failures",
    codes: new Set(query.getAll("code").filter(key => report.groups.some(group => group.key === key))),
    traits: new Set(query.getAll("only").filter(key => TRAITS.has(key) && tests.some(TRAITS.get(key).holds))),
    folds: new Set(query.getAll("show")),
    rows: Math.max(PAGE_ROWS, Number(query.get("rows")) || 0),
    open: query.has("test") ? new Set(query.getAll("test").filter(Boolean)) : null,
  };
}

function addressOf({search, order = "failures", codes = [], traits = [], folds = [], rows = 0, open}) {
  const each = (key, values) => [...values].map(value => [key, value]);
  return "#" + new URLSearchParams([
    ...each("search", search ? [search] : []), ...each("order", order === "failures" ? [] : [order]),
    ...each("code", codes), ...each("only", traits), ...each("show", folds),
    ...each("rows", rows > PAGE_ROWS ? [rows] : []), ...each("test", !open ? [] : open.size ? open : [""]),
  ]);
}

const linkTo = (test, text) => element("a", {href: addressOf({open: new Set([test.id])})}, text);

// How well a test suits a search: the lower the better.
const EXACT = 0, PHRASE_IN_NAME = 1, WORDS_IN_NAME = 2, IN_OUTPUT = 3, UNSUITED = 4;

function suitability(test, phrase, words) {
  const name = test.lowerName ??= test.name.toLowerCase();
  if (!phrase || name === phrase || [":: ", "/"].some(before => name.endsWith(before + phrase))) return EXACT;
  if (name.includes(phrase)) return PHRASE_IN_NAME;
  if (words.every(word => name.includes(word))) return WORDS_IN_NAME;
  test.lowerText ??= [name, test.reason, test.log, test.warnings, test.attempts.map(Object.values),
                      test.steps.map(step => step.findings.map(finding => [finding.text, finding.rows]))]
    .flat(4).join("\n").toLowerCase();
  return words.every(word => test.lowerText.includes(word)) ? IN_OUTPUT : UNSUITED;
}

// The tests that the search finds, and those of them that the filters leave, in order.
function select(view) {
  const phrase = view.search.trim().toLowerCase(), words = phrase.split(/\s+/), order = ORDERS.get(view.order);
  const found = tests.filter(test => (test.suitability = suitability(test, phrase, words)) < UNSUITED);
  const listed = found.filter(test => passesFilters(test, view.codes, view.traits));
  return {found, listed: listed.sort((a, b) => a.suitability - b.suitability || order(a, b) || a.place - b.place)};
}

const passesFilters = (test, codes, traits) =>
  (!codes.size || codes.has(test.group.key)) && [...traits].every(key => TRAITS.get(key).holds(test));
