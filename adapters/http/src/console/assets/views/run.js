// @ts-check
// One run, live.
import { getSpend } from '../api/money.js';
import { getRun } from '../api/runs.js';
import { session } from '../auth/session.js';
import { button, h, patch } from '../lib/dom.js';
import { capital, counted, sentence, titleOf, usd } from '../lib/format.js';
import { withQuery } from '../lib/route.js';
import { headline, isolated, phrase } from '../lib/text.js';
import { actionForm } from '../parts/actions.js';
import { artifact } from '../parts/artifact.js';
import { auditTrail } from '../parts/audit.js';
import { card, notice } from '../parts/basics.js';
import { hearClosings } from '../parts/closing.js';
import { council } from '../parts/council.js';
import { findings, leadOf, verdictBanner } from '../parts/decision.js';
import { dropUnsentComment, ending, unsentComment } from '../parts/ending.js';
import { live } from '../parts/live.js';
import { outcomeMark, outcomeName } from '../parts/marks.js';
import { obstacle } from '../parts/obstacle.js';
import { proposal } from '../parts/proposal.js';
import { coverage, recordCard } from '../parts/record.js';
import { byline, requestText, saysMore } from '../parts/request.js';
import { focusContent, setTitle } from '../parts/shell.js';
import { timeline, totals } from '../parts/timeline.js';

/** @import { Outcome, Run, View } from '../lib/types.js' */

/** @type {Partial<Record<Outcome, number>>} The other outcomes are final. */
const POLL_MS = { running: 1000, held: 3000, paused: 3000, failed: 5000 };
/** Of a final one, for the conditions that others close. */
const OPEN_CONDITIONS_MS = 30_000;

/** Why the run is not moving, if that needs saying. @param {Run} run */
function standing(run) {
  if (run.situation === 'queued') {
    return notice('info', 'Queued.', 'It starts by itself, once other runs leave it room and a worker takes it up.');
  }
  const cause = run.plan.find((step) => step.retrying)?.retrying;
  if (cause) return notice('warn', 'Trying again.', phrase(sentence(cause)));
  // A review's verdict says why there is none.
  if (run.outcome === 'failed')
    return !run.subject && notice('bad', 'This run failed.', run.error && phrase(sentence(run.error)));
  if (run.outcome === 'paused') {
    const step =
      run.performer === 'host'
        ? "It goes on as the requester's own model does its steps."
        : 'It goes on when the requester calls `squad_continue`.';
    return notice('warn', 'Paused.', phrase(step));
  }
  if (run.reason === 'expired') return notice('plain', 'Expired.', 'Nobody decided on this run in time.');
  const last = run.audit.findLast((event) => event.action === run.outcome);
  const isStopped = run.outcome === 'rejected' || run.outcome === 'cancelled';
  return (
    isStopped &&
    last &&
    notice(
      'plain',
      [`${capital(last.action)} by `, isolated(last.byName ?? last.by), '.'],
      last.comment && phrase(last.comment),
    )
  );
}

/** @param {Run} run */
function cancellingCost({ reservedUsd, plan }) {
  if (reservedUsd === undefined) return h('p', { class: 'note' }, 'No call is under way, so this costs nothing more.');
  const calls = counted(plan.filter((step) => step.status === 'running').length, 'call');
  return notice(
    'warn',
    `This adds ${usd(reservedUsd)} to its cost.`,
    `That is the worst case of ${calls} under way, whose real cost nobody will learn.`,
  );
}

/** @param {Run} run */
const maySteer = (run) =>
  session.me.isOperator || (run.requester.subject === session.me.subject && Boolean(session.me.runs?.granted));

/** @param {Run} run */
function followUpLink(run) {
  const canAsk = run.subject && run.verdict && run.verdict !== 'Go' && maySteer(run) && !obstacle();
  const href = withQuery('#/review', { since: run.runId, name: run.subject?.name, project: run.project });
  return canAsk && h('a', { class: 'button', href }, 'Review a new version');
}

