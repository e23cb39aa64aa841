// @ts-check
// A run's steps as they happen, with time and cost.
import { h } from '../lib/dom.js';
import { duration, sentence, usd } from '../lib/format.js';
import { phrase } from '../lib/text.js';
import { card, stats } from './basics.js';
import { planReasons, stepName, waves } from './plan.js';

/** @import { Run, Step } from '../lib/types.js' */

const STATUSES = { pending: 'To come', running: 'Working', completed: 'Done', failed: 'Failed', skipped: 'Skipped' };

/** From the first start to the last end among `steps`. @param {Step[]} steps */
function elapsed(steps) {
  const times = steps.flatMap(({ startedAt, finishedAt, status }) =>
    startedAt && (finishedAt || status === 'running')
      ? [Date.parse(startedAt), finishedAt ? Date.parse(finishedAt) : Date.now()]
      : [],
  );
  return times.length > 0 ? Math.max(...times) - Math.min(...times) : 0;
}

/** @param {Step} step */
const statusName = ({ status, retrying, unansweredUsd }) =>
  retrying ? 'Trying again' : status === 'skipped' && unansweredUsd ? 'Cut off' : STATUSES[status];

/** @param {Step} step @param {Step[]} plan */
function row(step, plan) {
  const { status, costUsd, unansweredUsd, retrying } = step;
  const figures = [
    status !== 'completed' && statusName(step),
    ['running', 'completed'].includes(status) && !retrying && duration(elapsed([step])),
    costUsd > 0 && usd(costUsd),
  ];
  const waste =
    status === 'completed' && unansweredUsd !== undefined && `${usd(unansweredUsd)} of that bought no answer.`;
  const remark = retrying ? phrase(sentence(retrying)) : waste;
  return h(
    'li',
    { 'data-status': retrying ? 'running' : status },
    h('span', { class: 'dot', role: 'img', 'aria-label': statusName(step) }),
    h('span', { class: 'who', title: step.agent }, stepName(step, plan)),
    h('span', { class: 'note' }, figures.filter(Boolean).join(' · ')),
    remark && h('small', {}, remark),
  );
}

/** An older release did not book every call to its step. @param {Run} run */
function sum({ plan, usage: { estimatedCostUsd: total } }) {
  const rest = Math.round((total - plan.reduce((booked, step) => booked + step.costUsd, 0)) * 1e6) / 1e6;
  /** @param {string} name @param {number} amount */
  const line = (name, amount) => h('p', { class: 'spread' }, h('span', {}, name), h('b', {}, usd(amount)));
  return (
    total > 0 && h('div', { class: 'sum' }, rest > 0 && line('Calls that gave no answer', rest), line('Total', total))
  );
}

/** @param {Run} run */
export const timeline = (run) =>
  card(
    'Timeline',
    h(
      'ol',
      { class: 'timeline' },
      waves(run.plan).map(({ name, isConditional, steps }) =>
        h(
          'li',
          {},
          h('h3', { class: 'label' }, name, isConditional && ', only on conditions'),
          h(
            'ul',
            {},
            steps.map((step) => row(step, run.plan)),
          ),
        ),
      ),
    ),
    sum(run),
    planReasons(run),
  );

/** The run in four figures. @param {Run} run */
export function totals(run) {
  const { inputTokens, outputTokens, estimatedCostUsd } = run.usage;
  /** @param {Step['status']} status */
  const count = (status) => run.plan.filter((step) => step.status === status).length;
  const cutOff = run.plan.filter((step) => statusName(step) === 'Cut off').length;
  const undone = Object.entries({ 'cut off': cutOff, skipped: count('skipped') - cutOff }).filter(
    ([, steps]) => steps > 0,
  );
  const time = waves(run.plan).reduce((sum, wave) => sum + elapsed(wave.steps), 0);
  const expected = run.expectedUsd === undefined ? '' : `expected ${usd(run.expectedUsd)}, `;
  const limit = run.worstCaseUsd === undefined ? 'estimated' : `${expected}worst case ${usd(run.worstCaseUsd)}`;
  const isHosted = run.performer === 'host';
  return stats([
    [
      'Steps',
      `${count('completed')} of ${run.plan.length}`,
      undone.map(([fate, steps]) => `${steps} ${fate}`).join(', ') || 'finished',
    ],
    ['Time', time ? duration(time) : '–', 'at work'],
    ['Cost', usd(estimatedCostUsd), isHosted ? "on the caller's own model" : limit],
    [
      'Tokens',
      isHosted ? '–' : (inputTokens + outputTokens).toLocaleString('en'),
      run.model ? `on ${run.model}` : 'in and out',
    ],
  ]);
}
