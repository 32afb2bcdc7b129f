/* The tables are in the page already. This sorts and filters them, and swaps their metrics. */
const rowOfSystem = new WeakMap();
const ASCENDING_FIRST = ["rank", "name", "time"];
const showsTaskRanks = () => state().get("kind") === "official";

function explanation(metric) {
  const family = metric === "ACC@1" ? metric : metric.replace(/\d+/, "k");
  const terms = [...document.querySelectorAll("#glossary dt")];
  return terms.find((term) => term.textContent === family)?.nextElementSibling.textContent;
}

/* A column that the table does not show does not sort it. */
function sortOrder(board) {
  const keys = [...ASCENDING_FIRST, board.metric, ...board.choices[choiceKey(board)].names];
  const key = state().get("sort");
  if (!keys.includes(key)) return { key: "rank", ascending: true };
  return { key, ascending: ASCENDING_FIRST.includes(key) !== state().has("reverse") };
}

/* The systems that the table shows, in its order. Those without a value come last. */
function tableSystems(board) {
  const { key, ascending } = sortOrder(board);
  const value = (system) => ({
    ...system.scores,
    rank: showsTaskRanks() ? system.officialRank : system.index,
    name: folded(system.name),
    time: system.seconds,
  })[key] ?? null;
  const order = (a, b) => (a === null) - (b === null) || (ascending ? 1 : -1) * ((a > b) - (a < b));
  return matchingSystems(board).sort((a, b) => order(value(a), value(b)));
}

function makeSortable(heading, board) {
  const { key } = heading.dataset;
  const onclick = () => {
    const { key: current, ascending } = sortOrder(board);
    update({ sort: key, reverse: current === key && ascending === ASCENDING_FIRST.includes(key) && "1" });
  };
  heading.replaceChildren(html("button", { onclick, title: explanation(key) }, heading.textContent));
  return heading;
}

function prepare(table, board) {
  for (const heading of table.querySelectorAll("[data-key]")) makeSortable(heading, board);
  for (const system of board.systems) {
    const row = table.tBodies[0].rows[system.index];
    rowOfSystem.set(system, row);
    if (!board.isOverall) row.querySelector(".name").replaceWith(html("a", { class: "name" }, system.name));
  }
  table.dataset.choice = "";
}

function swapMetrics(table, board, key) {
  const swap = (row, cell) => {
    const old = row.querySelectorAll(".metric");
    old[0].before(...board.choices[key].names.map(cell));
    old.forEach((each) => each.remove());
  };
  swap(table.tHead.rows[0], (name) => makeSortable(
    html("th", { scope: "col", class: "metric", "data-key": name }, name.replace(/(?<=\d|[a-z]{5})@/, "\u200b@")), board));
  for (const system of board.systems) {
    swap(rowOfSystem.get(system), (name) => html("td", { class: "metric" }, fixed(system.scores[name])));
  }
  table.dataset.choice = key;
}

function showTable(section, board) {
  const table = section.querySelector("table");
  if (!("choice" in table.dataset)) prepare(table, board);
  if (choiceKey(board) !== table.dataset.choice) swapMetrics(table, board, choiceKey(board));
  section.classList.toggle("by-task", showsTaskRanks());

  const { key, ascending } = sortOrder(board);
  for (const heading of table.tHead.rows[0].cells) {
    heading.ariaSort = heading.dataset.key === key ? (ascending ? "ascending" : "descending") : null;
  }
  table.tBodies[0].replaceChildren(...tableSystems(board).map((system) => {
    const row = rowOfSystem.get(system);
    row.querySelector("a.name")?.setAttribute("href", address({ system: system.name }));
    return row;
  }));
  table.parentElement.classList.toggle("fits", table.offsetWidth <= table.parentElement.offsetWidth);
}
