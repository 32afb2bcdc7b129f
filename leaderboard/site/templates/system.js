const ALPHA = 0.05;

const facts = (pairs) =>
  html("dl", {}, pairs.filter(([, value]) => value && value.length !== 0).map(([term, value]) =>
    [html("dt", {}, term), html("dd", {}, value)]));

/* Rows of a label, a share of the full width, and the figures to print. */
const bars = (rows) =>
  html("table", {}, html("tbody", {}, rows.map(([name, share, ...figures]) => html("tr", {},
    html("th", { scope: "row" }, name),
    html("td", { class: "meter" }, html("i", { style: `width: ${100 * share}%` })),
    figures.map((figure) => html("td", {}, figure))))));

function aboutCard(system) {
  const code = (text) => text && html("code", {}, text);
  return card("What it is", system.description && html("p", {}, system.description), facts([
    ["Kind", kindBadge(system.kind)],
    ["Rank", `${system.rank}${system.rankRange && ` (range ${system.rankRange})`}`],
    ["Official rank", system.officialRank],
    ["Made", system.kind !== "later" && system.kinds.includes("later") && "After the gold was public"],
    ["Source", system.link ? html("a", { href: system.link }, system.credit || system.link) : system.credit],
    ["Trained on", system.trainedOn.join(", ")],
    ["Seen in training", system.seenInstances > 0 && `The sentences of ${system.seenInstances} instances`],
    ["Totals", Object.entries(system.counts).map(([name, total]) => `${name} ${total}`).join(", ")],
    ["Left out", system.leftOut.join("; ")],
    ["Deviations", system.deviations.join("; ")],
    ["Settings", Object.entries(system.settings).map(([name, value]) => html("div", {}, code(`${name}=${value}`)))],
    ["Command", code(system.command)],
    ["Signature", code(system.signature)],
  ]));
}

const scoresCard = (board, system) => card("Scores, with 95% intervals", bars(mainMetrics(board).map((metric) => [
  metric, system.scores[metric], fixed(system.scores[metric]),
  html("small", {}, system.intervals[metric]?.map(fixed).join(" to ")),
])));

function missesCard(system, { outcomes, words }) {
  const total = outcomes.reduce((sum, [, count]) => sum + count, 0);
  return card("Where the misses come from",
    bars(outcomes.map(([name, count]) => [name, count / total, `${count}`])),
    note("This goes by the first candidate. The pool is all that the system stored, or a prediction file's row. ",
      words && html("a", { href: instancesAddress(system.name, "a-wrong") }, "See the misses.")));
}

function testsCard(board, system, { p }) {
  const side = (other, index) => {
    if (p[index] === null) return null;
    return p[index] >= ALPHA ? 0 : Math.sign(other.scores[board.metric] - system.scores[board.metric]);
  };
  const group = (wanted) => board.systems
    .map((other, index) => side(other, index) === wanted && [systemLink(other), html("small", {}, ` p\u00a0=\u00a0${fixed(p[index])}`)])
    .filter(Boolean)
    .map((item, index) => [index > 0 && ", ", item]);
  return p.some((value) => value !== null) && card(`Paired tests on ${board.metric}, Holm-corrected`,
    facts([["Behind", group(1)], ["Not told apart", group(0)], ["Ahead of", group(-1)]]));
}

const slicesCard = (title, slices) => card(title,
  bars(slices.map(([name, size, value]) => [name, value, value, html("small", {}, `${size} instances`)])));

const stagesCard = (system) => system.stages.length > 0 && card("Time per stage",
  bars(system.stages.map(([name, seconds, time]) => [name, seconds / system.seconds, time])),
  note(`${system.time} on ${system.hardware}, without loading.`,
    system.processorTime && ` Processor time: ${system.processorTime}.`));

function systemView(board, details, name) {
  const system = board.systems.find((each) => each.name === name);
  if (!system) return missingSystems(board, [name]);
  const own = details.analyses[system.index];
  return html("div", { class: "cards" },
    html("div", { class: "stack" }, aboutCard(system), stagesCard(system), testsCard(board, system, own)),
    html("div", { class: "stack" },
      scoresCard(board, system),
      !system.intervals[board.metric] && note("Only this run's scores are at hand, so it has no intervals, tests or instances."),
      own.outcomes && missesCard(system, own),
      Object.entries(own.slices ?? {}).map(([by, slices]) => slicesCard(`${board.metric} by ${by}`, slices))));
}
