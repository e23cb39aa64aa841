// @ts-check
// Who ended a hold or a run, for someone who was about to.
import { session } from '../auth/session.js';
import { h } from '../lib/dom.js';
import { capital } from '../lib/format.js';
import { isolated, paragraph } from '../lib/text.js';
import { commentDraft } from './actions.js';

/** @import { Run, Verb } from '../lib/types.js' */

const ENDINGS = ['approved', 'rejected', 'cancelled', 'expired'];
/** @type {Verb[]} */
const FORMS = ['approve', 'cancel'];

/** What this person typed for the run's approval or its cancelling, once that is settled without it. @param {Run} run */
export function unsentComment({ runId, outcome, audit }) {
  const drafts = FORMS.filter((verb) => verb === 'approve' || outcome === 'cancelled').map((verb) =>
    session.draft(commentDraft(runId, verb)).trim(),
  );
  // The server may have taken it, and its answer been lost.
  return drafts.find((text) => text && !audit.some(({ by, comment }) => by === session.me.subject && comment === text));
}

/** @param {string} runId */
export const dropUnsentComment = (runId) => FORMS.forEach((verb) => session.keepDraft(commentDraft(runId, verb), ''));

/** @param {Run} run @param {boolean} wasLate Whether this person's own decision came second. */
export function ending(run, wasLate) {
  const event = run.audit.findLast(({ action }) => ENDINGS.includes(action));
  const unsent = unsentComment(run);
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
