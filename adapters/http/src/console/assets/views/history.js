// @ts-check
// Every run, filtered and paged. The address holds the selection, so it can be bookmarked.
import { getRuns } from '../lib/api.js';
import { h, link, patch } from '../lib/dom.js';
import { capital, requester, titleOf, usd } from '../lib/format.js';
import { replaceAddress, runAddress, withQuery } from '../lib/route.js';
import { OUTCOMES, VERDICTS, badge, empty, leftOut, outcomeMark, table, verdictBadge, when } from '../parts/basics.js';
import { live } from '../parts/live.js';

/** @import { Summary, View } from '../lib/types.js' */

const PAGE = 25;
const POLL_MS = 10_000;

/** @param {Summary} run */
const row = (run) => [
  [link(runAddress(run.runId), titleOf(run)), h('small', {}, `${requester(run)} · ${run.tool}`)],
  outcomeMark(run),
  run.signature?.status === 'differs' ? badge('bad', 'Altered') : run.verdict && verdictBadge(run.verdict),
  run.performer === 'host' ? "Caller's model" : usd(run.usage.estimatedCostUsd),
  when(run.createdAt),
];

/** @param {string[][]} choices Each a value and its name. @param {string | null} chosen */
const select = (choices, chosen) =>
  h(
    'select',
    {},
    [['', 'Any'], ...choices].map(([value, name]) => h('option', { value, selected: value === chosen }, name)),
  );

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function historyView(query, signal) {
  const outcome = select(
    Object.keys(OUTCOMES).map((key) => [key, capital(key)]),
    query.get('outcome'),
  );
  const verdict = select(
    Object.entries(VERDICTS).map(([key, { name }]) => [key, name]),
    query.get('verdict'),
  );
  const filters = h(
    'div',
    { class: 'filters' },
    h('label', {}, 'Outcome', outcome),
    h('label', {}, 'Verdict', verdict),
  );
  const results = h('div', { class: 'stack' });
  let cursor = query.get('cursor') ?? undefined;
  /** @param {string} [from] */
  const address = (from) => withQuery('#/runs', { outcome: outcome.value, verdict: verdict.value, cursor: from });

  const { status, refresh } = live(signal, async () => {
    const { runs, unreadable, nextCursor } = await getRuns(
      { outcome: outcome.value, verdict: verdict.value, cursor },
      PAGE,
      signal,
    );
    const nothing =
      outcome.value || verdict.value || cursor
        ? empty(cursor ? 'No older runs match' : 'No runs match', 'Try another outcome or verdict.')
        : empty(
            'No runs yet',
            'Connect an MCP client to ',
            h('code', {}, `${location.origin}/mcp`),
            ' and ask the squad for something.',
          );
    patch(
      results,
      leftOut(unreadable),
      runs.length > 0
        ? h('div', { class: 'card' }, table('runs', ['Run', 'Outcome', 'Verdict', 'Cost', 'Asked'], runs.map(row)))
        : unreadable.length === 0 && nothing,
      (cursor || nextCursor) &&
        h(
          'nav',
          { class: 'pager', 'aria-label': 'Pages' },
          cursor && link(address(), 'Newest runs'),
          nextCursor && link(address(nextCursor), 'Older runs'),
        ),
    );
    // A search by verdict can read the whole history, which is too much to repeat unasked.
    return verdict.value ? undefined : POLL_MS;
  });

  filters.addEventListener('change', () => {
    cursor = undefined;
    replaceAddress(address());
    refresh();
  });
  const header = h('header', { class: 'spread' }, h('h1', {}, 'History'), filters);
  return { title: 'History', element: h('div', { class: 'stack' }, header, status, results) };
}
