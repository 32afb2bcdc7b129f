const CURVE_COLOURS = ["own", "reimplementation", "submission", "late", "later", "official"];
const LETTER_WIDTH = 6.4;

const scale = ([low, high], [from, to]) => (value) => from + ((value - low) / (high - low)) * (to - from);
const shorten = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);
const label = (x, y, text, anchor, style) =>
  svg("text", { x, y, dy: "0.35em", "text-anchor": anchor, class: style }, text);
const line = (style, x1, y1, x2, y2) => svg("line", { class: style, x1, y1, x2, y2 });
const dot = (system, cx, cy, text) =>
  svg("circle", { class: system.kind, cx, cy, r: 4 }, svg("title", {}, `${system.name}: ${text}`));
const legend = (systems) =>
  html("p", { class: "legend" }, [...new Set(systems.map((system) => system.kind))].map(kindBadge));

/* The multiples of 0.1 that enclose some scores. */
function tenths(values) {
  const low = Math.min(Math.floor(Math.min(...values) * 10), 9);
  const high = Math.max(Math.ceil(Math.max(...values) * 10), low + 1);
  return Array.from({ length: high - low + 1 }, (_, step) => (low + step) / 10);
}

/* A plot's axes, each given as [value, text] ticks. `draw` gets the two scales. */
function plot({ width, height, left = 36, title, xTitle, xTicks, yTicks }, draw) {
  const [right, top, bottom] = [width - 14, 14, height - 38];
  const ends = (ticks) => [ticks[0][0], ticks.at(-1)[0]];
  const x = scale(ends(xTicks), [left, right]);
  const y = scale(ends(yTicks), [bottom, top]);
  const tickRows = height > 400 ? [top - 9, bottom + 12] : [bottom + 12];
  const every = Math.ceil((xTicks.length * 26) / (right - left));
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    xTicks.map(([value, text], index) => [
      line("grid", x(value), top, x(value), bottom),
      index % every === 0 && tickRows.map((at) => label(x(value), at, text, "middle")),
    ]),
    yTicks.filter(([, text]) => text).map(([value, text]) =>
      [line("grid", left, y(value), right, y(value)), label(left - 8, y(value), text, "end")]),
    label((left + right) / 2, height - 6, xTitle, "middle"),
    draw(x, y));
}
const scoreTicks = (values) => tenths(values).map((value) => [value, value.toFixed(1)]);

function intervalPlot(systems, metric, human, width) {
  const rows = [...systems].sort((a, b) => score(b, metric) - score(a, metric));
  const values = rows.flatMap((system) => [score(system, metric), ...(system.intervals[metric] ?? [])]);
  const left = Math.min(width * 0.42, 200);
  const frame = {
    width, left, height: rows.length * 19 + 72, title: `${metric} of each system, with 95% intervals`,
    xTitle: metric, xTicks: scoreTicks(human ? [...values, human] : values), yTicks: [[rows.length], [-1]],
  };
  return plot(frame, (x, y) => [
    human && [line("reference", x(human), y(-1), x(human), y(rows.length)), label(x(human) - 5, y(rows.length - 0.2), "agreement", "end")],
    rows.map((system, row) => {
      const bounds = system.intervals[metric];
      return [
        label(left - 8, y(row), shorten(system.name, Math.floor(left / LETTER_WIDTH) - 1), "end", "label"),
        bounds && line(`whisker ${system.kind}`, x(bounds[0]), y(row), x(bounds[1]), y(row)),
        dot(system, x(score(system, metric)), y(row), fixed(score(system, metric))),
      ];
    }),
  ]);
}

/* The systems that no quicker system matches, quickest first. */
function paretoFront(systems, metric) {
  const front = [];
  for (const system of [...systems].sort((a, b) => a.seconds - b.seconds || score(b, metric) - score(a, metric))) {
    if (!front.length || score(system, metric) > score(front.at(-1), metric)) front.push(system);
  }
  return front;
}

