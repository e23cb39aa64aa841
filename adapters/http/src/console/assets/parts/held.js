// @ts-check
// A held run in the list of those that wait, from its outline until it has been decided and can leave.
import { button, h, link, patch } from '../lib/dom.js';
import { titleOf } from '../lib/format.js';
import { runAddress } from '../lib/route.js';
import { isolated } from '../lib/text.js';
import { dropUnsentComment, ending, unsentComment } from './ending.js';
import { proposal } from './proposal.js';
import { byline } from './request.js';

/** @import { Run, Summary } from '../lib/types.js' */

/** Long enough to read who decided. */
const LINGER_MS = 4000;

/** @param {Summary} run */
const heading = (run) => h('header', {}, h('h2', {}, link(runAddress(run.runId), isolated(titleOf(run)))), byline(run));

/** @param {Summary} summary @param {() => void} onChange */
export function heldCard(summary, onChange) {
  const { runId } = summary;
  let wasLate = false;
  let isDismissed = false;
  /** @type {{ run: Run, at: number } | undefined} */
  let ended;
  const news = h('div', { class: 'news' });

  /** @param {import('./actions.js').Answer} answer */
  function answered(answer) {
    wasLate ||= answer === 'too late';
    if (ended) patch(news, ending(ended.run, wasLate));
    if (answer === 'approve' && element.isConnected) location.hash = runAddress(runId);
    else onChange();
  }
  const { element, outline, update, cover } = proposal(runId, answered, heading);
  outline(summary);

  function dismiss() {
    isDismissed = true;
    dropUnsentComment(runId);
    onChange();
  }

  /** @param {Run} run It is held no longer. */
  function end(run) {
    ended = { run, at: Date.now() };
    patch(news, ending(run, wasLate));
    const ways = h('p', { class: 'spread' }, link(runAddress(runId), 'Open it'), button('Dismiss', dismiss));
    cover(h('div', { class: 'stack ended', role: 'status', tabindex: -1 }, news, ways));
  }

  /** It stays for a person who has something to learn from it, or who is in it. */
  function canLeave() {
    if (!ended) return false;
    const isWanted = wasLate || unsentComment(ended.run) || element.contains(document.activeElement);
    return isDismissed || (Date.now() - ended.at > LINGER_MS && !isWanted);
  }
  return { element, update, end, canLeave, hasEnded: () => ended !== undefined };
}
