const DATA = JSON.parse(document.getElementById("data").textContent);
for (const [id, board] of Object.entries(DATA.boards)) {
  board.id = id;
  board.systems.forEach((system, index) => {
    system.index = index;
    system.scores = Object.fromEntries(board.columns.map((name, at) => [name, system.scores[at]]));
  });
}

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

const byId = (id) => document.getElementById(id);
const note = (...text) => html("p", { class: "note" }, text);
const notice = (...text) => html("p", { class: "notice", role: "alert" }, text);
const quoted = (names) => names.map((name) => `“${name}”`).join(", ");
const missingSystems = (board, names) =>
  notice(`${board.title} has no system ${quoted(names)}. It may have been removed or renamed.`);
const card = (title, ...content) => html("section", { class: "card" }, html("h3", {}, title), content);
const kindBadge = (kind) => html("span", { class: `kind ${kind}` }, DATA.kinds[kind]);
const fixed = (value) => value.toFixed(4);

/* The metric that ranks, and the official ones. */
const mainMetrics = (board) => [board.metric, ...board.choices[""].names];
const folded = (text) => text.normalize("NFC").toLowerCase();

function chooser(label, name, options, selected, onChoice) {
  const choices = options.map(([value, text]) =>
    html("option", { value, selected: value === selected && "" }, text));
  const onchange = (event) => onChoice(event.target.value);
  return html("label", {}, `${label} `, html("select", { name, onchange }, choices));
}
