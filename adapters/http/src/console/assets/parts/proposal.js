// @ts-check
// A held run: all that an operator approves, beside the means to decide.
import { h, link, patch } from '../lib/dom.js';
import { sentence, titleOf, usd } from '../lib/format.js';
import { runAddress } from '../lib/route.js';
import { actionForm } from './actions.js';
import { meter, notice, when } from './basics.js';
import { planDiagram, planReasons } from './plan.js';
import { byline, requestText, saysMore } from './request.js';

/** @import { Run, Spend, Verb } from '../lib/types.js' */

/** @param {Run} run @param {Spend} spend */
function cost(run, spend) {
  const worstCase = run.worstCaseUsd ?? 0;
  const spent = run.usage.estimatedCostUsd;
  const toCome = Math.max(worstCase - spent, 0);
  return [
    h(
      'dl',
      { class: 'price' },
      run.expectedUsd !== undefined && h('div', {}, h('dt', {}, 'Expected'), h('dd', {}, usd(run.expectedUsd))),
      h('div', {}, h('dt', {}, 'Worst case'), h('dd', {}, usd(worstCase))),
      h('div', {}, h('dt', {}, 'Left this month'), h('dd', {}, usd(spend.remainingUsd))),
    ),
    meter(spend.ceilingUsd, { used: spend.spentUsd + spend.reservedUsd, share: toCome }),
    h(
      'p',
      { class: 'note' },
      `${usd(spend.spentUsd)} of the ${usd(spend.ceilingUsd)} cap is spent. `,
      spent > 0 && `The worst case includes ${usd(spent)} that this run has spent. `,
      run.model && `Runs on ${run.model}. `,
      run.boardDigest && `Under the board ${run.board}. `,
      run.expiresAt && ['Expires ', when(run.expiresAt), '.'],
    ),
    run.warnings && notice('warn', 'A limit may stop this run.', run.warnings.join(' ')),
    toCome > spend.remainingUsd &&
      notice('warn', 'This could need more than is left.', 'The cap holds, so the run may stop part-way.'),
  ];
}

/** @param {Run} run */
function standing(run) {
  if (run.outcome !== 'held') {
    return notice(
      'info',
      'No longer waiting.',
      `This run is now ${run.outcome}. `,
      link(runAddress(run.runId), 'Open it'),
    );
  }
  const why = run.reason?.split('Human Gate: ').pop();
  return (run.hold ?? 1) > 1 && notice('warn', 'Held again, on new terms.', why && sentence(why));
}

/**
 * @param {string} runId @param {(done?: Verb) => void} onAnswer
 * @param {{ titled: boolean }} options Without a title, the page around it must name the run.
 */
export function proposal(runId, onAnswer, { titled }) {
  const [terms, price, state] = [
    h('div', { class: 'terms' }),
    h('div', { class: 'cost' }),
    h('div', { role: 'status' }),
  ];
  const form = actionForm(runId, onAnswer);
  const element = h(
    'article',
    { class: 'card proposal' },
    terms,
    h('div', { class: 'decision' }, state, price, form.element),
  );
  const heading = titled ? 'h3' : 'h2';

  /** @param {Run} run @param {Spend} spend */
  function update(run, spend) {
    element.ariaLabel = run.title;
    patch(
      terms,
      titled && h('header', {}, h('h2', {}, link(runAddress(runId), titleOf(run))), byline(run)),
      saysMore(run) && h('div', {}, h(heading, { class: 'label' }, 'Request'), requestText(run)),
      h('div', {}, h(heading, { class: 'label' }, 'Plan'), planDiagram(run), planReasons(run)),
    );
    patch(state, standing(run));
    patch(price, cost(run, spend));
    form.update(run);
    form.element.hidden = run.outcome !== 'held';
  }
  return { element, update };
}
