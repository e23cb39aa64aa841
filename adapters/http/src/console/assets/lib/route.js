// @ts-check
// Addresses within the console: `#/<section>/<id>?<query>`.

/** The path of the server's root, which a proxy may have moved. It ends in a slash. */
export const root = new URL('../..', import.meta.url).pathname;

/** @typedef {Record<string, string | undefined>} Query */

export function currentRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, '').split('?');
  const [section, id] = path.split('/');
  return { section, id, query: new URLSearchParams(query) };
}

/** `path` with those of `query`'s values that are set. @param {string} path @param {Query} query */
export function withQuery(path, query) {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return String(search) ? `${path}?${search}` : path;
}

/** @param {string} id */
export const runAddress = (id) => `#/runs/${id}`;

/** Changes the address without leaving the view or adding to the tab's history. @param {string} hash */
export const replaceAddress = (hash) => history.replaceState(history.state, '', `${root}console${hash}`);
