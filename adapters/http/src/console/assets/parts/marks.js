// @ts-check
// The words and colours of outcomes, verdicts and findings. Only a Go, or a fix, is ever green.
import { h } from '../lib/dom.js';
import { capital } from '../lib/format.js';
import { badge } from './basics.js';

/**
 * @import { Outcome, Severity, Situation, Summary, Tracked, Verdict } from '../lib/types.js'
 * @import { Tone } from './basics.js'
 */

/** @type {Record<Outcome, Tone>} */
export const OUTCOMES = {
  held: 'warn',
  running: 'info',
  paused: 'warn',
  completed: 'plain',
  failed: 'bad',
  rejected: 'plain',
  cancelled: 'plain',
};

/** @type {Record<Situation, string>} */
export const SITUATIONS = { queued: 'Queued', retrying: 'Trying again', 'not-ready': 'Not ready' };

/** @type {Record<Verdict, { name: string, tone: Tone }>} */
export const VERDICTS = {
  Go: { name: 'Go', tone: 'good' },
  'Go-With-Conditions': { name: 'Go with conditions', tone: 'warn' },
  Stop: { name: 'Stop', tone: 'bad' },
};

export const NO_COUNCIL = 'No council sat';

/** @type {Record<Severity, Tone>} */
const SEVERITIES = { blocker: 'bad', condition: 'warn', note: 'plain' };

/** @param {Summary} run */
export const outcomeName = ({ outcome, situation, reason }) =>
  situation ? SITUATIONS[situation] : reason === 'expired' ? 'Expired' : capital(outcome);

/** @param {Summary} run */
export const outcomeMark = (run) =>
  h('span', { class: `outcome ${run.situation ? 'warn' : OUTCOMES[run.outcome]}` }, outcomeName(run));

/** @param {Summary} run */
export function verdictMark({ signature, verdict, outcome }) {
  if (signature?.status === 'differs') return badge('bad', 'Altered');
  if (verdict) return badge(VERDICTS[verdict].tone, VERDICTS[verdict].name);
  return outcome === 'completed' && h('span', { class: 'note' }, NO_COUNCIL);
}

/** @param {Tracked} finding @returns {Tone} */
export const toneOf = ({ severity, status }) =>
  status === 'open' ? SEVERITIES[severity] : status === 'fixed' ? 'good' : 'plain';

/** @param {Tracked} finding */
export const severityBadge = (finding) =>
  badge(
    toneOf(finding),
    capital(finding.status === 'open' ? finding.severity : `${finding.status} ${finding.severity}`),
  );
