// @ts-check
// What a person can do to a run, with a comment. The form is built once, so a poll never disturbs typing.
import { ApiError } from '../api/client.js';
import { command, getRun } from '../api/runs.js';
import { session } from '../auth/session.js';
import { button, h, patch } from '../lib/dom.js';
import { attempt, drafted, field, fill, textarea } from './forms.js';
import { announce } from './shell.js';

/**
 * @import { Person, Run, Verb } from '../lib/types.js'
 * @typedef {Verb | 'too late' | undefined} Answer What was done, if anything.
 */

const MAX_COMMENT_BYTES = 4000;

/** @type {Record<Verb, { text: string, kind: string, done: string }>} */
const ACTIONS = {
  approve: { text: 'Approve', kind: 'primary', done: 'Approved.' },
  reject: { text: 'Reject', kind: 'danger', done: 'Rejected. The run will not go on.' },
  cancel: { text: 'Cancel for good', kind: 'danger', done: 'Cancelled. Finished steps are kept.' },
  retry: { text: 'Retry from the failed step', kind: 'primary', done: 'Retrying. Finished steps are kept.' },
};

/** @param {string} runId @param {Verb} verb The first of its form. */
export const commentDraft = (runId, verb) => `${verb}:${runId}`;

/** @param {{ requester: Person }} run */
export const needsAnotherApprover = (run) =>
  session.me.needsSecondApprover && run.requester.subject === session.me.subject;

/** Saying what someone has said already succeeds, and records nothing. @param {Verb} verb @param {Run} run @param {string} text */
async function isRecorded(verb, run, text) {
  /** @param {string | undefined} by @param {string | undefined} comment */
  const isOwn = (by, comment) => by === session.me.subject && (!text || comment === text);
  const { approver, comment } = await command(verb, run, text);
  if (verb !== 'cancel') return verb === 'retry' || isOwn(approver, comment);
  return (await getRun(run.runId)).audit.some(
    (event) => event.action === 'cancelled' && isOwn(event.by, event.comment),
  );
}

/** @param {string} runId @param {Verb[]} verbs @param {(answer: Answer) => void} onAnswer */
export function actionForm(runId, verbs, onAnswer) {
  /** @type {Run} */
  let shown;
  let wasCutOff = false;
  const comment = drafted(
    commentDraft(runId, verbs[0]),
    textarea({ placeholder: 'Optional. Kept in the audit trail.' }),
  );
  const problem = h('div', { role: 'alert' });
  /** @type {HTMLElement[]} */
  const buttons = verbs.map((verb) =>
    button(ACTIONS[verb].text, () => attempt(element, problem, () => act(verb)), { class: ACTIONS[verb].kind }),
  );
  const element = h(
    'div',
    { class: 'actions' },
    field('Comment', comment),
    h('div', { class: 'buttons' }, buttons),
    problem,
  );

  /** @param {Verb} verb */
  async function act(verb) {
    const text = comment.value.trim();
    if (new Blob([text]).size > MAX_COMMENT_BYTES) {
      throw new Error(`The comment is too long. It can hold ${MAX_COMMENT_BYTES} bytes.`);
    }
    try {
      if (!(await isRecorded(verb, shown, text))) return onAnswer('too late');
      fill(comment, '');
      announce(ACTIONS[verb].done);
      onAnswer(verb);
    } catch (error) {
      const status = error instanceof ApiError ? error.status : undefined;
      wasCutOff = status === 0;
      onAnswer(status === 409 && verbs.includes('approve') ? 'too late' : undefined);
      // On a conflict this form is about to leave the page.
      if (status === 409) announce(/** @type {Error} */ (error).message);
      else throw error;
    }
  }

  /** @param {Run} run It has just come from the server. */
  function update(run) {
    if (wasCutOff) patch(problem);
    wasCutOff = false;
    shown = run;
    buttons.forEach((each, index) => (each.hidden = verbs[index] === 'approve' && needsAnotherApprover(run)));
  }
  return { element, update };
}
