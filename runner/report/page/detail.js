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
  const leftOut = test.steps.reduce((sum, step) => sum + step.left_out, 0);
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

function causeOf(test) {
  const lines = [test.standing, test.track?.failing, test.load].filter(Boolean);
  return test.reason && element("div", {class: `cause ${test.tone}`},
    element("p", {}, element("b", {}, test.reason)), lines.map(line => element("p", {}, sentence(line.trimEnd()))));
}

function detailOf(test) {
  const judged = test.steps.some(step => step.findings.some(finding => finding.code === test.code));
  const log = test.log && fold("Output", test.log, !judged);
  return element("div", {class: "detail"},
    causeOf(test),
    test.warnings.map(warning => element("p", {class: "warning"}, warning)),
    !judged && log,
    scanPanels(test),
    findingPanels(test),
    test.own_metrics.length && element("section", {class: "panel metrics"}, table(pairs(test.own_metrics))),
    test.track && historyPanel(test.track),
    test.attempts.map((attempt, i) => fold(`Attempt ${i + 1}: ${attempt.reason ?? "failed"}`, attempt.log ?? "")),
    judged && log,
    element("p", {class: "muted"}, test.file, " ", linkTo(test, "Link to this test")));
}
