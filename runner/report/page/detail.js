// What an opened test shows: why it did not pass and since when, and then the evidence.
const table = rows => element("dl", {}, rows.filter(([, text]) => text).map(([label, text]) =>
  [element("dt", {}, label), element("dd", {}, text)]));

function findingPanel(step, finding) {
  const rows = [...pairs(finding.rows), ...step.notes.map(note => ["note", note]),
                ["step", step.command], ["against", step.baseline]];
  return element("section", {class: "panel"},
    element("h2", {}, finding.line && element("span", {class: "muted"}, `line ${finding.line}: `),
            finding.text, " ", badge(finding.code)),
    element("div", {class: "beside"}, table(rows.map(([label, text]) => [sentence(label), text])),
            finding.plot && samplesChart(finding)));
}

function findingPanels(test) {
  const all = test.steps.flatMap(step => step.findings.map(finding => [step, finding]));
  const leftOut = sum(test.steps.map(step => step.left_out));
  const rank = ([, finding]) => finding.code === test.code ? 0 : finding.code === "PASS" ? 2 : 1;
  return [...all.sort((a, b) => rank(a) - rank(b)).map(([step, finding]) => findingPanel(step, finding)),
          leftOut && element("p", {class: "muted"}, `${number(leftOut)} more passed; the JSON report has them.`)];
}

function scanPanels(test) {
  const curves = new Map();
  for (const {line, variable, point, findings} of test.steps.filter(step => step.variable && step.point)) {
    for (const finding of findings.filter(finding => finding.value != null)) {
      const key = JSON.stringify([line, variable, finding.left, finding.dimension]);
      if (!curves.has(key)) curves.set(key, {variable, points: new Map()});
      curves.get(key).points.set(point, {point, finding});
    }
  }
  return [...curves.values()].filter(({points}) => points.size > 1).map(({variable, points}) =>
    element("section", {class: "panel"}, element("h2", {}, `${[...points.values()][0].finding.left} over ${variable}`),
            scanChart(variable, [...points.values()])));
}

function historyPanel(track) {
  const cost = (track.reruns || track.lost_verdicts) &&
    `${plural(track.reruns, "rerun")} and ${plural(track.lost_verdicts, "lost verdict")} in ${plural(track.total, "run")}`;
  return element("section", {class: "panel"},
    element("h2", {}, `The last ${plural(track.runs.length, "run")} on this kind of machine`),
    element("div", {class: "beside"},
      element("div", {}, runsChart(track.runs), cost && element("p", {class: "muted"}, cost)),
      element("div", {class: "trends"}, track.trends.map(trend => element("div", {},
        element("h3", {}, trend.key),
        trend.changes.map(change => element("p", {class: "changed"}, `Changed ${change.text}`)),
        trendChart(trend, track.runs))))));
}

// Compilers colour their messages with terminal codes. A log ends in the command that failed.
function fold(title, log, open) {
  const text = element("pre", {tabindex: 0}, log.replace(/\x1b\[[0-9;]*[mK]/g, ""));
  const observer = new ResizeObserver(() => {
    text.scrollTop = text.scrollHeight;
    if (text.clientHeight) observer.disconnect();
  });
  observer.observe(text);
  return element("details", open ? {open: ""} : {}, element("summary", {class: "muted"}, title), text);
}

const isExcused = test => test.code === "FLAKYPASS" && !!test.trials;

function trialsTable(test) {
  return grid(`Experiment on ${test.name}`, ["Run", "How it ran", "Delay", "Took", "Outcome"], "rlrrl",
    test.trials.map(({arm, reason, delay, elapsed}, i) => [
      `${i + 1}`, arm, delay != null && quantity(delay, "seconds"), quantity(elapsed, "seconds"),
      [badge(reason ? "failed" : "passed", reason ? "bad" : "good"), reason && ` ${shorten(test, reason)}`]]));
}

const attemptFolds = (test, openFirst) => test.attempts.map((attempt, i) =>
  fold(`Output of failed attempt ${i + 1}: ${shorten(test, attempt.reason ?? "failed")}`, attempt.log ?? "", openFirst && !i));

const TIME_PARTS = [
  {key: "running", label: "running"}, {key: "sleeping", label: "sleeping"}, {key: "skipped", label: "skipped"},
  {key: "delayed", label: "waiting for a CPU"}, {key: "repeating", label: "repeating"},
  {key: "queued", label: "waiting for its turn"}, {key: "measuring", label: "measuring"}, {key: "other", label: "other"},
];

// In the order of TIME_PARTS. What lull did not observe goes by the kind of test.
function timeParts(test) {
  const parts = {...test.time, queued: sum(test.waits.map(([start, end]) => end - start))};
  parts[test.steps.length ? "measuring" : "other"] = Math.max(0, test.elapsed - sum(Object.values({...parts, skipped: 0})));
  return TIME_PARTS.map(({key}) => parts[key] ?? 0);
}

const describeTime = parts => [...parts.keys()].filter(i => parts[i] > 0.01 * sum(parts)).sort((a, b) => parts[b] - parts[a])
  .map(i => `${quantity(parts[i], "seconds")} ${TIME_PARTS[i].label}`).join(", ");

const timeBar = (parts, whole) => element("div", {class: "parts", "aria-hidden": true},
  parts.map((part, i) => part > 0 && element("i", {class: TIME_PARTS[i].key, style: `width: ${100 * part / whole}%`})));

// A pass after a failure needs a reason to be believed.
function beliefIn(test) {
  if (test.code !== "FLAKYPASS") return [];
  const first = test.attempts[0]?.reason ?? test.trials?.[0].reason;
  return [first && `It failed at first: ${shorten(test, first)}`,
          isExcused(test) ? "The experiment below shows that the clock alone decided that, so the failure is excused."
            : "It then passed on a retry. No experiment shows that time was the cause."];
}

function causeOf(test) {
  const lines = [...beliefIn(test), test.standing, test.track?.failing, test.track?.excuses, test.load].filter(Boolean);
  return test.reason && element("div", {class: `cause ${test.tone}`},
    element("p", {}, element("b", {}, test.reason)), lines.map(line => element("p", {}, sentence(line.trimEnd()))));
}

function detailOf(test) {
  const judged = test.steps.some(step => step.findings.some(finding => finding.code === test.code));
  const passedLater = test.code === "FLAKYPASS" && test.attempts.length > 0, leads = !judged && !passedLater;
  const log = test.log && fold(passedLater ? "Output of the pass" : "Output", test.log, leads);
  return element("div", {class: "detail"},
    causeOf(test),
    test.warnings.map(warning => element("p", {class: "warning"}, warning)),
    leads && log,
    test.trials && element("section", {class: "panel"}, element("h2", {}, "The experiment"), trialsTable(test)),
    attemptFolds(test, passedLater),
    scanPanels(test),
    findingPanels(test),
    test.own_metrics.length && element("section", {class: "panel metrics"}, table(pairs(test.own_metrics))),
    test.track && historyPanel(test.track),
    !leads && log,
    test.time && element("p", {class: "muted"}, `Time: ${describeTime(timeParts(test))}`),
    element("p", {class: "muted"}, test.file, " ", linkTo(test, "Link to this test")));
}
