// Fills the page from the report that it holds.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const prefix = sharedPrefix(report.layers.map((layer) => layer.name));
const layers = report.layers.map((layer, index) => ({ ...layer, name: layer.name.slice(prefix.length), position: index + 1 }));
const worst = report.error.outputs.reduce((a, b) => (a && a.value / a.limit >= b.value / b.limit ? a : b), null);

const classes = ["critical", "important", "moderate", "redundant"];
const colourOf = (name) => `var(--${classes.includes(name) ? name : "unclassed"})`;
const swatch = (name) => html("span", { class: "swatch", style: `background: ${colourOf(name)}` });
const size = (bytes) => (bytes < 1e6 ? `${number(bytes / 1e3)} kB` : `${number(bytes / 1e6)} MB`);
const metricName = (metric) => (metric === "kl" ? "KL" : `${metric} error`);
const times = (ratio, more, less) => (ratio >= 1 ? `${number(ratio, 2)}× ${more}` : `${number(1 / ratio, 2)}× ${less}`);
const bytesOf = (layer) => (layer.stored_bits * layer.weights) / 8;

/** The modules, such as `model.encoder.`, that all of the names start with. */
function sharedPrefix(names) {
  let shared = names[0]?.match(/^.*\./s)?.[0] ?? "";
  while (!names.every((name) => name.startsWith(shared))) shared = shared.replace(/[^.]*\.$/, "");
  return shared;
}

function showVerdict() {
  const { time, error } = report;
  const smaller = times(report.original_bytes / report.artifact_bytes, "smaller", "larger");
  const faster = time?.ms > 0 ? ` and ${times(time.float_ms / time.ms, "faster", "slower")}` : "";
  let accuracy = "; the error was not measured";
  if (worst) {
    accuracy = `, with ${metricName(worst.metric)} ${number(worst.value, 2)}`;
    if (error.data === "generated") accuracy += " on generated inputs, so unverified";
    else if (error.is_budget) accuracy += `, within the limit of ${number(worst.limit)}`;
    else if (worst.value > worst.limit) accuracy += `, over the default limit of ${number(worst.limit)}`;
  }
  document.title = `${report.model}: ITC report`;
  byId("subject").textContent = `${report.model} · ${report.made_with}`;
  byId("verdict").textContent = `${smaller}${faster} than float${accuracy}`;

  const figure = (name, value, detail) =>
    byId("figures").append(html("div", {}, name, html("b", {}, value), html("small", {}, detail)));
  figure("Size", size(report.artifact_bytes), `from ${size(report.original_bytes)}, code included`);
  const samples = `${error.samples} ${error.data === "generated" ? "generated" : "held-out"} samples`;
  for (const { output, metric, value } of error.outputs)
    figure(`${metricName(metric)} of ${output}`, number(value), `on ${samples}`);
  if (time) figure("Time of a call", `${number(time.ms)} ms`, `from ${number(time.float_ms)} ms, on ${time.target}`);
  const bits = (32 * report.weight_bytes) / report.original_bytes;
  if (layers.length) figure("Bits a weight", number(bits), `over ${layers.length} layers`);
  byId("warnings").append(...(report.warnings ?? []).map((warning) => html("li", {}, warning)));
}

function showCurve() {
  const { points, anchored } = report.curve;
  if (!points.length || !(worst?.value > 0)) {
    byId("curve-note").textContent = "There is no prediction, since no layer was both analysed and rounded.";
    return;
  }
  const across = linearAxis([report.artifact_bytes, ...points.map((point) => point.bytes)], size);
  const up = logAxis([worst.value, worst.limit, ...points.map((point) => point.error)]);
  const { x, y, left, right, add } = chart("curve", 560, 250, across, up, metricName(worst.metric));
  add("line", { class: "limit", x1: left, x2: right, y1: y(worst.limit), y2: y(worst.limit) });
  add("text", { x: left + 4, y: y(worst.limit) - 4 }, report.error.is_budget ? "limit" : "default limit");
  add("polyline", { class: "curve", points: points.map((point) => [x(point.bytes), y(point.error)]).join(" ") });
  for (const { bytes, error } of points) {
    const tip = svg("title", {}, `${size(bytes)}: ${number(error, 2)}`);
    add("circle", { cx: x(bytes), cy: y(error), r: 6, fill: "transparent" }, tip);
  }
  const [cx, cy] = [x(report.artifact_bytes), y(worst.value)];
  add("circle", { class: "strong", cx, cy, r: 5 });
  add("text", { class: "strong", x: cx - 9, y: cy + 16, "text-anchor": "end" }, "this artifact");
  byId("curve-note").textContent = anchored
    ? "The line is predicted, and scaled to pass through the measured point."
    : "The line is predicted for the IDM's allocation. The point is measured.";
}

