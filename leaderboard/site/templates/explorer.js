const PAGE = 25;

/* Each filter gets whether the first candidate is gold for each chosen system, and for all. */
const INSTANCE_FILTERS = new Map([
  ["", ["All instances", () => true]],
  ["a-only", ["A right, B wrong", ([a, b]) => a && b === false]],
  ["b-only", ["B right, A wrong", ([a, b]) => b && !a]],
  ["a-wrong", ["A wrong", ([a]) => !a]],
  ["all-right", ["All chosen systems right", (chosen) => chosen.every(Boolean)]],
  ["all-wrong", ["All chosen systems wrong", (chosen) => !chosen.some(Boolean)]],
  ["nobody", ["Nobody on the board right", (_, everyone) => !everyone().some(Boolean)]],
]);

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
  const oninput = (event) => update({ find: event.target.value, shown: null });
  return html("div", { class: "controls" },
    chosen.map((name, index) =>
      chooser(letter(index), `with${index}`, index ? [["", "Remove"], ...options] : options, name, choose(index))),
    unused && html("button", { name: "add", onclick: () => update({ with: [...chosen, unused] }) }, "Add a system"),
    chooser("Show", "show", [...INSTANCE_FILTERS].map(([key, [text]]) => [key, text]), show,
      (key) => update({ show: key, shown: null })),
    html("label", {}, "Find ",
      html("input", { name: "find", type: "search", placeholder: "Words in the sentence", value: state().get("find") ?? "", oninput })));
}

function explorerView(board, details) {
  if (!details.instances) return note("This dataset was supplied by the user, so its instances are not published.");
  const rowsOf = new Map(board.systems
    .map((system, index) => [system.name, details.systems[index]?.words])
    .filter(([, rows]) => rows));
  const names = [...rowsOf.keys()];
  const asked = state().getAll("with").filter((name) => rowsOf.has(name));
  const chosen = asked.length ? asked : names.slice(0, 2);
  const show = INSTANCE_FILTERS.has(state().get("show")) ? state().get("show") : "";
  const query = (state().get("find") ?? "").toLowerCase();

  const words = (name, index) => rowsOf.get(name)[index].split("\t").filter(Boolean);
  const matching = [...details.instances.entries()].filter(([index, { parts, gold }]) => {
    const answers = new Map(gold);
    const isRight = (name) => answers.has(words(name, index)[0]);
    return parts.join("").toLowerCase().includes(query) &&
      INSTANCE_FILTERS.get(show)[1](chosen.map(isRight), () => names.map(isRight));
  });
  const shown = Math.max(Number(state().get("shown")) || 0, PAGE);
  return [
    explorerControls(names, chosen, show),
    html("p", { class: "note", role: "status" },
      `${matching.length} of ${details.instances.length} instances. Right means that the first candidate is gold.`),
    matching.slice(0, shown).map(([index, instance]) =>
      instanceCard(instance, chosen.map((name, at) => [`${letter(at)}: ${name}`, words(name, index)]))),
    matching.length > shown &&
      html("button", { class: "more", name: "more", onclick: () => update({ shown: `${shown + 2 * PAGE}` }) }, "Show more"),
  ];
}
