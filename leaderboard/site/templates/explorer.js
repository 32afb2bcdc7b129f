const PAGE = 25;

/* Each filter gets whether the first candidate is gold for each chosen system, and for all. */
const INSTANCE_FILTERS = new Map([
  ["", ["All instances", () => true]],
  ["a-only", ["A right, B wrong", ([a, b]) => a && !b]],
  ["b-only", ["B right, A wrong", ([a, b]) => b && !a]],
  ["a-wrong", ["A wrong", ([a]) => !a]],
  ["all-right", ["All chosen systems right", (chosen) => chosen.every(Boolean)]],
  ["all-wrong", ["All chosen systems wrong", (chosen) => !chosen.some(Boolean)]],
  ["nobody", ["Nobody on the board right", (_, everyone) => !everyone().some(Boolean)]],
]);
const NEED_TWO = ["a-only", "b-only"];

const letter = (index) => (index < 26 ? String.fromCharCode(65 + index) : `${index + 1}`);

function instanceCard({ parts: [before, target, after], gold }, columns) {
  const votes = new Map(gold);
  const list = (title, items) =>
    html("div", {}, html("h3", {}, title), items.length ? html("ol", {}, items) : html("small", {}, "No candidates"));
  const candidate = (word) => votes.has(word)
    ? html("li", { class: "hit", title: `Votes: ${votes.get(word)}` }, `✓ ${word}`)
    : html("li", {}, word);
  return html("article", { class: "card instance" },
    html("p", { class: "sentence" }, before, html("mark", {}, target), after),
    html("div", { class: "answers" },
      list("Gold answers, with votes", gold.map(([word, count]) => html("li", {}, word, " ", html("small", {}, count)))),
      columns.map(([title, words]) => list(title, words.map(candidate)))));
}

function explorerControls(names, chosen, show) {
  const options = names.map((name) => [name, name]);
  const choose = (index) => (name) => update({ with: Object.assign([...chosen], { [index]: name }), shown: null });
  const unused = names.find((name) => !chosen.includes(name));
  return html("div", { class: "controls" },
    chosen.map((name, index) =>
      chooser(letter(index), `with${index}`, index ? [["", "Remove"], ...options] : options, name, choose(index))),
    unused && html("button", { name: "add", onclick: () => update({ with: [...chosen, unused] }) }, "Add a system"),
    chooser("Show", "show", [...INSTANCE_FILTERS].map(([key, [text]]) => [key, text]), show,
      (key) => update({ show: key, shown: null })));
}

/* Why the systems that the address names cannot be shown, if they cannot. */
function refusal(board, asked, withCandidates) {
  const unknown = asked.filter((name) => !board.systems.some((system) => system.name === name));
  if (unknown.length) return missingSystems(board, unknown);
  const without = asked.filter((name) => !withCandidates.includes(name));
  return without.length > 0 && notice(`Only the scores of ${quoted(without)} were published, not the candidates.`);
}

function explorerView(board, details) {
  if (!details.instances) return note("This dataset's instances are not published.");
  const rowsOf = new Map(board.systems
    .map((system) => [system.name, details.analyses[system.index].words])
    .filter(([, rows]) => rows));
  const [names, asked] = [[...rowsOf.keys()], state().getAll("with")];
  const refused = refusal(board, asked, names);
  if (refused) return [refused, html("a", { href: instancesAddress(null) }, "Show other systems")];
  const chosen = asked.length ? asked : names.slice(0, 2);
  const show = INSTANCE_FILTERS.has(state().get("show")) ? state().get("show") : "";
  const controls = explorerControls(names, chosen, show);
  if (NEED_TWO.includes(show) && chosen.length < 2) {
    return [controls, notice("This compares two systems. Add a system to be B.")];
  }

  const query = folded(state().get("find") ?? "");
  const words = (name, index) => rowsOf.get(name)[index].split("\t").filter(Boolean);
  const matching = [...details.instances.entries()].filter(([index, { parts, gold }]) => {
    const answers = new Map(gold);
    const isRight = (name) => answers.has(words(name, index)[0]);
    return folded(parts.join("")).includes(query) &&
      INSTANCE_FILTERS.get(show)[1](chosen.map(isRight), () => names.map(isRight));
  });
  const shown = Math.max(Number(state().get("shown")) || 0, PAGE);
  return [
    controls,
    html("p", { class: "note", role: "status" },
      `${matching.length} of ${details.instances.length} instances. Right means that the first candidate is gold.`),
    matching.slice(0, shown).map(([index, instance]) =>
      instanceCard(instance, chosen.map((name, at) => [`${letter(at)}: ${name}`, words(name, index)]))),
    matching.length > shown &&
      html("button", { class: "more", name: "more", onclick: () => update({ shown: `${shown + 2 * PAGE}` }) }, "Show more"),
  ];
}
