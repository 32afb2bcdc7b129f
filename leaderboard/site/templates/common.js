const DATA = JSON.parse(document.getElementById("data").textContent);
const ALPHA = 0.05;

/* Strings become text nodes, so no name or candidate is ever read as markup. */
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...text) => html("p", { class: "note" }, text);
const card = (title, ...content) => html("section", { class: "card" }, html("h3", {}, title), content);
const kindBadge = (kind) => html("span", { class: `kind ${kind}` }, DATA.kinds[kind]);
const score = (system, metric) => system.scores[DATA.metrics.indexOf(metric)];
const fixed = (value) => value.toFixed(4);

function chooser(label, name, options, selected, onChoice) {
  const choices = options.map(([value, text]) =>
    html("option", { value, selected: value === selected && "" }, text));
  const onchange = (event) => onChoice(event.target.value);
  return html("label", {}, `${label} `, html("select", { name, onchange }, choices));
}

/* All of the view's state is in the address, after the "#". */
const state = () => new URLSearchParams(location.hash.slice(1));
const boardId = () =>
  Object.hasOwn(DATA.boards, state().get("board")) ? state().get("board") : DATA.first;

function address(changes) {
  const next = state();
  for (const [key, value] of Object.entries({ board: boardId(), ...changes })) {
    next.delete(key);
    for (const part of [value].flat().filter(Boolean)) next.append(key, part);
  }
  return `#${next}`;
}

/* Changes the state without adding a step to the browser's history. */
function update(changes) {
  history.replaceState(null, "", address(changes));
  show();
}

const systemLink = (system, attributes = {}) =>
  html("a", { href: `#${new URLSearchParams({ board: boardId(), system: system.name })}`, ...attributes }, system.name);

/* A test of whether a system passes the search and the filter by kind. */
function systemFilter() {
  const [query, kind] = [(state().get("q") ?? "").toLowerCase(), state().get("kind")];
  return (system) =>
    (!kind || system.kind === kind) &&
    `${system.name} ${system.credit ?? ""}`.toLowerCase().includes(query);
}

const receivers = new Map();
const loading = new Map();
window.lexboard = { receive: (id, details) => receivers.get(id)(details) };

function loadDetails(id) {
  if (!loading.has(id)) {
    loading.set(id, new Promise((resolve) => {
      receivers.set(id, resolve);
      document.head.append(html("script", { src: `${FILES}/${id}.js`, onerror: () => resolve(null) }));
    }));
  }
  return loading.get(id);
}
