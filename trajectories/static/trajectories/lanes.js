// The timeline's rows. Each is an SVG whose x axis counts steps, stretched to the page's width.

const COLOURS = 8;

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function lane(label, kind, steps, ...shapes) {
  const box = { viewBox: `0 0 ${steps} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return element("div", { className: `lane ${kind}` }, label, shape("svg", box, ...shapes));
}

export const spoken = (name) => name.replaceAll("_", " ");

// An option keeps its colour from one episode to the next if the planner names them all.
export function optionColours(options) {
  const names = new Set(options.flatMap((span) => Object.keys(span.probabilities)).sort());
  for (const span of options) names.add(span.option);
  return new Map([...names].map((name, index) => [name, `colour-${index % COLOURS}`]));
}

export function probabilityRows(span, colours) {
  return [...colours].filter(([name]) => name in span.probabilities).map(([name, colour]) => {
    const value = span.probabilities[name];
    return element(
      "label",
      { className: `${colour} ${name === span.option ? "chosen" : ""}` },
      element("span", {}, spoken(name)),
      element("progress", { value }),
      element("span", { className: "number" }, `${Math.round(value * 100)}%`),
    );
  });
}

export function optionLane(options, colours, steps) {
  const blocks = options.map(({ start, option }, index) => {
    const width = (options[index + 1]?.start ?? steps) - start;
    const block = { x: start, width, height: 1, class: colours.get(option) };
    return shape("rect", block, shape("title", {}, spoken(option)));
  });
  return lane(element("span", {}, "option"), "options", steps, ...blocks);
}

// A row that is filled at the steps where `marked` holds, or no row if there are none.
export function markedLanes(name, kind, steps, marked) {
  let d = "";
  for (let step = 0; step < steps; step++) {
    if (marked(step) && !marked(step - 1)) d += `M${step} 0v1`;
    if (marked(step) && !marked(step + 1)) d += `H${step + 1}v-1z`;
  }
  return d ? [lane(element("span", {}, name), kind, steps, shape("path", { d }))] : [];
}

export function keyLanes(names, keys) {
  return names.flatMap((name, bit) =>
    markedLanes(name, "presses", keys.length, (step) => (keys[step] >> bit) & 1),
  );
}

// A line, and where the values are uncertain a band of one deviation either side.
export function seriesLane({ name, values, spread }, readout, steps) {
  const edges = [-1, 1].map((side) =>
    values.map((value, step) => (value === null ? null : value + side * (spread?.[step] ?? 0))),
  );
  const known = edges.flat().filter((value) => value !== null);
  const low = known.reduce((a, b) => Math.min(a, b), Infinity);
  const range = known.reduce((a, b) => Math.max(a, b), -Infinity) - low;
  const point = (value, step) => {
    const height = range ? (value - low) / range : 0.5;
    return `${step + 0.5} ${(0.92 - 0.84 * height).toFixed(3)}`;
  };
  const line = values.map((value, step) => {
    if (value === null) return "";
    return `${(values[step - 1] ?? null) === null ? "M" : "L"}${point(value, step)}`;
  });
  const outline = () => [...edges[0].map(point), ...edges[1].map(point).reverse()].join(" ");
  const band = spread ? [shape("polygon", { points: outline() })] : [];
  const label = element("span", {}, name, readout);
  return lane(label, "series", steps, ...band, shape("path", { d: line.join("") }));
}
