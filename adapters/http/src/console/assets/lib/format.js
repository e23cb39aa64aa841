// @ts-check
// Money, time and names as people read them.

const dollars = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const smallSums = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const days = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const relative = new Intl.RelativeTimeFormat('en');
const TITLE_CHARS = 120;

/** @type {Record<string, string>} */
const ROLE_NAMES = { rai: 'Responsible AI', 'iac-author': 'IaC author', 'qa-engineer': 'QA engineer' };

/** Under a dollar it keeps three digits, since a cheap model's whole run can cost less than a cent. @param {number} amount */
export const usd = (amount) =>
  amount > 0 && amount < 0.995 ? `$${smallSums.format(amount).padEnd('0.00'.length, '0')}` : dollars.format(amount);

/** "1 file" or "3 files". @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} at */
export const utcDay = (at) => days.format(new Date(at));

/** @param {string} at */
export const moment = (at) => moments.format(new Date(at));

/** "5 minutes ago" or "in 7 days". @param {string} at */
export function fromNow(at) {
  const minutes = (Date.parse(at) - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return minutes > 0.5 ? 'in a minute' : 'just now';
  if (Math.abs(minutes) < 60) return relative.format(Math.trunc(minutes), 'minute');
  if (Math.abs(minutes) < 24 * 60) return relative.format(Math.trunc(minutes / 60), 'hour');
  return relative.format(Math.round(minutes / (24 * 60)), 'day');
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 1) return '<1 s';
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "cost-manager" as "Cost manager". @param {string} key */
export const label = (key) => ROLE_NAMES[key] ?? capital(key.replaceAll('-', ' '));

/** One of the server's messages, which start in lower case, as a sentence. @param {string} text */
export const sentence = (text) => capital(text) + (/[.!?]$/.test(text) ? '' : '.');

/** @param {import('./types.js').Person} person */
export const nameOf = ({ name, subject }) => name ?? subject;

/** The server cuts a title from the start of the request. This marks the cut. @param {{ title: string, request?: string }} run */
export function titleOf({ title, request }) {
  const isCut = request === undefined ? [...title].length >= TITLE_CHARS - 1 : [...request].length > TITLE_CHARS;
  return isCut ? `${title}…` : title;
}
