// @ts-check
// What this tab remembers. It is gone when the tab closes.
import { replaceAddress, root } from '../lib/route.js';

/** @import { Me } from '../lib/types.js' */

/** Two servers under one gateway share an origin, and must not get each other's tokens. @param {string} name */
const ownKey = (name) => (root === '/' ? name : `${name}:${root}`);

/** @param {string} key @param {string | null} value */
const keep = (key, value) => (value ? sessionStorage.setItem(key, value) : sessionStorage.removeItem(key));

/** @type {Me | undefined} */
let holder;

/** @param {string} name */
const draftKey = (name) => ownKey(JSON.stringify(['draft', holder?.tenant, holder?.subject, name]));

export const session = {
  get token() {
    return sessionStorage.getItem(ownKey('token'));
  },
  set token(token) {
    holder = undefined;
    keep(ownKey('token'), token);
  },
  /** Whether the server has said whose token it is. */
  get isKnown() {
    return holder !== undefined;
  },
  get me() {
    if (!holder) throw new Error('Nobody is signed in.');
    return holder;
  },
  set me(me) {
    holder = me;
  },
  /** @returns {{ issuer?: string, scopes: string[] }} Where the token is from, and what else was asked for there. */
  get grant() {
    return JSON.parse(sessionStorage.getItem(ownKey('grant')) ?? '{"scopes":[]}');
  },
  set grant(grant) {
    keep(ownKey('grant'), JSON.stringify(grant));
  },
  /** Half-typed text outlives a reload and a new sign-in, for the person who typed it. @param {string} name */
  draft: (name) => sessionStorage.getItem(draftKey(name)) ?? '',
  /** @param {string} name @param {string} text */
  keepDraft: (name, text) => keep(draftKey(name), text),
  end() {
    holder = undefined;
    sessionStorage.clear();
  },
};

/** The token in a local trial's printed link, or in its fragment. @param {string} text */
export const tokenIn = (text) => text.match(/#token=([^&]*)/)?.[1];

/** Takes the token of a local trial's link out of the address bar and the tab's history, and returns it. */
export function takeLinkToken() {
  const token = tokenIn(location.hash);
  if (token !== undefined) replaceAddress('#/');
  return token;
}
