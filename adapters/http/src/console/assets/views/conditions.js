// @ts-check
// Blockers and conditions across runs, by project, with the oldest first.
import { PAGES_AT_A_TIME, getConditions } from '../api/runs.js';
import { session } from '../auth/session.js';
import { button, h, link, patch } from '../lib/dom.js';
import { counted, label, moment, titleOf } from '../lib/format.js';
import { replaceAddress, runAddress, withQuery } from '../lib/route.js';
import { isolated, paragraph } from '../lib/text.js';
import { badge, empty, leftOut, pageHeader } from '../parts/basics.js';
import { closingButtons, closureNote, hearClosings } from '../parts/closing.js';
import { field, select } from '../parts/forms.js';
import { live } from '../parts/live.js';
import { severityBadge } from '../parts/marks.js';

/** @import { Condition, View } from '../lib/types.js' */

const POLL_MS = 30_000;
const DAY_MS = 86_400_000;
/** No project's name has a capital. */
const NO_PROJECT = 'None';
const STATUSES = [
  ['open', 'Open'],
  ['waived', 'Waived'],
  ['fixed', 'Fixed'],
];
const AGES = [['', 'Any'], ...[7, 30, 90].map((days) => [String(days), `${days} days or more`])];

/** @param {Condition} condition */
const raisedAt = ({ firstRaisedAt, createdAt }) => firstRaisedAt ?? createdAt;
/** @param {Condition} condition */
const ageInDays = (condition) => Math.floor((Date.now() - Date.parse(raisedAt(condition))) / DAY_MS);
/** @param {Condition} condition */
const projectOf = ({ project }) => project ?? NO_PROJECT;
/** @param {string} project */
const projectName = (project) => (project === NO_PROJECT ? 'No project' : project);

/** @param {Condition} condition */
function item(condition) {
  const { runId, runTitle, title, path, line, seats, signature } = condition;
  const [at, days] = [raisedAt(condition), ageInDays(condition)];
  return h(
    'li',
    {},
    h(
      'div',
      {},
      h(
        'p',
        { class: 'byline' },
        severityBadge(condition),
        signature?.status === 'differs' && badge('bad', 'Altered'),
        h('time', { datetime: at, title: moment(at) }, days > 0 ? `${counted(days, 'day')} old` : 'Under a day old'),
        path && h('code', { dir: 'auto' }, line ? `${path}:${line}` : path),
      ),
      paragraph(title, 'lead'),
      h('p', { class: 'note' }, 'Raised by ', isolated(seats.map(label).join(', '))),
      h('p', { class: 'note origin' }, link(runAddress(runId), isolated(titleOf({ title: runTitle })))),
      closureNote(condition),
    ),
    closingButtons(condition, condition),
  );
}

/** @param {string} project @param {Condition[]} conditions */
const group = (project, conditions) =>
  h(
    'section',
    { class: 'card', 'aria-label': projectName(project), tabindex: -1 },
    h('h2', {}, projectName(project), ' ', h('span', { class: 'note' }, String(conditions.length))),
    h('ul', { class: 'conditions' }, conditions.map(item)),
  );

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function conditionsView(query, signal) {
  let project = query.get('project') ?? '';
  let mostPages = PAGES_AT_A_TIME;
  const [projects, age, state] = [select([]), select(AGES, query.get('age')), select(STATUSES, query.get('status'))];
  const filters = h(
    'div',
    { class: 'filters inline' },
    field('Project', projects),
    field('Age', age),
    field('Status', state),
  );
  const results = h('div', { class: 'stack', tabindex: -1 });
  const further = button('Look through older runs', () => {
    mostPages += PAGES_AT_A_TIME;
    refresh();
  });
  const rest = h(
    'p',
    { class: 'notice warn spread', hidden: true },
    'Older runs have not been looked at, and may have more.',
    further,
  );

  const { status, refresh } = live(signal, async () => {
    const { items, unreadable, nextCursor, pages } = await getConditions(state.value, mostPages, signal);
    const names = [...new Set([...items.map(projectOf), project].filter(Boolean))].sort();
    patch(
      projects,
      h('option', { value: '' }, 'Any'),
      names.map((value) => h('option', { value }, projectName(value))),
    );
    projects.value = project;
    const wanted = items
      .filter(
        (condition) => [projectOf(condition), ''].includes(project) && ageInDays(condition) >= Number(age.value || -1),
      )
      .sort((a, b) => Date.parse(raisedAt(a)) - Date.parse(raisedAt(b)));
    const nothing =
      items.length > 0
        ? empty('No conditions match', 'Try another project or age.')
        : empty(
            `No ${state.value} conditions`,
            'The blockers and conditions of each verdict are listed here, until a later review or an operator closes them.',
          );
    const hadFocus = results.contains(document.activeElement);
    patch(
      results,
      leftOut(unreadable),
      wanted.length > 0
        ? [...Map.groupBy(wanted, projectOf)].map(([name, conditions]) => group(name, conditions))
        : nothing,
    );
    if (hadFocus && !results.contains(document.activeElement)) results.focus({ preventScroll: true });
    rest.hidden = nextCursor === undefined;
    return POLL_MS * pages;
  });

  filters.addEventListener('change', () => {
    project = projects.value;
    replaceAddress(
      withQuery('#/conditions', { project, age: age.value, status: state.value === 'open' ? '' : state.value }),
    );
    refresh();
  });
  hearClosings(results, refresh);
  const note = `What the verdicts ${session.me.isReader ? '' : 'on your runs '}ask for. The oldest is first.`;
  return {
    title: 'Conditions',
    element: h('div', { class: 'stack' }, pageHeader('Conditions', note, filters), status, results, rest),
  };
}