function showWidths() {
  const widths = [...new Set(layers.map((layer) => layer.bits))].sort((a, b) => a - b);
  const count = (some) => some.reduce((total, layer) => total + layer.weights, 0);
  const groups = widths.map((bits) => layers.filter((layer) => layer.bits === bits));
  const percents = groups.map((group) => (100 * count(group)) / count(layers));
  const across = slotAxis(widths.length, (slot) => `${widths[slot]} bits`);
  const { x, y, add, bar } = chart("widths", 560, 250, across, linearAxis(percents), "% of the weights");
  groups.forEach(({ length }, slot) => {
    bar(slot, percents[slot], "var(--accent)", `${percents[slot].toFixed(1)}%`);
    const label = `${length} layer${length === 1 ? "" : "s"}`;
    add("text", { x: x(slot), y: y(percents[slot]) - 5, "text-anchor": "middle" }, label);
  });
}

function showNetwork() {
  const across = slotAxis(layers.length, (slot) => slot + 1);
  const stored = linearAxis(layers.map((layer) => layer.stored_bits));
  const bits = chart("bits", 1180, 170, across, stored, "stored bits a weight, by layer");
  layers.forEach((layer, slot) =>
    bits.bar(slot, layer.stored_bits, colourOf(layer.class), `${layer.name}: ${layer.stored_bits} bits`));

  const analysed = layers.filter((layer) => layer.idm > 0);
  if (!analysed.length) return;
  byId("legend").append(...classes.map((name) => html("span", {}, swatch(name), name)));
  const { x, y, add } = chart("idm", 1180, 150, across, logAxis(analysed.map((layer) => layer.idm)), "IDM");
  for (const layer of analysed) {
    const dot = { cx: x(layer.position - 1), cy: y(layer.idm), r: layers.length > 120 ? 2 : 3.5 };
    add("circle", { ...dot, fill: colourOf(layer.class) }, svg("title", {}, `${layer.name}: ${number(layer.idm)}`));
  }
}

function showShares() {
  const of = (amount) => layers.map((layer) => [layer.name, amount(layer)]);
  // A shared weight is listed with each of its layers, and stored once.
  const rest = report.artifact_bytes - layers.reduce((total, layer) => total + bytesOf(layer), 0);
  shares("bytes", [...of(bytesOf), ["code and other constants", rest]]);
  shares("errors", of((layer) => layer.predicted_error));
  const others = Object.entries(report.time?.other_kernels ?? {}).map(([kind, ms]) => [`all ${kind} kernels`, ms]);
  shares("times", [...of((layer) => layer.ms), ...others]);
}

function showTable() {
  const exact = (value) => value.toLocaleString("en");
  const columns = [
    ["position", "#", exact], ["name", "Layer", String, "text long name"], ["op", "Op", String, "text"],
    ["weights", "Weights", exact], ["entropy", "Entropy"], ["sensitivity", "Sensitivity"],
    ["redundancy", "Redundancy"], ["idm", "IDM"],
    ["class", "Class", (name) => html("span", {}, swatch(name), name), "text"],
    ["bits", "Bits"], ["stored_bits", "Stored"], ["activation_bits", "Input bits"],
    ["predicted_error", "Error"], ["ms", "ms"], ["reason", "Reason", String, "text long"],
  ].filter(([key]) => layers.some((layer) => (layer[key] ?? null) !== null));
  const { tHead, tBodies } = byId("layers");
  const rows = new Map(layers.map((layer) => [layer, html("tr", {}, ...columns.map(([key, , show = number, style = ""]) =>
    html("td", { class: style }, (layer[key] ?? null) === null ? "–" : show(layer[key]))))]));

  const headings = columns.map(([key, title, , style = ""]) => {
    const heading = html("th", { class: style }, html("button", {}, title));
    heading.addEventListener("click", () => {
      const first = style || key === "position" ? "ascending" : "descending";
      const flipped = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      const order = flipped ?? first;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order);
      const rank = (layer) => (key === "class" ? classes.indexOf(layer.class) : (layer[key] ?? (style ? "" : -Infinity)));
      const sign = order === "ascending" ? 1 : -1;
      const sorted = [...layers].sort((a, b) => sign * ((rank(a) > rank(b)) - (rank(a) < rank(b))));
      tBodies[0].append(...sorted.map((layer) => rows.get(layer)));
    });
    return heading;
  });
  if (prefix) byId("table-note").append(" Every name starts with ", html("code", {}, prefix));
  tHead.append(html("tr", {}, ...headings));
  tBodies[0].append(...rows.values());
}

showVerdict();
showCurve();
showShares();
if (layers.length) {
  showWidths();
  showNetwork();
  showTable();
}
