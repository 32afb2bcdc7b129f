const byId = (id) => document.getElementById(id);
const [panel, filters] = [byId("panel"), byId("filters")];

function currentView(board) {
  if (board.isOverall) return "table";
  if (state().has("system")) return "system";
  return ["plots", "instances"].includes(state().get("view")) ? state().get("view") : "table";
}

function markCurrent(link, href, isCurrent) {
  link.href = href;
  if (isCurrent) link.setAttribute("aria-current", "page");
  else link.removeAttribute("aria-current");
}

function showFrame(id, board, view) {
  const title = view === "system" ? `${state().get("system")} on ${board.title}` : board.title;
  byId("title").textContent = title;
  document.title = `${title} · Lexboard`;
  for (const link of document.querySelectorAll("[data-board]")) {
    const { board: target } = link.dataset;
    markCurrent(link, address({ board: target, system: null, shown: null }), target === id);
  }
  for (const link of byId("views").children) {
    markCurrent(link, address({ view: link.dataset.view, system: null }), link.dataset.view === view);
  }
  byId("views").hidden = Boolean(board.isOverall);
  filters.hidden = view !== "table" && view !== "plots";
  byId("family").hidden = view !== "table";
  for (const control of filters.querySelectorAll("[name]")) control.value = state().get(control.name) ?? "";
  byId("count").value = `${board.systems.filter(systemFilter()).length} of ${board.systems.length} systems`;
}

/* Replaces the panel, and keeps the keyboard's place in it. */
function fillPanel(content) {
  const { name, selectionStart } = panel.contains(document.activeElement) ? document.activeElement : {};
  panel.replaceChildren(html("div", {}, content));
  const control = name && panel.querySelector(`[name="${name}"]`);
  control?.focus?.({ preventScroll: true });
  control?.setSelectionRange?.(selectionStart, selectionStart);
}

async function show() {
  const [id, asked] = [boardId(), location.hash];
  const board = DATA.boards[id];
  const view = currentView(board);
  showFrame(id, board, view);
  for (const section of document.querySelectorAll(".board")) {
    section.hidden = view !== "table" || section.dataset.id !== id;
    if (!section.hidden) showTable(section, board);
  }
  if (view === "table") return fillPanel([]);
  if (view === "plots") return fillPanel(plotsView(board, panel.clientWidth));
  const details = await loadDetails(id);
  if (location.hash !== asked) return;
  if (!details) return fillPanel(note(`This view needs the folder "${FILES}" beside the page.`));
  fillPanel(view === "system" ? systemView(board, details, state().get("system")) : explorerView(board, details));
}

/* The sections' ids serve the links only when there is no script. */
for (const section of document.querySelectorAll(".board")) {
  section.dataset.id = section.id.replace("board=", "");
  section.removeAttribute("id");
}
filters.addEventListener("input", ({ target }) => update({ [target.name]: target.value }));
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", async () => {
  await show();
  if (!document.activeElement.closest("nav")) {
    byId("title").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
});
addEventListener("resize", () => currentView(DATA.boards[boardId()]) === "plots" && show());
show();
