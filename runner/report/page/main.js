// The header, the controls and the list, which is built a page at a time.
const filters = [];
let view, listed = [], opened = new Set(), typing = false;

// Typing makes one step of the browser's history, and not one for each letter.
function record(isTyping = false) {
  const address = addressOf(view);
  // A browser refuses too many in a row, and so does a sandboxed frame.
  try {
    if (address !== (location.hash || "#")) history[isTyping && typing ? "replaceState" : "pushState"](null, "", address);
  } catch {}
  typing = isTyping;
}

function summaryOf(test) {
  const change = lastChange(test);
  const badges = [test.suitability === IN_OUTPUT && badge("found in output", "idle"),
                  test.warnings.length && badge("warning", "doubt"),
                  isExcused(test) && badge("excused", "doubt"),
                  change && badge(`changed ${change.size}`, "doubt"),
                  test.track?.flaky && badge("flaky", "doubt"),
                  test.track?.often_inconclusive && badge("often inconclusive", "doubt")];
  return element("summary", {},
    badge(test.own_code ?? test.code, test.tone),
    element("span", {class: "title"},
            element("span", {class: "name"}, element("span", {class: "muted"}, `${test.suite} :: `), test.path),
            badges.filter(Boolean).map(badge => [" ", badge])),
    element("span", {class: "gist"}, test.gist ?? test.reason),
    element("span", {class: "time"}, test.elapsed && quantity(test.elapsed, "seconds")));
}

function rowOf(test) {
  const row = element("details", {class: "test"}, summaryOf(test));
  const complete = () => row.open && row.children.length === 1 && row.append(detailOf(test));
  row.open = opened.has(test.id);
  complete();
  row.addEventListener("toggle", () => {
    complete();
    if (row.open === opened.has(test.id) || !row.isConnected) return;
    if (!opened.delete(test.id)) opened.add(test.id);
    view.open = opened;
    record();
  });
  return row;
}

function extendList() {
  const list = byId("tests");
  list.append(...listed.slice(list.children.length, view.rows).map(rowOf));
  byId("shown").textContent = listed.length
    ? `${number(list.children.length)} of ${plural(listed.length, "test")}` : "No test matches.";
  byId("more").hidden = list.children.length === listed.length;
}

function showMore() {
  const first = byId("tests").children.length;
  view.rows = first + PAGE_ROWS;
  record();
  extendList();
  byId("tests").children[first].firstChild.focus();
}

// A button counts the tests that the search and the other kind of filter leave.
function showControls(found) {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("order").value = view.order;
  for (const id in FOLDS) byId(id).open = view.folds.has(id);
  for (const {button, kind, key} of filters) {
    const [codes, traits] = kind === "codes" ? [new Set([key]), view.traits] : [view.codes, [...view.traits, key]];
    button.firstChild.textContent = number(found.filter(test => passesFilters(test, codes, traits)).length);
    button.setAttribute("aria-pressed", view[kind].has(key));
  }
}

function show() {
  const selection = select(view);
  const failures = selection.listed.filter(test => test.group.fails);
  // Several failures stay closed, so that all of them are in sight.
  const sole = [selection.listed, failures].find(some => some.length === 1) ?? [];
  opened = view.open ?? new Set(sole.map(test => test.id));
  // An open test that is far down the list comes to its top.
  const isFar = (test, place) => place >= view.rows && opened.has(test.id);
  listed = [...selection.listed.filter(isFar), ...selection.listed.filter((test, place) => !isFar(test, place))];
  showControls(selection.found);
  byId("tests").replaceChildren();
  extendList();
}

function narrow(isTyping) {
  Object.assign(view, {search: byId("search").value, order: byId("order").value, rows: PAGE_ROWS, open: null});
  record(isTyping);
  show();
  if (byId("tests").getBoundingClientRect().top < 0) byId("tests").scrollIntoView();
}

// Shows what the address says, from the test that was opened last.
function followAddress() {
  view = readView();
  typing = false;
  show();
  const row = byId("tests").children[listed.indexOf(testsById.get([...view.open ?? []].at(-1)))];
  keepClearOfBar();
  row?.firstChild.focus({preventScroll: true});
  row?.scrollIntoView();
}

function addFilter(kind, key, label, tone = "") {
  const button = element("button", {class: tone}, element("b", {}), ` ${label}`);
  button.addEventListener("click", () => {
    if (!view[kind].delete(key)) view[kind].add(key);
    narrow(false);
  });
  filters.push({button, kind, key});
  byId("filters").append(button);
}

function showHeader() {
  const revision = report.revision?.replace(/^([0-9a-f]{12})[0-9a-f]*$/, "$1");
  document.title = `lull: ${report.verdict}`;
  byId("verdict").textContent = report.verdict;
  byId("verdict").className = {failed: "bad", inconclusive: "doubt", passed: "good"}[report.verdict];
  byId("facts").textContent = [
    `${plural(tests.length, "test")} in ${quantity(report.elapsed, "seconds")}`,
    report.shard && `shard ${report.shard} of ${report.shard_count}`,
    plural(report.jobs, "worker"),
    `${new Date(Math.min(Math.abs(report.started), 1e11) * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`,
    revision,
  ].filter(Boolean).join(" · ");
  byId("warnings").append(...report.warnings.map(text => element("p", {class: "warning"}, `Warning: ${text}`)));
  for (const group of [...report.groups].sort((a, b) => a.urgency - b.urgency)) {
    addFilter("codes", group.key, group.label, group.tone);
    byId("shares").append(element("i", {class: group.tone, style: `flex: ${tests.filter(test => test.group === group).length}`}));
  }
  for (const [key, {label, holds}] of TRAITS) if (tests.some(holds)) addFilter("traits", key, label);
}

function showFolds() {
  for (const [id, makeView] of Object.entries(FOLDS)) {
    const fold = byId(id), content = makeView();
    fold.hidden = !content;
    if (!content) continue;
    fill(fold.querySelector("span"), {}, [content.gist]);
    fold.addEventListener("toggle", () => {
      if (fold.children.length === 1) fold.append(content.body());
      if (fold.open === view.folds.has(id)) return;
      if (!view.folds.delete(id)) view.folds.add(id);
      record();
    });
  }
}

// Whatever is scrolled to, by focus too, stays clear of the bar.
function keepClearOfBar() {
  const sticks = getComputedStyle(byId("bar")).position === "sticky";
  document.documentElement.style.scrollPaddingTop = `${(sticks ? byId("bar").offsetHeight : 0) + 4}px`;
}

showHeader();
if (report.comparison) fill(byId("comparison"), {}, comparisonView(report.comparison)).hidden = false;
showFolds();
followAddress();
new ResizeObserver(keepClearOfBar).observe(byId("bar"));
addEventListener("popstate", followAddress);
byId("search").addEventListener("input", () => narrow(true));
byId("order").addEventListener("change", () => narrow(false));
byId("more").addEventListener("click", showMore);
addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
