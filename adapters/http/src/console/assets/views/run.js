// @ts-check
// One run, live.
import { getRun, getSpend } from '../lib/api.js';
import { h, patch } from '../lib/dom.js';
import { capital, sentence, titleOf } from '../lib/format.js';
import { actionForm } from '../parts/actions.js';
import { artifact } from '../parts/artifact.js';
import { auditTrail } from '../parts/audit.js';
import { VERDICTS, card, notice, outcomeMark, verdictBadge } from '../parts/basics.js';
import { council } from '../parts/council.js';
import { live } from '../parts/live.js';
import { proposal } from '../parts/proposal.js';
import { byline, requestText, saysMore } from '../parts/request.js';
import { timeline, totals } from '../parts/timeline.js';

/** @import { Outcome, Run, View } from '../lib/types.js' */

/** @type {Partial<Record<Outcome, number>>} The other outcomes are final. */
const POLL_MS = { running: 1000, held: 3000, paused: 3000, failed: 5000 };

/** Why the run is not moving, if that needs saying. @param {Run} run */
function standing(run) {
  const last = [...run.audit].reverse().find((event) => event.action === run.outcome);
  if (run.outcome === 'failed') return notice('bad', 'This run failed.', run.error && sentence(run.error));
  if (run.outcome === 'paused')
    return notice('warn', 'Paused between waves.', 'It goes on when the requester calls squad_continue.');
  if (run.reason === 'expired') return notice('plain', 'Expired.', 'Nobody decided on this run in time.');
  const isStopped = run.outcome === 'rejected' || run.outcome === 'cancelled';
  return isStopped && last && notice('plain', `${capital(last.action)} by ${last.byName ?? last.by}.`, last.comment);
}

/** @param {string} id @param {AbortSignal} signal @returns {View} */
export function runView(id, signal) {
  const header = h('header', {}, h('h1', {}, 'Run'));
  const [overview, request, steps, seats, trail] = Array.from({ length: 5 }, () => h('div', { class: 'stack' }));
  const spoken = h('p', { class: 'unseen', role: 'status' });
  const decision = proposal(id, () => refresh(), { titled: false });
  const [cancel, retry] = [actionForm(id, () => refresh()), actionForm(id, () => refresh())];
  const cancelling = h('details', { class: 'card' }, h('summary', {}, 'Cancel this run'), cancel.element);
  const retrying = card('Retry', retry.element);
  const text = artifact(id);
  const side = h('div', { class: 'stack side' }, retrying, steps, cancelling);
  const columns = h(
    'div',
    { class: 'columns' },
    side,
    h('div', { class: 'stack' }, request, seats, text.element, trail),
  );
  const body = h('div', { class: 'stack', hidden: true }, overview, decision.element, columns);

  const { status, refresh } = live(signal, async () => {
    const run = await getRun(id, signal);
    const isHeld = run.outcome === 'held';
    if (isHeld) decision.update(run, await getSpend(signal));
    document.title = `${run.title} · Squad console`;
    patch(
      header,
      h('p', { class: 'marks' }, outcomeMark(run), run.verdict && verdictBadge(run.verdict)),
      h('h1', {}, titleOf(run)),
      byline(run),
    );
    patch(spoken, `The run is ${run.outcome}.`, run.verdict && ` The verdict is ${VERDICTS[run.verdict].name}.`);
    const altered = run.signature?.status === 'differs' && notice('bad', 'Altered.', run.signature.message);
    patch(overview, altered, !isHeld && [totals(run), standing(run)]);
    patch(request, !isHeld && saysMore(run) && card('Request', requestText(run)));
    patch(steps, timeline(run));
    patch(seats, council(run));
    patch(trail, auditTrail(run));
    for (const part of [text, cancel, retry]) part.update(run);
    decision.element.hidden = !isHeld;
    side.hidden = isHeld && !run.artifact;
    cancelling.hidden = run.outcome !== 'running' && run.outcome !== 'paused';
    retrying.hidden = run.outcome !== 'failed';
    body.hidden = false;
    return POLL_MS[run.outcome];
  });

  return { title: 'Run', element: h('div', { class: 'stack' }, header, status, body, spoken) };
}
