// @ts-check
// Starts the console, and follows who is signed in.
import { getConfig, getMe, news } from './api/client.js';
import { finishSignIn, isReturning } from './auth/oauth.js';
import { session, takeLinkToken } from './auth/session.js';
import { borrowToken, shareSignIn, tellOfArrival, tellOfDeparture } from './auth/tabs.js';
import { link } from './lib/dom.js';
import { root } from './lib/route.js';
import { live } from './parts/live.js';
import { onPress, setHeldCount, show } from './parts/shell.js';
import { messageView } from './views/message.js';
import { showPage } from './views/pages.js';
import { signInView, signingInView } from './views/sign-in.js';

/** @type {import('./lib/types.js').Config} */
let config;
/** @type {Error | 'switch' | undefined} Why the last sign-in did not work, or works no longer. */
let cause;
let visit = new AbortController();

function render() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  if (!session.token) return show(signInView(config, cause, render));

  cause = undefined;
  if (session.isKnown) return showPage(config, signal);
  const { status } = live(signal, async () => {
    session.me = await getMe(signal);
    tellOfArrival();
    render();
    return undefined;
  });
  show(signingInView(status));
}

/** @param {Error | 'switch'} why */
function dropToken(why) {
  cause = why;
  session.token = null;
  render();
}

/** A switch of account keeps each person's drafts. @param {import('./auth/tabs.js').Departure} departure */
function depart(departure) {
  if (departure === 'switched') return dropToken('switch');
  session.end();
  render();
}

/** @param {import('./auth/tabs.js').Departure} departure */
function departInEveryTab(departure) {
  tellOfDeparture(departure);
  depart(departure);
}

/** A deployment ignores such a link, or anyone could sign an operator in as someone else. @param {string} [token] */
function acceptLink(token) {
  if (token && config.signIn === 'trial') session.token = token;
}

async function start() {
  const linkToken = takeLinkToken();
  if (isReturning()) {
    show(signingInView());
    await finishSignIn().catch((error) => (cause = error));
  } else if (!session.token && !linkToken) {
    await borrowToken();
  }
  config = await getConfig();
  acceptLink(linkToken);

  addEventListener('hashchange', () => {
    acceptLink(takeLinkToken());
    render();
  });
  news.addEventListener('held', (event) => setHeldCount(/** @type {CustomEvent} */ (event).detail));
  news.addEventListener('refused', (event) => dropToken(/** @type {CustomEvent} */ (event).detail));
  onPress('switch', () => departInEveryTab('switched'));
  onPress('sign-out', () => departInEveryTab('signed out'));
  shareSignIn(depart);
  render();
}

start().catch((error) =>
  show(messageView('The console could not start', error.message, link(`${root}console`, 'Try again'))),
);
