// @ts-check
// An operator closes or waives a blocker or a condition, with a reason.
import { closeCondition } from '../api/runs.js';
import { session } from '../auth/session.js';
import { h, link, onAction } from '../lib/dom.js';
import { runAddress } from '../lib/route.js';
import { isolated, paragraph } from '../lib/text.js';
import { needsAnotherApprover } from './actions.js';
import { when } from './basics.js';
import { openDialog } from './dialog.js';
import { drafted, field, fill, textarea } from './forms.js';

/** @import { Person, Resolution, Tracked } from '../lib/types.js' */

const WORDS = {
  fixed: { button: 'Close', confirm: 'Close as fixed', done: 'Closed', question: 'How was it fixed?' },
  waived: { button: 'Waive', confirm: 'Waive it', done: 'Waived', question: 'Why is it acceptable?' },
};

/** @param {{ runId: string, requester: Person }} run @param {Tracked} tracked */
export const closingButtons = (run, { id, title, status, severity }) =>
  session.me.isOperator &&
  !needsAnotherApprover(run) &&
  status === 'open' &&
  severity !== 'note' &&
  h(
    'div',
    { class: 'closing' },
    Object.entries(WORDS).map(([action, { button }]) => {
      const data = { 'data-action': action, 'data-run': run.runId, 'data-id': id, 'data-title': title };
      return h('button', { type: 'button', class: 'small', 'aria-label': `${button} ${id}`, ...data }, button);
    }),
  );

/** Makes the [buttons]{@link closingButtons} in `parent` work. @param {HTMLElement} parent @param {() => void} onClosed */
export function hearClosings(parent, onClosed) {
  onAction(parent, ({ action, run, id, title }, pressed) => {
    if (!(action in WORDS)) return;
    const resolution = /** @type {Resolution} */ (action);
    const { button, confirm, done, question } = WORDS[resolution];
    const reason = drafted(`reason:${run}:${id}`, textarea({ rows: 3, required: true, placeholder: question }));
    openDialog(pressed, {
      title: `${button} ${id}`,
      body: [
        paragraph(title, 'quotation'),
        field('Reason', reason, 'It is kept in the audit trail. The verdict stays as it was given.'),
      ],
      confirm,
      async send() {
        const text = reason.value.trim();
        const { closure } = await closeCondition(run, id, resolution, text).finally(onClosed);
        if (closure?.by !== session.me.subject || closure.comment !== text) {
          const first = closure?.byName ?? closure?.by ?? 'a review';
          throw new Error(`${done} already, by ${first}, so your reason was not recorded.`);
        }
        fill(reason, '');
        return `${done} ${id}.`;
      },
    });
  });
}

/** Who closed it, and why. @param {Tracked} tracked */
export function closureNote({ status, closure }) {
  if (!closure || status === 'open') return undefined;
  const { by, byName, runId, at, comment } = closure;
  const closer = runId ? link(runAddress(runId), 'a review') : isolated(byName ?? by ?? '');
  return [
    h('p', { class: 'note' }, `${WORDS[status].done} by `, closer, ' ', when(at)),
    comment && paragraph(comment, 'comment'),
  ];
}
