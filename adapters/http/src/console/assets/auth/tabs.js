// @ts-check
// A link that opens in a new tab is signed in by the tabs that are open, so that no token outlasts the last of them.
import { root } from '../lib/route.js';
import { session } from './session.js';

const PATIENCE_MS = 300;
const channel = new BroadcastChannel(`squad-console:${root}`);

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

/** @param {() => void} onSignedOut Another tab has signed out of this tab's sign-in. */
export function shareSignIn(onSignedOut) {
  channel.addEventListener('message', ({ data }) => {
    const { token, grant } = session;
    if (token && data.kind === 'wanted') channel.postMessage({ kind: 'offered', token, grant });
    if (token && data.kind === 'ended' && data.token === token) onSignedOut();
  });
}

export const signOutEverywhere = () => channel.postMessage({ kind: 'ended', token: session.token });
