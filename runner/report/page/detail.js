// What an opened test shows.
function estimateText({value, low, high}, dimension) {
  const interval = low === null && high === null ? "no interval" : `interval ${range(low, high, dimension)}`;
  return [element("b", {}, quantity(value, dimension)), element("span", {class: "muted"}, ` (${interval})`)];
}

function fatesText(step, finding) {
  const own = finding.samples.filter(s => !step.launches[s.launch].baseline && s.fate !== "superseded");
  const count = fate => own.filter(sample => sample.fate === fate).length;
  const extras = [[count("set-aside"), "set aside"], [own.filter(s => s.disturbed).length, "disturbed"],
                  [step.broken_records, "broken"]];
  return `${count("kept")} kept, ${count("trimmed")} trimmed, ${count("invalid")} dropped` +
         extras.map(([number, what]) => number ? `; ${number} ${what}` : "").join("") +
         ` (${plural(step.launches.length, "process", "processes")}, ${plural(step.rounds, "round")})`;
}

function findingRows(step, finding) {
  const judged = finding.relative ? "count" : finding.dimension, room = headroomOf(finding);
  const plain = finding.relative ? finding.ratio : finding.raw;
  const corrected = finding.rests_on_correction ||
                    Math.abs(finding.corrected.value - plain.value) > 0.005 * Math.abs(plain.value);
  const figures = [
    ["Expected", expectedText(finding)],
    ["Measured", estimateText(finding.raw, finding.dimension)],
    ["Baseline", finding.relative && quantity(finding.baseline, finding.dimension)],
    ["Ratio", finding.relative && estimateText(finding.ratio, judged)],
    ["Corrected", corrected && estimateText(finding.corrected, judged)],
    ["Headroom", isFinite(room) && `${(100 * room).toFixed(1)}%`],
  ];
  return [
    ...finding.measured ? figures : [],
    ["Samples", finding.samples.length && fatesText(step, finding)],
    ["Note", finding.rests_on_correction && "this verdict rests on the corrected figure"],
    ["Cause", finding.cause],
    ["Remedy", finding.remedy],
    ...[...finding.notes, ...step.notes].map(note => ["Note", note]),
    ["Step", step.command],
    ["Against", step.baseline],
  ].filter(([, value]) => value);
}

function findingPanel(step, finding) {
  const rows = findingRows(step, finding)
    .map(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
  return element("section", {class: "panel"},
    element("h3", {}, finding.line && element("span", {class: "muted"}, `line ${finding.line}: `),
            finding.text, badge(finding.code)),
    element("div", {class: "beside"}, element("dl", {}, rows), samplesChart(step, finding)));
}

function historyPanel(track) {
  return element("section", {class: "panel"},
    element("h3", {}, `The last ${plural(track.codes.length, "run")} on this kind of machine`),
    element("div", {class: "runs"}, track.codes.map(code => element("i", {class: toneOf(code), title: code}))),
    element("div", {class: "trends"}, track.trends.map(trend =>
      element("div", {}, element("span", {class: "muted"}, trend.key), trendChart(trend)))));
}

// Compilers colour their messages with terminal codes.
function fold(title, text, open) {
  return element("details", open ? {open: ""} : {}, element("summary", {class: "muted"}, title),
                 element("pre", {}, text.replace(/\x1b\[[0-9;]*[mK]/g, "")));
}

const stressText = ({runs, failed, inconclusive}) =>
  `${failed} of ${plural(runs, "run")} failed under stress` + (inconclusive ? `, ${inconclusive} inconclusive` : "");

function detailOf(test) {
  const {file, reason, warnings, measurements, attempts, stress} = test.lull;
  const log = new TextDecoder().decode(new TextEncoder().encode(test.output).subarray(0, test.lull.log_bytes));
  const judged = findingsOf(test).some(finding => finding.code === test.code);
  return element("div", {class: "detail"},
    file && element("p", {class: "muted"}, file),
    reason && !judged && element("p", {}, reason),
    stress.runs && element("p", {}, stressText(stress)),
    warnings.map(warning => element("p", {class: "warning"}, warning)),
    measurements.map(step => step.findings.map(finding => findingPanel(step, finding))),
    attempts.map((attempt, i) => fold(`Attempt ${i + 1}: ${attempt.reason ?? "failed"}`, attempt.output ?? "")),
    log && fold("Output", log, !judged),
    test.track && historyPanel(test.track));
}