/** @param {string} id @param {AbortSignal} signal @returns {View} */
export function runView(id, signal) {
  let wasLate = false;
  /** @param {import('../parts/actions.js').Answer} answer */
  function answered(answer) {
    wasLate ||= answer === 'too late';
    if (answer) focusContent();
    refresh();
  }
  const decision = proposal(id, answered);
  const dismiss = button('Dismiss', () => {
    wasLate = false;
    dropUnsentComment(id);
    focusContent();
    refresh();
  });
  const [cancel, retry] = [actionForm(id, ['cancel'], answered), actionForm(id, ['retry'], answered)];
  const [text, record] = [artifact(id), recordCard(id)];

  const header = h('header', { class: 'spread' }, h('h1', {}, 'Run'));
  const [overview, race, grounds, request, files, steps, trail, warning] = Array.from({ length: 8 }, () =>
    h('div', { class: 'stack' }),
  );
  const spoken = h('p', { class: 'unseen', role: 'status' });
  const lateness = h('div', { class: 'late', role: 'status' }, race, dismiss);
  const cancelling = h(
    'details',
    { class: 'card cancelling' },
    h('summary', {}, 'Cancel this run'),
    warning,
    cancel.element,
  );
  const retrying = card('Retry', retry.element);
  const side = h('div', { class: 'stack side' }, retrying, record.element, files, steps, cancelling);
  const columns = h(
    'div',
    { class: 'columns' },
    h('div', { class: 'stack' }, grounds, request, text.element, trail),
    side,
  );
  const body = h('div', { class: 'stack', hidden: true }, lateness, overview, decision.element, columns);
  hearClosings(grounds, () => refresh());

  /** @param {Run} run */
  function update(run) {
    const isHeld = run.outcome === 'held';
    const hasBegun = !isHeld || run.plan.some((step) => step.status === 'completed');
    const title = run.subject ? run.record.title : titleOf(run);
    setTitle(title);
    patch(header, h('div', {}, outcomeMark(run), headline('h1', title), byline(run)), followUpLink(run));
    patch(spoken, `${outcomeName(run)}.`, run.verdict && ` ${leadOf(run)?.name}.`);
    patch(race, ending(run, wasLate));
    patch(overview, !isHeld && [verdictBanner(run), standing(run)]);
    patch(grounds, findings(run), council(run));
    patch(request, !isHeld && saysMore(run) && card('Request', requestText(run)));
    patch(files, hasBegun && coverage(run));
    patch(steps, hasBegun && [totals(run), timeline(run)]);
    patch(trail, auditTrail(run));
    patch(warning, cancellingCost(run));
    for (const part of [text, record, cancel, retry]) part.update(run);
    lateness.hidden = isHeld || !(wasLate || unsentComment(run));
    decision.element.hidden = !isHeld;
    const isCancellable = ['running', 'paused'].includes(run.outcome) || (isHeld && !session.me.isOperator);
    cancelling.hidden = !(isCancellable && maySteer(run));
    retrying.hidden = !(run.outcome === 'failed' && session.me.isOperator);
    side.hidden = !hasBegun && cancelling.hidden;
    side.classList.toggle('first', !isHeld && run.outcome in POLL_MS);
    body.hidden = false;
  }

  const { status, refresh } = live(signal, async () => {
    const run = await getRun(id, signal);
    if (run.outcome === 'held') decision.update(run, session.me.isOperator ? await getSpend(signal) : undefined);
    update(run);
    const hasOpenConditions = run.findings?.some(({ status, severity }) => status === 'open' && severity !== 'note');
    return POLL_MS[run.outcome] ?? (hasOpenConditions ? OPEN_CONDITIONS_MS : undefined);
  });

  return { title: 'Run', element: h('div', { class: 'stack' }, header, status, body, spoken) };
}
