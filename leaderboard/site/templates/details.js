/* A board's details come in a script of their own. Their lists follow the rows of one version of the page. */
const received = new Map();
window.lexboard = { receive: (id, details) => received.set(`${id} ${details.version}`, details) };

const runScript = (src) =>
  new Promise((done) => document.head.append(html("script", { src, onload: done, onerror: done })));

/* The details of the version that this page shows, or nothing if they cannot be had. */
async function loadDetails({ id, version }) {
  const key = `${id} ${version}`;
  // The second address gets past a cache that holds another version under the first.
  for (const query of [version, Date.now()]) {
    if (!received.has(key)) await runScript(`${FILES}/${id}.js?${query}`);
  }
  return received.get(key);
}

const outdatedNotice = () => notice(
  `The leaderboard has changed since this page was loaded, or its folder "${FILES}" is missing. `,
  html("button", { onclick: () => location.reload() }, "Reload"));
