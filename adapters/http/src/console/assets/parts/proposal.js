// @ts-check
// A held run: all that an operator approves, beside the means to decide.
import { session } from '../auth/session.js';
import { h, patch } from '../lib/dom.js';
import { sentence, usd } from '../lib/format.js';
import { isolated, withCode } from '../lib/text.js';
import { actionForm, needsAnotherApprover } from './actions.js';
import { meter, notice, when } from './basics.js';
import { planDiagram, planReasons } from './plan.js';
import { limitWarning, price } from './price.js';
import { requestText, saysMore } from './request.js';

/**
 * @import { Child } from '../lib/dom.js'
 * @import { Run, Spend, Summary } from '../lib/types.js'
 */

/** @param {Run} run @param {Spend | undefined} spend Only an operator is told. */
function cost(run, spend) {
  const ceiling = session.me.runCeilingUsd;
  const spent = run.usage.estimatedCostUsd;
  const toCome = Math.max(Math.min(run.worstCaseUsd ?? 0, ceiling) - spent, 0);
  return [
    price(run, ceiling),
    spend && meter(spend.ceilingUsd, { used: spend.spentUsd + spend.reservedUsd, share: toCome }),
    h(
      'p',
      { class: 'note' },
      spend && `Left this month: ${usd(spend.remainingUsd)} of ${usd(spend.ceilingUsd)}. `,
      spent > 0 && `The worst case includes ${usd(spent)} that this run has spent. `,
      run.model && ['Runs on ', isolated(run.model), '. '],
      run.boardDigest && ['Under the board ', isolated(run.board), '. '],
      run.expiresAt && ['Expires ', when(run.expiresAt), '.'],
    ),
    limitWarning(run.warnings),
    spend &&
      toCome > spend.remainingUsd &&
      notice('warn', 'This could need more than is left.', 'The cap holds, so the run may stop part-way.'),
  ];
}

/** @param {Run} run */
function standing(run) {
  const why = run.reason?.split('Human Gate: ').pop();
  return [
    (run.hold ?? 1) > 1 && notice('warn', 'Held again, on new terms.', why && withCode(sentence(why))),
    !session.me.isOperator
      ? notice('info', 'Waiting for an operator.', 'No model is called until one approves it.')
      : needsAnotherApprover(run) && notice('info', 'You asked for this run.', 'Another operator must approve it.'),
  ];
}

/**
 * @param {string} runId @param {(answer: import('./actions.js').Answer) => void} onAnswer
 * @param {(run: Summary) => Child} [heading] Without one, the page around it must name the run.
 */
export function proposal(runId, onAnswer, heading) {
  const terms = h('div', { class: 'terms' });
  const figures = h('div', { class: 'cost' });
  const state = h('div', { class: 'stack', role: 'status' });
  const form = actionForm(runId, ['approve', 'reject'], onAnswer);
  const offer = h('div', {}, state, figures, form.element);
  const decision = h('div', { class: 'decision' }, offer);
  const element = h('article', { class: 'card proposal' }, terms, decision);
  const tag = heading ? 'h3' : 'h2';

  /** What a list tells of it. Nothing can be decided on that alone. @param {Summary} run */
  function outline(run) {
    element.ariaLabel = run.title;
    patch(terms, heading?.(run), h('p', { class: 'loading' }, 'Loading its request and plan…'));
    patch(figures, price(run, session.me.runCeilingUsd));
    form.element.hidden = true;
  }

  /** @param {Run} run @param {Spend} [spend] */
  function update(run, spend) {
    element.ariaLabel = run.title;
    patch(
      terms,
      heading?.(run),
      saysMore(run) && h('div', {}, h(tag, { class: 'label' }, 'Request'), requestText(run)),
      h('div', {}, h(tag, { class: 'label' }, 'Plan'), planDiagram(run), planReasons(run)),
    );
    patch(state, standing(run));
    patch(figures, cost(run, spend));
    form.update(run);
    form.element.hidden = !session.me.isOperator;
  }

  /** Lays `content` over the means to decide, so that nothing on the page moves. @param {HTMLElement} content */
  function cover(content) {
    const hadFocus = offer.contains(document.activeElement);
    offer.inert = true;
    decision.replaceChildren(offer, content);
    if (hadFocus) content.focus({ preventScroll: true });
  }
  return { element, outline, update, cover };
}
