// @ts-check
// Back and Forward return to where the reader was, though a view fills only once its data has come.

/** @type {Map<string, number>} By entry of the tab's history. */
const positions = new Map();
let entry = '';
let restoring = new AbortController();

history.scrollRestoration = 'manual';
addEventListener('pagehide', () => history.replaceState({ ...history.state, top: scrollY }, ''));

/** Scrolls to `top` as soon as the page is long enough, unless the reader moves first. @param {number} top */
function restore(top) {
  const attempt = restoring;
  const growth = new ResizeObserver(() => {
    scrollTo(0, top);
    if (Math.abs(scrollY - top) < 1) attempt.abort();
  });
  growth.observe(document.body);
  attempt.signal.addEventListener('abort', () => growth.disconnect());
  for (const type of ['wheel', 'pointerdown', 'keydown']) {
    addEventListener(type, () => attempt.abort(), { signal: attempt.signal });
  }
}

/** @param {() => void} replacePage Shows the page of the current entry. */
export function keepingScroll(replacePage) {
  restoring.abort();
  restoring = new AbortController();
  positions.set(entry, scrollY);
  entry = history.state?.entry ?? String(Math.random());
  const top = positions.get(entry) ?? history.state?.top ?? 0;
  history.replaceState({ entry }, '');
  replacePage();
  scrollTo(0, 0);
  if (top > 0) restore(top);
}
