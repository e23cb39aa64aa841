// @ts-check
// The console's pages, and whom each is for. The server checks every request all the same.
import { news } from '../api/client.js';
import { getHeldRuns } from '../api/runs.js';
import { session } from '../auth/session.js';
import { link } from '../lib/dom.js';
import { capital } from '../lib/format.js';
import { poll } from '../lib/poll.js';
import { currentRoute } from '../lib/route.js';
import { obstacle } from '../parts/obstacle.js';
import { showSignedIn } from '../parts/shell.js';
import { budgetsView } from './budgets.js';
import { conditionsView } from './conditions.js';
import { historyView } from './history.js';
import { messageView } from './message.js';
import { reviewView } from './review.js';
import { roomView } from './room.js';
import { roomsView } from './rooms.js';
import { runView } from './run.js';
import { scopeView } from './sign-in.js';
import { spendView } from './spend.js';
import { waitingView } from './waiting.js';

/**
 * @import { Config, Me, Offer, View } from '../lib/types.js'
 * @typedef {object} Page
 * @property {string} section
 * @property {string} name
 * @property {boolean} isListed
 * @property {() => View} view
 */

const HELD_COUNT_MS = 15_000;

const home = () => link('#/', 'Go to the first page');

/** @param {string} role @param {string} what */
const lacksRole = (role, what) =>
  messageView(
    `You need the ${role} role`,
    `${what} An administrator can give it to you; or switch account, under your name.`,
  );

/** @param {Me} me @param {Config} config @param {AbortSignal} signal @returns {Page[]} */
function pages(me, config, signal) {
  const { id, query } = currentRoute();
  /** @param {() => View} view */
  const operators = (view) => ({
    isListed: me.isOperator,
    view: me.isOperator ? view : () => lacksRole('operator', 'This page is for operators.'),
  });
  /** @param {Offer} offer @param {string} purpose @param {() => View} view @param {() => View} absent */
  const scoped = (offer, purpose, view, absent) => ({
    isListed: offer !== null,
    view: !offer ? absent : offer.granted ? view : () => scopeView(config, offer.scope, purpose),
  });
  /** @param {() => View} view */
  const viewers = (view) =>
    me.isReader
      ? { isListed: true, view }
      : scoped(me.runs, 'see your own runs', view, () =>
          lacksRole('reader', 'This server shows runs only to readers and operators.'),
        );
  const blocked = obstacle();
  const noReviews = () => messageView(capital(blocked?.cause ?? ''), blocked?.remedy ?? '');
  const noRooms = () => messageView('Rooms are off', 'To offer them, add `team` to `SQUAD_MCP_TOOLSETS`.', home());
  return [
    { section: '', name: 'Waiting', ...operators(() => waitingView(signal)) },
    {
      section: 'runs',
      name: me.isReader ? 'History' : 'My runs',
      ...viewers(() => (id ? runView(id, signal) : historyView(query, signal))),
    },
    { section: 'conditions', name: 'Conditions', ...viewers(() => conditionsView(query, signal)) },
    {
      section: 'review',
      name: 'New review',
      ...scoped(blocked ? null : me.reviews, 'ask for reviews', () => reviewView(query, signal), noReviews),
    },
    {
      section: 'rooms',
      name: 'Rooms',
      ...scoped(me.rooms, 'take part in rooms', () => (id ? roomView(id, signal) : roomsView(signal)), noRooms),
    },
    { section: 'spend', name: 'Spend', ...operators(() => spendView(query, signal)) },
    { section: 'budgets', name: 'Budgets', ...operators(() => budgetsView(signal)) },
  ];
}

/** Shows the page at the current address. @param {Config} config @param {AbortSignal} signal */
export function showPage(config, signal) {
  const { me } = session;
  const all = pages(me, config, signal);
  const section = currentRoute().section || (me.isOperator ? '' : 'runs');
  const page = all.find((each) => each.section === section);
  const menu = all.filter(({ isListed }) => isListed).map((each) => ({ ...each, isCurrent: each === page }));
  showSignedIn(page?.view() ?? messageView('No such page', 'The address may be incomplete.', home()), menu);

  if (!me.isOperator || section === '') return;
  const countHeld = poll(signal, () => getHeldRuns(signal).then(() => HELD_COUNT_MS));
  news.addEventListener('changed', countHeld, { signal });
}
