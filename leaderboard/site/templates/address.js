/* All of the view's state is in the address, after the "#". */
const state = () => new URLSearchParams(location.hash.slice(1));
const boardId = () => state().get("board") ?? DATA.first;
const currentBoard = () => (Object.hasOwn(DATA.boards, boardId()) ? DATA.boards[boardId()] : null);

function address(changes) {
  const next = state();
  for (const [key, value] of Object.entries({ board: boardId(), ...changes })) {
    next.delete(key);
    for (const part of [value].flat().filter(Boolean)) next.append(key, part);
  }
  return `#${next}`;
}

/* Each change is one step for Back, but all that is typed into a field at one go is one step too. */
function update(changes, typedInto = null) {
  const goesOn = typedInto && history.state?.typedInto === typedInto;
  history[goesOn ? "replaceState" : "pushState"]({ typedInto }, "", address(changes));
  show();
}

const systemLink = (system) => html("a", { href: address({ system: system.name }) }, system.name);
const instancesAddress = (system, show) =>
  address({ view: "instances", system: null, with: system, show, find: null, shown: null });

const choiceKey = (board) => (Object.hasOwn(board.choices, state().get("metrics")) ? state().get("metrics") : "");

/* The systems that pass the search and the filter by kind. */
function matchingSystems(board) {
  const [query, kind] = [folded(state().get("q") ?? "").trim(), state().get("kind")];
  return board.systems.filter((system) =>
    (!kind || system.kinds.includes(kind)) && folded(`${system.name} ${system.credit}`).includes(query));
}
