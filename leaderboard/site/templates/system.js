const facts = (pairs) =>
  html("dl", {}, pairs.filter(([, value]) => value && value.length !== 0).map(([term, value]) =>
    [html("dt", {}, term), html("dd", {}, value)]));

/* Rows of a label, a share of the full width, and the figures to print. */
const bars = (rows) =>
  html("table", {}, html("tbody", {}, rows.map(([name, share, ...figures]) => html("tr", {},
    html("th", { scope: "row" }, name),
    html("td", { class: "meter" }, html("i", { style: `width: ${100 * share}%` })),
    figures.map((figure) => html("td", {}, figure))))));

const instancesLink = (system, show, text) => html("a", {
  href: `#${new URLSearchParams({ board: boardId(), view: "instances", with: system.name, show })}`,
}, text);

function aboutCard(system) {
  const code = (text) => text && html("code", {}, text);
  return card("What it is", system.description && html("p", {}, system.description), facts([
    ["Kind", kindBadge(system.kind)],
    ["Rank", `${system.rank}${system.rankRange && ` (range ${system.rankRange})`}`],
    ["Source", system.link ? html("a", { href: system.link }, system.credit || system.link) : system.credit],
    ["Trained on", system.trainedOn.join(", ")],
    ["Seen in training", system.seenInstances > 0 && `The sentences of ${system.seenInstances} instances`],
    ["Totals", Object.entries(system.counts).map(([name, total]) => `${name} ${total}`).join(", ")],
    ["Deviations", system.deviations.join("; ")],
    ["Settings", Object.entries(system.settings).map(([name, value]) => html("div", {}, code(`${name}=${value}`)))],
    ["Command", code(system.command)],
    ["Signature", code(system.signature)],
  ]));
}

const scoresCard = (board, system) => card("Scores, with 95% intervals", bars(board.official.map((metric) => [
  metric, score(system, metric), fixed(score(system, metric)),
  html("small", {}, system.intervals[metric]?.map(fixed).join(" to ")),
])));

function missesCard(system, { outcomes, words }) {
  const total = outcomes.right + outcomes.ranking + outcomes.generation;
  const row = (name, count) => [name, count / total, `${count}`];
  return card("Where the misses come from",
    bars([
      row("First candidate is gold", outcomes.right),
      row("Ranking: gold is lower in the pool", outcomes.ranking),
      row("Generation: no gold in the pool", outcomes.generation),
    ]),
    note("The pool is all that the system stored. For a prediction file, that is the file's row. ",
      words && instancesLink(system, "a-wrong", "See the misses.")));
}

function testsCard(board, system, { p }) {
  const side = (other, index) => {
    if (p[index] === null) return null;
    return p[index] >= ALPHA ? 0 : Math.sign(score(other, "ACC@1") - score(system, "ACC@1"));
  };
  const group = (wanted) => board.systems
    .map((other, index) => side(other, index) === wanted && [systemLink(other), html("small", {}, ` p\u00a0=\u00a0${fixed(p[index])}`)])
    .filter(Boolean)
    .map((item, index) => [index > 0 && ", ", item]);
  return p.some((value) => value !== null) && card("Paired tests on ACC@1, Holm-corrected",
    facts([["Behind", group(1)], ["Not told apart", group(0)], ["Ahead of", group(-1)]]));
}

const bandsCard = (title, bands) => bands.length > 0 && card(title,
  bars(bands.map(([name, size, value]) => [name, value, value, html("small", {}, `${size} instances`)])));

const stagesCard = (system) => system.stages.length > 0 && card("Time per stage",
  bars(system.stages.map(([name, seconds, time]) => [name, seconds / system.seconds, time])),
  note(`${system.time} on ${system.hardware}, without loading.`));

function systemView(board, details, name) {
  const index = board.systems.findIndex((system) => system.name === name);
  if (index < 0) return note("This leaderboard has no such system.");
  const [system, own] = [board.systems[index], details.systems[index]];
  const analysis = own
    ? [
      missesCard(system, own),
      bandsCard("ACC@1 by the target's frequency, rarest first", own.frequency),
      bandsCard("ACC@1 by sentence length", own.length),
    ]
    : note("Only this run's scores are at hand, so it has no intervals, tests or instances.");
  return html("div", { class: "cards" },
    html("div", { class: "stack" }, aboutCard(system), stagesCard(system), own && testsCard(board, system, own)),
    html("div", { class: "stack" }, scoresCard(board, system), analysis));
}
