/* A curve's colour is its system's kind, as everywhere, so dashes tell curves apart. */
const DASHES = ["none", "8 4", "2 3", "12 3 2 3", "4 8", "14 3 2 3 2 3"];
const LINE_HEIGHT = 13;

/* A name in lines of at most so many letters. It is never cut short, since names may differ only at the end. */
const wrapped = (name, letters) =>
  name.match(new RegExp(`.{1,${letters}}$|.{${Math.floor(letters / 3)},${letters - 1}}[ =]|.{${letters}}`, "gsu"));

function intervalPlot(systems, metric, human, width) {
  const left = Math.min(width * 0.5, 230);
  let depth = 0;
  const rows = systems.toSorted((a, b) => b.scores[metric] - a.scores[metric]).map((system) => {
    const lines = wrapped(system.name, Math.floor((left - 22) / LETTER_WIDTH));
    const height = lines.length * LINE_HEIGHT + 7;
    depth += height;
    return { system, lines, middle: depth - height / 2 };
  });
  const values = systems.flatMap((system) => [system.scores[metric], ...(system.intervals[metric] ?? [])]);
  const frame = {
    width, left, height: depth + 66, title: `${metric} of each system, with 95% intervals`, xTitle: metric,
    yTitle: "System", xTicks: scoreTicks(human ? [...values, human] : values), yTicks: [[depth + 14], [0]],
  };
  return plot(frame, (x, y) => [
    human && [line("reference", x(human), y(0), x(human), y(depth + 14)), label(x(human) - 5, y(depth + 7), "agreement", "end")],
    rows.map(({ system, lines, middle }) => {
      const [bounds, top] = [system.intervals[metric], middle - ((lines.length - 1) * LINE_HEIGHT) / 2];
      return [
        svg("g", { class: "row-name" }, lines.map((text, at) => label(left - 8, y(top + at * LINE_HEIGHT), text, "end", "label"))),
        bounds && line(`whisker ${system.kind}`, x(bounds[0]), y(middle), x(bounds[1]), y(middle)),
        dot(system, x(system.scores[metric]), y(middle), fixed(system.scores[metric])),
      ];
    }),
  ]);
}

/* The systems that no quicker system matches, quickest first. */
function paretoFront(systems, metric) {
  const front = [];
  for (const system of [...systems].sort((a, b) => a.processorSeconds - b.processorSeconds || b.scores[metric] - a.scores[metric])) {
    if (!front.length || system.scores[metric] > front.at(-1).scores[metric]) front.push(system);
  }
  return front;
}

function timePlot(systems, metric, width) {
  const power = (system) => Math.log10(Math.max(system.processorSeconds, 0.001));
  const low = Math.floor(Math.min(...systems.map(power)));
  const high = Math.max(Math.ceil(Math.max(...systems.map(power))), low + 1);
  const tick = (at) => [at, (10 ** at).toLocaleString("en", { notation: "compact" })];
  const xTicks = Array.from({ length: high - low + 1 }, (_, step) => tick(low + step));
  const frame = {
    width, height: 320, title: `${metric} against time`, xTitle: "Processor seconds for all instances", yTitle: metric,
    xTicks, yTicks: scoreTicks(systems.map((system) => system.scores[metric])),
  };
  const front = paretoFront(systems, metric);
  return plot(frame, (x, y) => {
    const place = (system) => [x(power(system)), y(system.scores[metric])];
    const steps = front.map(place).map(([px, py], index) => (index ? `H${px}V${py}` : `M${px} ${py}`));
    const taken = systems.map(place).map(([px, py]) => ({ start: px - 4, end: px + 4, middle: py, reach: 8 }));
    const isFree = ({ start, end, middle }) => start > x(low) && end < width
      && !taken.some((box) => Math.abs(box.middle - middle) < box.reach && start < box.end && box.start < end);
    const name = (system) => {
      const [text, [px, py]] = [system.nameAsRun, place(system)];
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
      systems.map((system) => dot(system, ...place(system), `${fixed(system.scores[metric])} in ${system.processorTime}`)),
      [...new Set([...front, ...systems])].map(name),
    ];
  });
}

function timeCard(systems, metric, width) {
  const timed = systems.filter((system) => system.processorSeconds !== null);
  const machines = [...new Set(timed.map((system) => system.hardware))];
  const plots = machines.map((machine) => [
    note(`On ${machine}. The dashed steps are the Pareto front.`),
    timePlot(timed.filter((system) => system.hardware === machine), metric, width),
  ]);
  const untimed = systems.filter((system) => system.seconds !== null).length - timed.length;
  return plots.length + untimed > 0 && card("Quality against time", plots, legend(timed),
    note("Processor time is summed over threads. It leaves out waiting for a GPU or an endpoint. ",
      untimed > 0 && `Runs from before it was measured are not plotted: ${untimed}.`));
}

function potentialCard(systems, width) {
  const ks = Array.from({ length: 10 }, (_, index) => index + 1);
  const curve = (system) => ks.map((k) => system.scores[`Potential@${k}`]);
  const firstOfKind = systems.filter((system) => system === systems.find((other) => other.kind === system.kind));
  const chosen = [...new Set([...firstOfKind, ...systems])].slice(0, DASHES.length);
  const frame = {
    width, height: 300, title: "Potential at each k", xTitle: "k, the number of candidates", yTitle: "Potential@k",
    xTicks: ks.map((k) => [k, `${k}`]), yTicks: scoreTicks(chosen.flatMap(curve)),
  };
  const stroke = (system, index, points) =>
    svg("polyline", { class: `curve ${system.kind}`, "stroke-dasharray": DASHES[index], points });
  return card("Potential@k",
    note("The best of each kind, then the next best, up to six. Search or filter to see others."),
    plot(frame, (x, y) => chosen.map((system, index) => [
      stroke(system, index, curve(system).map((value, at) => `${x(at + 1)},${y(value)}`).join(" ")),
      curve(system).map((value, at) => dot(system, x(at + 1), y(value), `Potential@${at + 1} ${fixed(value)}`, 2.5)),
    ])),
    html("p", { class: "legend" }, chosen.map((system, index) =>
      html("span", {}, svg("svg", { "aria-hidden": "true" }, stroke(system, index, "0,5 35,5")), system.name))));
}

function plotsView(board, panelWidth) {
  const [systems, metrics] = [matchingSystems(board), mainMetrics(board)];
  if (!systems.length) return note("No system matches.");
  const metric = metrics.includes(state().get("metric")) ? state().get("metric") : board.metric;
  const width = (panelWidth >= 976 ? panelWidth / 2 - 8 : panelWidth) - 34;
  return [
    html("div", { class: "controls" },
      chooser("Metric", "metric", metrics.map((name) => [name, name]), metric, (name) => update({ metric: name }))),
    html("div", { class: "cards" },
      card("Scores with 95% intervals", intervalPlot(systems, metric, metric === "ACC@1" && board.human, width), legend(systems)),
      html("div", { class: "stack" }, timeCard(systems, metric, width), potentialCard(systems, width))),
  ];
}
