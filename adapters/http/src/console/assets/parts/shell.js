// @ts-check
// The frame around every view: navigation, who is signed in, the tab's title, focus and announcements.
import { session } from '../auth/session.js';
import { h, patch, printable } from '../lib/dom.js';
import { nameOf } from '../lib/format.js';
import { keepingScroll } from '../lib/scroll.js';
import { isolated, withCode } from '../lib/text.js';

/** @import { Me, View } from '../lib/types.js' */

const TOAST_MS = 6000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const heldCount = h('span', { class: 'count', hidden: true });
let toastTimer = 0;
let hasShownPage = false;

/** @param {string} id @param {() => void} listener */
export const onPress = (id, listener) => byId(id).addEventListener('click', listener);

export const focusContent = () => byId('main').focus({ preventScroll: true });
onPress('skip', focusContent);

/** The marks keep the direction of a title from the words after it. @param {string} title */
export const setTitle = (title) => (document.title = `\u2068${printable(title)}\u2069 · Squad console`);

/** @param {Me} me */
function showPerson(me) {
  const role = me.isOperator ? 'An operator' : me.isReader ? 'A reader' : 'Sees their own runs';
  patch(byId('person'), h('span', { class: 'unseen' }, 'Signed in as '), isolated(nameOf(me)));
  patch(
    byId('identity'),
    h('b', {}, isolated(nameOf(me))),
    me.name && h('small', {}, isolated(me.subject)),
    h('small', {}, `${role} in the tenant `, isolated(me.tenant)),
  );
}

/** @param {View} view */
function replaceView({ title, element }) {
  setTitle(title);
  byId('account').hidePopover();
  document.querySelector('dialog')?.close();
  byId('main').replaceChildren(element);
}

/** A view for someone who is not signed in yet. @param {View} view */
export function show(view) {
  byId('nav').hidden = byId('person').hidden = true;
  replaceView(view);
  if (hasShownPage) focusContent();
}

/** @param {View} view @param {{ section: string, name: string, isCurrent: boolean }[]} menu */
export function showSignedIn(view, menu) {
  const links = menu.map(({ section, name, isCurrent }) =>
    h('a', { href: `#/${section}`, 'aria-current': isCurrent && 'page' }, name, section === '' && [' ', heldCount]),
  );
  byId('nav').replaceChildren(...links);
  showPerson(session.me);
  byId('nav').hidden = byId('person').hidden = false;
  keepingScroll(() => replaceView(view));
  if (hasShownPage) focusContent();
  hasShownPage = true;
}

/** @param {number} count */
export function setHeldCount(count) {
  heldCount.textContent = String(count);
  heldCount.hidden = count === 0;
}

/** Shows `text` for a moment, and has a screen reader say it. @param {string} text */
export function announce(text) {
  patch(byId('toast'), withCode(text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => patch(byId('toast')), TOAST_MS);
}