function timePlot(systems, metric, width) {
  const power = (system) => Math.log10(Math.max(system.seconds, 0.001));
  const low = Math.floor(Math.min(...systems.map(power)));
  const high = Math.max(Math.ceil(Math.max(...systems.map(power))), low + 1);
  const xTicks = Array.from({ length: high - low + 1 }, (_, step) => [low + step, `${Number(`1e${low + step}`)}`]);
  const frame = {
    width, height: 320, title: `${metric} against time`, xTitle: "Seconds for all instances",
    xTicks, yTicks: scoreTicks(systems.map((system) => score(system, metric))),
  };
  const front = paretoFront(systems, metric);
  return plot(frame, (x, y) => {
    const place = (system) => [x(power(system)), y(score(system, metric))];
    const steps = front.map(place).map(([px, py], index) => (index ? `H${px}V${py}` : `M${px} ${py}`));
    const taken = systems.map(place).map(([px, py]) => ({ start: px - 4, end: px + 4, middle: py, reach: 8 }));
    const isFree = ({ start, end, middle }) => start > x(low) && end < width
      && !taken.some((box) => Math.abs(box.middle - middle) < box.reach && start < box.end && box.start < end);
    const name = (system) => {
      const [text, [px, py]] = [shorten(system.nameAsRun, 26), place(system)];
      const span = text.length * LETTER_WIDTH;
      const spot = [-7, 7, 0]
        .flatMap((rise) => [px + 6, px - 6 - span].map((start) => ({ start, end: start + span, middle: py + rise, reach: 12 })))
        .find(isFree);
      if (!spot) return null;
      taken.push(spot);
      const anchor = spot.start > px ? "start" : "end";
      return label(spot[anchor], spot.middle, text, anchor, front.includes(system) && "label");
    };
    return [
      svg("path", { class: "reference pareto", d: steps.join("") }),
      systems.map((system) => dot(system, ...place(system), `${fixed(score(system, metric))} in ${system.time}`)),
      [...new Set([...front, ...systems])].map(name),
    ];
  });
}

function timeCard(systems, metric, width) {
  const timed = systems.filter((system) => system.seconds !== null);
  const machines = [...new Set(timed.map((system) => system.hardware))];
  const plots = machines.map((machine) => [
    note(`On ${machine}. The dashed steps are the Pareto front.`),
    timePlot(timed.filter((system) => system.hardware === machine), metric, width),
  ]);
  return card("Quality against time", plots.length ? plots : note("None of these systems was timed here."));
}

function potentialCard(systems, width) {
  const ks = Array.from({ length: 10 }, (_, index) => index + 1);
  const curve = (system) => ks.map((k) => score(system, `Potential@${k}`));
  const firstOfKind = systems.filter((system) => system === systems.find((other) => other.kind === system.kind));
  const chosen = [...new Set([...firstOfKind, ...systems])].slice(0, CURVE_COLOURS.length);
  const frame = {
    width, height: 300, title: "Potential at each k", xTitle: "k, the number of candidates",
    xTicks: ks.map((k) => [k, `${k}`]), yTicks: scoreTicks(chosen.flatMap(curve)),
  };
  return card("Potential@k",
    note("The best of each kind, then the next best, up to six. Search or filter to see others."),
    plot(frame, (x, y) => chosen.map((system, index) => svg("polyline", {
      class: `curve ${CURVE_COLOURS[index]}`,
      points: curve(system).map((value, at) => `${x(at + 1)},${y(value)}`).join(" "),
    }, svg("title", {}, system.name)))),
    html("p", { class: "legend" }, chosen.map((system, index) =>
      html("span", { class: `kind ${CURVE_COLOURS[index]}` }, system.name))));
}

function plotsView(board, panelWidth) {
  const systems = board.systems.filter(systemFilter());
  if (!systems.length) return note("No system matches.");
  const metric = board.official.includes(state().get("metric")) ? state().get("metric") : "ACC@1";
  const width = (panelWidth >= 976 ? panelWidth / 2 - 8 : panelWidth) - 34;
  return [
    html("div", { class: "controls" },
      chooser("Metric", "metric", board.official.map((name) => [name, name]), metric, (name) => update({ metric: name }))),
    html("div", { class: "cards" },
      card("Scores with 95% intervals", intervalPlot(systems, metric, metric === "ACC@1" && board.human, width), legend(systems)),
      html("div", { class: "stack" }, timeCard(systems, metric, width), potentialCard(systems, width))),
  ];
}
