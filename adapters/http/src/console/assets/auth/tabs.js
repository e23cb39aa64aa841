// @ts-check
// A browser's tabs have one person between them. A new tab is signed in by those that are open, so that no token
// outlasts the last of them.
import { root } from '../lib/route.js';
import { session } from './session.js';

/** @typedef {'switched' | 'signed out'} Departure */

const PATIENCE_MS = 300;
const channel = new BroadcastChannel(`squad-console:${root}`);

const person = () => JSON.stringify([session.me.tenant, session.me.subject]);

/** A tab that is reloaded has its own token, or has given it up. @returns {Promise<void>} */
export function borrowToken() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  if (arrival?.type !== 'navigate') return Promise.resolve();
  const signal = AbortSignal.timeout(PATIENCE_MS);
  channel.postMessage({ kind: 'wanted' });
  return new Promise((done) => {
    /** @param {MessageEvent} event */
    function take({ data }) {
      if (data.kind !== 'offered' || session.token) return;
      session.token = data.token;
      session.grant = data.grant;
      done();
    }
    channel.addEventListener('message', take, { signal });
    signal.addEventListener('abort', () => done());
  });
}

/** @param {(departure: Departure) => void} onDeparture In another tab, this tab's person has left. */
export function shareSignIn(onDeparture) {
  channel.addEventListener('message', ({ data }) => {
    const { token, grant, isKnown } = session;
    if (data.kind === 'wanted' && isKnown) channel.postMessage({ kind: 'offered', token, grant });
    if (data.kind === 'arrived' && isKnown && data.person !== person()) onDeparture('switched');
    if (data.kind === 'left') onDeparture(data.departure);
  });
}

export const tellOfArrival = () => channel.postMessage({ kind: 'arrived', person: person() });

/** @param {Departure} departure */
export const tellOfDeparture = (departure) => channel.postMessage({ kind: 'left', departure });
