// @ts-check
// The held runs. New ones join at the end, and one that someone else decides keeps its place, so that no other
// run's Approve button slides under the pointer.
import { getHeldRuns, getRun, getSpend } from '../lib/api.js';
import { h, link, patch } from '../lib/dom.js';
import { runAddress } from '../lib/route.js';
import { empty, leftOut } from '../parts/basics.js';
import { live } from '../parts/live.js';
import { proposal } from '../parts/proposal.js';

/** @import { Run, Verb, View } from '../lib/types.js' */

const POLL_MS = 3000;

/** @param {AbortSignal} signal @returns {View} */
export function waitingView(signal) {
  const [list, nothing] = [h('div', { class: 'stack' }), h('div')];
  const damage = h('div', { class: 'stack' });
  /** @type {Map<string, { run: Run, card: ReturnType<typeof proposal> }>} */
  const shown = new Map();

  /** @param {string} id @param {Verb} [done] */
  function answered(id, done) {
    if (done === 'approve' && !signal.aborted) location.hash = runAddress(id);
    else refresh();
  }

  const { status, refresh } = live(signal, async () => {
    const [held, spend] = await Promise.all([getHeldRuns(signal), getSpend(signal)]);
    const versions = new Map(held.runs.map((run) => [run.runId, run.updatedAt]));
    for (const id of new Set([...shown.keys(), ...versions.keys()])) {
      const known = shown.get(id);
      const isFresh =
        known &&
        (versions.has(id)
          ? versions.get(id) === known.run.updatedAt
          : !['held', 'running'].includes(known.run.outcome));
      const run = isFresh ? known.run : await getRun(id, signal);
      const card = known?.card ?? proposal(id, (done) => answered(id, done), { titled: true });
      card.update(run, spend);
      shown.set(id, { run, card });
      if (!known) list.append(card.element);
    }
    patch(damage, leftOut(held.unreadable));
    patch(
      nothing,
      shown.size + held.unreadable.length === 0 &&
        empty(
          'Nothing is waiting',
          'When someone calls ',
          h('code', {}, 'squad_run'),
          ', its plan and cost appear here for you to approve. ',
          link('#/runs', 'See earlier runs'),
        ),
    );
    return POLL_MS;
  });

  const header = h(
    'header',
    {},
    h('h1', {}, 'Waiting for you'),
    h('p', { class: 'note' }, 'A held run calls no model until you approve it. The oldest is first.'),
  );
  return { title: 'Waiting for you', element: h('div', { class: 'stack' }, header, status, nothing, list, damage) };
}
