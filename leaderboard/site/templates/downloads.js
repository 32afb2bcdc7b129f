/* Lexboard has written each row's text already. This joins the rows that the table shows. */
function joined(pieces, systems) {
  const text = [];
  for (const { head, rows, separator, foot, per_page: perPage } of pieces) {
    const lines = systems.map((system) => rows[system.index]);
    do text.push(head + lines.splice(0, perPage).join(separator) + foot);
    while (lines.length);
  }
  return text.join("");
}

async function downloadView(event) {
  event.preventDefault();
  const [board, { ending }] = [currentBoard(), event.target.dataset];
  const details = await loadDetails(board);
  if (!details) return fillPanel(outdatedNotice());
  // Without a byte-order mark, Excel does not read a CSV file as UTF-8.
  const mark = ending === "csv" ? "\ufeff" : "";
  const file = new Blob([mark, joined(details.downloads[choiceKey(board)][ending], tableSystems(board))]);
  html("a", { href: URL.createObjectURL(file), download: `${board.id}.${ending}` }).click();
}
