/* The tables are in the page already. This sorts and filters them, and swaps their metrics. */
const systemOfRow = new WeakMap();
const ASCENDING_FIRST = ["rank", "name", "time"];

function explanation(metric) {
  const family = metric === "ACC@1" ? metric : metric.replace(/\d+/, "k");
  const terms = [...document.querySelectorAll("#glossary dt")];
  return terms.find((term) => term.textContent === family)?.nextElementSibling.textContent;
}

function sortOrder() {
  const key = state().get("sort") ?? "rank";
  return { key, ascending: ASCENDING_FIRST.includes(key) !== state().has("reverse") };
}

function makeSortable(heading) {
  const { key } = heading.dataset;
  const onclick = () =>
    update({ sort: key, reverse: sortOrder().key === key && !state().has("reverse") && "1" });
  heading.replaceChildren(html("button", { onclick, title: explanation(key) }, heading.textContent));
  return heading;
}

function prepare(table, board) {
  table.querySelectorAll("[data-key]").forEach(makeSortable);
  [...table.tBodies[0].rows].forEach((row, index) => {
    const system = board.systems[index];
    systemOfRow.set(row, { ...system, index });
    if (!board.isOverall) row.querySelector(".name").replaceWith(systemLink(system, { class: "name" }));
  });
  table.dataset.family = "";
}

function swapMetrics(table, board, family) {
  const members = DATA.metrics.filter((name) =>
    family && name.split("@").includes(family) && score(board.systems[0], name) !== null);
  const metrics = members.length ? members : board.official.slice(1);
  const heading = (name) => makeSortable(
    html("th", { scope: "col", class: "metric", "data-key": name }, name.replace("@Top", "\u200b@Top")));
  for (const row of table.rows) {
    const system = systemOfRow.get(row);
    const old = row.querySelectorAll(".metric");
    old[0].before(...metrics.map((name) =>
      system ? html("td", { class: "metric" }, fixed(score(system, name))) : heading(name)));
    old.forEach((cell) => cell.remove());
  }
  table.dataset.family = family;
}

function sortRows(table) {
  const headings = [...table.tHead.rows[0].cells];
  const { key, ascending } = sortOrder();
  const column = headings.findIndex((heading) => heading.dataset.key === key);
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column]?.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const keyed = [...table.tBodies[0].rows].map((row) => {
    const { index, name, seconds } = systemOfRow.get(row);
    const special = new Map([["rank", index], ["name", name.toLowerCase()], ["time", seconds]]);
    const value = special.has(key) ? special.get(key) : Number(row.cells[column]?.textContent ?? 0);
    return { row, index, value, isBlank: value === null || value === undefined };
  });
  const direction = ascending ? 1 : -1;
  keyed.sort((a, b) =>
    a.isBlank - b.isBlank || direction * ((a.value > b.value) - (a.value < b.value)) || a.index - b.index);
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

function showTable(section, board) {
  const table = section.querySelector("table");
  if (!("family" in table.dataset)) prepare(table, board);
  const family = state().get("metrics") ?? "";
  if (family !== table.dataset.family) swapMetrics(table, board, family);
  sortRows(table);
  const passes = systemFilter();
  for (const row of table.tBodies[0].rows) row.hidden = !passes(systemOfRow.get(row));
}
