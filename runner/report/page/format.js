// The page's data, and numbers and elements made from it. Users' text only ever becomes text nodes.
const byId = id => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const summary = JSON.parse(byId("summary").textContent);
const codes = new Map(summary.codes.map(code => [code.name, code]));
const forms = new Map(summary.forms.map(form => [form.text, form]));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function toneOf(code) {
  if (codes.get(code).fails) return "bad";
  if (code === "INCONCLUSIVE" || code === "FLAKYPASS") return "doubt";
  return code === "PASS" || code === "XFAIL" ? "good" : "idle";
}

const badge = (text, tone = toneOf(text)) => element("span", {class: `badge ${tone}`}, text);
const plural = (count, one, many = one + "s") => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

const UNITS = {
  seconds: [[1e-9, " ns"], [1e-6, " µs"], [1e-3, " ms"], [1, " s"]],
  bytes: [[1, " B"], [2 ** 10, " KiB"], [2 ** 20, " MiB"], [2 ** 30, " GiB"]],
  cycles: [[1, " cycles"]],
  count: [[1, ""]],
  ratio: [[1, " × baseline"]],
};

const unitOf = (value, dimension) =>
  UNITS[dimension].findLast(([size], i) => !i || Math.abs(value) >= size * 0.99995);

function quantity(value, dimension, digits = 4) {
  if (value === null) return "unknown";
  const [size, name] = unitOf(value, dimension), scaled = value / size;
  return (Math.abs(scaled) >= 1000 ? Math.round(scaled).toLocaleString("en")
                                   : +scaled.toPrecision(digits)) + name;
}

// A null end is open.
function range(low, high, dimension, strict = false) {
  if (low === null && high === null) return "unbounded";
  if (high === null) return `${strict ? "over" : "at least"} ${quantity(low, dimension)}`;
  if (low === null) return `${strict ? "under" : "at most"} ${quantity(high, dimension)}`;
  if (low === high) return `exactly ${quantity(low, dimension)}`;
  return `${quantity(low, dimension)} to ${quantity(high, dimension)}`;
}

const findingsOf = test => test.lull.measurements.flatMap(step => step.findings);
const judgedDimension = finding => finding.relative ? "ratio" : finding.dimension;

const expectedText = finding =>
  range(finding.bound_low, finding.bound_high, judgedDimension(finding), forms.get(finding.text)?.strict);

const figureOf = finding =>
  finding.rests_on_correction ? finding.corrected : finding.relative ? finding.ratio : finding.raw;

// How far inside its nearer bound a figure is, as a fraction of the bound; Infinity if unknown.
function headroomOf(finding) {
  const {bound_low: low, bound_high: high} = finding, value = figureOf(finding).value;
  if (!finding.measured || value === null) return Infinity;
  return Math.min(low ? (value - low) / Math.abs(low) : Infinity,
                  high ? (high - value) / Math.abs(high) : Infinity);
}
