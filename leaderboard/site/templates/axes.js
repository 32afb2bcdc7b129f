/* What the plots have in common: axes, dots, and naming the dots at a tap. */
const LETTER_WIDTH = 6.6;
const TAP_RADIUS = 24;

const scale = ([low, high], [from, to]) => (value) => from + ((value - low) / (high - low)) * (to - from);
const label = (x, y, text, anchor, style) =>
  svg("text", { x, y, dy: "0.35em", "text-anchor": anchor, class: style }, text);
const line = (style, x1, y1, x2, y2) => svg("line", { class: style, x1, y1, x2, y2 });
const dot = (system, cx, cy, text, r = 4) =>
  svg("circle", { class: system.kind, cx, cy, r }, svg("title", {}, `${system.name}: ${text}`));
const legend = (systems) =>
  html("p", { class: "legend" }, [...new Set(systems.map((system) => system.kind))].map(kindBadge));

/* Ticks at the multiples of 0.1 that enclose some scores. */
function scoreTicks(values) {
  const low = Math.min(Math.floor(Math.min(...values) * 10), 9);
  const high = Math.max(Math.ceil(Math.max(...values) * 10), low + 1);
  return Array.from({ length: high - low + 1 }, (_, step) => [(low + step) / 10, ((low + step) / 10).toFixed(1)]);
}

/* The caption names the dot that is nearest to a tap, and those that it overlaps. */
function nameDots({ currentTarget: drawing, clientX, clientY }) {
  const dots = [...drawing.querySelectorAll("circle")];
  const distances = dots.map((each) => {
    const { x, y, width, height } = each.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  });
  const reach = Math.min(Math.min(...distances) + 4, TAP_RADIUS);
  const tapped = dots.filter((each, index) => each.classList.toggle("tapped", distances[index] <= reach));
  drawing.nextElementSibling.replaceChildren(...tapped.map((each) => html("div", {}, each.textContent)));
}

/* Each axis has a title and ticks, given as [value, text]. `draw` gets the two scales. */
function plot({ width, height, left = 48, title, xTitle, yTitle, xTicks, yTicks }, draw) {
  const [right, top, bottom] = [width - 14, 14, height - 38];
  const ends = (ticks) => [ticks[0][0], ticks.at(-1)[0]];
  const x = scale(ends(xTicks), [left, right]);
  const y = scale(ends(yTicks), [bottom, top]);
  const tickRows = height > 400 ? [top - 9, bottom + 12] : [bottom + 12];
  const every = Math.ceil((xTicks.length * 26) / (right - left));
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title, onclick: nameDots },
    xTicks.map(([value, text], index) => [
      line("grid", x(value), top, x(value), bottom),
      index % every === 0 && tickRows.map((at) => label(x(value), at, text, "middle")),
    ]),
    yTicks.filter(([, text]) => text).map(([value, text]) =>
      [line("grid", left, y(value), right, y(value)), label(left - 8, y(value), text, "end")]),
    label((left + right) / 2, height - 6, xTitle, "middle", "axis"),
    svg("g", { transform: "rotate(-90)" }, label(-(top + bottom) / 2, 5, yTitle, "middle", "axis")),
    draw(x, y));
  return html("figure", {}, drawing, html("figcaption", { "aria-live": "polite" }, "Tap a dot for its name."));
}
