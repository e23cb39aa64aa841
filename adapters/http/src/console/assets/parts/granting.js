// @ts-check
// The questions by which an operator grants and revokes standing approvals and budgets.
import { grantStanding, setBudget } from '../api/money.js';
import { h, patch } from '../lib/dom.js';
import { openDialog } from './dialog.js';
import { field, input, select, textarea } from './forms.js';

/**
 * @import { Child } from '../lib/dom.js'
 * @import { Holder, Spend } from '../lib/types.js'
 */

const dollars = (value = '') =>
  input({ type: 'number', min: 0, step: 'any', inputmode: 'decimal', required: true, value });
const commentBox = () => textarea({ placeholder: 'Optional. Kept in the audit trail.' });

/** It suggests those who have spent this month. @param {Spend} spend @param {Holder} [given] */
function holderFields(spend, given = {}) {
  const kind = select(
    [
      ['group', 'A group'],
      ['subject', 'A person'],
    ],
    given.subject ? 'subject' : 'group',
  );
  const name = input({ required: true, list: 'holders', autocapitalize: 'none', value: given.group ?? given.subject });
  kind.disabled = name.readOnly = (given.group ?? given.subject) !== undefined;
  const [known, caption] = [h('datalist', { id: 'holders' }), h('span')];
  function suggest() {
    const isGroup = kind.value === 'group';
    const values = Object.keys(isGroup ? spend.byGroup : spend.byPerson);
    patch(caption, isGroup ? 'Group' : 'Subject, as in their token');
    patch(
      known,
      values.map((value) => h('option', { value }, !isGroup && spend.names[value])),
    );
  }
  kind.addEventListener('change', suggest);
  suggest();
  return {
    element: h('div', { class: 'pair' }, field('For', kind), h('label', {}, caption, name), known),
    /** @returns {Holder} */
    value: () => ({ [kind.value]: name.value.trim() }),
  };
}

/** @param {HTMLElement} opener @param {Spend} spend @param {() => void} onDone */
export function askForStanding(opener, spend, onDone) {
  const holder = holderFields(spend);
  const [maxRun, total, comment] = [dollars(), dollars(), commentBox()];
  const lastDay = input({
    type: 'date',
    required: true,
    min: new Date().toISOString().slice(0, 10),
    max: '9999-12-29',
  });
  openDialog(opener, {
    title: 'Grant a standing approval',
    body: [
      h(
        'p',
        { class: 'note' },
        'Their runs start without waiting, as if you had approved each, while both sums allow.',
      ),
      holder.element,
      h('div', { class: 'pair' }, field('Most for one run ($)', maxRun), field('Most in all ($)', total)),
      field('Last day (UTC)', lastDay),
      field('Comment', comment),
    ],
    confirm: 'Grant it',
    async send() {
      const sums = { maxRunUsd: maxRun.value, totalUsd: total.value };
      await grantStanding({ ...holder.value(), ...sums, expiresAt: lastDay.value, comment: comment.value }).finally(
        onDone,
      );
      return 'Granted. Runs that are held already stay held.';
    },
  });
}

/** @param {HTMLElement} opener @param {Spend} spend @param {() => void} onDone @param {Holder & { monthUsd?: number }} [present] */
export function askForBudget(opener, spend, onDone, present) {
  const holder = holderFields(spend, present);
  const [month, comment] = [dollars(present?.monthUsd?.toString()), commentBox()];
  openDialog(opener, {
    title: 'Set a budget',
    body: [
      h('p', { class: 'note' }, 'It replaces any that they have, and what they have spent this month counts.'),
      holder.element,
      field('Most in a month ($)', month),
      field('Comment', comment),
    ],
    confirm: 'Set it',
    async send() {
      await setBudget({ ...holder.value(), monthUsd: month.value, comment: comment.value });
      onDone();
      return 'The budget is set.';
    },
  });
}

/**
 * @param {HTMLElement} opener @param {string} title @param {Child} consequence
 * @param {(comment: string) => Promise<unknown>} revoke
 */
export function askToRevoke(opener, title, consequence, revoke) {
  const comment = commentBox();
  openDialog(opener, {
    title,
    body: [h('p', {}, consequence), field('Comment', comment)],
    confirm: 'Revoke it',
    kind: 'danger',
    send: () => revoke(comment.value).then(() => 'Revoked.'),
  });
}
