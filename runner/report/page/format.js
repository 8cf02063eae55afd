// The page's data, and numbers and elements made from it. Users' text only ever becomes text nodes.
const byId = id => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const FAILURES = ["FAIL", "XPASS", "TIMEOUT", "UNRESOLVED"];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// An INCONCLUSIVE or FLAKYPASS test may fail the run too.
function toneOf(code, fails = FAILURES.includes(code)) {
  if (fails) return "bad";
  if (code === "INCONCLUSIVE" || code === "FLAKYPASS") return "doubt";
  return code === "PASS" || code === "XFAIL" ? "good" : "idle";
}

const badge = (text, tone = toneOf(text)) => element("span", {class: `badge ${tone}`}, text);
const number = count => count.toLocaleString("en");
const plural = (count, one, many = one + "s") => `${number(count)} ${count === 1 ? one : many}`;
const sentence = text => text.replace(/^[a-z]+(?=[ :]|$)/, word => word[0].toUpperCase() + word.slice(1));
const pairs = list => list.flatMap((item, i) => i % 2 ? [] : [[item, list[i + 1]]]);
const sum = values => values.reduce((a, b) => a + b, 0);
const least = values => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = values => values.reduce((a, b) => Math.max(a, b), -Infinity);

// `sides` has an l or an r for each column. The table scrolls sideways on a narrow screen.
function grid(label, headings, sides, rows) {
  const row = tag => cells => element("tr", {}, cells.map((cell, i) => element(tag, {class: sides[i]}, cell)));
  return element("div", {class: "grid", role: "group", "aria-label": label, tabindex: 0},
    element("table", {}, element("thead", {}, row("th")(headings)), element("tbody", {}, rows.map(row("td")))));
}

// For axes and durations. The figures that were judged come as text.
const UNITS = {
  seconds: [[1e-9, " ns"], [1e-6, " us"], [1e-3, " ms"], [1, " s"]],
  bytes: [[1, " B"], [2 ** 10, " KiB"], [2 ** 20, " MiB"], [2 ** 30, " GiB"]],
  cycles: [[1, ""]],
  count: [[1, ""]],
  "bytes/s": [[1, " B/s"], [1e3, " kB/s"], [1e6, " MB/s"], [1e9, " GB/s"]],
  "1/s": [[1, "/s"]],
  ratio: [[1, " x"]],
};

const unitOf = (value, dimension) =>
  UNITS[dimension].findLast(([size], i) => !i || Math.abs(value) >= size * 0.99995);

function quantity(value, dimension, digits = 3) {
  if (!value) return "0";
  const [size, name] = unitOf(value, dimension), scaled = value / size;
  return (Math.abs(scaled) >= 1000 ? number(Math.round(scaled)) : +scaled.toPrecision(digits)) + name;
}
