// @ts-check
// How a hold ended, for someone who had it before them.
import { session } from '../auth/session.js';
import { h } from '../lib/dom.js';
import { capital } from '../lib/format.js';
import { isolated, paragraph } from '../lib/text.js';
import { commentDraft } from './actions.js';

/** @import { Run } from '../lib/types.js' */

const ENDINGS = ['approved', 'rejected', 'cancelled', 'expired'];

/** A comment that was typed for a decision on the run, and that the server did not take. @param {string} runId */
export const unsentComment = (runId) => session.draft(commentDraft(runId, 'approve'));

/** @param {string} runId */
export const dropUnsentComment = (runId) => session.keepDraft(commentDraft(runId, 'approve'), '');

/** @param {Run} run @param {boolean} wasLate Whether this person's own decision came second. */
export function ending(run, wasLate) {
  const event = run.audit.findLast(({ action }) => ENDINGS.includes(action));
  const unsent = unsentComment(run.runId);
  const lead =
    !event || event.action === 'expired'
      ? 'No longer waiting'
      : [`${capital(event.action)} by `, isolated(event.byName ?? event.by)];
  return h(
    'div',
    { class: `notice ${wasLate || unsent ? 'warn' : 'info'}` },
    h('p', {}, h('strong', {}, lead, '.'), wasLate && ' That came first, so your decision was not recorded.'),
    event?.comment && paragraph(event.comment, 'comment'),
    unsent && [h('p', {}, 'Your comment is not in the audit trail:'), paragraph(unsent, 'quotation')],
  );
}
