// @ts-check
// A run's steps as they happen, with time and cost.
import { h } from '../lib/dom.js';
import { duration, usd } from '../lib/format.js';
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

/** @param {Step} step @param {Step[]} plan */
function row(step, plan) {
  const { status, costUsd } = step;
  const figures = [
    status !== 'completed' && STATUSES[status],
    ['running', 'completed'].includes(status) && duration(elapsed([step])),
    costUsd > 0 && usd(costUsd),
  ];
  return h(
    'li',
    { 'data-status': status },
    h('span', { class: 'dot', role: 'img', 'aria-label': STATUSES[status] }),
    h('span', { class: 'who', title: step.agent }, stepName(step, plan)),
    h('span', { class: 'note' }, figures.filter(Boolean).join(' · ')),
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
    planReasons(run),
  );

/** The run in four figures. @param {Run} run */
export function totals(run) {
  const { inputTokens, outputTokens, estimatedCostUsd } = run.usage;
  /** @param {Step['status']} status */
  const count = (status) => run.plan.filter((step) => step.status === status).length;
  const time = waves(run.plan).reduce((sum, wave) => sum + elapsed(wave.steps), 0);
  const expected = run.expectedUsd === undefined ? '' : `expected ${usd(run.expectedUsd)}, `;
  const limit = run.worstCaseUsd === undefined ? 'estimated' : `${expected}worst case ${usd(run.worstCaseUsd)}`;
  const isHosted = run.performer === 'host';
  return stats([
    [
      'Steps',
      `${count('completed')} of ${run.plan.length}`,
      count('skipped') ? `${count('skipped')} skipped` : 'finished',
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
