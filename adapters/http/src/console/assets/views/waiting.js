// @ts-check
// The held runs. New ones join at the end, and each is read in full only when it comes near the screen.
import { ApiError, getMe } from '../api/client.js';
import { getSpend } from '../api/money.js';
import { getHeldRuns, getRun } from '../api/runs.js';
import { session } from '../auth/session.js';
import { h, link, patch } from '../lib/dom.js';
import { withCode } from '../lib/text.js';
import { empty, leftOut, pageHeader } from '../parts/basics.js';
import { heldCard } from '../parts/held.js';
import { live } from '../parts/live.js';
import { obstacle } from '../parts/obstacle.js';

/**
 * @import { Run, Spend, View } from '../lib/types.js'
 * @typedef {ReturnType<typeof heldCard>} Card
 */

const POLL_MS = 3000;
const SETTLE_MS = 700;

/** @type {Map<string, Run>} They outlast the view, so that it has its old height when the reader comes back. */
const read = new Map();

/** @param {boolean} hasDamage */
function nothingWaits(hasDamage) {
  const blocked = obstacle();
  if (blocked) return empty(`Nothing can wait: ${blocked.cause}`, withCode(blocked.remedy));
  const advice =
    'When someone asks for a review or calls `squad_run`, its plan and cost appear here for you to approve. ';
  return !hasDamage && empty('Nothing is waiting', withCode(advice), link('#/runs', 'See earlier runs'));
}

/** @param {AbortSignal} signal @returns {View} */
export function waitingView(signal) {
  const list = h('div', { class: 'stack held' });
  const [nothing, damage] = [h('div'), h('div', { class: 'stack' })];
  /** @type {Map<string, Card>} */
  const cards = new Map();
  /** @type {Set<Element>} */
  const near = new Set();
  const nearness = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) near[isIntersecting ? 'add' : 'delete'](target);
      if (entries.some(({ isIntersecting, target }) => isIntersecting && target.querySelector('.loading'))) refresh();
    },
    { rootMargin: '100% 0px' },
  );
  signal.addEventListener('abort', () => nearness.disconnect());

  /** The runs after it move up, so for a moment none of their buttons can be pressed. @param {string} id @param {Card} card */
  function remove(id, { element }) {
    const neighbour = element.nextElementSibling ?? element.previousElementSibling;
    if (element.contains(document.activeElement)) neighbour?.querySelector('a')?.focus({ preventScroll: true });
    element.remove();
    cards.delete(id);
    const buttons = [...list.querySelectorAll('.actions button')].filter((each) => each !== document.activeElement);
    for (const each of buttons) each.setAttribute('disabled', '');
    setTimeout(() => buttons.forEach((each) => each.removeAttribute('disabled')), SETTLE_MS);
  }

  /** @param {string} id @param {Card} card @param {string | undefined} version None if it is not listed. @param {Spend} spend */
  async function bringUpToDate(id, card, version, spend) {
    if (card.hasEnded()) return (version || card.canLeave()) && remove(id, card);
    const known = read.get(id);
    if (version && known?.updatedAt === version) return card.update(known, spend);
    if (!known && !near.has(card.element)) return version || remove(id, card);
    const run = await getRun(id, signal).catch((error) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    if (run?.outcome === 'held') {
      read.set(id, run);
      return card.update(run, spend);
    }
    read.delete(id);
    return run && known ? card.end(run) : remove(id, card);
  }

  const { status, refresh } = live(signal, async () => {
    if (obstacle()) session.me = await getMe(signal);
    const [held, spend] = await Promise.all([getHeldRuns(signal), getSpend(signal)]);
    const versions = new Map(held.runs.map((run) => [run.runId, run.updatedAt]));
    for (const run of held.runs.filter(({ runId }) => !cards.has(runId))) {
      const card = heldCard(run, () => refresh());
      cards.set(run.runId, card);
      list.append(card.element);
      nearness.observe(card.element);
    }
    for (const id of read.keys()) if (!cards.has(id)) read.delete(id);
    await Promise.all([...cards].map(([id, card]) => bringUpToDate(id, card, versions.get(id), spend)));
    patch(damage, leftOut(held.unreadable));
    patch(nothing, cards.size === 0 && nothingWaits(held.unreadable.length > 0));
    return POLL_MS;
  });

  const header = pageHeader('Waiting for you', 'A held run calls no model until you approve it. The oldest is first.');
  return { title: 'Waiting for you', element: h('div', { class: 'stack' }, header, status, nothing, list, damage) };
}
