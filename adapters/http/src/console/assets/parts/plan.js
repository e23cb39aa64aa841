// @ts-check
// A plan as waves of specialists, and the reasons for it.
import { h } from '../lib/dom.js';
import { label, sentence } from '../lib/format.js';
import { phrase } from '../lib/text.js';
import { bullets } from './basics.js';

/** @import { Run, Step } from '../lib/types.js' */

/** @type {Record<string, string>} */
const WAVE_NAMES = { advice: 'Research', ballot: 'Council', deliverable: 'Deliverables', findings: 'Read' };

/** Its role, with its part if the subject has several. @param {Step} step @param {Step[]} plan */
export const stepName = (step, plan) =>
  label(step.role) + (plan.some(({ part }) => (part ?? 1) > 1) ? `, part ${step.part}` : '');

/** @param {Step[]} plan */
export function waves(plan) {
  return [...new Set(plan.map((step) => step.wave))].map((number) => {
    const steps = plan.filter((step) => step.wave === number);
    const { duty, round } = steps.find((step) => step.duty === 'deliverable') ?? steps[0];
    return { name: WAVE_NAMES[duty] ?? label(duty), duty, isConditional: round > 0, steps };
  });
}

/** @param {Run} run */
export const planDiagram = (run) =>
  h(
    'ol',
    { class: 'waves' },
    waves(run.plan).map(({ name, duty, isConditional, steps }) =>
      h(
        'li',
        { 'data-duty': duty, 'data-conditional': isConditional },
        h('p', {}, name, isConditional && h('small', {}, 'only on conditions')),
        h(
          'ul',
          {},
          isConditional && duty === 'ballot'
            ? h('li', {}, `The same ${steps.length} seats`)
            : steps.map((step) =>
                h('li', { title: step.agent }, stepName(step, run.plan), step.status === 'completed' && ' (done)'),
              ),
        ),
      ),
    ),
  );

/** The reasons about the council and triage in the open, and the others on request. @param {Run} run */
export function planReasons({ reasons }) {
  const open = reasons.filter((reason) => /^((the|no) council sits|triage )/.test(reason));
  const others = reasons.filter((reason) => !open.includes(reason));
  return [
    open.length > 0 &&
      h(
        'p',
        { class: 'reason' },
        open.map((reason) => [phrase(sentence(reason)), ' ']),
      ),
    others.length > 0 && h('details', {}, h('summary', {}, 'Why this plan'), bullets(others.map(sentence))),
  ];
}
