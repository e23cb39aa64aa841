// @ts-check
// Runs, searched and paged. The address holds the selection, so it can be bookmarked.
import { getRuns } from '../api/runs.js';
import { session } from '../auth/session.js';
import { h, link, patch } from '../lib/dom.js';
import { capital, nameOf, titleOf, usd } from '../lib/format.js';
import { replaceAddress, root, runAddress, withQuery } from '../lib/route.js';
import { isolated } from '../lib/text.js';
import { empty, leftOut, pageHeader, table, when } from '../parts/basics.js';
import { field, input, onSubmit, select } from '../parts/forms.js';
import { live } from '../parts/live.js';
import { NO_COUNCIL, OUTCOMES, SITUATIONS, VERDICTS, outcomeMark, verdictMark } from '../parts/marks.js';
import { obstacle } from '../parts/obstacle.js';

/**
 * @import { Query } from '../lib/route.js'
 * @import { Summary, View } from '../lib/types.js'
 */

const PAGE = 25;
const POLL_MS = 10_000;
const TEXT_SEARCH_COST = 6;
const TYPING_MS = 300;
const ANY = ['', 'Any'];

/** @param {Summary} run */
const row = (run) => [
  [
    link(runAddress(run.runId), isolated(titleOf(run))),
    h('small', {}, isolated(nameOf(run.requester)), ` · ${run.tool}`, run.project && ` · ${run.project}`),
  ],
  outcomeMark(run),
  verdictMark(run),
  run.performer === 'host' ? "Caller's model" : usd(run.usage.estimatedCostUsd),
  when(run.createdAt),
];

/** @param {URLSearchParams} query */
function controlsFor(query) {
  /** @param {string} name @param {import('../lib/dom.js').Attributes} attributes */
  const box = (name, attributes) => input({ value: query.get(name) ?? '', ...attributes });
  const outcomes = [...Object.keys(OUTCOMES).map((key) => [key, capital(key)]), ...Object.entries(SITUATIONS)];
  const verdicts = [...Object.entries(VERDICTS).map(([key, { name }]) => [key, name]), ['none', NO_COUNCIL]];
  return {
    text: box('text', {
      type: 'search',
      maxlength: 200,
      placeholder: 'A request, finding, path or run id',
    }),
    requester: box('requester', { maxlength: 200 }),
    project: box('project', { autocapitalize: 'none' }),
    from: box('from', { type: 'date', max: '9999-12-30' }),
    to: box('to', { type: 'date', max: '9999-12-30' }),
    outcome: select([ANY, ...outcomes], query.get('outcome')),
    verdict: select([ANY, ...verdicts], query.get('verdict')),
  };
}

/** The server's terms for what the form holds. A day is the reader's own. @param {Query} chosen @returns {Query} */
function serverQuery({ outcome = '', project, from, to, ...rest }) {
  return {
    ...rest,
    [outcome in SITUATIONS ? 'situation' : 'outcome']: outcome,
    project: project?.toLowerCase(),
    from: from && new Date(`${from}T00:00`).toISOString(),
    to: to && new Date(`${to}T23:59:59.999`).toISOString(),
  };
}

/** @param {boolean} isFiltered @param {boolean} hasOlder */
function nothing(isFiltered, hasOlder) {
  if (hasOlder) return empty('None among these runs', 'There are older runs, which have not been looked at yet.');
  if (isFiltered) return empty('No runs match', 'Try fewer words, or ', link('#/runs', 'clear the filters'), '.');
  return empty(
    'No runs yet',
    obstacle() ? 'Connect' : [link('#/review', 'Ask for a review'), ', or connect'],
    ' an MCP client to ',
    h('code', {}, `${location.origin}${root}mcp`),
    '.',
  );
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function historyView(query, signal) {
  const controls = controlsFor(query);
  const chosen = () => Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim()]));
  const { text, ...others } = chosen();
  const more = h(
    'details',
    { open: Object.values(others).some(Boolean) || matchMedia('(min-width: 56rem)').matches },
    h('summary', {}, 'Filters'),
    h(
      'div',
      { class: 'filters' },
      session.me.isReader && field('Requester', controls.requester),
      field('Project', controls.project),
      field('From', controls.from),
      field('To', controls.to),
      field('Outcome', controls.outcome),
      field('Verdict', controls.verdict),
    ),
  );
  const form = h('form', { class: 'card search', role: 'search' }, field('Search', controls.text), more);
  const results = h('div', { class: 'stack' });
  let cursor = query.get('cursor') ?? undefined;
  let shownAddress = '';
  /** @param {string} [from] */
  const address = (from) => withQuery('#/runs', { ...chosen(), cursor: from });

  const { status, refresh } = live(signal, async () => {
    const [selection, asked] = [chosen(), address(cursor)];
    const found = await getRuns({ ...serverQuery(selection), cursor }, PAGE, signal).catch((error) => {
      // Rows of other filters must not pass for the answer.
      if (asked !== shownAddress) patch(results);
      throw error;
    });
    const { items, unreadable, nextCursor, pages } = found;
    shownAddress = asked;
    patch(
      results,
      leftOut(unreadable),
      items.length > 0
        ? h('div', { class: 'card' }, table('runs', ['Run', 'Outcome', 'Verdict', 'Cost', 'Asked'], items.map(row)))
        : unreadable.length === 0 && nothing(asked !== '#/runs', nextCursor !== undefined),
      (cursor || nextCursor) &&
        h(
          'nav',
          { class: 'pager', 'aria-label': 'Pages' },
          cursor && link(address(), 'Newest runs'),
          nextCursor && link(address(nextCursor), 'Older runs'),
        ),
    );
    // The more a search reads, the less often it is repeated.
    return POLL_MS * pages * (selection.text ? TEXT_SEARCH_COST : 1);
  });

  let typing = 0;
  function search() {
    clearTimeout(typing);
    if (signal.aborted) return;
    cursor = undefined;
    replaceAddress(address());
    refresh();
  }
  form.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_MS);
  });
  onSubmit(form, search);
  const title = session.me.isReader ? 'History' : 'My runs';
  return { title, element: h('div', { class: 'stack' }, pageHeader(title), form, status, results) };
}
