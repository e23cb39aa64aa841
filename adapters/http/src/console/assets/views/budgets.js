// @ts-check
// Standing approvals and budgets, each against its use.
import { getBudgets, getSpend, getStanding, revokeBudget, revokeStanding } from '../api/money.js';
import { h, onAction, patch } from '../lib/dom.js';
import { capital, counted, nameOf, usd, utcDay } from '../lib/format.js';
import { isolated, paragraph } from '../lib/text.js';
import { badge, meter, pageHeader, when } from '../parts/basics.js';
import { askForBudget, askForStanding, askToRevoke } from '../parts/granting.js';
import { live } from '../parts/live.js';

/**
 * @import { Attributes, Child } from '../lib/dom.js'
 * @import { Budget, Holder, Spend, Standing, Use, View } from '../lib/types.js'
 */

const POLL_MS = 10_000;

/** @param {string} text @param {string} action @param {Attributes} attributes */
const control = (text, action, attributes = {}) =>
  h('button', { type: 'button', class: 'small', 'data-action': action, ...attributes }, text);

/** @param {Holder} holder @param {Spend} spend */
const holderName = ({ group, subject = '' }, spend) =>
  group ?? (Object.hasOwn(spend.names, subject) ? spend.names[subject] : subject);

/** @param {Holder} holder @param {Spend} spend @param {Child} mark */
const heading = (holder, spend, mark) =>
  h(
    'p',
    { class: 'byline' },
    h('b', { title: holder.subject }, isolated(holderName(holder, spend))),
    h('span', { class: 'tag' }, holder.group === undefined ? 'person' : 'group'),
    mark,
  );

/** @param {Use} use @param {number} limit @param {boolean} isInForce */
const gauge = ({ spentUsd, reservedUsd, remainingUsd }, limit, isInForce) =>
  h(
    'div',
    { class: 'use' },
    h(
      'p',
      { class: 'spread' },
      h('span', {}, h('b', {}, usd(spentUsd)), ` of ${usd(limit)}`),
      isInForce && h('span', { class: 'note' }, `${usd(remainingUsd)} left`),
    ),
    meter(limit, { share: spentUsd, used: reservedUsd }),
    reservedUsd > 0 && h('small', {}, `${usd(reservedUsd)} is reserved for calls in flight`),
  );

/** @param {Standing} standing @param {Spend} spend */
function standingItem(standing, spend) {
  const { id, status, maxRunUsd, totalUsd, expiresAt, runs, grantedBy, revokedBy, comment } = standing;
  const isActive = status === 'active';
  const name = { 'data-id': id, 'aria-label': `Revoke the standing approval of ${holderName(standing, spend)}` };
  return h(
    'li',
    {},
    h(
      'div',
      {},
      heading(standing, spend, !isActive && badge('plain', capital(status))),
      h('p', {}, `Up to ${usd(maxRunUsd)} a run, until ${utcDay(expiresAt)}. It has released ${counted(runs, 'run')}.`),
      h(
        'p',
        { class: 'note' },
        'Granted by ',
        isolated(nameOf(grantedBy)),
        revokedBy && [', revoked by ', isolated(nameOf(revokedBy))],
        ` · ${id}`,
      ),
      comment && paragraph(comment, 'comment'),
    ),
    gauge(standing, totalUsd, isActive),
    h('div', { class: 'closing' }, isActive && control('Revoke', 'revoke-standing', name)),
  );
}

/** @param {Budget} budget @param {Spend} spend */
function budgetItem(budget, spend) {
  const { group, subject, monthUsd, remainingUsd, setBy, setAt } = budget;
  /** @param {string} verb */
  const name = (verb) => ({
    'data-group': group,
    'data-subject': subject,
    'aria-label': `${verb} the budget of ${holderName(budget, spend)}`,
  });
  return h(
    'li',
    {},
    h(
      'div',
      {},
      heading(budget, spend, remainingUsd <= 0 && badge('bad', 'Used up')),
      h('p', { class: 'note' }, 'Set by ', isolated(nameOf(setBy)), ' ', when(setAt)),
    ),
    gauge(budget, monthUsd, true),
    h(
      'div',
      { class: 'closing' },
      control('Change', 'budget', name('Change')),
      control('Revoke', 'revoke-budget', name('Revoke')),
    ),
  );
}

/** @param {string} title @param {Child} adding @param {Child[]} items @param {string} none @param {Child} [more] */
const section = (title, adding, items, none, more) =>
  h(
    'section',
    { class: 'card', 'aria-label': title, tabindex: -1 },
    h('header', { class: 'spread' }, h('h2', {}, title), adding),
    items.length > 0 ? h('ul', { class: 'allowances' }, items) : h('p', { class: 'note' }, none),
    more,
  );

/** @param {Standing[]} standing @param {Budget[]} budgets @param {Spend} spend */
function report(standing, budgets, spend) {
  /** @param {boolean} isActive */
  const approvals = (isActive) =>
    standing.filter(({ status }) => (status === 'active') === isActive).map((each) => standingItem(each, spend));
  const ended = approvals(false);
  return [
    section(
      'Standing approvals',
      control('Grant an approval', 'standing'),
      approvals(true),
      'None is in force, so every gated run waits for an operator.',
      ended.length > 0 &&
        h(
          'details',
          {},
          h('summary', {}, `${ended.length} expired or revoked`),
          h('ul', { class: 'allowances' }, ended),
        ),
    ),
    section(
      'Budgets',
      control('Set a budget', 'budget'),
      budgets.map((budget) => budgetItem(budget, spend)),
      `None is set, so anyone may spend up to the tenant's cap of ${usd(spend.ceilingUsd)} a month.`,
    ),
  ];
}

/** @param {AbortSignal} signal @returns {View} */
export function budgetsView(signal) {
  const results = h('div', { class: 'stack' });
  /** @type {[Standing[], Budget[], Spend]} */
  let shown;
  const { status, refresh } = live(signal, async () => {
    shown = await Promise.all([getStanding(signal), getBudgets(signal), getSpend(signal)]);
    patch(results, report(...shown));
    return POLL_MS;
  });

  onAction(results, ({ action, id, group, subject }, pressed) => {
    const [standing, budgets, spend] = shown;
    const approval = standing.find((each) => each.id === id);
    const budget = budgets.find((each) => each.group === group && each.subject === subject);
    if (action === 'standing') askForStanding(pressed, spend, refresh);
    if (action === 'budget') askForBudget(pressed, spend, refresh, budget);
    if (action === 'revoke-standing' && approval) {
      const consequence = [
        'The runs of ',
        isolated(holderName(approval, spend)),
        ' will wait for an operator. Those under way are held before their next call.',
      ];
      askToRevoke(pressed, 'Revoke a standing approval', consequence, (comment) =>
        revokeStanding(id, comment).finally(refresh),
      );
    }
    if (action === 'revoke-budget' && budget) {
      const consequence = [
        'The spend of ',
        isolated(holderName(budget, spend)),
        " will be bound only by other budgets and the tenant's cap.",
      ];
      askToRevoke(pressed, 'Revoke a budget', consequence, (comment) => revokeBudget(budget, comment).finally(refresh));
    }
  });

  const title = 'Approvals and budgets';
  const note = 'A standing approval lets runs start without waiting. A budget caps a month. Neither lifts a ceiling.';
  return { title, element: h('div', { class: 'stack' }, pageHeader(title, note), status, results) };
}
