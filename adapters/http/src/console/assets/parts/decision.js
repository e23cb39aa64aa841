// @ts-check
// What a run's page leads with: the verdict or the lack of one, and each thing that it rests on.
import { h, link } from '../lib/dom.js';
import { capital, counted, label } from '../lib/format.js';
import { runAddress } from '../lib/route.js';
import { isolated, paragraph, withCode } from '../lib/text.js';
import { card, notice } from './basics.js';
import { closingButtons, closureNote } from './closing.js';
import { findingCard } from './finding.js';
import { NO_COUNCIL, VERDICTS, severityBadge } from './marks.js';

/** @import { Finding, Run, Tracked } from '../lib/types.js' */

/** @param {Run} run */
export function leadOf({ signature, verdict, situation, subject, outcome }) {
  if (signature?.status === 'differs') return { name: 'Altered after signing', tone: 'bad' };
  if (verdict) return VERDICTS[verdict];
  if (situation === 'not-ready') return { name: 'Not ready. No council sat', tone: 'warn' };
  if (subject && outcome === 'failed') return { name: 'No verdict: this run failed', tone: 'bad' };
  if (subject)
    return { name: ['running', 'paused'].includes(outcome) ? 'No verdict yet' : 'No verdict', tone: 'plain' };
  return outcome === 'completed' ? { name: NO_COUNCIL, tone: 'plain' } : undefined;
}

/** @param {NonNullable<Run['coverage']>} coverage */
function extent({ read, unread = [], skipped }) {
  const gaps = [unread.length > 0 && `${unread.length} not read`, skipped.length > 0 && `${skipped.length} skipped`];
  return ` ${[`${counted(read.length, 'file')} read`, ...gaps.filter(Boolean)].join(', ')}.`;
}

/** @param {NonNullable<Run['since']>} since */
const progress = (since) => [
  'Since ',
  since.runId ? link(runAddress(since.runId), 'the earlier review') : 'the earlier review',
  `: ${since.fixed.length} fixed, ${since.open.length} still open, `,
  since.waived.length > 0 && `${since.waived.length} waived, `,
  `${since.new.length} new.`,
];

/** Nothing while a run that is no review is under way. @param {Run} run */
export function verdictBanner(run) {
  const lead = leadOf(run);
  if (!lead) return undefined;
  const { summary, cautions } = run.record;
  const isAdvice = lead.name === NO_COUNCIL;
  return [
    h(
      'section',
      { class: `verdict ${lead.tone}`, 'aria-label': 'Verdict' },
      h('h2', {}, lead.name),
      h(
        'p',
        {},
        isAdvice ? 'This is advice, and neither a Go nor a Stop.' : withCode(capital(summary)),
        run.coverage && extent(run.coverage),
      ),
      run.since && run.verdict && h('p', {}, progress(run.since)),
    ),
    cautions.map((caution) => notice('warn', 'Caution.', withCode(caution))),
  ];
}

/** @param {Run} run @param {Tracked} tracked */
const objection = (run, tracked) =>
  h(
    'li',
    {},
    h(
      'div',
      {},
      h(
        'p',
        { class: 'byline' },
        severityBadge(tracked),
        h('span', {}, 'Raised by ', isolated(tracked.seats.map(label).join(', '))),
        h('code', {}, tracked.id),
      ),
      paragraph(tracked.title),
      closureNote(tracked),
    ),
    closingButtons(run, tracked),
  );

/** A review's findings, or a council's blockers and conditions. @param {Run} run */
export function findings(run) {
  const { findings: all = [], subject, verdict } = run;
  if (all.length === 0) return undefined;
  if (!subject) {
    return card(
      'Blockers and conditions',
      h(
        'ul',
        { class: 'conditions' },
        all.map((tracked) => objection(run, tracked)),
      ),
    );
  }
  return h(
    'section',
    { class: 'stack', 'aria-label': 'Findings' },
    h('h2', { class: verdict ? 'unseen' : undefined }, verdict ? 'Findings' : 'Findings so far'),
    all.map((finding) => findingCard(/** @type {Finding} */ (finding), run)),
  );
}
