// A chart that is drawn at its true width, and whose spots a pointer, a finger or the keys can choose.
const HINT = "Point, tap or use the arrow keys for details.";
const STRIDES = {ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10,
                 Home: -Infinity, End: Infinity};

// A spot is a box, which may have no size, with its `text` and perhaps a `test` to open. It wins
// over a spot that is nearer by less than its `pull`, in pixels, and over a wider one that is as near.
function nearest(spots, x, y) {
  let best = -1, shortest = Infinity;
  spots.forEach((spot, i) => {
    const distance = Math.hypot(Math.max(spot.x - x, x - spot.x - (spot.width ?? 0), 0),
                                Math.max(spot.y - y, y - spot.y - (spot.height ?? 0), 0)) - (spot.pull ?? 0) + (spot.width ?? 0) / 1e4;
    if (distance < shortest) [best, shortest] = [i, distance];
  });
  return best;
}

// `draw(svg, width)` fills the picture and returns its spots and its legend's entries.
function explorer(label, height, draw) {
  const svg = shape("svg", {height}), cursor = shape("rect", {class: "cursor", rx: 4});
  const plot = element("div", {class: "plot", tabindex: 0, role: "slider", "aria-label": label,
                               "aria-valuemin": 1, "aria-valuenow": 1}, svg);
  const legend = element("div", {class: "legend"}), readout = element("p", {class: "readout muted"}, HINT);
  let spots = [], chosen = -1, drawnWidth = 0;

  function choose(index) {
    if (!spots.length) return;
    chosen = Math.max(0, Math.min(spots.length - 1, index));
    const {x, y, width = 0, height = 0, text, test} = spots[chosen], reach = width ? 1 : 7;
    svg.append(fill(cursor, {x: x - reach, y: y - reach, width: width + 2 * reach, height: height + 2 * reach}, []));
    fill(plot, {"aria-valuenow": chosen + 1, "aria-valuetext": text}, []);
    readout.className = "readout";
    readout.replaceChildren(text, ...test ? [" ", linkTo(test, "Open")] : []);
  }

  function chooseUnder(event) {
    const box = svg.getBoundingClientRect();
    choose(nearest(spots, event.clientX - box.left, event.clientY - box.top));
  }

  new ResizeObserver(() => {
    if (!plot.clientWidth || plot.clientWidth === drawnWidth) return;
    svg.replaceChildren();
    const drawn = draw(svg, drawnWidth = plot.clientWidth);
    spots = drawn.spots;
    plot.setAttribute("aria-valuemax", spots.length);
    legend.replaceChildren(...drawn.legend.filter(Boolean));
    if (chosen >= 0) choose(chosen);
  }).observe(plot);
  plot.addEventListener("pointermove", event => event.pointerType === "mouse" && chooseUnder(event));
  plot.addEventListener("click", event => {
    chooseUnder(event);
    if (event.pointerType === "mouse") readout.querySelector("a")?.click();
  });
  plot.addEventListener("focus", () => chosen < 0 && plot.matches(":focus-visible") && choose(0));
  plot.addEventListener("keydown", event => {
    if (event.altKey || event.metaKey || event.ctrlKey) return;
    if (event.key === "Enter") readout.querySelector("a")?.click();
    else if (event.key in STRIDES) choose(chosen + STRIDES[event.key]);
    else return;
    event.preventDefault();
  });
  return element("div", {class: "chart"}, plot, legend, readout);
}

const legendEntry = (label, mark) => element("span", {}, shape("svg", {width: 16, height: 12, "aria-hidden": true}, mark), label);
const strokeEntry = (label, kind) => legendEntry(label, shape("line", {class: kind, x1: 0, x2: 16, y1: 6, y2: 6}));

function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({length: count + 1}, (_, i) => (first + i) * step).filter(tick => tick <= high);
}
