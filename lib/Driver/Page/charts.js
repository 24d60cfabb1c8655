// Elements and charts. Strings only ever become text nodes, so no name can be markup.

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function number(value, digits = 3) {
  if (value === null || value === undefined) return "–";
  const rounded = Number(value.toPrecision(digits));
  return rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

/** An axis from 0 to a round number above the values. */
function linearAxis(values, label = number) {
  const most = Math.max(...values) || 1;
  const unit = 10 ** Math.floor(Math.log10(most / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((each) => most / each <= 6);
  const count = Math.ceil(most / step);
  const ticks = Array.from({ length: count + 1 }, (_, index) => index * step);
  return { ticks, label, place: (value) => value / (count * step) };
}

/** An axis over the powers of ten that enclose the values, which are positive. */
function logAxis(values) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const span = Math.max(Math.ceil(Math.log10(Math.max(...values))) - low, 1);
  const stride = Math.ceil(span / 5);
  const ticks = Array.from({ length: Math.floor(span / stride) + 1 }, (_, n) => 10 ** (low + n * stride));
  return { ticks, label: number, place: (value) => (Math.log10(value) - low) / span };
}

/** An axis with a slot for each of so many items, of which some are labelled. */
function slotAxis(count, label) {
  const stride = Math.ceil(count / 20);
  const ticks = Array.from({ length: Math.ceil(count / stride) }, (_, index) => index * stride);
  return { ticks, label, place: (index) => (index + 0.5) / count };
}

/** Draws the axes into the element of that id, and returns the means to draw on them. */
function chart(id, width, height, across, up, title) {
  const [left, right, top, bottom] = [56, width - 24, 22, height - 22];
  const x = (value) => left + across.place(value) * (right - left);
  const y = (value) => bottom - up.place(value) * (bottom - top);
  const root = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  const add = (...parts) => root.appendChild(svg(...parts));
  add("text", { x: 0, y: 10 }, title);
  for (const tick of up.ticks) {
    add("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) });
    add("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, up.label(tick));
  }
  for (const tick of across.ticks)
    add("text", { x: x(tick), y: bottom + 16, "text-anchor": "middle" }, across.label(tick));
  document.getElementById(id).append(root);

  const bar = (slot, value, colour, tip) => {
    const room = x(1) - x(0);
    const thickness = Math.min(0.82 * room, 60);
    const box = { x: x(slot) - thickness / 2, y: y(value), width: thickness, height: bottom - y(value) };
    add("rect", { ...box, fill: colour }, svg("title", {}, tip));
  };
  return { x, y, left, right, add, bar };
}

/** Lists the largest of `entries`, which are pairs of a name and an amount, as shares of all. */
function shares(id, entries) {
  const mostNamed = 7;
  const ranked = entries.filter(([, amount]) => amount > 0).sort((a, b) => b[1] - a[1]);
  const sum = (some) => some.reduce((total, [, amount]) => total + amount, 0);
  const total = sum(ranked);
  const rest = ranked.splice(mostNamed + (ranked.length === mostNamed + 1));
  if (rest.length) ranked.push([`${rest.length} others`, sum(rest)]);
  const rows = ranked.map(([name, amount]) => {
    const percent = (100 * amount) / total;
    const style = `background: linear-gradient(90deg, #bcd4f3 ${percent}%, #f3f6fa 0)`;
    const label = html("span", {}, html("bdi", {}, name));
    return html("div", { class: "share", style, title: name }, label, html("b", {}, `${percent.toFixed(1)}%`));
  });
  document.getElementById(id).append(...(rows.length ? rows : [html("small", {}, "Not measured.")]));
}
