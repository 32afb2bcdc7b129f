const [panel, filters, finder] = [byId("panel"), byId("filters"), byId("finder")];
const SITE_NAME = document.querySelector("h1").textContent;

function currentView() {
  const board = currentBoard();
  if (!board) return "missing";
  if (board.isOverall) return "table";
  if (state().has("system")) return "system";
  return ["plots", "instances"].includes(state().get("view")) ? state().get("view") : "table";
}

function markCurrent(link, href, isCurrent) {
  link.href = href;
  link.ariaCurrent = isCurrent ? "page" : null;
}

function showLinks(board, view) {
  for (const link of document.querySelectorAll("[data-board]")) {
    const target = DATA.boards[link.dataset.board];
    const kept = state().getAll("with").filter((name) => target.systems.some((system) => system.name === name));
    markCurrent(link, address({ board: target.id, system: null, shown: null, with: kept }), target === board);
  }
  for (const link of byId("views").children) {
    const opensSystem = view === "system" && link.dataset.view === "instances";
    const href = opensSystem ? instancesAddress(state().get("system")) : address({ view: link.dataset.view, system: null });
    markCurrent(link, href, link.dataset.view === view);
  }
  byId("views").hidden = !board || board.isOverall;
}

/* The text fields stay in the page, and keep an accent that waits for its letter. */
function showControls(board, view) {
  filters.hidden = view !== "table" && view !== "plots";
  finder.hidden = view !== "instances";
  byId("family").hidden = view !== "table";
  if (!board) return;
  const { metrics, q, kind } = filters.elements;
  if (metrics.dataset.id !== board.id) {
    metrics.replaceChildren(...Object.entries(board.choices).map(([value, { label }]) => html("option", { value }, label)));
    metrics.dataset.id = board.id;
  }
  metrics.value = choiceKey(board);
  for (const control of [q, kind, finder.elements.find]) {
    const value = state().get(control.name) ?? "";
    if (control.value !== value) control.value = value;
  }
  byId("count").value = `${matchingSystems(board).length} of ${board.systems.length} systems`;
}

/* Replaces the panel, and keeps the keyboard's place in it. */
function fillPanel(content) {
  const name = panel.contains(document.activeElement) && document.activeElement.name;
  panel.replaceChildren(html("div", {}, content));
  if (name) panel.querySelector(`[name="${name}"]`)?.focus({ preventScroll: true });
}

async function panelContent(board, view) {
  if (!board) return notice(`This site has no leaderboard ${quoted([boardId()])}. Choose one above.`);
  if (view === "table") return [];
  if (view === "plots") return plotsView(board, panel.clientWidth);
  const details = await loadDetails(board);
  if (!details) return outdatedNotice();
  return view === "system" ? systemView(board, details, state().get("system")) : explorerView(board, details);
}

async function show() {
  const [board, view, asked] = [currentBoard(), currentView(), location.hash];
  const title = view === "system" ? `${state().get("system")} on ${board.title}` : board?.title ?? "No such leaderboard";
  // One system's details never stand under another's title, not even while they load.
  if (title !== byId("title").textContent) fillPanel([]);
  byId("title").textContent = title;
  document.title = `${title} · ${SITE_NAME}`;
  showLinks(board, view);
  showControls(board, view);
  for (const section of document.querySelectorAll(".board")) {
    section.hidden = view !== "table" || section.dataset.id !== board.id;
    if (!section.hidden) showTable(section, board);
  }
  const content = await panelContent(board, view);
  if (location.hash === asked) fillPanel(content);
}

/* Coming back to a board, view or system comes back to where it was scrolled to. */
const scrolled = new Map();
const currentPlace = () => JSON.stringify([boardId(), currentView(), state().get("system")]);
let place = currentPlace();

async function follow() {
  const hasMoved = place !== currentPlace();
  scrolled.set(place, scrollY);
  place = currentPlace();
  await show();
  if (!hasMoved) return;
  if (!document.activeElement.closest("nav")) byId("title").focus({ preventScroll: true });
  scrollTo(0, scrolled.get(place) ?? 0);
}

/* The sections' ids serve the links only when there is no script. */
for (const section of document.querySelectorAll(".board")) {
  section.dataset.id = section.id.replace("board=", "");
  section.removeAttribute("id");
}
for (const form of [filters, finder]) {
  form.addEventListener("input", ({ target: { name, value, type } }) =>
    update({ [name]: value, shown: null }, type === "search" ? name : null));
  form.addEventListener("submit", (event) => event.preventDefault());
}
for (const link of document.querySelectorAll(".downloads a")) link.addEventListener("click", downloadView);
history.scrollRestoration = "manual";
addEventListener("hashchange", follow);
// A phone's window changes its height on scrolling, which must not clear a tapped dot's name.
let windowWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== windowWidth) show();
  windowWidth = innerWidth;
});
show();
