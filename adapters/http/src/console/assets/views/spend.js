// @ts-check
// A month's spend: against the cap, by day, and by person, group, model and role.
import { getSpend } from '../api/money.js';
import { button, h, patch } from '../lib/dom.js';
import { label, usd } from '../lib/format.js';
import { replaceAddress, withQuery } from '../lib/route.js';
import { isolated } from '../lib/text.js';
import { card, empty, meter, pageHeader, stats } from '../parts/basics.js';
import { dayChart, totalChart } from '../parts/chart.js';
import { live } from '../parts/live.js';

/** @import { Spend, View } from '../lib/types.js' */

const POLL_MS = 10_000;
const MOST_RANKED = 6;
const monthNames = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });

const thisMonth = () => new Date().toISOString().slice(0, 7);

/** @param {[name: string, cost: number][]} entries @param {number} top The cost of a full bar. */
const bars = (entries, top) =>
  h(
    'ul',
    { class: 'ranking' },
    entries.map(([name, cost]) => h('li', {}, isolated(name), h('span', {}, usd(cost)), meter(top, { share: cost }))),
  );

/** @param {string} title @param {Record<string, number>} costs @param {(key: string) => string} name @param {string | false} [note] */
function ranking(title, costs, name = String, note) {
  /** @type {[string, number][]} */
  const entries = Object.entries(costs).map(([key, cost]) => [name(key), cost]);
  entries.sort(([, a], [, b]) => b - a);
  const [first, rest, top] = [entries.slice(0, MOST_RANKED), entries.slice(MOST_RANKED), entries[0]?.[1]];
  return card(
    title,
    first.length > 0 && bars(first, top),
    rest.length > 0 && h('details', {}, h('summary', {}, `${rest.length} more`), bars(rest, top)),
    note && h('p', { class: 'note' }, note),
  );
}

/** @param {Spend} spend */
function figures({ month, spentUsd, reservedUsd, remainingUsd, ceilingUsd, byDay }) {
  /** @type {[string, string, string]} */
  const spent = ['Spent', usd(spentUsd), 'estimated from tokens'];
  if (month < thisMonth()) {
    return stats([
      spent,
      ['Costliest day', usd(Math.max(0, ...Object.values(byDay))), 'of this month, which is over'],
      ['Cap', usd(ceilingUsd), 'as it is set today'],
    ]);
  }
  return stats([
    spent,
    ['Reserved', usd(reservedUsd), 'for calls in flight'],
    ['Left', usd(remainingUsd), 'before calls are refused'],
    ['Cap', usd(ceilingUsd), 'a month, in UTC'],
  ]);
}

/** @param {Spend} spend */
function report(spend) {
  const { spentUsd, unattributedUsd, byDay, byPerson, byGroup, byModel, byRole } = spend;
  if (spentUsd === 0) {
    return [figures(spend), empty('Nothing spent in this month', 'Each model call is counted here when it finishes.')];
  }
  const names = new Map(Object.entries(spend.names));
  const days = h(
    'details',
    {},
    h('summary', {}, 'Show the figures'),
    bars(Object.entries(byDay), Math.max(...Object.values(byDay))),
  );
  const older = unattributedUsd > 0 && `An older release booked ${usd(unattributedUsd)} to no person, group or model.`;
  const groups =
    Object.keys(byGroup).length > 0
      ? 'A run counts in full for each group of its requester.'
      : "No requester's token named a group.";
  return [
    figures(spend),
    h(
      'div',
      { class: 'tiles wide' },
      card('Against the cap', totalChart(spend)),
      card('By day', dayChart(spend), days),
    ),
    h(
      'div',
      { class: 'tiles' },
      ranking('By person', byPerson, (subject) => names.get(subject) ?? subject, older),
      ranking('By group', byGroup, String, groups),
      ranking('By model', byModel),
      ranking('By role', byRole, label),
    ),
  ];
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function spendView(query, signal) {
  let month = query.get('month') ?? undefined;
  const [name, results] = [h('b', { role: 'status' }), h('div', { class: 'stack' })];

  /** @param {number} months */
  function turn(months) {
    if (months > 0 && next.ariaDisabled) return;
    const date = new Date(month ?? Date.now());
    date.setUTCMonth(date.getUTCMonth() + months, 1);
    month = date.toISOString().slice(0, 7);
    replaceAddress(withQuery('#/spend', { month }));
    refresh();
  }
  const next = button('›', () => turn(1), { 'aria-label': 'Next month' });
  const picker = h(
    'div',
    { class: 'months', hidden: true },
    button('‹', () => turn(-1), { 'aria-label': 'Previous month' }),
    name,
    next,
  );

  const { status, refresh } = live(signal, async () => {
    const spend = await getSpend(signal, month);
    patch(name, monthNames.format(new Date(spend.month)));
    patch(results, report(spend));
    next.ariaDisabled = spend.month >= thisMonth() ? 'true' : null;
    picker.hidden = false;
    return POLL_MS;
  });

  const header = pageHeader('Spend', undefined, picker);
  return { title: 'Spend', element: h('div', { class: 'stack' }, header, status, results) };
}
